"""Tells the few `style` attributes that can change a page's text, while the parser is at them."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from .scanning import (
    END_OF_INPUT,
    QUOTE,
    SEMICOLON,
    SLASH,
    SPACE,
    WORD,
    byte_at,
    byte_of,
    first_bytes,
    first_hit_of_two,
    fold,
    key_of,
    near_below,
    near_equal,
    slot_of,
    stops_in,
    word_at,
    words_at,
)

# How the declarations start that `render/inline_style.py` reads. One too many only costs time.
_STARTS: Final = """
    displa|white-|font-w|font-s|font:b|font:i|font:6|font:7|font:8|font:9|font: |text-d|clip:r|
    clip: |clip :|clip-p|overfl|left:-|left: |top:-9|top:-1|top: -|mso-li
"""
_KEY_LENGTH: Final = 6
_SLOT_BITS: Final = 11
_IS_READ: Final = vec[u8]([0] * (1 << _SLOT_BITS))


def _fill_table() -> None:
    for start in _STARTS.replace("\n    ", "").strip().split("|"):
        slot = slot_of(key_of(start.encode()), _SLOT_BITS)
        _IS_READ[slot] = 1


_fill_table()


def scan_style(source: bytes, at: i64) -> tuple[i64, bool]:
    """From just after `style="`: where the value ends, and whether it may change the text."""
    found: i64 = 0
    while True:
        start = word_at(source, at)
        start >>= u64(8 * i64(byte_of(start, 0) == SPACE))
        slot, first = slot_of(first_bytes(fold(start), _KEY_LENGTH), _SLOT_BITS), byte_of(start, 0)
        found |= i64(_IS_READ[slot]) | i64(first <= SPACE) | i64(first == SLASH)  # as in `/*`
        at = _declaration_end(source, at)
        if byte_at(source, at) in (QUOTE, END_OF_INPUT):
            return at, found != 0
        at += 1


def _declaration_end(source: bytes, at: i64) -> i64:
    """The next semicolon, double quote or NUL, or the end of the input."""
    while True:
        low, high = words_at(source, at)
        low_stops, high_stops = _stops(low), _stops(high)
        if low_stops | high_stops:
            return at + first_hit_of_two(low_stops, high_stops)
        at += 2 * WORD


def _stops(word: u64) -> u64:
    near = near_equal(word, SEMICOLON) | near_equal(word, QUOTE) | near_below(word, 1)
    return stops_in(word, near)
