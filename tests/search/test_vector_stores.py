"""`langchain:module.function`, with a real Chroma server and Qdrant's local mode."""

import os
import subprocess
import sys
import uuid
from dataclasses import replace
from pathlib import Path

import pytest
from support import stores
from support.crawls import ENVIRONMENT, HTMLPLAIN
from support.indexes import SITE, page
from support.sites import Reply, Site

from scrapy_htmlplain.cli import main
from scrapy_htmlplain.search import IndexConfig, IndexingError, Outcome, Unavailable, open_index
from scrapy_htmlplain.search.writer import BatchWriter

CHROMA = "langchain:support.stores.chroma"


@pytest.fixture(scope="module")
def chroma_server(tmp_path_factory):
    server = stores.ChromaServer(tmp_path_factory.mktemp("chroma")).start()
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def environment(chroma_server, monkeypatch):
    ours = {"CHROMA_PORT": str(chroma_server.port), "COLLECTION": uuid.uuid4().hex}
    for name, value in (stores.NO_TELEMETRY | ours).items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("name", ["chroma", "qdrant"])
def test_new_chunks_are_added_and_stale_ones_deleted(name):
    old = page("a", "one", "two", title="A", headings=["H", "I"], language="en")
    new = replace(old, chunks=[old.chunks[0], {**old.chunks[1], "text": "three"}])
    (one, two), (_, three) = old.chunk_ids(), new.chunk_ids()
    with open_index(f"langchain:support.stores.{name}", create=True) as index:
        assert index.write([old, page("none")]) == [Outcome.WRITTEN, Outcome.ABSENT]
        assert index.lacks([one, two, three]) == [three]
        stores.embedded()
        for _attempt in range(2):
            assert index.write([replace(new, held_ids={one}, stale_ids={two})]) == [Outcome.WRITTEN]
            assert stores.embedded() == ["three"]
        about = {"source": SITE + "a", "title": "A", "language": "en", "headings": "H › I"}
        assert stores.contents(index._store) == {
            one: ("one", {**about, "url": SITE + "a#s0", "chunk_id": one}),
            three: ("three", {**about, "url": SITE + "a#s1", "chunk_id": three}),
        }
        [hit] = index.search("three")
        assert (hit.url, hit.headings, hit.snippet) == (SITE + "a#s1", ["H", "I"], "three")
        assert index.write([replace(new, held_ids={one, three})]) == [Outcome.UNCHANGED]
        assert index.write([replace(page("a"), stale_ids={one, three})]) == [Outcome.REMOVED]
        assert stores.contents(index._store) == {}


def test_a_page_that_the_store_refuses_costs_no_other_and_shows_no_password(caplog):
    writer = BatchWriter(IndexConfig(CHROMA))
    for each in page("a", "fine"), page("b", "poison"):
        writer.add(each)
    writer.close()
    assert (writer.counts["written"], writer.counts["failed"]) == (1, 1)
    assert "ValueError: refused by postgresql://localhost/db" in caplog.text
    assert "secret" not in Path("langchain-support.stores.chroma.replay.jsonl").read_text()


def test_a_server_that_is_down_is_an_outage(chroma_server):
    with open_index(CHROMA, create=True) as index:
        chroma_server.stop()
        try:
            with pytest.raises(Unavailable, match=f"{CHROMA}: ConnectError"):
                index.write([page("a", "one")])
            with pytest.raises(Unavailable):
                open_index(CHROMA)
        finally:
            chroma_server.start()
        assert index.write([page("a", "one")]) == [Outcome.WRITTEN]


@pytest.mark.parametrize(
    ("location", "options", "message"),
    [
        ("langchain:stores", {}, "expected module.name"),
        ("langchain:absent.make", {}, "cannot load absent.make: No module named 'absent'"),
        ("langchain:here.text", {}, "returned str, not a VectorStore"),
        ("langchain:here:broken", {}, "ZeroDivisionError"),
        (CHROMA, {"embed": "any/model"}, "embeds with the store's own model"),
    ],
)
def test_a_wrong_name_or_function_is_explained(location, options, message, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    Path("here.py").write_text("text = lambda: 'store'\nbroken = lambda: 1 / 0")
    with pytest.raises(IndexingError, match=message):
        IndexConfig(location, **options).open(create=True)


def article(number, last="It returns at dusk."):
    prose = f"Ferry {number} leaves pier {number * 7} at dawn, and calls at each island. " * 4
    return f"""<html lang=en><title>Ferry {number}</title><main><h1>Ferry {number}</h1>
        <h2 id=out>Out</h2><p>{prose}<h2 id=back>Back</h2><p>{last} {prose}</main>"""


def crawl(site):
    command = [*HTMLPLAIN, "crawl", site.url(), "--index", CHROMA, "--chunk-size", "400"]
    command += ["-s", "AUTOTHROTTLE_ENABLED=0", "-s", "DOWNLOAD_DELAY=0", "-s", "RETRY_ENABLED=0"]
    path = os.pathsep.join([ENVIRONMENT["PYTHONPATH"], str(Path(stores.__file__).parents[1])])
    return subprocess.run(command, env={**os.environ, "PYTHONPATH": path}).returncode


def test_after_edits_removals_and_an_outage_chroma_holds_what_a_fresh_crawl_gives(monkeypatch):
    links = "".join(f"<a href=/{n}></a>" for n in range(12))
    pages = {"/": f"<html lang=en>{links}", **{f"/{n}": article(n) for n in range(12)}}
    with Site(pages) as site:
        assert crawl(site) == 0
        before = stores.contents(stores.chroma())
        assert len(before) == len(stores.embedded()) == 24

        site.answer = lambda path: path[1:].isdigit() and Reply("Back soon.")
        assert crawl(site) == 1
        assert stores.contents(stores.chroma()) == before

        site.answer = None
        stores.embedded()
        site.pages["/1"] = article(1, "It stays overnight.")
        del site.pages["/2"]
        assert crawl(site) == 0
        after = stores.contents(stores.chroma())
        [new] = stores.embedded()
        assert (new[:24], len(after)) == ("Back\nIt stays overnight.", 22)

        monkeypatch.setenv("COLLECTION", "fresh")
        Path("elsewhere").mkdir()
        monkeypatch.chdir("elsewhere")
        assert crawl(site) == 0
        assert stores.contents(stores.chroma()) == after


def test_a_failed_write_and_an_emptied_store_are_made_good():
    def convert():
        return main(["convert", "site", "--url", SITE, "--index", CHROMA, "--chunk-size", "400"])

    def texts():
        return sorted(text[:14] for text, _ in stores.contents(stores.chroma()).values())

    Path("site").mkdir()
    Path("site/1.html").write_text(article(1))
    assert convert() == 0
    Path("site/1.html").write_text(article(1, "poison"))
    assert convert() == 1
    assert texts() == ["Back\nIt return", "Ferry 1\nOut\nFe"]
    Path("site/1.html").write_text(article(1, "Cured now"))
    assert convert() == 0
    assert texts() == ["Back\nCured now", "Ferry 1\nOut\nFe"]

    stores.chroma().reset_collection()
    assert convert() == 0
    assert texts() == ["Back\nCured now", "Ferry 1\nOut\nFe"]

    Path("site/1.html").write_text(article(1, "Replayed."))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stores.LoggingEmbedding, "embed_documents", lambda *_: 1 / 0)
        assert convert() == 1
    assert main(["replay", CHROMA]) == 0
    assert texts() == ["Back\nReplayed.", "Ferry 1\nOut\nFe"]
