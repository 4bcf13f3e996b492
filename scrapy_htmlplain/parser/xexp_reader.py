"""Builds a tree from an xexp, with exactly the xexp's nesting.

The tree's source is made up on the way: it holds the texts, and the attributes as markup.
"""

import re
import reprlib
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from .attributes import scan_tag
from .decoding import text_to_utf8
from .limits import check_size
from .references import escape_attribute, escape_text
from .scanning import skip_blanks
from .tags import BLANK, COMMENT, DECLARATION, INSTRUCTION, LITERAL, TEXT, TagNames
from .tree import CONVENTIONAL, Tree

_TAG_NAME: Final = re.compile(r"[A-Za-z][^\0- />]*")
_ATTRIBUTE_NAME: Final = re.compile(r"[^\0- />][^\0- />=]*")
_REFERENCE_NAME: Final = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_BARE_WORD: Final = re.compile(r"""[^\s"']+""")


def read_xexp(xexp: object) -> Tree:
    """Read a `*TOP*` list, or one node of one."""
    if not isinstance(xexp, list | tuple):
        raise TypeError(f"an xexp is a list, not {type(xexp).__name__}")
    return _XexpReader().read(_node(xexp))


def _malformed(expected: str, found: object) -> ValueError:
    return ValueError(f"malformed xexp: expected {expected}, found {reprlib.repr(found)}")


def _node(value: object) -> list[object]:
    if isinstance(value, tuple):
        value = list(value)
    if not isinstance(value, list) or not value or not isinstance(value[0], str):
        raise _malformed("a string, or a list that starts with a name", value)
    return value


def _strings(node: list[object], fewest: int, most: int) -> list[str]:
    """What follows a node's name, which must be strings."""
    strings = [item for item in node[1:] if isinstance(item, str)]
    if len(strings) != len(node) - 1 or not fewest <= len(strings) <= most:
        count = f"{fewest}" if fewest == most else f"{fewest} to {most}"
        raise _malformed(f"a name followed by {count} strings", node)
    return strings


def is_bare_word(index: int, word: str) -> bool:
    """In a doctype the keyword, the root's name and PUBLIC are bare; identifiers are quoted."""
    return index < 3 and _BARE_WORD.fullmatch(word) is not None


def _declaration(words: list[str]) -> str:
    return " ".join(
        word if is_bare_word(index, word) else f"'{word}'" if '"' in word else f'"{word}"'
        for index, word in enumerate(words)
    )


@final
class _XexpReader:
    def __init__(self) -> None:
        self.source: Final = BytesWriter()
        self.tree: Final = Tree(b"", TagNames(), 64)
        self.current: i64 = 0
        self.tags: Final[dict[str, int]] = {}
        self.attribute_names: Final[dict[str, bytes]] = {}

    def read(self, top: list[object]) -> Tree:
        children: list[object] = top if top[0] == "*TOP*" else ["*TOP*", top]
        index: i64 = 1
        outer: list[tuple[list[object], i64, int]] = []
        open_lists: set[int] = set()  # a list that holds itself would never end
        while index < len(children) or outer:
            if index == len(children):
                self.current = self.tree.close(self.current)
                children, index, identity = outer.pop()
                open_lists.remove(identity)
                continue
            child = children[index]
            index += 1
            if isinstance(child, str):
                self.text(child)
                continue
            node = _node(child)
            first_child = self.node(node)
            if first_child:
                identity = id(child)
                if identity in open_lists:
                    raise _malformed("a tree", "a list that holds itself")
                open_lists.add(identity)
                outer.append((children, index, identity))
                children, index = node, first_child
        self.tree.source = self.source.getvalue()
        return self.tree.finish(self.current)

    def node(self, node: list[object]) -> i64:
        """Add a node. For an element, open it and return the index of its first child."""
        name = str(node[0])
        if name == "&":
            entity = _strings(node, 1, 1)[0]
            if not _REFERENCE_NAME.fullmatch(entity):
                raise _malformed("the name of a character reference", entity)
            self.leaf(TEXT, f"&{entity};".encode())
        elif name == "*COMMENT*":
            self.leaf(COMMENT, text_to_utf8("".join(_strings(node, 0, 1))))
        elif name == "*PI*":
            self.leaf(INSTRUCTION, text_to_utf8(" ".join(_strings(node, 1, 2)) + "?"))
        elif name == "*DECL*":
            words = _strings(node, 1, len(node))
            if not words[0][:1].isalpha():
                raise _malformed("a keyword such as DOCTYPE", words[0])
            self.leaf(DECLARATION, text_to_utf8(_declaration(words)))
        else:
            return self.element(name, node)
        return 0

    def text(self, text: str) -> None:
        utf8 = text_to_utf8(text)
        if "\r" in text:  # came from `&#13;`, and must not be taken for a line end
            self.leaf(TEXT, text_to_utf8(escape_text(text)))
        elif utf8:
            self.leaf(BLANK if skip_blanks(utf8, 0) == len(utf8) else LITERAL, utf8)

    def leaf(self, kind: i64, content: bytes) -> None:
        start = self.write(content)
        self.tree.add(kind, start, start + len(content), CONVENTIONAL, self.current)

    def write(self, content: bytes) -> i64:
        start: i64 = len(self.source)
        check_size(start + len(content))
        self.source.write(content)
        self.source.write(b">")  # ends a tag, and keeps one span from running into the next
        return start

    def element(self, name: str, node: list[object]) -> i64:
        if name not in self.tags:
            if not _TAG_NAME.fullmatch(name):
                raise _malformed("an element's name", name)
            self.tags[name] = self.tree.names.add(text_to_utf8(name).lower().decode())
        first = node[1] if len(node) > 1 else ""
        has_attributes = not isinstance(first, str) and _node(first)[0] == "@"
        markup = self.attributes(_node(first)) if has_attributes else b""
        _end, marks, _self_closed = scan_tag(markup, 0)
        start = self.write(markup)
        self.current = self.tree.add_element(self.tags[name], start, marks, self.current)
        return 2 if has_attributes else 1

    def attributes(self, attributes: list[object]) -> bytes:
        markup = BytesWriter()
        for item in attributes[1:]:
            attribute = _node(item)
            name = str(attribute[0])
            if name not in self.attribute_names:
                if not _ATTRIBUTE_NAME.fullmatch(name):
                    raise _malformed("an attribute's name", name)
                self.attribute_names[name] = b"/" + text_to_utf8(name)
            markup.write(self.attribute_names[name])
            for value in _strings(attribute, 0, 1):
                markup.write(b'="')
                markup.write(text_to_utf8(escape_attribute(value)))
                markup.write(b'"')
        return markup.getvalue()
