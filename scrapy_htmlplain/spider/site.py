"""The spider behind `htmlplain crawl` and the example project: one site, one item for each page."""

import re
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from typing import Any, Final, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest, StopDownload
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import SitemapSpider
from twisted.python.failure import Failure

from scrapy_htmlplain import Document
from scrapy_htmlplain.crawling.documents import content_type, document_for, robots_directives
from scrapy_htmlplain.sniffing import may_be_html
from scrapy_htmlplain.spider.politeness import PolitenessMiddleware
from scrapy_htmlplain.spider.scope import Scope, start_url, without_visitor_ids
from scrapy_htmlplain.spider.unfinished import UnfinishedDownloads

_SETTINGS: Final = {
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0.25,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 4,
    # No more than go to one host at once, so that Ctrl-C waits for few.
    "CONCURRENT_REQUESTS": 8,
    "CONCURRENT_ITEMS": 4,  # Scrapy 2.14 starts this many tasks for every response
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_DELAY_JITTER": 0,  # it would cut a site's Crawl-delay by up to half
    # Breadth first: a page limit keeps the pages nearest the start, and a trap can't starve others.
    "DEPTH_PRIORITY": 1,
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "SCHEDULER_DISK_QUEUE": "scrapy.squeues.PickleFifoDiskQueue",
}
# Each request carries its scope's root, so a resumed crawl or another worker needs no other state.
# It is None on the start request, which settles the scope.
_ROOT: Final = "htmlplain_site"
_SITEMAP_ENDINGS: Final = (".xml", ".xml.gz", "/robots.txt")
_BEFORE_RETRIES: Final = 555
_HEAD_SIZE: Final = 8192
_REMEMBERED_LINKS: Final = 200_000


