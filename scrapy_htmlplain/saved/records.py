"""The page in one record of a WARC archive: a successful response, or a resource."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from urllib.parse import SplitResult, urlsplit

from w3lib.encoding import http_content_type_encoding

from scrapy_htmlplain.byte_formats.sniffing import is_html, may_be_html
from scrapy_htmlplain.documents.limits import DocumentLimits, check_document_size
from scrapy_htmlplain.documents.media_types import claimed_type, document_type, may_be_document
from scrapy_htmlplain.parser.limits import check_size
from scrapy_htmlplain.saved.blocks import BlockReader
from scrapy_htmlplain.saved.headers import HEADERS_END, MAX_HEADER_BYTES, Headers
from scrapy_htmlplain.saved.pages import Found, SavedPage, Skipped, SkipReason, Unreadable
from scrapy_htmlplain.saved.responses import Response

_encoding_in = lru_cache(maxsize=64)(http_content_type_encoding)


def read_content(
    reader: BlockReader, headers: Headers, size: int, archive: str, documents: bool
) -> Found | None:
    """Reads all `size` bytes of the record that has these headers. None if it is no page's."""
    kind = headers.get("warc-type").lower()
    if kind not in ("response", "resource", "revisit"):
        reader.skip(size)
        return None
    url = headers.get("warc-target-uri").strip("<>")  # WARC 1.0's grammar has the brackets
    name = f"{archive}:{url}"
    if kind == "revisit":
        reader.skip(size)
        return Skipped(name, SkipReason.REVISIT, url)
    response, size = _read_response(reader, size) if kind == "response" else (None, size)
    record = _Record(name, url, headers, response or Response(None, headers.get("content-type")))
    try:
        reason = record.reason_to_skip(size, documents)
    except ValueError as error:
        reader.skip(size)
        return Unreadable.of(name, error, url=url)
    if reason:
        reader.skip(size)
        return record.skipped(reason)
    stored = reader.read(size)
    try:
        return record.page(stored, documents)
    except ValueError as error:
        return Unreadable.of(name, error, url=url)


def _read_response(reader: BlockReader, size: int) -> tuple[Response | None, int]:
    """Its head, if it is HTTP's, and the size of the rest. 1xx responses may come first."""
    response = None
    while size and (response is None or (response.status or 0) < 200):
        is_http = reader.peek(min(size, 5)).upper() == b"HTTP/"
        length = reader.find(HEADERS_END, min(size, MAX_HEADER_BYTES)) if is_http else None
        if length is None:
            break
        response = Response.read(reader.read(length))
        size -= length
    return response, size


class _Record:
    def __init__(self, name: str, url: str, headers: Headers, response: Response) -> None:
        self._name, self._url, self._headers, self._response = name, url, headers, response

    def skipped(self, reason: SkipReason) -> Skipped:
        return Skipped(self._name, reason, self._url, self._response.status)

    def reason_to_skip(self, size: int, documents: bool) -> SkipReason | None:
        """Goes by the headers alone. Raises ValueError for a page that is too large."""
        label = self._response.label
        if not self._response.has_content:
            return SkipReason.STATUS
        if may_be_html(label, size):
            check_size(size)
            return None
        path = _document_path(urlsplit(self._url))
        if path is not None and claimed_type(label, path):
            if documents:
                check_document_size(size, DocumentLimits())
            return None if documents else SkipReason.DOCUMENT
        may_be_one = path is not None and may_be_document(label) and size <= DocumentLimits().size
        return None if documents and may_be_one else SkipReason.NOT_HTML

    def page(self, stored: bytes, documents: bool) -> SavedPage | Skipped:
        response, headers, parts = self._response, self._headers, urlsplit(self._url)
        label, path = response.label, _document_path(parts)

        def is_wanted(start: bytes) -> bool:
            return is_html(label, start) or (documents and may_be_document(label))

        body, is_whole = response.decode(stored, is_wanted)
        kind = None
        if not is_html(label, body):
            if path is None or not (kind := document_type(label, body, path)):
                return self.skipped(SkipReason.NOT_HTML)
            if not documents:
                return self.skipped(SkipReason.DOCUMENT)
        if not is_whole or headers.get_all("warc-truncated") or headers.get("warc-segment-number"):
            return self.skipped(SkipReason.INCOMPLETE)
        return SavedPage(
            self._name,
            _place(parts),
            body,
            self._url or None,
            _encoding_in(label),
            response.status,
            _date(headers),
            response.headers,
            kind,
        )


def _document_path(url: SplitResult) -> str | None:
    """None for text that is no document: robots.txt, or a crawler's own logs and copies."""
    is_from_a_site = url.scheme in ("http", "https", "ftp", "file")
    return url.path if is_from_a_site and url.path != "/robots.txt" else None


def _place(url: SplitResult) -> str:
    place = url.netloc.rpartition("@")[2] + (url.path or "/")
    return f"{place}index" if place.endswith("/") else place


def _date(headers: Headers) -> datetime | None:
    with suppress(ValueError):
        date = datetime.fromisoformat(headers.get("warc-date"))
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
