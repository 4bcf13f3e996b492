"""Tells tables of data from those that lay out a page."""

from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import LITERAL, TEXT, flags_of, tag_id, tag_table
from ..constructs.findings import MOST_LABEL_NODES, Findings
from ..display import BLOCK, CELL, CODE_BLOCK, HIDDEN, LINE_BREAK, REPLACED, ROW
from .cells import Cell

# What a table is for.
PAGE_LAYOUT: Final = 0
DATA: Final = 1
DATA_WITH_BLOCKS: Final = 2  # such as quotes or lines of code, which Markdown's cells can't hold

_A: Final = tag_id("a")
_TABLE: Final = tag_id("table")
_TH: Final = tag_id("th")
_THEAD: Final = tag_id("thead")

# What a table holds.
_HEADER: Final = 1
_HEADING: Final = 2
_LIST: Final = 4
_CODE: Final = 8
_LONG_CELL: Final = 16
_BLOCKS: Final = 32
_PAGE_PART: Final = 64
_BY_TAG: Final = tag_table({_BLOCKS: "blockquote", _LIST: "li", _HEADING: "h1 h2 h3 h4 h5 h6"})
# Without header cells, a cell with more lines than this may hold a part of the page.
_MOST_LINES: Final = 3
_FEWEST_REGULAR_ROWS: Final = 4
# A larger table in a cell is a part of the page. The limit also keeps nested tables linear.
_MOST_INNER_NODES: Final = 200


def purpose_of(page: Findings, table: i64) -> i64:
    """For a `table` element, or one with a table's ARIA role."""
    if page.attribute(table, b"role").strip().lower() in ("presentation", "none"):
        return PAGE_LAYOUT
    survey = _Survey(page, table)
    held = survey.held
    if held & _PAGE_PART or (held & (_LIST | _BLOCKS) and (held & _HEADING or survey.rows < 2)):
        return PAGE_LAYOUT
    if held & _HEADER:
        return DATA_WITH_BLOCKS if held & _BLOCKS else DATA
    if not held & ~_LIST:
        return DATA
    if held & (_BLOCKS | _CODE) or not survey.is_regular():
        return PAGE_LAYOUT
    return DATA_WITH_BLOCKS if held & _HEADING else DATA


def is_bar(page: Findings, rows: list[list[Cell]]) -> bool:
    """Whether some rows only set things side by side, as "Previous", "Up" and "Next" are."""
    if len(rows) > 2:
        return False
    cells = [cell for row in rows for cell in row]
    if rows[0][0].is_header or rows[0][-1].is_header:
        return False
    links = [cell for cell in cells if _is_link(page, cell.element)]
    return len(rows) == 1 or 2 * len(links) > len(cells)


def _is_link(page: Findings, cell: i64) -> bool:
    for child in page.children(cell):
        if page.tree.kind(child) == _A:
            return page.label_in(child) == page.label_in(cell)
    return False


@final
class _Survey:
    """What a table's own cells hold."""

    def __init__(self, page: Findings, table: i64) -> None:
        self._page: Final = page
        self._size: Final[i64] = page.tree.after(table) - table  # in nodes
        self.held: i64 = 0 if page.tree.kind(table) == _TABLE else _HEADER
        self.rows: i64 = 0
        self._filled_cells: i64 = 0
        self._long_cells: i64 = 0
        self._largest_cell: i64 = 0
        node = table + 1
        while node < page.tree.after(table):
            display = page.display(node)
            if display & HIDDEN:
                pass
            elif display & CELL:
                self._read_cell(node)
            elif page.tag(node) == _TABLE:
                self.held |= _PAGE_PART
                return
            elif display & (BLOCK | CODE_BLOCK):
                self.held |= _content(page, node, False)
                self.rows += i64(display & ROW != 0)
            node = page.tree.after(node) if display & (HIDDEN | CELL | REPLACED) else node + 1

    def is_regular(self) -> bool:
        """Many rows of several cells, few of them long, and none that holds most of the table."""
        has_columns = self._filled_cells * 4 >= self.rows * 7
        is_even = (
            self._long_cells * 3 <= self._filled_cells and self._largest_cell * 4 <= self._size
        )
        return self.rows >= _FEWEST_REGULAR_ROWS and has_columns and is_even

    def _read_cell(self, cell: i64) -> None:
        page, tree = self._page, self._page.tree
        lines: i64 = 0
        line_ended = True
        node = cell + 1
        while node < tree.after(cell):
            kind, display = page.tag(node), page.display(node)
            is_skipped = display & (HIDDEN | REPLACED) != 0
            if display & HIDDEN:
                pass
            elif kind == _TABLE or display & CELL:
                is_small = tree.after(node) - node <= _MOST_INNER_NODES
                self.held |= _BLOCKS if is_small else _PAGE_PART
                is_skipped = True
            elif display & (BLOCK | LINE_BREAK | CODE_BLOCK):
                self.held |= _content(page, node, True)
                line_ended = True
            elif line_ended and kind in (TEXT, LITERAL):
                lines, line_ended = lines + 1, False
            node = tree.after(node) if is_skipped else node + 1
        self.held |= _HEADER * i64(page.tag(cell) == _TH) | _LONG_CELL * i64(lines > _MOST_LINES)
        self._filled_cells += i64(lines > 0)
        self._long_cells += i64(lines > _MOST_LINES)
        self._largest_cell = max(self._largest_cell, tree.after(cell) - cell)


def _content(page: Findings, block: i64, is_in_cell: bool) -> i64:
    kind = page.tag(block)
    if page.display(block) & CODE_BLOCK:
        return _CODE if is_in_cell and _is_one_line(page, block) else _BLOCKS
    if kind == _THEAD:
        return _HEADER
    content = flags_of(_BY_TAG, kind)
    return content if is_in_cell else content & ~_HEADING


def _is_one_line(page: Findings, code: i64) -> bool:
    is_small = page.tree.after(code) - code <= MOST_LABEL_NODES
    return is_small and "\n" not in page.text_in(code).strip()
