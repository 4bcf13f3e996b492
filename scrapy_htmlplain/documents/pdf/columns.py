"""Finds the parts of a page where prose stands in columns side by side.

liteparse mostly reads them in order, but takes columns whose lines are level for a table, and
may leave a column's end for later.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from liteparse.types import AnnotationRect, TextItem

from scrapy_htmlplain.documents.pdf.lines import is_prose

Box = TextItem | AnnotationRect
_FEWEST_LINES: Final = 3
_NARROWEST: Final = 90  # in points


class Gutter(NamedTuple):
    """A strip that nothing crosses, with prose on both sides."""

    x: float
    top: float
    bottom: float

    def is_beside(self, box: Box) -> bool:
        return self.top < box.y + box.height / 2 < self.bottom


def find_gutters(items: Sequence[TextItem], tables: Sequence[AnnotationRect]) -> Iterator[Gutter]:
    prose = [item for item in items if is_prose(item)]
    starts = Counter(int(item.x) for item in prose)
    last = min(starts, default=0)
    for start in sorted(starts):
        if start - last < _NARROWEST or starts[start] + starts[start + 1] < _FEWEST_LINES:
            continue
        x, top = start - 2, 0.0
        boxes: list[Box] = [*items, *tables]
        crossing = sorted(
            (box.y, box.y + box.height) for box in boxes if box.x < x < box.x + box.width
        )
        for bottom, next_top in [*crossing, (float("inf"), 0.0)]:
            gutter = Gutter(x, top, bottom)
            if bottom - top > 20 and _divides(gutter, prose):
                last = start
                yield gutter
            top = max(top, next_top)


def _divides(gutter: Gutter, prose: list[TextItem]) -> bool:
    sides = Counter(item.x > gutter.x for item in prose if gutter.is_beside(item))
    return min(sides[False], sides[True]) >= _FEWEST_LINES
