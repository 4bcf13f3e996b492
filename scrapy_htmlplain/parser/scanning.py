"""Byte searches that look at eight bytes, one *word*, at a time.

A *mask* is a word in which the high bit of a byte marks a hit. No function here reads past the
end of its input, and none relies on integers wrapping, since they only wrap when compiled.
"""

from math import isqrt
from typing import Final

from librt.strings import read_u64_le
from mypy_extensions import i64, u64

TAB: Final = 0x09
NEWLINE: Final = 0x0A
RETURN: Final = 0x0D
SPACE: Final = 0x20
BANG: Final = 0x21
QUOTE: Final = 0x22
HASH: Final = 0x23
DOLLAR: Final = 0x24
AMPERSAND: Final = 0x26
APOSTROPHE: Final = 0x27
DASH: Final = 0x2D
SLASH: Final = 0x2F
COLON: Final = 0x3A
SEMICOLON: Final = 0x3B
LESS: Final = 0x3C
EQUALS: Final = 0x3D
GREATER: Final = 0x3E
QUESTION: Final = 0x3F
BACKSLASH: Final = 0x5C
END_OF_INPUT: Final = -1

WORD: Final = 8
LOW_BITS: Final[u64] = 0x0101010101010101
HIGH_BITS: Final[u64] = 0x8080808080808080
_SEVEN_BITS: Final[u64] = 0x7F7F7F7F7F7F7F7F
_CASE_BITS: Final[u64] = 0x2020202020202020
# These are computed, because ARM loads a number quicker than it builds a long literal.
_SPREAD: Final[u64] = isqrt(5 << 126) - (1 << 63)  # 2 ** 64 over the golden ratio
_TABS: Final[u64] = int.from_bytes(bytes([TAB]) * WORD)
_LIFT_PAST_SPACE: Final[u64] = int.from_bytes(bytes([0x7F - SPACE]) * WORD)

# Beyond this distance `bytes.find` (memchr) repays the cost of calling it.
_SHORT_RUN: Final = 1536


def byte_at(source: bytes, at: i64) -> i64:
    if at >= 0 and at < len(source):
        return source[at]
    return END_OF_INPUT


def word_at(source: bytes, at: i64) -> u64:
    """The eight bytes from `at`, padded with zeros at the end of the input."""
    if at >= 0 and at <= i64(len(source)) - WORD:
        return _word_within(source, at)
    return _last_word(source, at)


def words_at(source: bytes, at: i64) -> tuple[u64, u64]:
    """The same for sixteen bytes, with one check of the bounds."""
    if at >= 0 and at <= i64(len(source)) - 2 * WORD:
        return _word_within(source, at), _word_within(source, at + WORD)
    return _last_word(source, at), _last_word(source, at + WORD)


def _word_within(source: bytes, at: i64) -> u64:
    """The caller must check the bounds, because the build drops this read's own check."""
    return read_u64_le(source, at)


def byte_of(word: u64, index: i64) -> i64:
    return i64(word >> u64(8 * index) & 0xFF)


def _last_word(source: bytes, at: i64) -> u64:
    size: i64 = len(source)
    if at >= size or at < 0:
        return 0
    if size >= WORD:
        start = min(at, size - WORD)
        return read_u64_le(source, start) >> u64(8 * (at - start))
    word: u64 = 0
    for index in range(at, size):
        word |= u64(i64(source[index])) << u64(8 * (index - at))
    return word


def bytes_equal(word: u64, byte: i64) -> u64:
    differences = word ^ (LOW_BITS * u64(byte))
    return ~(((differences & _SEVEN_BITS) + _SEVEN_BITS) | differences) & HIGH_BITS


def bytes_below(word: u64, limit: i64) -> u64:
    return ~(((word & _SEVEN_BITS) + LOW_BITS * u64(0x80 - limit)) | word) & HIGH_BITS


def near_equal(word: u64, byte: i64) -> u64:
    """Cheaper than `bytes_equal` for an ASCII byte. Unite these, then call `stops_in`."""
    # The mask also shows the C compiler that the result is not mypyc's error value.
    return (word ^ (LOW_BITS * u64(byte))) - LOW_BITS & HIGH_BITS


def near_below(word: u64, limit: i64) -> u64:
    return word - LOW_BITS * u64(limit) & HIGH_BITS


def stops_in(word: u64, near: u64) -> u64:
    """A mask whose first hit is exact. Later hits can be false, as subtraction borrows."""
    return near & ~word & HIGH_BITS


def first_hit(mask: u64) -> i64:
    """The index of the first marked byte of a mask that is not zero."""
    return _sum_of_bytes((mask - 1) & LOW_BITS) - 1  # a one in each byte up to the hit


def first_hit_of_two(low: u64, high: u64) -> i64:
    """The same for two words. A branch between them would be mispredicted half of the time."""
    borrow = u64(low == 0)
    return _sum_of_bytes(((low - 1) & LOW_BITS) + ((high - borrow) & LOW_BITS)) - 1


def before_first_hit(word: u64, mask: u64) -> u64:
    """A word's bytes before the first marked one, or all of them if none is marked."""
    return word & ((mask & ~(mask - 1)) >> 7) - 1


