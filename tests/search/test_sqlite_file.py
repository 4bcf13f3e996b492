import sqlite3
import unicodedata
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.indexes import names, sql

from scrapy_htmlplain.search import IndexingError, Page, open_index
from scrapy_htmlplain.search.analysis import stemming, tokenizer
from scrapy_htmlplain.search.analysis.tokenizer import fold, split_words
from scrapy_htmlplain.search.sqlite import planning, reader
from scrapy_htmlplain.search.sqlite.writer import Writer


def page(name, *texts):
    chunks = [{"text": text, "headings": [text], "url": None} for text in texts]
    return Page.at(f"https://example.com/{name}", "Title", chunks)


def test_searching_a_missing_index_creates_nothing(tmp_path):
    with pytest.raises(IndexingError, match="no such index"):
        open_index(tmp_path / "typo.db")
    assert list(tmp_path.iterdir()) == []


def test_other_files_are_refused_and_left_alone(tmp_path):
    sql("shop.db", "CREATE TABLE orders (id)")
    (tmp_path / "notes.txt").write_text("not a database, though long enough for a header\n" * 9)
    for name, cause in [("shop.db", "not an htmlplain index"), ("notes.txt", "not a database")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(IndexingError, match=cause):
            open_index(name, create=True)
        assert (tmp_path / name).read_bytes() == before


def test_a_newer_schema_is_refused():
    open_index("site.db", create=True).close()
    assert sql("site.db", "PRAGMA user_version") == [(3,)]
    sql("site.db", "PRAGMA user_version = 4")
    with pytest.raises(IndexingError, match="schema version 4: upgrade"):
        open_index("site.db")


def test_it_is_searchable_while_written_and_one_file_afterwards(tmp_path):
    with open_index("new folder/site?.db", create=True) as writer:
        writer.write([page("a", "early")])
        with open_index("new folder/site?.db") as reader:
            assert [hit.url for hit in reader.search("early")] == ["https://example.com/a"]
    assert [path.name for path in (tmp_path / "new folder").iterdir()] == ["site?.db"]
    assert sql("new folder/site?.db", "PRAGMA journal_mode") == [("delete",)]


def test_opening_waits_for_a_worker_that_begins_to_write_just_then(monkeypatch):
    open_index("site.db", create=True).close()
    connect = sqlite3.connect
    rival = connect("site.db", isolation_level=None)
    moves = ["BEGIN IMMEDIATE", "COMMIT"]

    def interfere(statement):
        if "journal_mode = WAL" in statement and moves:
            rival.execute(moves.pop(0))

    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(interfere)
        return db

    monkeypatch.setattr(sqlite3, "connect", watched)
    with closing(rival), open_index("site.db", create=True):
        assert moves == []
        assert sql("site.db", "PRAGMA journal_mode") == [("wal",)]


def test_version_1_words():
    """An index of version 1 holds these, so a query must give the same."""
    text = "Éa_b ß C++ F# x#y 東京ｶﾞ ﬁ İ Ⅳ m² co\u00adop Ωμέγας don’t"
    assert (
        " ".join(map(fold, split_words(text)))
        == "ea b ss c ＋ f ＃ x y 東 京 ガ fi i iv m coop ωμεγασ don t"
    )


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.lists(st.text(), max_size=3)), max_size=8))
def test_no_word_outlives_its_page(tmp_path_factory, edits):
    path = tmp_path_factory.mktemp("index") / "site.db"
    with open_index(path, create=True) as index:
        for name, texts in edits:
            index.write([page(name, *texts)])
        index.write([page(name) for name in "abc"])
    assert_empty(path)


def assert_empty(path):
    assert sql(path, "SELECT * FROM stemmers WHERE chunks") == []
    sql(path, "CREATE VIRTUAL TABLE terms USING fts5vocab(stems, row)")
    assert [sql(path, f"SELECT * FROM {t}") for t in ("terms", "chunks", "pages")] == [[]] * 3


