"""A file's content in blocks, decompressed, each with how far into the file it has taken us.

All that precedes any damage is given, and then reading raises.
"""

import re
import zlib
from collections.abc import Iterator
from io import BufferedReader
from typing import Final, NamedTuple

import deflate

from scrapy_htmlplain.byte_formats.compressed_files import GZIP, compression_of
from scrapy_htmlplain.parser.limits import check_size

GZIP_MEMBER: Final = re.compile(b"\x1f\x8b\x08")  # twice as fast as bytes.find
_BLOCK_BYTES: Final = 256 * 1024
_GZIP_BITS: Final = 16 + zlib.MAX_WBITS
_SMALLEST_MEMBER: Final = 20
# Larger members are left to zlib, which needs no more than a block in memory.
_LARGEST_MEMBER: Final = 2 << 20
_LARGEST_CONTENT: Final = 16 << 20


class Block(NamedTuple):
    data: bytes | bytearray
    end: int | None  # the offset in the file from which reading could start again after it
    is_verbatim: bool = False  # it lies in the file as it is, so any place in it is such an offset


def read_blocks(file: BufferedReader, offset: int = 0) -> Iterator[Block]:
    """`offset` is where `file` stands."""
    compression = compression_of(file.peek(8))
    if compression == GZIP:
        yield from _gzip_blocks(file, offset)
    elif compression:
        reader = compression.reader(file)
        while data := reader.read1(_BLOCK_BYTES):  # unlike read, it gives what precedes damage
            yield Block(data, None)
    else:
        while data := file.read(_BLOCK_BYTES):
            offset += len(data)
            yield Block(data, offset, is_verbatim=True)


def starts_gzip_of(data: bytes, prefix: bytes) -> bool:
    try:
        return zlib.decompressobj(_GZIP_BITS).decompress(data, len(prefix)) == prefix
    except zlib.error:
        return False


def _gzip_blocks(file: BufferedReader, offset: int) -> Iterator[Block]:
    """A WARC has a gzip member for each record, which libdeflate reads 3 times as fast as zlib.

    It must be given the whole member, so we guess that one ends where another seems to start.
    """
    data, start = b"", 0  # `data` starts at `offset`
    while True:
        searched = _SMALLEST_MEMBER
        while not (following := GZIP_MEMBER.search(data, start + searched)):
            if len(data) - start > _LARGEST_MEMBER or not (more := file.read(_BLOCK_BYTES)):
                break
            searched = max(len(data) - start - len(GZIP_MEMBER.pattern), _SMALLEST_MEMBER)
            offset += start
            data, start = data[start:] + more, 0
        end = following.start() if following else len(data)
        if not (following or data[start:].strip(b"\0") or file.peek(1)):  # zeros may pad the end
            return
        if (content := _whole_member(memoryview(data)[start:end])) is not None:
            start = end
            yield Block(content, offset + end)
            continue
        member = zlib.decompressobj(_GZIP_BITS)
        offset += len(data)
        data, start = data[start:], 0
        while not member.eof:
            if not data:
                data = file.read(_BLOCK_BYTES)
                offset += len(data)
            part = member.decompress(data, _BLOCK_BYTES)
            if not (part or data or member.eof):
                raise EOFError("it is cut short")
            data = member.unused_data if member.eof else member.unconsumed_tail
            yield Block(part, offset - len(data) if member.eof else None)
        offset -= len(data)


def _whole_member(data: memoryview) -> bytearray | None:
    """The content, if `data` is exactly one member. A member ends with its CRC and its size."""
    if int.from_bytes(data[-4:], "little") > _LARGEST_CONTENT:
        return None
    try:
        content: bytearray = deflate.gzip_decompress(data)
    except (deflate.DeflateError, ValueError):
        return None
    is_exact = content and deflate.crc32(content) == int.from_bytes(data[-8:-4], "little")
    return content if is_exact else None


class BlockReader:
    """Reads across blocks. Past their end, it raises EOFError."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._blocks = blocks
        self._block = Block(b"", None)
        self._at = 0

    @property
    def offset(self) -> int | None:
        """Where in the file reading could start again from here, if it could."""
        data, end, is_verbatim = self._block
        unread = len(data) - self._at
        return end - unread if end is not None and (is_verbatim or not unread) else None

    def peek(self, size: int) -> bytes:
        """Fewer bytes only at the end."""
        if len(self._block.data) - self._at < size:
            self._gather(size)
        return bytes(self._block.data[self._at : self._at + size])

    def _gather(self, size: int) -> None:
        """Joins further blocks to the unread part of this one, until that has `size` bytes."""
        pieces = [rest] if (rest := self._block.data[self._at :]) else []
        last, gathered = None, len(rest)
        try:
            while gathered < size and (block := next(self._blocks, None)):
                pieces.append((last := block).data)
                gathered += len(block.data)
        finally:  # what precedes damage can still be read
            if last:
                self._block = last if len(pieces) == 1 else last._replace(data=b"".join(pieces))
                self._at = 0

    def find(self, mark: re.Pattern[bytes], limit: int) -> int | None:
        """How many bytes there are up to the end of the first `mark`, if it is within `limit`."""
        while not (found := mark.search(self._block.data, self._at, self._at + limit)):
            unread = len(self._block.data) - self._at
            if unread >= limit:
                return None
            if len(self.peek(unread + 1)) == unread:
                raise EOFError("it is cut short")
        return found.end() - self._at

    def read(self, size: int) -> bytes:
        return b"".join(self._pieces(size, keep=True))

    def read_page(self) -> bytes:
        """All that is left, unless that is more than a page may be."""
        pieces, size = [], 0
        while self.peek(1):
            pieces.append(self.read(len(self._block.data) - self._at))
            check_size(size := size + len(pieces[-1]))
        return b"".join(pieces)

    def skip(self, size: int) -> None:
        self._pieces(size, keep=False)

    def skip_line_ends(self) -> None:
        """Those that are at hand. It reads no more, so it meets no damage."""
        while self._block.data.startswith((b"\r", b"\n"), self._at):
            self._at += 1

    def _pieces(self, size: int, keep: bool) -> list[memoryview]:
        pieces = []
        while size:
            if not self.peek(1):
                raise EOFError("it is cut short")
            step = min(size, len(self._block.data) - self._at)
            if keep:
                pieces.append(memoryview(self._block.data)[self._at : self._at + step])
            self._at += step
            size -= step
        return pieces
