"""Tells tables of data from those that lay a page out, and writes the former with pipes."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from ...parser.tags import LITERAL, TEXT, flags_of, tag_id, tag_table
from ..constructs.findings import MOST_LABEL_NODES
from ..display import BLOCK, CELL, CODE_BLOCK, HIDDEN, LINE_BREAK, REPLACED
from ..layout import Layout
from .containers import ContainerWriter
from .inline import InlineWriter
from .marks import BOLD
from .values import integer

_TR: Final = tag_id("tr")
_TH: Final = tag_id("th")
_THEAD: Final = tag_id("thead")
_NEEDS_LINES: Final = 1
_HEADING: Final = 2
_ITEM: Final = 4
_CONTENT: Final = tag_table(
    {_NEEDS_LINES: "blockquote table", _ITEM: "li", _HEADING: "h1 h2 h3 h4 h5 h6"}
)
# Without header cells, a cell with more lines than this holds a part of the page.
_MOST_LINES: Final = 3
_WIDEST_SPAN: Final = 100
# Empty places in the grid for each cell of the page, which keeps time and output linear.
_MOST_PADDING: Final = 16


def holds_data(layout: Layout, table: i64) -> bool:
    """Whether each cell can be put on one line. It stops at an inner table, so it stays linear."""
    tree = layout.tree
    has_header = has_headings = has_long_cell = has_list = has_code = line_ended = False
    rows: i64 = 0
    cell_end: i64 = 0
    lines: i64 = 0
    node = table + 1
    while node < tree.after(table):
        kind = tree.kind(node)
        display = layout.display(node)
        if display & HIDDEN:
            node = tree.after(node)
            continue
        content = flags_of(_CONTENT, kind)
        if content & _NEEDS_LINES or (display & CELL and node < cell_end):
            return False
        if display & CODE_BLOCK:
            if node >= cell_end or not _is_one_line(layout, node):
                return False
            has_code = True
        if display & CELL:
            has_header = has_header or kind == _TH
            cell_end, lines, line_ended = tree.after(node), 0, True
        elif display & (BLOCK | LINE_BREAK):
            has_header = has_header or kind == _THEAD
            has_headings = has_headings or (content == _HEADING and node < cell_end)
            has_list = has_list or content == _ITEM
            rows += i64(kind == _TR)
            line_ended = True
        elif line_ended and node < cell_end and kind in (TEXT, LITERAL):
            lines, line_ended = lines + 1, False
            has_long_cell = has_long_cell or lines > _MOST_LINES
        node = tree.after(node) if display & REPLACED else node + 1
    if has_list and (has_headings or rows < 2):
        return False
    if has_header:
        return True
    role = (layout.attributes.get(table, b"role") or "").lower()
    return not (has_headings or has_long_cell or has_code) and role not in ("presentation", "none")


def _is_one_line(layout: Layout, code: i64) -> bool:
    is_small = layout.tree.after(code) - code <= MOST_LABEL_NODES
    return is_small and "\n" not in layout.text_in(code).strip()


@final
class _Cell:
    def __init__(self, text: bytes, columns: i64, rows: i64, is_header: bool) -> None:
        self.text: Final = text
        self.columns: Final = columns
        self.rows: Final = rows
        self.is_header: Final = is_header
        self.column: i64 = 0


@final
class Table:
    """Takes the marked text of each cell. A spanning cell's text stands in its first place."""

    def __init__(self, layout: Layout, end: i64) -> None:
        self.end: Final = end
        self._layout: Final = layout
        self._rows: list[list[_Cell]] = []
        self._starts_group: list[bool] = []  # by row: whether it is the first of a `tbody` or such
        self._row_is_over = True
        self._group: i64 = 0

    def end_row(self) -> None:
        self._row_is_over = True

    def add(self, element: i64, text: bytes) -> None:
        tree, attributes = self._layout.tree, self._layout.attributes
        group = tree.parent(tree.parent(element))
        if self._row_is_over or not self._rows:
            self._rows.append([])
            self._starts_group.append(group != self._group)
            self._row_is_over, self._group = False, group
        columns = min(max(integer(attributes, element, b"colspan", 1), i64(1)), i64(_WIDEST_SPAN))
        rows = integer(attributes, element, b"rowspan", 1) or tree.size  # 0 means all the rest
        is_header = tree.kind(element) == _TH or tree.kind(group) == _THEAD
        self._rows[-1].append(_Cell(text, columns, rows, is_header))

    def write(self, containers: ContainerWriter) -> None:
        """Write the rows so far, without those rows and columns that are empty."""
        allowance: i64 = _MOST_PADDING * sum([len(row) for row in self._rows])
        placed = self._place(allowance)
        rows = [[cell for cell in row if cell.text] for row in self._rows]
        rows = [row for row in rows if row]
        self._rows, self._starts_group = [], []
        if not rows:
            return
        columns = sorted({cell.column for row in rows for cell in row})
        has_grid = len(columns) > 1 or (len(rows) > 1 and rows[0][0].is_header)
        if placed and has_grid and len(columns) * len(rows) <= allowance:
            containers.lines(_grid(rows, columns))
        else:
            for row in rows:
                containers.paragraph(b"\t".join([cell.text for cell in row]))

    def _place(self, allowance: i64) -> bool:
        """Give each cell its column, unless cells from above cover too many places."""
        taken_until: dict[int, int] = {}  # by the first column of a tall cell: the row after it
        widths: dict[int, int] = {}
        for index in range(i64(len(self._rows))):
            if self._starts_group[index]:
                taken_until = {}
            column: i64 = 0
            for cell in self._rows[index]:
                while taken_until and taken_until.get(column, 0) > index:
                    column += widths[column]
                    allowance -= 1
                if allowance < 0:
                    return False
                cell.column = column
                if cell.rows > 1:
                    taken_until[column], widths[column] = index + cell.rows, cell.columns
                column += cell.columns
        return True


def _grid(rows: list[list[_Cell]], columns: list[i64]) -> list[bytes]:
    inline = InlineWriter(BytesWriter())
    lines = [_line(inline, row, columns) for row in rows]
    if not all(cell.is_header or cell.text[0] == cell.text[-1] == BOLD for cell in rows[0]):
        lines.insert(0, _line(inline, [], columns))  # GitHub's tables need a header
    lines.insert(1, b"|" + b" --- |" * len(columns))
    return lines


def _line(inline: InlineWriter, row: list[_Cell], columns: list[i64]) -> bytes:
    out = inline.out
    out.truncate(0)
    out.write(b"|")
    index: i64 = 0
    for column in columns:
        if index < len(row) and row[index].column == column:
            out.write(b" ")
            inline.cell(row[index].text)
            index += 1
        out.write(b" |")
    return out.getvalue()
