"""Puts liteparse's pieces of text together into lines, with their font and their markup."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import accumulate
from operator import attrgetter
from typing import Final

from liteparse.types import AnnotationRect, TextItem

from scrapy_htmlplain.documents.markup import text_markup

Link = tuple[AnnotationRect, str]

LEADER: Final = re.compile(r"\.(?: ?\.){4,}")  # the dots in a table of contents
_BOLD: Final = re.compile(r"bold|black|heavy|demi|-medi$|\b(?:cm|sf|ec)(?:b|ssbx|sx)", re.I)
_FIXED_WIDTH: Final = re.compile(
    r"mono(?!type)|courier|cursor|consol|menlo|monaco|typewriter|nimbusmon|code(?:pro)?-"
    r"|\b(?:cm|sf|ec|tx|t1x)(?:sl|i)?tt",
    re.I,
)
_RIGHT_TO_LEFT: Final = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Without the punctuation around it. A Chinese or Japanese character counts as a word.
_WORD: Final = re.compile(
    r"[\u3040-\u9fff]|[^\s()\[\]<>\".,;:\u3000-\u303f]\S*?(?=[)\]>\".,;:]*(?:[\s\u3000-\u9fff]|$))"
)
_PROSE_LETTERS: Final = 25
# In ems: the narrowest fixed-width font, the gap that is a space, and two kinds of letter.
_NARROWEST_CELL: Final = 0.49
_SPACE: Final = 0.12
_LETTER_WIDTHS: Final = dict.fromkeys(" !'(),-./:;I[]fijlrt", 0.3) | dict.fromkeys(
    "ABCDEFGHKLMNOPQRSTUVWXYZmw@", 0.72
)


@dataclass(slots=True)
class Line:
    items: list[TextItem]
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


def rows_of(items: Iterable[TextItem]) -> list[list[TextItem]]:
    """From top to bottom, and each from left to right. Text that is turned makes its own rows."""
    rows: list[list[TextItem]] = []
    turned = []
    bottom = height = 0.0
    for item in sorted(items, key=lambda item: item.y + item.height / 2):
        if item.rotation:
            turned.append(item)
        elif rows and item.y + min(item.height, height) / 2 < bottom:
            rows[-1].append(item)
            if len(rows[-1][0].text) < 3:  # a raised mark, which says little about its row
                bottom, height = item.y + item.height, item.height
        else:
            rows.append([item])
            bottom, height = item.y + item.height, item.height
    for row in rows:
        row.sort(key=attrgetter("x"))
    turned.sort(key=lambda item: item.x if item.rotation > 180 else -item.x)
    return rows + [[item] for item in turned]


def make_line(row: list[TextItem], links: Sequence[Link] = ()) -> Line:
    """liteparse gives each piece the font of its first letter, so the longest piece decides."""
    longest = row[0] if len(row) == 1 else max(row, key=lambda item: len(item.text))
    size = size_of(longest)
    left, right = row[0].x, max(item.x + item.width for item in row)
    if len(row) > 1 and _RIGHT_TO_LEFT.search(longest.text):
        row = row[::-1]
    text = markup = ""
    for before, item in zip([None, *row], row, strict=False):
        if before and max(gap(before, item), gap(item, before)) > _SPACE * size:
            text, markup = text + " ", markup + " "
        text += item.text.strip()
        own = _linked(item, links) if links else text_markup(item.text.strip())
        markup += f"<sup>{own}</sup>" if item is not longest and _is_raised(item, longest) else own
    top, bottom = longest.y, longest.y + longest.height
    fonts = is_bold(longest), all(map(is_fixed_width, row))
    return Line(row, text, markup, left, right, top, bottom, size, *fonts)


def size_of(item: TextItem) -> float:
    """A font's stated size is wrong if the text is scaled, or starts with a superscript."""
    size, height = item.font_size or 0.0, item.width if item.rotation else item.height
    is_wrong = height > 1.5 * size and "$" not in item.text  # a formula is taller than its font
    return round(height / 1.1 if is_wrong else size, 1) or 1.0


def gap(before: TextItem, after: TextItem) -> float:
    return after.x - before.x - before.width


def is_fixed_width(item: TextItem) -> bool:
    """The width shows whether the rest of a piece is in the font of its first letter."""
    cells = len(item.text.strip()) - 1
    return _has_fixed_width(item.font_name) and item.width >= cells * _NARROWEST_CELL * size_of(
        item
    )


def is_prose(item: TextItem) -> bool:
    """Whether a piece is as long as a line of running text. Cells and labels are mostly shorter."""
    return len(item.text) >= _PROSE_LETTERS


def is_bold(item: TextItem) -> bool:
    return _is_bold(item.font_name)


@cache
def _has_fixed_width(font: str | None) -> bool:
    return bool(_FIXED_WIDTH.search(font or ""))


@cache
def _is_bold(font: str | None) -> bool:
    return bool(_BOLD.search(font or ""))


def _is_raised(item: TextItem, neighbour: TextItem) -> bool:
    is_small = len(item.text) < 4 and size_of(item) < 0.85 * size_of(neighbour)
    return is_small and item.y + item.height < neighbour.y + 0.7 * neighbour.height


def _linked(item: TextItem, links: Sequence[Link]) -> str:
    """A link is a rectangle on the page. It takes the words whose middle should be in it."""
    text, middle = item.text.strip(), item.y + item.height / 2
    over = [(box, url) for box, url in links if box.y <= middle <= box.y + box.height]
    if not over:
        return text_markup(text)
    edges = [
        0.0,
        *accumulate(_LETTER_WIDTHS.get(sign, 0.5 + (sign > "\u2e80") / 2) for sign in text),
    ]
    places = {
        word.span(): item.x + item.width * (edges[word.start()] + edges[word.end()]) / 2 / edges[-1]
        for word in _WORD.finditer(text)
    }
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
