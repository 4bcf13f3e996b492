"""Walks a tree and hands each element to the writer of its construct.

Read back, the result has the words of the plain text, in the same order.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, u8

from ...parser.references import decode
from ...parser.tags import BLANK, FIRST_TAG, LITERAL, flags_of, tag_id
from ...parser.tree import Tree
from ...parser.urls import UrlResolver
from ..inline_style import COLLAPSE, PRESERVE
from ..layout import BLOCK, CELL, CONTROL, HIDDEN, LINE_BREAK, WHITE_SPACE, Layout, Stylesheet
from ..lines import LineWriter
from ..rendering import Rendering
from ..text import text_start
from .blocks import BlockWriter, ItemList
from .code import code_language
from .marks import BOLD, CODE
from .prose import ProseWriter
from .roles import (
    ANCHOR,
    CODE_SPAN,
    FENCE,
    HEADING,
    INLINE,
    LIST,
    PARAGRAPH,
    PICTURE,
    QUOTE,
    ROLES,
    RULE,
    TABLE,
    Switches,
)
from .tables import Table, holds_data
from .targets import Targets
from .values import integer, is_normal_weight, link_url, read_image

__all__ = ["Switches", "markdown_with_offsets", "render_markdown"]

_H1: Final = tag_id("h1")
_LI: Final = tag_id("li")
_NOSCRIPT: Final = tag_id("noscript")
_OL: Final = tag_id("ol")

# What the ends of elements leave to be done before a node.
_END_LINE: Final = 1
_END_BLOCK: Final = 2  # unlike the end of a `div`, it ends a heading too
_END_WORD: Final = 4
_END_SPAN: Final = 8
_END_CONTAINER: Final = 16
_END_WHITE_SPACE: Final = 32
_END_ROW: Final = 64
_NO_NUMBER: Final = -(1 << 40)


def render_markdown(
    tree: Tree, stylesheet: Stylesheet, switches: Switches, resolver: UrlResolver
) -> str:
    return decode(_MarkdownRenderer(tree, stylesheet, switches, resolver).render())


def markdown_with_offsets(layout: Layout, switches: Switches, resolver: UrlResolver) -> Rendering:
    """A node's offset is the end of the last block before the one that it starts or stands in."""
    renderer = _MarkdownRenderer(layout.tree, layout.stylesheet, switches, resolver)
    offsets = renderer.offsets = vec[i32]([0] * (layout.tree.size + 1))
    utf8 = renderer.render()
    for node in range(1, layout.tree.size):
        offsets[node] = max(offsets[node], offsets[node - 1])
    offsets[layout.tree.size] = len(utf8)
    return Rendering(utf8, offsets, [])


