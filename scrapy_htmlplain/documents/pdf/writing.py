"""Writes a page's paragraphs as markup: headings, lists, code and prose."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from scrapy_htmlplain.documents.markup import text_markup
from scrapy_htmlplain.documents.pdf.lines import LEADER
from scrapy_htmlplain.documents.pdf.paragraphs import BULLET, NUMBER, Paragraph
from scrapy_htmlplain.documents.pdf.tables import Table
from scrapy_htmlplain.documents.pdf.typography import Typography

_FIRST_HALF: Final = re.compile(r"(?<![^\s(\"'>])([^\W\d_]+)-$")
_SECOND_HALF: Final = re.compile(r"[^\W\d_]+")
_WITHOUT_SPACES: Final = re.compile(r"[\u0e00-\u0e7f\u2e80-\u9fff\uff00-\uffef]{2}")
_LINK_END: Final = re.compile(r'(<a href="[^"]*">)[^<]*</a>$')
_DEEPEST_INDENT: Final = 60  # in characters


class _OpenList(NamedTuple):
    tag: str
    left: float


class PageWriter:
    """One writes all of a document's pages, as a list's numbers go on from page to page."""

    def __init__(self, typography: Typography) -> None:
        self._typography = typography
        self._next_numbers = {1}
        self._lists: list[_OpenList] = []
        self._pieces: list[str] = []

    def write(self, parts: Sequence[Paragraph | Table]) -> str:
        self._pieces = []
        for part in parts:
            if isinstance(part, Table):
                self._close_lists()
                self._pieces.append(part.markup)
            elif level := part.heading_level:
                self._close_lists()
                part.line_ends.clear()
                self._pieces.append(f"<h{level}>{self._prose(part)}</h{level}>")
            elif part.is_code or not self._write_item(part):
                first = part.lines[0]
                self._close_lists(first.left - first.size / 2)
                self._pieces.append(_code(part) if part.is_code else f"<p>{self._prose(part)}</p>")
        self._close_lists()
        return "\n".join(self._pieces)

    def _write_item(self, paragraph: Paragraph) -> bool:
        """Returns whether it is a list's item. A number out of sequence stays in the text."""
        first, tag, value = paragraph.lines[0], "ul", ""
        if not (marker := BULLET.match(first.markup)):
            marker = NUMBER.match(first.markup)
            if not marker or int(marker[1]) not in self._next_numbers:
                return False
            self._next_numbers.add(int(marker[1]) + 1)
            tag, value = "ol", f' value="{int(marker[1])}"'
        first.markup = first.markup[marker.end() :]
        slack = first.size * (0.7 if value else 0.4)  # numbers are set flush right
        self._close_lists(first.left + slack)
        lists = self._lists
        if lists and first.left - lists[-1].left < slack and lists[-1].tag != tag:
            self._close_lists(lists[-1].left)
        if lists and first.left - lists[-1].left < slack:
            self._pieces.append("</li>")
        else:
            lists.append(_OpenList(tag, first.left))
            self._pieces.append(f"<{tag}>")
        self._pieces.append(f"<li{value}>{self._prose(paragraph)}")
        return True

    def _close_lists(self, left: float = float("-inf")) -> None:
        """Those whose markers are not to the left of this place."""
        while self._lists and self._lists[-1].left >= left:
            self._pieces.append(f"</li></{self._lists.pop().tag}>")

    def _prose(self, paragraph: Paragraph) -> str:
        pieces: list[str] = []
        for number, line in enumerate(paragraph.lines):
            markup = LEADER.sub(" … ", line.markup)
            if number in paragraph.line_ends:
                pieces.append("<br>")
            elif pieces:
                pieces[-1], markup = self._joined(pieces[-1], markup)
            pieces.append(markup)
        return "".join(pieces)

    def _joined(self, before: str, after: str) -> tuple[str, str]:
        """Two lines' markup, changed so that one can follow the other directly."""
        link = _LINK_END.search(before) if before.endswith("</a>") else None
        if link and after.startswith(link[1]):
            before, after = before.removesuffix("</a>"), after.removeprefix(link[1])
            if "://" in before[link.end(1) :].rpartition(" ")[2]:  # a broken address
                return before, after
        if not before.endswith("-") or before.endswith(" -"):
            return before + ("" if _WITHOUT_SPACES.match(before[-1:] + after[:1]) else " "), after
        start, end = _FIRST_HALF.search(before[-40:]), _SECOND_HALF.match(after)
        if (
            start
            and end
            and end[0].islower()
            and not self._typography.keeps_hyphen(start[1], end[0])
        ):
            return before[:-1], after
        return before, after


def _code(paragraph: Paragraph) -> str:
    """Each piece goes to the column in which it stands on the page."""
    lines = paragraph.lines
    pieces = [piece for line in lines for piece in line.pieces]
    longest = max(pieces, key=lambda piece: len(piece.text))
    cell = max(longest.width / len(longest.text), lines[0].size / 2)
    left = min(line.left for line in lines)
    rows: list[str] = []
    for number, line in enumerate(lines):
        if number and line.bottom - lines[number - 1].bottom > 1.9 * line.size:
            rows.append("")
        row = ""
        for piece in line.pieces:
            spaces = min(round((piece.x - left) / cell) - len(row), _DEEPEST_INDENT)
            row += " " * max(spaces, bool(row)) + piece.text
        rows.append(row)
    return "<pre>" + text_markup("\n".join(rows)) + "</pre>"
