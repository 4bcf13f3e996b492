"""Attributes, which stay in the source until someone asks for them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from .class_names import kinds_of_classes, scan_classes
from .conventions import BY_ROLE
from .references import decode, unescaped
from .scanning import (
    APOSTROPHE,
    DASH,
    END_OF_INPUT,
    EQUALS,
    GREATER,
    LOW_BITS,
    QUOTE,
    SLASH,
    SPACE,
    WORD,
    begins_with,
    byte_at,
    byte_of,
    find_byte,
    first_bytes,
    first_hit,
    first_hit_of_two,
    fold,
    is_letter,
    is_separator,
    key_of,
    matches,
    near_below,
    near_equal,
    skip_blanks,
    slot_of,
    stops_in,
    word_at,
    words_at,
)
from .style_properties import scan_style
from .tree import CONVENTIONAL, HAS_ATTRIBUTES, NAMED, STYLED, Tree

NO_VALUE: Final = -1

_EQUALS_QUOTE: Final[u64] = EQUALS | QUOTE << 8
_CLASS: Final[u64] = word_at(b"class=", 0)
_QUOTED_CLASS: Final[u64] = word_at(b'class="', 0)
_QUOTED_STYLE: Final[u64] = word_at(b'style="', 0)
_ID: Final[u64] = key_of(b"id")
# The first four or eight bytes of the attributes that earn a mark. A mark too many only costs time.
_ROLE_STARTS: Final = " ".join(
    [f"role={quote}{role.decode()}"[:WORD] for role in BY_ROLE for quote in ('"', "'", "")]
)
_EARNING_MARKS: Final = {
    NAMED: "name item",
    STYLED: f"""styl hidd popo srcd aria-con data-tex data-lat data-mat data-for data-equ
        {_ROLE_STARTS}""",
    CONVENTIONAL: """clas type="ma type='ma type=mat""",
}
_SLOT_BITS: Final = 14  # at 13, `xmlns` shares a slot with a name that earns a mark
_MARK_BY_HASH: Final = vec[u8]([0] * (1 << _SLOT_BITS))


def _fill_marks() -> None:
    for mark, starts in _EARNING_MARKS.items():
        for start in starts.split():
            slot = slot_of(key_of(start.encode()), _SLOT_BITS)
            _MARK_BY_HASH[slot] |= u8(mark)


_fill_marks()


def name_stops(word: u64) -> u64:
    return near_below(word, SPACE + 1) | near_equal(word, SLASH) | near_equal(word, GREATER)


def tag_name_end(source: bytes, at: i64) -> i64:
    while True:
        word = word_at(source, at)
        stops = stops_in(word, name_stops(word))
        if stops:
            return at + first_hit(stops)
        at += WORD


def _attribute_name_end(source: bytes, at: i64) -> i64:
    while True:
        word = word_at(source, at)
        stops = stops_in(word, name_stops(word) | near_equal(word, EQUALS))
        if stops:
            return at + first_hit(stops)
        at += WORD


def _next_name(source: bytes, at: i64) -> tuple[i64, bool]:
    """Where the next attribute starts, or else where the tag stops; and which of the two it is."""
    while True:
        at = skip_blanks(source, at)
        byte = byte_at(source, at)
        if byte in (GREATER, END_OF_INPUT):
            return at, False
        if byte > SPACE and byte != SLASH:
            return at, True
        at += 1


def _skip_separators(source: bytes, at: i64) -> i64:
    while is_separator(byte_at(source, at)):
        at += 1
    return at


def _name_and_value(source: bytes, start: i64) -> tuple[i64, i64, i64, i64]:
    """Where the name at `start` ends, where its value starts and ends, and where to go on."""
    low, high = words_at(source, start + 1)  # the first character can be anything, even `=`
    name_end = start + 1 + first_hit_of_two(_past_letters(low), _past_letters(high))
    if begins_with(word_at(source, name_end), _EQUALS_QUOTE, 2):  # nearly always
        end = find_byte(source, QUOTE, name_end + 2)
        if end < len(source):
            return name_end, name_end + 2, end, end + 1
    name_end = _attribute_name_end(source, name_end)
    value_start, value_end, following = _any_value(source, name_end)
    return name_end, value_start, value_end, following


def _past_letters(word: u64) -> u64:
    """Marks the bytes before `@` other than a dash, which include all that end a name."""
    return (word ^ LOW_BITS * DASH) + LOW_BITS * 0x3F & ~word & LOW_BITS * 0x40


