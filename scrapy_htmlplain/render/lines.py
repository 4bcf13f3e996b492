"""The plain-text algebra's state machine: it turns characters and breaks into lines."""

from typing import Final

from librt.strings import BytesWriter
from mypy_extensions import i64, u8

from ..parser.references import REPLACEMENT, reference
from ..parser.scanning import (
    AMPERSAND,
    NEWLINE,
    RETURN,
    SPACE,
    TAB,
    byte_at,
    find_byte_before,
    skip_blanks,
    within,
)
from .byte_runs import copy_words, starts_word
from .inline_style import COLLAPSE, PRESERVE
from .stylesheet import Stylesheet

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
_ICON: Final = 6
_JOINER: Final = 7
_FILLER: Final = 8


class LineWriter:
    """Writes UTF-8. A subclass can hold back spaces and breaks until `begin_text`."""

    def __init__(self, stylesheet: Stylesheet) -> None:
        self.out: Final = BytesWriter()
        self.state: i64 = START_OF_LINE
        self.white_space: i64 = COLLAPSE
        self._reads_conventions: Final = stylesheet.read_conventions
        self._tabs: i64 = 0  # cell edges that no text has followed yet
        self._formula_end: i64 = -1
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

    def keep_blank(self, byte: i64) -> None:
        """A space or a tab that does not collapse."""
        self.begin_text()
        self.out.append(u8(byte))

    def formula(self, tex: bytes) -> None:
        """With its delimiters. Two that touch are parted, or `$a$$b$` would read as one."""
        if len(self.out) == self._formula_end:
            self.space()
        self.begin_text()
        self.out.write(tex)
        self._formula_end = len(self.out)

    def write(self, source: bytes, at: i64, end: i64, references: bool) -> None:
        """Feed a span of text, replacing its character references if it can have any."""
        while at < end:
            if starts_word(source, at, self._collapse_wide_spaces):
                self.begin_text()
                at = copy_words(self.out, source, at, end, self._collapse_wide_spaces)
            elif source[at] == AMPERSAND and references:
                text, at = reference(source, at, end, False)
                index: i64 = 0
                while index < len(text):
                    index = self._character(text, index, len(text))
            else:
                at = self._character(source, at, end)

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
            self.keep_blank(SPACE)
        elif self._is_printed(role):
            self.begin_text()
            if code == _INVALID:
                self.out.write(REPLACEMENT)
            else:
                for index in range(at, stop):
                    self.out.append(u8(source[index]))
        return stop

    def follows_wide_character(self) -> bool:
        """Whether the last thing fed was a printed character beyond ASCII."""
        size: i64 = len(self.out)
        return self.state == AFTER_TEXT and size > 0 and i64(self.out[size - 1]) >= 0x80

    def _is_printed(self, role: i64) -> bool:
        if role >= _ICON:
            if not self._reads_conventions or self.white_space == PRESERVE:
                return True
            # Persian, Indic scripts and emoji need their joiners. Newsletters pad with them.
            return role == _JOINER and self.follows_wide_character()
        return role != _DROPPED and (role != _SOFT_HYPHEN or self._keep_soft_hyphens)

    def _blank(self, source: bytes, at: i64, end: i64) -> i64:
        if self.white_space == COLLAPSE:
            stop = min(skip_blanks(source, at + 1), end)
            is_wide = byte_at(source, at - 1) >= 0x80 and self._reads_conventions
            if not (is_wide and _wraps_unspaced_text(source, at, stop, end)):
                self.space()
            return stop
        byte: i64 = source[at]
        if byte in (NEWLINE, RETURN):
            self.line_break()
            return at + 2 if byte == RETURN and byte_at(source, at + 1) == NEWLINE else at + 1
        if self.white_space == PRESERVE:
            self.keep_blank(byte)
        else:
            self.space()
        return at + 1


_INVALID: Final = -1


def _wraps_unspaced_text(source: bytes, at: i64, stop: i64, end: i64) -> bool:
    """Whether some blanks are a line's end between Chinese or Japanese characters."""
    if at < 3 or stop == end or find_byte_before(source, NEWLINE, at, stop) == stop:
        return False
    return _is_unspaced(_code_point(source, at - 3, at)[0]) and _is_unspaced(
        _code_point(source, stop, end)[0]
    )


def _is_unspaced(code: i64) -> bool:
    """Han, kana and their punctuation. Korean has spaces between its words."""
    return (
        within(code, 0x3001, 0x30FF) or within(code, 0x3400, 0x9FFF) or within(code, 0xFF01, 0xFF9F)
    )


def _code_point(source: bytes, at: i64, end: i64) -> tuple[i64, i64]:
    """The character at `at` and where it ends; `_INVALID` if it is cut short."""
    lead: i64 = source[at]
    if lead < 0xC2:
        return lead, at + 1
    length: i64 = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> length)
    for index in range(at + 1, at + length):
        byte = byte_at(source, index)
        if index >= end or byte & 0xC0 != 0x80:
            return _INVALID, index
        code = code << 6 | byte & 0x3F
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
    if within(code, 0xE000, 0xF8FF) or code >= 0xF0000:  # private use: only its font can draw it
        return _ICON
    if within(code, 0x200B, 0x200D) or code == 0x34F:
        return _JOINER
    if code == 0x2060 or code == 0xFEFF or code == 0xFFA0:
        return _FILLER
    return _COMMON
