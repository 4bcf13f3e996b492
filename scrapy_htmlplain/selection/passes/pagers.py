"""A *pager* is a line such as "Next: Tides, Up: Weather", whose links say that they turn pages."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ...parser.tags import tag_id
from ..model.arrays import span
from .choice import BlockChoice

_A: Final = tag_id("a")
_RELATIONS: Final = frozenset(["next", "prev", "previous", "up", "contents", "index"])
_FEWEST_LINKS: Final = 2
_MOST_LINKS: Final = 6
_LONGEST_LABEL: Final = 12  # bytes of other text for each link


def drop_pagers(choice: BlockChoice) -> None:
    """A pager is often repeated at the foot of its page, without the `rel`s."""
    page = choice.page
    is_pager = vec[u8]([0] * page.blocks)
    for block in range(page.blocks):
        if is_pager[page.wording.first_copy[block]] or _is_pager(choice, block):
            is_pager[block], choice.kept[block] = 1, 0


def _is_pager(choice: BlockChoice, block: i64) -> bool:
    """Every link must have such a `rel`, and the other words must be too few for a sentence."""
    parts = choice.page.parts
    layout, linked = parts.layout, span(parts.linked, block, block + 1)
    unlinked = choice.page.size[block] - linked
    if not linked or choice.page.level[block] or unlinked > _MOST_LINKS * _LONGEST_LABEL:
        return False
    tree, first = layout.tree, parts.first_node[block]
    if tree.kind(tree.parent(first)) == _A:
        first = tree.parent(first)
    if parts.end_node[block] - first < 2 * _FEWEST_LINKS:  # a link and its text are two nodes
        return False
    links: i64 = 0
    for node in range(first, parts.end_node[block]):
        if tree.kind(node) == _A:
            if _RELATIONS.isdisjoint(layout.attribute(node, b"rel").lower().split()):
                return False
            links += 1
    return links >= _FEWEST_LINKS and unlinked <= links * _LONGEST_LABEL
