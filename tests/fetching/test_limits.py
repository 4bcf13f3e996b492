"""Bodies that are too large, endless or not pages."""

import gzip
from itertools import repeat

import pytest
from pytest_twisted import ensureDeferred
from support.fetching import WatchedSite, fetch, streamed
from support.sites import Reply, page

from scrapy_htmlplain.fetching import limits
from scrapy_htmlplain.fetching.errors import TooLarge

LIMIT = 2_000_000
LARGEST = b"<p>" + b"a" * (LIMIT - 3)
PAGES_ONLY = {limits.PAGES_ONLY_KEY: True}
GZIP = {"Content-Encoding": "gzip"}


def endless(*arguments, **headers):
    return streamed(lambda: repeat(b"<html>" + b"a" * 65000), *arguments, **headers)


@pytest.mark.parametrize("setting", ["HTMLPLAIN_MAX_SIZE", "DOWNLOAD_MAXSIZE"])
@ensureDeferred
async def test_limit_is_exact_and_is_not_retried(setting):
    twice = {"Content-Encoding": "gzip, gzip"}
    fitting = {"/a": Reply(LARGEST), "/b": Reply(gzip.compress(LARGEST), headers=GZIP)}
    oversized = {
        "/declared": Reply(LARGEST + b"a"),
        "/compressed": Reply(gzip.compress(LARGEST + b"a"), headers=GZIP),
        "/nested": Reply(gzip.compress(gzip.compress(LARGEST * 2)), headers=twice),
        "/endless": endless(),
    }
    with WatchedSite(fitting | oversized) as site:
        a, b, *errors = await fetch(*map(site.url, site.pages), **{setting: LIMIT})
    assert a.body == b.body == LARGEST
    assert [type(error) for error in errors] == [TooLarge] * 4
    assert len(site.visits) == 1 + len(site.pages)


@ensureDeferred
async def test_files_and_endless_errors_come_without_a_body():
    pages = {
        "/film": Reply(b"\0" * 5_000_000, content_type="application/octet-stream"),
        "/picture": Reply(gzip.compress(b"GIF89a"), content_type="image/gif", headers=GZIP),
        "/stream": endless("application/octet-stream"),
        "/text": endless("text/plain"),
        "/gone": endless("text/html", 404),
    }
    with WatchedSite(pages) as site:
        responses = await fetch(*map(site.url, pages), meta=PAGES_ONLY, HTMLPLAIN_MAX_SIZE=LIMIT)
    assert [(each.status, each.body) for each in responses] == [(200, b"")] * 4 + [(404, b"")]


@ensureDeferred
async def test_data_that_a_spider_asks_for_comes_whole_and_once(monkeypatch):
    monkeypatch.setattr(limits, "_BYTES_OF_LARGE_BODIES", LIMIT // 2)
    body = b"1,2\n" * LIMIT
    labels = ["text/csv", "application/json", "application/pdf", "image/png", None]
    pages = {f"/{n}": Reply(body, content_type=label) for n, label in enumerate(labels)}
    pages["/packed"] = Reply(gzip.compress(body), content_type="text/csv", headers=GZIP)
    with WatchedSite(pages) as site:
        responses = await fetch(*map(site.url, pages), HTMLPLAIN_MAX_SIZE=LIMIT)
    assert [response.body == body for response in responses] == [True] * len(pages)
    assert len(site.hits) == 1 + len(pages)


@ensureDeferred
async def test_sitemap_may_be_larger_than_a_page():
    with WatchedSite({"/": Reply(LARGEST * 2, content_type="application/xml")}) as site:
        meta = {"htmlplain_sitemap": True}
        [response] = await fetch(site.url(), meta=meta, HTMLPLAIN_MAX_SIZE=LIMIT)
    assert len(response.body) == 2 * LIMIT


@ensureDeferred
async def test_large_pages_are_put_off_and_not_lost_when_memory_is_short(monkeypatch):
    monkeypatch.setattr(limits, "_BYTES_OF_LARGE_BODIES", LIMIT // 2)
    monkeypatch.setattr(limits, "_LONGEST_WAIT_FOR_ROOM", 0)
    pages = {f"/plain{n}": Reply(LARGEST) for n in range(3)}
    pages |= {f"/gzip{n}": Reply(gzip.compress(LARGEST), headers=GZIP) for n in range(3)}
    with WatchedSite({**pages, "/small": page("small")}) as site:
        *large, _ = await fetch(*map(site.url, site.pages), RETRY_TIMES=0)
    assert all(response.body == LARGEST for response in large)
    assert sorted(site.hits) == sorted([*pages, *pages, "/small", "/robots.txt"])


@ensureDeferred
async def test_not_modified_passes_through():
    with WatchedSite({"/": Reply(status=304, headers={**GZIP, "Content-Length": None})}) as site:
        [response] = await fetch(site.url())
    assert (response.status, site.hits) == (304, ["/robots.txt", "/"])
