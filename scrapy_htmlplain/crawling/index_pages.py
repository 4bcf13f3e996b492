"""Decides what a crawl's responses and items mean for the pages of a search index."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any, Final
from urllib.parse import urldefrag, urljoin
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.http import Response

from scrapy_htmlplain import Document
from scrapy_htmlplain.fetching.errors import GONE_STATUSES
from scrapy_htmlplain.scrapy_support.documents import PageReader
from scrapy_htmlplain.scrapy_support.robots_tags import robots_directives
from scrapy_htmlplain.search.engine import Chunk, Page, page_id
from scrapy_htmlplain.search.pages import page_of

_MOVED: Final = (301, 308, "meta refresh")


@dataclass
class Sighting:
    """What the index should hold for a URL, if the site can be believed."""

    page: Page
    fate: str = ""  # why the page leaves, in the words of an outage's message
    dropped: Page | None = None  # the text that the filter dropped
    target: str | None = None  # where it redirects to
    # A temporary redirect may lead to a login or maintenance page, so it removes nothing.
    is_temporary: bool = False


def is_indexable(response: Response, agent: str) -> bool:
    return _is_success(response) and "noindex" not in robots_directives(response, agent)


def gone_pages(response: Response, agent: str) -> list[Sighting]:
    """Removals for a response that withdraws its page. An error page's `noindex` does not."""
    if response.status in GONE_STATUSES:
        pages = [*map(Page.at, response.meta.get("redirect_urls", ())), _empty_page(response)]
        return [Sighting(page, f"answer {response.status}") for page in pages]
    if _is_success(response) and not is_indexable(response, agent):
        return [Sighting(_empty_page(response), "say noindex")]
    return []


def redirected_pages(request: Request) -> list[Sighting]:
    """The URLs that led to this request."""
    meta = request.meta
    hops = zip(meta.get("redirect_urls", ()), meta.get("redirect_reasons", ()), strict=False)
    return [
        Sighting(source, "redirect elsewhere", target=request.url, is_temporary=how not in _MOVED)
        for url, how in hops
        if (source := Page.at(urldefrag(url).url)).id != page_id(request.url)
    ]


@dataclass
class _Draft:
    page: Page
    dropped: Page | None = None
    has_whole_page: bool = False
    # Two items with the same content are one part.
    parts: set[tuple[tuple[str | None, str], ...]] = field(default_factory=set)

    def extend(self, part: Page) -> None:
        content = tuple((chunk["url"], chunk["text"]) for chunk in part.chunks)
        if content not in self.parts:
            self.parts.add(content)
            self.page.chunks += part.chunks
        self.page.title = part.title
        self.page.language = self.page.language or part.language

    def sighting(self) -> Sighting:
        page = replace(self.page, chunks=list(self.page.chunks))
        if self.dropped and not page.chunks:
            return Sighting(page, "are dropped by the filter", self.dropped)
        return Sighting(page)


class PageDrafts:
    """Gathers the items of each response into one page, to be written once all have come."""

    def __init__(self, reader: PageReader) -> None:
        self._reader = reader
        self._field_of = {output: name for name, output in reader.options.fields.items()}
        self._drafts: WeakKeyDictionary[Response, _Draft] = WeakKeyDictionary()
        self._unwritten: dict[object, _Draft] = {}

    def add(self, item: Any, document: Document, response: Response | None) -> None:
        whole = self._reader.response_document(response) if response else None
        if document is whole:
            assert response
            if not (response in self._drafts and self._drafts[response].has_whole_page):
                part = self._page_of(document)
                draft = self._open(response)
                draft.extend(part)
                draft.has_whole_page = True
            return
        title, link = self._text_field(item, "title"), self._text_field(item, "url")
        part = self._page_of(document)
        if response:
            _attribute(part.chunks, title, urljoin(response.url, link), response.url)
            self._open(response).extend(replace(part, title=whole.title() if whole else None))
        elif link:
            id = page_id(link, urldefrag(link).fragment.encode())
            self._unwritten[id] = _Draft(replace(part, id=id, url=link, title=title or part.title))
        else:
            self._reader.count("index/skipped")

    def drop(self, document: Document, response: Response) -> None:
        """The response's page will replace the stored one, even if it stays empty."""
        dropped = self._page_of(document)
        self._open(response).dropped = dropped

    def finished(self, being_scraped: Container[object]) -> list[Sighting]:
        # Only items with their own HTML can add to a page that already has an item.
        waiting = being_scraped if self._reader.options.source_field else ()
        done = [key for key in self._unwritten if key not in waiting]
        return [self._unwritten.pop(key).sighting() for key in done]

    def _open(self, response: Response) -> _Draft:
        if response not in self._drafts:
            self._drafts[response] = _Draft(_empty_page(response))
        draft = self._unwritten[response.request] = self._drafts[response]
        return draft

    def _page_of(self, document: Document) -> Page:
        return page_of(document, self._reader.options.outputs)

    def _text_field(self, item: Any, output: str) -> str:
        value = ItemAdapter(item).get(self._field_of.get(output, output))
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _attribute(chunks: list[Chunk], title: str, link: str, page_url: str) -> None:
    """Give the chunks of an item's own HTML the item's title and link."""
    for chunk in chunks:
        if title and title not in chunk["headings"]:
            chunk["headings"] = [title, *chunk["headings"]]
        if link != page_url and link.startswith(("http://", "https://")):
            chunk["url"] = link


def _empty_page(response: Response) -> Page:
    # One URL gives many pages when a form is posted to it.
    request = response.request
    posted = request.method.encode() + request.body if request and request.method != "GET" else b""
    return Page(page_id(response.url, posted), urldefrag(response.url).url)


def _is_success(response: Response) -> bool:
    return 200 <= response.status < 300
