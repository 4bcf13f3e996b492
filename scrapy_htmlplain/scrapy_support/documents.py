"""Finds the document of a response or an item. A page is parsed at most once, when first needed."""

import logging
import sys
from datetime import UTC, datetime
from email.message import Message
from typing import Any, Final, NamedTuple, Self
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter
from parsel import SelectorList
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.statscollectors import StatsCollector

from scrapy_htmlplain import Document, parse
from scrapy_htmlplain.byte_formats.sniffing import is_html
from scrapy_htmlplain.documents.limits import DocumentError
from scrapy_htmlplain.documents.media_types import document_type
from scrapy_htmlplain.options import Options
from scrapy_htmlplain.parser.limits import MAX_NODES, PageTooLarge
from scrapy_htmlplain.scrapy_support.item_origin import current_origin, current_response
from scrapy_htmlplain.scrapy_support.items import is_item
from scrapy_htmlplain.scrapy_support.opt_outs import OptOutReader
from scrapy_htmlplain.scrapy_support.settings import read_options
from scrapy_htmlplain.scrapy_support.stats import add_to_stat

logger = logging.getLogger(__name__)

SKIP_KEY: Final = "htmlplain_skip"
_BYTES_FOR_A_NODE: Final = 16


class _Unparsed(NamedTuple):
    reader: "PageReader"
    fetched_at: datetime


# Each live response has its document, or what it takes to make it, or None if it has none.
# No value may refer to its response: Scrapy stops downloading while too many are alive.
_pages: Final[WeakKeyDictionary[Response, Document | _Unparsed | None]] = WeakKeyDictionary()
# The responses that went to the converter, each with its failure if it failed.
_converted: Final[WeakKeyDictionary[Response, DocumentError | None]] = WeakKeyDictionary()


