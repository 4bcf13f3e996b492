"""Walks a tree and hands each element to the writer of its construct.

Read back, the result has the words of the plain text in the same order, but for furniture and for
the marks of alerts, footnotes and lists in cells.
"""

from typing import Final, final

from mypy_extensions import i64

from ...parser.references import decode
from ...parser.tags import tag_id
from ...parser.tree import Tree
from ...parser.urls import UrlResolver
from ..constructs.flat_lists import DONE_TASK, FlatItem, read_flat_lists
from ..constructs.footnotes import read_footnotes
from ..display import (
    BLOCK,
    BOLD_STYLE,
    CALLOUT,
    CELL,
    CODE_BLOCK,
    CONTROL,
    EMPHASIS_STYLES,
    FLAT_ITEM,
    FURNITURE,
    ITALIC_STYLE,
    LABELLED,
    LAYOUT_TABLE,
    LINE_BREAK,
    NORMAL_WEIGHT,
    NOTE,
    NOTE_MARK,
    PLAYER,
    REPLACED,
    SIGNATURE,
    STRUCK_STYLE,
    TITLE,
    WHITE_SPACE,
)
from ..inline_style import PRESERVE
from ..layout import Layout
from ..lines import LineWriter
from ..rendering import Rendering
from ..stylesheet import Stylesheet
from ..walk import END_LINE, END_WORD, Walk
from .code import code_language
from .containers import ContainerWriter, ItemList
from .escaping import inert_tex
from .marks import BOLD, CODE, ITALIC, STRUCK
from .media import picture_url, read_player
from .prose import ProseWriter
from .roles import (
    ANCHOR,
    CHECKBOX,
    CODE_SPAN,
    FENCE,
    FOOTNOTE,
    HEADING,
    INLINE,
    ITEM,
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
from .values import integer, is_task, link_url, read_image

__all__ = ["Switches", "markdown_with_offsets", "render_markdown"]

_H1: Final = tag_id("h1")
_LI: Final = tag_id("li")
_NOSCRIPT: Final = tag_id("noscript")
_OL: Final = tag_id("ol")

# Duties, beside the walk's own.
_END_BLOCK: Final = 2  # unlike the end of a `div`, it ends a heading too
_END_SPAN: Final = 4
_END_CONTAINER: Final = 16
_END_ROW: Final = 32
_NO_NUMBER: Final = -(1 << 40)
_CONSTRUCTS: Final[i64] = CALLOUT | CODE_BLOCK | FLAT_ITEM | LAYOUT_TABLE | NOTE
_DEEPEST_CHECKBOX: Final = 3  # in its item


def render_markdown(
    tree: Tree, stylesheet: Stylesheet, switches: Switches, resolver: UrlResolver
) -> str:
    return decode(
        _MarkdownWalk(Layout(tree, stylesheet), switches.roles, Targets(resolver)).render()
    )


def markdown_with_offsets(layout: Layout, switches: Switches, resolver: UrlResolver) -> Rendering:
    """A node's offset is the end of the last block before the one that it starts or stands in."""
    return _MarkdownWalk(layout, switches.roles, Targets(resolver)).render_with_offsets()


@final
class _MarkdownWalk(Walk):
    def __init__(self, layout: Layout, switched_on: i64, targets: Targets) -> None:
        containers = ContainerWriter(layout.tree.size)
        prose = ProseWriter(layout.stylesheet, containers)
        super().__init__(layout, prose, ROLES, FURNITURE)
        self.containers: Final = containers
        self.prose: Final = prose
        self.code: Final = LineWriter(layout.stylesheet)  # takes the text in a fence
        self.targets: Final = targets
        self.switched_on: Final = switched_on
        # The open elements that are being written as these constructs, or 0.
        self.heading: i64 = 0
        self.fence: i64 = 0
        self.cell: i64 = 0
        self.table: Table | None = None
        self.row: i64 = -1  # the parent of the last cell
        self.one_line_until: i64 = 0
        self.signature_end: i64 = 0
        self.last_image = b""
        if layout.note_lists and switched_on & FOOTNOTE:
            read_footnotes(layout)
        has_flat_lists = layout.editor_lists and switched_on & LIST
        self.flat_items: Final = read_flat_lists(layout) if has_flat_lists else None

    def render(self) -> bytes:
        self.visit(1, self.tree.size)
        self.end_block()
        return self.containers.out.getvalue()

    def written(self) -> i64:
        return len(self.containers.out)

    def enter(self, node: i64, display: i64, role: i64) -> None:
        if display & REPLACED:
            role &= ~INLINE
        if display & _CONSTRUCTS:
            role = _role_of_construct(display, role)
        role &= self.switched_on
        if display & BLOCK:
            if role & ~INLINE and not (self.fence or self.cell):
                self.enter_block(node, display, role & ~INLINE)
            else:
                self.end_line(node)
                self.at_end(node, END_LINE)
                if role == ITEM and self.cell:
                    self.prose.next_item()
                elif role == FENCE and self.cell:
                    role = CODE_SPAN
            self.note_offset(node)  # the block before it is written now
        elif display & LINE_BREAK:
            self.lines.line_break()
        elif display & CONTROL:
            if self.layout.touches_control(node):
                self.at_end(node, END_WORD)
        elif display & CELL:
            self.enter_cell(node)
        if self.fence or node < self.signature_end:
            return
        if display & EMPHASIS_STYLES:
            self.enter_styles(node, display)
        if role & INLINE and not (role == BOLD and display & NORMAL_WEIGHT):
            self.enter_inline(node, role & INLINE)
        if display & SIGNATURE and self.switched_on & CODE_SPAN:
            self.enter_inline(node, CODE_SPAN)
            self.signature_end = self.tree.after(node)
        elif display & TITLE and self.switched_on & BOLD and not self.heading:
            self.enter_inline(node, BOLD)

    def skip(self, element: i64, display: i64) -> None:
        if self.fence:
            return
        if display & NOTE_MARK:
            self.prose.verbatim(f"[^{self.layout.labels[element]}]".encode())
        elif display & PLAYER and self.switched_on & ANCHOR:
            title, url = read_player(self.layout, element, self.targets)
            if len(url):
                self.prose.space()
                self.prose.start_link(url, element)
                self.prose.write(title, 0, len(title), False)
                self.prose.end_spans(element)
                self.prose.space()

    def write_label(self, panel: i64, label: bytes) -> None:
        if self.switched_on & BOLD and not self.fence:
            self.prose.start_span(BOLD, panel)
        super().write_label(panel, label)
        self.prose.end_spans(panel)

    def write_frame(self, frame: i64, page: Layout) -> None:
        if self.fence or self.prose.one_line or self.one_line_until:
            self.write_pieces(frame)
            return
        markdown = _MarkdownWalk(page, self.switched_on & ~FOOTNOTE, self.targets).render()
        if markdown:
            self.containers.lines(markdown.split(b"\n"))

    def enter_styles(self, element: i64, display: i64) -> None:
        """A heading is bold already, however its style says so."""
        if display & BOLD_STYLE and self.switched_on & BOLD and not self.heading:
            self.enter_inline(element, BOLD)
        if display & ITALIC_STYLE and self.switched_on & ITALIC:
            self.enter_inline(element, ITALIC)
        if display & STRUCK_STYLE and self.switched_on & STRUCK:
            self.enter_inline(element, STRUCK)

    def write_formula(self, tex: bytes) -> bytes:
        if self.fence:
            return super().write_formula(tex)
        tex = inert_tex(tex)
        self.prose.verbatim(tex)
        return tex

    def enter_inline(self, element: i64, role: i64) -> None:
        after = self.tree.after(element)
        attributes = self.layout.attributes
        if role == PICTURE:
            self.image(element)
        elif role == CHECKBOX:
            self.checkbox(element)
        elif after > element + 1:
            if role == ANCHOR:
                url = link_url(attributes, element, self.targets)
                if len(url):
                    self.prose.start_link(url, after)
            elif role == CODE_SPAN:
                self.prose.start_span(CODE, after)
            else:
                self.prose.start_span(role, after)
            self.at_end(element, _END_SPAN)

    def image(self, element: i64) -> None:
        description, url = read_image(self.layout.attributes, element, self.targets)
        if not len(url):
            url = picture_url(self.layout, element, self.targets)
        # A lazily loaded image is often followed by its twin for browsers without scripts.
        is_twin = self.tree.kind(self.tree.parent(element)) == _NOSCRIPT and url == self.last_image
        if len(url) and not is_twin:
            self.prose.image(description, url)
            self.last_image = url

    def checkbox(self, box: i64) -> None:
        if len(self.prose.out):
            return
        item = box
        for _ in range(_DEEPEST_CHECKBOX):
            item = self.tree.parent(item)
            if self.tree.kind(item) == _LI:
                attributes = self.layout.attributes
                if is_task(attributes, box, item):
                    self.containers.start_task(attributes.seek(box, b"checked"))
                return

    def enter_block(self, element: i64, display: i64, role: i64) -> None:
        if role == PARAGRAPH and element < self.one_line_until:
            self.end_line(element)
            self.at_end(element, END_LINE)
            return
        after = self.tree.after(element)
        self.end_block()
        self.at_end(element, _END_BLOCK)
        if role == HEADING:
            self.heading = element
        elif role == FENCE:
            self.fence = element
            self.code.white_space = self.prose.white_space
            self.lines = self.code
            if not display & WHITE_SPACE:
                self.set_white_space(element, PRESERVE)
        elif role == TABLE:
            if self.table is None and holds_data(self.layout, element):
                self.table = Table(self.layout, after)
        elif role == RULE:
            if self.table is None:
                self.containers.rule()
        elif role != PARAGRAPH:
            self.enter_container(element, role, after)
        self.prose.one_line = self.heading != 0 or self.table is not None

    def enter_container(self, element: i64, role: i64, after: i64) -> None:
        if self.table is not None:
            return
        self.at_end(element, _END_CONTAINER)
        if role == QUOTE:
            is_panel = self.layout.display(element) & LABELLED
            alert = "" if is_panel else self.layout.labels.get(element, "")
            self.containers.start_quote(after, alert)
        elif role == FOOTNOTE:
            self.containers.start_footnote(after, self.layout.labels[element])
        elif self.flat_items is not None and element in self.flat_items:
            self.enter_flat_item(self.flat_items[element])
        elif role == LIST:
            self.containers.start_list(self.read_list(element, after))
        else:
            number: i64 = _NO_NUMBER
            if self.containers.in_ordered_list():
                number = integer(self.layout.attributes, element, b"value", number)
            self.containers.start_item(after, None if number == _NO_NUMBER else number)

    def enter_flat_item(self, item: FlatItem) -> None:
        if item.list_end:
            self.containers.start_list(ItemList(item.list_end, item.number > 0, item.number, 1))
        self.containers.start_item(item.end, item.number)
        if item.task:
            self.containers.start_task(item.task == DONE_TASK)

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
            self.take_each_node(cell)
            self.at_end(cell, END_WORD)
        else:
            self.end_line(cell)
            self.at_end(cell, END_LINE)

    def end_row(self) -> None:
        self.one_line_until = 0
        self.end_line(self.row)

    def leave(self, node: i64, duties: i64) -> None:
        if duties & _END_BLOCK:
            self.leave_block(node)
        elif duties & END_LINE:
            self.end_line(node)
        elif duties & END_WORD:
            self.lines.space()
        if node >= self.one_line_until:
            self.one_line_until = 0
        if duties & _END_ROW:
            self.end_row()
        if duties & _END_SPAN:
            self.prose.end_spans(node)
        if duties & _END_CONTAINER:
            self.containers.end_containers(node)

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
            table.write(self.containers)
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
            self.containers.code(_without_outer_blank_lines(code), language)
        self.fence = 0
        self.lines = self.prose

    def end_line(self, node: i64) -> None:
        """The edge of a block that Markdown has no construct for."""
        if self.fence:
            self.code.block_edge()
        elif self.heading or self.cell or self.one_line_until or node < self.signature_end:
            self.prose.space()
        else:
            self.end_block()

    def end_block(self) -> None:
        text = self.prose.take()
        if not len(text):
            return
        if self.table is not None:  # a caption, or text between cells
            self.table.write(self.containers)
        if self.heading:
            self.containers.heading(self.layout.tag(self.heading) - _H1 + 1, text)
            self.heading = 0  # what follows in an unclosed heading is the page's body
            self.prose.one_line = self.table is not None
        else:
            self.containers.paragraph(text)


def _role_of_construct(display: i64, role: i64) -> i64:
    if display & CODE_BLOCK and display & BLOCK:
        return FENCE
    if display & FLAT_ITEM and not display & NOTE:
        return ITEM
    if display & (NOTE | CALLOUT):
        return FOOTNOTE if display & NOTE else QUOTE if role != ITEM else role
    return PARAGRAPH if display & LAYOUT_TABLE else role


def _without_outer_blank_lines(code: bytes) -> bytes:
    start = code.rfind(b"\n", 0, len(code) - len(code.lstrip())) + 1
    return code[start : code.find(b"\n", len(code.rstrip()))]
