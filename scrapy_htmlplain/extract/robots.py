"""The directives of a page's `<meta name="robots">` tags."""

import re
from typing import Final

from ..parser.attributes import Attributes
from ..parser.tags import tag_id
from ..parser.tree import Tree

_META: Final = tag_id("meta")
# A date may hold a comma: "unavailable_after: Friday, 25-Jun-10 15:00:00 GMT, nofollow".
_DIRECTIVE: Final = re.compile(r"unavailable_after(?:[^,;]|, ?(?=\d))*+|[^ ,;]+")


def read_robots(tree: Tree, agent: str | None = None) -> list[str]:
    """What the page says to every crawler, and to the one called `agent`."""
    names = ("robots", (agent or "robots").lower())
    attributes = Attributes(tree)
    found: list[str] = []
    for node in range(1, tree.size):
        if tree.kind(node) != _META or not attributes.seek(node, b"name"):
            continue
        if attributes.value().strip().lower() in names:
            found += split_directives(attributes.get(node, b"content") or "")
    return list(dict.fromkeys(found))


def split_directives(content: str) -> list[str]:
    content = " ".join(content.lower().split()).replace(" :", ":").replace(": ", ":")
    found: list[str] = []
    for directive in _DIRECTIVE.findall(content):
        found += ["noindex", "nofollow"] if directive == "none" else [directive.strip()]
    return found
