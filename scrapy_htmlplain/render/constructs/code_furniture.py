"""Hides the gutters and toolbars that highlighters put around code.

A toolbar is controls, and perhaps the name of the code's language. A class alone hides nothing.
"""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.conventions import EDITOR_PART
from ...parser.tags import flags_of, tag_id, tag_table
from ..display import BLOCK, CODE_BLOCK, HIDDEN
from .findings import MOST_LABEL_NODES, Findings
from .gutters import is_gutter
from .languages import LANGUAGES

_A: Final = tag_id("a")
_CODE: Final = tag_id("code")
_WIDGETS: Final = tag_table({1: "button select"})
_WRAPPERS: Final = tag_table({1: "code div figure pre span td tr"})
_PROSE: Final = tag_table({1: "h1 h2 h3 h4 h5 h6 p td th"})
_MOST_WRAPPERS: Final = 5
_MOST_PARTS: Final = 6  # a wrapper with more children is a part of the page
_LONGEST_TOOLBAR: Final = 40

_TOOL_CLASS: Final = re.compile(
    r"copy(?!right)|clipboard|toolbar|hljs-button|button-?group|language-(?:name|label)"
    r"|code[-_]*(?:block[-_]*)?(?:header|lang)|(?<!\S)(?:lang|buttons)(?!\S)"
)
_COPY: Final = re.compile(
    r"(?:copy|copied!?|kopieren|copier|copiar|复制|コピー|복사|копировать)"
    r"(?: (?:code|to clipboard)|代码)?"
)


def is_copy_button(page: Findings, element: i64) -> bool:
    return _COPY.fullmatch(page.label_in(element).lower()) is not None


def hide_toolbar(page: Findings, button: i64, block: i64) -> None:
    """Hide a button in a block of code, and the bar above the code that it stands in."""
    tree = page.tree
    page.set_display(button, HIDDEN)
    bar = tree.parent(button)
    while bar > block and tree.after(bar) - bar <= MOST_LABEL_NODES:
        below = page.next_sibling(bar)
        is_above = below != 0 and (page.display(below) & BLOCK != 0 or tree.kind(below) == _CODE)
        if is_above and page.display(bar) & BLOCK and _names_language(page, bar):
            page.set_display(bar, HIDDEN)
        bar = tree.parent(bar)


def _names_language(page: Findings, element: i64) -> bool:
    return page.label_in(element).lower() in LANGUAGES


def _is_control(page: Findings, element: i64) -> bool:
    """A link that leads somewhere is none: it may be the address of the code's file."""
    tree = page.tree
    if not tree.is_element(element):
        return False
    if tree.kind(element) == _A:
        target = page.attribute(element, b"href")
        return target == "#" or target.startswith("javascript:")
    is_widget = flags_of(_WIDGETS, tree.kind(element)) != 0
    return is_widget or page.attribute(element, b"role") == "button"


def _has_tool_class(page: Findings, element: i64) -> bool:
    return _TOOL_CLASS.search(page.attribute(element, b"class").lower()) is not None


def _hide_copy_buttons(page: Findings, bar: i64) -> bool:
    """Returns whether it had any."""
    tree = page.tree
    has_any = False
    for node in range(bar, tree.after(bar)):
        may_be_button = tree.is_element(node) and not flags_of(_PROSE, tree.kind(node))
        if may_be_button and is_copy_button(page, node) and _is_tool(page, node):
            page.set_display(node, HIDDEN)
            has_any = True
    return has_any


def _is_tool(page: Findings, element: i64) -> bool:
    return _is_control(page, element) or _has_tool_class(page, element)


def _holds_only_tools(page: Findings, bar: i64) -> bool:
    """Whether each of its texts is in a control, says "Copy", or names a language."""
    tree = page.tree
    node = bar
    while node < tree.after(bar):
        if page.is_words(node):
            words = " ".join(page.leaf_text(node).lower().split())
            if words and not (words in LANGUAGES or _COPY.fullmatch(words)):
                return False
        is_settled = page.display(node) & HIDDEN or _is_control(page, node)
        node = tree.after(node) if is_settled else node + 1
    return True


@final
class FurnitureReader:
    """Looks at what stands beside the code in each of its close wrappers, the `pre` among them."""

    def __init__(self, page: Findings) -> None:
        self._page: Final = page
        self._seen: Final[set[int]] = set()
        self._crowded: Final[set[int]] = set()  # or each block in one would count the others again

    def read_inside(self, block: i64) -> None:
        """Call this before the block's lines are read, as a toolbar is no line."""
        page, tree = self._page, self._page.tree
        code = block
        for node in range(block + 1, min(tree.after(block), block + MOST_LABEL_NODES)):
            if tree.kind(node) == _CODE:
                code = node
                break
        first = page.first_child(code)
        if first and tree.after(first) - first <= MOST_LABEL_NODES and _has_tool_class(page, first):
            self._hide_if_furniture(first, code, block, code)
        inner = code
        while inner > block and self._read_beside(inner, block, code):
            inner = tree.parent(inner)

    def read_around(self, block: i64) -> None:
        """Call this once the block's lines are known, as a gutter must count them."""
        inner = block
        for _step in range(i64(_MOST_WRAPPERS)):
            if not self._read_beside(inner, block, block):
                return
            inner = self._page.tree.parent(inner)

    def _read_beside(self, inner: i64, block: i64, lines: i64) -> bool:
        """Returns whether its parent is a close wrapper."""
        page, tree = self._page, self._page.tree
        wrapper = tree.parent(inner)
        if not flags_of(_WRAPPERS, tree.kind(wrapper)) or inner in self._seen:
            return False
        if tree.after(wrapper) - wrapper <= tree.after(inner) - inner + 1:
            return True
        if wrapper in self._crowded:
            return False
        self._seen.add(inner)
        parts = page.children(wrapper)
        if len(parts) > _MOST_PARTS:
            self._crowded.add(wrapper)
            return False
        for part in parts:
            if part != inner:
                self._hide_if_furniture(part, inner, block, lines)
        return True

    def _hide_if_furniture(self, part: i64, inner: i64, block: i64, lines: i64) -> None:
        page, tree = self._page, self._page.tree
        if page.display(part) & HIDDEN or tree.after(part) == part + 1 or tree.kind(part) == _CODE:
            return
        if page.kinds(part) & EDITOR_PART or is_gutter(page, part, inner, lines):
            page.set_display(part, HIDDEN)
            page.ties.append((part, block))  # without its code, a gutter would show
            return
        if tree.after(part) - part > MOST_LABEL_NODES or self._holds_code(part):
            return
        words = page.label_in(part)
        if not words:
            return
        # `<pre><div>python</div><div><code>`: the code has a box of its own, under a heading.
        is_bar = part > block and part < inner and page.display(part) & BLOCK != 0
        if _COPY.search(words.lower()) and _hide_copy_buttons(page, part):
            is_bar, words = True, page.label_in(part)
        if not words or len(words) > _LONGEST_TOOLBAR or flags_of(_PROSE, tree.kind(part)):
            return
        if _holds_only_tools(page, part) and (is_bar or _has_tool_class(page, part)):
            page.set_display(part, HIDDEN)

    def _holds_code(self, part: i64) -> bool:
        for node in range(part, self._page.tree.after(part)):
            if self._page.display(node) & CODE_BLOCK:
                return True
        return False
