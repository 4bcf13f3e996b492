"""Groups a page's lines into paragraphs, by their spacing, indents, lengths and fonts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from scrapy_htmlplain.documents.pdf.lines import LEADER, Line, gap
from scrapy_htmlplain.documents.pdf.tables import Table
from scrapy_htmlplain.documents.pdf.typography import Typography

# Symbol and Wingdings keep their bullets in the private use area.
BULLET: Final = re.compile(r"[•◦▪▫‣\u2043●○■□◆◇►▸➢✓∙\uf06e\uf076\uf0a7\uf0b7\uf0d8\uf0fc] ?|[-·] ")
NUMBER: Final = re.compile(r"(\d{1,3})[.)] ")
_LABEL: Final = re.compile(r"(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\[\w{1,8}\]) ")
SENTENCE_ENDS: Final = (".", "!", "?", ":", ";", "。", "！", "？", "：", '."', ".)")
_NEIGHBOURS: Final = 3
_INDENT: Final = 0.7  # in ems
_RAGGED: Final = 0.15  # of a column's width: how much earlier than it must a line may end


@dataclass(slots=True)
class Paragraph:
    lines: list[Line]
    is_code: bool
    line_ends: set[int]  # the lines before which the author broke the line
    heading_level: int = 0

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def find_paragraphs(
    content: Sequence[Line | Table], typography: Typography
) -> list[Paragraph | Table]:
    parts: list[Paragraph | Table] = []
    for number, line in enumerate(content):
        last = parts[-1] if parts else None
        if isinstance(line, Table):
            parts.append(line)
            continue
        is_code = line.is_fixed_width and typography.has_code
        if isinstance(last, Paragraph):
            above = last.lines[-1]
            is_full = _is_full(above, line, _column_end(content, number - 1, above))
            if _continues(last, line, is_code, is_full, typography):
                if not is_full:
                    last.line_ends.add(len(last.lines))
                last.lines.append(line)
                continue
        parts.append(Paragraph([line], is_code, set()))
    return parts


def _continues(
    paragraph: Paragraph, line: Line, is_code: bool, is_full: bool, typography: Typography
) -> bool:
    first, last = paragraph.lines[0], paragraph.lines[-1]
    step, size = line.bottom - last.bottom, max(last.size, line.size)
    is_below = step > 0 and line.left < last.right + 4 * size and last.left < line.right + 4 * size
    if line.bookmark_level or last.bookmark_level:
        return line.bookmark_level < 0  # the rest of a bookmark's title
    if paragraph.is_code:
        if is_code:
            return 0 < step < 3 * typography.leading * size
        # Prose may start with a name in a fixed-width font.
        is_prose = is_full and len(paragraph.lines) == 1 and line.text[0].islower()
        if not (is_prose and is_below and step <= typography.widest_step(size)):
            return False
        paragraph.is_code = False
        return True
    has_ended = last.text.endswith(SENTENCE_ENDS)
    if abs(line.size - last.size) > 0.12 * size and (has_ended or not line.text[0].islower()):
        return False
    if typography.is_large(last.size) != typography.is_large(line.size):
        return False
    if not is_below:  # at the top of the next column
        return is_full and not has_ended and not is_code and line.text[0].islower()
    if step > typography.widest_step(size) or _starts_item(line, first, has_ended or not is_full):
        return False
    if typography.is_large(size):
        return True
    if not is_full:
        return not (has_ended or is_code or last.is_bold != line.is_bold)
    indent = (line.left - last.left) / size
    if len(paragraph.lines) > 1 and abs(indent) > _INDENT:
        return not has_ended and not is_code
    return not (has_ended and is_code)


def _starts_item(line: Line, first: Line, may_start: bool) -> bool:
    """A dash or a number may also start a line by chance, in the middle of a sentence."""
    if not (marker := BULLET.match(line.text) or _LABEL.match(line.text)):
        return False
    is_next = abs(line.left - first.left) < line.size and bool(
        BULLET.match(first.text) or _LABEL.match(first.text)
    )
    return may_start or is_next or not marker[0].isascii()


def _column_end(content: Sequence[Line | Table], number: int, line: Line) -> float:
    """The right end of the longest nearby line of the same size."""
    end, reach = line.right, 2 * _NEIGHBOURS * line.size
    for other in content[max(number - _NEIGHBOURS, 0) : number + _NEIGHBOURS + 1]:
        if isinstance(other, Line) and other.right > end and other.size == line.size:
            is_near = other.left <= line.right and abs(other.top - line.top) <= reach
            end = other.right if is_near else end
    return end


def _is_full(line: Line, following: Line, end: float) -> bool:
    """Whether a line ended because the next word would not fit before its column's `end`."""
    # A wide gap sets off a page number or a value, unless it only follows a list's marker.
    words = [piece for piece in line.pieces[:1] if len(piece.text) > 4] + line.pieces[1:]
    is_tabbed = len(words) > 1 and gap(*words[-2:]) > 2.5 * line.size
    if is_tabbed or LEADER.search(line.text):
        return False
    word = min(len(following.text.partition(" ")[0]), 30 if following.text.isascii() else 12)
    room = end - line.right - (word + 1) * line.size / 2
    is_narrow = end - line.left < 9 * line.size
    return line.text.endswith("-") or (room < _RAGGED * (end - line.left) and not is_narrow)
