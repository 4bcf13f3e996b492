"""Bounds the bytes of each body, and of all bodies together, however many sites answer at once.

A download cannot be paused. So when memory is short, a large one is dropped and its request is put
off: it comes again through a narrow gate.
"""

import sys
from dataclasses import dataclass
from typing import Final
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK

from scrapy_htmlplain.byte_formats.sniffing import may_be_html, media_type
from scrapy_htmlplain.documents.limits import DocumentLimits
from scrapy_htmlplain.documents.media_types import may_be_document
from scrapy_htmlplain.fetching.errors import TooLarge
from scrapy_htmlplain.fetching.gate import Gate
from scrapy_htmlplain.fetching.sitemaps import MAX_SITEMAP_SIZE
from scrapy_htmlplain.fetching.whole_bodies import WholeBodyMiddleware, with_body
from scrapy_htmlplain.options import switch
from scrapy_htmlplain.scrapy_support.documents import content_type

PAGES_ONLY_KEY: Final = "htmlplain_pages_only"  # a body that is no page need not be fetched
SITEMAP_KEY: Final = "htmlplain_sitemap"  # the response may be a sitemap
HEAD_KEY: Final = "htmlplain_head"  # only this many bytes of the body are wanted
_PUT_OFF_KEY: Final = "htmlplain_put_off"

_SMALL_BODY: Final = 256 * 1024  # never put off, and not counted
# A page takes many times its size while its outputs are made and written.
_BYTES_OF_LARGE_BODIES: Final = 48 * 1024 * 1024
_PUT_OFF_AT_ONCE: Final = 2
_LONGEST_WAIT_FOR_ROOM: Final = 5.0  # a spider may keep responses for good


@dataclass
class _Download:
    limit: int
    was_put_off: bool = False
    may_be_put_off: bool = False
    label: str = ""
    size: int = 0
    declared_size: int = 0
    is_file: bool = False
    is_crowded_out: bool = False


class _Memory(Gate):
    """Counts large bodies, from their first bytes until nothing refers to their response."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler, _PUT_OFF_AT_ONCE)
        self.arriving = 0
        self.responses: WeakKeyDictionary[Response, int] = WeakKeyDictionary()

    def room(self) -> int:
        return _BYTES_OF_LARGE_BODIES - self.arriving - sum(self.responses.values())

    def opens_at(self) -> float:
        if sum(self.responses.values()) < _BYTES_OF_LARGE_BODIES:
            return 0.0
        return self._last_entry + _LONGEST_WAIT_FOR_ROOM


class LimitsMiddleware(WholeBodyMiddleware):
    """Stops files and oversized bodies as they arrive, and decompresses within the same limits."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_page = crawler.settings.getint("HTMLPLAIN_MAX_SIZE") or sys.maxsize
        self._reads_documents = switch(crawler.settings["HTMLPLAIN_DOCUMENTS"])
        self._memory = _Memory(crawler)
        self._downloads: dict[Request, _Download] = {}
        crawler.signals.connect(self._headers_received, signals.headers_received)
        crawler.signals.connect(self._bytes_received, signals.bytes_received)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("body_file"):  # it goes to disk
            return
        if was_put_off := request.meta.get(_PUT_OFF_KEY, False):
            await self._memory.enter()
        self._downloads[request] = _Download(self._limit(request, ""), was_put_off)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if request.meta.get("body_file"):
            return response
        label = content_type(response.headers)
        download = self._end(request) or _Download(self._limit(request, label))
        limit = room = download.limit
        if download.may_be_put_off and b"Content-Encoding" in response.headers:
            room = min(limit, max(self._memory.room(), _SMALL_BODY))
        if download.is_file:
            return with_body(response, b"")
        response, is_whole = self._decoded(request, response, room)
        size = max(download.size, download.declared_size, len(response.body))
        if size > limit or download.is_crowded_out or (not is_whole and len(response.body) > room):
            if response.status >= 300:
                return with_body(response, b"")
            if size <= limit:
                return request.replace(dont_filter=True, meta={**request.meta, _PUT_OFF_KEY: True})
            if HEAD_KEY in request.meta:
                return with_body(response, response.body[:limit])
            raise TooLarge.above(limit)
        if size > _SMALL_BODY:
            self._memory.responses[response] = size
        return response if is_whole else self._cut_off(request, response)

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        self._end(request)
        return super().process_exception(request, exception)

    def _limit(self, request: Request, label: str) -> int:
        limit = self._max_page if _is_for_a_page(request, label) else sys.maxsize
        if request.meta.get(SITEMAP_KEY):
            limit = max(limit, MAX_SITEMAP_SIZE)
        if self._may_be_converted(label):
            limit = max(limit, DocumentLimits().size)
        return int(min(request.meta.get(HEAD_KEY, limit), self._download_limit(request)))

    def _may_be_converted(self, label: str) -> bool:
        return self._reads_documents and may_be_document(label)

    def _is_file(self, request: Request, label: str, size: int) -> bool:
        """Whether the body can be neither a page nor anything else that the request is for."""
        if not _wants_only_pages(request) or self._may_be_converted(label):
            return False
        return not may_be_html(label, 0 if request.meta.get(SITEMAP_KEY) else size)

    def _end(self, request: Request) -> _Download | None:
        if download := self._downloads.pop(request, None):
            self._memory.arriving -= max(0, download.size - _SMALL_BODY)
            if download.was_put_off:
                self._memory.leave()
        return download

    def _headers_received(self, headers: Headers, body_length: object, request: Request) -> None:
        if download := self._downloads.get(request):
            label = download.label = content_type(headers)
            download.limit = self._limit(request, label)
            may_repeat = request.method == "GET" and not download.was_put_off
            download.may_be_put_off = may_repeat and _is_for_a_page(request, label)
            size = download.declared_size = body_length if isinstance(body_length, int) else 0
            download.is_file = self._is_file(request, download.label, size)
            if download.is_file or (size > download.limit and HEAD_KEY not in request.meta):
                raise StopDownload(fail=False)

    def _bytes_received(self, data: bytes, request: Request) -> None:
        if download := self._downloads.get(request):
            download.size += len(data)
            if download.size > _SMALL_BODY:
                self._memory.arriving += min(len(data), download.size - _SMALL_BODY)
                download.is_file = self._is_file(request, download.label, download.size)
                download.is_crowded_out = download.may_be_put_off and self._memory.room() < 0
            if download.is_file or download.is_crowded_out or download.size > download.limit:
                raise StopDownload(fail=False)


def _wants_only_pages(request: Request) -> bool:
    return bool(request.meta.get(PAGES_ONLY_KEY)) or SITEMAP_KEY in request.meta


def _is_for_a_page(request: Request, label: str) -> bool:
    """Any other body is data that a spider or a pipeline has asked for, under Scrapy's limit."""
    is_html = request.callback is not NO_CALLBACK and "html" in media_type(label)
    return is_html or _wants_only_pages(request)
