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
from scrapy_htmlplain.crawling.documents import PageReader, robots_directives
from scrapy_htmlplain.outputs import OUTPUTS
from scrapy_htmlplain.search.engine import Chunk, Page, page_id

_GONE: Final = (404, 410)
# A temporary redirect may lead to a login or maintenance page, so it removes nothing.
_MOVED: Final = (301, 308, "meta refresh")


def is_indexable(response: Response) -> bool:
    return _is_success(response) and "noindex" not in robots_directives(response)


def gone_pages(response: Response) -> list[Page]:
    """Removals for a response that withdraws its page. An error page's `noindex` does not."""
    if response.status in _GONE:
        return [*map(Page.at, response.meta.get("redirect_urls", ())), _empty_page(response)]
    if _is_success(response) and "noindex" in robots_directives(response):
        return [_empty_page(response)]
    return []


def moved_pages(request: Request) -> list[Page]:
    """A removal for the URL that redirected to this request for good."""
    reasons = request.meta.get("redirect_reasons")
    if not reasons or reasons[-1] not in _MOVED:
        return []
    source = Page.at(request.meta["redirect_urls"][-1])
    return [] if source.id == page_id(request.url) else [source]


@dataclass
class _Draft:
    page: Page
    has_whole_page: bool = False
    # Two items with the same content are one part.
    parts: set[tuple[tuple[str | None, str], ...]] = field(default_factory=set)


class PageDrafts:
    """Gathers the items of each response into one page, to be written once all have come."""

    def __init__(self, reader: PageReader) -> None:
        self._reader = reader
        self._field_of = {output: name for name, output in reader.options.fields.items()}
        self._drafts: WeakKeyDictionary[Response, _Draft] = WeakKeyDictionary()
        self._unwritten: dict[object, _Draft] = {}

    def open(self, response: Response) -> _Draft:
        """The response's page, which will replace the stored one even if it stays empty."""
        if response not in self._drafts:
            self._drafts[response] = _Draft(_empty_page(response))
        draft = self._unwritten[response.request] = self._drafts[response]
        return draft

    def add(self, item: Any, document: Document, response: Response | None) -> None:
        whole = self._reader.response_document(response) if response else None
        if document is whole:
            assert response
            if not (response in self._drafts and self._drafts[response].has_whole_page):
                title = document.title()
                chunks = self._chunks(document) or _title_only(title)
                self._extend(self.open(response), title, chunks).has_whole_page = True
            return
        title, link = self._text_field(item, "title"), self._text_field(item, "url")
        chunks = self._chunks(document)
        if response:
            _attribute(chunks, title, urljoin(response.url, link), response.url)
            self._extend(self.open(response), whole.title() if whole else None, chunks)
        elif link:
            page_key = page_id(link, urldefrag(link).fragment.encode())
            page = Page(page_key, link, title or document.title(), chunks)
            self._unwritten[page.id] = _Draft(page)
        else:
            self._reader.count("index/skipped")

    def finished(self, being_scraped: Container[object]) -> list[Page]:
        # Only items with their own HTML can add to a page that already has an item.
        waiting = being_scraped if self._reader.options.source_field else ()
        done = [key for key in self._unwritten if key not in waiting]
        pages = [self._unwritten.pop(key).page for key in done]
        return [replace(page, chunks=list(page.chunks)) for page in pages]

    def _extend(self, draft: _Draft, title: str | None, chunks: list[Chunk]) -> _Draft:
        part = tuple((chunk["url"], chunk["text"]) for chunk in chunks)
        if part not in draft.parts:
            draft.parts.add(part)
            draft.page.chunks += chunks
        draft.page.title = title
        return draft

    def _chunks(self, document: Document) -> list[Chunk]:
        return list(OUTPUTS["chunks"](document, self._reader.options.outputs))

    def _text_field(self, item: Any, output: str) -> str:
        value = ItemAdapter(item).get(self._field_of.get(output, output))
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _title_only(title: str | None) -> list[Chunk]:
    return [{"text": title, "headings": [], "url": None}] if title else []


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
