"""An HTTP response as an archive stores it: as it was sent, or with its codings already undone."""

import re
from collections.abc import Callable
from typing import Final, NamedTuple, Self

from scrapy_htmlplain.byte_formats.sniffing import is_html
from scrapy_htmlplain.documents.media_types import ZIP_SIGNATURE
from scrapy_htmlplain.parser.limits import PageTooLarge
from scrapy_htmlplain.saved.headers import Headers
from scrapy_htmlplain.saved.pages import HEAD_SIZE

_STATUS: Final = re.compile(rb"\S+ +(\d{3})")
_CHUNK: Final = re.compile(rb"(?:\r?\n)?([\da-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_WHOLE_RANGE: Final = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")
# Any site can leave a gzip bomb in an archive, and every worker may meet one at once.
_LARGEST_DECODED: Final = 100_000_000
_PARTIAL_CONTENT: Final = 206
_WITHOUT_CONTENT: Final = (204, 205)


class Response(NamedTuple):
    status: int | None  # None for what did not come by HTTP
    label: str  # its Content-Type
    headers: Headers = Headers()

    @classmethod
    def read(cls, block: bytes) -> Self:
        status, headers = _STATUS.match(block), Headers(block)
        return cls(int(status[1]) if status else 0, headers.get("content-type"), headers)

    @property
    def has_content(self) -> bool:
        status = self.status
        return status is None or (200 <= status < 300 and status not in _WITHOUT_CONTENT)

    def decode(self, body: bytes, is_wanted: Callable[[bytes], bool]) -> tuple[bytes, bool]:
        """The content, and whether it is whole. Of what is not wanted, a start may do."""
        named = (self.headers.get(name) for name in ("content-encoding", "transfer-encoding"))
        codings = ",".join(named).lower().replace(",", " ").split()
        length = self.headers.get("content-length")
        is_whole = self.status != _PARTIAL_CONTENT or self._is_whole_range()
        if "chunked" in codings:
            codings.remove("chunked")
            if _CHUNK.match(body):
                body, has_last_chunk = _unchunked(body)
                is_whole &= has_last_chunk
        elif not codings and length.isdecimal():
            is_whole &= len(body) >= int(length)
        for coding in reversed(codings):
            body, is_whole_stream = _decompress(body, coding, is_wanted)
            is_whole &= is_whole_stream
        return body, is_whole

    def _is_whole_range(self) -> bool:
        found = _WHOLE_RANGE.fullmatch(self.headers.get("content-range"))
        return found is not None and int(found[1]) + 1 == int(found[2])


def _decompress(body: bytes, coding: str, is_wanted: Callable[[bytes], bool]) -> tuple[bytes, bool]:
    from scrapy_htmlplain.byte_formats.content_codings import CODINGS, decompress

    # Browsers ignore a coding that they don't know, and some archivers keep a stale header.
    if coding not in CODINGS or is_html("", body) or body.startswith((b"%PDF-", ZIP_SIGNATURE)):
        return body, True
    content, is_whole = decompress(body, coding, HEAD_SIZE)
    if len(content) > HEAD_SIZE and is_wanted(content):
        content, is_whole = decompress(body, coding, _LARGEST_DECODED)
        if len(content) > _LARGEST_DECODED:
            raise PageTooLarge(f"the page unpacks to more than {_LARGEST_DECODED:,} bytes")
    return content, is_whole


def _unchunked(body: bytes) -> tuple[bytes, bool]:
    pieces, position = [], 0
    while found := _CHUNK.match(body, position):
        if not (size := int(found[1], 16)):
            break
        position = min(found.end() + size, len(body))
        pieces.append(body[found.end() : position])
    return b"".join(pieces), found is not None
