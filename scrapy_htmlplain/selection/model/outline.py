"""The headings that each block stands under, and what their words say."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from .measured_page import MeasuredPage

_LOWEST_LEVEL: Final = 6


@final
class Outline:
    """Whatever stands under `Customer reviews` is a review, and little content follows it."""

    def __init__(self, page: MeasuredPage, text_scores: vec[i64]) -> None:
        # By block: the last heading up to it, and the next one.
        self.heading: Final = vec[i64]([0] * page.blocks)
        self.section_end: Final = vec[i64]([0] * page.blocks)
        # By heading: the lowest score among it and those above it, and of all since the headline.
        self.worst_above: Final = vec[i64]([0] * page.blocks)
        self.worst_before: Final = vec[i64]([0] * page.blocks)
        by_level = vec[i64]([0] * (_LOWEST_LEVEL + 1))
        heading = worst = i64(0)
        for block in range(page.blocks):
            if level := page.level[block]:
                score = i64(0) if block == page.landmarks.headline else text_scores[block]
                heading = block
                worst = min(worst, score) if block > page.landmarks.headline else worst
                for lower in range(level, _LOWEST_LEVEL + 1):
                    by_level[lower] = min(by_level[level - 1], score)
                self.worst_above[block], self.worst_before[block] = by_level[level], worst
            self.heading[block] = heading
        heading = page.blocks
        for block in range(page.blocks - 1, -1, -1):
            self.section_end[block] = heading
            heading = block if page.level[block] else heading
