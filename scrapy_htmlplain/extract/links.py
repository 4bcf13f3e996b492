"""Every `a` and `area` link, hidden ones too, since a crawler follows them."""

from typing import Any, Final

from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.references import unescaped
from ..parser.scanning import AMPERSAND, HASH, find_byte_before
from ..parser.tags import tag_id
from ..parser.tree import Tree
from ..parser.urls import UrlResolver
from .element_text import ElementText

_A: Final = tag_id("a")
_AREA: Final = tag_id("area")
_FRAME: Final = tag_id("frame")
_IFRAME: Final = tag_id("iframe")
_LINK: Final = tag_id("link")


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
                rel = _relations(attributes)
        url = None if href is None else resolver.resolve(href)
        if url is not None:
            text = labels.between(node + 1, _text_end(tree, node))
            links.append({"url": url, "text": text, "rel": rel or []})
    return links


def read_link_urls(tree: Tree, resolver: UrlResolver) -> tuple[list[str], list[str]]:
    """Where the links and frames lead, once each and without fragments.

    The second list has the URLs that only `nofollow` links lead to.
    """
    attributes = Attributes(tree)
    may_follow: dict[bytes, bool] = {}  # most links repeat one, and only need resolving once
    for node in range(1, tree.size):
        kind = tree.kind(node)
        if kind not in (_A, _AREA, _FRAME, _IFRAME):
            continue
        name = b"href" if kind in (_A, _AREA) else b"src"
        href: bytes | None = None
        rel: list[str] | None = None
        attributes.visit(node)
        while attributes.advance():
            if href is None and attributes.is_named(name):
                href = _up_to_fragment(attributes)
            elif rel is None and attributes.is_named(b"rel"):
                rel = _relations(attributes)
        if href is not None:
            may_follow[href] = rel is None or "nofollow" not in rel or may_follow.get(href, False)
    urls: dict[str, bool] = {}
    for reference, is_open in may_follow.items():
        url = resolver.resolve(unescaped(reference, 0, len(reference), True))
        if url is not None:
            url = url.partition("#")[0] if "#" in url else url
            urls[url] = is_open or urls.get(url, False)
    return [url for url in urls if urls[url]], [url for url in urls if not urls[url]]


def read_canonical(tree: Tree, resolver: UrlResolver) -> str | None:
    """The web address in the first `<link rel="canonical">`."""
    attributes = Attributes(tree)
    for node in range(1, tree.size):
        is_link = tree.kind(node) == _LINK and attributes.seek(node, b"rel")
        if is_link and "canonical" in _relations(attributes):
            return web_url(resolver, attributes.get(node, b"href") or "")
    return None


def web_url(resolver: UrlResolver, href: str) -> str | None:
    url = resolver.resolve(href) if href.strip() else None
    return url if url is not None and url.startswith(("http://", "https://")) else None


def _relations(rel: Attributes) -> list[str]:
    return rel.value().lower().replace(",", " ").split()


def _up_to_fragment(href: Attributes) -> bytes:
    """The value as written, through its `#`, unless that is part of a reference like `&#38;`."""
    source, start, end = href.source, href.value_start, href.value_end
    at = find_byte_before(source, HASH, start, end)
    return source[start : at + 1] if at < end and source[at - 1] != AMPERSAND else source[start:end]


def _text_end(tree: Tree, link: i64) -> i64:
    """An unclosed link can hold the later ones; each word belongs to one link only."""
    node = link + 1
    while node < tree.after(link) and tree.kind(node) != _A:
        node += 1
    return node
