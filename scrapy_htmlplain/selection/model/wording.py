"""What each block's text is like, in ways that carry over between languages."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u64

from ...parser.scanning import SPACE, first_bytes, is_letter, word_at
from .arrays import digest_of, groups_of
from .datelines import LONGEST_DATELINE, has_numeric_date
from .segmentation import Segmentation
from .vocabulary import CUE_KEYS, CUE_OF_WORD, TIME_CUE
from .word_keys import add_text_words

_BYTES_FOR_WORDS: Final = 160  # of a block
_BYTES_FOR_COUNTS: Final = 250
_LONGEST_DATE_IN_WORDS: Final = 40  # "Ann, a day ago"

# Each kind of byte counts in its own 8 bits of one sum.
_STOPS: Final = 0
_DIGITS: Final = 8
_TWO_BYTES: Final = 16
_CAPITALS: Final = 24
_DOLLARS: Final = 32
_WIDE_LEADS: Final = 40


def _byte_counts() -> vec[i64]:
    counts = vec[i64]([0] * 256)
    for shift, members in (
        (_STOPS, b".,;!?"),
        (_DIGITS, b"0123456789"),
        (_TWO_BYTES, bytes(range(0xC2, 0xE0))),
        (_CAPITALS, bytes(range(0x41, 0x5B))),
        (_DOLLARS, b"$"),
        (_WIDE_LEADS, b"\xe0\xe3\xef"),
    ):
        for byte in members:
            counts[byte] = 1 << shift
    return counts


def _marks(marks: str) -> vec[i64]:
    return vec[i64]([int.from_bytes(mark.encode(), "little") for mark in marks.split()])


_BYTE_COUNTS: Final = _byte_counts()
_WIDE_STOPS: Final = _marks("。 、 ， ！ ？ ।")
_WIDE_ELLIPSES: Final = _marks("... … ..]")
_WIDE_ENDS: Final = _marks("。 । ” “ 」 ！")
_WIDE_COLON: Final = _marks("：")

# How a block ends. Any from `COLON` on is as a sentence does.
TRAILS_OFF: Final = 1
COLON: Final = 2
_QUESTION: Final = 3
_EXCLAMATION: Final = 4
_FULL_STOP: Final = 5


@final
class Wording:
    """Arrays by block. Stops, digits and capitals are counted per 250 bytes."""

    def __init__(self, parts: Segmentation) -> None:
        count, text = parts.blocks, parts.text
        # In bytes, a Chinese character is worth about as much as three Latin letters, which is
        # right. A Greek or Cyrillic letter would count double, so it is corrected for.
        self.size: Final = vec[i64]([0] * count)
        self.stops: Final = vec[i64]([0] * count)
        self.digits: Final = vec[i64]([0] * count)
        self.capitals: Final = vec[i64]([0] * count)
        self.ending: Final = vec[i64]([0] * count)
        self.cues: Final = vec[i64]([0] * count)  # as bits
        self.prices: i64 = 0
        self.datelines: Final = vec[i64]([0] * (count + 1))  # running totals of blocks with a date
        # A block's words run from `starts[block]` to `starts[block + 1]`.
        self.keys = vec[u64](capacity=6 * count)
        self.starts: Final = vec[i64]([0] * (count + 1))
        digests = vec[i64]([0] * count)
        for block in range(count):
            start, end = parts.start[block], parts.end[block]
            while start < end and text[start] <= SPACE:
                start += 1
            while start < end and text[end - 1] <= SPACE:
                end -= 1
            self.datelines[block + 1] = self.datelines[block]
            if start < end:
                self._count(block, text, start, end)
                self._read_words(block, text, start, min(end, start + _BYTES_FOR_WORDS))
                self._find_date(block, text, start, end)
                self.ending[block] = _ending(text, start, end)
                digests[block] = digest_of(text, start, end)
            self.starts[block + 1] = len(self.keys)
        self.first_copy: Final = groups_of(digests)  # the first block with the same text

    def _count(self, block: i64, text: bytes, start: i64, end: i64) -> None:
        sampled = min(end - start, i64(_BYTES_FOR_COUNTS))
        counts: i64 = 0
        for index in range(start, start + sampled):
            counts += _BYTE_COUNTS[text[index]]
        stops = counts >> _STOPS & 0xFF
        if counts >> _WIDE_LEADS:
            for index in range(start, start + sampled):
                if text[index] >= 0xE0 and _three_bytes(text, index) in _WIDE_STOPS:
                    stops += 1
        scale = _BYTES_FOR_COUNTS * 256 // sampled
        single = _BYTES_FOR_COUNTS * 256 - (counts >> _TWO_BYTES & 0xFF) * scale
        self.size[block] = (end - start) * single // (_BYTES_FOR_COUNTS * 256)
        self.stops[block] = stops * scale >> 8
        self.digits[block] = (counts >> _DIGITS & 0xFF) * scale >> 8
        self.capitals[block] = (counts >> _CAPITALS & 0xFF) * scale >> 8
        if self.digits[block] and counts >> _DOLLARS & 0xFF:
            self.prices += 1

    def _read_words(self, block: i64, text: bytes, start: i64, end: i64) -> None:
        first: i64 = len(self.keys)
        keys = add_text_words(self.keys, text, start, end)
        last: i64 = len(keys)
        cues: i64 = 0
        for index in range(first, last):
            cue = CUE_OF_WORD.get(keys[index]) - 1
            if cue >= 0:
                cues |= 1 << cue
                keys = append(keys, CUE_KEYS[cue])
        self.keys, self.cues[block] = keys, cues

    def _find_date(self, block: i64, text: bytes, start: i64, end: i64) -> None:
        has_word = self.cues[block] >> TIME_CUE & 1 != 0
        self.cues[block] &= ~(1 << TIME_CUE)  # the other cues speak of furniture
        if end - start > LONGEST_DATELINE:
            return
        if self.digits[block]:
            self.datelines[block + 1] += 1 if has_word or has_numeric_date(text, start, end) else 0
        elif has_word and end - start <= _LONGEST_DATE_IN_WORDS:
            self.datelines[block + 1] += 1


def _three_bytes(text: bytes, at: i64) -> i64:
    return i64(first_bytes(word_at(text, at), 3))


def _ending(text: bytes, start: i64, end: i64) -> i64:
    last: i64 = text[end - 1]
    if is_letter(last):
        return 0
    wide = _three_bytes(text, max(start, end - 3))
    if wide in _WIDE_ELLIPSES:
        return TRAILS_OFF
    if last == ord(".") or last == ord('"') or wide in _WIDE_ENDS:
        return _FULL_STOP
    if last == ord(":") or wide in _WIDE_COLON:
        return COLON
    if last == ord("!"):
        return _EXCLAMATION
    return _QUESTION if last == ord("?") else 0
