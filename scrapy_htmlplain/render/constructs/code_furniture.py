"""Hides what highlighters put in and around code: line numbers, toolbars and copy buttons."""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.conventions import EDITOR_PART
from ...parser.tags import flags_of, tag_id, tag_table
from ..display import BLOCK, CELL, CODE_BLOCK, HIDDEN
from .findings import MOST_LABEL_NODES, Findings

_CODE: Final = tag_id("code")
_BUTTON: Final = tag_id("button")
_SPAN: Final = tag_id("span")
_WRAPPERS: Final = tag_table({1: "code div figure pre span td tr"})
_PROSE: Final = tag_table({1: "h1 h2 h3 h4 h5 h6 p td th"})
_MOST_WRAPPERS: Final = 5
_MOST_PARTS: Final = 6  # a wrapper with more children is a part of the page
_LONGEST_TOOLBAR: Final = 40

_GUTTER_CLASS: Final = re.compile(
    r"line-?_?n(?:o|r|um)|gutter|numbering|blob-num|hljs-ln-n|select-none|giallo-ln"
    r"|text-(?:right|end)|(?<!\S)(?:ln|lnt|lnr|gl|nums)(?!\S)"
)
_GUTTER_STYLE: Final = re.compile(r"user-select: *none|text-align: *right|padding|margin-right")
_NUMBERS: Final = re.compile(r"[\s\d]*\d[\s.:|]*")
_TOOL_CLASS: Final = re.compile(
    r"copy(?!right)|clipboard|toolbar|hljs-button|button-?group|language-(?:name|label)"
    r"|code[-_]*(?:block[-_]*)?(?:header|lang)|(?<!\S)(?:lang|buttons)(?!\S)"
)
_LANGUAGE: Final = re.compile(r"[\w+#-]{1,20}")
_FILE_NAME: Final = re.compile(r"\w\.[A-Za-z]")
_COPY: Final = re.compile(
    r"(?i)(?:copy|copied!?|kopieren|copier|copiar|复制|コピー|복사|копировать)"
    r"(?: (?:code|to clipboard)|代码)?"
)


def hide_line_number(page: Findings, text: i64, around: i64) -> bool:
    """Hide the number that the line or block `around` starts with, if its markup says it is one."""
    element = page.tree.parent(text)
    while element > around and text - element <= _MOST_WRAPPERS:
        if hide_gutter(page, element):
            return True
        element = page.tree.parent(element)
    return False


def hide_gutter(page: Findings, element: i64) -> bool:
    tree = page.tree
    if tree.kind(element) == _CODE:
        return False
    if not (_is_named_gutter(page, element) or _is_set_apart(page, element)):
        return False
    if not _count_numbers(page, element):
        return False
    for node in range(element, tree.after(element)):
        page.set_display(node, HIDDEN)
    return True


def _is_set_apart(page: Findings, element: i64) -> bool:
    """By its style, or as the first of a row's two boxes."""
    tree = page.tree
    if tree.kind(element) == _SPAN and _GUTTER_STYLE.search(page.attribute(element, b"style")):
        return True
    row = tree.parent(element)
    if page.display(row) & (BLOCK | CODE_BLOCK) != BLOCK or element - row > _MOST_PARTS:
        return False
    boxes = [box for box in page.children(row) if not page.display(box) & HIDDEN]
    return len(boxes) == 2 and boxes[0] == element and page.display(boxes[1]) & BLOCK != 0


def hide_toolbar(page: Findings, button: i64, block: i64) -> None:
    """Hide a button in a block of code, and the bar above the code that it stands in."""
    tree = page.tree
    page.set_display(button, HIDDEN)
    bar = tree.parent(button)
    while bar > block and tree.after(bar) - bar <= MOST_LABEL_NODES:
        below = page.next_sibling(bar)
        is_above = below != 0 and (page.display(below) & BLOCK != 0 or tree.kind(below) == _CODE)
        if is_above and page.display(bar) & BLOCK and _LANGUAGE.fullmatch(page.label_in(bar)):
            page.set_display(bar, HIDDEN)
        bar = tree.parent(bar)


def _is_named_gutter(page: Findings, node: i64) -> bool:
    return _GUTTER_CLASS.search(page.attribute(node, b"class").lower()) is not None


