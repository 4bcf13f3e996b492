"""A manual is read from its start to its end, so it has no holes."""

from typing import Final

from mypy_extensions import i64

from ..model.landmarks import NONE
from ..model.vocabulary import FURNITURE, kind_bits
from .choice import POSSIBLE, BlockChoice

_FOOTNOTES: Final[i64] = kind_bits("footnotes")
_UNLIKELY: Final = 200  # a chance
_MOST_PREAMBLE_BLOCKS: Final = 6  # between a manual's headline and its region's start


def keep_manual_whole(choice: BlockChoice) -> None:
    """All is kept from a manual's first likely block to its last, but for its menus."""
    page, kept = choice.page, choice.kept
    for block in range(page.blocks):
        if not choice.region.holds(block) and choice.is_linked(block):
            kept[block] = 0  # a table of contents beside the region
    first, end = _manual_start(choice), _manual_end(choice)
    for block in range(first, end):
        is_menu = choice.own_kinds(block) & FURNITURE != 0 and choice.is_linked(block)
        if page.level[block] or not is_menu or choice.chances[block] > _UNLIKELY:
            kept[block] = 1


def _manual_start(choice: BlockChoice) -> i64:
    page, kept = choice.page, choice.kept
    first, headline = choice.region.first, page.landmarks.headline
    is_near = headline != NONE and abs(first - headline) <= _MOST_PREAMBLE_BLOCKS
    if is_near and not any(choice.is_linked(block) for block in range(headline, first)):
        first = headline
    while first and (kept[first - 1] or choice.is_heading(first - 1)):
        first -= 1
    while first < choice.region.end and not kept[first]:
        if choice.is_heading(first) and not choice.own_kinds(first) & FURNITURE:
            break
        first += 1
    return first


def _manual_end(choice: BlockChoice) -> i64:
    page, kept = choice.page, choice.kept
    end = choice.region.end
    while end < page.blocks and (kept[end] or page.kinds_of(end) & _FOOTNOTES):
        end += 1
    while end and not kept[end - 1] and choice.chances[end - 1] < POSSIBLE:
        if page.kinds_of(end - 1) & _FOOTNOTES:
            break
        end -= 1
    return end
