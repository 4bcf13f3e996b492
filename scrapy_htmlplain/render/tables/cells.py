"""A table's cell: its text, its spans, and whether it names a column."""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import flags_of, tag_id, tag_table
from ...parser.tree import HAS_ATTRIBUTES
from ..constructs.findings import MOST_LABEL_NODES, Findings
from ..display import BOLD_STYLE, HIDDEN, NORMAL_WEIGHT
from ..markdown.values import integer

_TH: Final = tag_id("th")
_TITLE: Final = tag_id("title")
_BOLD: Final = 1
_FIELD: Final = 2  # its label says what to enter, and is no value
_TRAITS: Final = tag_table({_BOLD: "b strong h1 h2 h3 h4 h5 h6", _FIELD: "input select textarea"})
_LABELS: Final = [b"aria-label", b"alt", b"title"]
_UNPRINTED: Final = re.compile(r"[\0- \x7f-\xa0\u2028\u2029\ufffe\uffff]+")
_WIDEST_SPAN: Final = 1000  # as in the HTML standard


@final
class Cell:
    def __init__(self, page: Findings, element: i64, text: bytes) -> None:
        self.element: Final = element
        self.text = text if len(text) else _icon_label(page, element)
        self.is_header = page.tag(element) == _TH
        self.column_span: i64 = 1
        self.row_span: i64 = 1
        # The grid fills these in: its first column and row, and those after its last.
        self.left: i64 = 0
        self.right: i64 = 0
        self.top: i64 = 0
        self.bottom: i64 = 0
        if page.tree.marks(element) & HAS_ATTRIBUTES:
            self._read_attributes(page)

    def _read_attributes(self, page: Findings) -> None:
        attributes = page.attributes
        columns = rows = b""
        attributes.visit(self.element)
        while attributes.advance():
            if attributes.is_named(b"colspan") or attributes.is_named(b"aria-colspan"):
                columns = attributes.name().encode()
            elif attributes.is_named(b"rowspan") or attributes.is_named(b"aria-rowspan"):
                rows = attributes.name().encode()
        if len(columns):
            span = integer(attributes, self.element, columns, 1)
            self.column_span = min(max(span, i64(1)), i64(_WIDEST_SPAN))
        if len(rows):
            span = integer(attributes, self.element, rows, 1)
            self.row_span = max(span, i64(1)) if span else page.tree.size  # 0 means all the rest


def is_bold(page: Findings, cell: Cell) -> bool:
    """Whether all of a short cell's words are bold, which is how word processors mark headers."""
    tree = page.tree
    end = tree.after(cell.element)
    if end - cell.element > MOST_LABEL_NODES:
        return False
    if _makes_bold(page, tree.parent(cell.element)):
        return True
    has_bold = False
    node = cell.element
    while node < end:
        if page.is_words(node) and page.leaf_text(node).strip():
            return False
        is_hidden = page.display(node) & HIDDEN != 0
        is_marked = not is_hidden and tree.is_element(node) and _makes_bold(page, node)
        has_bold = has_bold or is_marked
        node = tree.after(node) if is_hidden or is_marked else node + 1
    return has_bold


def _makes_bold(page: Findings, element: i64) -> bool:
    display = page.display(element)
    is_bold_tag = flags_of(_TRAITS, page.tag(element)) & _BOLD != 0
    return display & BOLD_STYLE != 0 or (is_bold_tag and not display & NORMAL_WEIGHT)


def _icon_label(page: Findings, cell: i64) -> bytes:
    """`<td><svg aria-label="Included">…</svg></td>`: the label is all that the cell says."""
    tree = page.tree
    node = cell + 1
    while node < min(tree.after(cell), cell + MOST_LABEL_NODES):
        is_skipped = page.display(node) & HIDDEN | flags_of(_TRAITS, tree.kind(node)) & _FIELD
        label = ""
        if tree.kind(node) == _TITLE and tree.after(node) > node + 1:
            label = page.text_in(node)
        elif tree.is_element(node) and not is_skipped:
            for name in _LABELS:
                label = label or page.attribute(node, name).strip()
        if label:
            return _UNPRINTED.sub(" ", label).strip().encode("utf-8", "replace")
        node = tree.after(node) if is_skipped else node + 1
    return b""
