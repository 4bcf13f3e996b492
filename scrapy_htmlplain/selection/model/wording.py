"""What each block's text is like, in ways that carry over between languages."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ...parser.scanning import SPACE, is_letter
from .blocks import Blocks
from .words import WordTable, add_words

_SAMPLED_BYTES: Final = 240  # of a block, for its words

# Each kind of byte counts in its own 16 bits of one sum.
_STOP: Final = 1
_DIGIT: Final = 1 << 16
_TWO_BYTES: Final = 1 << 32
_COUNTED_BYTES: Final = 0x7FFF


def _byte_counts() -> vec[i64]:
    counts = vec[i64]([0] * 256)
    for byte in range(256):
        if byte in b".,;!?":
            counts[byte] = _STOP
        elif bytes([byte]).isdigit():
            counts[byte] = _DIGIT
        elif 0xC2 <= byte < 0xE0:
            counts[byte] = _TWO_BYTES
    return counts


_BYTE_COUNTS: Final = _byte_counts()
_WIDE_STOPS: Final = [mark.encode() for mark in "。、，！？।"]
_CURRENCIES: Final = [sign.encode() for sign in "$€£¥₹円"]

_ENGLISH: Final = WordTable(dict.fromkeys(["and", "for", "of", "the", "with", "you"], 1))

# How a block ends: trailing off (1), or as a sentence does (above 1).
_ENDINGS: Final = [
    (1, tuple(mark.encode() for mark in ("...", "…", "…]", "...]"))),
    (5, tuple(mark.encode() for mark in '.。।"”」')),
    (4, tuple(mark.encode() for mark in "!！")),
    (3, tuple(mark.encode() for mark in "?？")),
    (2, tuple(mark.encode() for mark in ":：")),
]


@final
class Wording:
    """Arrays by block."""

    def __init__(self, blocks: Blocks) -> None:
        count = blocks.count
        # In bytes, a Chinese character is worth about as much as three Latin letters, which is
        # right. A Greek or Cyrillic letter would count double, so it is corrected for.
        self.size: Final = vec[i64]([0] * count)
        self.stops: Final = vec[i64]([0] * count)
        self.digits: Final = vec[i64]([0] * count)
        self.prices: Final = vec[i64]([0] * count)
        self.ending: Final = vec[i64]([0] * count)
        self.first_copy: Final = vec[i64]([0] * count)  # the first block with the same text
        self.words = vec[i64]()
        self.word_starts: Final = vec[i64]([0] * (count + 1))
        seen: dict[bytes, int] = {}
        for block in range(count):
            text = _trimmed(blocks.text, blocks.start[block], blocks.end[block])
            self._count(block, text)
            self.first_copy[block] = seen.setdefault(text, block)
            self.words = add_words(self.words, text, 0, min(len(text), _SAMPLED_BYTES))
            self.word_starts[block + 1] = len(self.words)
        self.english_words: Final = _ENGLISH.total(self.words, 0, len(self.words))

    def _count(self, block: i64, text: bytes) -> None:
        counts: i64 = 0
        size: i64 = len(text)
        seen: i64 = 0
        for index in range(min(size, i64(_COUNTED_BYTES))):
            byte: i64 = text[index]
            counts += _BYTE_COUNTS[byte]
            seen |= byte
        self.size[block] = size - (counts >> 32)
        self.stops[block] = counts & 0xFFFF
        self.digits[block] = counts >> 16 & 0xFFFF
        if seen >= 0x80 and (0xE3 in text or 0xEF in text or 0xE0 in text):
            for mark in _WIDE_STOPS:
                self.stops[block] += text.count(mark)
        if self.digits[block]:
            for sign in _CURRENCIES:
                if sign[0] in text and sign in text:
                    self.prices[block] = 1
        if size and not is_letter(text[size - 1]):
            self.ending[block] = _ending(text)


def _trimmed(text: bytes, start: i64, end: i64) -> bytes:
    while start < end and text[start] <= SPACE:
        start += 1
    while start < end and text[end - 1] <= SPACE:
        end -= 1
    return text[start:end]


def _ending(text: bytes) -> i64:
    for ending, marks in _ENDINGS:
        for mark in marks:
            if text.endswith(mark):
                return ending
    return 0
