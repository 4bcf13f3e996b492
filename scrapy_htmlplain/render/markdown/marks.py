"""Marked text: a block's unescaped UTF-8, with control bytes where Markdown's syntax will go.

The line writer drops a page's own control characters, so a page cannot forge a mark.
"""

from typing import Final
from unicodedata import category

from mypy_extensions import i64

from ...parser.references import decode
from ...parser.scanning import NEWLINE, SPACE, TAB, byte_at, is_digit, is_letter

# Each of these stands at both ends of its span. The first three are also bits.
ITALIC: Final = 1
BOLD: Final = 2
STRUCK: Final = 4
CODE: Final = 5
# LINK or IMAGE, the text, TARGET, an escaped URL, TARGET_END.
LINK: Final = 6
IMAGE: Final = 7
TARGET: Final = 14
TARGET_END: Final = 15
# At both ends of what is Markdown already: a formula, or a footnote's mark.
VERBATIM: Final = 16

# What a character is to https://spec.commonmark.org/0.31.2/#left-flanking-delimiter-run
WHITE: Final = 0  # or the edge of the text
PUNCTUATION: Final = 1
MARK: Final = 2  # will be punctuation
SYMBOL: Final = 3  # punctuation only since CommonMark 0.31, so we count on neither reading
LETTER: Final = 4


def is_alphanumeric(byte: i64) -> bool:
    return is_letter(byte) or is_digit(byte)


def class_at(text: bytes, at: i64) -> i64:
    byte = byte_at(text, at)
    return _ascii_class(byte) if byte < 0x80 else _wide_class(decode(text[at : at + 4])[0])


def class_before(text: bytes, at: i64) -> i64:
    byte = byte_at(text, at - 1)
    if byte < 0x80:
        return _ascii_class(byte)
    return _wide_class(decode(text[max(at - 4, i64(0)) : at])[-1])


def _ascii_class(byte: i64) -> i64:
    if is_alphanumeric(byte) or byte == 0x7F:
        return LETTER
    if byte > SPACE:
        return PUNCTUATION
    if byte < 0 or byte in (SPACE, NEWLINE, TAB):
        return WHITE
    return MARK


def _wide_class(character: str) -> i64:
    if character.isalpha():
        return LETTER
    kind = category(character)
    if kind.startswith("Z"):
        return WHITE
    if kind.startswith("P"):
        return PUNCTUATION
    if kind.startswith("S") or kind == "Cn":
        return SYMBOL
    return LETTER
