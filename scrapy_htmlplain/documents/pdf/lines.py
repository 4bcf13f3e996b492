"""Puts liteparse's pieces of text together into lines, with their font and their markup."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from operator import attrgetter
from typing import Final

from scrapy_htmlplain.documents.markup import text_markup
from scrapy_htmlplain.documents.pdf.source import Box, Piece

Link = tuple[Box, str]

LEADER: Final = re.compile(r"\.(?: ?\.){4,}")  # the dots in a table of contents
_RIGHT_TO_LEFT: Final = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Without the punctuation around it. A Chinese or Japanese character counts as a word.
_WORD: Final = re.compile(
    r"[\u3040-\u9fff]|[^\s()\[\]<>\".,;:\u3000-\u303f]\S*?(?=[)\]>\".,;:]*(?:[\s\u3000-\u9fff]|$))"
)
# In ems: the gap that is a space, and the widths of two kinds of letter.
_SPACE: Final = 0.12
_LETTER_WIDTHS: Final = dict.fromkeys(" !'(),-./:;I[]fijlrt", 0.3) | dict.fromkeys(
    "ABCDEFGHKLMNOPQRSTUVWXYZmw@", 0.72
)
_FIRST_WIDE: Final = "\u2e80"  # Chinese and Japanese characters start here


@dataclass(slots=True)
class Line:
    pieces: list[Piece]
    text: str
    markup: str
    left: float
    right: float
    top: float
    bottom: float
    size: float
    is_bold: bool
    is_fixed_width: bool
    bookmark_level: int = 0  # if a bookmark names it


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """From top to bottom, and each from left to right. Text that is turned makes its own rows."""
    rows: list[list[Piece]] = []
    turned = []
    bottom = height = 0.0
    for piece in sorted(pieces, key=attrgetter("middle")):
        if piece.rotation:
            turned.append(piece)
        elif rows and piece.y + min(piece.height, height) / 2 < bottom:
            rows[-1].append(piece)
            if len(rows[-1][0].text) < 3:  # a raised mark, which says little about its row
                bottom, height = piece.y + piece.height, piece.height
        else:
            rows.append([piece])
            bottom, height = piece.y + piece.height, piece.height
    for row in rows:
        row.sort(key=attrgetter("x"))
    turned.sort(key=lambda piece: piece.x if piece.rotation > 180 else -piece.x)
    return rows + [[piece] for piece in turned]


def make_line(row: list[Piece], links: Sequence[Link] = ()) -> Line:
    """liteparse gives each piece the font of its first letter, so the longest piece decides."""
    longest = row[0]
    left, right, is_fixed_width = longest.x, longest.x + longest.width, longest.is_fixed_width
    if len(row) == 1:  # as most are
        text, markup = longest.text, _linked(longest, links)
    else:
        longest = max(row, key=lambda piece: len(piece.text))
        right = max(piece.x + piece.width for piece in row)
        is_fixed_width = all(piece.is_fixed_width for piece in row)
        row = row[::-1] if _RIGHT_TO_LEFT.search(longest.text) else row
        text, markup = _joined(row, longest, links)
    top, bottom = longest.y, longest.y + longest.height
    return Line(
        row, text, markup, left, right, top, bottom, longest.size, longest.is_bold, is_fixed_width
    )


def _joined(row: list[Piece], longest: Piece, links: Sequence[Link]) -> tuple[str, str]:
    """A row's text and its markup."""
    text = markup = ""
    for before, piece in zip([None, *row], row, strict=False):
        if before and max(gap(before, piece), gap(piece, before)) > _SPACE * longest.size:
            text, markup = text + " ", markup + " "
        text += piece.text
        own = _linked(piece, links)
        markup += f"<sup>{own}</sup>" if _is_raised(piece, longest) else own
    return text, markup


def gap(before: Piece, after: Piece) -> float:
    return after.x - before.x - before.width


def _is_raised(piece: Piece, neighbour: Piece) -> bool:
    is_small = len(piece.text) < 4 and piece.size < 0.85 * neighbour.size
    return is_small and piece.y + piece.height < neighbour.y + 0.7 * neighbour.height


def _linked(piece: Piece, links: Sequence[Link]) -> str:
    """A link is a rectangle on the page. It takes the words whose middle should be in it."""
    text, middle = piece.text, piece.middle
    over = links and [(box, url) for box, url in links if box.y <= middle <= box.y + box.height]
    if not over:
        return text_markup(text)
    widths = (_LETTER_WIDTHS.get(sign, 0.5 if sign < _FIRST_WIDE else 1.0) for sign in text)
    edges = [0.0, *accumulate(widths)]
    scale = piece.width / edges[-1]
    spans = [word.span() for word in _WORD.finditer(text)]
    places = {span: piece.x + scale * (edges[span[0]] + edges[span[1]]) / 2 for span in spans}
    markup, done = "", 0
    for box, url in sorted(over, key=lambda link: link[0].x):
        inside = [
            span
            for span, x in places.items()
            if box.x <= x <= box.x + box.width and span[0] >= done
        ]
        if inside:
            start, end = inside[0][0], inside[-1][1]
            words = text_markup(text[start:end])
            markup += f'{text_markup(text[done:start])}<a href="{escape(url)}">{words}</a>'
            done = end
    return markup + text_markup(text[done:])
