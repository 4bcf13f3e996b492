"""ARIA roles that make a `div` or a `span` a heading, a list or a part of a table."""

from typing import Final

from mypy_extensions import i64

from ...parser.tags import KNOWN, flags_of, tag_id, tag_table
from ..display import BLOCK, RECAST
from .findings import MOST_LABEL_NODES, Findings

_TABLE: Final = tag_id("table")
_TR: Final = tag_id("tr")
_NEUTRAL: Final = tag_table({1: "div li p section span ul"})
_BOXES: Final = tag_table({1: "div section"})
_CELLS: Final = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_LEVELS: Final = ("1", "2", "3", "4", "5", "6")
_MOST_ROW_WRAPPERS: Final = 5


def tag_of_role(page: Findings, element: i64) -> tuple[i64, i64]:
    """The element that is to act as another tag, and that tag. The tag is 0 if there is none."""
    tree = page.tree
    own = tree.kind(element)
    if own < KNOWN and not flags_of(_NEUTRAL, own):
        return element, 0
    role, name = page.attribute(element, b"role"), ""
    if role == "heading":
        level = page.attribute(element, b"aria-level").strip()
        if tree.after(element) - element <= MOST_LABEL_NODES:
            name = "h" + (level if level in _LEVELS else "6" if level.isdecimal() else "2")
    elif role in ("list", "listitem"):
        if flags_of(_BOXES, own) and page.display(element) & BLOCK:
            name = "ul" if role == "list" else "li"
    elif role in ("table", "grid", "treegrid"):
        name = "table"
    elif role == "row":
        name = "tr" if _is_in_table(page, element) else ""
    else:
        if not _acts_as(page, tree.parent(element), _TR) and page.is_alone(element):
            element = tree.parent(element)  # a cell's wrapper takes its place in the row
        name = _CELLS.get(role, "") if _acts_as(page, tree.parent(element), _TR) else ""
    return element, tag_id(name) if name else i64(0)


def _acts_as(page: Findings, element: i64, tag: i64) -> bool:
    return page.display(element) & RECAST != 0 and page.tag(element) == tag


def _is_in_table(page: Findings, row: i64) -> bool:
    for _step in range(i64(_MOST_ROW_WRAPPERS)):
        row = page.tree.parent(row)
        if _acts_as(page, row, _TABLE):
            return True
    return False