def _sum_of_bytes(word: u64) -> i64:
    return i64(word * LOW_BITS >> 56 & 0xFF)


def find_byte(source: bytes, byte: i64, at: i64) -> i64:
    """The first offset of an ASCII byte from `at`, or the input's length."""
    limit = min(at + _SHORT_RUN, i64(len(source)) - 2 * WORD)
    while at >= 0 and at < limit:
        low, high = _word_within(source, at), _word_within(source, at + WORD)
        low_hits = stops_in(low, near_equal(low, byte))
        high_hits = stops_in(high, near_equal(high, byte))
        if low_hits | high_hits:
            return at + first_hit_of_two(low_hits, high_hits)
        at += 2 * WORD
    return _find_distant_byte(source, byte, at)


def _find_distant_byte(source: bytes, byte: i64, at: i64) -> i64:
    size: i64 = len(source)
    if size - at <= 2 * WORD:
        return find_byte_before(source, byte, at, size)
    found: i64 = source.find(byte, at)
    return found if found >= 0 else size


def find_byte_before(source: bytes, byte: i64, at: i64, end: i64) -> i64:
    """The first offset of an ASCII byte other than NUL in a span, or the span's end."""
    while at < end:
        word = word_at(source, at)
        hits = stops_in(word, near_equal(word, byte))
        if hits:
            return min(at + first_hit(hits), end)
        at += WORD
    return end


def contains(source: bytes, at: i64, end: i64, part: bytes) -> bool:
    """Whether a short span has `part`, which is ASCII. Calling `bytes.find` takes longer."""
    length: i64 = len(part)
    while (at := find_byte_before(source, part[0], at, end)) <= end - length:
        same: i64 = 1
        while same < length and i64(source[at + same]) == i64(part[same]):
            same += 1
        if same == length:
            return True
        at += 1
    return False


def is_printable(source: bytes, at: i64, end: i64) -> bool:
    """Whether a span has no control byte and no `&`."""
    while at < end:
        word = word_at(source, at)
        stops = stops_in(word, near_below(word, SPACE) | near_equal(word, AMPERSAND))
        if stops:
            return at + first_hit(stops) >= end
        at += WORD
    return True


def skip_blanks(source: bytes, at: i64) -> i64:
    """Skip the bytes from tab to space: white space, and control characters that never show."""
    while True:
        low, high = words_at(source, at)
        low_stops, high_stops = _not_blank(low), _not_blank(high)
        if low_stops | high_stops:
            return at + first_hit_of_two(low_stops, high_stops)
        at += 2 * WORD


def _not_blank(word: u64) -> u64:
    """A mask whose first hit is exact."""
    return (word - _TABS | word + _LIFT_PAST_SPACE | word) & HIGH_BITS


def within(value: i64, low: i64, high: i64) -> bool:
    """mypyc compiles a chained comparison to slow, arbitrary-precision code."""
    return value >= low and value <= high


def is_separator(byte: i64) -> bool:
    """Inside a tag, every control character separates as a space does."""
    return within(byte, 0, SPACE)


def is_letter(byte: i64) -> bool:
    return (byte | 0x20) - 0x61 & 0xFF < 26  # one comparison is quicker than two


def is_digit(byte: i64) -> bool:
    return within(byte, 0x30, 0x39)


def fold(word: u64) -> u64:
    """Lower case. It also maps some control characters onto digits and signs; names hold none."""
    return word | _CASE_BITS


def prefix_key(source: bytes, at: i64, length: i64) -> u64:
    """One to eight bytes as a number that ignores letter case."""
    return first_bytes(fold(word_at(source, at)), length)


def first_bytes(word: u64, length: i64) -> u64:
    return word & _mask_of_first(length)


def _mask_of_first(length: i64) -> u64:
    return (HIGH_BITS | _SEVEN_BITS) >> u64(64 - 8 * length & 63)


def begins_with(word: u64, start: u64, length: i64) -> bool:
    """Whether two words agree in their first one to eight bytes."""
    return (word ^ start) & _mask_of_first(length) == 0


def slot_of(word: u64, bits: i64) -> i64:
    """A word's slot in a table that has 2 ** `bits` of them."""
    return i64(word * _SPREAD >> u64(64 - bits) & (u64(1) << u64(bits)) - 1)


def hash_bits(word: u64) -> i64:
    """24 bits that depend on the whole word, to find its slot in a table."""
    product = word * _SPREAD
    return i64((product >> 40 ^ product >> 52 & 0xFFF) & 0xFFFFFF)


def key_of(name: bytes) -> u64:
    return prefix_key(name, 0, len(name))


def matches(source: bytes, at: i64, lower_case: bytes) -> bool:
    """Whether `lower_case` stands at `at`, in any letter case."""
    length: i64 = len(lower_case)
    if at < 0 or at + length > len(source):
        return False
    for index in range(length):
        byte: i64 = source[at + index]
        if (byte | 0x20 if is_letter(byte) else byte) != lower_case[index]:
            return False
    return True
