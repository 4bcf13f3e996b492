"""Places a table's cells in rows and columns, as its reader sees them.

Empty rows and spacer columns are left out, and the header rows become one name for each column.
"""

from bisect import bisect_left
from typing import Final, final

from mypy_extensions import i64

from ...parser.references import decode
from ...parser.tags import tag_id
from ..constructs.findings import Findings
from ..display import ROW
from .cells import Cell
from .figures import join_figures
from .headers import count_header_rows, is_title
from .purpose import is_bar

_TABLE: Final = tag_id("table")
_TFOOT: Final = tag_id("tfoot")
_THEAD: Final = tag_id("thead")
_DEEPEST_CELL: Final = 4  # in its row
# These keep time and output linear: the places in the grid for each cell of the page, and the
# bytes that spanning cells may repeat.
_MOST_PLACES: Final = 16
_MOST_REPEATS: Final = 32
_FREE_REPEATED_BYTES: Final = 1 << 16


@final
class Grid:
    """Call `add` for each cell, and then `arrange`. Texts are UTF-8, and may be marked text."""

    def __init__(self, page: Findings) -> None:
        self._page: Final = page
        self.rows: list[list[Cell]] = []  # once arranged, those of the body, without empty cells
        self.width: i64 = 0
        self.title = b""  # a first row that spans all columns
        self.header: list[list[Cell]] = []
        self._groups: Final[list[i64]] = []  # by row: its `tbody` or the like
        self._row: i64 = -1
        self._cells: i64 = 0
        self._repeats_left: i64 = _FREE_REPEATED_BYTES

    def add(self, element: i64, text: bytes) -> None:
        tree = self._page.tree
        row = self._row_of(element)
        if row != self._row:
            self._row = row
            self.rows.append([])
            self._groups.append(tree.parent(row))
        cell = Cell(self._page, element, text)
        self.rows[-1].append(cell)
        self._cells += 1
        self._repeats_left += _MOST_REPEATS * i64(len(cell.text))

    def arrange(self) -> bool:
        """Returns False if the cells make no grid. `rows` then has them all, in their order."""
        allowance = _MOST_PLACES * self._cells
        is_placed = self._place(allowance)
        rows, head_rows = self._rows_with_text()
        self.rows = rows
        if not rows or not is_placed:
            return False
        join_figures(rows)
        self.width = _close_gaps(rows)
        if self.width * i64(len(rows)) > allowance:
            return False
        titles = i64(is_title(self._page, rows, self.width))
        headers = count_header_rows(self._page, rows[titles:], head_rows - titles, self.width)
        if self.width == 1 and not (headers and len(rows) > 1):
            return False
        if not head_rows and is_bar(self._page, rows[titles:]):
            return False
        self.title = rows[0][0].text if titles else b""
        self.header, self.rows = rows[titles : titles + headers], rows[titles + headers :]
        return True

    def column_names(self) -> list[bytes]:
        """The texts above each column, joined by spaces. Empty where there are none."""
        parts: list[list[bytes]] = [[] for _column in range(self.width)]
        for row in self.header:
            for cell in row:
                right = cell.right if self._may_repeat(cell) else cell.left + 1
                for column in range(cell.left, right):
                    parts[column].append(cell.text)
        return [b" ".join(texts) for texts in parts]

    def filled_rows(self) -> list[list[str]]:
        """The body's texts, with that of a spanning cell in each of its places."""
        filled = [[""] * self.width for _row in self.rows]
        for top in range(i64(len(self.rows))):
            for cell in self.rows[top]:
                text = filled[top][cell.left] = decode(cell.text)
                if cell.row_span > 1 or cell.right > cell.left + 1:
                    self._fill(filled, cell, top, text)
        return filled

    def _fill(self, filled: list[list[str]], cell: Cell, top: i64, text: str) -> None:
        index = top
        while index < len(filled):
            row = self.rows[index][0].top
            if row < cell.top or row >= cell.bottom or not self._may_repeat(cell):
                return
            for column in range(cell.left, cell.right):
                filled[index][column] = text
            index += 1

    def _may_repeat(self, cell: Cell) -> bool:
        repeated = (cell.right - cell.left) * i64(len(cell.text))
        if repeated > self._repeats_left:
            return False
        self._repeats_left -= repeated
        return True

    def _row_of(self, cell: i64) -> i64:
        """A cell is not always its row's child: `<tr><td>a</td><font><td>b</td></font>`."""
        tree = self._page.tree
        row = cell
        for _level in range(_DEEPEST_CELL):
            row = tree.parent(row)
            if self._page.display(row) & ROW:
                return row
            if tree.kind(row) == _TABLE:
                break
        return tree.parent(cell)

    def _place(self, allowance: i64) -> bool:
        """Give each cell its columns, unless cells from above cover too many places."""
        tall: dict[int, Cell] = {}  # by their first column
        for index in range(i64(len(self.rows))):
            if tall and self._groups[index] != self._groups[index - 1]:
                for cell in tall.values():  # A span ends with its group of rows.
                    cell.bottom = min(cell.bottom, index)
                tall = {}
            column: i64 = 0
            for cell in self.rows[index]:
                while tall and column in tall and tall[column].bottom > index:
                    column = tall[column].right
                    allowance -= 1
                if allowance < 0:
                    return False
                cell.left, cell.right = column, column + cell.column_span
                cell.top, cell.bottom = index, index + cell.row_span
                if cell.row_span > 1:
                    tall[column] = cell
                column = cell.right
        return True

    def _rows_with_text(self) -> tuple[list[list[Cell]], i64]:
        """Those of `tfoot` come last, as in a browser. Also returns how many are in `thead`."""
        rows: list[list[Cell]] = []
        footer: list[list[Cell]] = []
        head_rows: i64 = 0
        for index in range(i64(len(self.rows))):
            row = [cell for cell in self.rows[index] if len(cell.text)]
            if row:
                group = self._page.tree.kind(self._groups[index])
                if group == _THEAD and head_rows == i64(len(rows)):
                    head_rows += 1
                (footer if group == _TFOOT else rows).append(row)
        return rows + footer, head_rows


def _close_gaps(rows: list[list[Cell]]) -> i64:
    """Keep the fewest columns that still give each cell one, and return their number.

    So spacers go, and a figure that spans two columns lines up with one that stands in either.
    """
    latest_start: dict[int, int] = {}  # of the cells that end at a column
    for row in rows:
        for cell in row:
            latest_start[cell.right - 1] = max(cell.left, latest_start.get(cell.right - 1, 0))
    kept: list[int] = []
    for column in sorted(latest_start):
        if not kept or kept[-1] < latest_start[column]:
            kept.append(column)
    if kept[-1] >= len(kept) or len(latest_start) > len(kept):
        for row in rows:
            for cell in row:
                cell.left, cell.right = bisect_left(kept, cell.left), bisect_left(kept, cell.right)
    return len(kept)
