"""Tells whether a few words look like a date or a time. It does not say which."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u64

from ...parser.scanning import COLON, DASH, SLASH, is_digit, within
from .vocabulary import CUE_OF_WORD, TIME_CUE
from .word_keys import add_text_words

LONGEST_DATELINE: Final = 160  # bytes; in a longer block, a date is part of what it says
_DOT: Final = 0x2E
_FIRST_YEAR: Final = 1980
_LAST_YEAR: Final = 2059


def looks_like_date(text: bytes, start: i64, end: i64) -> bool:
    if has_numeric_date(text, start, end):
        return True
    for key in add_text_words(vec[u64](), text, start, end):
        if CUE_OF_WORD.get(key) - 1 == TIME_CUE:
            return True
    return False


def has_numeric_date(text: bytes, at: i64, end: i64) -> bool:
    """Whether it has a year, a time such as `9:05`, or three numbers as in `1.5.24`."""
    joined: i64 = 0
    while at < end:
        start, number = at, i64(0)
        while at < end and is_digit(text[at]):
            number = (number * 10 + i64(text[at]) - 0x30) & 0xFFFFF
            at += 1
        if at - start == 4 and within(number, _FIRST_YEAR, _LAST_YEAR):
            return True
        is_joined = within(at - start, 1, 2) and at + 1 < end and is_digit(text[at + 1])
        sign = i64(text[at]) if is_joined else i64(0)
        joined = joined + 1 if sign in (_DOT, DASH, SLASH) else 0
        if sign == COLON or joined == 2:
            return True
        at += 1
    return False
