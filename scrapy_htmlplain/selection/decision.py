"""From the model's judgement of a page to the blocks that are kept."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from .model.forest import CERTAIN
from .model.measured_page import MeasuredPage
from .model.scorer import Judgement
from .model.vocabulary import kind_bits
from .named_furniture import without_named_furniture
from .wholeness import (
    keep_headings_with_sections,
    keep_headline,
    keep_insets,
    keep_manual_whole,
    keep_structures_whole,
    kept_sizes,
)

_STEPS: Final = 100  # thresholds tried
_IS_MANUAL: Final = 200  # a chance; a hole in a manual is worse than a stray line in an article
_QUOTE: Final[i64] = kind_bits("quote")
_SHORTEST_COPY: Final = 60
_MOST_COPIED_SHARE: Final = 0.25


def kept_blocks(page: MeasuredPage, judgement: Judgement) -> vec[i64]:
    """By block, 1 to keep it or 0."""
    chances = without_named_furniture(page, judgement.chances)
    judgement = Judgement(judgement.region, judgement.manual_chance, chances)
    threshold = _best_threshold(page, chances)
    kept = vec[i64]([1 if chance > threshold else 0 for chance in chances])
    keep_headline(page, kept)
    keep_structures_whole(page, judgement, kept)
    keep_insets(page, judgement, kept)
    if is_manual(judgement):
        keep_manual_whole(page, judgement, kept)
    else:
        _drop_copies(page, kept)
        keep_headings_with_sections(page, judgement, kept)
    return kept


def is_manual(judgement: Judgement) -> bool:
    return judgement.manual_chance >= _IS_MANUAL


def _best_threshold(page: MeasuredPage, chances: vec[i64]) -> i64:
    """The threshold with the best expected F1. It falls where the model is unsure of a page."""
    sizes, hits = vec[i64]([0] * (_STEPS + 1)), vec[i64]([0] * (_STEPS + 1))
    total: i64 = 1
    for block in range(page.blocks):
        step = chances[block] * _STEPS // CERTAIN
        sizes[step] += page.size[block] * CERTAIN
        hits[step] += page.size[block] * chances[block]
        total += page.size[block] * chances[block]
    best = found = i64(0)
    for step in range(i64(_STEPS), -1, -1):
        total += sizes[step]
        found += hits[step]
        best = max(best, found * CERTAIN // total)
    return best  # a block raises F1 if its chance is above half of that F1


def _drop_copies(page: MeasuredPage, kept: vec[i64]) -> None:
    """Where a page repeats much of itself, for phones or a carousel, only the first copy counts."""
    first_copy = page.wording.first_copy
    copies = vec[i64]([0] * page.blocks)
    for block in range(page.blocks):
        is_long_copy = first_copy[block] != block and page.size[block] >= _SHORTEST_COPY
        if is_long_copy and not page.kinds_of(block) & _QUOTE:
            copies[block] = kept[block] & kept[first_copy[block]]
    copied, in_all = kept_sizes(page, copies)[page.blocks], kept_sizes(page, kept)[page.blocks]
    if float(copied) > float(in_all) * _MOST_COPIED_SHARE:
        for block in range(page.blocks):
            kept[block] -= copies[block]
