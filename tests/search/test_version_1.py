"""The files in version1/ were written by the release that had schema version 1.

opensearch.json is the definition and the documents of the index that it made on a real server.
"""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.indexes import SITE, marked, names, page, sql, write

from scrapy_htmlplain.cli import main
from scrapy_htmlplain.search import IndexingError, Outcome, Page, open_index
from scrapy_htmlplain.search.sqlite.writer import Writer

FILES = Path(__file__).with_name("version1")
NAMES = ["cafe", "ferries", "haeuser", "network"]
IDS = [Page.at(SITE + name).id for name in NAMES]


@pytest.fixture
def old_file():
    return shutil.copy(FILES / "site.db", "site.db")


@pytest.fixture
def old_server(opensearch, http):
    saved = json.loads((FILES / "opensearch.json").read_bytes())
    saved["definition"]["settings"]["number_of_replicas"] = 0
    assert http(opensearch, "PUT", json.dumps(saved["definition"]))[0] == 200
    for id, document in saved["documents"].items():
        assert http(f"{opensearch}/_doc/{id}?refresh", "PUT", json.dumps(document))[0] == 201
    return opensearch


@pytest.fixture(params=["old_file", "old_server"])
def old(request):
    return request.getfixturevalue(request.param)


def assert_answers(index):
    assert sorted(index.urls())[:4] == [SITE + name for name in NAMES]
    for query, name, highlights in [
        ("when do the ferries leave?", "ferries", ["ferries", "leave"]),
        ("asyncio.gather C++", "ferries", ["asyncio.gather", "C++"]),
        ('"creme brulee"', "cafe", ["Crème brûlée"]),
        ("harbuor", "ferries", ["harbour"]),
        ("coff", "cafe", ["coffee"]),
        ("如何配置网络", "network", ["配置网络"]),
    ]:
        hits = index.search(query)
        assert (names(hits), marked(hits[0])) == ([name], highlights), query
    assert index.search("walrus") == []
    assert names(index.find("coffee harbour", prefix="/ca").hits) == ["cafe"]


def indexes_behind(url, http):
    return list(json.loads(http(f"{url}*/_settings")[1]).values())


def test_it_answers_as_it_is_and_is_migrated_whole_by_the_first_write(old):
    with open_index(old) as reader:
        assert_answers(reader)
        before = reader.stored(IDS)
        assert set(reader.digests()) == {(each.id, each.url, each.digest()) for each in before}
        assert (
            write(old, page("owls", "owls"), *before) == [Outcome.WRITTEN] + [Outcome.UNCHANGED] * 4
        )

        assert_answers(reader)
        after = reader.stored(IDS)
        assert [each.digest() for each in after] == [each.digest() for each in before]
        assert [each.language for each in after] == ["en", "en", "de", "zh"]
        for query, name in [("Haus", "haeuser"), ("returning", "ferries")]:
            results = reader.find(query)
            assert (names(results.hits), results.corrected) == ([name], None)


def test_a_file_is_not_touched_by_searches_and_opens_read_only(old_file, as_a_reader):
    with open_index(old_file) as index:
        assert_answers(index)
    assert as_a_reader(old_file, "harbuor") == [SITE + "ferries#timetable"]
    assert Path(old_file).read_bytes() == (FILES / "site.db").read_bytes()


def test_a_file_whose_migration_fails_stays_at_version_1(old_file, monkeypatch):
    def full_disk(*arguments):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(Writer, "_index", full_disk)
    with pytest.raises(IndexingError, match="disk is full"):
        write(old_file, page("owls", "owls"))
    assert sql(old_file, "PRAGMA user_version") == [(1,)]
    with open_index(old_file) as index:
        assert_answers(index)


def test_a_replay_file(old):
    shutil.copy(FILES / "site.db.replay.jsonl", "saved.jsonl")
    assert main(["replay", old, "saved.jsonl"]) == 0
    with open_index(old) as index:
        assert sorted(index.urls()) == [SITE + name for name in [*NAMES[1:], "owls"]]
        assert names(index.search("owl hunting")) == ["owls"]


def test_a_server_keeps_the_aliases_and_settings(old_server, http):
    http(f"{old_server}/_alias/{old_server.rpartition('/')[2]}-live", "PUT")
    write(f"{old_server}-live", page("owls", "owls"))
    for url in (old_server, f"{old_server}-live"):
        with open_index(url) as index:
            assert names(index.search("owl")) == ["owls"]
    [only] = indexes_behind(old_server, http)
    assert only["settings"]["index"]["number_of_replicas"] == "0"


def test_a_migration_that_fails_leaves_the_old_index_as_it_was(old_server, gateway, http):
    before = indexes_behind(old_server, http)
    gateway.on_bulk = lambda body, forward: (400, b'{"error": "disk full"}')
    with pytest.raises(IndexingError, match="disk full"):
        write(gateway.start().url, page("owls", "owls"))
    assert indexes_behind(old_server, http) == before


def test_a_migration_that_is_cut_off_is_done_again(old_server, gateway, http):
    def go_down(body, forward):
        gateway.on_other = lambda *request: (503, b"{}")
        return 503, b"{}"

    gateway.on_bulk = go_down
    with pytest.raises(IndexingError):
        write(gateway.start().url, page("owls", "owls"))
    assert len(indexes_behind(old_server, http)) == 2
    with open_index(old_server) as index:
        assert_answers(index)
        assert write(old_server, page("owls", "owls")) == [Outcome.WRITTEN]
        assert_answers(index)
    assert len(indexes_behind(old_server, http)) == 1


def test_a_swap_whose_reply_is_lost_deletes_nothing(old_server, gateway):
    def lose_reply(path, body, forward):
        answer = forward(body)
        return (504, b"{}") if path.startswith("/_aliases") else answer

    gateway.on_other = lose_reply
    assert write(gateway.start().url, page("owls", "owls")) == [Outcome.WRITTEN]
    with open_index(old_server) as index:
        assert_answers(index)


def test_a_server_index_that_was_made_read_only_stays_so(old_server, http):
    http(f"{old_server}/_settings", "PUT", '{"index.blocks.write": true}')
    with pytest.raises(IndexingError, match="read-only"):
        write(old_server, page("owls", "owls"))
    with open_index(old_server) as index:
        assert_answers(index)


def test_workers_that_migrate_at_once_lose_no_page(old):
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(lambda n: write(old, page(f"owl{n}", "owls")), range(3)))
    assert outcomes == [[Outcome.WRITTEN]] * 3
    with open_index(old) as index:
        assert_answers(index)
        assert len(index.search("owl")) == 3
