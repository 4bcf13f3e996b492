"""Finds the parts of a page where prose stands in columns side by side.

liteparse mostly reads them in order, but takes columns whose lines are level for a table, and
may leave a column's end for later.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from scrapy_htmlplain.documents.pdf.source import Box, Piece

_FEWEST_LINES: Final = 3
_NARROWEST: Final = 90  # in points


class Gutter(NamedTuple):
    """A strip that nothing crosses, with prose on both sides."""

    x: float
    top: float
    bottom: float

    def is_beside(self, box: Box) -> bool:
        return self.top < box.y + box.height / 2 < self.bottom


def find_gutters(pieces: Sequence[Piece], tables: Sequence[Box]) -> Iterator[Gutter]:
    prose = [piece for piece in pieces if piece.is_prose]
    starts = Counter(int(piece.x) for piece in prose)
    last = min(starts, default=0)
    for start in sorted(starts):
        if start - last < _NARROWEST or starts[start] + starts[start + 1] < _FEWEST_LINES:
            continue
        x, top = start - 2, 0.0
        boxes: list[Box] = [*pieces, *tables]
        crossing = sorted(
            (box.y, box.y + box.height) for box in boxes if box.x < x < box.x + box.width
        )
        for bottom, next_top in [*crossing, (float("inf"), 0.0)]:
            gutter = Gutter(x, top, bottom)
            if bottom - top > 20 and _divides(gutter, prose):
                last = start
                yield gutter
            top = max(top, next_top)


def _divides(gutter: Gutter, prose: list[Piece]) -> bool:
    sides = Counter(piece.x > gutter.x for piece in prose if gutter.is_beside(piece))
    return min(sides[False], sides[True]) >= _FEWEST_LINES
