"""Finds the string made for an equal span before, without making any object to look it up."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from ..parser.scanning import WORD, first_bytes, hash_bits, word_at

LONGEST: Final = 3 * WORD
_KEY_FIELDS: Final = 4


@final
class RecentStrings:
    """A cache of short spans of one source. A slot's key is the whole span, not a hash of it."""

    def __init__(self, source: bytes) -> None:
        self._source: Final = source
        self._slots: Final[i64] = 512 if len(source) > 10_000 else 16
        self._keys: Final = vec[u64]([0] * (self._slots * _KEY_FIELDS))
        self._strings: Final = [""] * self._slots
        self.slot: i64 = 0

    def get(self, start: i64, end: i64) -> str:
        """The string for 1 to `LONGEST` bytes. If that is empty, the caller must `put` one."""
        length = end - start
        first = last = middle = word_at(self._source, start)
        if length < WORD:
            first = last = middle = first_bytes(first, length)
        else:
            last = word_at(self._source, end - WORD)
            middle = word_at(self._source, min(start + WORD, end - WORD))
        self.slot = hash_bits(first ^ last >> 3 ^ middle >> 7) & (self._slots - 1)
        keys, at = self._keys, self.slot * _KEY_FIELDS
        same = keys[at] == first and keys[at + 1] == middle and keys[at + 2] == last
        if same and keys[at + 3] == u64(length):
            return self._strings[self.slot]
        keys[at], keys[at + 1], keys[at + 2], keys[at + 3] = first, middle, last, u64(length)
        return ""

    def put(self, string: str) -> str:
        self._strings[self.slot] = string
        return string
