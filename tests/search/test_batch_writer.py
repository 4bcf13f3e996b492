import threading
from dataclasses import replace

import pytest

from scrapy_htmlplain.search import Engine, IndexConfig, IndexingError, Outcome, Page, Unavailable
from scrapy_htmlplain.search.replay import ReplayFile
from scrapy_htmlplain.search.writer import BatchWriter


def page(name, text="text"):
    chunks = [{"text": text, "headings": [], "url": None}] if text else []
    return Page.at(f"https://example.com/{name}", None, chunks)


def config_for(write, **options):
    class Scripted(Engine):
        def __init__(self, config, create):
            pass

        def write(self, pages):
            return write(pages) or [Outcome.WRITTEN] * len(pages)

        def search(self, query, limit=10):
            return []

    return IndexConfig("site", Scripted, **options)


def deliver(config, *pages):
    writer = BatchWriter(config)
    for each in pages:
        writer.add(each)
    writer.close()
    return writer


def down(pages):
    raise Unavailable("down")


def test_batches_go_off_the_callers_thread_and_a_slow_engine_shows_as_backlog():
    proceed, batches = threading.Event(), []

    def slow(pages):
        proceed.wait()
        batches.append((len(pages), threading.current_thread() is threading.main_thread()))

    writer = BatchWriter(config_for(slow, batch_chunks=2))
    backlogs = []
    for n in range(6):
        writer.add(page(n))
        backlogs.append(writer.backlog() is not None)
    proceed.set()
    writer.close()
    assert backlogs == [False] * 5 + [True]
    assert batches == [(2, False)] * 3


def test_a_long_outage_is_waited_for_once_and_every_page_is_saved():
    attempts = []
    config = config_for(lambda p: down(attempts.append(p[0])), batch_chunks=1, retry_seconds=0.2)
    pages = [page(n) for n in range(4)]
    writer = deliver(config, *pages)
    assert attempts[:2] == [pages[0]] * 2
    assert attempts[-4:] == pages
    assert writer.counts["failed"] == 4
    assert list(ReplayFile(config.replay_path).pages()) == pages


def test_hurry_ends_the_waiting():
    writer = BatchWriter(config_for(down, retry_seconds=3600))
    writer.add(page("a"))
    writer.flush()
    writer.hurry()
    writer.close()
    assert len(writer.replay) == 1


def test_a_page_that_crashes_the_engine_fails_alone():
    def fussy(pages):
        if page("odd") in pages:
            raise KeyError("odd")

    writer = deliver(config_for(fussy), page("a"), page("odd"), page("b"))
    assert writer.counts["written"] == 2
    assert list(writer.replay.pages()) == [page("odd")]


def test_a_replay_file_never_undoes_a_later_crawl():
    broken, working = config_for(down, retry_seconds=0), config_for(lambda pages: None)
    deliver(broken, page("a", "old"), page("b", "old"), page("c", "old"))
    deliver(broken, page("b", "new"))
    writer = deliver(working, page("a", "new"), page("c", ""))
    assert list(writer.replay.pages()) == [page("b", "new")]
    deliver(working, *writer.replay.pages())
    assert not writer.replay.path.exists()


def test_a_line_cut_short_by_a_crash_spoils_no_other(caplog):
    config = config_for(down, retry_seconds=0)
    path = deliver(config, page("a"), page("b")).replay.path
    path.write_bytes(path.read_bytes()[:-20])
    assert list(deliver(config, page("c")).replay.pages()) == [page("a"), page("c")]
    assert "line 2, which is cut short" in caplog.text


def test_another_kind_of_file_is_not_taken_for_a_replay_file(tmp_path):
    (tmp_path / "items.jsonl").write_text('{"id": "1"}\n')
    with pytest.raises(IndexingError, match="not a replay file"):
        BatchWriter(config_for(down, replay_file="items.jsonl"))


def test_pages_that_cannot_be_saved_either_are_counted(tmp_path, caplog):
    (tmp_path / "file").touch()
    config = replace(config_for(down, retry_seconds=0), replay_file="file/replay.jsonl")
    assert deliver(config, page("a")).counts["lost"] == 1
    assert "Cannot write to file/replay.jsonl" in caplog.text


@pytest.mark.parametrize(
    ("location", "settings", "message"),
    [
        ("htps://me:secret@127.0.0.1/pages", {}, "htps://127.0.0.1/pages is neither"),
        ("me:secret@127.0.0.1:9200/pages", {}, "^127.0.0.1:9200/pages is neither"),
        ("localhost:9200/pages", {}, "is neither"),
        ("http://me:secret@127.0.0.1:9200", {}, "expected https://host:9200/index-name"),
        ("http://me:secret@127.0.0.1:port/pages", {}, "Port could not"),
        ("a.db", {"HTMLPLAIN_INDEX_ENGINE": "no.Such"}, "ENGINE: cannot load no.Such"),
        ("a.db", {"HTMLPLAIN_INDEX_VERIFY_CERTS": "maybe"}, "must be True or False"),
        ("a.db", {"HTMLPLAIN_INDEX_BATCH_CHUNKS": "-1"}, "BATCH_CHUNKS must be a number"),
    ],
)
def test_bad_configuration_is_named(location, settings, message):
    with pytest.raises(IndexingError, match=message) as error:
        IndexConfig.load(location, settings).open(create=True)
    assert "secret" not in str(error.value)
