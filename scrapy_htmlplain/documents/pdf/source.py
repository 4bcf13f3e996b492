"""What liteparse reads from a PDF: its pieces of text, and the blocks that it groups them into.

This module alone uses liteparse, through its extension module. The public wrapper copies twenty
fields of each piece into Python, which adds a fifth to the time.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any, Final, NamedTuple

from liteparse._liteparse import LiteParse  # type: ignore[import-not-found]

_BOLD: Final = re.compile(r"bold|black|heavy|demi|-medi$|\b(?:cm|sf|ec)(?:b|ssbx|sx)", re.I)
_FIXED_WIDTH: Final = re.compile(
    r"mono(?!type)|courier|cursor|consol|menlo|monaco|typewriter|nimbusmon|code(?:pro)?-"
    r"|\b(?:cm|sf|ec|tx|t1x)(?:sl|i)?tt",
    re.I,
)
_NARROWEST_CELL: Final = 0.49  # of a fixed-width font, in ems
_WIDEST_LETTERS: Final = 0.56  # on average, in ems
_PROSE_LETTERS: Final = 25


@dataclass(slots=True, eq=False)
class Box:
    """In points, from the page's top left corner."""

    x: float
    y: float
    width: float
    height: float


class Piece(Box):
    """A run of text on one line. liteparse gives it the font of its first letter."""

    __slots__ = ("is_bold", "is_fixed_width", "is_prose", "middle", "rotation", "size", "text")

    def __init__(self, item: Any) -> None:
        self.x, self.y, self.width, self.height = item.x, item.y, item.width, item.height
        self.middle = self.y + self.height / 2
        self.text: str = item.text.strip()
        self.rotation: float = item.rotation
        #: As long as a line of running text. Cells and labels are mostly shorter.
        self.is_prose = len(self.text) >= _PROSE_LETTERS
        # The stated size is wrong if the text is scaled, or starts with a superscript. Then the
        # letters are too wide for it as well, unlike those of a formula, which is merely tall.
        size = item.font_size or 0.0
        width, height = (self.height, self.width) if self.rotation else (self.width, self.height)
        is_wrong = height > 1.5 * size and width > _WIDEST_LETTERS * size * len(self.text)
        self.size: float = round(height / 1.1 if is_wrong else size, 1) or 1.0
        self.is_bold, starts_fixed = _font_traits(item.font_name)
        # The width shows whether the other letters are in that font too.
        self.is_fixed_width = (
            starts_fixed and self.width >= (len(self.text) - 1) * _NARROWEST_CELL * self.size
        )


class Cell(NamedTuple):
    text: str
    box: Any  # with a Box's attributes, or None


class PieceGroup(NamedTuple):
    """One of liteparse's blocks, such as a paragraph or a table."""

    box: Box | None
    pieces: list[Piece]  # liteparse leaves some out, and all of a table's
    marked_text: str
    header: list[Cell]
    rows: list[list[Cell]]


class SourcePage(NamedTuple):
    number: int  # from 1
    label: str | None  # as a viewer shows it
    height: float
    pieces: list[Piece]
    groups: list[PieceGroup]  # in reading order
    links: list[tuple[Box, str]]


def read_source(body: bytes, max_pages: int) -> list[SourcePage]:
    """A page whose text lies on its side, as a wide table's may, is read again upright."""
    pages = _read(body, max_pages=max_pages)
    if turns := [(page.number, angle) for page in pages if (angle := _angle_of(page))]:
        numbers = ",".join(str(number) for number, _ in turns)
        again = _read(
            body, max_pages=max_pages, target_pages=numbers, page_orientation_corrections=turns
        )
        upright = {page.number: page for page in again}
        pages = [upright.get(page.number, page) for page in pages]
    return pages


def _angle_of(page: SourcePage) -> int:
    """By how many degrees most of a page's text is turned clockwise."""
    letters: Counter[int] = Counter()
    for piece in page.pieces:
        if piece.rotation:
            letters[round(piece.rotation / 90) % 4 * 90] += len(piece.text)
    if not letters:
        return 0
    [(angle, count)] = letters.most_common(1)
    return angle if 2 * count > sum(len(piece.text) for piece in page.pieces) else 0


def _read(body: bytes, **options: object) -> list[SourcePage]:
    parser = LiteParse(
        **options,
        ocr_enabled=False,
        quiet=True,
        extract_blocks=True,
        extract_annotations=True,
        skip_diagonal_text=True,  # a watermark across two columns makes liteparse mix them
    )
    return [_page(page) for page in parser.parse_bytes(body).pages]


def _page(page: Any) -> SourcePage:
    pieces = [Piece(item) for item in page.text_items]
    groups = [
        PieceGroup(
            block.bbox and _box(block.bbox),
            [pieces[index] for index in block.text_item_indices],
            block.text or "",
            _cells(block.header or []),
            [_cells(row) for row in block.rows or [] if row],
        )
        for block in page.blocks or []
        if block.kind not in ("figure", "rule")
    ]
    links = [
        (_box(link.rect), link.uri) for link in page.annotations or [] if link.uri and link.rect
    ]
    with_text = [piece for piece in pieces if piece.text]
    return SourcePage(page.page_num, page.page_label, page.height, with_text, groups, links)


def _cells(row: list[Any]) -> list[Cell]:
    return [Cell(cell.text, cell.bbox) for cell in row]


def _box(rectangle: Any) -> Box:
    return Box(rectangle.x, rectangle.y, rectangle.width, rectangle.height)


@cache
def _font_traits(name: str | None) -> tuple[bool, bool]:
    """Whether a font is bold, and whether it has a fixed width."""
    return bool(_BOLD.search(name or "")), bool(_FIXED_WIDTH.search(name or ""))
