"""The links of one page, and what the page itself says about them."""

import re
from collections import Counter
from functools import cached_property
from typing import Final
from urllib.parse import unquote

from scrapy.http import Response

from scrapy_htmlplain import Document
from scrapy_htmlplain.fetching.browser import RENDERED_FLAG
from scrapy_htmlplain.spider import actions, variants
from scrapy_htmlplain.spider.addresses import Address
from scrapy_htmlplain.spider.scope import Reason
from scrapy_htmlplain.urls import page_url, route_of

_FOR_ONE_VISITOR: Final = re.compile(rb"private|no-store|cookie", re.IGNORECASE)
_SITE_GENERATORS: Final = (
    *("Antora", "Asciidoctor", "DocBook", "Docusaurus", "Docutils", "Doxygen", "Eleventy", "Hexo"),
    *("Hugo", "Jekyll", "mkdocs", "Sphinx", "Starlight", "VitePress", "VuePress"),
)
_FROM_A_SITE_GENERATOR: Final = ", ".join(
    f"meta[name=generator][content^={name}]" for name in _SITE_GENERATORS
)
_SIGNS_OF_ACTING_MARKUP: Final = (b"-method=", b"confirm", b"hx-")


class PageLinks:
    def __init__(self, response: Response, document: Document) -> None:
        self._response, self._document = response, document
        self.followed, self.nofollow = document.link_urls()
        if RENDERED_FLAG in response.flags:  # without scripts, every route is the same page
            for link in self._links:
                if route_of(link["url"]) and not self._is_an_anchor(link["url"]):
                    is_nofollow = "nofollow" in link["rel"]
                    (self.nofollow if is_nofollow else self.followed).append(link["url"])

    def objection(self, url: str) -> Reason | None:
        """Why a link is left, where its address alone would not tell."""
        if url in self._marked_as_acting:
            return Reason.ACTION
        # The neighbours of a plain file are plain files, as a rule, and those do nothing.
        if self._is_a_file or url == self._response.url:
            return None
        reason = self._suspicion(url)
        return None if reason and self._is_generated else reason

    def _suspicion(self, url: str) -> Reason | None:
        address = Address.of(url)
        # A product's title and its "Add to cart" button may both lead to the product's page.
        labels = list(filter(None, self._labels.get(url, ()))) or [""]
        if all(actions.seems_to_act(address, label, self._has_session) for label in labels):
            return Reason.ACTION
        if actions.is_login(address):
            return Reason.LOGIN
        is_view = variants.seems_a_view(address, self._address, self._has_edit_link)
        return Reason.VARIANT if is_view else None

    def _is_an_anchor(self, url: str) -> bool:
        """The route has taken the fragment, so `#/guide?id=fuel` names an element of this page."""
        page, _, query = url.rpartition("?")
        is_here = "#" in page and page_url(page) == self._response.url
        element = f' id="{unquote(query.partition("=")[2])}"'
        return is_here and element.encode(errors="replace") in self._response.body

    @cached_property
    def _links(self) -> list[dict[str, str]]:
        return self._document.links()

    @cached_property
    def _labels(self) -> dict[str, list[str]]:
        labels: dict[str, list[str]] = {}
        for link in self._links:
            url = page_url(link["url"])
            # A script acts on a click, if the link only leads to a place on a page.
            labels.setdefault(url, []).append(link["text"] if url == link["url"] else "")
        return labels

    @cached_property
    def _marked_as_acting(self) -> set[str]:
        if not any(sign in self._response.body for sign in _SIGNS_OF_ACTING_MARKUP):
            return set()
        marked = self._document.links(include=actions.ACTING_MARKUP)
        # A record's "Delete" and its title may have one address, for DELETE and for GET.
        uses = Counter(link["url"] for link in marked if link["url"] != self._response.url)
        return {url for url, count in uses.items() if count == len(self._labels.get(url, ()))}

    @cached_property
    def _address(self) -> Address:
        return Address.of(self._response.url)

    @cached_property
    def _has_edit_link(self) -> bool:
        return any("/edit/" in f"{url}/" for url in (*self.followed, *self.nofollow))

    @cached_property
    def _has_session(self) -> bool:
        request = self._response.request
        return bool(request and {b"Cookie", b"Authorization"} & request.headers.keys())

    @cached_property
    def _is_generated(self) -> bool:
        """Whether it is a plain file by its own account, whatever its headers say."""
        return not self._has_session and bool(self._document.matching(_FROM_A_SITE_GENERATOR))

    @cached_property
    def _is_a_file(self) -> bool:
        headers = self._response.headers
        caching = b" ".join(headers.getlist(b"Cache-Control") + headers.getlist(b"Vary"))
        return (
            (b"Last-Modified" in headers or headers.get(b"Accept-Ranges") == b"bytes")
            and not (b"Set-Cookie" in headers or b"X-Powered-By" in headers or self._has_session)
            and not _FOR_ONE_VISITOR.search(caching)
        )
