"""Words as numbers. A word's *key* is its first few bytes, with ASCII letters in lower case."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u64

from ...parser.scanning import (
    HIGH_BITS,
    WORD,
    first_bytes,
    hash_bits,
    is_letter,
    prefix_key,
    within,
    word_at,
)

# So few that `relatedposts` is `related`, and `commentlist` is `comments`.
NAME_BYTES: Final = 6
_IDEOGRAPH_PAIR: Final = 6
_BIAS: Final = 1 << 56  # so that a value below 0 fits among the keys


def word_key(word: str, most_bytes: i64 = WORD) -> u64:
    utf8 = word.encode()
    return _key(utf8, 0, min(i64(len(utf8)), most_bytes))


def word_of(key: int) -> str:
    return key.to_bytes(WORD, "little").rstrip(b"\0").decode(errors="ignore")


def _key(source: bytes, start: i64, length: i64) -> u64:
    word = first_bytes(word_at(source, start), length)
    if word & HIGH_BITS and start + length < len(source) and source[start + length] >> 6 == 2:
        length -= 1  # which would end inside a letter
        word = first_bytes(word, length)
    ascii_bytes = first_bytes(~word & HIGH_BITS, length)
    return word | ascii_bytes >> 2


def add_name_words(keys: vec[u64], source: bytes, at: i64, end: i64) -> vec[u64]:
    """Append the words of a name. `post-body`, `post_body` and `postBody` have the same two."""
    while at < end:
        if not is_letter(source[at]):
            at += 1
            continue
        start = at
        at += 1
        while at < end and within(source[at], 0x41, 0x5A) and source[at - 1] <= 0x5A:
            at += 1
        while at < end and within(source[at], 0x61, 0x7A):
            at += 1
        if at - start > 1:
            keys = append(keys, prefix_key(source, start, min(at - start, i64(NAME_BYTES))))
    return keys


def _letter_bytes() -> vec[i64]:
    """By first byte, the length of a letter of an alphabet: Latin, Greek, Cyrillic, Arabic…"""
    return vec[i64]([1 if is_letter(n) else 2 if 0xC3 <= n < 0xE0 else 0 for n in range(256)])


_LETTER_BYTES: Final = _letter_bytes()


def add_text_words(keys: vec[u64], text: bytes, at: i64, end: i64) -> vec[u64]:
    """Append the words of some text. In Chinese, Japanese and Korean, each pair of signs is one."""
    while at < end:
        start = at
        while at < end and (length := _LETTER_BYTES[text[at]]):
            at += length
        if at - start > 1:
            keys = append(keys, _key(text, start, min(at - start, i64(WORD))))
        elif at == start:
            if _is_ideograph(text, at, end) and _is_ideograph(text, at + 3, end):
                keys = append(keys, _key(text, at, _IDEOGRAPH_PAIR))
            at += 1
    return keys


def _is_ideograph(text: bytes, at: i64, end: i64) -> bool:
    if at + 2 >= end or not within(text[at], 0xE3, 0xED):
        return False
    return text[at] != 0xE3 or text[at + 1] != 0x80  # which starts punctuation


@final
class WordTable:
    """A number for each word, 0 for any other, in an open-addressed table."""

    def __init__(self, values: dict[str, int], most_bytes: i64 = WORD) -> None:
        slots = 1 << (2 * len(values) + 1024).bit_length()
        self._mask: Final[i64] = 2 * slots - 2
        self._entries: Final = vec[u64]([0] * (2 * slots))  # each key, then its value
        for slot in range(i64(slots)):
            self._entries[2 * slot + 1] = _BIAS
        for word, value in values.items():
            key = word_key(word, most_bytes)
            at = self._find(key)
            self._entries[at] = key
            self._entries[at + 1] = u64(value + _BIAS)

    def get(self, key: u64) -> i64:
        return i64(self._entries[self._find(key) + 1]) - _BIAS

    def total(self, keys: vec[u64], first: i64, end: i64) -> i64:
        found: i64 = 0
        for index in range(first, end):
            found += self.get(keys[index])
        return found

    def _find(self, key: u64) -> i64:
        at = hash_bits(key) & self._mask
        # One branch for both, as whether a word is known can't be predicted.
        while (self._entries[at] != key) & (self._entries[at] != 0):
            at = (at + 2) & self._mask
        return at


def word_set(words: str, most_bytes: i64 = WORD) -> WordTable:
    """A table with 1 for each of some space-separated words."""
    return WordTable(dict.fromkeys(words.split(), 1), most_bytes)
