"""The renderers' loops that take eight bytes at a time. Words and masks are as in `scanning`."""

from typing import Final

from librt.strings import BytesWriter, write_u64_le
from mypy_extensions import i64, u64

from ..parser.scanning import (
    AMPERSAND,
    BACKSLASH,
    BANG,
    DOLLAR,
    GREATER,
    HASH,
    HIGH_BITS,
    LESS,
    LOW_BITS,
    SLASH,
    SPACE,
    WORD,
    begins_with,
    bytes_below,
    bytes_equal,
    first_hit,
    first_hit_of_two,
    is_digit,
    matches,
    near_below,
    near_equal,
    stops_in,
    word_at,
    words_at,
)

PERCENT: Final = 0x25
STAR: Final = 0x2A
DOT: Final = 0x2E
OPEN_BRACKET: Final = 0x5B
CLOSE_BRACKET: Final = 0x5D
CARET: Final = 0x5E
UNDERSCORE: Final = 0x5F
BACKTICK: Final = 0x60
TILDE: Final = 0x7E

_ZERO: Final = 0x30
_OPEN_BRACE: Final = 0x7B
_PRIVATE_USE_LEAD: Final = 0xEE


def copy_words(out: BytesWriter, source: bytes, start: i64, end: i64, wide_spaces: bool) -> i64:
    """Copy the words that can stay as they are, and single spaces between; return their end."""
    at = start
    while at < end:
        low, high = words_at(source, at)
        after_low, after_high = words_at(source, at + 1)
        write_u64_le(out, low)
        write_u64_le(out, high)
        low_stops, high_stops = _word_stops(low, after_low), _word_stops(high, after_high)
        if (low | high) & HIGH_BITS:
            low_stops |= _unusual_leads(low, wide_spaces)
            high_stops |= _unusual_leads(high, wide_spaces)
        if low_stops | high_stops:
            end = min(end, at + first_hit_of_two(low_stops, high_stops))
        at += 2 * WORD
    if source[end - 1] == SPACE:
        end -= 1
    out.truncate(i64(len(out)) - (at - end))
    return end


def _word_stops(word: u64, following: u64) -> u64:
    """Control bytes, `&`, and the first of two spaces. `following` starts a byte after `word`."""
    pairs = word | following
    stops = stops_in(word, near_below(word, SPACE) | near_equal(word, AMPERSAND))
    return stops | stops_in(pairs, near_equal(pairs, SPACE))


def starts_word(source: bytes, at: i64, wide_spaces: bool) -> bool:
    """Whether `copy_words` would copy anything from here."""
    byte: i64 = source[at]
    if byte < 0x80:
        return byte > SPACE and byte != AMPERSAND
    return not _unusual_leads(u64(byte), wide_spaces)


def _unusual_leads(word: u64, wide_spaces: bool) -> u64:
    """The first bytes of special spaces, soft hyphens, joiners, and all from private use up."""
    leads = bytes_equal(word | LOW_BITS * 0x20, 0xE2) | bytes_equal(word, 0xCD)  # and 0xC2
    leads |= word & HIGH_BITS & ~bytes_below(word ^ HIGH_BITS, _PRIVATE_USE_LEAD - 0x80)
    if wide_spaces:
        leads |= bytes_equal(word, 0xE1) | bytes_equal(word, 0xE3)
    return leads


def has_tex_sign(source: bytes, at: i64, end: i64) -> bool:
    """Whether a span has a `$`, a `^` or a backslash, the last perhaps as a URL writes it."""
    while at < end:
        stops = _tex_stops(word_at(source, at))
        if not stops:
            at += WORD
            continue
        at += first_hit(stops) + 1
        if at <= end and (source[at - 1] != PERCENT or matches(source, at, b"5c")):
            return True
    return False


