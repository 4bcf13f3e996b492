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
from scrapy_htmlplain.fetching.walls import Wall, wall_of
from scrapy_htmlplain.outputs import OutputOptions, main_text
from scrapy_htmlplain.scrapy_support.documents import document_for
from scrapy_htmlplain.spider.actions import asks_to_log_in
from scrapy_htmlplain.spider.addresses import Address
from scrapy_htmlplain.spider.catch_all import MADE_UP_NAME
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
        doubtful = [site for site in sites if _is_doubtful(site)]
        for site in doubtful:
            if site.last_good_url:
                self._probe(site, site.last_good_url)
        return any(site.is_being_probed for site in doubtful)

    def try_a_made_up_address(self, site: SiteProgress, root: str, outputs: OutputOptions) -> None:
        """Once for each site. `site.catch_all` gets the answer."""
        if site.catch_all.is_asked:
            return
        site.catch_all.is_asked, url = True, root + MADE_UP_NAME

        def answered(result: Response | Failure) -> None:
            document = document_for(result) if isinstance(result, Response) else None
            site.catch_all.note_answer(url, main_text(document, outputs) if document else None)

        meta = {SITEMAP_KEY: False, "dont_redirect": True, "dont_retry": True}
        request = Request(url, answered, errback=answered, meta=meta, dont_filter=True)
        self._crawler.engine.crawl(request)

    def _probe(self, site: SiteProgress, url: str) -> None:
        if site.is_stopped or site.is_being_probed:
            return
        had_wall = site.has_asked_for_login
        site.is_being_probed, site.has_asked_for_login = True, False

        def answered(response: Response) -> None:
            if cause := _barrier(response, had_wall):
                site.stop(f"{cause}, also for {url}")
                return
            site.is_being_probed, site.failures_since_good = False, 0
            self._frontier.wake(site)

        def failed(failure: Failure) -> None:
            assert failure.value
            site.stop(f"it has stopped answering; {url}: {answer_of_error(failure.value)[1]}")

        meta = {SITEMAP_KEY: True, "handle_httpstatus_list": range(300, 400)}
        request = Request(url, answered, errback=failed, meta=meta, dont_filter=True)
        self._crawler.engine.crawl(request)


def _is_doubtful(site: SiteProgress) -> bool:
    # A slow answer from before the login was lost may have been the last.
    return bool(site.failures_since_good or site.has_asked_for_login) and not site.is_stopped


def _barrier(response: Response, has_asked_for_login: bool) -> str | None:
    """Why a page that was there cannot be had now, though the server answers."""
    target = (response.headers.get(b"Location") or b"").decode("latin-1")
    if response.status >= 300:
        is_to_login = has_asked_for_login or asks_to_log_in(Address.of(response.urljoin(target)))
        wall = Wall.LOGIN if is_to_login else None
    else:
        document = document_for(response)
        wall = wall_of(response, document) if document else None
    if wall is Wall.LOGIN:
        return "the login was lost: the server now asks for it"
    return f"the server now sends {wall.value}" if wall else None
