"""Words as numbers, and the learned weights of words in class names and in text.

A word is its first eight ASCII letters in lower case, packed into an integer.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u64

from ...parser.scanning import WORD, hash_bits, is_letter, prefix_key, within


def word_key(word: str) -> i64:
    return i64(prefix_key(word.encode(), 0, min(len(word), WORD)))


def word_of(key: int) -> str:
    return key.to_bytes(WORD, "little").rstrip(b"\0").decode()


def add_words(words: vec[i64], source: bytes, at: i64, end: i64) -> vec[i64]:
    """Append the words of a span. `post-body`, `post_body` and `postBody` have the same two."""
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
            words = append(words, i64(prefix_key(source, start, min(at - start, i64(WORD)))))
    return words


@final
class WordTable:
    """A number for each word, 0 for any other, in an open-addressed table."""

    def __init__(self, values: dict[str, int]) -> None:
        slots = 1 << (2 * len(values) + 64).bit_length()
        self._mask: Final[i64] = 2 * slots - 2
        self._entries: Final = vec[i64]([0] * (2 * slots))  # each key, then its value
        for word, value in values.items():
            key = word_key(word)
            at = self._find(key)
            self._entries[at] = key
            self._entries[at + 1] = value

    def get(self, key: i64) -> i64:
        at = self._find(key) + 1
        return self._entries[at]

    def total(self, words: vec[i64], first: i64, end: i64) -> i64:
        found: i64 = 0
        for index in range(first, end):
            found += self.get(words[index])
        return found

    def _find(self, key: i64) -> i64:
        at = hash_bits(u64(key)) & self._mask
        while self._entries[at] != key and self._entries[at] != 0:
            at = (at + 2) & self._mask
        return at


@final
class Lexicon:
    """How far each word speaks for main content, in 256ths of a logit.

    `sidebar` says much about a small box and little about one that wraps the page, so a word in
    a box's name has a weight for either end.
    """

    def __init__(self, weights: dict[str, dict[str, int]]) -> None:
        small, large = weights["small_box"], weights["large_box"]
        # Both weights in one number, so that one look-up and one sum serve them.
        both = {word: small.get(word, 0) + (large.get(word, 0) << 32) for word in small | large}
        self._names: Final = WordTable(both)
        self.text: Final = WordTable(weights["text"])

    def name_totals(self, words: vec[i64], first: i64, end: i64) -> tuple[i64, i64]:
        """The words' weights in a small box, and in a large one."""
        both = self._names.total(words, first, end)
        large = (both + (1 << 31)) >> 32
        return both - (large << 32), large
