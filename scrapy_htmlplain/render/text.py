"""Plain text: walks a tree and feeds its text and block edges to the line writer."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, u8

from ..parser.references import decode
from ..parser.scanning import NEWLINE, RETURN, byte_at
from ..parser.tags import BLANK, FIRST_TAG, LITERAL, tag_id
from ..parser.tree import Tree
from .inline_style import COLLAPSE
from .layout import (
    BLOCK,
    CELL,
    CONTROL,
    HIDDEN,
    LINE_BREAK,
    WHITE_SPACE,
    WRAPPER,
    Layout,
    Stylesheet,
)
from .lines import START_OF_LINE, LineWriter
from .rendering import Rendering

_PRE: Final = tag_id("pre")

# What the ends of elements leave to be done before a node.
_END_BLOCK: Final = 1
_END_WORD: Final = 2
_END_WHITE_SPACE: Final = 4
_END_ROW: Final = 8


def render_text(tree: Tree, stylesheet: Stylesheet) -> str:
    return decode(_TextRenderer(tree, stylesheet, False).render().strip(b"\n"))


def render_with_offsets(tree: Tree, stylesheet: Stylesheet) -> tuple[bytes, vec[i32]]:
    """The text as UTF-8 with its outer line breaks, and how much was written before each node.

    A node's text lies between `offsets[node]` and `offsets[tree.after(node)]`, along with any
    space, tab or line break that comes before it.
    """
    renderer = _TextRenderer(tree, stylesheet, True)
    return renderer.render(), renderer.offsets


def text_with_offsets(layout: Layout) -> Rendering:
    utf8, offsets = render_with_offsets(layout.tree, layout.stylesheet)
    return Rendering(utf8, offsets, [])


def text_start(tree: Tree, node: i64) -> i64:
    """Where a text node starts, not counting a line end straight after `<pre>`."""
    start = tree.start(node)
    if tree.kind(node - 1) == _PRE and tree.parent(node) == node - 1:
        if byte_at(tree.source, start) == RETURN:
            start += 1
        if byte_at(tree.source, start) == NEWLINE:
            start += 1
    return start


@final
class _TextRenderer:
    def __init__(self, tree: Tree, stylesheet: Stylesheet, with_offsets: bool) -> None:
        self.tree: Final = tree
        self.layout: Final = Layout(tree, stylesheet)
        self.lines: Final = LineWriter(stylesheet)
        self.ends: Final = vec[u8]([0] * (tree.size + 1))
        self.offsets: Final = vec[i32]([0] * (tree.size + 1)) if with_offsets else vec[i32]()
        # For each open element that set a white-space mode: where it ends, and the mode before.
        self.outer_modes: Final[list[tuple[i64, i64]]] = []
        self.row: i64 = -1  # the parent of the last cell
        self.cell_start: i64 = 0
        self.one_line_until: i64 = 0

    def render(self) -> bytes:
        tree = self.tree
        node: i64 = 1
        while node < tree.size:
            if self.ends[node]:
                self.leave(node)
            kind = tree.kind(node)
            following = node + 1
            written: i64 = len(self.lines.out)
            if kind >= FIRST_TAG:
                display = self.layout.display(node)
                if display & HIDDEN:
                    following = tree.after(node)
                elif display:
                    self.enter(node, display)
            elif kind == BLANK and self.lines.white_space == COLLAPSE:
                self.lines.space()
            elif kind <= LITERAL and self.layout.shows_text(node):
                self.text(node, kind != LITERAL)
            if len(self.offsets):
                for skipped in range(node, following):
                    self.offsets[skipped] = i32(written)
            node = following
        self.leave(node)
        if len(self.offsets):
            self.offsets[node] = len(self.lines.out)
        return self.lines.out.getvalue()

    def text(self, node: i64, references: bool) -> None:
        tree = self.tree
        start = tree.start(node) if self.lines.white_space == COLLAPSE else text_start(tree, node)
        self.lines.write(tree.source, start, tree.end(node), references)

    def enter(self, element: i64, display: i64) -> None:
        lines = self.lines
        after = self.tree.after(element)
        if display & BLOCK:
            if not (display & WRAPPER and element < self.one_line_until):
                lines.block_edge()
                self.ends[after] |= _END_BLOCK
        elif display & CONTROL:
            if self.layout.touches_control(element):
                self.ends[after] |= _END_WORD
        elif display & LINE_BREAK:
            lines.line_break()
        elif display & CELL:
            self.enter_cell(element)
        if display & WHITE_SPACE:
            self.outer_modes.append((after, lines.white_space))
            lines.white_space = display & WHITE_SPACE
            self.ends[after] |= _END_WHITE_SPACE

    def enter_cell(self, cell: i64) -> None:
        row = self.tree.parent(cell)
        if row != self.row:
            self.lines.block_edge()
            self.row = row
            self.ends[self.tree.after(row)] |= _END_ROW
        elif self.lines.state != START_OF_LINE or len(self.lines.out) == self.cell_start:
            self.lines.next_cell()  # unless the last cell's own lines have ended the row's
        self.cell_start = len(self.lines.out)
        if self.layout.holds_one_line(cell):
            self.one_line_until = self.tree.after(cell)
        self.ends[self.tree.after(cell)] |= _END_WORD

    def leave(self, node: i64) -> None:
        ends = self.ends[node]
        if ends & _END_ROW:
            self.lines.end_row()
        elif ends & _END_BLOCK:
            self.lines.block_edge()
        elif ends & _END_WORD:
            self.lines.space()
        if ends & _END_WHITE_SPACE:
            while self.outer_modes and self.outer_modes[-1][0] <= node:
                self.lines.white_space = self.outer_modes.pop()[1]
