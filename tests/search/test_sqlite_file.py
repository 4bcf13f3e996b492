import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain.search import IndexingError, Page, open_index
from scrapy_htmlplain.search.analysis.tokenizer import fold, split_words


def page(name, *texts):
    chunks = [{"text": text, "headings": [text], "url": None} for text in texts]
    return Page.at(f"https://example.com/{name}", "Title", chunks)


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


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
    assert sql("site.db", "PRAGMA user_version") == [(2,)]
    sql("site.db", "PRAGMA user_version = 3")
    with pytest.raises(IndexingError, match="schema version 3: upgrade"):
        open_index("site.db")


def test_it_is_searchable_while_written_and_one_file_afterwards(tmp_path):
    with open_index("new folder/site?.db", create=True) as writer:
        writer.write([page("a", "early")])
        with open_index("new folder/site?.db") as reader:
            assert [hit.url for hit in reader.search("early")] == ["https://example.com/a"]
    assert [path.name for path in (tmp_path / "new folder").iterdir()] == ["site?.db"]
    assert sql("new folder/site?.db", "PRAGMA journal_mode") == [("delete",)]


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
    sql(path, "CREATE VIRTUAL TABLE terms USING fts5vocab(stems, row)")
    assert [sql(path, f"SELECT * FROM {t}") for t in ("terms", "chunks", "pages")] == [[]] * 3