def _any_value(source: bytes, name_end: i64) -> tuple[i64, i64, i64]:
    at = _skip_separators(source, name_end)
    if byte_at(source, at) != EQUALS:
        return NO_VALUE, NO_VALUE, name_end
    start = _skip_separators(source, at + 1)
    quote = byte_at(source, start)
    if quote in (QUOTE, APOSTROPHE):
        end = find_byte(source, quote, start + 1)
        if end < len(source):
            return start + 1, end, end + 1
        # `<a href="x>text`: browsers drop the rest of the page; we read the value as unquoted.
        start += 1
    end = start
    while byte_at(source, end) > SPACE and byte_at(source, end) != GREATER:
        end += 1
    return start, end, end


def scan_tag(source: bytes, at: i64) -> tuple[i64, i64, bool]:
    """From the end of a tag's name: where the tag ends, its marks, and whether it ends in `/>`."""
    marks: i64 = 0
    while True:
        word = word_at(source, at)
        if byte_of(word, 0) == GREATER:
            return at + 1, marks, False
        start, found = _name_after(source, at, word)
        if not found:
            return start + 1, marks, start > at and source[start - 1] == SLASH
        marks |= HAS_ATTRIBUTES
        name = word_at(source, start)
        if begins_with(name, _QUOTED_CLASS, 7):
            end, is_known = scan_classes(source, start + 7)
            if end < len(source):
                at, marks = end + 1, marks | CONVENTIONAL * i64(is_known)
                continue
        elif begins_with(name, _QUOTED_STYLE, 7):
            end, is_read = scan_style(source, start + 7)
            if end < len(source):
                at, marks = end + 1, marks | STYLED * i64(is_read)
                continue
        _name_end, value_start, value_end, at = _name_and_value(source, start)
        if begins_with(name, _CLASS, 6):
            marks |= CONVENTIONAL * i64(kinds_of_classes(source, value_start, value_end) != 0)
        else:
            marks |= _mark_of(fold(name))


def _name_after(source: bytes, at: i64, word: u64) -> tuple[i64, bool]:
    """`_next_name`, given the word at `at`. One space before a letter needs no loop."""
    if byte_of(word, 0) == SPACE and is_letter(byte_of(word, 1)):
        return at + 1, True
    return _next_name(source, at)


def _mark_of(name: u64) -> i64:
    """From a table, since a branch on a name is mispredicted too often."""
    short, long = slot_of(first_bytes(name, 4), _SLOT_BITS), slot_of(name, _SLOT_BITS)
    return i64(_MARK_BY_HASH[short] | _MARK_BY_HASH[long]) | NAMED * i64(begins_with(name, _ID, 2))


@final
class Attributes:
    """A reusable cursor: `visit` an element, then call `advance` until it returns False."""

    def __init__(self, tree: Tree) -> None:
        self._tree: Final = tree
        self.source: Final = tree.source
        self._at: i64 = 0
        self.name_start: i64 = 0
        self.name_end: i64 = 0
        self.value_start: i64 = NO_VALUE
        self.value_end: i64 = NO_VALUE

    def visit(self, element: i64) -> None:
        has_any = self._tree.marks(element) & HAS_ATTRIBUTES
        self._at = self._tree.start(element) if has_any else i64(len(self.source))

    def advance(self) -> bool:
        start, found = _name_after(self.source, self._at, word_at(self.source, self._at))
        if found:
            self.name_start = start
            self.name_end, self.value_start, self.value_end, self._at = _name_and_value(
                self.source, start
            )
        return found

    def is_named(self, name: bytes) -> bool:
        length = self.name_end - self.name_start
        return length == i64(len(name)) and matches(self.source, self.name_start, name)

    def may_style(self) -> bool:
        """Whether this one could have earned its element the mark `STYLED`."""
        return _mark_of(fold(word_at(self.source, self.name_start))) & STYLED != 0

    def name(self) -> str:
        return decode(self.source[self.name_start : self.name_end].lower())

    def has_value(self) -> bool:
        return self.value_start != NO_VALUE

    def value(self) -> str:
        """The current value; empty if the attribute has none."""
        return unescaped(self.source, self.value_start, self.value_end, True)

    def seek(self, element: i64, name: bytes) -> bool:
        """Stop at the element's first attribute with this lower-case name, if it has one."""
        self.visit(element)
        while self.advance():
            if self.is_named(name):
                return True
        return False

    def get(self, element: i64, name: bytes) -> str | None:
        return self.value() if self.seek(element, name) else None

    def all(self, element: i64) -> dict[str, str | None]:
        """Every attribute by its full name. Of repeated ones the first counts."""
        found: dict[str, str | None] = {}
        self.visit(element)
        while self.advance():
            found.setdefault(self.name(), self.value() if self.has_value() else None)
        return found
