"""Runs the examples of docs/datasets.md against a site on loopback."""

import re
import shlex
from pathlib import Path

import pyarrow.parquet as pq
from pytest_twisted import ensureDeferred
from support.crawls import crawl, htmlplain
from support.sites import Site, page

GUIDE = (Path(__file__).parents[2] / "docs/datasets.md").read_text()
PAGES = {"/": page("Some <b>bold</b> words", "/copy"), "/copy": page("Some bold words")}


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.S)


@ensureDeferred
async def test_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    with Site(PAGES) as site:
        for command in examples("sh"):
            local = command.replace("https://example.com/", site.url()).replace("\\\n", "")
            assert site.url() in local
            assert htmlplain(*shlex.split(local)[1:]).returncode == 0
        for code in examples("python"):
            exec(code, names)
        settings = {name: value for name, value in names.items() if name.isupper()}
        await crawl(settings=settings, urls=[site.url()])
    assert names["markdown"].startswith("Some **bold** words")
    assert {names[f"from_{kind}"].text() for kind in ("json", "csv", "xml")} == {"Some bold words"}
    assert [pq.read_metadata(name).num_rows for name in ("pages.parquet", "big.parquet")] == [1, 2]
    assert pq.read_table("pages-001.parquet")["title"].to_pylist() == ["A page"]
