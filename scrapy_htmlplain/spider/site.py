"""The spider behind `htmlplain crawl` and the example project: one item for each page."""

from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Final, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from scrapy_htmlplain.fetching import configure
from scrapy_htmlplain.scrapy_support.scrapy_internals import check_scrapy, is_stopping
from scrapy_htmlplain.scrapy_support.settings import read_options
from scrapy_htmlplain.spider import arguments
from scrapy_htmlplain.spider.answers import Answers
from scrapy_htmlplain.spider.arguments import Place, Places
from scrapy_htmlplain.spider.frontier import Frontier, JournalScheduler
from scrapy_htmlplain.spider.health import SiteHealth
from scrapy_htmlplain.spider.job import Job
from scrapy_htmlplain.spider.links import UrlChoice
from scrapy_htmlplain.spider.navigation import Navigator
from scrapy_htmlplain.spider.recorder import Recorder
from scrapy_htmlplain.spider.sites import Sites
from scrapy_htmlplain.spider.visits import Kind, Link, link_of

_SETTINGS: Final = {
    "SCHEDULER": JournalScheduler,
    "CONCURRENT_REQUESTS": 256,  # for all sites together
    "CONCURRENT_ITEMS": 4,  # Scrapy 2.14 starts this many tasks for every response
    "REACTOR_THREADPOOL_MAXSIZE": 32,  # dead hosts' look-ups must not hold up the others'
    "DEPTH_PRIORITY": 1,  # breadth first under another scheduler too
}


class SiteSpider(Spider):
    """Crawls the sites at `url` and in the file `urls`. The add-on fills in the items.

    The arguments are the options of `htmlplain crawl`, and `docs/scrapy.md` lists them.
    """

    name = "site"
    job: Job

    def __init__(
        self,
        url: str | Iterable[str] = "",
        within: str | None = None,
        sitemap: bool | str = False,
        max_pages: int | str | None = None,
        max_depth: int | str | None = None,
        *,
        urls: Place | None = None,
        include_url: str | Iterable[str] = (),
        exclude_url: str | Iterable[str] = (),
        resume: Place | None = None,
        refresh: Place | None = None,
        output: Places = (),
        overwrite_output: Places = (),
        changes: Place | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.start_urls = arguments.start_urls(url, urls)
        self.url = self.start_urls[0]
        self.within = within
        self.sitemap = arguments.flag(sitemap)
        self.max_pages = arguments.limit("max_pages", max_pages, least=1)
        self.max_depth = arguments.limit("max_depth", max_depth, least=0)
        self.sites = Sites(self.start_urls, within, self.max_pages)
        self._keeping = arguments.keeping(resume, refresh, output, overwrite_output, changes)
        globs = UrlChoice(
            *(v.split() if isinstance(v, str) else v for v in (include_url, exclude_url))
        )
        self._navigator = Navigator(self.sites, globs, self.max_depth, self.failed, self.count)
        # Under another scheduler, such as scrapy-redis's, this worker sees only part of the crawl.
        self.frontier: Frontier | None = None
        self.health: SiteHealth | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdict(_SETTINGS, "command")  # below a project's own settings

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # Not in update_settings: a runner then merges its own defaults over these.
        if not crawler.settings.frozen:
            configure(crawler.settings)
        check_scrapy()
        spider._prepare(crawler)
        return spider

    def items(self, response: Response) -> Iterable[Any]:
        """The items for a page. Override this to add fields of your own."""
        return [{"url": response.url}]

    async def start(self) -> AsyncIterator[Any]:
        for site in [] if self.job.is_only_publishing else list(self.sites.values()):
            for url in site.starts:
                yield self._navigator.request(Link(url, site.name))

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        assert response.request
        return self._answers.response(response.request, self._link(response.request), response)

    def failed(self, failure: Failure) -> Iterator[Request]:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        # What Ctrl-C has cut off stays as not tried.
        if error and not is_stopping(self.crawler):
            yield from self._answers.failure(request, self._link(request), error)

    def revisit(self, urls: Iterable[str]) -> Iterator[Request]:
        """Requests for pages known from an earlier crawl, which links may no longer lead to."""
        if self.max_depth is None and not self.settings.getint("DEPTH_LIMIT"):
            yield from self._navigator.revisit(urls)

    def own_link(self, request: Request) -> Link | None:
        """None for a subclass's request, even one that has copied our meta."""
        is_own = request.errback == self.failed and request.callback is None
        return link_of(request) if is_own else None

    def use_frontier(self) -> Frontier:
        """Called by our own scheduler."""
        self.frontier = Frontier(self.crawler, self, self.job.journal, self.sites)
        self.frontier.goes_level_by_level = self.max_depth is not None
        self.health = SiteHealth(self.crawler, self.frontier)
        return self.frontier

    def count(self, event: str, count: int) -> None:
        if count:
            self.crawler.stats.inc_value(f"htmlplain/site/{event}", int(count))

    def _link(self, request: Request) -> Link:
        """A request from elsewhere, as from `scrapy parse`, is one more page of the first site."""
        first = next(iter(self.sites))
        return self.own_link(request) or Link(request.url, first, first, Kind.PAGE)

    def _prepare(self, crawler: Crawler) -> None:
        settings, keeping, globs = crawler.settings, self._keeping, self._navigator.globs
        if settings["JOBDIR"] and not keeping.folder:
            keeping = replace(keeping, folder=Path(settings["JOBDIR"]))
        scope = {
            "within": self.within,
            "sitemap": self.sitemap,
            "max_depth": self.max_depth,
            "include_url": globs.include,
            "exclude_url": globs.exclude,
        }
        options = read_options(settings, even_if_disabled=True)
        self.job = Job(crawler, options, keeping, self.sites, scope)
        self._recorder = Recorder(crawler, self.job, self.sites, self._release)
        self._answers = Answers(self, self._navigator, self._recorder)
        self._reason = "shutdown"
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._closed, signals.spider_closed)
        crawler.signals.connect(self._stopped, signals.engine_stopped)

    def _opened(self) -> None:
        self._recorder.open()
        if self.frontier is not None and not self.job.is_only_publishing:
            with self.job.guard():
                self.job.begin()
                self.frontier.load()

    def _scheduled(self, request: Request) -> None:
        if "redirect_urls" in request.meta and (link := self.own_link(request)):
            self._answers.redirect(request, link)

    def _release(self, request: Request) -> None:
        if self.frontier is not None and self.own_link(request):
            self.frontier.release(request)

    def _idle(self) -> None:
        """What has to wait until the links have run out, each step until the last is through."""
        frontier, health, journal = self.frontier, self.health, self.job.journal
        if frontier is None or health is None or self.job.is_only_publishing:
            return
        frontier.release_all()  # another component has dropped any that are left
        if health.probe_those_that_last_failed(self.sites.values()) or frontier:
            return
        with self.job.guard():
            unreached = journal.versions.unreached(self.max_depth or 0)
            links = [link for link in unreached if not self.sites[link.site].is_stopped]
            for link in links or journal.walk.settle_copies():
                self.crawler.engine.crawl(self._navigator.request(link))
        full = (site for site in self.sites.values() if not site.has_room())
        if not frontier and any(journal.walk.first_waiting(site.name, False) for site in full):
            raise CloseSpider("page_limit")

    def _closed(self, reason: str) -> None:
        self._reason = reason

    async def _stopped(self) -> None:
        await self._recorder.close()
        self.job.end(self._reason, is_judged=self.frontier is not None)
