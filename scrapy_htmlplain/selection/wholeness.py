"""Mends a choice of blocks so that it reads as a document: no holes, no stray headings.

The sets that the model learns from disagree about headlines, captions and callouts, so what we take
for content is settled here. Chances are in thousandths.
"""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..parser.tags import flags_of, tag_table
from ..render.display import CODE_BLOCK
from .model.arrays import running_totals, span
from .model.landmarks import NONE
from .model.measured_page import MeasuredPage
from .model.scorer import Judgement
from .model.vocabulary import kind_bits
from .model.wording import COLON

_STRUCTURE: Final = 1
_ITEM: Final = 2
_ROLES: Final = tag_table({_STRUCTURE: "dl ol table ul", _ITEM: "caption dd dt li tr"})
_MOST_BLOCKS_TO_AN_ITEM: Final = 2  # lists of cards and tables that lay out a page have more
_LOWEST_LEVEL: Final = 6
_LINKED_PERCENT: Final = 90

_FURNITURE: Final[i64] = kind_bits(
    "adverts comments footer footers menus nav popups related sharing signups"
)
_MENUS: Final[i64] = kind_bits("footer footers menus nav popups sharing")
_NOT_INSETS: Final[i64] = _FURNITURE | kind_bits("bylines cards products")
_FIGURE: Final[i64] = kind_bits("captions figure")
_CALLOUTS: Final[i64] = kind_bits("callouts")
_FOOTNOTES: Final[i64] = kind_bits("footnotes")
_TITLES: Final[i64] = kind_bits("titles")
_UNSEEN: Final[i64] = kind_bits("unseen")
_PHOTO_CREDIT: Final = re.compile(
    r"©|(?i:\b(?:[fp]h?oto\w*|bild|image|credits?|фото) ?[:：])|\w ?/ ?[A-Z]\w+ [A-Z][\w .]+\)?\s*$"
    r"|\b(?:AFP|AP|EFE|EPA|Getty|(?i:dpa|imago|keystone|pexels|reuters|shutterstock|unsplash))\b"
)
_CREDIT_BYTES: Final = 80  # at the end of a caption
_MOST_FIGURE_BLOCKS: Final = 2  # more are a gallery or an embedded player

_MOST_PREAMBLE_BLOCKS: Final = 6  # between a manual's headline and its region's start

_SURE: Final = 850
_POSSIBLE: Final = 100


def kept_sizes(page: MeasuredPage, kept: vec[i64]) -> vec[i64]:
    """Running totals of the size that is kept."""
    return running_totals(vec[i64]([page.size[n] * kept[n] for n in range(page.blocks)]))


def keep_headline(page: MeasuredPage, kept: vec[i64]) -> None:
    headline = page.landmarks.headline
    if headline != NONE and _is_heading(page, headline) and not _is_linked(page, headline):
        kept[headline] = 1


def keep_manual_whole(page: MeasuredPage, judgement: Judgement, kept: vec[i64]) -> None:
    """All is kept from a manual's first likely block to its last, but links named as menus."""
    for block in range(page.blocks):
        if not judgement.region.holds(block) and _is_linked(page, block):
            kept[block] = 0  # a table of contents beside the region
    first, end = _manual_start(page, judgement, kept), _manual_end(page, judgement, kept)
    for block in range(first, end):
        is_menu = _own_kinds(page, judgement, block) & _MENUS != 0 and _is_linked(page, block)
        if page.level[block] or not is_menu:
            kept[block] = 1


def _manual_start(page: MeasuredPage, judgement: Judgement, kept: vec[i64]) -> i64:
    first, headline = judgement.region.first, page.landmarks.headline
    is_near = headline != NONE and abs(first - headline) <= _MOST_PREAMBLE_BLOCKS
    if is_near and not any(_is_linked(page, block) for block in range(headline, first)):
        first = headline
    while first and (kept[first - 1] or _is_heading(page, first - 1)):
        first -= 1
    while first < judgement.region.end and not kept[first]:
        if _is_heading(page, first) and not _own_kinds(page, judgement, first) & _FURNITURE:
            break
        first += 1
    return first


def _manual_end(page: MeasuredPage, judgement: Judgement, kept: vec[i64]) -> i64:
    end = judgement.region.end
    while end < page.blocks and (kept[end] or page.kinds_of(end) & _FOOTNOTES):
        end += 1
    while end and not kept[end - 1] and judgement.chances[end - 1] < _POSSIBLE:
        if page.kinds_of(end - 1) & _FOOTNOTES:
            break
        end -= 1
    return end


