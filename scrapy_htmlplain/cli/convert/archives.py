"""The HTML pages in a WARC archive: its successful responses and its resources."""

import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from typing import Any
from urllib.parse import urlsplit

from w3lib.encoding import http_content_type_encoding

from scrapy_htmlplain.cli.convert.pages import HEAD_SIZE, Failure, Source
from scrapy_htmlplain.sniffing import is_html

WARC_START = b"WARC/"
_RECORD_END = b"\r\n\r\n"


class _Reader:
    """Ends at damage and remembers it, since warcio takes a broken end for the real one."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self.damage = ""
        self._stream = stream
        self._tail = b""

    def read(self, size: int) -> bytes:
        try:
            # Unlike read, read1 gives what precedes the damage.
            data = self._stream.read1(size) if self._tail else WARC_START
        except (OSError, EOFError, zlib.error) as error:
            self.damage = self.damage or str(error)
            return b""
        self._tail = (self._tail + data[-4:])[-4:]
        if not data and self._tail != _RECORD_END:
            self.damage = "it is cut short"
        return data


def pages_in_archive(stream: BufferedIOBase, name: str) -> Iterator[Source | Failure]:
    """`stream` stands just after WARC_START."""
    try:
        from warcio.archiveiterator import ArchiveIterator
    except ImportError:
        yield Failure(name, "WARC archives need warcio: pip install warcio")
        return
    reader = _Reader(stream)
    try:
        for record in ArchiveIterator(reader):
            page = _page_in_record(record, name)
            while record.raw_stream.read(1 << 16):
                pass
            if record.length is None or record.raw_stream.limit:
                raise EOFError("it is cut short")
            if page:
                yield page
    except Exception as error:  # warcio raises many kinds on a malformed record
        reader.damage = reader.damage or str(error)[:100]
    if reader.damage:
        yield Failure(name, f"the archive is damaged: {reader.damage}")


def _page_in_record(record: Any, archive: str) -> Source | Failure | None:
    if record.rec_type == "response" and record.http_headers:
        if not record.http_headers.get_statuscode().startswith("2"):
            return None
        label = record.http_headers.get_header("Content-Type", "")
    elif record.rec_type == "resource":
        label = record.content_type or ""
    else:
        return None
    url = record.rec_headers.get_header("WARC-Target-URI", "")
    name = f"{archive}:{url}"
    content = record.content_stream()
    head = content.read(HEAD_SIZE)
    if not is_html(label, head):
        return Failure(name, "not HTML") if is_html(label, b"") else None
    try:
        parts = urlsplit(url)
        place = parts.netloc + (parts.path or "/")
        place += "index" if place.endswith("/") else ""
        page = Source(name, place, url, b"", http_content_type_encoding(label))
        page.load(head, content)
    except ValueError as error:
        return Failure.of(name, error)
    return page
