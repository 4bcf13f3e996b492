"""The spider behind `htmlplain crawl` and the example project: one item for each page."""

import logging
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Final, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from scrapy_htmlplain.crawling.documents import document_for
from scrapy_htmlplain.crawling.fetch_errors import FetchError
from scrapy_htmlplain.crawling.robots_tags import product_token, robots_directives
from scrapy_htmlplain.crawling.scrapy_internals import check_scrapy, is_stopping
from scrapy_htmlplain.crawling.settings import read_options
from scrapy_htmlplain.document import Document
from scrapy_htmlplain.outputs import content_hash, main_text
from scrapy_htmlplain.spider import arguments
from scrapy_htmlplain.spider.arguments import Place, Places
from scrapy_htmlplain.spider.canonicals import check_canonical
from scrapy_htmlplain.spider.failures import classify
from scrapy_htmlplain.spider.fetching import configure
from scrapy_htmlplain.spider.fetching.limits import SITEMAP_KEY
from scrapy_htmlplain.spider.frontier import Frontier, JournalScheduler
from scrapy_htmlplain.spider.health import SiteHealth
from scrapy_htmlplain.spider.job import Job
from scrapy_htmlplain.spider.links import LinkFilter
from scrapy_htmlplain.spider.recorder import Recorder
from scrapy_htmlplain.spider.scope import Scope
from scrapy_htmlplain.spider.sitemaps import Sitemap, read_sitemap
from scrapy_htmlplain.spider.sites import Sites
from scrapy_htmlplain.spider.url_globs import UrlGlobs
from scrapy_htmlplain.spider.visits import (
    FAILED,
    LINK_KEY,
    Kind,
    Link,
    State,
    Visit,
    link_of,
    url_key,
)

failure_logger = logging.getLogger(f"{__name__}.failures")

