"""The tables that liteparse found on a page, and which of its text they hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from scrapy_htmlplain.documents.markup import text_markup
from scrapy_htmlplain.documents.pdf.lines import (
    LEADER,
    Line,
    rows_of,
)
from scrapy_htmlplain.documents.pdf.source import Box, Cell, Piece, PieceGroup

_WORDS: Final = re.compile(r"[^\W_]+")
_SCRIPT_TAG: Final = re.compile(r"&lt;(/?su[pb])&gt;")
_NUMBERS: Final = re.compile(r"(?:[-($]*\d[\d,.]*[%)]* )+[-($]*\d[\d,.]*[%)]*")
_MARGIN: Final = 2  # in points
_MOST_LABEL_LINES: Final = 2


@dataclass
class Table:
    rows: list[list[str]]  # the markup of each cell
    has_header: bool
    box: Box
    pieces: list[Piece]

    @property
    def markup(self) -> str:
        tags = ["th" if self.has_header else "td"] + ["td"] * (len(self.rows) - 1)
        rows = (
            "".join(f"<{tag}>{cell}</{tag}>" for cell in row)
            for tag, row in zip(tags, self.rows, strict=True)
        )
        return _SCRIPT_TAG.sub(r"<\1>", f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>")


def read_table(group: PieceGroup, pieces: list[Piece], has_code: bool) -> Table | None:
    """None for what is better read as lines: code, prose, or a table of contents."""
    box = group.box
    rows = [[cell.text for cell in group.header]] if group.header else []
    rows += [texts for row in group.rows for texts in _unstacked(row, pieces)]
    text = re.sub("</?su[pb]>", "", " ".join(map(" ".join, rows)))
    letters = "".join(_WORDS.findall(text))
    # What the table's cells lack stays in the text around it.
    own = [
        piece
        for piece in inside(box, pieces)
        if piece.text in text or all(word in letters for word in _WORDS.findall(piece.text))
    ]
    if not (box and rows and own) or (has_code and all(piece.is_fixed_width for piece in own)):
        return None
    if _is_paragraph(own, box) or _is_prose_in_columns(own, group) or _is_contents(rows, own):
        return None
    is_in_bold = [piece.is_bold for piece in own]
    has_bold_head = all(is_in_bold[: len(rows[0])]) and not all(is_in_bold)
    cells = [list(map(text_markup, row)) for row in rows]
    return Table(cells, bool(group.header) or has_bold_head, box, own)


def join_tables(content: Sequence[Line | Table]) -> list[Line | Table]:
    """liteparse ends a table at a row that has only a label, and starts another below it."""
    joined: list[Line | Table] = []
    for part in content:
        labels: list[Line] = []
        for earlier in reversed(
            joined[-_MOST_LABEL_LINES - 1 :] if isinstance(part, Table) else []
        ):
            if isinstance(earlier, Line):
                labels.insert(0, earlier)
                continue
            if isinstance(part, Table) and _runs_on(earlier, labels, part):
                del joined[-len(labels) - 1 :]
                padding = [""] * (len(part.rows[0]) - 1)
                label_rows = (
                    [[" ".join(line.markup for line in labels), *padding]] if labels else []
                )
                part.rows[:0] = earlier.rows + label_rows
                part.has_header = earlier.has_header
            break
        joined.append(part)
    return joined


def inside(box: Box | None, pieces: list[Piece]) -> list[Piece]:
    """Those whose middle is in the box."""
    if box is None:
        return []
    left, right = box.x - _MARGIN, box.x + box.width + _MARGIN
    top, bottom = box.y - _MARGIN, box.y + box.height + _MARGIN
    level = [piece for piece in pieces if top <= piece.middle <= bottom]
    return [piece for piece in level if left <= piece.x + piece.width / 2 <= right]


def _unstacked(row: list[Cell], pieces: list[Piece]) -> list[list[str]]:
    """Rows without rules between them come as one, in which each cell is a stack of numbers."""
    as_given = [[cell.text for cell in row]]
    if not any(_NUMBERS.fullmatch(cell.text) for cell in row):
        return as_given
    stacks = [
        [" ".join(piece.text for piece in line) for line in rows_of(inside(cell.box, pieces))]
        for cell in row
    ]
    height = max(map(len, stacks))
    is_even = all(
        " ".join(stack).split() == cell.text.split() and len(stack) in (0, height)
        for stack, cell in zip(stacks, row, strict=True)
    )
    if not is_even or height < 2:
        return as_given
    return [[stack[line] if stack else "" for stack in stacks] for line in range(height)]


def _runs_on(upper: Table, labels: list[Line], lower: Table) -> bool:
    """The same columns, no header of its own, and no more space than the labels need."""
    line = 2 * lower.pieces[0].height
    space = lower.box.y - upper.box.y - upper.box.height
    shift = abs(upper.box.x + upper.box.width - lower.box.x - lower.box.width)
    is_alike = len(upper.rows[-1]) == len(lower.rows[0]) and shift < 0.15 * upper.box.width
    return is_alike and not lower.has_header and -line < space < (len(labels) + 1) * line


def _is_paragraph(pieces: list[Piece], box: Box) -> bool:
    """Most of it is sentences that run across the whole width, where liteparse saw columns."""
    across = [piece.text for piece in pieces if piece.width > 0.8 * box.width]
    prose = sum(len(text) for text in across if 2 * sum(map(str.isalpha, text)) > len(text))
    return prose > 0.7 * sum(len(piece.text) for piece in pieces)


def _is_prose_in_columns(pieces: list[Piece], group: PieceGroup) -> bool:
    """No column is short, as a table's keys are, and there is no short header either."""
    has_header = any(0 < len(cell.text.split()) < 4 for cell in group.header)
    lines = [piece for piece in pieces if piece.is_prose and piece.text.count(" ") >= 3]
    words = [piece for piece in lines if 2 * sum(map(str.isalpha, piece.text)) > len(piece.text)]
    runs_on = 2 * sum(piece.text[0].islower() for piece in words) > len(words)
    is_line_by_line = len(pieces) <= 1.1 * sum(map(len, [group.header, *(group.rows)]))
    if is_line_by_line and runs_on:
        return len(words) > 0.7 * len(pieces)
    return len(words) > 0.9 * len(pieces) and not has_header


def _is_contents(rows: list[list[str]], pieces: list[Piece]) -> bool:
    is_numbered = all(len(row) <= 3 and row[-1].strip(". ").isdecimal() for row in rows)
    return is_numbered and 2 * sum(bool(LEADER.search(piece.text)) for piece in pieces) > len(rows)
