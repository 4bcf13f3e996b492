"""The blocks that a page's head points at: its headline, and the source of its description."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ...parser.references import unescaped
from ...parser.tags import TEXT, tag_id
from .columns import total
from .page import Page

NONE: Final = -1
_META: Final = tag_id("meta")
_TITLE: Final = tag_id("title")
_QUOTED_BYTES: Final = 32
_LONGEST_TITLE: Final = 400


def read_head(page: Page) -> dict[str, str]:
    """The `title`, `description` and `og:type` that come before the page's first text."""
    layout = page.blocks.layout
    tree = layout.tree
    found: dict[str, str] = {}
    for node in range(1, page.blocks.first_node[0]):
        kind = tree.kind(node)
        if kind == _META:
            name = layout.attributes.get(node, b"name") or layout.attributes.get(node, b"property")
            if name in ("description", "og:description", "og:type"):
                content = layout.attributes.get(node, b"content") or ""
                found.setdefault(name.replace("og:desc", "desc"), content)
        elif kind == TEXT and tree.kind(tree.parent(node)) == _TITLE:
            title = unescaped(tree.source, tree.start(node), tree.end(node), False)
            found.setdefault("title", " ".join(title[:_LONGEST_TITLE].split()))
    return found


def headline(page: Page, title: str) -> i64:
    """The heading that the title repeats, else the first `h1`."""
    utf8 = title.encode().lower()
    best: i64 = NONE
    best_score: i64 = 0
    for block in range(page.count):
        level = page.level[block]
        if level and page.size[block] > 2:
            score: i64 = 20 if level == 1 else 0
            if level <= 3 and page.blocks.text_of(block).strip().lower()[:_QUOTED_BYTES] in utf8:
                score += min(page.size[block], i64(_QUOTED_BYTES))
            if score > best_score:
                best, best_score = block, score
    return best


def described(page: Page, description: str) -> i64:
    """The first block that holds the description's opening words."""
    opening = description.strip().encode()[:_QUOTED_BYTES]
    if len(opening) == _QUOTED_BYTES:
        position: i64 = page.blocks.text.find(opening)
        for block in range(page.count):
            if position >= 0 and position < page.blocks.end[block]:
                return block
    return NONE


def middle(weights: vec[i64]) -> i64:
    """The block at which half of the weight has passed."""
    remaining = total(weights) // 2
    for block in range(i64(len(weights))):
        remaining -= weights[block]
        if remaining < 0:
            return block
    return NONE
