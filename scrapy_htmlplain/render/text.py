"""Plain text: turns the edges of elements into line breaks, tabs and spaces."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..parser.references import decode
from ..parser.tree import Tree
from .display import BLOCK, CELL, CONTROL, LINE_BREAK, WRAPPER
from .layout import Layout
from .lines import START_OF_LINE, LineWriter
from .rendering import Rendering
from .stylesheet import Stylesheet
from .walk import END_LINE, END_WORD, Walk

# Duties, beside the walk's own.
_END_ROW: Final = 4


def render_text(tree: Tree, stylesheet: Stylesheet) -> str:
    return decode(TextWalk(Layout(tree, stylesheet)).render().strip(b"\n"))


def text_with_offsets(layout: Layout) -> Rendering:
    """The text with its outer line breaks.

    A node's text lies between `offsets[node]` and `offsets[tree.after(node)]`, along with any
    space, tab or line break that comes before it.
    """
    return TextWalk(layout).render_with_offsets()


@final
class TextWalk(Walk):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout, LineWriter(layout.stylesheet), vec[i64](), 0)
        self._row: i64 = -1  # the parent of the last cell
        self._cell_start: i64 = 0
        self._one_line_until: i64 = 0

    def text_of(self, element: i64) -> str:
        """The words that one element shows, on one line. It can be called for many."""
        self.lines.out.truncate(0)
        self.lines.state = START_OF_LINE
        self.visit(element, self.tree.after(element))
        return " ".join(decode(self.lines.out.getvalue()).split())

    def enter(self, node: i64, display: i64, role: i64) -> None:
        if display & BLOCK:
            if not (display & WRAPPER and node < self._one_line_until):
                self.lines.block_edge()
                self.at_end(node, END_LINE)
        elif display & LINE_BREAK:
            self.lines.line_break()
        elif display & CONTROL:
            if self.layout.touches_control(node):
                self.at_end(node, END_WORD)
        elif display & CELL:
            self._enter_cell(node)

    def _enter_cell(self, cell: i64) -> None:
        row = self.tree.parent(cell)
        if row != self._row:
            self.lines.block_edge()
            self._row = row
            self.at_end(row, _END_ROW)
        elif self.lines.state != START_OF_LINE or len(self.lines.out) == self._cell_start:
            self.lines.next_cell()  # unless the last cell's own lines have ended the row's
        self._cell_start = len(self.lines.out)
        if self.layout.holds_one_line(cell):
            self._one_line_until = self.tree.after(cell)
            self.take_each_node(cell)
        self.at_end(cell, END_WORD)

    def leave(self, node: i64, duties: i64) -> None:
        if duties & _END_ROW:
            self.lines.end_row()
        elif duties & END_LINE:
            self.lines.block_edge()
        elif duties & END_WORD:
            self.lines.space()

    def write_frame(self, frame: i64, page: Layout) -> None:
        self.lines.begin_text()
        self.lines.out.write(TextWalk(page).render().strip(b"\n"))

    def end_line(self, node: i64) -> None:
        if node < self._one_line_until:
            self.lines.space()
        else:
            self.lines.block_edge()
