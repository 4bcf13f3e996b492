"""A worker that may not fetch leaves the shared queue whole."""

import pytest
from pytest_twisted import ensureDeferred
from support.crawls import crawl
from support.fetching import PoliteSpider
from support.redis_server import redis_server
from support.sites import Reply, Site, page

from scrapy_htmlplain.fetching import shared_queue

PAGES = {f"/{n}": page("A page") for n in range(30)}
REFUSALS = {
    "a long wait": lambda path: path in PAGES and Reply(status=429, headers={"Retry-After": 3600}),
    "no robots.txt": lambda path: Reply(status=503),
}


@pytest.mark.parametrize("refusal", REFUSALS)
@ensureDeferred
async def test_worker_gives_its_requests_back_and_fails(refusal, monkeypatch):
    monkeypatch.setattr(shared_queue, "_SECONDS_BETWEEN_LOOKS", 0.05)
    with redis_server() as url, Site(PAGES, answer=REFUSALS[refusal]) as site, Site(PAGES) as other:
        settings = {
            "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
            "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
            "SCHEDULER_PERSIST": True,
            "REDIS_URL": url,
            "RETRY_TIMES": 0,
            "CONCURRENT_REQUESTS": 64,
        }
        first = await crawl(PoliteSpider, settings, urls=[*map(site.url, PAGES), other.url("/1")])
        site.answer = None
        second = await crawl(PoliteSpider, settings)
    assert first.stats["finish_reason"] == "host_closed"
    assert first.stats["finish_reason_error"]
    assert other.paths(first.items) == ["/1"]
    assert (site.paths(second.items), second.stats["finish_reason"]) == (sorted(PAGES), "finished")
