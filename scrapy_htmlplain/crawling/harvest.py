"""Gathers what one request has given: its items, and the page that they make for the index."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.http import Response

from scrapy_htmlplain import Document
from scrapy_htmlplain.crawling.filtering import PageDropped
from scrapy_htmlplain.scrapy_support.documents import PageReader
from scrapy_htmlplain.search.engine import Chunk, Page
from scrapy_htmlplain.search.pages import page_of
from scrapy_htmlplain.urls import page_key, page_url


def key_of(request: Request, url: str | None = None) -> str:
    """One URL has many pages when a form is posted to it."""
    posted = b"" if request.method == "GET" else request.method.encode() + request.body
    return page_key(url or request.url, posted)


@dataclass
class Harvest:
    items: list[Any] = field(default_factory=list)
    indexed: Page | None = None
    dropped: PageDropped | None = None  # by our filter
    error: str | None = None  # of a callback, a pipeline or a conversion
    has_whole_page: bool = False
    # Two items with the same content are one part of the indexed page.
    _parts: set[tuple[tuple[str | None, str], ...]] = field(default_factory=set)

    def index(
        self, reader: PageReader, item: Any, document: Document, response: Response | None
    ) -> None:
        """Add the item's document to the indexed page. Items with their own HTML add up."""
        whole = reader.response_document(response) if response else None
        if document is whole and self.has_whole_page:
            return
        part = page_of(document, reader.options.outputs)
        if document is whole:
            self.has_whole_page = True
        else:
            title, link = (_text_field(reader, item, name) for name in ("title", "url"))
            if not response:
                part.id, part.url, part.title = start_item_key(link), link, title or part.title
                self.indexed = part if link else None
                return
            _attribute(part.chunks, title, urljoin(response.url, link), response.url)
            part.title = whole.title() if whole else None
        assert response and response.request
        key = key_of(response.request, response.url)
        page = self.indexed = self.indexed or Page(key, page_url(response.url))
        content = tuple((chunk["url"], chunk["text"]) for chunk in part.chunks)
        if content not in self._parts:
            self._parts.add(content)
            page.chunks = page.chunks + part.chunks  # the writer may be reading the old list
        page.title, page.language = part.title, page.language or part.language


def start_item_key(link: str) -> str:
    """An item that came from no response is a page of its own, even if only a fragment differs."""
    return page_key(link, link.partition("#")[2].encode())


def _text_field(reader: PageReader, item: Any, output: str) -> str:
    names = (name for name, each in reader.options.fields.items() if each == output)
    value = ItemAdapter(item).get(next(names, output))
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _attribute(chunks: list[Chunk], title: str, link: str, of_page: str) -> None:
    """Give the chunks of an item's own HTML the item's title and link."""
    for chunk in chunks:
        if title and title not in chunk["headings"]:
            chunk["headings"] = [title, *chunk["headings"]]
        if link != of_page and link.startswith(("http://", "https://")):
            chunk["url"] = link
