"""Runs the examples of docs/search.md and docs/cli.md."""

import io
import json
import re
import shlex
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.crawls import HTMLPLAIN, run
from support.sites import Site, page
from warcio.warcwriter import WARCWriter

from scrapy_htmlplain.search import IndexConfig, Page
from scrapy_htmlplain.search.writer import BatchWriter

DOCS = Path(__file__).parents[2] / "docs"
TASKS = "<title>Tasks</title><h2 id=gather>Gathering</h2><p>asyncio.gather runs on the event loop."


def examples(guide, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / guide).read_text(), re.DOTALL)


def shell(script):
    result = run(["sh", "-ec", f'htmlplain() {{ {shlex.join(HTMLPLAIN)} "$@"; }}\n{script}'])
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def site():
    with Site({"/": page("Welcome", "/tasks"), "/tasks": TASKS}) as site:
        yield site


def test_sqlite_examples(site, capsys):
    script = examples("search.md", "sh")[0].replace("https://example.com/", site.url())
    assert site.url("/tasks#gather") in shell(script)
    exec(examples("search.md", "python")[0], {})
    assert capsys.readouterr().out.startswith(f"Tasks {site.url('/tasks#gather')} ")


def test_opensearch_example(site, gateway):
    gateway.credentials = "crawler:secret"
    script = examples("search.md", "sh")[1].replace("https://example.com/", site.url())
    script = script.replace("https://search:9200/pages", gateway.start().url)
    assert site.url("/tasks#gather") in shell(script)


def test_engine_example():
    names = {}
    exec(examples("search.md", "python")[1], names)
    writer = BatchWriter(IndexConfig("memory", names["MemoryEngine"]))
    writer.add(Page.at("https://x.test/", "Title", [{"text": "kite", "headings": [], "url": None}]))
    writer.close()
    assert writer.counts["written"] == 1
    assert [hit.url for hit in writer._engine.search("kite")] == ["https://x.test/"]


def test_command_examples(site):
    crawl, search, convert = examples("cli.md", "sh")
    shell(crawl.replace("https://example.com/", site.url()))
    assert pq.read_table("pages.parquet").num_rows == 2
    assert json.loads(shell(search).splitlines()[-1])[0]["url"] == site.url("/tasks#gather")

    Path("site").mkdir()
    for name in ("page.html", "site/tasks.html"):
        Path(name).write_text(TASKS)
    with Path("crawl.warc.gz").open("wb") as file:
        writer, body = WARCWriter(file), io.BytesIO(TASKS.encode())
        writer.write_record(
            writer.create_warc_record("https://x.test/", "resource", body, len(TASKS), "text/html")
        )
    assert shell(convert).count("runs on the event loop.") == 2
    assert Path("markdown/tasks.md").read_text().startswith("## Gathering")
    assert pq.read_table("pages.parquet")["title"].to_pylist() == ["Tasks"]
