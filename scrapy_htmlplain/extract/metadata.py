"""What a page says about itself."""

from typing import Any, Final

from ..parser.attributes import Attributes
from ..parser.tags import tag_id
from ..parser.tree import Tree
from ..parser.urls import UrlResolver
from .labels import Labels

_META: Final = tag_id("meta")
_TITLE: Final = tag_id("title")


def read_robots(tree: Tree) -> list[str]:
    attributes = Attributes(tree)
    found: list[str] = []
    for node in range(1, tree.size):
        if tree.kind(node) == _META and (attributes.get(node, b"name") or "").lower() == "robots":
            content = (attributes.get(node, b"content") or "").lower()
            for word in content.replace(",", " ").split():
                found += ["noindex", "nofollow"] if word == "none" else [word]
    return list(dict.fromkeys(found))


def read_title(tree: Tree, url: str | None) -> str | None:
    for node in range(1, tree.size):
        if tree.kind(node) == _TITLE:
            return Labels(tree).of(node) or None
    return None


def read_metadata(tree: Tree, url: str | None, resolver: UrlResolver) -> dict[str, Any]:
    unknown = dict.fromkeys(
        ["author", "published", "description", "language", "canonical", "site_name"]
    )
    return {"title": read_title(tree, url), **unknown, "robots": read_robots(tree)}
