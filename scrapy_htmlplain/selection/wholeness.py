"""Mends a choice of blocks so that it reads as a document: no holes, no stray headings."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..parser.tags import flags_of, tag_table
from .model.columns import pick
from .model.names import region_bits
from .model.page import Page

_STRUCTURE: Final = 1
_ITEM: Final = 2
_ROLES: Final = tag_table({_STRUCTURE: "dl ol table ul", _ITEM: "caption dd dt li tr"})
_CODE: Final[i64] = region_bits("code")
_ASIDES: Final[i64] = region_bits(
    "aside cards comments footer footers menus nav popups posts related reviews unseen"
)
_VERY_LONG: Final = 20_000


def keep_structures_whole(page: Page, kept: vec[i64]) -> None:
    """A list or table goes with most of its text."""
    blocks = page.blocks
    tree = blocks.layout.tree
    kept_size = _kept_in_boxes(page, kept)
    items = vec[i64]([0] * page.boxes)  # by box, the items anywhere inside
    for box in range(page.boxes - 1, 0, -1):
        is_item = flags_of(_ROLES, tree.kind(blocks.box_node[box])) == _ITEM
        items[blocks.box_parent[box]] += items[box] + (1 if is_item else 0)
    settled: i64 = 0
    for box in range(1, page.boxes):
        first, end = blocks.box_first[box], blocks.box_end[box]
        if first < settled or flags_of(_ROLES, tree.kind(blocks.box_node[box])) != _STRUCTURE:
            continue
        # Lists of cards and tables that lay out a page hold many blocks to an item.
        if end - first <= 2 * items[box]:
            settled = end
            for block in range(first, end):
                kept[block] = 1 if kept_size[box] * 2 >= page.box_size[box] else 0


def keep_document_whole(page: Page, kept: vec[i64]) -> None:
    """A manual or a very long text is kept to its end, but for parts named as something else.

    The model grows unsure deep into such a page, as many reference texts were cut short.
    """
    blocks = page.blocks
    kept_size = _kept_in_boxes(page, kept)
    document: i64 = 0  # the smallest box that holds nearly all that is kept
    for box in range(1, page.boxes):
        if kept_size[box] * 100 > kept_size[0] * 95:
            document = box
    first, end = blocks.box_first[document], blocks.box_end[document]
    regions = pick(page.regions, blocks.leaf[first:end])
    is_manual = any(region & _CODE for region in regions)
    is_mostly_kept = kept_size[document] * 100 >= page.box_size[document] * 60
    if is_mostly_kept and (is_manual or kept_size[document] >= _VERY_LONG):
        begun = False
        for block in range(first, end):
            begun = begun or kept[block] == 1
            if begun and not regions[block - first] & ~page.regions[document] & _ASIDES:
                kept[block] = 1


def fill_holes(page: Page, kept: vec[i64]) -> None:
    """Code that follows kept text or stands in a mostly kept box is kept, as is a lone sentence."""
    blocks = page.blocks
    kept_size = _kept_in_boxes(page, kept)
    in_document = vec[i64]([0] * page.boxes)
    for box in range(1, page.boxes):
        mostly_kept = kept_size[box] * 2 > page.box_size[box]
        in_document[box] = 1 if mostly_kept else in_document[blocks.box_parent[box]]
    for block in range(1, page.count):
        holder = blocks.holder[block]
        if page.regions[holder] & _CODE:
            kept[block] |= kept[block - 1] | in_document[holder]
        elif block + 1 < page.count and kept[block - 1] and kept[block + 1]:
            is_sentence = (
                page.wording.ending[block] > 1 and blocks.linked[block] * 2 < page.size[block]
            )
            kept[block] |= 1 if is_sentence else 0


def _kept_in_boxes(page: Page, kept: vec[i64]) -> vec[i64]:
    return page.in_boxes(page.kept_sizes(kept))


def keep_headings_with_sections(page: Page, kept: vec[i64]) -> None:
    """A heading is kept if its text is. One with nothing kept below it is dropped."""
    # By level, whether anything is kept before the next heading of that level or a higher one.
    has_text = vec[i64]([0] * 7)
    next_is_kept = False
    for block in range(page.count - 1, -1, -1):
        level = page.level[block]
        if level and next_is_kept:
            kept[block] = 1
        elif level > 1 and not has_text[level] and _leads_dropped_text(page, block):
            kept[block] = 0
        next_is_kept = kept[block] == 1
        for other in range(i64(1), 7):
            has_text[other] = 0 if level and other >= level else has_text[other] | kept[block]


def _leads_dropped_text(page: Page, heading: i64) -> bool:
    """The headings of a listing are its content, and those are links."""
    return heading + 1 < page.count and page.blocks.linked[heading] * 2 < page.size[heading]
