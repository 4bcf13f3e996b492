"""Rendered text as the splitter sees it: where it can be cut, and what a piece of it reads like."""

import re
from bisect import bisect_right
from typing import Final

_NOT_SPACE: Final = re.compile(r"\S")


class PlainText:
    """Positions are offsets in `text`. Spans come as one sorted list: start, end, start, end."""

    def __init__(self, text: str, code: list[int], formulas: list[int]) -> None:
        self.text: Final = text
        self.formulas: Final = formulas
        self._code: Final = code

    def next_start(self, at: int, end: int) -> int:
        """Skip the white space at a cut, but not the indentation of a line."""
        found = _NOT_SPACE.search(self.text, at, end)
        if found is None:
            return end
        line_start = self.text.rfind("\n", max(at - 1, 0), found.start()) + 1
        return line_start if line_start or not at else found.start()

    def can_cut(self, at: int) -> bool:
        """Whether a piece can start or end here."""
        return True

    def wholes_around(self, at: int) -> list[tuple[int, int]]:
        """The spans that a cut here would divide, and that are better whole; outermost first."""
        return _spans_around(self._code, at) + self.formulas_around(at)

    def formulas_around(self, at: int) -> list[tuple[int, int]]:
        """One or none."""
        return _spans_around(self.formulas, at)

    def piece(self, start: int, end: int) -> str:
        """A span as it stands alone."""
        return self.text[start:end].rstrip()

    def bare_piece(self, start: int, end: int) -> tuple[int, str]:
        """The last resort: only the words of as much of any span as can be had, and their end."""
        return end, self.piece(start, end)


def _spans_around(edges: list[int], at: int) -> list[tuple[int, int]]:
    index = bisect_right(edges, at)
    return [(edges[index - 1], edges[index])] if index % 2 and edges[index - 1] < at else []
