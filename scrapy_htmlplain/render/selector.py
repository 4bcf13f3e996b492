"""The tree as lxml elements under a parsel Selector, with the names that the xexp uses."""

import re
from typing import Any, Final, final

from lxml import etree
from mypy_extensions import i64
from parsel import Selector

from ..parser.attributes import Attributes
from ..parser.references import unescaped, verbatim
from ..parser.tags import COMMENT, FIRST_TAG, KNOWN, LITERAL, NAMES, TEXT, local_name, tag_id
from ..parser.tree import HAS_ATTRIBUTES, Tree
from .xexp import xexp_attributes

_HTML: Final = tag_id("html")
_NOT_IN_XML: Final = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_NAME: Final = re.compile("[&<>/\"'{\ufffe\uffff]")
# libxml2 walks an element's attributes to add one, which makes very many of them quadratic.
_MAX_ATTRIBUTES: Final = 1000


def render_selector(tree: Tree) -> Selector:
    return Selector(root=_ElementBuilder(tree).build(), type="html")


def _xml_text(text: str) -> str:
    """lxml refuses these characters. They are rare, so this is only called once it has."""
    return _NOT_IN_XML.sub("", text.replace("\f", " "))


def _set_text(element: Any, place: str, text: str) -> None:
    try:
        setattr(element, place, text)
    except ValueError:
        setattr(element, place, _xml_text(text))


@final
class _ElementBuilder:
    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.attributes: Final = Attributes(tree)
        self.unknown_names: Final = [
            _NOT_IN_NAME.sub("_", local_name(name)) for name in tree.names.unknown
        ]
        self.root: Final[Any] = etree.HTMLParser().makeelement("html")
        self.open: Final[list[Any]] = [self.root]
        self.previous: Any = None  # the last child of the innermost open element
        self.texts: Final[list[str]] = []

    def build(self) -> Any:
        """As in parsel, the root is one `html` element, whatever stands around the page's own."""
        tree = self.tree
        current: i64 = 0
        for node in range(1, tree.size):
            current = self.close_before(node, current)
            kind = tree.kind(node)
            if kind >= FIRST_TAG:
                self.open_element(node)
                current = node
            elif kind == LITERAL:
                self.texts.append(verbatim(tree.source, tree.start(node), tree.end(node)))
            elif kind < LITERAL and (current or kind == TEXT or self.previous is not None):
                self.texts.append(unescaped(tree.source, tree.start(node), tree.end(node), False))
            elif kind == COMMENT:
                self.comment(verbatim(tree.source, tree.start(node), tree.end(node)))
        self.close_before(tree.size, current)
        self.flush()
        return self.root

    def is_root(self, element: i64) -> bool:
        return self.tree.kind(element) == _HTML and self.tree.parent(element) == 0

    def close_before(self, node: i64, current: i64) -> i64:
        while current and node >= self.tree.after(current):
            if not self.is_root(current):
                self.flush()
                self.previous = self.open.pop()
            current = self.tree.parent(current)
        return current

    def open_element(self, node: i64) -> None:
        attributes = self.attributes_of(node) if self.tree.marks(node) & HAS_ATTRIBUTES else {}
        if not self.is_root(node):
            self.flush()
            tag = self.tree.kind(node)
            name = NAMES[tag] if tag < KNOWN else self.unknown_names[tag - KNOWN]
            self.open.append(etree.SubElement(self.open[-1], name))
            self.previous = None
        elif self.root.attrib:
            return
        for name, value in attributes.items():
            self.set_attribute(name, value or "")

    def attributes_of(self, element: i64) -> dict[str, str | None]:
        found = xexp_attributes(self.attributes.all(element))
        return found if len(found) <= _MAX_ATTRIBUTES else dict([*found.items()][:_MAX_ATTRIBUTES])

    def set_attribute(self, name: str, value: str) -> None:
        element = self.open[-1]
        try:
            element.set(name.replace("{", "_"), value)  # `{` would start a namespace
        except ValueError:
            element.set(_NOT_IN_NAME.sub("_", name), _xml_text(value))

    def comment(self, text: str) -> None:
        self.flush()
        comment = etree.Comment()
        _set_text(comment, "text", text)  # the constructor refuses `--`
        self.open[-1].append(comment)
        self.previous = comment

    def flush(self) -> None:
        if not self.texts:
            return
        text = "".join(self.texts)
        self.texts.clear()
        if self.previous is None:
            _set_text(self.open[-1], "text", text)
        else:
            _set_text(self.previous, "tail", text)
