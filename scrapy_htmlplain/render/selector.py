"""The tree as lxml elements under a parsel Selector, with the names that the xexp uses.

libxml2 reads XML much faster than elements can be made one by one, and unlike its HTML parser it
repairs nothing. So the tree goes through XML, and what that can't carry is set afterwards.
"""

import re
from typing import Any, Final

from lxml import etree
from lxml.html import HTMLParser
from mypy_extensions import i64
from parsel import Selector

from ..parser.attributes import Attributes
from ..parser.references import verbatim
from ..parser.tags import local_name
from ..parser.tree import Tree
from .selector_xml import XmlWriter, xml_text
from .xexp import xexp_attributes

_NOT_IN_NAME: Final = re.compile("[&<>/\"'{\ufffe\uffff]")
# libxml2 walks an element's attributes to add one, which makes very many of them quadratic.
_MAX_ATTRIBUTES: Final = 1000


def render_selector(tree: Tree) -> Selector:
    writer = XmlWriter(tree, False)
    try:
        parsed = _parse(writer.write())
    except etree.XMLSyntaxError:  # bytes that are no UTF-8, or characters that XML forbids
        writer = XmlWriter(tree, True)
        parsed = _parse(writer.write())
    made = list(parsed.iter()) if writer.unfinished or writer.misnamed else []
    # Only an HTML document takes any name, and finds elements by `id()`.
    root: Any = HTMLParser().makeelement("html")
    root.text = parsed.text
    root.extend(parsed)
    attributes = Attributes(tree)
    for index, node, written in writer.unfinished:
        if not tree.is_element(node):
            _set_text(made[index], verbatim(tree.source, tree.start(node), tree.end(node)))
        elif index:
            _set_attributes(made[index], attributes, node, written)
        elif not root.attrib:
            _set_attributes(root, attributes, node, 0)
    for index, node in writer.misnamed:
        made[index].tag = _NOT_IN_NAME.sub("_", local_name(tree.name(node)))
    return Selector(root=root, type="html")


def _parse(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(huge_tree=True, collect_ids=False))


def _set_text(element: Any, text: str) -> None:
    try:
        element.text = text
    except ValueError:
        element.text = xml_text(text)


def _set_attributes(element: Any, attributes: Attributes, node: i64, written: i64) -> None:
    for name, value in list(xexp_attributes(attributes.all(node)).items())[written:_MAX_ATTRIBUTES]:
        try:
            element.set(name.replace("{", "_"), value or "")  # `{` would start a namespace
        except ValueError:
            element.set(_NOT_IN_NAME.sub("_", name), xml_text(value or ""))
