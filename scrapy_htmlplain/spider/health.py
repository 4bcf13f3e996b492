"""Tells a site that has gone down from one with some failing pages, by asking for a good page."""

from collections.abc import Iterable
from typing import Final

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from scrapy_htmlplain.crawling.answers import answer_of_error
from scrapy_htmlplain.fetching.errors import HostClosed
from scrapy_htmlplain.fetching.limits import SITEMAP_KEY
from scrapy_htmlplain.scrapy_support.documents import SKIP_KEY
from scrapy_htmlplain.spider.frontier import Frontier
from scrapy_htmlplain.spider.sites import SiteProgress
from scrapy_htmlplain.spider.visits import Kind, State, Visit

_FAILURES_BEFORE_A_PROBE: Final = 10


class SiteHealth:
    def __init__(self, crawler: Crawler, frontier: Frontier) -> None:
        self._crawler, self._frontier = crawler, frontier

    def note_failure(self, site: SiteProgress, visit: Visit, error: BaseException | None) -> None:
        link, fault = visit.link, f"{visit.link.url}: {visit.cause}"
        is_only_start = link.kind == Kind.START and len(site.starts) == 1
        if link.kind == Kind.SITEMAP and visit.state == State.UNAVAILABLE:
            site.fault = site.fault or fault  # it may be on another host
        elif isinstance(error, HostClosed) or (is_only_start and visit.state == State.UNAVAILABLE):
            site.stop(fault)
        elif visit.state in (State.REFUSED, State.UNAVAILABLE):
            site.failures_since_good += 1
            if site.failures_since_good >= _FAILURES_BEFORE_A_PROBE:
                self._probe(site, site.last_good_url or site.starts[0])

    def probe_those_that_last_failed(self, sites: Iterable[SiteProgress]) -> bool:
        """False if there is none."""
        doubtful = [site for site in sites if site.failures_since_good and not site.is_stopped]
        for site in doubtful:
            if site.last_good_url:
                self._probe(site, site.last_good_url)
        return any(site.is_being_probed for site in doubtful)

    def _probe(self, site: SiteProgress, url: str) -> None:
        if site.is_stopped or site.is_being_probed:
            return
        site.is_being_probed = True

        def answered(_: Response) -> None:
            site.is_being_probed, site.failures_since_good = False, 0
            self._frontier.wake(site)

        def failed(failure: Failure) -> None:
            assert failure.value
            site.stop(f"it has stopped answering; {url}: {answer_of_error(failure.value)[1]}")

        meta = {SKIP_KEY: True, SITEMAP_KEY: True, "handle_httpstatus_list": range(300, 400)}
        request = Request(url, answered, errback=failed, meta=meta, dont_filter=True)
        self._crawler.engine.crawl(request)
