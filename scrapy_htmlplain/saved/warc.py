"""Finds the records of a WARC archive (ISO 28500), in slices that any process can read.

The records are read here since warcio takes a third of a conversion's time, and both it and
FastWARC take an archive that was cut off for a whole one.
"""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from sys import maxsize
from typing import IO, Final

from scrapy_htmlplain.byte_formats.compressed_files import GZIP, compression_of
from scrapy_htmlplain.saved.blocks import GZIP_MEMBER, BlockReader, read_blocks, starts_gzip_of
from scrapy_htmlplain.saved.headers import HEADERS_END, MAX_HEADER_BYTES, Headers
from scrapy_htmlplain.saved.pages import (
    HEAD_SIZE,
    Found,
    Unreadable,
)
from scrapy_htmlplain.saved.records import read_content

WARC_START: Final = b"WARC/"
_PLAIN_RECORD_START: Final = re.compile(rb"(?<=\r\n\r\n)WARC/\d\.\d+\r\n")
_SEARCH_BYTES: Final = 64 * 1024
# Some 30 ms of work in a gzipped archive: worth handing to a process, and soon done by the last.
_SLICE_BYTES: Final = 768 * 1024
# What a larger one holds may not fit in memory at once.
LARGEST_SLICE: Final = 16 << 20


@dataclass
class ArchiveSlice:
    """The records that start from `start` to before `end`, which any process can read.

    Its bounds are only where a record seems to start, and an archive may hold another archive. So
    a slice is valid only if it starts where the one before stopped.
    """

    name: str
    start: int
    end: int
    documents: bool = False
    stopped: int = 0  # once it is read

    @property
    def size(self) -> int:
        return self.end - self.start

    def after(self, stopped: int) -> "ArchiveSlice":
        """The valid slice, given where the last one stopped."""
        return ArchiveSlice(self.name, stopped if self.start else 0, self.end, self.documents)

    def read(self) -> Iterator[Found]:
        """After damage, it goes on with the next record."""
        self.stopped = self.start
        while self.stopped < self.end:
            with Path(self.name).open("rb") as file:
                reader = BlockReader(read_blocks(file, file.seek(self.stopped)))
                try:
                    while self.stopped < self.end:
                        has_record = yield from _read_record(reader, self.name, self.documents)
                        self.stopped = (reader.offset or self.stopped) if has_record else maxsize
                except Exception as error:  # each decompressor has its own
                    yield _damage(self.name, error)
                    self.stopped = _next_record(file, self.stopped + 1)


def slice_archive(name: str, documents: bool) -> Iterator[ArchiveSlice] | None:
    """None for an archive that can be read only from its start, such as one gzipped as a whole."""
    with Path(name).open("rb") as file:
        head = file.read(8)
        if not (head.startswith(WARC_START) or compression_of(head) == GZIP):
            return None
        if _next_record(file, 1, LARGEST_SLICE) > LARGEST_SLICE:
            return None
    return (ArchiveSlice(name, start, end, documents) for start, end in pairwise(_bounds(name)))


def read_archive(reader: BlockReader, name: str, documents: bool) -> Iterator[Found]:
    try:
        while (yield from _read_record(reader, name, documents)):
            pass
    except Exception as error:
        yield _damage(name, error)


def _bounds(name: str) -> Iterator[int]:
    with Path(name).open("rb") as file:
        position, size = 0, file.seek(0, 2)
        yield position
        while position < size:
            yield (position := _next_record(file, position + _SLICE_BYTES))


def _next_record(file: IO[bytes], position: int, limit: int | None = None) -> int:
    """Where the next record seems to start, or else where the search ended."""
    size = file.seek(0, 2)
    file.seek(0)
    is_gzipped = compression_of(file.read(8)) == GZIP
    mark = GZIP_MEMBER if is_gzipped else _PLAIN_RECORD_START
    while position < size and (limit is None or position <= limit):
        file.seek(position)
        window = file.read(_SEARCH_BYTES + HEAD_SIZE)
        for found in mark.finditer(window):
            start = found.start()
            if not is_gzipped or starts_gzip_of(window[start : start + HEAD_SIZE], WARC_START):
                return position + start
        position += _SEARCH_BYTES
    return min(position, size)


def _damage(name: str, error: Exception) -> Unreadable:
    return Unreadable(name, f"the archive is damaged: {error}", is_one_page=False)


def _read_record(
    reader: BlockReader, archive: str, documents: bool
) -> Generator[Found, None, bool]:
    """Returns whether there was one."""
    while (first := reader.peek(1)) in (b"\r", b"\n"):
        reader.skip_line_ends()
    if not first:
        return False
    if not WARC_START.startswith(reader.peek(len(WARC_START))):
        raise ValueError("there is no record where one should start")
    headers = Headers(reader.read(reader.find(HEADERS_END, MAX_HEADER_BYTES) or 0))
    length = headers.get("content-length")
    if not length.isdecimal():
        raise ValueError("a record has no length")
    found = read_content(reader, headers, int(length), archive, documents)
    if reader.peek(1) not in (b"\r", b"\n", b""):
        raise ValueError("a record's length is wrong")
    reader.skip_line_ends()
    if found:
        yield found
    return True