def newer_unicode(monkeypatch):
    """Makes letters of two private-use characters, as each release does with unassigned ones."""
    category = unicodedata.category
    monkeypatch.setattr(
        tokenizer.unicodedata, "category", lambda c: category(c).replace("Co", "Lo")
    )


def newer_stemmer(monkeypatch):
    class Stemmer:
        def __init__(self, *arguments):
            self.stemWord = lambda word: word[:5]

    monkeypatch.setattr(stemming, "Stemmer", Stemmer)
    monkeypatch.setattr(reader, "shared_stems", stemming.Stems)


@pytest.mark.parametrize("upgrade", [newer_unicode, newer_stemmer])
def test_another_python_or_stemmer_corrupts_nothing(upgrade, monkeypatch):
    text = "emergencies in ka\U00100000\U00100001wi"
    with open_index("site.db", create=True) as index:
        index.write([page("a", text), page("b", text + " too")])
    upgrade(monkeypatch)
    with open_index("site.db", create=True) as index:
        assert sorted(names(index.search("emergencies"))) == ["a", "b"]
        index.write([page("a", "walrus")])
        assert names(index.search("emergencies")) == ["b"]
        assert names(index.search(text.split()[-1])) == ["b"]
        index.write([page("a"), page("b")])
    assert_empty("site.db")


def test_words_of_a_batch_that_failed_are_stored_with_the_next(monkeypatch):
    def full_disk(self, *arguments):
        raise sqlite3.OperationalError("database or disk is full")

    with open_index("site.db", create=True) as index:
        with monkeypatch.context() as patch, pytest.raises(IndexingError, match="disk is full"):
            index_rows = Writer._index
            patch.setattr(Writer, "_index", lambda *given: index_rows(*given) or full_disk(*given))
            index.write([page("a", "harbour")])
        assert list(index.urls()) == []
        index.write([page("a", "harbour")])
        assert index.find("harbuor").corrected == "harbour"


def test_an_open_index_follows_a_file_that_is_replaced():
    for name in ("old", "new"):
        with open_index(f"{name}.db", create=True) as index:
            index.write([page(name, "ferry")])
    with open_index("old.db") as index:
        Path("new.db").replace("old.db")
        assert names(index.search("ferry")) == ["new"]


def test_a_file_left_with_a_write_ahead_log_opens_from_read_only_storage(tmp_path, as_a_reader):
    with open_index("site.db", create=True) as index:
        index.write([page("a", "ferry")])
    sql("site.db", "PRAGMA journal_mode = WAL")
    assert as_a_reader("site.db", "ferries") == ["https://example.com/a"]
    assert [path.name for path in tmp_path.iterdir()] == ["site.db"]


def test_a_large_index_scores_some_chunks_and_still_puts_full_matches_first(monkeypatch):
    """The limits are scaled down, so that 60 pages take the ways that a million would."""
    for module, name, value in [
        (planning, "MOST_SCORED", 15),
        (planning, "FEWEST_SCORED", 1),
        (reader, "_MOST_COUNTED", 20),
        (reader, "_PROBE_COST", 1),
    ]:
        monkeypatch.setattr(module, name, value)

    def plain(name, *texts, heading="Other"):
        chunks = [{"text": text, "headings": [heading], "url": None} for text in texts]
        return Page.at(f"https://example.com/{name}", None, chunks)

    pages = [plain(n, ["ship", "sea", "sky"][n % 3]) for n in range(60)]
    pages += [plain("named", "more", heading="Ship"), plain("all", "sky, sea and ship")]
    pages += [plain("spread", "walrus", "sea"), plain("rare", "walrus walrus", heading="Walrus")]
    with open_index("site.db", create=True) as index:
        index.write(pages)
        assert names(index.search("ship"))[0] == "named"
        assert names(index.search("ship sea sky"))[0] == "all"
        assert names(index.search("walrus sea"))[:3] == ["spread", "rare", "1"]
