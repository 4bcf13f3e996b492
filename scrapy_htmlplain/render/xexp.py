"""The tree as an xexp: nested lists and strings. `docs/xexp.md` defines the format."""

import re
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.references import decode, name_end, normalised, numeric_reference, verbatim
from ..parser.scanning import (
    AMPERSAND,
    HASH,
    HIGH_BITS,
    RETURN,
    SEMICOLON,
    WORD,
    byte_at,
    find_byte_before,
    first_hit,
    is_letter,
    near_below,
    near_equal,
    word_at,
)
from ..parser.tags import COMMENT, DECLARATION, FIRST_TAG, KNOWN, LITERAL, NAMES, local_name
from ..parser.tree import HAS_ATTRIBUTES, Tree
from .recent_strings import LONGEST, RecentStrings

MAX_DEPTH: Final = 200
# Leaves room for the root above, and for an attribute list and its entries below.
_MAX_OPEN_ELEMENTS: Final = MAX_DEPTH - 3
# Up to this many, repeated attributes are found faster by comparing than with a dict.
_FEW_ATTRIBUTES: Final = 16

# The names that become characters, with or without a semicolon.
_BASIC: Final = {b"amp": "&", b"lt": "<", b"gt": ">", b"quot": '"', b"apos": "'"}
_DECLARATION_WORD: Final = re.compile(r""""([^"]*)"?|'([^']*)'?|([^\s"']+)""")
_QUALIFIED: Final = re.compile(r"(?!xml:|xmlns:)[a-z][a-z0-9]*:([a-z][^:]*)")


def render_xexp(tree: Tree) -> list[object]:
    return _XexpLists(tree).render()


def special_node(tree: Tree, node: i64) -> list[str]:
    """A comment, declaration or processing instruction."""
    kind = tree.kind(node)
    text = verbatim(tree.source, tree.start(node), tree.end(node))
    if kind == COMMENT:
        return ["*COMMENT*", text]
    if kind == DECLARATION:
        words = ["".join(parts) for parts in _DECLARATION_WORD.findall(text)]
        return ["*DECL*", words[0].upper(), *words[1:]]
    target_and_data = text.removesuffix("?").split(None, 1)
    return ["*PI*", *target_and_data, "", ""][:3]


def xexp_attributes(attributes: dict[str, str | None]) -> dict[str, str | None]:
    """Attributes under the names that they have in an xexp."""
    renamed: dict[str, str | None] = {}
    for name, value in attributes.items():
        short = _attribute_name(name)
        if short == name or (short not in attributes and short not in renamed):
            renamed[short] = value
        elif ":" in name:  # `<a href xlink:href>` keeps both
            renamed[name] = value
    return renamed


def _attribute_name(name: str) -> str:
    if name in ("@", "&") or (name.startswith("*") and name.endswith("*")):
        return "_" + name
    qualified = _QUALIFIED.fullmatch(name) if ":" in name else None
    return qualified[1] if qualified else name


