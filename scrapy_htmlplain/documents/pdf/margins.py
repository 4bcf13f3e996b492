"""Finds running heads and page numbers: rows at a page's edge that other pages have there too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Final, NamedTuple

from scrapy_htmlplain.documents.pdf.lines import Line, gap, make_line, rows_of
from scrapy_htmlplain.documents.pdf.source import Piece, SourcePage

_EDGE: Final = 0.2  # of the page's height
_MOST_ROWS: Final = 3
_SAME_PLACE: Final = 4  # in points
# In ems: the space that sets a margin apart from the text, and a page number from its row.
_CLEARANCE: Final = 0.7
_NUMBER_CLEARANCE: Final = 2
_LARGEST: Final = 1.25  # times the size of the text; larger is a title, as on slides
_ROMAN: Final = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMBER: Final = re.compile(r"(?<!\d)\d{1,5}(?!\d)|\b(?=[xvi])(x{0,3})(ix|iv|v?i{0,3})\b")
_PAGE_NUMBER: Final = re.compile(r"[-( ]*(?:page )?(\w{1,7})(?: ?(?:of|/) ?\d+)?[-) ]*", re.I)

# A row's text and, if a number was taken out of it, how far that is from the page's own.
_Pattern = tuple[str, int | None]


class MarginRow(NamedTuple):
    page: SourcePage
    is_header: bool
    line: Line
    is_outermost: bool


def find_margins(
    pages: Sequence[tuple[SourcePage, list[Piece]]], text_size: float
) -> list[MarginRow]:
    """Each page comes with its text outside tables."""
    rows = [row for page, pieces in pages for row in _edge_rows(page, pieces)]
    found = [row for row in rows if row.is_outermost and _is_own_number(row)]
    places: dict[tuple[bool, int], list[MarginRow]] = defaultdict(list)
    for row in rows:
        if row.line.size <= _LARGEST * text_size:
            places[row.is_header, round(row.line.bottom / _SAME_PLACE)].append(row)
    for (is_header, place), own in places.items():
        near = [row for step in (-1, 0, 1) for row in places.get((is_header, place + step), [])]
        found += _repeated(own, near, len(pages))
    return list({id(row): row for row in found}.values())


def _repeated(own: list[MarginRow], near: list[MarginRow], pages: int) -> list[MarginRow]:
    """A few pages may start with the same words by chance, so most rows there must repeat."""
    patterns = {id(row): set(_patterns(row)) for row in near}
    counts = Counter(pattern for each in patterns.values() for pattern in each)
    repeated = {row for row, each in patterns.items() if any(counts[one] > 1 for one in each)}
    is_margin = 2 * len(repeated) >= len(near) and 4 * len(repeated) >= pages
    return [row for row in own if is_margin and id(row) in repeated]


def _edge_rows(page: SourcePage, pieces: list[Piece]) -> Iterator[MarginRow]:
    """The outermost rows, if a space sets them apart from the rest."""
    if not pieces:
        return
    for is_header in (True, False):
        limit = page.height * (_EDGE if is_header else 1 - _EDGE)
        rows = rows_of(
            piece for piece in pieces if (piece.y < limit) == is_header and not piece.rotation
        )
        outer = rows[: _MOST_ROWS + 1] if is_header else rows[: -_MOST_ROWS - 2 : -1]
        lines = [make_line(row) for row in outer]
        apart = [
            count
            for count, (line, inner) in enumerate(pairwise(lines), 1)
            if max(inner.top - line.bottom, line.top - inner.bottom) >= _CLEARANCE * line.size
        ]
        if 0 < len(lines) <= _MOST_ROWS and _is_clear(lines[-1], pieces, is_header):
            apart.append(len(lines))
        yield from (
            MarginRow(page, is_header, line, line is lines[0])
            for line in lines[: max(apart, default=0)]
        )


def _is_clear(line: Line, pieces: list[Piece], is_header: bool) -> bool:
    space = _CLEARANCE * line.size
    if is_header:
        return not any(line.bottom < piece.y < line.bottom + space for piece in pieces)
    return not any(line.top - space < piece.y + piece.height < line.top for piece in pieces)


def _is_own_number(row: MarginRow) -> bool:
    found = _PAGE_NUMBER.fullmatch(row.line.text)
    return bool(found and found[1] in (str(row.page.number), row.page.label))


def _patterns(row: MarginRow) -> Iterator[_Pattern]:
    """Only a number that goes up with the pages may differ, or a page's total would be lost."""
    line, page = row.line, row.page
    yield line.text, None
    for number in _NUMBER.finditer(line.text):
        yield (
            line.text[: number.start()] + line.text[number.end() :],
            _value(number) - page.number,
        )
    # Beside a page number that stands apart, the title may change from section to section.
    pairs = list(pairwise(line.pieces))
    for (before, after), end in zip(pairs[:1] + pairs[-1:], (0, -1), strict=False):
        alone = _PAGE_NUMBER.fullmatch(line.pieces[end].text)
        if alone and gap(before, after) >= _NUMBER_CLEARANCE * line.size:
            if alone[1] == page.label:
                yield "", 0
            if whole := _NUMBER.fullmatch(alone[1]):
                yield "", _value(whole) - page.number


def _value(number: re.Match[str]) -> int:
    return (
        int(number[0]) if number[0].isdecimal() else 10 * len(number[1]) + _ROMAN.index(number[2])
    )
