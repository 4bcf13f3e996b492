"""Puts emphasis only where a Markdown reader will take it for emphasis.

`**Note:**text` would show its asterisks, so punctuation moves out of the span: `**Note**:text`.
A span that can't be mended is left out, and its text stays.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64, mypyc_attr, u8

from ...parser.scanning import byte_at
from .marks import BOLD, ITALIC, LETTER, MARK, STRUCK, SYMBOL, WHITE, class_at, class_before

_STARS: Final[i64] = ITALIC | BOLD  # each of the two marks is also its number of asterisks


@final
@mypyc_attr(acyclic=True)
class Delimiter:
    """One end of an emphasised span, at an offset in marked text."""

    def __init__(self, mark: i64, at: i64, opener: "Delimiter | None") -> None:
        self.mark: Final = mark
        self.at = at
        self.opener: Final = opener  # None if this is the opener
        self.kept = True

    def span(self) -> "Delimiter":
        return self.opener or self


def emphasise(text: bytes, delimiters: list[Delimiter]) -> bytes:
    """The text with a mark for each delimiter that is safe."""
    for closer in delimiters:
        if closer.opener is not None:
            _fit(text, closer.opener, closer)
    delimiters = [delimiter for delimiter in delimiters if delimiter.span().kept]
    for index in range(1, i64(len(delimiters))):
        _part_tildes_from_stars(text, delimiters[index - 1], delimiters[index])
    return _insert(text, delimiters)


def _flanks(outside: i64, inside: i64) -> bool:
    return inside == LETTER or (inside != WHITE and outside < SYMBOL)


def _fit(text: bytes, opener: Delimiter, closer: Delimiter) -> None:
    """Shrink a span until both of its delimiters flank it. It can't shrink past a link or code."""
    start, end = opener.at, closer.at
    while start < end and not _flanks(class_before(text, start), class_at(text, start)):
        start = end if class_at(text, start) == MARK else _step(text, start, 1)
    while start < end and not _flanks(class_at(text, end), class_before(text, end)):
        end = start if class_before(text, end) == MARK else _step(text, end, -1)
    opener.at, closer.at = start, end
    opener.kept = start < end


def _step(text: bytes, at: i64, direction: i64) -> i64:
    at += direction
    while byte_at(text, at) & 0xC0 == 0x80:
        at += direction
    return at


def _part_tildes_from_stars(text: bytes, first: Delimiter, second: Delimiter) -> None:
    """`a**~~b~~**c`: inside a word, the inner delimiter is punctuation to the outer one."""
    opens = first.opener is None
    if first.at == second.at and opens == (second.opener is None):
        outside = class_before(text, first.at) if opens else class_at(text, first.at)
        if outside >= SYMBOL and (first.mark | second.mark) & STRUCK:
            (first if first.mark == STRUCK else second).span().kept = False


def _insert(text: bytes, delimiters: list[Delimiter]) -> bytes:
    """Leaves out the spans whose asterisks would pair up with the wrong ones."""
    out = BytesWriter()
    at: i64 = 0
    here: i64 = 0  # the marks written at this offset
    inside: i64 = 0  # the marks of the open spans
    after_three = False  # whether an open span began in `***`, which any `*` or `**` can close
    for delimiter in delimiters:
        mark = delimiter.mark
        if not delimiter.span().kept:
            continue
        if delimiter.at > at:
            out.write(text[at : delimiter.at])
            at = delimiter.at
            here = 0
        if delimiter.opener is None:
            after_space = not here and class_before(text, at) == WHITE
            if here & mark or (after_three and mark != STRUCK and not after_space):
                delimiter.kept = False
                continue
        out.append(u8(mark))
        here |= mark
        inside ^= mark
        after_three = inside & _STARS != 0 and (after_three or here & _STARS == _STARS)
    out.write(text[at:])
    return out.getvalue()
