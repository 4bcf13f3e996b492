"""`crawl()`, as a script and a notebook use it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.datasets import read_rows
from support.harbour import article, harbour
from support.sites import Reply, Site

from scrapy_htmlplain import CrawlError, crawl


def test_rows_and_the_commands_other_outputs(tmp_path):
    with Site(harbour(3)) as site:
        rows = list(
            crawl(site.url(), fields=["title", "xexp"], overwrite_output=tmp_path / "p.csv")
        )
    assert site.paths(rows) == site.paths(read_rows(tmp_path / "p.csv")) == sorted(site.pages)
    assert (rows[0]["title"], rows[0]["xexp"][0]) == ("Home", "*TOP*")


def test_rows_come_as_they_arrive_and_leaving_the_loop_stops_the_crawl():
    async def notebook(site):
        async for row in crawl(site.url("/0")):
            assert row["title"] == "p0"
            break
        for row in crawl(site.url("/1")):  # a notebook's event loop is always running
            assert row["title"] == "p1"
            break
        await asyncio.sleep(0.2)
        hits = len(site.hits)
        await asyncio.sleep(0.4)
        assert len(site.hits) == hits < 200

    chain = {f"/{n}": Reply(article(f"p{n}", f"/{n + 1}"), delay=0.05) for n in range(500)}
    with Site(chain) as site, ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, notebook(site)).result()


def test_a_failed_crawl_raises():
    with Site({"/": Reply(status=403)}) as site, pytest.raises(CrawlError, match="status 403"):
        list(crawl(site.url()))


def test_bad_options_raise_at_once():
    with pytest.raises(TypeError, match="max_pages"):
        crawl("http://127.0.0.1/", max_page=3)
    with pytest.raises(ValueError, match="fields: unknown output 'text'"):
        crawl("http://127.0.0.1/", fields=["text"])
