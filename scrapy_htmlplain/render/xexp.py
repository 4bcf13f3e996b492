"""The tree as an xexp: nested lists and strings. `docs/xexp.md` defines the format."""

import gc
import re
from sys import intern
from typing import Final, cast, final

from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.references import decode, name_end, normalised, numeric_reference, verbatim
from ..parser.scanning import AMPERSAND, HASH, SEMICOLON, byte_at, find_byte_before, is_letter
from ..parser.tags import COMMENT, DECLARATION, FIRST_TAG, KNOWN, LITERAL, NAMES, local_name
from ..parser.tree import HAS_ATTRIBUTES, Tree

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
    # Thousands of new lists would start many collections, none of which could free anything.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _XexpRenderer(tree).render()
    finally:
        if collecting:
            gc.enable()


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


@final
class _XexpRenderer:
    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.attributes: Final = Attributes(tree)
        self.unknown_names: Final = [local_name(name) for name in tree.names.unknown]
        # Attribute names by their spelling; empty for one that an xexp spells differently.
        self.attribute_names: Final[dict[bytes, str]] = {}
        self.children: list[object] = ["*TOP*"]
        self.strings: i64 = 0  # how many of the last children are strings, yet to be merged

    def render(self) -> list[object]:
        tree = self.tree
        top = self.children
        outer: list[list[object]] = []
        current: i64 = 0
        depth: i64 = 0
        for node in range(1, tree.size):
            while node >= tree.after(current):
                current = tree.parent(current)
                depth -= 1
                self.move_to(outer.pop() if depth < _MAX_OPEN_ELEMENTS else outer[-1])
            kind = tree.kind(node)
            if kind >= FIRST_TAG:
                if depth < _MAX_OPEN_ELEMENTS:
                    outer.append(self.children)
                element = self.element(node, kind)
                self.move_to(element)
                outer[-1].append(element)
                current = node
                depth += 1
            elif kind == LITERAL:
                self.add_string(verbatim(tree.source, tree.start(node), tree.end(node)))
            elif kind < LITERAL:
                self.text(tree.start(node), tree.end(node))
            else:
                self.add_list(special_node(tree, node))
        self.merge_strings()
        return top

    def move_to(self, children: list[object]) -> None:
        if children is not self.children:
            self.merge_strings()
            self.children = children

    def add_string(self, text: str) -> None:
        if text:
            self.children.append(text)
            self.strings += 1

    def add_list(self, node: list[str]) -> None:
        self.merge_strings()
        self.children.append(node)

    def merge_strings(self) -> None:
        if self.strings > 1:
            last = slice(-self.strings, None)
            self.children[last] = ["".join(cast(list[str], self.children[last]))]
        self.strings = 0

    def element(self, node: i64, tag: i64) -> list[object]:
        name = NAMES[tag] if tag < KNOWN else self.unknown_names[tag - KNOWN]
        if self.tree.marks(node) & HAS_ATTRIBUTES:
            return [name, self.attribute_list(node)]
        return [name]

    def attribute_list(self, element: i64) -> list[object]:
        attributes = self.attributes
        entries: list[object] = ["@"]
        attributes.visit(element)
        while attributes.advance():
            name = self.attribute_name()
            if not name or len(entries) > _FEW_ATTRIBUTES or _has_entry(entries, name):
                renamed = xexp_attributes(attributes.all(element))
                return ["@", *([n] if v is None else [n, v] for n, v in renamed.items())]
            entries.append([name, attributes.value()] if attributes.has_value() else [name])
        return entries

    def attribute_name(self) -> str:
        attributes = self.attributes
        spelling = attributes.source[attributes.name_start : attributes.name_end]
        name = self.attribute_names.get(spelling)
        if name is None:
            name = attributes.name()
            name = self.attribute_names[spelling] = (
                intern(name) if _attribute_name(name) == name else ""
            )
        return name

    def text(self, at: i64, end: i64) -> None:
        source = self.tree.source
        while at < end:
            stop = find_byte_before(source, AMPERSAND, at, end)
            if stop > at:
                self.add_string(decode(normalised(source[at:stop], b"")))
            at = self.reference(stop, end) if stop < end else end

    def reference(self, at: i64, end: i64) -> i64:
        """Read what follows `&` as the manual does, and return where it ends."""
        source = self.tree.source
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


def _has_entry(entries: list[object], name: str) -> bool:
    for index in range(1, i64(len(entries))):
        if cast(list[object], entries[index])[0] is name:  # names are interned
            return True
    return False
