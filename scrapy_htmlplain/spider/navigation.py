"""Where the spider goes next: from a page, a sitemap or a redirect."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Final

from scrapy import Request

from scrapy_htmlplain.fetching.limits import SITEMAP_KEY
from scrapy_htmlplain.fetching.sitemaps import LLMS_TXT, Sitemap
from scrapy_htmlplain.spider.links import LinkFilter, UrlChoice
from scrapy_htmlplain.spider.page_links import PageLinks
from scrapy_htmlplain.spider.scope import Reason
from scrapy_htmlplain.spider.sites import Sites
from scrapy_htmlplain.spider.visits import LINK_KEY, Count, Kind, Link, Visit
from scrapy_htmlplain.statuses import NOT_MODIFIED
from scrapy_htmlplain.urls import Site

_ROBOTS_TXT: Final = "/robots.txt"
_USUAL_SITEMAPS: Final = ("/sitemap.xml", LLMS_TXT)
_MARKDOWN_ENDING: Final = re.compile(r"(?:(?<=/)index(?:\.html)?)?\.md$")


class Navigator:
    def __init__(
        self,
        sites: Sites,
        globs: UrlChoice,
        max_depth: int | None,
        reads_documents: bool,
        errback: Callable[..., Any],
        count: Count,
    ) -> None:
        self.globs, self.max_depth = globs, max_depth
        self._sites, self._errback, self._count = sites, errback, count
        self._links = LinkFilter(globs, count, reads_documents)
        self._reads_documents = reads_documents

    def request(self, link: Link) -> Request:
        meta = {"handle_httpstatus_list": [NOT_MODIFIED], SITEMAP_KEY: link.may_be_sitemap}
        request = Request(link.url, errback=self._errback, meta=meta)
        request.meta[LINK_KEY] = link._replace(url=request.url)  # as Scrapy has escaped it
        return request

    def requests(self, urls: Iterable[str], like: Link) -> Iterator[Request]:
        for url in urls:
            with suppress(ValueError):  # one malformed link must not cost the others
                yield self.request(like._replace(url=url))

    def wanted(self, url: str, scope: Site) -> str | None:
        return self._links.wanted(url, scope)[0]

    def leaves(self, url: str, scope: Site) -> bool:
        """Whether a link to the URL would not be followed as it is."""
        return self._links.wanted(url, scope)[1] is not None

    def count_nofollow(self, urls: Iterable[str], scope: Site) -> None:
        self._links.count_nofollow(urls, scope)

    def goes_on_from(self, link: Link) -> bool:
        return self.max_depth is None or link.depth < self.max_depth

    def from_page(
        self, visit: Visit, scope: Site, urls: list[str], page: PageLinks | None = None
    ) -> Iterator[Request]:
        """Also leaves on the visit the links that a later pass should follow."""
        link, depth = visit.link, visit.link.depth + 1
        new = self._links.new(urls, scope, depth, page)
        if not visit.is_unchanged:
            traps = self._sites[link.site].traps
            endless = set(traps.endless_links(link.url, link.depth, visit.text, list(new)))
            self._count(f"not_followed/{Reason.TRAP}", len(endless), min(endless, default=None))
            for url in endless:
                del new[url]
                self._links.forget(url, scope, depth)
            left = endless | self._links.left_by_page.intersection(urls)
            visit.links = [url for url in urls if url not in left] if left else urls
        like = Link("", link.site, scope.root, Kind.PAGE, depth, link.url)
        return self.requests(new.values(), like)

    def from_sitemap(self, link: Link, scope: Site, sitemap: Sitemap) -> Iterator[Request]:
        like = Link("", link.site, scope.root, Kind.PAGE, 0, link.url)
        pages, guesses = sitemap.pages, []
        if link.url.endswith(LLMS_TXT) and not self._reads_documents:
            # It lists each page's Markdown, at the page's own URL with ".md" added.
            guesses = [_MARKDOWN_ENDING.sub("", url) for url in pages if url.endswith(".md")]
            pages = [url for url in pages if not url.endswith(".md")]
        for urls, kind in ((pages, Kind.PAGE), (guesses, Kind.GUESSED_PAGE)):
            new = self._links.new(urls, scope, 0).values()
            yield from self.requests(new, like._replace(kind=kind))
        wanted = [url for url in sitemap.sitemaps if _may_lead_to(link, url, scope)]
        self._count("not_followed/offsite", len(sitemap.sitemaps) - len(wanted))
        yield from self.requests(wanted, like._replace(kind=Kind.SITEMAP))

    def guess_sitemaps(self, start: Link, scope: Site) -> Iterator[Request]:
        folders = dict.fromkeys(["", scope.folder[:-1]])
        paths = [_ROBOTS_TXT, *(folder + name for folder in folders for name in _USUAL_SITEMAPS)]
        like = Link("", start.site, scope.root, Kind.GUESSED_SITEMAP)
        return self.requests([scope.origin + path for path in paths], like)

    def objection_to_redirect(self, link: Link, target: str, scope: Site) -> Reason | None:
        if link.is_sitemap:
            return None if _may_lead_to(link, target, scope) else Reason.OFFSITE
        url, reason = self._links.wanted(target, scope)
        return None if url else reason


def _may_lead_to(sitemap: Link, url: str, scope: Site) -> bool:
    """Only robots.txt may name a sitemap on another host, which may name more on that host."""
    hosts = (scope, Site.at(sitemap.url))
    return sitemap.url.endswith(_ROBOTS_TXT) or any(host.local_part(url) for host in hosts)
