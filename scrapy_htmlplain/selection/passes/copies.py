"""A text that stands twice counts once. One that recurs under new headings is meant to."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..model.vocabulary import kind_bits
from .choice import BlockChoice, kept_sizes

_QUOTE: Final[i64] = kind_bits("quote")
_SHORTEST_COPY: Final = 60
_MOST_COPIED_SHARE: Final = 0.25


def settle_copies(choice: BlockChoice) -> None:
    """A page may repeat much of itself for phones or a carousel, under the same headings or none.

    A plan repeats a paragraph under each day, and each day has a heading or a label of its own.
    """
    page, kept, first_copy = choice.page, choice.kept, choice.page.wording.first_copy
    copies = vec[i64]([0] * page.blocks)
    new_label: i64 = -1  # the last short block so far that is no copy, and leads some text
    for block in range(page.blocks):
        original = first_copy[block]
        if original == block:
            if _is_label(choice, block):
                new_label = block
        elif kept[original] and page.size[block] >= _SHORTEST_COPY:
            if new_label <= original and not page.kinds_of(block) & _QUOTE:
                copies[block] = kept[block]
            elif _recurs(choice, block, original, new_label):
                kept[block] = 1
    copied, in_all = kept_sizes(page, copies)[page.blocks], choice.kept_sizes()[page.blocks]
    if float(copied) > float(in_all) * _MOST_COPIED_SHARE:
        for block in range(page.blocks):
            kept[block] -= copies[block]


def _is_label(choice: BlockChoice, block: i64) -> bool:
    if not choice.region.holds(block) or choice.is_linked(block):
        return False
    is_short = choice.page.size[block] < _SHORTEST_COPY
    return choice.page.level[block] != 0 or (is_short and choice.kept[block] == 1)


def _recurs(choice: BlockChoice, block: i64, original: i64, label: i64) -> bool:
    """Whether a copy is marked up as its original is, in a section that has a heading."""
    page = choice.page
    is_alike = page.template[block] == page.template[original]
    return is_alike and label > original and page.level[label] != 0 and choice.region.holds(block)
