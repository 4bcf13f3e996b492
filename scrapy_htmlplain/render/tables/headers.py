"""Finds the rows at the top of a table that name its columns."""

from typing import Final

from mypy_extensions import i64

from ..constructs.findings import Findings
from .cells import Cell, is_bold
from .figures import is_figure

_MOST_HEADER_ROWS: Final = 6
_FEWEST_FIGURES: Final = 3
_LONGEST_NAME: Final = 60  # in bytes


def is_title(page: Findings, rows: list[list[Cell]], width: i64) -> bool:
    """Whether the first row is one header across several columns, which names none of them."""
    cell = rows[0][0]
    spans_all = width > 1 and cell.right - cell.left == width and cell.row_span == 1
    return (
        spans_all
        and len(rows) > 1
        and (cell.is_header or is_bold(page, cell) or _names_columns(page, rows[1], width))
    )


def count_header_rows(page: Findings, rows: list[list[Cell]], head_rows: i64, width: i64) -> i64:
    """`head_rows` are those in `thead`, where some pages put their data too."""
    if head_rows > 0 and head_rows < len(rows) and head_rows <= _MOST_HEADER_ROWS:
        count = head_rows
        while count > 1 and _is_data(rows[count - 1], rows[0]):
            count -= 1
        return count
    if not (head_rows > 0 or _names_columns(page, rows[0], width) or _has_corner(rows, width)):
        return i64(_stands_over_figures(rows, width))
    count = 1
    while count < min(i64(len(rows)) - 1, i64(_MOST_HEADER_ROWS)):
        if not (
            _goes_on(rows[count - 1], rows[count]) and _names_columns(page, rows[count], width)
        ):
            break
        count += 1
    return count


def _names_columns(page: Findings, row: list[Cell], width: i64) -> bool:
    """A cell alone in the first column names its row, or a group of rows."""
    if len(row) == 1 and row[0].left == 0 and width > 1:
        return False
    if len(row) > 2 and all(cell.is_header for cell in row[1:]):
        return True
    return all(cell.is_header or is_bold(page, cell) for cell in row)


def _is_data(row: list[Cell], first: list[Cell]) -> bool:
    """Plain cells under a full row of header cells, with nothing that spans them."""
    is_plain = not any(cell.is_header for cell in row)
    return is_plain and first[0].is_header and row[0].left == 0 and not _goes_on(first, row)


def _goes_on(above: list[Cell], row: list[Cell]) -> bool:
    """Whether a header row leaves something for the next one to name."""
    if above[0].left > 0:
        return row[0].left > 0 or any(cell.right > cell.left + 1 for cell in above)
    return any(cell.right > cell.left + 1 or cell.row_span > 1 for cell in above)


def _has_corner(rows: list[list[Cell]], width: i64) -> bool:
    """An empty corner, with a text over each other column and one before each other row."""
    first = rows[0]
    if width < 3 or len(rows) < 3 or first[0].left != 1 or len(first) != width - 1:
        return False
    return rows[1][0].left == 0 and rows[2][0].left == 0


def _stands_over_figures(rows: list[list[Cell]], width: i64) -> bool:
    """Editors often mark no header. Short words over a whole column of figures still are one.

    Two columns are no evidence, as they usually pair a name with its value.
    """
    first = rows[0]
    if width < 3 or len(rows) <= _FEWEST_FIGURES or len(first) != width:
        return False
    if any(is_figure(cell) or len(cell.text) > _LONGEST_NAME for cell in first):
        return False
    figures = [0] * width
    for row in rows[1:]:
        for cell in row:
            figures[cell.left] += is_figure(cell)
    return max(figures) == len(rows) - 1
