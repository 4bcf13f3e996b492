"""Mends a choice of blocks so that it reads as a document: no holes, no stray headings.

The sets that the model learns from disagree about headlines, captions and callouts, so what we take
for content is settled here.
"""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..model.arrays import span
from ..model.landmarks import NONE
from ..model.vocabulary import FURNITURE, kind_bits
from ..model.wording import COLON
from .choice import BlockChoice

_LOWEST_LEVEL: Final = 6

_NOT_INSETS: Final[i64] = FURNITURE | kind_bits("bylines cards comments prices products")
_FIGURE: Final[i64] = kind_bits("captions figure")
_CALLOUTS: Final[i64] = kind_bits("callouts")
_FOOTNOTES: Final[i64] = kind_bits("footnotes")
_UNSEEN: Final[i64] = kind_bits("unseen")
_PHOTO_CREDIT: Final = re.compile(
    r"©|(?i:\b(?:[fp]h?oto\w*|bild|image|credits?|фото) ?[:：])|\w ?/ ?[A-Z]\w+ [A-Z][\w .]+\)?\s*$"
    r"|\b(?:AFP|AP|EFE|EPA|Getty|(?i:dpa|imago|keystone|pexels|reuters|shutterstock|unsplash))\b"
)
_CREDIT_BYTES: Final = 80  # at the end of a caption
_MOST_FIGURE_BLOCKS: Final = 2  # more are a gallery or an embedded player


def keep_headline(choice: BlockChoice) -> None:
    page, kept = choice.page, choice.kept
    headline = page.landmarks.headline
    if headline != NONE and choice.is_heading(headline) and not choice.is_linked(headline):
        kept[headline] = 1


def keep_structures_whole(choice: BlockChoice) -> None:
    """A list or table of which half is kept has no holes, unless they are plainly furniture."""
    page, sizes = choice.page, choice.kept_sizes()
    for box in choice.structures:
        if page.parts.sum_in(sizes, box) * 2 >= page.size_of(box):
            for block in range(page.parts.box_first[box], page.parts.box_end[box]):
                choice.kept[block] |= 1 if choice.chances[block] else 0


def keep_announced_lists(choice: BlockChoice) -> None:
    parts = choice.page.parts
    for box in choice.structures:
        if _belongs_to_text(choice, box):
            choice.set_range(parts.box_first[box], parts.box_end[box], 1)


def _belongs_to_text(choice: BlockChoice, box: i64) -> bool:
    """Links do after `You need:`, but not after `Read more:`; other items amid paragraphs."""
    page, kept = choice.page, choice.kept
    parts, region = page.parts, choice.region
    before, after = parts.box_first[box] - 1, parts.box_end[box]
    if not (region.holds(before) and kept[before] and region.holds(before + 1)):
        return False
    if choice.own_kinds(before + 1) & _NOT_INSETS:
        return False
    is_announcement = page.wording.ending[before] == COLON or page.level[before] > 1
    if is_announcement and not page.wording.cues[before]:
        return True
    is_amid = region.holds(after) and kept[after] == 1 and page.parent_of(after) == page.outer[box]
    return is_amid and parts.sum_in(parts.linked, box) * 2 < page.size_of(box)


def keep_figures(choice: BlockChoice) -> None:
    """A figure between kept paragraphs keeps its caption."""
    previous: i64 = NONE  # the last kept block
    for block in range(choice.region.first, choice.region.end):
        if choice.kept[block]:
            if previous != NONE and _is_figure_between(choice, previous, block):
                choice.set_range(previous + 1, block, 1)
            previous = block


def keep_notes(choice: BlockChoice) -> None:
    """Callouts amid kept text are kept, and so are the footnotes after it."""
    first, end = choice.region.first, choice.region.end
    while first < end and not choice.kept[first]:
        first += 1
    while end > first and not choice.kept[end - 1]:
        end -= 1
    for block in range(first, choice.region.end):
        kinds = choice.own_kinds(block)
        is_note = kinds & _FOOTNOTES != 0 or (kinds & _CALLOUTS != 0 and block < end)
        if is_note and not kinds & (_NOT_INSETS | _UNSEEN):
            choice.kept[block] = 1


def _is_figure_between(choice: BlockChoice, before: i64, after: i64) -> bool:
    """An agency's photograph, which only decorates a story, is left to the model."""
    page = choice.page
    if after - before - 1 > _MOST_FIGURE_BLOCKS or not span(page.parts.images, before + 1, after):
        return False
    for block in range(before + 1, after):
        kinds = choice.own_kinds(block)
        if not kinds & _FIGURE or kinds & _NOT_INSETS or choice.is_linked(block):
            return False
        if _PHOTO_CREDIT.search(page.parts.text_of(block)[-_CREDIT_BYTES:].decode(errors="ignore")):
            return False
    return page.parent_of(before) == page.parent_of(after)


def keep_headings_with_sections(choice: BlockChoice) -> None:
    """A heading is kept if its text is. One with nothing kept below it is dropped."""
    page, kept = choice.page, choice.kept
    # By level, whether anything is kept before the next heading of that level or a higher one.
    has_text = vec[i64]([0] * (_LOWEST_LEVEL + 1))
    next_is_kept = False
    for block in range(page.blocks - 1, -1, -1):
        level = page.level[block]
        if level and next_is_kept and choice.region.holds(block):
            kept[block] |= 0 if choice.own_kinds(block) & FURNITURE else 1
        elif level > 1 and not has_text[level] and _leads_dropped_text(choice, block):
            kept[block] = 0
        next_is_kept = kept[block] == 1
        if level or next_is_kept:
            for other in range(i64(1), _LOWEST_LEVEL + 1):
                is_ended = level != 0 and other >= level
                has_text[other] = 0 if is_ended else has_text[other] | kept[block]


def _leads_dropped_text(choice: BlockChoice, heading: i64) -> bool:
    """The headings of a listing are its content, and those are links. A standfirst is long."""
    page = choice.page
    if heading == page.landmarks.headline or choice.is_prose(heading):
        return False
    return heading + 1 < page.blocks and not choice.is_linked(heading)