def keep_structures_whole(page: MeasuredPage, judgement: Judgement, kept: vec[i64]) -> None:
    """A list or table goes with most of its text, or with the text around it."""
    parts, tree = page.parts, page.parts.layout.tree
    sizes = kept_sizes(page, kept)
    items = vec[i64]([0] * parts.boxes)  # by box, the items anywhere inside
    for box in range(parts.boxes - 1, 0, -1):
        is_item = flags_of(_ROLES, tree.kind(parts.box_node[box])) == _ITEM
        items[parts.box_parent[box]] += items[box] + (1 if is_item else 0)
    settled: i64 = 0
    for box in range(1, parts.boxes):
        first, end = parts.box_first[box], parts.box_end[box]
        if first < settled or flags_of(_ROLES, tree.kind(parts.box_node[box])) != _STRUCTURE:
            continue
        if end - first <= _MOST_BLOCKS_TO_AN_ITEM * items[box]:
            settled = end
            keep = parts.sum_in(sizes, box) * 2 >= page.size_of(box)
            keep = keep or _belongs_to_text(page, judgement, kept, box)
            for block in range(first, end):
                kept[block] = 1 if keep or (kept[block] and judgement.chances[block] > _SURE) else 0


def _belongs_to_text(page: MeasuredPage, judgement: Judgement, kept: vec[i64], box: i64) -> bool:
    """Links do after `You need:`, but not after `Read more:`; other items amid paragraphs."""
    parts, region = page.parts, judgement.region
    before, after = parts.box_first[box] - 1, parts.box_end[box]
    if not (region.holds(before) and kept[before] and region.holds(before + 1)):
        return False
    if _own_kinds(page, judgement, before + 1) & _NOT_INSETS:
        return False
    is_announcement = page.wording.ending[before] == COLON or page.level[before] > 1
    if is_announcement and not page.wording.cues[before]:
        return True
    is_amid = region.holds(after) and kept[after] == 1 and page.parent_of(after) == page.outer[box]
    return is_amid and parts.sum_in(parts.linked, box) * 2 < page.size_of(box)


def keep_insets(page: MeasuredPage, judgement: Judgement, kept: vec[i64]) -> None:
    """Figures and callouts amid kept text are kept, as are code and footnotes after it."""
    previous: i64 = NONE  # the last kept block
    for block in range(judgement.region.first, judgement.region.end):
        if kept[block]:
            if previous != NONE:
                is_figure = _is_figure_between(page, judgement, previous, block)
                for inset in range(previous + 1, block):
                    if is_figure or _is_inset(page, judgement, inset, _CALLOUTS):
                        kept[inset] = 1
            previous = block
        elif previous != NONE:
            is_code = page.parts.layout.display(page.parts.first_node[block]) & CODE_BLOCK != 0
            if is_code and not _own_kinds(page, judgement, block) & _NOT_INSETS:
                kept[block] = 1
            kept[block] |= 1 if _is_inset(page, judgement, block, _FOOTNOTES) else 0


def _is_inset(page: MeasuredPage, judgement: Judgement, block: i64, kind: i64) -> bool:
    return _own_kinds(page, judgement, block) & (kind | _NOT_INSETS | _UNSEEN) == kind


def _is_figure_between(page: MeasuredPage, judgement: Judgement, before: i64, after: i64) -> bool:
    """An agency's photograph, which only decorates a story, is left to the model."""
    if after - before - 1 > _MOST_FIGURE_BLOCKS or not span(page.parts.images, before + 1, after):
        return False
    for block in range(before + 1, after):
        kinds = _own_kinds(page, judgement, block)
        if not kinds & _FIGURE or kinds & _NOT_INSETS or _is_linked(page, block):
            return False
        if _PHOTO_CREDIT.search(page.parts.text_of(block)[-_CREDIT_BYTES:].decode(errors="ignore")):
            return False
    return page.parent_of(before) == page.parent_of(after)


def keep_headings_with_sections(page: MeasuredPage, judgement: Judgement, kept: vec[i64]) -> None:
    """A heading is kept if its text is. One with nothing kept below it is dropped."""
    # By level, whether anything is kept before the next heading of that level or a higher one.
    has_text = vec[i64]([0] * (_LOWEST_LEVEL + 1))
    next_is_kept = False
    for block in range(page.blocks - 1, -1, -1):
        level = page.level[block]
        if level and next_is_kept and judgement.region.holds(block):
            kept[block] |= 0 if _own_kinds(page, judgement, block) & _FURNITURE else 1
        elif level > 1 and not has_text[level] and _leads_dropped_text(page, block):
            kept[block] = 0
        next_is_kept = kept[block] == 1
        if level or next_is_kept:
            for other in range(i64(1), _LOWEST_LEVEL + 1):
                is_ended = level != 0 and other >= level
                has_text[other] = 0 if is_ended else has_text[other] | kept[block]


def _leads_dropped_text(page: MeasuredPage, heading: i64) -> bool:
    """The headings of a listing are its content, and those are links. A standfirst is long."""
    if heading == page.landmarks.headline or span(page.prose, heading, heading + 1):
        return False
    return heading + 1 < page.blocks and not _is_linked(page, heading)


def _own_kinds(page: MeasuredPage, judgement: Judgement, block: i64) -> i64:
    """What the boxes inside the region say of a block."""
    return page.kinds_of(block) & ~page.kinds[judgement.region.box]


def _is_heading(page: MeasuredPage, block: i64) -> bool:
    return page.level[block] != 0 or page.kinds_of(block) & _TITLES != 0


def _is_linked(page: MeasuredPage, block: i64) -> bool:
    return span(page.parts.linked, block, block + 1) * 100 > page.size[block] * _LINKED_PERCENT