@final
class _MarkdownRenderer:
    def __init__(
        self, tree: Tree, stylesheet: Stylesheet, switches: Switches, resolver: UrlResolver
    ) -> None:
        self.tree: Final = tree
        self.layout: Final = Layout(tree, stylesheet)
        self.targets: Final = Targets(resolver)
        self.roles: Final = switches.roles
        self.blocks: Final = BlockWriter(tree.size)
        self.prose: Final = ProseWriter(stylesheet, self.blocks)
        self.code: Final = LineWriter(stylesheet)
        self.lines: LineWriter = self.prose  # whichever of the two takes the text
        self.ends: Final = vec[u8]([0] * (tree.size + 1))
        # For each open element that set a white-space mode: where it ends, and the mode before.
        self.outer_modes: Final[list[tuple[i64, i64]]] = []
        # The open elements that are being written as these constructs, or 0.
        self.heading: i64 = 0
        self.fence: i64 = 0
        self.cell: i64 = 0
        self.table: Table | None = None
        self.row: i64 = -1  # the parent of the last cell
        self.one_line_until: i64 = 0
        self.last_image = b""
        self.offsets = vec[i32]()

    def render(self) -> bytes:
        tree = self.tree
        node: i64 = 1
        while node < tree.size:
            if self.ends[node]:
                self.leave(node)
            kind = tree.kind(node)
            if kind >= FIRST_TAG:
                display = self.layout.display(node)
                if display & HIDDEN:
                    node = tree.after(node)
                    continue
                role = flags_of(ROLES, kind) & self.roles
                if display | role:
                    self.enter(node, display, role)
            elif kind == BLANK and self.lines.white_space == COLLAPSE:
                self.lines.space()
            elif kind <= LITERAL and self.layout.shows_text(node):
                start = text_start(tree, node)
                self.lines.write(tree.source, start, tree.end(node), kind != LITERAL)
            if len(self.offsets):
                self.offsets[node] = len(self.blocks.out)
            node += 1
        self.leave(node)
        self.end_block()
        return self.blocks.out.getvalue()

    def at_end(self, element: i64, duty: i64) -> None:
        after = self.tree.after(element)
        self.ends[after] |= u8(duty)

    def enter(self, element: i64, display: i64, role: i64) -> None:
        if display & BLOCK:
            if role & ~INLINE and not (self.fence or self.cell):
                self.enter_block(element, role)
                if role == FENCE and not display & WHITE_SPACE:
                    display |= PRESERVE
            else:
                self.end_line()
                self.at_end(element, _END_LINE)
        elif display & CONTROL:
            if self.layout.touches_control(element):
                self.at_end(element, _END_WORD)
        elif display & LINE_BREAK:
            self.lines.line_break()
        elif display & CELL:
            self.enter_cell(element)
        if role & INLINE and not self.fence:
            self.enter_inline(element, role)
        if display & WHITE_SPACE:
            self.outer_modes.append((self.tree.after(element), self.lines.white_space))
            self.prose.white_space = self.code.white_space = display & WHITE_SPACE
            self.at_end(element, _END_WHITE_SPACE)

    def enter_inline(self, element: i64, role: i64) -> None:
        after = self.tree.after(element)
        attributes = self.layout.attributes
        if role == PICTURE:
            self.image(element)
        elif after > element + 1:
            if role == ANCHOR:
                url = link_url(attributes, element, self.targets)
                if len(url):
                    self.prose.start_link(url, after)
            elif role == CODE_SPAN:
                self.prose.start_span(CODE, after)
            elif role != BOLD or not is_normal_weight(attributes, element):
                self.prose.start_span(role, after)
            self.at_end(element, _END_SPAN)

    def image(self, element: i64) -> None:
        description, url = read_image(self.layout.attributes, element, self.targets)
        # A lazily loaded image is often followed by its twin for browsers without scripts.
        is_twin = self.tree.kind(self.tree.parent(element)) == _NOSCRIPT and url == self.last_image
        if url and not is_twin:
            self.prose.image(description, url)
            self.last_image = url

    def enter_block(self, element: i64, role: i64) -> None:
        if role == PARAGRAPH and element < self.one_line_until:
            self.end_line()
            self.at_end(element, _END_LINE)
            return
        after = self.tree.after(element)
        self.end_block()
        self.at_end(element, _END_BLOCK)
        if role == HEADING:
            self.heading = element
        elif role == FENCE:
            self.fence = element
            self.lines = self.code
        elif role == TABLE:
            if self.table is None and holds_data(self.layout, element):
                self.table = Table(self.layout, after)
        elif role == RULE:
            if self.table is None:
                self.blocks.rule()
        elif role != PARAGRAPH:
            self.enter_container(element, role, after)
        self.prose.one_line = self.heading != 0 or self.table is not None

    def enter_container(self, element: i64, role: i64, after: i64) -> None:
        if self.table is not None:
            return
        self.at_end(element, _END_CONTAINER)
        if role == QUOTE:
            self.blocks.start_quote(after)
        elif role == LIST:
            self.blocks.start_list(self.read_list(element, after))
        else:
            number: i64 = _NO_NUMBER
            if self.blocks.in_ordered_list():
                number = integer(self.layout.attributes, element, b"value", number)
            self.blocks.start_item(after, None if number == _NO_NUMBER else number)

    def read_list(self, element: i64, after: i64) -> ItemList:
        tree, attributes = self.tree, self.layout.attributes
        if tree.kind(element) != _OL:
            return ItemList(after, False, 1, 1)
        if not attributes.seek(element, b"reversed"):
            return ItemList(after, True, integer(attributes, element, b"start", 1), 1)
        items: i64 = 0
        child = element + 1
        while child < after:
            items += int(tree.kind(child) == _LI)
            child = tree.after(child)
        return ItemList(after, True, integer(attributes, element, b"start", items), -1)

    def enter_cell(self, cell: i64) -> None:
        row = self.tree.parent(cell)
        if row != self.row:
            self.row = row
            self.end_row()
            self.at_end(row, _END_ROW)
        if self.table is not None and not self.fence:
            self.end_block()
            self.cell = cell
            self.at_end(cell, _END_BLOCK)
        elif self.layout.holds_one_line(cell):
            self.lines.next_cell()
            self.one_line_until = self.tree.after(cell)
            self.at_end(cell, _END_WORD)
        else:
            self.end_line()
            self.at_end(cell, _END_LINE)

    def end_row(self) -> None:
        self.one_line_until = 0
        self.end_line()
        if self.table is not None:
            self.table.end_row()

    def leave(self, node: i64) -> None:
        ends = self.ends[node]
        if ends & _END_WHITE_SPACE:
            while self.outer_modes and self.outer_modes[-1][0] <= node:
                self.prose.white_space = self.code.white_space = self.outer_modes.pop()[1]
        if ends & _END_BLOCK:
            self.leave_block(node)
        elif ends & _END_LINE:
            self.end_line()
        elif ends & _END_WORD:
            self.lines.space()
        if node >= self.one_line_until:
            self.one_line_until = 0
        if ends & _END_ROW:
            self.end_row()
        if ends & _END_SPAN:
            self.prose.end_spans(node)
        if ends & _END_CONTAINER:
            self.blocks.end_containers(node)

    def leave_block(self, node: i64) -> None:
        table = self.table
        if self.fence:
            self.leave_fence()
        elif self.cell and table is not None:
            table.add(self.cell, self.prose.take())
            self.cell = 0
        else:
            self.end_block()
        if table is not None and table.end <= node:
            table.write(self.blocks)
            self.table = None
        if self.heading and self.tree.after(self.heading) <= node:
            self.heading = 0
        self.prose.one_line = self.heading != 0 or self.table is not None

    def leave_fence(self) -> None:
        self.code.block_edge()
        code = self.code.out.getvalue()
        self.code.out.truncate(0)
        if code.strip():
            language = code_language(self.tree, self.layout.attributes, self.fence)
            self.blocks.code(_without_outer_blank_lines(code), language)
        self.fence = 0
        self.lines = self.prose

    def end_line(self) -> None:
        """The edge of a block that Markdown has no construct for."""
        if self.fence:
            self.code.block_edge()
        elif self.heading or self.cell or self.one_line_until:
            self.prose.space()
        else:
            self.end_block()

    def end_block(self) -> None:
        text = self.prose.take()
        if not len(text):
            return
        if self.table is not None:  # a caption, or text between cells
            self.table.write(self.blocks)
        if self.heading:
            self.blocks.heading(self.tree.kind(self.heading) - _H1 + 1, text)
            self.heading = 0  # what follows in an unclosed heading is the page's body
            self.prose.one_line = self.table is not None
        else:
            self.blocks.paragraph(text)


def _without_outer_blank_lines(code: bytes) -> bytes:
    start = code.rfind(b"\n", 0, len(code) - len(code.lstrip())) + 1
    return code[start : code.find(b"\n", len(code.rstrip()))]
