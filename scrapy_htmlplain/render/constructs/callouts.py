"""Notes and warnings that stand apart from the text around them."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import flags_of, tag_id, tag_table
from ..display import BLOCK, CALLOUT, LAYOUT_TABLE, ROW, TITLE
from .findings import MOST_LABEL_NODES, Findings

# GitHub's five alerts, and the words of classes that mean each.
_ALERTS: Final = {
    "CAUTION": {"caution", "danger", "error"},
    "WARNING": {"warning", "attention"},
    "IMPORTANT": {"important"},
    "TIP": {"tip", "hint"},
    "NOTE": {"note", "info", "information"},
}
_TITLE_TAGS: Final = tag_table({1: "dt h2 h3 h4 h5 h6 summary th"})
_TITLE_CLASS: Final = re.compile(r"(?i)title|heading|header")
_WORD: Final = re.compile(r"[a-z]+")
_MOST_NODES: Final = 2000  # anything larger holds the page, which may well be called a note
_OTHER_BLOCKS: Final = tag_table({1: "dt h3 h4 ol table"})
_MOST_LAYOUT_ROWS: Final = 2
_PAGE_PARTS: Final = tag_table({1: "h1 main nav"})
_TABLE: Final = tag_id("table")


def read_callout(page: Findings, callout: i64) -> None:
    tree = page.tree
    end = tree.after(callout)
    if not page.display(callout) & BLOCK or end - callout > _MOST_NODES:
        return
    if flags_of(_OTHER_BLOCKS, tree.kind(callout)):
        return
    title: i64 = 0
    table: i64 = 0
    for node in range(callout, min(end, callout + MOST_LABEL_NODES)):
        if page.is_words(node):
            break
        if flags_of(_PAGE_PARTS, tree.kind(node)):
            return
        if tree.kind(node) == _TABLE:
            table = table or node
        elif node > callout and tree.is_element(node) and not title and _is_title(page, node):
            title = node
    page.flag(callout, CALLOUT)
    if table and title:  # AsciiDoc and DocBook put the title and the text in cells
        rows = [node for node in range(table, tree.after(table)) if page.display(node) & ROW]
        if len(rows) > _MOST_LAYOUT_ROWS:
            title = 0
        else:
            page.flag(table, LAYOUT_TABLE)
    if title:
        page.flag(title, TITLE)
        return
    words = _WORD.findall(page.attribute(callout, b"class").lower())
    for alert, meanings in _ALERTS.items():
        if not meanings.isdisjoint(words):
            page.labels[callout] = alert
            return


def _is_title(page: Findings, element: i64) -> bool:
    is_named = _TITLE_CLASS.search(page.attribute(element, b"class")) is not None
    return (is_named or flags_of(_TITLE_TAGS, page.tree.kind(element)) != 0) and bool(
        page.label_in(element)
    )
