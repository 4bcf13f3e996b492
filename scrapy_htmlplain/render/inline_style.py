"""Reads the two properties of a `style` attribute that change a page's text."""

from typing import Final

from mypy_extensions import i64

from ..parser.scanning import (
    BANG,
    COLON,
    DASH,
    SEMICOLON,
    byte_at,
    find_byte_before,
    is_letter,
    matches,
    skip_blanks,
)

# How white space is treated.
INHERIT: Final = 0
COLLAPSE: Final = 1
KEEP_LINES: Final = 2
PRESERVE: Final = 3

_WHITE_SPACE: Final = {
    b"normal": COLLAPSE,
    b"nowrap": COLLAPSE,
    b"collapse": COLLAPSE,
    b"pre-line": KEEP_LINES,
    b"preserve-breaks": KEEP_LINES,
    b"pre": PRESERVE,
    b"pre-wrap": PRESERVE,
    b"preserve": PRESERVE,
    b"break-spaces": PRESERVE,
}


def read_style(source: bytes, at: i64, end: i64) -> tuple[bool, i64]:
    """Whether the declarations in a span say `display:none`, and their white-space mode."""
    hidden = settled = False
    white_space: i64 = INHERIT
    while at < end:
        at = skip_blanks(source, at)
        if matches(source, at, b"/*"):
            comment_end: i64 = source.find(b"*/", at + 2, end)
            at = comment_end + 2 if comment_end >= 0 else end
            continue
        stop = find_byte_before(source, SEMICOLON, at, end)
        if matches(source, at, b"display") and not settled:
            value = _keyword(source, at + 7, stop)
            if value:
                hidden = value == b"none"
                settled = find_byte_before(source, BANG, at, stop) < stop  # !important
        elif matches(source, at, b"white-space"):
            white_space = _WHITE_SPACE.get(_keyword(source, at + 11, stop), INHERIT)
        at = stop + 1
    return hidden, white_space


def _keyword(source: bytes, name_end: i64, end: i64) -> bytes:
    """The one word that is a property's value; empty if the value is anything else."""
    colon = skip_blanks(source, name_end)
    if byte_at(source, colon) != COLON:
        return b""
    start = stop = skip_blanks(source, colon + 1)
    while stop < end and (is_letter(source[stop]) or source[stop] == DASH):
        stop += 1
    rest = skip_blanks(source, stop)
    if rest < end and source[rest] != BANG and not matches(source, rest, b"/*"):
        return b""
    return source[start:stop].lower()
