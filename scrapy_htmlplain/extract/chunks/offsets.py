"""Renderers count bytes, and chunks count characters."""

from librt.vecs import vec
from mypy_extensions import i32, i64, u64

from ...parser.references import decode
from ...parser.scanning import HIGH_BITS, WORD, first_bytes, word_at
from ...render.rendering import Rendering


def in_characters(rendering: Rendering) -> tuple[str, list[int]]:
    """The text and its formulas' edges. The nodes' offsets are changed in place."""
    utf8, offsets = rendering.utf8, rendering.offsets
    edges = vec[i32]([i32(edge) for span in rendering.formulas for edge in span])
    try:
        text = utf8.decode()
    except UnicodeDecodeError:
        _decode_between(utf8, edges)
        text = _decode_between(utf8, offsets)
    else:
        if len(text) < len(utf8):
            _drop_continuations(utf8, edges)
            _drop_continuations(utf8, offsets)
    return text, [int(edge) for edge in edges]


def _drop_continuations(utf8: bytes, offsets: vec[i32]) -> None:
    """In valid UTF-8, each byte of the form `10xxxxxx` continues a character."""
    at: i64 = 0
    continuations: i64 = 0
    for index in range(i64(len(offsets))):
        offset = i64(offsets[index])
        while at < offset:
            length = min(offset - at, i64(WORD))
            word = first_bytes(word_at(utf8, at), length)
            hits = word & ~((word & ~HIGH_BITS) << u64(1)) & HIGH_BITS
            while hits:
                hits &= hits - 1
                continuations += 1
            at += length
        offsets[index] = i32(offset - continuations)


def _decode_between(utf8: bytes, offsets: vec[i32]) -> str:
    """Slower, but right for bad bytes, which become an uneven number of replacements."""
    pieces: list[str] = []
    at: i64 = 0
    length: i64 = 0
    for index in range(i64(len(offsets))):
        if i64(offsets[index]) > at:
            pieces.append(decode(utf8[at : i64(offsets[index])]))
            at = i64(offsets[index])
            length += len(pieces[-1])
        offsets[index] = i32(length)
    return "".join(pieces)
