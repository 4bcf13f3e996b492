"""Attributes, which stay in the source until someone asks for them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from .conventions import BY_ROLE, kinds_of_classes, scan_classes
from .references import decode, unescaped
from .scanning import (
    APOSTROPHE,
    END_OF_INPUT,
    EQUALS,
    GREATER,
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
    fold,
    is_letter,
    is_separator,
    key_of,
    matches,
    near_below,
    near_equal,
    slot_of,
    stops_in,
    word_at,
)
from .style_properties import scan_style
from .tree import CONVENTIONAL, HAS_ATTRIBUTES, NAMED, STYLED, Tree

NO_VALUE: Final = -1

_EQUALS_QUOTE: Final[u64] = word_at(b'="', 0)
_CLASS: Final[u64] = word_at(b" class=", 0)
_QUOTED_CLASS: Final[u64] = word_at(b' class="', 0)
_QUOTED_STYLE: Final[u64] = word_at(b' style="', 0)
_HREF: Final[u64] = word_at(b" href=", 0)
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


def _name_stops(word: u64) -> u64:
    return near_below(word, SPACE + 1) | near_equal(word, SLASH) | near_equal(word, GREATER)


def tag_name_end(source: bytes, at: i64) -> i64:
    while True:
        word = word_at(source, at)
        stops = stops_in(word, _name_stops(word))
        if stops:
            return at + first_hit(stops)
        at += WORD


def _attribute_name_end(source: bytes, start: i64) -> i64:
    at = start + 1  # the first character can be anything, even `=`
    while True:
        word = word_at(source, at)
        stops = stops_in(word, _name_stops(word) | near_equal(word, EQUALS))
        if stops:
            return at + first_hit(stops)
        at += WORD


def _next_name(source: bytes, at: i64) -> tuple[i64, bool]:
    """Where the next attribute starts, or else where the tag stops; and which of the two it is."""
    while True:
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


def _value(source: bytes, name_end: i64) -> tuple[i64, i64, i64]:
    """The start and end of the value after a name, and where scanning goes on."""
    if begins_with(word_at(source, name_end), _EQUALS_QUOTE, 2):  # nearly always
        end = find_byte(source, QUOTE, name_end + 2)
        if end < len(source):
            return name_end + 2, end, end + 1
    return _any_value(source, name_end)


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
        if word == _QUOTED_CLASS:
            end, is_known = scan_classes(source, at + WORD)
            if end < len(source):
                marks |= HAS_ATTRIBUTES | CONVENTIONAL * i64(is_known)
                at = end + 1
                continue
        elif word == _QUOTED_STYLE:
            end, is_read = scan_style(source, at + WORD)
            if end < len(source):
                marks |= HAS_ATTRIBUTES | STYLED * i64(is_read)
                at = end + 1
                continue
        if begins_with(word, _CLASS, 7):
            start, end, at = _value(source, at + 6)
            marks |= HAS_ATTRIBUTES | CONVENTIONAL * i64(kinds_of_classes(source, start, end) != 0)
            continue
        name_end = at + 5
        if not begins_with(word, _HREF, 6):
            start, found = _name_after(source, at, word)
            if not found:
                return start + 1, marks, start > at and source[start - 1] == SLASH
            marks |= _mark_of(fold(word_at(source, start)))
            name_end = _attribute_name_end(source, start)
        marks |= HAS_ATTRIBUTES
        _start, _end, at = _value(source, name_end)


def _name_after(source: bytes, at: i64, word: u64) -> tuple[i64, bool]:
    """`_next_name`, given the word at `at`. One space before a letter needs no loop."""
    if byte_of(word, 0) == SPACE and is_letter(byte_of(word, 1)):
        return at + 1, True
    return _next_name(source, at)


def _mark_of(name: u64) -> i64:
    """From a table, since a branch on a name is mispredicted too often."""
    short, long = slot_of(first_bytes(name, 4), _SLOT_BITS), slot_of(name, _SLOT_BITS)
    return i64(_MARK_BY_HASH[short] | _MARK_BY_HASH[long]) | NAMED * i64(begins_with(name, _ID, 2))


def _usual_name_length(word: u64) -> i64:
    """Half of all attributes start with ` class=` or ` href=`. For any other, 0."""
    if begins_with(word, _CLASS, 7):
        return 6
    return 5 if begins_with(word, _HREF, 6) else 0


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
        word = word_at(self.source, self._at)
        usual = _usual_name_length(word)
        if usual:
            self.name_start, self.name_end = self._at + 1, self._at + usual
        else:
            start, found = _name_after(self.source, self._at, word)
            if not found:
                return False
            self.name_start, self.name_end = start, _attribute_name_end(self.source, start)
        self.value_start, self.value_end, self._at = _value(self.source, self.name_end)
        return True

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
