"""Undoes HTTP's content codings within a limit, and tells a whole stream from a cut one."""

import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Final

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_SIGNATURE: Final = b"\x1f\x8b"
_ZSTD_SIGNATURE: Final = b"\x28\xb5\x2f\xfd"
_STEP: Final = 256 * 1024  # of input and of output, so that neither is copied over and over


def decompress(data: bytes, coding: str, limit: int) -> tuple[bytes, bool]:
    """What `data` holds, and whether that is all of it. `coding` is one of CODINGS.

    It is not all if the stream is cut off or damaged, or if it holds more than `limit` bytes. Only
    in the last case is the result longer than `limit`.
    """
    pieces = []
    size = 0
    try:
        for piece in CODINGS[coding](data):
            pieces.append(piece)
            size += len(piece)
            if size > limit:
                break
    except (EOFError, zlib.error, brotli.error, zstd.ZstdError):
        return b"".join(pieces), False
    return b"".join(pieces), size <= limit


def _members(
    new_stream: Callable[[], Any], signature: bytes | None, data: bytes
) -> Iterator[bytes]:
    """Streams may follow each other. Anything else after one is ignored, as browsers do."""
    view, position = memoryview(data), 0
    while True:
        stream = new_stream()
        step = 1024  # growing, as the stream copies what it leaves unused
        while not stream.eof:
            if position >= len(data):
                raise EOFError
            piece = stream.decompress(view[position : position + step], _STEP)
            position = min(position + step, len(data))
            step = min(4 * step, _STEP)
            yield piece
            while len(piece) == _STEP and not stream.eof:
                # zlib hands back the input that it has not used; zstd keeps it.
                yield (piece := stream.decompress(getattr(stream, "unconsumed_tail", b""), _STEP))
        position -= len(stream.unused_data)
        if not signature or not data.startswith(signature, position):
            return


def _deflate(data: bytes) -> Iterator[bytes]:
    # Some servers leave out the zlib header: method 8, and a multiple of 31 (RFC 1950).
    has_header = len(data) > 1 and data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    bits = zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS
    return _members(partial(zlib.decompressobj, bits), None, data)


def _brotli(data: bytes) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    while piece := stream.process(data, output_buffer_limit=_STEP):
        yield piece
        data = b""
    if not stream.is_finished():
        raise EOFError


_gzip: Final = partial(_members, partial(zlib.decompressobj, 16 + zlib.MAX_WBITS), GZIP_SIGNATURE)
CODINGS: Final[dict[str, Callable[[bytes], Iterator[bytes]]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": partial(_members, zstd.ZstdDecompressor, _ZSTD_SIGNATURE),
}
