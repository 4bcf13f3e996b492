"""What a response, a redirect or a failure means for its URL, and what follows from it."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from scrapy_htmlplain import Document
from scrapy_htmlplain.fetching.errors import FetchError
from scrapy_htmlplain.fetching.sitemaps import read_sitemap
from scrapy_htmlplain.outputs import content_hash, main_text
from scrapy_htmlplain.scrapy_support.documents import document_for
from scrapy_htmlplain.scrapy_support.robots_tags import product_token, robots_directives
from scrapy_htmlplain.spider.canonicals import check_canonical
from scrapy_htmlplain.spider.failures import classify
from scrapy_htmlplain.spider.navigation import Navigator
from scrapy_htmlplain.spider.recorder import Recorder
from scrapy_htmlplain.spider.visits import FAILED, NOT_MODIFIED, Kind, Link, State, Visit, url_key
from scrapy_htmlplain.urls import Site

if TYPE_CHECKING:
    from scrapy_htmlplain.spider.site import SiteSpider

logger = logging.getLogger(__name__)


class Answers:
    def __init__(self, spider: "SiteSpider", navigator: Navigator, recorder: Recorder) -> None:
        self._spider, self._navigator, self._recorder = spider, navigator, recorder
        self._sites, self._journal, self._count = spider.sites, spider.job.journal, spider.count
        self._agent = product_token(spider.settings)
        self._obeys_robots = spider.settings.getbool("ROBOTSTXT_OBEY")

    def response(self, request: Request, asked: Link, response: Response) -> Iterator[Any]:
        scope = self._scope(asked, response.url)
        if not (visit := self._arrive(request, asked._replace(root=scope.root), response.url)):
            return
        link, site = visit.link, self._sites[asked.site]
        site.last_good_url, site.failures_since_good = response.url, 0
        if self._spider.sitemap and link.kind == Kind.START:
            yield from self._navigator.guess_sitemaps(link, scope)
        if response.status == NOT_MODIFIED:
            yield from self._unchanged(visit, scope)
            return
        try:
            sitemap = read_sitemap(response.body, response.url) if link.may_be_sitemap else None
        except FetchError as error:
            self._fail(visit, error)
            return
        if sitemap is not None:
            response.meta["depth"] = -1  # for DEPTH_LIMIT too, what it lists is a start
            yield from self._navigator.from_sitemap(link, scope, sitemap)
        elif not link.is_sitemap and (document := document_for(response)):
            if self._has_room(request, link):
                yield from self._page(visit, scope, response, document)
        else:
            visit.cause = "it is no HTML page that could be converted, nor a sitemap"
            site.wrong_canonicals += link.kind == Kind.CANONICAL

    def failure(self, request: Request, link: Link, error: BaseException) -> Iterator[Request]:
        if isinstance(error, HttpError) and self._spider.sitemap and link.kind == Kind.START:
            yield from self._navigator.guess_sitemaps(link, self._scope(link, error.response.url))
        self._fail(self._recorder.begin(request, Visit(link, State.NO_PAGE)), error)

    def redirect(self, request: Request, link: Link) -> None:
        """Raises IgnoreRequest for one that leaves the site, or leads to a URL that is known."""
        key = url_key(request.url)
        if request.url in request.meta["redirect_urls"]:  # it has set a cookie and sends us back
            request.dont_filter = True
        if link.root is None or key == url_key(link.url):
            return
        objection = self._navigator.objection_to_redirect(link, request.url, Site.at(link.root))
        if objection or self._journal.walk.find(key):
            self._count(f"not_followed/{objection}", bool(objection))
            self._sites[link.site].wrong_canonicals += link.kind == Kind.CANONICAL
            self._recorder.begin(request, Visit(link, State.MOVED, original=key))
            self._recorder.finish(request)
            raise IgnoreRequest(objection or "fetched already")

    def _scope(self, link: Link, reached: str) -> Site:
        if link.root:
            scope = Site.at(link.root)
        else:
            scope = Site.starting_from(link.url, reached, self._spider.within)
            logger.info("Crawling %s", scope.root)
        self._sites.by_root[scope.root] = self._sites[link.site]
        return scope

    def _arrive(self, request: Request, link: Link, url: str) -> Visit | None:
        """The visit to where the request has led; None if another request has that URL."""
        if url != link.url and (key := url_key(url)) != url_key(link.url):
            self._recorder.begin(request, Visit(link, State.MOVED, original=key))
            link = link._replace(url=url)
            if not self._journal.walk.claim(key, link):
                return None
        return self._recorder.begin(request, Visit(link, State.NO_PAGE))

    def _has_room(self, request: Request, link: Link) -> bool:
        """Our own scheduler keeps to the page limit. Another may bring pages beyond it."""
        if self._spider.frontier is not None or self._sites[link.site].has_room():
            return True
        if any(site.has_room() for site in self._sites.values()):
            return False
        # Another worker or a later run will want it.
        self._spider.crawler.engine.crawl(request.replace(dont_filter=True))
        raise CloseSpider("page_limit")

    def _page(
        self, visit: Visit, scope: Site, response: Response, document: Document
    ) -> Iterator[Any]:
        link, journal = visit.link, self._journal
        visit.text = main_text(document, self._spider.job.options.outputs)
        if journal.folder:
            visit.title = document.title()
            visit.etag = response.headers.get(b"ETag")
            visit.modified = response.headers.get(b"Last-Modified")
        # A start URL is fetched for its links even if the globs leave it out.
        if link.kind != Kind.START or self._navigator.globs.allow(link.url):
            visit.state, visit.digest = State.PAGE, content_hash(visit.text)
            yield from self._canonical(visit, scope, document.canonical())
        if visit.state in (State.PAGE, State.COPY):
            self._count("pages" if visit.state == State.PAGE else "copies", 1)
            if not (journal.folder and url_key(link.url) in journal.versions):
                self._sites[link.site].pages += 1
        if visit.state == State.PAGE:
            self._count("script_shells", document.needs_scripts())
            yield from self._spider.items(response)
        if self._navigator.goes_on_from(link):
            yield from self._navigator.from_page(visit, scope, self._links(response, document))

    def _canonical(self, visit: Visit, scope: Site, named: str | None) -> Iterator[Request]:
        link, navigator = visit.link, self._navigator
        if not named or named == link.url or self._spider.frontier is None:
            return
        url, site = navigator.wanted(named, scope), self._sites[link.site]
        if url and check_canonical(visit, url, site, self._journal.walk, navigator.max_depth != 0):
            like = link._replace(kind=Kind.CANONICAL, referrer=link.url)
            yield from navigator.requests([url], like)

    def _links(self, response: Response, document: Document) -> list[str]:
        followed, nofollow = document.link_urls()
        if not self._obeys_robots:
            return followed + nofollow
        if "nofollow" in robots_directives(response, self._agent):
            followed, nofollow = [], followed + nofollow
        self._count("not_followed/nofollow", len(nofollow))
        return followed

    def _unchanged(self, visit: Visit, scope: Site) -> Iterator[Request]:
        stored = self._journal.versions.stored(url_key(visit.link.url))
        if stored is None:
            visit.state, visit.cause = State.REFUSED, f"HTTP status {NOT_MODIFIED}"
            return
        self._count("unchanged", 1)
        visit.is_unchanged, visit.original, visit.digest = True, stored.original, stored.digest
        visit.state = State.SEEMS_A_COPY if stored.original else State.PAGE
        if self._navigator.goes_on_from(visit.link):
            yield from self._navigator.from_page(visit, scope, stored.links)

    def _fail(self, visit: Visit, error: BaseException) -> None:
        link, site, stats = visit.link, self._sites[visit.link.site], self._spider.crawler.stats
        visit.state, visit.cause = classify(error)
        site.wrong_canonicals += link.kind == Kind.CANONICAL
        if link.kind in (Kind.GUESSED_SITEMAP, Kind.CANONICAL) and visit.state != State.UNAVAILABLE:
            visit.state = State.NO_PAGE  # no link promised it
        if visit.state not in FAILED:
            return
        message = f"{link.url}: {visit.cause}"
        if stats.get_value("htmlplain/site/first_failure") is None:
            stats.set_value("htmlplain/site/first_failure", message)
        self._count("failed", 1)
        source = f" (linked from {link.referrer})" if link.referrer else ""
        logger.warning("Could not fetch %s%s", message, source)
        if self._spider.health:
            self._spider.health.note_failure(site, visit, error)
