"""What a response, a redirect or a failure means for its URL, and what follows from it."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

from scrapy import Request
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from scrapy_htmlplain import Document
from scrapy_htmlplain.crawling.answers import (
    NOINDEX,
    answer_of_error,
    answer_of_redirect,
    answer_of_wall,
)
from scrapy_htmlplain.crawling.harvest import Harvest
from scrapy_htmlplain.crawling.run import SUMMED_UP
from scrapy_htmlplain.fetching.errors import FetchError, Forbidden
from scrapy_htmlplain.fetching.sitemaps import read_sitemap
from scrapy_htmlplain.fetching.walls import wall_of
from scrapy_htmlplain.ledger.sightings import Answer
from scrapy_htmlplain.outputs import content_hash, main_text
from scrapy_htmlplain.scrapy_support.documents import document_for
from scrapy_htmlplain.scrapy_support.robots_tags import product_token, robots_directives
from scrapy_htmlplain.search.pages import page_of
from scrapy_htmlplain.spider.canonicals import check_canonical
from scrapy_htmlplain.spider.visits import FAILED, Kind, Link, State, Visit
from scrapy_htmlplain.spider.walk import Walk
from scrapy_htmlplain.statuses import NOT_MODIFIED
from scrapy_htmlplain.urls import Site, page_key

if TYPE_CHECKING:
    from scrapy_htmlplain.spider.site import SiteSpider

logger = logging.getLogger(__name__)

# The last is compared, and not sent: a page may change it and still answer 304.
_VALIDATORS: Final = {"etag": b"ETag", "modified": b"Last-Modified", "robots": b"X-Robots-Tag"}
_FAILED_STATES: Final = {
    Answer.GONE: State.DEAD,
    Answer.REFUSED: State.REFUSED,
    Answer.FAILED: State.UNAVAILABLE,
}


class ResponseReader:
    def __init__(self, spider: "SiteSpider", walk: Walk) -> None:
        self._spider, self._navigator, self._passes = spider, spider.navigator, spider.passes
        self._sites, self._walk, self._count = spider.sites, walk, spider.count
        self._ledger, self._outputs = spider.run.ledger, spider.run.options.outputs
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
            yield from self._unchanged(visit, scope, response)
            return
        try:
            sitemap = read_sitemap(response.body, response.url) if link.may_be_sitemap else None
        except FetchError as error:
            self._fail(visit, error)
            return
        if sitemap is not None:
            visit.state = State.HUB
            response.meta["depth"] = -1  # for DEPTH_LIMIT too, what it lists is a start
            yield from self._navigator.from_sitemap(link, scope, sitemap)
        elif not link.is_sitemap and (document := document_for(response)):
            if wall := wall_of(response, document):
                self._note_failure(visit, *answer_of_wall(wall))
            elif self._has_room(request, link):
                yield from self._page(visit, scope, response, document)
            else:
                visit.is_unchanged = True  # beyond the limit, so no news of it
        else:
            visit.cause = "it is no HTML page that could be converted, nor a sitemap"
            site.wrong_canonicals += link.kind == Kind.CANONICAL

    def failure(self, request: Request, link: Link, error: BaseException) -> Iterator[Request]:
        if isinstance(error, HttpError) and self._spider.sitemap and link.kind == Kind.START:
            yield from self._navigator.guess_sitemaps(link, self._scope(link, error.response.url))
        self._fail(self._passes.visit(request, Visit(link, State.NO_PAGE)), error)

    def redirect(self, request: Request, link: Link) -> None:
        """Raises IgnoreRequest for one that leaves the site, or leads to a URL that is known."""
        key = page_key(request.url)
        if request.url in request.meta["redirect_urls"]:  # it has set a cookie and sends us back
            request.dont_filter = True
        if link.root is None or key == page_key(link.url):
            return
        objection = self._navigator.objection_to_redirect(link, request.url, Site.at(link.root))
        if objection or self._walk.find(key):
            self._count(f"not_followed/{objection}", bool(objection))
            self._sites[link.site].wrong_canonicals += link.kind == Kind.CANONICAL
            self._passes.visit(request, _moved(request, link, key))
            self._passes.finish(request, None, Harvest())
            raise IgnoreRequest(objection or "fetched already")

    def _scope(self, link: Link, reached: str) -> Site:
        if link.root:
            scope = Site.at(link.root)
        else:
            scope = Site.starting_from(link.url, reached, self._spider.within)
            logger.info("Crawling %s", scope.root)
        self._sites.reach(scope.root, link.site)
        return scope

    def _arrive(self, request: Request, link: Link, url: str) -> Visit | None:
        """The visit to where the request has led; None if another request has that URL."""
        if url != link.url and (key := page_key(url)) != page_key(link.url):
            self._passes.visit(request, _moved(request, link, key))
            link = link._replace(url=url)
            if not self._walk.claim(key, link):
                return None
        return self._passes.visit(request, Visit(link, State.NO_PAGE))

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
        link = visit.link
        visit.text = main_text(document, self._outputs)
        if self._ledger.keeps_rows or self._ledger.has_known_pages:
            visit.title = document.title()
        if link.kind == Kind.CHECK:
            self._check(visit, response, document)
            return
        visit.state = State.HUB  # a start URL is fetched for its links, even if it is not wanted
        canonical = None
        if link.kind != Kind.START or self._navigator.globs.allow(link.url):
            visit.state, visit.digest = State.PAGE, content_hash(visit.text)
            canonical = document.canonical()
            yield from self._canonical(visit, scope, canonical)
        if visit.state in (State.PAGE, State.COPY):
            self._count("pages" if visit.state == State.PAGE else "copies", 1)
            self._sites[link.site].pages += not self._passes.stored(page_key(link.url))
        if visit.state == State.PAGE:
            self._count("script_shells", document.needs_scripts())
            if "noindex" in robots_directives(response, self._agent):
                visit.cause = NOINDEX
            yield from self._spider.items(response)
        if self._navigator.goes_on_from(link):
            yield from self._navigator.from_page(visit, scope, self._links(response, document))
        if self._ledger.keeps_rows:
            self._note_validators(visit, scope, response, canonical)

    def _check(self, visit: Visit, response: Response, document: Document) -> None:
        visit.state = State.PAGE
        if "noindex" in robots_directives(response, self._agent):
            visit.cause = NOINDEX
        else:
            visit.indexed = page_of(document, self._outputs)

    def _note_validators(
        self, visit: Visit, scope: Site, response: Response, canonical: str | None
    ) -> None:
        """Only for a page whose fate depends on nothing but its own body and headers."""
        named = canonical and self._navigator.wanted(canonical, scope)
        if named and page_key(named) != page_key(visit.link.url):
            if visit.state == State.PAGE:  # it becomes a copy if the other page takes its text
                return
            visit.links = [*visit.links, named]
        values = {name: _header(response, header) for name, header in _VALIDATORS.items()}
        visit.validators = {name: value for name, value in values.items() if value}

    def _canonical(self, visit: Visit, scope: Site, named: str | None) -> Iterator[Request]:
        link, navigator = visit.link, self._navigator
        if not named or named == link.url or self._spider.frontier is None:
            return
        url, site = navigator.wanted(named, scope), self._sites[link.site]
        if url and check_canonical(visit, url, site, self._walk, navigator.max_depth != 0):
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

    def _unchanged(self, visit: Visit, scope: Site, response: Response) -> Iterator[Request]:
        stored = self._passes.stored(page_key(visit.link.url))
        if stored is None:
            visit.state, visit.cause = State.REFUSED, f"HTTP status {NOT_MODIFIED}"
            return
        notes = self._ledger.pages.notes(stored)
        visit.is_unchanged, visit.state = True, State.SEEMS_A_COPY
        if _header(response, _VALIDATORS["robots"]) != notes.get("robots", ""):
            return  # as a copy of no page, it is fetched again, whole
        self._count("unchanged", 1)
        visit.original, visit.digest = notes["original"], notes["digest"]
        visit.state = State.SEEMS_A_COPY if visit.original else State.PAGE
        if self._navigator.goes_on_from(visit.link):
            yield from self._navigator.from_page(visit, scope, self._ledger.pages.links(stored))

    def _fail(self, visit: Visit, error: BaseException) -> None:
        self._note_failure(visit, *answer_of_error(error), error)

    def _note_failure(
        self, visit: Visit, answer: Answer, cause: str, error: BaseException | None = None
    ) -> None:
        link, site, stats = visit.link, self._sites[visit.link.site], self._spider.crawler.stats
        visit.state, visit.cause = _FAILED_STATES.get(answer, State.REFUSED), cause
        site.wrong_canonicals += link.kind == Kind.CANONICAL
        is_unpromised = link.kind in (Kind.GUESSED_SITEMAP, Kind.CANONICAL, Kind.CHECK)
        if isinstance(error, Forbidden) or (is_unpromised and visit.state == State.DEAD):
            visit.state = State.NO_PAGE
        if visit.state not in FAILED or (is_unpromised and visit.state == State.REFUSED):
            return
        message = f"{link.url}: {visit.cause}"
        if stats.get_value("htmlplain/site/first_failure") is None:
            stats.set_value("htmlplain/site/first_failure", message)
        self._count("failed", 1)
        source = f" (linked from {link.referrer})" if link.referrer else ""
        logger.warning("Could not fetch %s%s", message, source, extra=SUMMED_UP)
        if self._spider.health:
            self._spider.health.note_failure(site, visit, error)


def _moved(request: Request, link: Link, target: str) -> Visit:
    answers = map(answer_of_redirect, request.meta.get("redirect_reasons", ()))
    redirect = Answer.DIVERTED if Answer.DIVERTED in answers else Answer.MOVED
    return Visit(link, State.MOVED, original=target, redirect=redirect)


def _header(response: Response, name: bytes) -> str:
    return b", ".join(response.headers.getlist(name)).decode("latin-1")