def is_plain_ascii(source: bytes, at: i64, end: i64) -> bool:
    """Whether the words of a span have no byte beyond ASCII, and none that `has_tex_sign` seeks."""
    bits: u64 = 0
    for index in range(at, end, 2 * WORD):
        low, high = words_at(source, index)
        bits |= low | high | _tex_stops(low) | _tex_stops(high)
    return bits & HIGH_BITS == 0


def _tex_stops(word: u64) -> u64:
    """`%` and `^`, and `$` and the backslash, which each differ from those in one bit."""
    near = near_equal(word | LOW_BITS, PERCENT) | near_equal(word | LOW_BITS * 2, CARET)
    return stops_in(word, near)


def may_delimit_tex(source: bytes, at: i64, end: i64) -> bool:
    """Whether a span has a backslash, or a `$` that is not a price's."""
    while at < end:
        word = word_at(source, at)
        stops = stops_in(word, near_equal(word, DOLLAR) | near_equal(word, BACKSLASH))
        if not stops:
            at += WORD
            continue
        at += first_hit(stops) + 1
        if at <= end and (at == end or not is_digit(source[at])):
            return True
    return False


def find_unusual_in_url(source: bytes, at: i64) -> i64:
    """The next byte that could need an escape in a URL or in Markdown, or a `/` before a sign.

    It may also stop at a plain byte.
    """
    while True:
        word, following = word_at(source, at), word_at(source, at + 1)
        stops = word | ~_from(word, HASH) | _from(word, _OPEN_BRACE)
        stops |= _from(word, AMPERSAND) ^ _from(word, STAR)
        stops |= _from(word, OPEN_BRACKET) ^ _from(word, UNDERSCORE)
        stops |= near_equal(word | LOW_BITS * 2, GREATER) | near_equal(word, BACKTICK)  # and `<`
        stops |= near_equal(word, SLASH) & ~_from(following, _ZERO)
        if stops & HIGH_BITS:
            return at + first_hit(stops & HIGH_BITS)
        at += WORD


def _from(word: u64, first: i64) -> u64:
    """Marks the bytes from `first` up, as far as the word is ASCII."""
    return word + LOW_BITS * u64(0x80 - first) & HIGH_BITS


def repeats(source: bytes, at: i64, earlier: i64, length: i64) -> bool:
    """Whether two spans of this length have the same bytes."""
    index: i64 = 0
    while index < length:
        word, same = word_at(source, at + index), word_at(source, earlier + index)
        if not begins_with(word, same, min(length - index, i64(WORD))):
            return False
        index += WORD
    return True


def _markdown_stops(word: u64) -> u64:
    """Control bytes, and the characters that can be markup in mid-line."""
    near = near_below(word, SPACE) | near_equal(word, BANG) | near_equal(word, STAR)
    near |= near_equal(word | LOW_BITS * 2, AMPERSAND)  # and `$`, which differs in that bit
    near |= near_equal(word | LOW_BITS, CLOSE_BRACKET)  # and the backslash
    near |= near_equal(word, LESS) | near_equal(word, OPEN_BRACKET) | near_equal(word, UNDERSCORE)
    return stops_in(word, near | near_equal(word, BACKTICK) | near_equal(word, TILDE))


def find_special(text: bytes, at: i64) -> i64:
    """The next control byte or character that can be Markdown's syntax, or the end."""
    while not _markdown_stops(word_at(text, at)):
        at += WORD
    return at + first_hit(_markdown_stops(word_at(text, at)))


def copy_to_special(out: BytesWriter, text: bytes, at: i64, only_controls: bool) -> i64:
    """Copy up to what `find_special` finds, or up to the next control byte, and return where."""
    while True:
        word = word_at(text, at)
        write_u64_le(out, word)
        stops = stops_in(word, near_below(word, SPACE)) if only_controls else _markdown_stops(word)
        if stops:
            out.truncate(i64(len(out)) - WORD + first_hit(stops))
            return at + first_hit(stops)
        at += WORD
