"""The headings that could be a page's headline, and their words."""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.content_model import heading_level
from ...parser.tags import FIRST_TAG, TEXT, flags_of, tag_id, tag_table
from . import hints
from .page import PageFacts
from .wording import LONGEST_TEXT

_H1: Final = tag_id("h1")
_A: Final = tag_id("a")
_BUTTON: Final = tag_id("button")
_SETS_APART: Final = tag_table({1: "a br div p small span"})
_MOST_HEADINGS: Final = 12  # of `h1`, and of the lower ranks
_LEAD_REACH: Final = 150  # nodes from a headline to its text
_MOST_NODES: Final = 200  # a longer heading was left unclosed
_HOME: Final = re.compile(r"(?:(?:https?:)?//[^/]+/?|/|(?:\.\./)+)(?:index\.\w+)?|index\.\w+")
_OPENING_QUOTES: Final = "\"'“„‘«»¿¡「《"


@final
class Heading:
    def __init__(self, page: PageFacts, node: i64, text: str, leads_text: bool) -> None:
        self.node: Final = node
        self.text: Final = text
        self.leads_text: Final = leads_text
        self.is_h1: Final = page.tree.kind(node) == _H1
        self.is_marked_as_title: Final = page.hints.of(node) & hints.TITLE != 0


def read_headings(page: PageFacts) -> list[Heading]:
    """The `h1` come first. One that links to the home page is noted as a name of the site."""
    tree = page.tree
    top = [node for node in page.declared.headings if tree.kind(node) == _H1]
    lower = [node for node in page.declared.headings if tree.kind(node) != _H1]
    found: list[Heading] = []
    leading = _leading_heading(page)
    nodes = top[:_MOST_HEADINGS] + lower[:_MOST_HEADINGS] + ([leading] if leading else [])
    for node in dict.fromkeys(nodes):
        text = _text(page, node) if tree.after(node) - node <= _MOST_NODES else ""
        if text and _links_home(page, node):
            page.site.add(text)
        if text and len(text) < LONGEST_TEXT and "{{" not in text:
            found.append(Heading(page, node, text, node == leading))
    return found


def _leading_heading(page: PageFacts) -> int:
    """Of those shortly before the page's text, the last of the highest rank; or 0."""
    start = int(page.text_start)
    near = [node for node in page.declared.headings if start - _LEAD_REACH <= node < start]
    near = [node for node in near if not _links_home(page, node)]
    return min(reversed(near), key=lambda node: heading_level(page.tree.kind(node)), default=0)


def _text(page: PageFacts, heading: i64) -> str:
    """A button after the words, such as "Copy link", is not part of them."""
    for node in range(heading + 1, page.tree.after(heading)):
        if page.tree.kind(node) == _BUTTON:
            return page.labels.between(heading + 1, node) or page.labels.of(heading)
    return page.labels.of(heading)


def _links_home(page: PageFacts, heading: i64) -> bool:
    tree = page.tree
    for node in [tree.parent(heading), *range(heading + 1, tree.after(heading))]:
        if tree.kind(node) == _A:
            return _HOME.fullmatch(page.attributes.get(node, b"href") or "") is not None
    return False


def main_part(page: PageFacts, heading: i64, whole: str) -> str:
    """`<h1><span>Weather</span> The flood</h1>`: the heading less its kicker or badge, or empty."""
    tree = page.tree
    texts = [node for node in range(heading, tree.after(heading)) if tree.kind(node) == TEXT]
    if len(texts) < 2:
        return ""
    box = tree.parent(texts[0])
    while tree.after(box) <= texts[-1]:
        box = tree.parent(box)
    parts: list[str] = []
    start = node = box + 1
    while node < tree.after(box):
        if tree.kind(node) >= FIRST_TAG and flags_of(_SETS_APART, tree.kind(node)):
            parts += [page.labels.between(start, node), page.labels.of(node)]
            start = tree.after(node)
        node = tree.after(node)
    parts.append(page.labels.between(start, node))
    longest = max(parts, key=len)
    return longest if _stands_alone(longest, whole) else ""


def _stands_alone(part: str, whole: str) -> bool:
    """Not so if it is the lesser half, goes on from the rest, or only lacks a section's number."""
    rest = whole.removeprefix(part) if whole.startswith(part) else whole.removesuffix(part)
    if rest == whole or len(rest) >= len(part) or not any(map(str.isalpha, rest)):
        return False
    return part[0] in _OPENING_QUOTES or (part[0].isalnum() and not part[0].islower())
