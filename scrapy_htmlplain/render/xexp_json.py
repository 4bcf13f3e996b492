"""The xexp as JSON, written straight from the tree, for where nobody would look at the lists."""

from typing import Final, final

import orjson
from librt.strings import BytesWriter, write_u64_le
from mypy_extensions import i64, u8

from ..parser.scanning import (
    AMPERSAND,
    QUOTE,
    RETURN,
    SPACE,
    WORD,
    first_hit,
    near_below,
    near_equal,
    stops_in,
    word_at,
)
from ..parser.tags import KNOWN, NAMES
from ..parser.tree import Tree
from .xexp import XexpWalk, render_xexp

_BACKSLASH: Final = 0x5C
_LIST_END: Final = 0x5D
_ESCAPES: Final = [orjson.dumps(chr(byte))[1:-1] for byte in range(_BACKSLASH + 1)]
_ELEMENT_STARTS: Final = [b",[" + orjson.dumps(name) for name in NAMES]


def render_xexp_json(tree: Tree) -> bytes:
    try:
        tree.source.decode()
    except UnicodeDecodeError:  # so its bytes cannot be copied
        return orjson.dumps(render_xexp(tree))
    return _XexpJson(tree).render()


@final
class _XexpJson(XexpWalk):
    """Every list starts with a name, so every other item starts with a comma."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.out: Final = BytesWriter()
        self.is_in_string = False

    def render(self) -> bytes:
        self.out.write(b'["*TOP*"')
        self.walk()
        self.close_list(0)
        return self.out.getvalue()

    def open_element(self, kind: i64) -> i64:
        self.end_string()
        if kind < KNOWN:
            self.out.write(_ELEMENT_STARTS[kind])
        else:
            self.out.write(b',["')
            self.write_escaped(self.element_name(kind))
            self.out.append(u8(QUOTE))
        return 0

    def open_attributes(self) -> i64:
        mark: i64 = len(self.out)
        self.out.write(b',["@"')
        return mark

    def close_list(self, mark: i64) -> None:
        self.end_string()
        self.out.append(u8(_LIST_END))

    def drop_list(self, mark: i64) -> None:
        self.out.truncate(mark)

    def add_attribute(self, name: str) -> None:
        attributes, out = self.attributes, self.out
        out.write(b',["')
        if not (
            self.is_lower_case_ascii() and self.copy(attributes.name_start, attributes.name_end)
        ):
            self.write_escaped(name)
        if attributes.has_value():
            out.write(b'","')
            if not self.copy(attributes.value_start, attributes.value_end):
                self.write_escaped(attributes.value())
        out.write(b'"]')

    def add_plain_start(self, start: i64, end: i64) -> i64:
        if start == end or _ends_copying(self.source[start], AMPERSAND):
            return start
        self.start_string()
        return _write(self.out, self.source, start, end, AMPERSAND, False)

    def literal(self, start: i64, end: i64) -> None:
        if start < end:
            self.start_string()
            super().literal(_write(self.out, self.source, start, end, QUOTE, False), end)

    def add_string(self, text: str) -> None:
        if text:
            self.start_string()
            self.write_escaped(text)

    def add_list(self, node: object) -> None:
        self.end_string()
        self.out.write(b",")
        self.out.write(orjson.dumps(node))

    def start_string(self) -> None:
        if not self.is_in_string:
            self.out.write(b',"')
            self.is_in_string = True

    def end_string(self) -> None:
        if self.is_in_string:
            self.out.append(u8(QUOTE))
            self.is_in_string = False

    def is_lower_case_ascii(self) -> bool:
        for at in range(self.attributes.name_start, self.attributes.name_end):
            byte: i64 = self.source[at]
            if byte & 0xA0 != 0x20:
                return False
        return True

    def copy(self, start: i64, end: i64) -> bool:
        """All of a span, or nothing if it needs more than escapes."""
        mark: i64 = len(self.out)
        if _write(self.out, self.source, start, end, AMPERSAND, False) == end:
            return True
        self.out.truncate(mark)
        return False

    def write_escaped(self, text: str) -> None:
        utf8 = text.encode()
        _write(self.out, utf8, 0, len(utf8), QUOTE, True)


def _ends_copying(byte: i64, stop: i64) -> bool:
    return byte in (0, RETURN) or (byte == stop and stop != QUOTE)


def _write(out: BytesWriter, utf8: bytes, at: i64, end: i64, stop: i64, is_final: bool) -> i64:
    """Escape a span, and give where that ended.

    Unless the text `is_final`, it ends at a NUL, a carriage return or `stop`; QUOTE is no stop.
    """
    while at < end:
        word = word_at(utf8, at)
        near = near_below(word, SPACE) | near_equal(word, QUOTE) | near_equal(word, _BACKSLASH)
        stops = stops_in(word, near | near_equal(word, stop))
        plain = min(first_hit(stops) if stops else i64(WORD), end - at)
        write_u64_le(out, word)
        at += plain
        if plain < WORD:
            out.truncate(len(out) - WORD + plain)
            if at == end or (not is_final and _ends_copying(utf8[at], stop)):
                break
            out.write(_ESCAPES[utf8[at]])
            at += 1
    return at
