"""The directives of a page's `<meta name="robots">` tags and `X-Robots-Tag` headers."""

import re
from collections.abc import Iterable
from typing import Final

from ..parser.attributes import Attributes
from ..parser.tags import tag_id
from ..parser.tree import Tree

_META: Final = tag_id("meta")
# A date may hold a comma: "unavailable_after: Friday, 25-Jun-10 15:00:00 GMT, nofollow".
_DIRECTIVE: Final = re.compile(r"unavailable_after(?:[^,;]|, ?(?=\d))*+|[^ ,;]+")
# In "noarchive, googlebot: noindex, nofollow", a name holds until the next one.
_ADDRESSEE: Final = re.compile(r"(?:^|,)\s*+(?!max-|unavailable_after)([a-z][\w.-]*+|\*)\s*+:")


def read_robots(tree: Tree, agent: str | None = None) -> list[str]:
    """What the page says to every crawler, and to the one called `agent`."""
    contents = meta_contents(tree, ("robots", (agent or "robots").lower()))
    return list(dict.fromkeys([one for content in contents for one in split_directives(content)]))


def header_directives(values: Iterable[str], agent: str | None = None) -> list[str]:
    """What `X-Robots-Tag` headers say to every crawler, and to the one called `agent`."""
    names = ("*", "robots", (agent or "*").lower())
    found: list[str] = []
    for value in values:
        parts = ["*", *_ADDRESSEE.split(value.lower())]
        for name, content in zip(parts[::2], parts[1::2], strict=True):
            if name in names:
                found += split_directives(content)
    return list(dict.fromkeys(found))


def meta_contents(tree: Tree, names: tuple[str, ...]) -> list[str]:
    """The content of each `meta` tag that has one of these lower-case names."""
    attributes = Attributes(tree)
    contents: list[str] = []
    for node in range(1, tree.size):
        if tree.kind(node) != _META or not attributes.seek(node, b"name"):
            continue
        if attributes.value().strip().lower() in names:
            contents.append(attributes.get(node, b"content") or "")
    return contents


def split_directives(content: str) -> list[str]:
    content = " ".join(content.lower().split()).replace(" :", ":").replace(": ", ":")
    found: list[str] = []
    for directive in _DIRECTIVE.findall(content):
        found += ["noindex", "nofollow"] if directive == "none" else [directive.strip()]
    return found
