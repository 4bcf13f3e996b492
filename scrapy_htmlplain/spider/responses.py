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
    answer_of_document,
    answer_of_error,
    answer_of_redirect,
    answer_of_wall,
)
from scrapy_htmlplain.crawling.harvest import Harvest
from scrapy_htmlplain.crawling.run import SUMMED_UP
from scrapy_htmlplain.documents.media_types import claimed_type
from scrapy_htmlplain.fetching.errors import FetchError, Forbidden
from scrapy_htmlplain.fetching.sitemaps import read_sitemap
from scrapy_htmlplain.fetching.walls import Wall, wall_of
from scrapy_htmlplain.ledger.sightings import NOINDEX, Answer
from scrapy_htmlplain.outputs import content_hash, main_text
from scrapy_htmlplain.scrapy_support.documents import conversion_failure, document_for
from scrapy_htmlplain.scrapy_support.opt_outs import OptOutReader
from scrapy_htmlplain.scrapy_support.robots_tags import robots_directives
from scrapy_htmlplain.scrapy_support.user_agent import product_token
from scrapy_htmlplain.search.pages import page_of
from scrapy_htmlplain.spider.actions import asks_to_log_in, is_login
from scrapy_htmlplain.spider.addresses import Address
from scrapy_htmlplain.spider.page_links import PageLinks
from scrapy_htmlplain.spider.page_rules import PageRules
from scrapy_htmlplain.spider.scope import Reason
from scrapy_htmlplain.spider.visits import FAILED, FETCHED, GUESSES, Kind, Link, State, Visit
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
        self._opt_outs = OptOutReader.of(spider.crawler)
        self._rules = PageRules(spider, walk)
        self._obeys_robots = spider.settings.getbool("ROBOTSTXT_OBEY")

    def response(self, request: Request, asked: Link, response: Response) -> Iterator[Any]:
        document = None if asked.is_sitemap else document_for(response)
        # First, since a start URL's redirect to a login says nothing of where the site is.
        if document and response.status != NOT_MODIFIED and (wall := wall_of(response, document)):
            self._meet_wall(request, asked, wall)
            return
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
        elif failure := conversion_failure(response):
            answer, visit.cause = answer_of_document(failure)
            if answer != Answer.GONE:  # a scan is no broken link
                self._note_failure(visit, answer, visit.cause)
        elif document:
            if self._has_room(request, link):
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
        found = self._walk.find(key)
        # What has refused another request may be a login form, which then stands for this page too.
        if not objection and (found is None or found.state in (State.REFUSED, State.PUT_ASIDE)):
            return
        is_page = found is not None and found.state in FETCHED
        if not is_page and asks_to_log_in(Address.of(request.url)):
            self._meet_wall(request, link, Wall.LOGIN)
        else:
            self._count(f"not_followed/{objection}", bool(objection), request.url)
            self._sites[link.site].wrong_canonicals += link.kind == Kind.CANONICAL
            self._passes.visit(request, _moved(request, link, key))
        self._passes.finish(request, None, Harvest())
        raise IgnoreRequest(objection or "fetched already")

    def _meet_wall(self, request: Request, link: Link, wall: Wall) -> None:
        """The failure is that of the URL that was asked for, wherever a redirect has led."""
        visit = self._passes.visit(request, Visit(link, State.NO_PAGE))
        if wall is Wall.LOGIN and link.kind != Kind.START and is_login(Address.of(link.url)):
            self._count(f"not_followed/{Reason.LOGIN}", 1, link.url)
            return
        self._sites[link.site].has_asked_for_login |= wall is Wall.LOGIN
        self._note_failure(visit, *answer_of_wall(wall))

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
        directives = robots_directives(response, self._agent)
        says_noindex = "noindex" in directives
        if link.kind != Kind.START or self._navigator.globs.allow(link.url):
            visit.state, visit.digest = State.PAGE, content_hash(visit.text)
            yield from self._rules.apply(visit, scope, document, says_noindex)
        if visit.state == State.DEAD:
            self._note_failure(visit, *answer_of_wall(Wall.NOT_FOUND))
            return
        if visit.state == State.SEEMS_A_COPY and not visit.original:  # it may not exist
            return
        if visit.state in (State.PAGE, State.COPY):
            self._sites[link.site].pages += not self._passes.stored(page_key(link.url))
        self._count("copies", visit.state == State.COPY, link.url)
        if visit.state == State.PAGE:
            self._count("pages", 1)
            self._count("script_shells", document.needs_scripts(), link.url)
            yield from self._spider.items(response)
        if self._navigator.goes_on_from(link):
            page = PageLinks(response, document)
            urls = self._links(page, scope, directives)
            yield from self._navigator.from_page(visit, scope, urls, page)
        if self._ledger.keeps_rows and not self._rules.depends_on_other_pages(visit, says_noindex):
            canonical = document.canonical() if visit.state != State.HUB else None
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
        values["signals"] = self._signals(visit)
        visit.validators = {name: value for name, value in values.items() if value}

    def _signals(self, visit: Visit) -> str:
        """What robots.txt reserves of a page, which may change while the page does not."""
        return ",".join(self._opt_outs.in_robots_txt(visit.link.url))

    def _links(self, page: PageLinks, scope: Site, directives: set[str]) -> list[str]:
        followed, nofollow = page.followed, page.nofollow
        if not self._obeys_robots:
            return followed + nofollow
        if "nofollow" in directives:
            followed, nofollow = [], followed + nofollow
        self._navigator.count_nofollow(nofollow, scope)
        return followed

    def _unchanged(self, visit: Visit, scope: Site, response: Response) -> Iterator[Request]:
        stored = self._passes.stored(page_key(visit.link.url))
        if stored is None:
            visit.state, visit.cause = State.REFUSED, f"HTTP status {NOT_MODIFIED}"
            return
        notes = self._ledger.pages.notes(stored)
        visit.is_unchanged, visit.state = True, State.SEEMS_A_COPY
        wishes = (_header(response, _VALIDATORS["robots"]), self._signals(visit))
        if wishes != (notes.get("robots", ""), notes.get("signals", "")):
            return  # as a copy of no page, it is fetched again, whole
        self._count("unchanged", 1)
        visit.original, visit.digest = notes["original"], notes["digest"]
        visit.prose = notes.get("prose")
        visit.state = State.SEEMS_A_COPY if visit.original else State.PAGE
        # A page that says noindex is never asked for conditionally, and a file cannot say it.
        is_file = bool(claimed_type("", visit.link.url))
        self._sites[visit.link.site].noindex.has_indexable_page |= not is_file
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
        is_unpromised = link.kind in (*GUESSES, Kind.CHECK)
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