_SETTINGS: Final = {
    "SCHEDULER": JournalScheduler,
    "CONCURRENT_REQUESTS": 256,  # for all sites together
    "CONCURRENT_ITEMS": 4,  # Scrapy 2.14 starts this many tasks for every response
    "REACTOR_THREADPOOL_MAXSIZE": 32,  # dead hosts' look-ups must not hold up the others'
    "DEPTH_PRIORITY": 1,  # breadth first under another scheduler too
}
_NOT_MODIFIED: Final = 304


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
        self._globs = UrlGlobs(include_url, exclude_url)
        self._links = LinkFilter(self._globs, self._count)
        # Under another scheduler, such as scrapy-redis's, this worker sees only part of the crawl.
        self._frontier: Frontier | None = None
        self._health: SiteHealth | None = None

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
                yield self._request(Link(url, site.name))

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        request = response.request
        assert request
        asked = link_of(request) or Link(response.url, self.sites.of_start(self.url).name)
        scope = self._scope(asked, response.url)
        if not (visit := self._arrive(request, asked._replace(root=scope.root), response.url)):
            return
        link, site = visit.link, self.sites[asked.site]
        site.last_good_url, site.failures_since_good = response.url, 0
        if self.sitemap and link.kind == Kind.START:
            yield from self._guess_sitemaps(link, scope)
        try:
            may_be_sitemap = link.kind < Kind.CANONICAL and response.status != _NOT_MODIFIED
            sitemap = read_sitemap(response.body, response.url) if may_be_sitemap else None
        except FetchError as error:
            self._fail(visit, error)
            return
        if sitemap is not None:
            response.meta["depth"] = -1  # for DEPTH_LIMIT too, what it lists is a start
            yield from self._follow_sitemap(link, scope, sitemap)
        elif response.status == _NOT_MODIFIED:
            yield from self._follow_unchanged(visit, scope)
        elif not link.is_sitemap and (document := document_for(response)):
            yield from self._parse_page(visit, scope, response, document)
        else:
            visit.cause = "it is no HTML page that could be converted, nor a sitemap"
        site.wrong_canonicals += link.kind == Kind.CANONICAL and visit.state == State.NO_PAGE

    def failed(self, failure: Failure) -> Iterator[Request]:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        link = link_of(request)
        assert link and error
        if is_stopping(self.crawler):  # it was cut off, so a later run takes it as not tried
            return
        if isinstance(error, HttpError) and self.sitemap and link.kind == Kind.START:
            yield from self._guess_sitemaps(link, self._scope(link, error.response.url))
        self._fail(self._recorder.begin(request, Visit(link, State.NO_PAGE)), error)

    def revisit(self, urls: Iterable[str]) -> Iterator[Request]:
        """Requests for pages known from an earlier crawl, which links may no longer lead to."""
        if self.max_depth is None and not self.settings.getint("DEPTH_LIMIT"):
            for url in urls:
                site, root = self.sites.around(url) or (None, "")
                if site and self._links.wanted(url, Scope.at(root))[0]:
                    yield self._request(Link(url, site.name, root, Kind.PAGE))

    def own_link(self, request: Request) -> Link | None:
        """None for a subclass's request, even one that has copied our meta."""
        return link_of(request) if request.errback == self.failed else None

    def use_frontier(self) -> Frontier:
        """Called by our own scheduler."""
        self._frontier = Frontier(self.crawler, self, self.job.journal, self.sites)
        self._frontier.goes_level_by_level = self.max_depth is not None
        self._health = SiteHealth(self.crawler, self._frontier)
        return self._frontier

    def _prepare(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._options = read_options(settings, even_if_disabled=True)
        self._agent = product_token(settings)
        self._obeys_robots = settings.getbool("ROBOTSTXT_OBEY")
        keeping = self._keeping
        if settings["JOBDIR"] and not keeping.folder:
            keeping = replace(keeping, folder=Path(settings["JOBDIR"]))
        scope = [
            self.within,
            self.sitemap,
            self.max_depth,
            self._globs.include,
            self._globs.exclude,
        ]
        self.job = Job(crawler, self._options, keeping, self.sites, {"another scope": scope})
        self._recorder = Recorder(crawler, self.job, self.sites, self._release)
        self._reason = "shutdown"
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._check_redirect, signals.request_scheduled)
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._closed, signals.spider_closed)
        crawler.signals.connect(self._stopped, signals.engine_stopped)

    def _opened(self) -> None:
        self._recorder.open()
        if self.job.is_only_publishing or self._frontier is None:
            return
        with self.job.guard():
            self.job.begin()
            for name, tally in self.job.journal.walk.tallies().items():
                self.crawler.stats.inc_value("scheduler/enqueued", tally[State.WAITING])
                self._frontier.wake(self.sites[name])

    def _idle(self) -> None:
        """What has to wait until the links have run out, each step until the last is through."""
        frontier, health, journal = self._frontier, self._health, self.job.journal
        if frontier is None or health is None or self.job.is_only_publishing:
            return
        for number in list(frontier.under_way):  # another component has dropped them
            frontier.release_number(number)
        for site in self.sites.values():
            health.probe_if_last_failed(site)
        if frontier or any(s.is_being_probed and not s.is_stopped for s in self.sites.values()):
            return
        with self.job.guard():
            unreached = journal.versions.unreached(self.max_depth or 0)
            links = [link for link in unreached if not self.sites[link.site].is_stopped]
            for link in links or journal.walk.settle_copies():
                self.crawler.engine.crawl(self._request(link))
            full = (site for site in self.sites.values() if not site.has_room())
            if not frontier and any(journal.walk.first_waiting(s.name, False) for s in full):
                raise CloseSpider("page_limit")

    def _closed(self, reason: str) -> None:
        self._reason = reason

    async def _stopped(self) -> None:
        await self._recorder.close()
        self.job.end(self._reason, is_judged=self._frontier is not None)

    def _release(self, request: Request) -> None:
        if self._frontier is not None and self.own_link(request):
            self._frontier.release(request)

    def _scope(self, link: Link, reached: str) -> Scope:
        if link.root:
            scope = Scope.at(link.root)
        else:
            scope = Scope.starting_from(link.url, reached, self.within)
            self.logger.info("Crawling %s", scope.root)
        self.sites.by_root[scope.root] = self.sites[link.site]
        return scope

    def _arrive(self, request: Request, link: Link, url: str) -> Visit | None:
        """The visit to where the request has led; None if another request has that URL."""
        if url != link.url and (key := url_key(url)) != url_key(link.url):
            self._recorder.begin(request, Visit(link, State.MOVED, original=key))
            link = link._replace(url=url)
            if not self.job.journal.walk.claim(key, link):
                return None
        return self._recorder.begin(request, Visit(link, State.NO_PAGE))

    def _parse_page(
        self, visit: Visit, scope: Scope, response: Response, document: Document
    ) -> Iterator[Any]:
        link, site, journal = visit.link, self.sites[visit.link.site], self.job.journal
        if self._frontier is None and not site.has_room():
            # It was on its way when the limit came. Another worker or a later run will want it.
            if not any(other.has_room() for other in self.sites.values()):
                assert response.request
                self.crawler.engine.crawl(response.request.replace(dont_filter=True))
                raise CloseSpider("page_limit")
            return
        visit.text = main_text(document, self._options.outputs)
        if link.kind != Kind.START or self._globs.allow(link.url):
            visit.state, visit.digest = State.PAGE, content_hash(visit.text)
            yield from self._check_canonical(visit, scope, document.canonical())
            if visit.state != State.SEEMS_A_COPY:
                self._count("pages" if visit.state == State.PAGE else "copies")
                site.pages += url_key(link.url) not in journal.versions if journal.folder else 1
        if journal.folder:
            visit.title = document.title()
            visit.etag = response.headers.get(b"ETag")
            visit.modified = response.headers.get(b"Last-Modified")
        if visit.state == State.PAGE:
            self._count("script_shells", document.needs_scripts())
            yield from self.items(response)
        if self.max_depth is None or link.depth < self.max_depth:
            yield from self._follow_page(visit, scope, self._link_urls(response, document))

    def _check_canonical(self, visit: Visit, scope: Scope, named: str | None) -> Iterator[Request]:
        link, walk = visit.link, self.job.journal.walk
        is_other = named and named != link.url and self._frontier is not None
        url = self._links.wanted(named, scope)[0] if named and is_other else None
        if url and check_canonical(visit, url, self.sites[link.site], walk, self.max_depth != 0):
            yield from self._requests([url], link._replace(kind=Kind.CANONICAL, referrer=link.url))

    def _link_urls(self, response: Response, document: Document) -> list[str]:
        followed, nofollow = document.link_urls()
        if not self._obeys_robots:
            return followed + nofollow
        if "nofollow" in robots_directives(response, self._agent):
            followed, nofollow = [], followed + nofollow
        self._count("not_followed/nofollow", len(nofollow))
        return followed

    def _follow_page(self, visit: Visit, scope: Scope, urls: list[str]) -> Iterator[Request]:
        link, depth = visit.link, visit.link.depth + 1
        new = self._links.new(urls, scope, depth)
        if not visit.is_unchanged:
            traps = self.sites[link.site].traps
            endless = traps.endless_links(link.url, link.depth, visit.text, list(new))
            self._count("not_followed/trap", len(endless))
            for url in endless:
                del new[url]
                self._links.forget(url, scope, depth)
            visit.links = list(filter(lambda url: url not in endless, urls)) if endless else urls
        return self._requests(
            new.values(), Link("", link.site, scope.root, Kind.PAGE, depth, link.url)
        )

    def _follow_unchanged(self, visit: Visit, scope: Scope) -> Iterator[Request]:
        if stored := self.job.journal.versions.stored(url_key(visit.link.url)):
            self._count("unchanged")
            visit.is_unchanged, visit.original, visit.digest = True, stored.original, stored.digest
            visit.state = State.SEEMS_A_COPY if stored.original else State.PAGE
            if self.max_depth is None or visit.link.depth < self.max_depth:
                yield from self._follow_page(visit, scope, stored.links)
        else:
            visit.state, visit.cause = State.REFUSED, f"HTTP status {_NOT_MODIFIED}"

    def _guess_sitemaps(self, start: Link, scope: Scope) -> Iterator[Request]:
        paths = dict.fromkeys(["/robots.txt", "/sitemap.xml", f"{scope.folder}sitemap.xml"])
        like = Link("", start.site, scope.root, Kind.GUESSED_SITEMAP)
        return self._requests([scope.origin + path for path in paths], like)

    def _follow_sitemap(self, link: Link, scope: Scope, sitemap: Sitemap) -> Iterator[Request]:
        like = Link("", link.site, scope.root, Kind.PAGE, 0, link.url)
        yield from self._requests(self._links.new(sitemap.pages, scope, 0).values(), like)
        is_robots = link.url.endswith("/robots.txt")
        wanted = [url for url in sitemap.sitemaps if is_robots or _is_near(url, link, scope)]
        self._count("not_followed/offsite", len(sitemap.sitemaps) - len(wanted))
        yield from self._requests(wanted, like._replace(kind=Kind.SITEMAP))

    def _requests(self, urls: Iterable[str], like: Link) -> Iterator[Request]:
        for url in urls:
            with suppress(ValueError):  # one malformed link must not cost the others
                yield self._request(like._replace(url=url))

    def _request(self, link: Link) -> Request:
        meta: dict[str, Any] = {LINK_KEY: link, "handle_httpstatus_list": [_NOT_MODIFIED]}
        if link.kind < Kind.CANONICAL:
            meta[SITEMAP_KEY] = True
        return Request(link.url, errback=self.failed, meta=meta)

    def _check_redirect(self, request: Request) -> None:
        """Links are checked before they become requests. This checks where they lead."""
        redirects = request.meta.get("redirect_urls")
        if not (redirects and (link := self.own_link(request))):
            return
        key = url_key(request.url)
        # The site may set a cookie and send us back.
        request.dont_filter = request.dont_filter or request.url in redirects
        if link.root is None or key == url_key(link.url):
            return
        scope = Scope.at(link.root)
        if link.is_sitemap:
            is_wanted = link.url.endswith("/robots.txt") or _is_near(request.url, link, scope)
            objection = None if is_wanted else "offsite"
        else:
            objection = self._links.wanted(request.url, scope)[1]
        if objection or self.job.journal.walk.find(key):
            self._count(f"not_followed/{objection}", bool(objection))
            self.sites[link.site].wrong_canonicals += link.kind == Kind.CANONICAL
            self._recorder.begin(request, Visit(link, State.MOVED, original=key))
            self._recorder.finish(request)
            raise IgnoreRequest(objection or "fetched already")

    def _fail(self, visit: Visit, error: BaseException) -> None:
        link, site = visit.link, self.sites[visit.link.site]
        visit.state, visit.cause = classify(error)
        site.wrong_canonicals += link.kind == Kind.CANONICAL
        if link.kind in (Kind.GUESSED_SITEMAP, Kind.CANONICAL) and visit.state != State.UNAVAILABLE:
            visit.state = State.NO_PAGE  # no link promised it
        if visit.state not in FAILED:
            return
        message = f"{link.url}: {visit.cause}"
        if self.crawler.stats.get_value("htmlplain/site/first_failure") is None:
            self.crawler.stats.set_value("htmlplain/site/first_failure", message)
        self._count("failed")
        source = f" (linked from {link.referrer})" if link.referrer else ""
        failure_logger.warning("Could not fetch %s%s", message, source)
        if self._health:
            self._health.note_failure(site, visit, error)

    def _count(self, event: str, count: int = 1) -> None:
        if count:
            self.crawler.stats.inc_value(f"htmlplain/site/{event}", int(count))


def _is_near(url: str, sitemap: Link, scope: Scope) -> bool:
    """Whether the URL is on the site's host or on the sitemap's."""
    return any(near.local_part(url) for near in (scope, Scope.at(sitemap.url)))
