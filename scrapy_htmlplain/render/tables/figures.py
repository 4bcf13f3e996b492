"""Rejoins figures that a financial report sets in several cells, such as `$`, `(410` and `)`."""

import re
from typing import Final

from mypy_extensions import i64

from ..markdown.marks import BOLD, ITALIC, STRUCK
from .cells import Cell

_EMPHASIS: Final = bytes([BOLD, ITALIC, STRUCK])
_CURRENCIES: Final = ["$", "US$", "C$", "A$", "HK$", "R$", "S$", "NT$", "€", "£", "¥", "₹", "₩"]
_OPENERS: Final = {
    form.format(sign).encode() for sign in _CURRENCIES for form in ("{}", "{}(", "{} (", "({}", "(")
}
_CLOSERS: Final = {b")", b"%", b")%", b"%)", b") %"}
_LONGEST_SIGN: Final = 12  # in bytes, with its marks of emphasis
_FIGURE: Final = re.compile(r"[\1\2\4($€£¥ ]*+(?:[-+\u2212]?[.,]?\d[\d.,' ]*+|[-–—]++)(?![^\W\d])")


def join_figures(rows: list[list[Cell]]) -> None:
    """Takes rows of cells that have text and a place. A joined cell covers all of its parts."""
    if not _has_signs(rows):
        return
    # A column that has words of its own, as under the header "Unit", holds signs as data.
    worded = {
        (cell.left, cell.right)
        for row in rows
        for cell in row
        if not (_sign(cell) or is_figure(cell))
    }
    for index, row in enumerate(rows):
        rows[index] = _joined(row, worded)


def _joined(row: list[Cell], worded: set[tuple[i64, i64]]) -> list[Cell]:
    joined: list[Cell] = []
    opener = b""
    follows_figure = False
    for cell in row:
        sign = b"" if (cell.left, cell.right) in worded else _sign(cell)
        holds_figure = is_figure(cell)
        if follows_figure and sign in _CLOSERS:
            joined[-1].text = _enclosed(b"", joined[-1].text, sign)
            joined[-1].right = cell.right
        else:
            if holds_figure and len(opener):
                cell.text, cell.left = _enclosed(opener, cell.text, b""), joined.pop().left
            joined.append(cell)
        opener, follows_figure = sign if sign in _OPENERS else b"", holds_figure
    return joined


def _enclosed(before: bytes, figure: bytes, after: bytes) -> bytes:
    """The signs go inside the figure's emphasis, as Markdown can't emphasise a sign alone."""
    start, end = len(figure) - len(figure.lstrip(_EMPHASIS)), len(figure.rstrip(_EMPHASIS))
    return figure[:start] + before + figure[start:end] + after + figure[end:]


def _has_signs(rows: list[list[Cell]]) -> bool:
    for row in rows:
        for cell in row:
            if len(_sign(cell)):
                return True
    return False


def _sign(cell: Cell) -> bytes:
    if len(cell.text) > _LONGEST_SIGN:
        return b""
    text = cell.text.strip(_EMPHASIS)
    return text if text in _OPENERS or text in _CLOSERS else b""


def is_figure(cell: Cell) -> bool:
    return _FIGURE.match(cell.text.decode("utf-8", "replace")) is not None
