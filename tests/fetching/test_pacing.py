"""Delays and waits. Only "never early" is asserted, which holds on a machine of any speed."""

from email.utils import formatdate
from itertools import pairwise
from time import monotonic, time

import pytest
from pytest_twisted import ensureDeferred
from scrapy import signals
from scrapy.http import Headers
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import deferred_from_coro
from support.fetching import Fetcher, WatchedSite, fetch
from support.sites import Reply, page, redirect

from scrapy_htmlplain.fetching.errors import WaitTooLong
from scrapy_htmlplain.fetching.pacing import retry_after

PAGES = {f"/{n}": page(f"page {n}") for n in range(4)}
NOON = "Sun, 06 Nov 1994 12:00:00 GMT"


def asking(wait, status=429):
    return Reply(status=status, headers={"Retry-After": wait})


def gaps(visits):
    return [later.time - earlier.time for earlier, later in pairwise(visits)]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (" 120 ", 120),
        ("1.5", 1.5),
        ("9" * 400, float("inf")),
        ("Sun, 06 Nov 1994 12:01:00 GMT", 60),
        ("Sunday, 06-Nov-94 12:01:00 GMT", 60),
        ("Sun Nov  6 12:01:00 1994", 60),
        ("Sun, 06 Nov 1994 11:00:00 GMT", 0),
        ("Sun, 06 Nov 99999999999 11:00:00 GMT", None),
        ("-1", None),
        ("soon", None),
    ],
)
def test_retry_after(value, seconds):
    assert retry_after(Headers({"Retry-After": value, "Date": NOON})) == seconds


def test_date_without_the_servers_clock():
    assert 3000 < retry_after(Headers({"Retry-After": formatdate(time() + 3600)})) <= 3600


@ensureDeferred
async def test_crawl_delay_behind_a_redirect_is_for_that_site_alone():
    with WatchedSite(PAGES) as site, WatchedSite(PAGES) as other:
        site.pages["/robots.txt"] = redirect(other.url("/rules"))
        other.pages["/rules"] = "User-agent: *\nCrawl-delay: 0.3"
        await fetch(*map(site.url, PAGES))
        assert min(gaps(site.visits)) >= 0.3
        other.pages["/rules"] = "User-agent: *\nCrawl-delay: 86400"
        stopped, fine = await fetch(site.url("/0"), other.url("/0"))
    assert (type(stopped), fine.status) == (WaitTooLong, 200)


@pytest.mark.parametrize("adapts", [True, False])
@ensureDeferred
async def test_download_delay(adapts):
    with WatchedSite(PAGES) as site:
        started = monotonic()
        await fetch(*map(site.url, PAGES), DOWNLOAD_DELAY=0.15, AUTOTHROTTLE_ENABLED=adapts)
    assert site.visits[-1].time - started >= 4 * 0.15


@ensureDeferred
async def test_slow_host_is_asked_less_often():
    with WatchedSite({**PAGES, "/robots.txt": Reply(delay=0.1)}) as site:
        started = monotonic()
        await fetch(site.url("/0"), AUTOTHROTTLE_TARGET_CONCURRENCY=0.2)
    assert site.visits[-1].time - started >= 0.5


@pytest.mark.parametrize("refusal", [asking(1), asking(1, 503), Reply(status=429)])
@ensureDeferred
async def test_wait_holds_back_requests_that_were_already_queued(refusal):
    with WatchedSite({**PAGES, "/0": [refusal, page("at last")]}) as site:
        settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "AUTOTHROTTLE_ENABLED": False}
        responses = await fetch(*map(site.url, PAGES), **settings)
    assert [response.status for response in responses] == [200] * 4
    assert gaps(site.visits)[site.hits.index("/0")] >= 1


@pytest.mark.parametrize(
    "wait",
    [301, formatdate(time() + 86400, usegmt=True), "9" * 30],
    ids=["seconds", "date", "huge"],
)
@ensureDeferred
async def test_wait_past_the_cap_stops_one_site_even_after_a_resume(wait, tmp_path):
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "JOBDIR": str(tmp_path)}
    with WatchedSite(dict.fromkeys(PAGES, asking(wait))) as site, WatchedSite(PAGES) as other:
        for cap in (300, 10):
            urls = [*map(site.url, PAGES), other.url("/0")]
            *stopped, fine = await fetch(*urls, HTMLPLAIN_MAX_WAIT=cap, **settings)
            assert {type(error) for error in stopped} == {WaitTooLong}
            assert f"HTMLPLAIN_MAX_WAIT is {cap} s" in str(stopped[0])
            assert (len(site.hits), fine.status) == (2, 200)


@ensureDeferred
async def test_short_waits_without_end_stop_the_site():
    with WatchedSite({"/": asking(0.4)}) as site:
        [error] = await fetch(site.url(), HTMLPLAIN_MAX_WAIT=1, RETRY_TIMES=100)
    assert isinstance(error, WaitTooLong)


@ensureDeferred
async def test_stopping_does_not_wait_and_keeps_the_requests(tmp_path):
    class Interrupted(Fetcher):
        async def start(self):
            self.crawler.signals.connect(self.interrupt, signals.response_received)
            async for request in super().start():
                yield request

        def interrupt(self):
            call_later(0.2, lambda: deferred_from_coro(self.crawler.stop_async()))

    with WatchedSite({**PAGES, "/robots.txt": ["User-agent: *\nCrawl-delay: 299", ""]}) as site:
        assert await fetch(site.url("/0"), spider=Interrupted, JOBDIR=str(tmp_path)) == [None]
        await fetch(JOBDIR=str(tmp_path))
    assert site.hits == ["/robots.txt", "/robots.txt", "/0"]
