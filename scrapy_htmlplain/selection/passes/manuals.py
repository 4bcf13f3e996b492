"""A manual is read from its start to its end, so it has no holes."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..model.landmarks import NONE
from ..model.vocabulary import FURNITURE, kind_bits
from .choice import POSSIBLE, BlockChoice

_MAIN: Final[i64] = kind_bits("main")
_FOOTNOTES: Final[i64] = kind_bits("footnotes")
_UNLIKELY: Final = 200  # a chance
_MOST_PREAMBLE_BLOCKS: Final = 6  # between a manual's headline and its region's start


def keep_manual_whole(choice: BlockChoice) -> None:
    """All is kept from a manual's first likely block to its last, but for its menus."""
    page, kept = choice.page, choice.kept
    box = _manual_box(choice)
    for block in range(page.blocks):
        if not choice.region.holds(block) and choice.is_linked(block):
            kept[block] = 0  # a table of contents beside the region
    first = _manual_start(choice, page.parts.box_first[box], page.parts.box_end[box])
    end = _manual_end(choice, page.parts.box_end[box])
    for block in range(first, end):
        is_menu = choice.own_kinds(block) & FURNITURE != 0 and choice.is_linked(block)
        if page.level[block] or not is_menu or choice.chances[block] > _UNLIKELY:
            kept[block] = 1


def _manual_box(choice: BlockChoice) -> i64:
    """The region, or the `main` element around it. A section of bare signatures looks unlikely."""
    page, box = choice.page, choice.region.box
    while page.kinds[page.outer[box]] & _MAIN and box:
        box = page.outer[box]
    return box


def _manual_start(choice: BlockChoice, first: i64, end: i64) -> i64:
    page, kept = choice.page, choice.kept
    headline = page.landmarks.headline
    is_near = headline != NONE and abs(first - headline) <= _MOST_PREAMBLE_BLOCKS
    has_links = is_near and any(choice.is_linked(block) for block in range(headline, first))
    if is_near and not has_links and not any(page.level[block] for block in range(first, headline)):
        first = headline
    while first and (kept[first - 1] or choice.is_heading(first - 1)):
        first -= 1
    while first < end and not kept[first]:
        if choice.is_heading(first) and not choice.own_kinds(first) & FURNITURE:
            break
        first += 1
    return first


def _manual_end(choice: BlockChoice, end: i64) -> i64:
    page, kept = choice.page, choice.kept
    while end < page.blocks and (kept[end] or page.kinds_of(end) & _FOOTNOTES):
        end += 1
    is_used = vec[u8]([0] * page.blocks)  # by template
    for block in range(page.blocks):
        is_used[page.template[block]] |= u8(kept[block])
    while end and not is_used[page.template[end - 1]] and choice.chances[end - 1] < POSSIBLE:
        if page.kinds_of(end - 1) & _FOOTNOTES:
            break
        end -= 1
    return end
