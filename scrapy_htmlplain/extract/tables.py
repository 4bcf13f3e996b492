"""Each data table of a page as a record: its caption, its columns' names and its rows."""

from typing import Any, Final

from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.references import decode
from ..parser.tags import tag_id
from ..parser.tree import STYLED, Tree
from ..render.display import CELL, HIDDEN, LAYOUT_TABLE, REPLACED
from ..render.tables.grid import Grid
from ..render.tables.purpose import PAGE_LAYOUT, purpose_of
from .element_text import ElementText, tidy

_CAPTION: Final = tag_id("caption")
_FIGCAPTION: Final = tag_id("figcaption")
_FIGURE: Final = tag_id("figure")
_TABLE: Final = tag_id("table")
_TABLE_ROLES: Final = ("table", "grid", "treegrid")


def read_tables(tree: Tree) -> list[dict[str, Any]]:
    tables: list[dict[str, Any]] = []
    if not _may_have_tables(tree):  # Most pages have none, and need no layout.
        return tables
    texts = ElementText(tree)
    layout = texts.layout
    node: i64 = 1
    while node < tree.size:
        display = layout.display(node)
        if display & (HIDDEN | REPLACED):
            node = tree.after(node)
            continue
        is_table = layout.tag(node) == _TABLE and not display & LAYOUT_TABLE
        if is_table and purpose_of(layout, node) != PAGE_LAYOUT:
            table = _read_table(texts, node)
            if table is not None:
                tables.append(table)
        node += 1
    return tables


def _may_have_tables(tree: Tree) -> bool:
    attributes = Attributes(tree)
    for node in range(1, tree.size):
        if tree.kind(node) == _TABLE:
            return True
        if tree.marks(node) & STYLED and attributes.get(node, b"role") in _TABLE_ROLES:
            return True
    return False


def _read_table(texts: ElementText, table: i64) -> dict[str, Any] | None:
    tree, layout = texts.tree, texts.layout
    grid = Grid(layout)
    caption = ""
    node = table + 1
    while node < tree.after(table):
        display, after = layout.display(node), tree.after(node)
        if display & HIDDEN:
            node = after
        elif display & CELL:
            grid.add(node, texts.between(node if display & REPLACED else node + 1, after).encode())
            node = after
        else:
            if tree.kind(node) == _CAPTION:
                caption = caption or texts.of(node)
            node += 1
    if not grid.arrange():
        return None
    caption = f"{caption or _outer_caption(texts, table)} {decode(grid.title)}".strip()
    columns = [decode(name) for name in grid.column_names()]
    return {"caption": caption or None, "columns": columns, "rows": grid.filled_rows()}


def _outer_caption(texts: ElementText, table: i64) -> str:
    """That of a figure that holds only the table, or else the table's own label."""
    tree, layout = texts.tree, texts.layout
    figure = tree.parent(table)
    if tree.kind(figure) == _FIGURE:
        first = layout.first_child(figure)
        other = layout.next_sibling(first)
        caption = other if first == table else first
        if table in (first, other) and tree.kind(caption) == _FIGCAPTION:
            return texts.of(caption)
    return tidy(layout.attribute(table, b"aria-label") or layout.attribute(table, b"summary"))