class SiteSpider(SitemapSpider):
    """Crawls the site at `url`, which may be a sitemap. The add-on fills in the items.

    `within` is the folder to stay in, by default the one that `url` names. `sitemap` also reads the
    site's sitemaps. `max_pages` and `max_depth` are limits; depth 0 follows no link.
    """

    name = "site"
    _unfinished: UnfinishedDownloads  # signals hold their receivers weakly

    def __init__(
        self,
        url: str = "",
        within: str | None = None,
        sitemap: bool | str = False,
        max_pages: int | str | None = None,
        max_depth: int | str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.url = start_url(url)
        self.within = within
        self.sitemap = str(sitemap).lower() not in ("", "0", "false", "no")
        self.max_pages = _limit("max_pages", max_pages, least=1)
        self.max_depth = _limit("max_depth", max_depth, least=0)
        self.scope: Scope | None = None
        self._pages = 0
        # A Request costs 100 times a look-up here. Scrapy's filter catches what this forgets.
        self._links_seen: set[int] = set()

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdict(_SETTINGS, "command")  # below a project's own settings

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # Not in update_settings: a runner then merges its own defaults over these.
        if not (settings := crawler.settings).frozen:
            settings.set("RANDOMIZE_DOWNLOAD_DELAY", False, "default")  # Scrapy 2.14's jitter
            settings.setdefault_in_component_priority_dict(
                "DOWNLOADER_MIDDLEWARES", PolitenessMiddleware, _BEFORE_RETRIES
            )
        spider._unfinished = UnfinishedDownloads(crawler)
        crawler.signals.connect(spider._keep_on_site, signals.request_scheduled)
        crawler.signals.connect(spider._stop_files, signals.headers_received)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        callback = self.parse_sitemap if self.url.endswith(_SITEMAP_ENDINGS) else self.parse
        yield Request(self.url, callback, errback=self.failed, meta={_ROOT: None})

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        scope = self._scope_of(response)
        if self._pages == self.max_pages:
            # It was on its way when the limit came. A resumed crawl will want it.
            assert response.request
            self.crawler.engine.crawl(response.request.replace(dont_filter=True))
            return
        if self.sitemap and response.meta[_ROOT] is None:
            yield from self._look_for_sitemaps(scope)
        document = document_for(response)
        if document is None:
            if (
                response.meta[_ROOT] is None
                and b"sitemaps.org/schemas" in response.body[:_HEAD_SIZE]
            ):
                yield from self.parse_sitemap(response)
            return
        self._pages += 1
        is_last = self._pages == self.max_pages
        self._count("pages")
        yield from self.items(response)
        if self.max_depth is None or response.meta.get("depth", 0) < self.max_depth:
            yield from self._follow_urls(scope, self._links(response, document))
        if is_last:
            raise CloseSpider("page_limit")

    def items(self, response: Response) -> Iterable[Any]:
        """The items for a page. Override this to add fields of your own."""
        return [{"url": response.url}]

    def revisit(self, urls: Iterable[str]) -> Iterator[Request]:
        """Requests for pages known from an earlier crawl, which links may no longer lead to."""
        scope = self.scope
        if scope and self.max_depth is None and not self.settings.getint("DEPTH_LIMIT"):
            inside = (url for url in urls if not scope.objection(scope.local_part(url)))
            yield from self._follow_urls(scope, inside)

    def parse_sitemap(self, response: Response) -> Iterator[Request]:
        scope = self._scope_of(response)
        response.meta["depth"] = -1  # what a sitemap lists is where the crawl starts
        for request in self._parse_sitemap(response):
            if request.callback == self.parse:
                yield from self._follow_urls(scope, [request.url])
            else:
                yield self._sitemap_request(scope, request.url, self.failed)

    def failed(self, failure: Failure) -> Iterator[Request]:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        if isinstance(error, HttpError):
            cause = f"HTTP status {error.response.status}"
            scope = self._scope_of(error.response)
            if self.sitemap and request.meta[_ROOT] is None:
                yield from self._look_for_sitemaps(scope)
        else:
            # Twisted nests its causes: [<twisted.python.failure.Failure OpenSSL.SSL.Error: ...>]
            cause = re.sub(r"^\[<\S+ (.*)>\]$", r"\1", str(error)) or type(error).__name__
        message = f"{request.url}: {cause}"
        if self.crawler.stats.get_value("htmlplain/site/first_failure") is None:
            self.crawler.stats.set_value("htmlplain/site/first_failure", message)
        if cause != "Forbidden by robots.txt":  # which Scrapy counts, and is no failure
            self._count("failed")
            self.logger.warning("Could not fetch %s", message)

    def no_sitemap(self, failure: Failure) -> None:
        self.logger.info("No sitemap at %s", failure.request.url)  # type: ignore[attr-defined]

    def _scope_of(self, response: Response) -> Scope:
        if root := response.meta.setdefault(_ROOT, None):
            self.scope = Scope.at(root)
        else:
            self.scope = Scope.starting_from(self.url, response.url, self.within)
            self.logger.info("Crawling %s", self.scope.root)
        return self.scope

    def _links(self, response: Response, document: Document) -> Iterable[str]:
        links = document.links()
        if b"<frameset" in response.body[:_HEAD_SIZE].lower():  # its frames are its only way on
            sources = document.selector().css("frame::attr(src)").getall()
            links += [{"url": response.urljoin(src.strip()), "rel": []} for src in sources]
        wanted = links
        if self.settings.getbool("ROBOTSTXT_OBEY"):
            closed = "nofollow" in robots_directives(response)
            wanted = [] if closed else [link for link in links if "nofollow" not in link["rel"]]
            self._count("not_followed/nofollow", len(links) - len(wanted))
        return [link["url"].partition("#")[0] for link in wanted]

    def _follow_urls(self, scope: Scope, urls: Iterable[str]) -> Iterator[Request]:
        seen = self._links_seen
        if len(seen) > _REMEMBERED_LINKS:
            seen.clear()
        for url in urls:
            if (key := hash(url)) in seen:
                continue
            seen.add(key)
            local = scope.local_part(url)
            if objection := scope.objection(local):
                self._count(f"not_followed/{objection}")
            elif local:
                with suppress(ValueError):  # one malformed link must not cost the others
                    url = scope.origin + without_visitor_ids(local)
                    yield Request(url, errback=self.failed, meta={_ROOT: scope.root})

    def _look_for_sitemaps(self, scope: Scope) -> Iterator[Request]:
        for path in dict.fromkeys(["/robots.txt", "/sitemap.xml", f"{scope.folder}sitemap.xml"]):
            yield self._sitemap_request(scope, scope.origin + path, self.no_sitemap)

    def _sitemap_request(self, scope: Scope, url: str, errback: Any) -> Request:
        return Request(url, self.parse_sitemap, errback=errback, meta={_ROOT: scope.root})

    def _keep_on_site(self, request: Request) -> None:
        """Links are checked before they become requests. This checks redirects and sitemaps."""
        meta = request.meta
        redirects = meta.get("redirect_urls", ())
        if request.url in redirects:  # the site has set a cookie and sends us back
            request.dont_filter = True
        if not meta.get(_ROOT) or not (redirects or request.callback == self.parse_sitemap):
            return
        scope = Scope.at(meta[_ROOT])
        objection = scope.objection(scope.local_part(request.url))
        if objection == "offsite" or (objection and request.callback != self.parse_sitemap):
            self._count(f"not_followed/{objection}")
            raise IgnoreRequest(objection)

    def _stop_files(self, headers: Headers, body_length: object, request: Request) -> None:
        is_page = request.callback not in (NO_CALLBACK, self.parse_sitemap)
        size = body_length if isinstance(body_length, int) else 0
        if is_page and not may_be_html(content_type(headers), size):
            raise StopDownload(fail=False)

    def _count(self, event: str, count: int = 1) -> None:
        if count:
            self.crawler.stats.inc_value(f"htmlplain/site/{event}", count)


def _limit(name: str, value: int | str | None, least: int) -> int | None:
    if value is not None and not (str(value).isdecimal() and int(value) >= least):
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return None if value is None else int(value)
