"""The directives of a page's `<meta name="robots">` tags."""

import re
from typing import Final

from ..parser.attributes import Attributes
from ..parser.tags import tag_id
from ..parser.tree import Tree

_META: Final = tag_id("meta")
_DIRECTIVE: Final = re.compile(r"unavailable_after[^,;]*|[^ ,;]+")


def read_robots(tree: Tree) -> list[str]:
    attributes = Attributes(tree)
    found: list[str] = []
    for node in range(1, tree.size):
        if tree.kind(node) != _META or not attributes.seek(node, b"name"):
            continue
        if attributes.value().strip().lower() == "robots":
            content = " ".join((attributes.get(node, b"content") or "").lower().split())
            for directive in _DIRECTIVE.findall(content.replace(" :", ":").replace(": ", ":")):
                found += ["noindex", "nofollow"] if directive == "none" else [directive.strip()]
    return list(dict.fromkeys(found))
