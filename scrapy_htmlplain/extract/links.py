"""Every `a` and `area` link, hidden ones too, since a crawler follows them."""

from typing import Any, Final

from mypy_extensions import i64

from ..parser.tags import tag_id
from ..parser.tree import Tree
from ..parser.urls import UrlResolver
from .element_text import ElementText

_A: Final = tag_id("a")
_AREA: Final = tag_id("area")


def read_links(tree: Tree, resolver: UrlResolver) -> list[dict[str, Any]]:
    labels = ElementText(tree)
    attributes = labels.layout.attributes
    links: list[dict[str, Any]] = []
    for node in range(1, tree.size):
        if tree.kind(node) != _A and tree.kind(node) != _AREA:
            continue
        href: str | None = None
        rel: list[str] | None = None
        attributes.visit(node)
        while attributes.advance():
            if href is None and attributes.is_named(b"href"):
                href = attributes.value()
            elif rel is None and attributes.is_named(b"rel"):
                rel = attributes.value().lower().replace(",", " ").split()
        url = None if href is None else resolver.resolve(href)
        if url is not None:
            text = labels.between(node + 1, _text_end(tree, node))
            links.append({"url": url, "text": text, "rel": rel or []})
    return links


def _text_end(tree: Tree, link: i64) -> i64:
    """An unclosed link can hold the later ones; each word belongs to one link only."""
    node = link + 1
    while node < tree.after(link) and tree.kind(node) != _A:
        node += 1
    return node
