"""Finds the classes that `conventions` knows among an element's own."""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from .conventions import BY_CLASS, HINT_ENDS, OFF_SCREEN
from .scanning import (
    END_OF_INPUT,
    HASH,
    QUOTE,
    WORD,
    before_first_hit,
    byte_at,
    first_bytes,
    first_hit_of_two,
    fold,
    key_of,
    matches,
    near_below,
    slot_of,
    stops_in,
    word_at,
    words_at,
)

# A Bloom filter of the classes. Each sets two bits of one word, so a look-up is one load.
_WORD_BITS: Final = 9
_FILTER: Final = vec[u64]([0] * (1 << _WORD_BITS))
_END_BITS: Final = 12
_ENDS_HINT: Final = vec[u8]([0] * (1 << _END_BITS))  # by the hash of a name's last eight bytes
# With such a prefix, the words show on some screens.
_CONDITION: Final = re.compile(
    rb"(?i):|(?<![a-z])(?:not?|xs|sm|md|lg|xl|small|medium|large|mobile|tablet|desktop)[-_]"
)


def _class_at(source: bytes, start: i64) -> tuple[i64, u64]:
    """Where a name ends, at white space, a double quote or `!`; and its first eight bytes."""
    low, high = words_at(source, start)
    low_stops, high_stops = _stops(low), _stops(high)
    first = before_first_hit(low, low_stops)
    at = start
    while not low_stops | high_stops:
        at += 2 * WORD
        low, high = words_at(source, at)
        low_stops, high_stops = _stops(low), _stops(high)
    return at + first_hit_of_two(low_stops, high_stops), first


def _stops(word: u64) -> u64:
    return stops_in(word, near_below(word, HASH))


def _hash(first: u64, length: i64) -> i64:
    """Of a name's first eight bytes and its length: a word of the filter, and two bits in it."""
    return slot_of(first ^ u64(length) << 7, _WORD_BITS + 12)


def _fill_filters() -> None:
    for name in BY_CLASS:
        hashed = _hash(word_at(name, 0), len(name))
        _FILTER[hashed >> 12] |= u64(1) << u64(hashed & 63) | u64(1) << u64(hashed >> 6 & 63)
    for end in HINT_ENDS:
        slot = slot_of(key_of(end[-WORD:]), _END_BITS)
        _ENDS_HINT[slot] = 1


_fill_filters()


def _known_bit(first: u64, length: i64) -> i64:
    """1 if a name may be in `BY_CLASS`, and 0 if it surely is not."""
    hashed = _hash(first, length)
    index = hashed >> 12  # a plain index lets mypyc skip reference counting
    bits = _FILTER[index]
    return i64(bits >> u64(hashed & 63) & bits >> u64(hashed >> 6 & 63) & 1)


def _hint_bit(source: bytes, end: i64) -> i64:
    """The same for `HINT_ENDS`, and the name that ends here."""
    slot = slot_of(fold(word_at(source, end - WORD)), _END_BITS)
    return i64(_ENDS_HINT[slot])


def _is_hint(source: bytes, start: i64, stop: i64) -> bool:
    for end in HINT_ENDS:
        prefix_end = stop - i64(len(end))
        if prefix_end >= start and matches(source, prefix_end, end):
            return prefix_end == start or _CONDITION.search(source[start : prefix_end + 1]) is None
    return False


def scan_classes(source: bytes, at: i64) -> tuple[i64, bool]:
    """From just after `class="`: where the value ends, and whether it may have a known class."""
    known: i64 = 0
    while True:
        end, first = _class_at(source, at)
        known |= _known_bit(first, end - at) | _hint_bit(source, end)
        if byte_at(source, end) in (QUOTE, END_OF_INPUT):
            return end, known != 0
        at = end + 1


def kinds_of_classes(source: bytes, at: i64, end: i64) -> i64:
    """What the classes in a span say that their element is. Their order does not matter."""
    kinds: i64 = 0
    while at < end:
        stop, first = _class_at(source, at)
        if stop > end:  # as in `class='a'`
            stop, first = end, first_bytes(first, min(end - at, i64(WORD)))
        if _known_bit(first, stop - at):
            kinds |= BY_CLASS.get(source[at:stop], 0)
        if _hint_bit(source, stop) and _is_hint(source, at, stop):
            kinds |= OFF_SCREEN
        at = stop + 1
    return kinds