class PageReader:
    """Parses pages within a crawl's limits, and logs and counts those that it cannot."""

    def __init__(
        self,
        options: Options,
        stats: StatsCollector | None = None,
        opt_outs: OptOutReader | None = None,
    ) -> None:
        self._opt_outs = opt_outs or OptOutReader()
        self.options = options
        self._stats = stats
        # Whoever allows larger pages allows more markup in them.
        self.max_nodes = max(MAX_NODES, (options.max_size or sys.maxsize) // _BYTES_FOR_A_NODE)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(read_options(crawler.settings), crawler.stats, OptOutReader.of(crawler))

    def admit(self, response: Response, request: Request | None) -> None:
        """Decide whether the response has a document, without parsing it."""
        if _converted and response in _converted:
            return
        _pages[response] = None
        if is_skipped(request):
            self.count("skipped/by_request")
        elif not _holds_html(response):
            self.count("skipped/non_html")
            if not self.options.documents and response.status == 200 and document_type_of(response):
                self.count("skipped/documents", response.url)
        elif self._fits(len(response.body), response.url):
            _pages[response] = _Unparsed(self, datetime.now(UTC))

    def admit_converted(self, response: Response, result: Document | DocumentError) -> None:
        """Record what the converter made of a response that is a document."""
        if isinstance(result, DocumentError):
            _pages[response], _converted[response] = None, result
            self.count(f"documents/{result.problem.name.lower()}", response.url)
        else:
            _pages[response], _converted[response] = result, None
            self._add_provenance(result, response, None)
            self._count_opt_outs(result)
            self.count("documents/converted")

    def response_document(self, response: Response) -> Document | None:
        if response not in _pages:  # replaced since it was admitted, or never downloaded
            self.admit(response, response.request)
        page = _pages[response]
        if not isinstance(page, _Unparsed):
            return page
        is_text = isinstance(response, TextResponse)
        source = response if is_text else response.replace(cls=HtmlResponse)
        document = _pages[response] = page.reader._parse(source, response.url)
        page.reader._add_provenance(document, response, page)
        page.reader._count_opt_outs(document)
        return document

    def item_document(self, item: Any) -> Document | None:
        """In a pipeline: the document of the item's own HTML, or else of its response."""
        response = current_response()
        if not is_item(item) or (response and is_skipped(response.request)):
            return None
        name = self.options.source_field
        source = ItemAdapter(item).get(name) if name else None
        if source is None:
            return self.response_document(response) if response else None
        origin = current_origin()
        if origin.source is not source:
            origin.source = source
            origin.document = self._parse_field(source, response.url if response else None)
            if response:
                self._add_provenance(origin.document, response, _pages.get(response))
                self._add_opt_outs_of_page(origin.document, response)
        return origin.document

    def count(self, event: str, example: str | None = None) -> None:
        if self._stats is not None:
            add_to_stat(self._stats, f"htmlplain/{event}", 1, example)

    def report_failure(self, action: str, url: str | None) -> None:
        """Log and count the exception being handled."""
        logger.exception("Could not %s %s", action, url or "an item without a response")
        self.count("failed")

    def _add_provenance(
        self, document: Document | None, response: Response, page: Document | _Unparsed | None
    ) -> None:
        if document:
            document.status = response.status
            document.fetched_at = page.fetched_at if page else datetime.now(UTC)
            self._opt_outs.mark(document, response)

    def _count_opt_outs(self, document: Document | None) -> None:
        if document and document.outside_opt_outs:
            self.count("opt_outs", document.url)

    def _add_opt_outs_of_page(self, part: Document | None, response: Response) -> None:
        """A part of a page lacks the page's `meta` tags, so the page is parsed if they matter."""
        matter = self.options.filters.obey_opt_outs or "opt_outs" in self.options.fields.values()
        if part and matter and (page := self.response_document(response)):
            part.outside_opt_outs = [*part.outside_opt_outs, *page.outside_opt_outs]

    def _parse_field(self, source: Any, url: str | None) -> Document | None:
        # An ItemLoader leaves a list of the fragments that it found.
        is_list = isinstance(source, list | tuple) and not isinstance(source, SelectorList)
        if is_list and all(isinstance(part, str) for part in source):
            source = "\n".join(source)
        if isinstance(source, str | bytes) and not self._fits(len(source), url):
            return None
        return self._parse(source, url, is_region=True)

    def _fits(self, size: int, url: str | None) -> bool:
        limit = self.options.max_size
        if 0 < limit < size:
            self._skip_oversized(url, f"its size, {size}, is above HTMLPLAIN_MAX_SIZE ({limit})")
            return False
        return True

    def _skip_oversized(self, url: str | None, reason: str) -> None:
        logger.warning("Not converting %s: %s", url or "an item without a response", reason)
        self.count("skipped/oversized")

    def _parse(self, source: Any, url: str | None, is_region: bool = False) -> Document | None:
        try:
            document = parse(source, url=url, is_region=is_region, max_nodes=self.max_nodes)
        except PageTooLarge as error:
            self._skip_oversized(url, str(error))
            return None
        except Exception:
            self.report_failure("parse the HTML of", url)
            return None
        self.count("parsed")
        return document


_DEFAULT_READER: Final = PageReader(read_options(BaseSettings()))


def document_for(response: Response) -> Document | None:
    """The response's document; None if it is not HTML, is too large, or its request skips it."""
    return _DEFAULT_READER.response_document(response)


def content_type(headers: Any) -> str:
    return bytes(headers.get(b"Content-Type") or b"").decode("latin-1")


def conversion_failure(response: Response) -> DocumentError | None:
    """Why a response that is a document, such as a scanned PDF, has no Document."""
    return _converted.get(response)


def document_type_of(response: Response) -> str | None:
    """The media type of a response that is a PDF, an Office file, Markdown or plain text."""
    body = getattr(response, "body", None)
    if body is None:
        return None
    return document_type(content_type(response.headers), body, _file_name(response))


def _file_name(response: Response) -> str:
    if disposition := response.headers.get(b"Content-Disposition"):
        header = Message()
        header["Content-Disposition"] = disposition.decode("latin-1")
        if name := header.get_filename():
            return name
    return urlsplit(response.url).path


def is_skipped(request: Request | None) -> bool:
    return request is not None and bool(request.meta.get(SKIP_KEY))


def _holds_html(response: Response) -> bool:
    body = getattr(response, "body", None)  # absent when it was downloaded to a file
    label = "text/html" if isinstance(response, HtmlResponse) else content_type(response.headers)
    return body is not None and is_html(label, body)