def _count_numbers(page: Findings, element: i64) -> int:
    """How many numbers it holds, if it holds nothing else and they rise."""
    tree = page.tree
    count, last = 0, -1
    for node in range(element + 1, tree.after(element)):
        ancestor = node
        for _ in range(_MOST_WRAPPERS):
            ancestor = tree.parent(ancestor)
        if ancestor > element:  # no gutter is so deep, and nested ones would take quadratic time
            return 0
        if page.is_words(node):
            text = page.leaf_text(node)
            if not (text.isspace() or _NUMBERS.fullmatch(text)):
                return 0
            for digits in re.findall(r"\d{1,9}", text):
                if int(digits) <= last:
                    return 0
                count, last = count + 1, int(digits)
    return count


@final
class FurnitureReader:
    """Looks at what stands beside the code in each of its close wrappers, the `pre` among them."""

    def __init__(self, page: Findings) -> None:
        self._page: Final = page
        self._seen: Final[set[int]] = set()
        self._crowded: Final[set[int]] = set()  # or each block in one would count the others again

    def read(self, block: i64) -> None:
        page, tree = self._page, self._page.tree
        inner = block
        for node in range(block + 1, min(tree.after(block), block + MOST_LABEL_NODES)):
            if tree.kind(node) == _CODE:
                inner = node
                break
        first = page.first_child(inner)
        if first and _TOOL_CLASS.search(page.attribute(first, b"class").lower()):
            self._hide_if_furniture(first, inner, block)
        levels: i64 = 0
        while levels < _MOST_WRAPPERS:
            wrapper = tree.parent(inner)
            if not flags_of(_WRAPPERS, tree.kind(wrapper)) or inner in self._seen:
                return
            if tree.after(wrapper) - wrapper > tree.after(inner) - inner + 1:
                if wrapper in self._crowded:
                    return
                self._seen.add(inner)
                parts = page.children(wrapper)
                if len(parts) > _MOST_PARTS:
                    self._crowded.add(wrapper)
                    return
                for part in parts:
                    if part != inner:
                        self._hide_if_furniture(part, inner, block)
            levels += int(wrapper < block)
            inner = wrapper

    def _hide_if_furniture(self, part: i64, code: i64, block: i64) -> None:
        """Of a bar with a title and a button for copying, only a file's name is worth keeping."""
        page, tree = self._page, self._page.tree
        if self._is_furniture(part, code, block):
            page.set_display(part, HIDDEN)
        elif tree.after(part) - part <= MOST_LABEL_NODES:
            for node in range(part + 1, tree.after(part)):
                if tree.kind(node) == _BUTTON and _COPY.fullmatch(page.label_in(node)):
                    page.set_display(node, HIDDEN)
                    if _LANGUAGE.fullmatch(page.label_in(part)) and not self._holds_code(part):
                        page.set_display(part, HIDDEN)

    def _is_furniture(self, part: i64, code: i64, block: i64) -> bool:
        page, tree = self._page, self._page.tree
        if page.display(part) & HIDDEN or tree.after(part) == part + 1 or tree.kind(part) == _CODE:
            return False
        if page.every_kind(part) & EDITOR_PART or self._is_gutter(part, code, block):
            return True
        words = "" if flags_of(_PROSE, tree.kind(part)) else page.label_in(part)
        if not words or len(words) > _LONGEST_TOOLBAR or self._holds_code(part):
            return False
        if _COPY.fullmatch(words):
            return part < block or part >= tree.after(block) or page.display(part) != 0
        if _TOOL_CLASS.search(page.attribute(part, b"class").lower()):
            return _FILE_NAME.search(words) is None
        # `<pre><div>python</div><div><code>`: the code has a box of its own, under a heading.
        is_inside = part > block and part < code and code < tree.after(block)
        return is_inside and page.display(part) & BLOCK != 0

    def _holds_code(self, part: i64) -> bool:
        for node in range(part, self._page.tree.after(part)):
            if self._page.display(node) & CODE_BLOCK:
                return True
        return False

    def _is_gutter(self, part: i64, code: i64, block: i64) -> bool:
        page, tree = self._page, self._page.tree
        numbers = _count_numbers(page, part)
        if not numbers:
            return False
        for node in range(part, min(part + _MOST_WRAPPERS, tree.after(part))):
            if _is_named_gutter(page, node):
                return True
        # With no name, it is one if it is a column before the code, with a number for each line.
        is_column = page.display(part) & CELL != 0 or tree.kind(part) != tree.kind(block)
        lines = len(page.text_in(block).strip("\n").split("\n"))
        is_only_row = page.display(part) & CELL != 0 and page.is_alone(tree.parent(part))
        return part < code and is_column and numbers == lines and (lines > 1 or is_only_row)
