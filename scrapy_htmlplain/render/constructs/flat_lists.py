"""Lists that editors export flat, with each item's depth in a style or a class.

Word writes paragraphs, each with a glyph of a symbol font. Google Docs writes a list for each run
of one depth, Notion a list for each item, and Quill one list for all depths.
"""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import flags_of, tag_id, tag_table
from ..display import BLOCK, FLAT_ITEM, FURNITURE, HIDDEN
from .findings import MOST_LABEL_NODES, Findings

_DIV: Final = tag_id("div")
_LI: Final = tag_id("li")
_OL: Final = tag_id("ol")
_P: Final = tag_id("p")
_LISTS: Final = tag_table({1: "ol ul"})
_WORD_LEVEL: Final = re.compile(r"mso-list: *l\d+ +level(\d)")
_WORD_INDENT: Final = re.compile(r"margin-left:\s*(\d{0,4}\.?\d{1,3})(in|cm|pt|px)")
_POINTS: Final = {"in": 72.0, "cm": 28.35, "pt": 1.0, "px": 0.75}
_DEFAULT_INDENT: Final = 36
_BULLET: Final = re.compile("[^\\w]|[oØüvqnlŸ]")  # the letters are bullets in Wingdings
_NUMBER: Final = re.compile(r"([0-9]{1,9})[.)]")
_OTHER_MARKER: Final = re.compile(r"\(?\w{1,5}[.)]|[\d.]{1,12}")
_LEVEL_CLASS: Final = re.compile(r"(?<!\S)(?:ql-indent|lst-kix_\w+)-(\d)(?!\S)")
NO_TASK: Final = 0
OPEN_TASK: Final = 1
DONE_TASK: Final = 2


@final
class FlatItem:
    def __init__(self, element: i64, level: i64, number: i64, task: i64) -> None:
        self.element: Final = element
        self.level: Final = level
        self.number: Final = number  # 0 for a bullet
        self.task: Final = task
        self.end: i64 = 0  # the node after it and its deeper items
        self.list_end: i64 = 0  # if it is the first of a list: the node after the last


def read_word_item(page: Findings, paragraph: i64) -> None:
    """Hides its bullet in every output, as `o` and `§` are not what a reader sees."""
    marker, padding = _word_marker(page, paragraph)
    if marker:
        page.editor_lists.append(paragraph)
        if _BULLET.fullmatch(page.leaf_text(marker).strip()):
            page.flag(marker, HIDDEN)
            page.flag(padding, HIDDEN)


def _word_marker(page: Findings, paragraph: i64) -> tuple[i64, i64]:
    """The texts of its bullet or number and of the no-break spaces after that; else zeros."""
    if page.tree.kind(paragraph) != _P:
        return 0, 0
    marker: i64 = 0
    for node in range(paragraph, min(page.tree.after(paragraph), paragraph + MOST_LABEL_NODES)):
        if not page.is_words(node):
            continue
        text = page.leaf_text(node).strip()
        if marker:
            return (i64(0), i64(0)) if text else (marker, node)
        if _BULLET.fullmatch(text) or _OTHER_MARKER.fullmatch(text):
            marker = node
        elif text:
            break
    return 0, 0


def read_flat_lists(page: Findings) -> dict[int, FlatItem]:
    """The items by their elements, which gain the flag `FLAT_ITEM`. Only Markdown needs this."""
    tree = page.tree
    runs: dict[int, list[FlatItem]] = {}  # by the element that would continue each
    ended: list[list[FlatItem]] = []
    for holder in sorted({_holder(page, element) for element in page.editor_lists}):
        if not holder or page.display(holder) & (HIDDEN | BLOCK) != BLOCK:
            continue
        run = runs.pop(holder, None)
        if run is None:
            run = []
            ended.append(run)
        if tree.kind(holder) == _P:
            run.append(_word_item(page, holder))
        else:
            run.extend(_list_items(page, holder))
            page.recast(holder, _DIV)
        runs[page.next_sibling(holder)] = run
    items: dict[int, FlatItem] = {}
    for run in ended:
        _nest(page, run)
        for item in run:
            items[item.element] = item
            page.flag(item.element, FLAT_ITEM)
    return items


def _holder(page: Findings, element: i64) -> i64:
    """The paragraph or the list that an element with a telling class belongs to, or 0."""
    tree = page.tree
    if _word_marker(page, element)[0]:
        return element
    for _step in range(i64(3)):  # Quill names a span in the item
        if flags_of(_LISTS, tree.kind(element)):
            return element
        element = tree.parent(element)
    return 0


def _word_item(page: Findings, paragraph: i64) -> FlatItem:
    style = page.attribute(paragraph, b"style")
    level, indent = _WORD_LEVEL.search(style), _WORD_INDENT.search(style)
    depth = _DEFAULT_INDENT
    if level is not None:
        depth *= int(level[1])
    elif indent is not None:
        depth = round(float(indent[1]) * _POINTS[indent[2]])
    marker = _word_marker(page, paragraph)[0]
    found = _NUMBER.fullmatch(page.leaf_text(marker).strip())
    number = 0 if found is None else int(found[1])
    if number:
        page.flag(marker, FURNITURE)
    return FlatItem(paragraph, depth, number, NO_TASK)


def _list_items(page: Findings, holder: i64) -> list[FlatItem]:
    items: list[FlatItem] = []
    start = page.attribute(holder, b"start")
    counts = {_level(page, holder): int(start) - 1 if _NUMBER.fullmatch(start + ".") else 0}
    holder_level, is_checklist = _level(page, holder), "inline-task-list" in page.classes(holder)
    for element in page.children(holder):
        if page.tree.kind(element) != _LI or page.display(element) & HIDDEN:
            continue
        level, style = holder_level + _level(page, element), page.attribute(element, b"data-list")
        counts = {depth: count for depth, count in counts.items() if depth <= level}
        counts[level] = counts.get(level, 0) + 1
        is_ordered = style == "ordered" if style else page.tree.kind(holder) == _OL
        number = counts[level] if is_ordered else 0
        items.append(FlatItem(element, level, number, _task(page, element, is_checklist)))
    return items


def _level(page: Findings, element: i64) -> int:
    found = _LEVEL_CLASS.search(page.attribute(element, b"class"))
    return 0 if found is None else int(found[1])


def _task(page: Findings, item: i64, is_checklist: bool) -> i64:
    """Quill has the state in `data-list`, Confluence in a class, and Notion in a box's class."""
    names = [page.attribute(item, b"data-list"), *page.classes(page.first_child(item))]
    if "checked" in names or "checkbox-on" in names:
        return DONE_TASK
    if is_checklist and "checked" in page.classes(item):
        return DONE_TASK
    return OPEN_TASK if is_checklist or "unchecked" in names or "checkbox-off" in names else NO_TASK


def _nest(page: Findings, run: list[FlatItem]) -> None:
    """Extends each item over the deeper ones after it, and each list over its items."""
    open_items: list[tuple[FlatItem, FlatItem]] = []  # each with the first of its list
    for item in run:
        first = item
        while open_items and open_items[-1][0].level >= item.level:
            previous, its_first = open_items.pop()
            is_alike = (previous.number == 0) == (item.number == 0)
            first = its_first if is_alike else item
        open_items.append((item, first))
        del open_items[:-MOST_LABEL_NODES]  # keeps time linear
        for outer, outer_first in open_items:
            outer.end = outer_first.list_end = page.tree.after(item.element)
