"""From each block's chance of being main content to the blocks that are kept."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from .model.columns import group_sums, pick
from .model.names import region_bits
from .model.page import Page
from .wholeness import (
    fill_holes,
    keep_document_whole,
    keep_headings_with_sections,
    keep_structures_whole,
)

_TEMPLATE_SAY: Final = 0.3  # of the blocks that are marked up alike; +0.001 F1 on WCXB
_STEPS: Final = 100  # thresholds tried
_SHORTEST_COPY: Final = 60
_SHORT_PAGE: Final = 400
_SURE: Final = 0.7

_MAIN: Final[i64] = region_bits("main")
_FURNITURE: Final[i64] = region_bits("aside footer footers header menus nav")
_FRAME: Final[i64] = region_bits("footer footers menus nav")
_ENTRIES: Final[i64] = region_bits("heading list table")


def kept_blocks(page: Page, chances: vec[float]) -> vec[i64]:
    """By block, 1 to keep it or 0."""
    chances = _smoothed(page, chances)
    _forget_copies(page, chances)
    threshold = _best_threshold(page, chances)
    kept = vec[i64]([1 if chance >= threshold else 0 for chance in chances])
    body = _body(page)
    _keep_plain_pages(page, body, chances, kept)
    _drop_frame(page, body, chances, kept)
    keep_document_whole(page, kept)
    keep_structures_whole(page, kept)
    fill_holes(page, kept)
    keep_headings_with_sections(page, kept)
    return kept


def _smoothed(page: Page, chances: vec[float]) -> vec[float]:
    weights = vec[i64]([size + 5 for size in page.size])
    expected = vec[i64]([i64(chances[n] * float(weights[n] << 10)) for n in range(page.count)])
    parts, wholes = group_sums(expected, page.template), group_sums(weights, page.template)
    return vec[float](
        [
            chances[n] + _TEMPLATE_SAY * (float(parts[n]) / float(wholes[n] << 10) - chances[n])
            for n in range(page.count)
        ]
    )


def _forget_copies(page: Page, chances: vec[float]) -> None:
    """Where a page repeats itself for phones or a carousel, only the first copy counts.

    A manual repeats a sentence here and there on purpose, so a few copies are left alone.
    """
    first_copy = page.wording.first_copy
    copies = vec[i64](
        [n for n in range(page.count) if first_copy[n] != n and page.size[n] >= _SHORTEST_COPY]
    )
    copied = 0.0
    for copy in copies:
        copied += min(chances[copy], chances[first_copy[copy]]) * float(page.size[copy])
    if copied * 8 > _expected_size(page, chances):
        for copy in copies:
            first = first_copy[copy]
            chances[copy if chances[copy] < chances[first] + 0.2 else first] = 0.0


def _expected_size(page: Page, chances: vec[float]) -> float:
    size = 0.0
    for block in range(page.count):
        size += chances[block] * float(page.size[block])
    return size


def _best_threshold(page: Page, chances: vec[float]) -> float:
    """The threshold with the best expected F1. It falls where the model is unsure of a page."""
    sizes, hits = vec[float]([0.0] * (_STEPS + 1)), vec[float]([0.0] * (_STEPS + 1))
    for block in range(page.count):
        step = i64(chances[block] * _STEPS)
        sizes[step] += float(page.size[block])
        hits[step] += float(page.size[block]) * chances[block]
    total = _expected_size(page, chances) + 1.0
    best = found = 0.0
    for step in range(i64(_STEPS), -1, -1):
        total += sizes[step]
        found += hits[step]
        best = max(best, found / total)
    # A block raises F1 if its chance is above half of that F1.
    return best


def _keep_plain_pages(page: Page, body: vec[i64], chances: vec[float], kept: vec[i64]) -> None:
    """A very short page, or a table of contents, is all content, though little of it is prose."""
    size = dropped = dropped_entries = images = i64(0)
    for block in range(page.count):
        if body[block]:
            size += page.size[block]
            images += page.blocks.images[block]
            if not kept[block]:
                dropped += page.size[block]
                if page.regions[page.blocks.leaf[block]] & _ENTRIES:
                    dropped_entries += page.size[block]
    is_index = dropped_entries * 10 > dropped * 9 and images * 1000 < size
    if (size < _SHORT_PAGE and dropped * 2 > size) or (is_index and dropped * 3 > size):
        for block in range(page.count):
            kept[block] = 1 if body[block] or (kept[block] and chances[block] > 0.5) else 0


def _drop_frame(page: Page, body: vec[i64], chances: vec[float], kept: vec[i64]) -> None:
    """On a page with little else, even menus and footers look likely. Their markup settles it."""
    if any(body[block] & kept[block] for block in range(page.count)):
        for block in range(page.count):
            is_frame = not body[block] and page.regions[page.blocks.leaf[block]] & _FRAME
            if is_frame and chances[block] < _SURE:
                kept[block] = 0


def _body(page: Page) -> vec[i64]:
    """By block, 1 inside the `main` landmark or, if there is none, outside menus and the like."""
    regions = pick(page.regions, page.blocks.leaf)
    in_main = vec[i64]([1 if region & _MAIN else 0 for region in regions])
    if 1 in in_main:
        return in_main
    return vec[i64]([0 if region & _FURNITURE else 1 for region in regions])
