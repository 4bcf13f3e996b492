"""The spider behind `htmlplain crawl`: one item for each page."""

import re
from collections.abc import AsyncIterator, Iterable, Iterator
from pathlib import Path
from typing import Any, Final, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from scrapy_htmlplain.crawling.indexing import IndexPipeline
from scrapy_htmlplain.crawling.run import Run
from scrapy_htmlplain.fetching import configure
from scrapy_htmlplain.options import SPIDER_ARGUMENTS, read_values
from scrapy_htmlplain.scrapy_support.scrapy_internals import check_scrapy, is_stopping
from scrapy_htmlplain.scrapy_support.settings import read_options
from scrapy_htmlplain.scrapy_support.stats import add_to_stat
from scrapy_htmlplain.spider import arguments
from scrapy_htmlplain.spider.frontier import Frontier, FrontierScheduler
from scrapy_htmlplain.spider.health import SiteHealth
from scrapy_htmlplain.spider.links import UrlChoice
from scrapy_htmlplain.spider.navigation import Navigator
from scrapy_htmlplain.spider.passes import PAGE_LIMIT, Passes
from scrapy_htmlplain.spider.responses import ResponseReader
from scrapy_htmlplain.spider.same_command import check_command
from scrapy_htmlplain.spider.sites import Sites
from scrapy_htmlplain.spider.visits import Kind, Link, link_of
from scrapy_htmlplain.spider.walk import Walk

_SETTINGS: Final = {
    "SCHEDULER": FrontierScheduler,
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
    run: Run
    passes: Passes
    navigator: Navigator

    def __init__(
        self,
        url: str | Iterable[str] = "",
        within: str | None = None,
        sitemap: bool | str = False,
        max_pages: int | str | None = None,
        max_depth: int | str | None = None,
        **kwargs: Any,
    ) -> None:
        given = {name: kwargs.pop(name, None) for name in (*SPIDER_ARGUMENTS, "changes")}
        given |= {"within": within, "sitemap": sitemap}
        given |= {"max_pages": max_pages, "max_depth": max_depth}
        super().__init__(**kwargs)
        values = self._values = read_values(given, lambda option: option.name)
        self.start_urls = arguments.start_urls(url, values["urls"])
        self.url = self.start_urls[0]
        self.within, self.sitemap = values["within"], values["sitemap"]
        self.max_pages, self.max_depth = values["max_pages"], values["max_depth"]
        self.sites = Sites(self.start_urls, self.within, self.max_pages)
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
        check_scrapy()
        spider._prepare(crawler)
        return spider

    def items(self, response: Response) -> Iterable[Any]:
        """The items for a page. Override this to add fields of your own."""
        return [{"url": response.url}]

    async def start(self) -> AsyncIterator[Any]:
        for site in list(self.sites.values()):
            for url in site.starts:
                yield self.navigator.request(Link(url, site.name))

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        assert response.request
        return self._reader.response(response.request, self._link(response.request), response)

    def failed(self, failure: Failure) -> Iterator[Request]:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        # What Ctrl-C has cut off stays as not tried.
        if error and not is_stopping(self.crawler):
            yield from self._reader.failure(request, self._link(request), error)

    @property
    def has_depth_limit(self) -> bool:
        return self.max_depth is not None or bool(self.settings.getint("DEPTH_LIMIT"))

    def own_link(self, request: Request) -> Link | None:
        """None for a subclass's request, even one that has copied our meta."""
        is_own = request.errback == self.failed and request.callback is None
        return link_of(request) if is_own else None

    def use_frontier(self) -> Frontier:
        """Called by our own scheduler."""
        self.frontier = Frontier(self.crawler, self, self._walk)
        self.frontier.goes_level_by_level = self.max_depth is not None
        self.health = SiteHealth(self.crawler, self.frontier)
        return self.frontier

    def count(self, event: str, count: int, example: str | None = None) -> None:
        if count:
            add_to_stat(self.crawler.stats, f"htmlplain/site/{event}", int(count), example)

    def _link(self, request: Request) -> Link:
        """A request from elsewhere, as from `scrapy parse`, is one more page of the first site."""
        first = next(iter(self.sites))
        return self.own_link(request) or Link(request.url, first, first, Kind.PAGE)

    def _prepare(self, crawler: Crawler) -> None:
        settings, values = crawler.settings, self._values
        options = read_options(settings, even_if_disabled=True)
        globs = UrlChoice(values["include_url"], values["exclude_url"])
        self.navigator = Navigator(
            self.sites, globs, self.max_depth, options.documents, self.failed, self.count
        )
        # Not in update_settings: a runner then merges its own defaults over these.
        if not settings.frozen:
            configure(settings, polite=options.polite is not False)
            settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", IndexPipeline, 950)
        destinations = arguments.destinations(values, options, settings["JOBDIR"], self.name)
        is_refresh = arguments.is_refresh(values, options)
        run = self.run = Run(crawler, options, destinations)
        try:
            self._walk = Walk(run.ledger.db)
            if destinations.keeps_rows:
                self._check_command(is_refresh)
        except BaseException:
            run.close()
            raise
        run.source = self.passes = Passes(self, run, self._walk, is_refresh)
        self._reader = ResponseReader(self, self._walk)
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._idle, signals.spider_idle)

    def _check_command(self, is_refresh: bool) -> None:
        run, options = self.run, self.run.options
        scope = ("within", "sitemap", "max_depth", "include_url", "exclude_url")
        choices: dict[str, object] = {
            "another scope": {name: self._values[name] for name in scope},
            "other kinds of page": (options.documents, bool(options.keep_noindex)),
            "other fields": options.fields,
            "other selectors or text rules": options.outputs,
            "other filters": options.filters,
            "another use of the browser": options.browser,
            "another index": _place(options.index or ""),
        }
        if not is_refresh:  # each pass of a refresh may well go to a file of its own
            targets = run.destinations.targets
            choices["other outputs"] = [(_place(t.name), t.format, t.append) for t in targets]
        is_between_passes = is_refresh and run.ledger.db.fact("is_pass_over")
        check_command(run.ledger, self._walk, self.start_urls, choices, is_between_passes)

    def _scheduled(self, request: Request) -> None:
        if "redirect_urls" in request.meta and (link := self.own_link(request)):
            self._reader.redirect(request, link)

    def _idle(self) -> None:
        """What has to wait until the links have run out, each step until the last is through."""
        frontier, health = self.frontier, self.health
        if frontier is not None and health is not None:
            frontier.release_all()  # another component has dropped any that are left
            if health.probe_those_that_last_failed(self.sites.values()) or frontier:
                return
        with self.run.guard():
            if self.passes.take_up_staging_sites():
                return
            for link in list(self.passes.known_pages_to_fetch()):
                self.crawler.engine.crawl(self.navigator.request(link))
            for link in self._walk.settle_copies() if frontier is not None and not frontier else ():
                self.crawler.engine.crawl(self.navigator.request(link))
        full = (site for site in self.sites.values() if not site.has_room())
        is_dry = frontier is not None and not frontier
        if is_dry and any(self._walk.first_waiting(site.name, False) for site in full):
            raise CloseSpider(PAGE_LIMIT)


def _place(location: str) -> str:
    is_path = location not in ("", "standard output") and not re.match(r"[\w+.-]{2,}:", location)
    return str(Path(location).resolve()) if is_path else location
