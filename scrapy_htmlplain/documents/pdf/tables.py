"""The tables that liteparse found on a page, and which of its text they hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, TextItem

from scrapy_htmlplain.documents.markup import text_markup
from scrapy_htmlplain.documents.pdf.lines import (
    LEADER,
    Line,
    is_bold,
    is_fixed_width,
    is_prose,
    rows_of,
)

_WORDS: Final = re.compile(r"[^\W_]+")
_SCRIPT_TAG: Final = re.compile(r"&lt;(/?su[pb])&gt;")
_NUMBERS: Final = re.compile(r"(?:[-($]*\d[\d,.]*[%)]* )+[-($]*\d[\d,.]*[%)]*")
_MARGIN: Final = 2  # in points
_MOST_LABEL_LINES: Final = 2


@dataclass
class Table:
    rows: list[list[str]]  # the markup of each cell
    has_header: bool
    box: AnnotationRect
    items: list[TextItem]

    @property
    def markup(self) -> str:
        tags = ["th" if self.has_header else "td"] + ["td"] * (len(self.rows) - 1)
        rows = (
            "".join(f"<{tag}>{cell}</{tag}>" for cell in row)
            for tag, row in zip(tags, self.rows, strict=True)
        )
        return _SCRIPT_TAG.sub(r"<\1>", f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>")


def read_table(block: LayoutBlock, items: list[TextItem], has_code: bool) -> Table | None:
    """None for what is better read as lines: code, prose, or a table of contents."""
    box = block.bbox
    rows = [[cell.text for cell in block.header]] if block.header else []
    rows += [texts for row in block.rows or [] if row for texts in _unstacked(row, items)]
    text = re.sub("</?su[pb]>", "", " ".join(map(" ".join, rows)))
    letters = "".join(_WORDS.findall(text))
    # What the table's cells lack stays in the text around it.
    own = [
        item
        for item in items
        if holds(box, item) and all(word in letters for word in _WORDS.findall(item.text))
    ]
    if not (box and rows and own) or (has_code and all(map(is_fixed_width, own))):
        return None
    if _is_paragraph(own, box) or _is_prose_in_columns(own, block) or _is_contents(rows, own):
        return None
    is_in_bold = [is_bold(item) for item in own]
    has_bold_head = all(is_in_bold[: len(rows[0])]) and not all(is_in_bold)
    cells = [list(map(text_markup, row)) for row in rows]
    return Table(cells, bool(block.header) or has_bold_head, box, own)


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


def holds(box: AnnotationRect | None, item: TextItem) -> bool:
    return (
        box is not None
        and -_MARGIN <= item.y + item.height / 2 - box.y <= box.height + _MARGIN
        and -_MARGIN <= item.x + item.width / 2 - box.x <= box.width + _MARGIN
    )


def _unstacked(row: list[LayoutCell], items: list[TextItem]) -> list[list[str]]:
    """Rows without rules between them come as one, in which each cell is a stack of numbers."""
    as_given = [[cell.text for cell in row]]
    if not any(_NUMBERS.fullmatch(cell.text) for cell in row):
        return as_given
    stacks = [
        [
            " ".join(item.text.strip() for item in line)
            for line in rows_of(item for item in items if holds(cell.bbox, item))
        ]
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
    line = 2 * lower.items[0].height
    space = lower.box.y - upper.box.y - upper.box.height
    shift = abs(upper.box.x + upper.box.width - lower.box.x - lower.box.width)
    is_alike = len(upper.rows[-1]) == len(lower.rows[0]) and shift < 0.15 * upper.box.width
    return is_alike and not lower.has_header and -line < space < (len(labels) + 1) * line


def _is_paragraph(items: list[TextItem], box: AnnotationRect) -> bool:
    """Most of it is sentences that run across the whole width, where liteparse saw columns."""
    across = [item.text for item in items if item.width > 0.8 * box.width]
    prose = sum(len(text) for text in across if 2 * sum(map(str.isalpha, text)) > len(text))
    return prose > 0.7 * sum(len(item.text) for item in items)


def _is_prose_in_columns(items: list[TextItem], block: LayoutBlock) -> bool:
    """No column is short, as a table's keys are, and there is no short header either."""
    has_header = any(0 < len(cell.text.split()) < 4 for cell in block.header or [])
    lines = [item for item in items if is_prose(item) and item.text.count(" ") >= 3]
    words = [item for item in lines if 2 * sum(map(str.isalpha, item.text)) > len(item.text)]
    runs_on = 2 * sum(item.text[0].islower() for item in words) > len(words)
    is_line_by_line = len(items) <= 1.1 * sum(map(len, [block.header or [], *(block.rows or [])]))
    if is_line_by_line and runs_on:
        return len(words) > 0.7 * len(items)
    return len(words) > 0.9 * len(items) and not has_header


def _is_contents(rows: list[list[str]], items: list[TextItem]) -> bool:
    is_numbered = all(len(row) <= 3 and row[-1].strip(". ").isdecimal() for row in rows)
    return is_numbered and 2 * sum(bool(LEADER.search(item.text)) for item in items) > len(rows)