class XexpWalk:
    """Decides what an xexp holds. A subclass writes it down, merging strings that touch."""

    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.source: Final = tree.source
        self.attributes: Final = Attributes(tree)
        self.unknown_names: Final = [local_name(name) for name in tree.names.unknown]
        self.recent_names: Final = RecentStrings(tree.source)
        self.element_names: Final = [""] * _FEW_ATTRIBUTES  # of the attributes so far

    def open_element(self, kind: i64) -> i64:
        """Gives a mark of where the list starts."""
        raise NotImplementedError

    def open_attributes(self) -> i64:
        raise NotImplementedError

    def close_list(self, mark: i64) -> None:
        raise NotImplementedError

    def drop_list(self, mark: i64) -> None:
        raise NotImplementedError

    def add_attribute(self, name: str) -> None:
        """The one that `attributes` is at."""
        raise NotImplementedError

    def add_plain_start(self, start: i64, end: i64) -> i64:
        """As much of a span of text as can be copied as it is. Gives where that ends."""
        raise NotImplementedError

    def add_string(self, text: str) -> None:
        raise NotImplementedError

    def add_list(self, node: object) -> None:
        raise NotImplementedError

    def walk(self) -> None:
        tree = self.tree
        # For each open element: its mark, and where its nodes end.
        marks, ends = vec[i64]([0] * MAX_DEPTH), vec[i64]([tree.size] * MAX_DEPTH)
        depth: i64 = 0
        for node in range(1, tree.size):
            kind = tree.kind(node)
            # At the cap, an element ends its parent and follows it as a sibling.
            while node >= ends[depth] or (depth == _MAX_OPEN_ELEMENTS and kind >= FIRST_TAG):
                self.close_list(marks[depth])
                depth -= 1
            if kind >= FIRST_TAG:
                depth += 1
                marks[depth], ends[depth] = self.open_element(kind), tree.after(node)
                if tree.marks(node) & HAS_ATTRIBUTES:
                    self.attribute_list(node)
            elif kind == LITERAL:
                self.literal(tree.start(node), tree.end(node))
            elif kind < LITERAL:
                self.text(tree.start(node), tree.end(node))
            else:
                self.add_list(special_node(tree, node))
        for level in range(depth, 0, -1):
            self.close_list(marks[level])

    def element_name(self, kind: i64) -> str:
        return NAMES[kind] if kind < KNOWN else self.unknown_names[kind - KNOWN]

    def attribute_list(self, element: i64) -> None:
        attributes, mark = self.attributes, self.open_attributes()
        attributes.visit(element)
        count: i64 = 0
        while attributes.advance():
            name = self.attribute_name()
            if not name or self.may_repeat(name, count):
                self.drop_list(mark)
                renamed = xexp_attributes(attributes.all(element))
                self.add_list(["@", *([n] if v is None else [n, v] for n, v in renamed.items())])
                return
            self.element_names[count] = name
            count += 1
            self.add_attribute(name)
        self.close_list(mark)

    def may_repeat(self, name: str, count: i64) -> bool:
        return count == _FEW_ATTRIBUTES or any(self.element_names[n] == name for n in range(count))

    def attribute_name(self) -> str:
        """Nothing, if an xexp spells it differently."""
        start, end = self.attributes.name_start, self.attributes.name_end
        is_short = end - start <= LONGEST
        name = self.recent_names.get(start, end) if is_short else ""
        if name:
            return name
        name = self.attributes.name()
        if _attribute_name(name) != name:
            name = ""
        return self.recent_names.put(name) if is_short else name

    def literal(self, start: i64, end: i64) -> None:
        self.add_string(verbatim(self.source, start, end))

    def text(self, at: i64, end: i64) -> None:
        at = self.add_plain_start(at, end)
        while at < end:
            stop = find_byte_before(self.source, AMPERSAND, at, end)
            if stop > at:
                self.add_string(decode(normalised(self.source[at:stop], b"")))
            at = self.reference(stop, end) if stop < end else end

    def reference(self, at: i64, end: i64) -> i64:
        """Read what follows `&` as the manual does, and return where it ends."""
        source = self.source
        if byte_at(source, at + 1) == HASH:
            character, stop = numeric_reference(source, at, end)
            self.add_string(decode(character))
            return stop
        stop = name_end(source, at + 1, end)
        name = source[at + 1 : stop]
        if stop < end and source[stop] == SEMICOLON and is_letter(source[at + 1]):
            if name in _BASIC:
                self.add_string(_BASIC[name])
            else:
                self.add_list(["&", decode(name)])
            return stop + 1
        for basic, text in _BASIC.items():
            if name.startswith(basic):
                self.add_string(text)
                return at + 1 + len(basic)
        self.add_string("&")
        return at + 1


@final
class _XexpLists(XexpWalk):
    """The items of all open lists share one stack, so each list is made once, at its full size."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.latin1: Final = tree.source.decode("latin-1")  # an ASCII span is a slice of this
        self.recent_texts: Final = RecentStrings(tree.source)
        self.stack: Final[list[object]] = ["*TOP*"]
        self.top: i64 = 1
        self.strings: i64 = 0  # how many of the top items are strings, yet to be merged

    def render(self) -> list[object]:
        self.walk()
        self.merge_strings()
        return self.stack[: self.top]

    def open_element(self, kind: i64) -> i64:
        self.add_list(self.element_name(kind))
        return self.top - 1

    def open_attributes(self) -> i64:
        self.push("@")
        return self.top - 1

    def close_list(self, mark: i64) -> None:
        self.merge_strings()
        self.stack[mark] = self.stack[mark : self.top]
        self.top = mark + 1

    def drop_list(self, mark: i64) -> None:
        self.top = mark

    def add_attribute(self, name: str) -> None:
        attributes = self.attributes
        if attributes.has_value():
            plain = self.plain_string(attributes.value_start, attributes.value_end)
            self.push([name, plain or attributes.value()])
        else:
            self.push([name])

    def add_plain_start(self, start: i64, end: i64) -> i64:
        plain = self.plain_string(start, end)
        self.add_string(plain)
        return end if plain else start

    def add_string(self, text: str) -> None:
        if text:
            self.push(text)
            self.strings += 1

    def add_list(self, node: object) -> None:
        self.merge_strings()
        self.push(node)

    def push(self, item: object) -> None:
        if self.top == len(self.stack):
            self.stack.append(item)
        else:
            self.stack[self.top] = item
        self.top += 1

    def merge_strings(self) -> None:
        if self.strings > 1:
            first = self.top - self.strings
            self.stack[first] = "".join(cast(list[str], self.stack[first : self.top]))
            self.top = first + 1
        self.strings = 0

    def plain_string(self, start: i64, end: i64) -> str:
        """A span of ASCII that needs no change, or else nothing."""
        if start == end:
            return ""
        if end - start > LONGEST:
            return self.latin1[start:end] if _is_plain(self.source, start, end) else ""
        return self.recent_texts.get(start, end) or self.recent_texts.put(
            self.latin1[start:end] if _is_plain(self.source, start, end) else ""
        )


def _is_plain(source: bytes, at: i64, end: i64) -> bool:
    while at < end:
        word = word_at(source, at)
        near = near_equal(word, AMPERSAND) | near_equal(word, RETURN) | near_below(word, 1)
        stops = (near | word) & HIGH_BITS
        if stops:
            return at + first_hit(stops) >= end
        at += WORD
    return True
