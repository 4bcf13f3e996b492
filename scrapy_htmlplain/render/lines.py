"""The plain-text algebra's state machine: it turns characters and breaks into lines."""

from typing import Final

from librt.strings import BytesWriter, read_u64_le, write_u64_le
from mypy_extensions import i64, u8, u64

from ..parser.references import REPLACEMENT, reference
from ..parser.scanning import (
    AMPERSAND,
    HIGH_BITS,
    NEWLINE,
    RETURN,
    SPACE,
    TAB,
    WORD,
    byte_at,
    bytes_equal,
    first_hit,
    near_below,
    near_equal,
    skip_blanks,
    stops_in,
    within,
    word_at,
)
from .inline_style import COLLAPSE, PRESERVE
from .layout import Stylesheet

START_OF_LINE: Final = 0
AFTER_TEXT: Final = 1
AFTER_SPACE: Final = 2

# What a character is to the machine.
_COMMON: Final = 0
_SOFT_SPACE: Final = 1
_HARD_SPACE: Final = 2
_WIDE_SPACE: Final = 3
_SOFT_HYPHEN: Final = 4
_DROPPED: Final = 5


class LineWriter:
    """Writes UTF-8. A subclass can escape the page's characters by overriding `copy`."""

    def __init__(self, stylesheet: Stylesheet) -> None:
        self.out: Final = BytesWriter()
        self.state: i64 = START_OF_LINE
        self.white_space: i64 = COLLAPSE
        self._tabs: i64 = 0  # cell edges that no text has followed yet
        self._keep_soft_hyphens: Final = stylesheet.keep_soft_hyphens
        self._collapse_wide_spaces: Final = stylesheet.collapse_wide_spaces

    def space(self) -> None:
        if self.state == AFTER_TEXT:
            self.state = AFTER_SPACE

    def line_break(self) -> None:
        self.out.append(NEWLINE)
        self.state = START_OF_LINE
        self._tabs = 0

    def block_edge(self) -> None:
        if self.state != START_OF_LINE:
            self.line_break()
        self._tabs = 0

    def next_cell(self) -> None:
        self._tabs += 1

    def end_row(self) -> None:
        """Empty cells at the end keep their tabs, so that every row has all its columns."""
        if self._tabs and self.state != START_OF_LINE:
            self.begin_text()
        self.block_edge()

    def begin_text(self) -> None:
        """Called before each run of printed characters."""
        if self._tabs:
            self.out.write(b"\t" * self._tabs)
            self._tabs = 0
        elif self.state == AFTER_SPACE:
            self.out.append(SPACE)
        self.state = AFTER_TEXT

    def copy(self, source: bytes, at: i64, end: i64) -> None:
        out = self.out
        while at + WORD <= end:
            write_u64_le(out, read_u64_le(source, at))
            at += WORD
        while at < end:
            out.append(u8(source[at]))
            at += 1

    def write(self, source: bytes, at: i64, end: i64, references: bool) -> None:
        """Feed a span of text, replacing its character references if it can have any."""
        while at < end:
            stop = self._plain_run_end(source, at, end)
            if stop > at:
                self.begin_text()
                self.copy(source, at, stop)
                at = stop
            elif source[at] == AMPERSAND and references:
                text, at = reference(source, at, end, False)
                index: i64 = 0
                while index < len(text):
                    index = self._character(text, index, len(text))
            else:
                at = self._character(source, at, end)

    def _plain_run_end(self, source: bytes, start: i64, end: i64) -> i64:
        """The end of the words, with single spaces between them, that can be copied as they are."""
        if source[start] <= SPACE:
            return start
        at = start
        while at < end:
            word = word_at(source, at)
            pairs = word | word_at(source, at + 1)  # a space where two spaces meet
            stops = stops_in(word, near_below(word, SPACE) | near_equal(word, AMPERSAND))
            stops |= stops_in(pairs, near_equal(pairs, SPACE))
            if word & HIGH_BITS:
                stops |= self._unusual_leads(word)
            if stops:
                at += first_hit(stops)
                break
            at += WORD
        at = min(at, end)
        return at - 1 if at > start and source[at - 1] == SPACE else at

    def _unusual_leads(self, word: u64) -> u64:
        """The first bytes of the characters that `_classify` may not find common."""
        leads = bytes_equal(word, 0xC2) | bytes_equal(word, 0xE2) | bytes_equal(word, 0xEF)
        if self._collapse_wide_spaces:
            leads |= bytes_equal(word, 0xE1) | bytes_equal(word, 0xE3)
        return leads

    def _character(self, source: bytes, at: i64, end: i64) -> i64:
        """Feed one character, or one run of collapsing blanks, and return where the next starts."""
        byte: i64 = source[at]
        if byte in (SPACE, NEWLINE, TAB, RETURN):
            return self._blank(source, at, end)
        code, stop = _code_point(source, at, end)
        role = _classify(code)
        if role == _SOFT_SPACE or (role == _WIDE_SPACE and self._collapse_wide_spaces):
            self.space()
        elif role == _HARD_SPACE:
            self.begin_text()
            self.copy(b" ", 0, 1)
        elif role != _DROPPED and (role != _SOFT_HYPHEN or self._keep_soft_hyphens):
            self.begin_text()
            if code == _INVALID:
                self.copy(REPLACEMENT, 0, len(REPLACEMENT))
            else:
                self.copy(source, at, stop)
        return stop

    def _blank(self, source: bytes, at: i64, end: i64) -> i64:
        if self.white_space == COLLAPSE:
            self.space()
            return min(skip_blanks(source, at + 1), end)
        byte: i64 = source[at]
        if byte in (NEWLINE, RETURN):
            self.line_break()
            return at + 2 if byte == RETURN and byte_at(source, at + 1) == NEWLINE else at + 1
        if self.white_space == PRESERVE:
            self.begin_text()
            self.copy(source, at, at + 1)
        else:
            self.space()
        return at + 1


_INVALID: Final = -1


def _code_point(source: bytes, at: i64, end: i64) -> tuple[i64, i64]:
    """The character at `at` and where it ends; `_INVALID` if it is cut short."""
    lead: i64 = source[at]
    if lead < 0xC2:
        return lead, at + 1
    length: i64 = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> length)
    for index in range(at + 1, at + length):
        if index >= end or source[index] & 0xC0 != 0x80:
            return _INVALID, index
        code = code << 6 | source[index] & 0x3F
    return code, at + length


def _classify(code: i64) -> i64:
    if code == 0xA0 or code == 0x2007 or code == 0x202F:
        return _HARD_SPACE
    if code == 0x0B or code == 0x0C or code == 0x85 or code == 0x2028 or code == 0x2029:
        return _SOFT_SPACE
    if within(code, 0x2000, 0x200A) or code == 0x1680 or code == 0x205F or code == 0x3000:
        return _WIDE_SPACE
    if code == 0xAD:
        return _SOFT_HYPHEN
    if within(code, 0, 0x1F) or code == 0xFFFE or code == 0xFFFF:  # XML forbids these
        return _DROPPED
    return _COMMON
