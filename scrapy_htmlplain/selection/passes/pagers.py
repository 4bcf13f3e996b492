"""A *pager* is a line such as "Next: Tides, Up: Weather", whose links say that they turn pages."""

from typing import Final

from mypy_extensions import i64

from ...parser.tags import tag_id
from ..model.arrays import span
from .choice import BlockChoice

_A: Final = tag_id("a")
_RELATIONS: Final = frozenset(["next", "prev", "previous", "up", "contents", "index"])
_FEWEST_LINKS: Final = 2
_MOST_LINKS: Final = 6
_LONGEST_LABEL: Final = 12  # bytes of other text for each link


def drop_pagers(choice: BlockChoice) -> None:
    for block in range(choice.page.blocks):
        if choice.kept[block] and not choice.page.level[block] and _is_pager(choice, block):
            choice.kept[block] = 0


def _is_pager(choice: BlockChoice, block: i64) -> bool:
    """Every link must have such a `rel`, and the other words must be too few for a sentence."""
    parts = choice.page.parts
    layout, linked = parts.layout, span(parts.linked, block, block + 1)
    unlinked = choice.page.size[block] - linked
    if not linked or unlinked > _MOST_LINKS * _LONGEST_LABEL:
        return False
    tree, first = layout.tree, parts.first_node[block]
    if tree.kind(tree.parent(first)) == _A:
        first = tree.parent(first)
    links: i64 = 0
    for node in range(first, parts.end_node[block]):
        if tree.kind(node) == _A:
            if _RELATIONS.isdisjoint(layout.attribute(node, b"rel").lower().split()):
                return False
            links += 1
    return links >= _FEWEST_LINKS and unlinked <= links * _LONGEST_LABEL
