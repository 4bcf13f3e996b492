"""Decides whether a fetched page gives a row, or is a copy, a listing, noindex or not there."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrapy import Request

from scrapy_htmlplain import Document
from scrapy_htmlplain.ledger.sightings import NOINDEX
from scrapy_htmlplain.spider.canonicals import (
    check_canonical,
    check_spellings,
    has_index_twin,
    prose_digest,
)
from scrapy_htmlplain.spider.catch_all import Finding
from scrapy_htmlplain.spider.listings import is_listing
from scrapy_htmlplain.spider.scope import Reason
from scrapy_htmlplain.spider.visits import Kind, State, Visit
from scrapy_htmlplain.spider.walk import Walk
from scrapy_htmlplain.urls import Site

if TYPE_CHECKING:
    from scrapy_htmlplain.spider.site import SiteSpider


class PageRules:
    def __init__(self, spider: "SiteSpider", walk: Walk) -> None:
        self._spider, self._navigator, self._walk = spider, spider.navigator, walk
        self._sites, self._options = spider.sites, spider.run.options

    def apply(
        self, visit: Visit, scope: Site, document: Document, says_noindex: bool
    ) -> Iterator[Request]:
        """Change the visit's state from PAGE if a rule says so. DEAD is a "not found" page."""
        if self._spider.frontier is not None:  # another scheduler's worker sees too few pages
            yield from self._check_copy(visit, scope, document.canonical())
            if visit.state == State.PAGE:
                self._check_existence(visit, scope)
        if visit.state == State.PAGE:
            self._check_noindex(visit, document, says_noindex)
        if visit.state == State.PAGE:
            self._check_listing(visit, document)

    def depends_on_other_pages(self, visit: Visit, says_noindex: bool) -> bool:
        """Whether it may come to give a row, or cease to, while it stays the same itself."""
        if says_noindex and not self._options.keep_noindex:
            return True
        is_rival = visit.state == State.PAGE and visit.link.kind != Kind.START
        return is_rival and has_index_twin(visit.link.url, self._walk)

    def _check_copy(self, visit: Visit, scope: Site, canonical: str | None) -> Iterator[Request]:
        link, navigator = visit.link, self._navigator
        visit.prose = prose_digest(visit.text)
        url = navigator.wanted(canonical, scope) if canonical and canonical != link.url else None
        site, may_fetch = self._sites[link.site], navigator.max_depth != 0
        if url and check_canonical(visit, url, site, self._walk, may_fetch):
            like = link._replace(kind=Kind.CANONICAL, referrer=link.url)
            yield from navigator.requests([url], like)
        is_asked_for = "?" in link.url and navigator.globs.overrules(Reason.VARIANT, link.url)
        if visit.state == State.PAGE and not is_asked_for:
            check_spellings(visit, self._walk)

    def _check_existence(self, visit: Visit, scope: Site) -> None:
        link, site, health = visit.link, self._sites[visit.link.site], self._spider.health
        if link.kind == Kind.START:
            site.catch_all.note_start(link.url, visit.text)
            return
        finding = site.catch_all.judge(link.url, visit.text)
        # The ledger judges what has become of a page that it knows.
        if finding is Finding.PAGE or self._spider.passes.is_delivered(link.url):
            return
        if finding is Finding.NOT_FOUND:
            visit.state = State.DEAD
        elif health and link.kind != Kind.NO_COPY:
            visit.state = State.SEEMS_A_COPY  # of no page, so it is fetched again at the end
            health.try_a_made_up_address(site, scope.root, self._options.outputs)

    def _check_noindex(self, visit: Visit, document: Document, says_noindex: bool) -> None:
        site = self._sites[visit.link.site]
        rule, was_staging = site.noindex, site.noindex.is_staging
        if not says_noindex:
            rule.has_indexable_page |= "html" in document.content_type  # a file has no `meta` tags
            return
        visit.cause = NOINDEX
        if self._options.keep_noindex:
            return
        # A worker that shares its queue could not come back to the pages that it has left out.
        rule.is_staging |= rule.is_in_doubt and self._spider.frontier is None
        if not rule.keeps(visit.link.url):
            visit.state = State.LEFT_OUT
            return
        self._spider.count("kept_noindex", 1)
        if not was_staging:
            self._spider.passes.take_up_noindex_pages(site)

    def _check_listing(self, visit: Visit, document: Document) -> None:
        link = visit.link
        is_asked_for = link.kind == Kind.START or self._navigator.globs.asks_for_listing(link.url)
        if not is_asked_for and is_listing(document):
            visit.state, visit.cause = State.LEFT_OUT, None
            self._spider.count("left_out/listing", 1, link.url)
