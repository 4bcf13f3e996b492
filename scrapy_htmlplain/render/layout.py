"""How each node is displayed: the one source of visibility, line breaks and constructs.

A layout is made in one pass over a tree. Every renderer then only reads it.
"""

import re
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from ..parser.attributes import Attributes
from ..parser.conventions import (
    BY_ROLE,
    CARRIES_TEX,
    CONTROLS,
    FOLDED,
    KEEPS_LINES,
    READ_CLASS,
    TEX_ATTRIBUTES,
)
from ..parser.references import unescaped
from ..parser.scanning import AMPERSAND, matches, skip_blanks, within
from ..parser.tags import FIRST_TAG, LITERAL, TEXT, flags_of, tag_id, tag_table
from ..parser.tree import CONVENTIONAL, STYLED, Tree
from .byte_runs import may_delimit_tex
from .constructs.findings import Findings
from .constructs.recognition import recognise
from .display import (
    BLOCK,
    CELL,
    CODE_BLOCK,
    CONTROL,
    HIDDEN,
    LINE_BREAK,
    PLAYER,
    REPLACED,
    ROW,
    WHITE_SPACE,
)
from .inline_style import COLLAPSE, read_style
from .stylesheet import CONDITIONAL, DISPLAY, INSPECTED, KINDS_SHIFT, TEXTLESS, Stylesheet

__all__ = [
    "BLOCK",
    "CELL",
    "CODE_BLOCK",
    "CONTROL",
    "HIDDEN",
    "LINE_BREAK",
    "REPLACED",
    "ROW",
    "Layout",
    "Stylesheet",
]

_BODY: Final = tag_id("body")
_DIALOG: Final = tag_id("dialog")
_HTML: Final = tag_id("html")
_OPTION: Final = tag_id("option")  # a hidden one is the prompt that a closed list shows
_SVG_TEXT: Final = tag_id("text")
_TEMPLATE: Final = tag_id("template")
# React streams the real content in such hidden elements, and a script moves it into place.
_STREAMED_ID: Final = re.compile(r"S:[0-9a-f]+")
_METADATA: Final = tag_table({1: "base link meta script style"})


@final
class Layout(Findings):
    """A stylesheet applied to one tree."""

    def __init__(self, tree: Tree, stylesheet: Stylesheet, as_shown: bool = False) -> None:
        """`as_shown` keeps closer to a browser: it leaves the panels that only classes tell of."""
        super().__init__(tree)
        self.stylesheet: Final = stylesheet
        self.as_shown: Final = as_shown
        self._by_tag: Final = stylesheet.by_tag(tree.names)
        self._candidates = vec[i32]()  # for `recognise`
        self._signed_texts: Final[list[int]] = []
        self._lay_out()
        if stylesheet.read_conventions and (len(self._candidates) or self._signed_texts):
            recognise(self, self._candidates, self._signed_texts, as_shown)

    def _lay_out(self) -> None:
        tree, by_tag, displays = self.tree, self._by_tag, self.displays
        for node in range(1, tree.size):
            tag, marks = tree.kind(node), tree.marks(node)
            rule = by_tag[tag]
            displays[node] |= i32(rule & DISPLAY)
            if rule & INSPECTED | marks & (STYLED | CONVENTIONAL):
                if tag <= LITERAL:
                    self._read_text(node)
                elif tag >= FIRST_TAG:
                    self._read_element(node, rule)

    def _read_text(self, text: i64) -> None:
        tree = self.tree
        if self._by_tag[tree.kind(tree.parent(text))] & (HIDDEN | TEXTLESS):
            return
        if may_delimit_tex(tree.source, tree.start(text), tree.end(text)):
            self._signed_texts.append(text)

    def _hide_own_text(self, element: i64) -> None:
        child = element + 1
        while child < self.tree.after(element):
            if self.is_words(child):
                self.set_display(child, HIDDEN)
            child = self.tree.after(child)

    def _read_element(self, element: i64, rule: i64) -> None:
        if rule & TEXTLESS:
            self._hide_own_text(element)
        kinds = rule >> KINDS_SHIFT
        if kinds & READ_CLASS:
            kinds = kinds & ~READ_CLASS | self.kinds(element)
        may_change = self.tree.marks(element) & STYLED | rule & CONDITIONAL
        if may_change and self.stylesheet.read_attributes:
            kinds |= self._read_attributes(element)
        if kinds:
            self._candidates = append(append(self._candidates, i32(element)), i32(kinds))

    def _read_attributes(self, element: i64) -> i64:
        """Applies those that change an element's display, and returns the kinds that they give."""
        attributes = self.attributes
        tag, display = self.tree.kind(element), self.display(element)
        if tag == _TEMPLATE and attributes.seek(element, b"shadowrootmode"):
            self.set_display(element, 0)
            return 0
        if tag == _SVG_TEXT and not self._is_in_drawing(element):
            display &= ~BLOCK  # there it is a custom element
        kinds: i64 = 0
        is_closed = tag == _DIALOG and not attributes.seek(element, b"open")
        hidden = marked_hidden = styled = False
        attributes.visit(element)
        while attributes.advance():
            if not attributes.may_style():
                continue
            if attributes.is_named(b"style") and not styled:
                styled = True
                hidden, mode = read_style(
                    attributes.source, attributes.value_start, attributes.value_end
                )
                if mode:
                    display = display & ~WHITE_SPACE | mode
                    kinds |= KEEPS_LINES if mode > COLLAPSE else 0
            elif attributes.is_named(b"hidden"):
                marked_hidden = attributes.value().lower() != "until-found" and tag != _OPTION
            elif attributes.is_named(b"popover"):
                is_closed = is_closed or tag != _DIALOG
            elif attributes.is_named(b"role"):
                role = attributes.source[attributes.value_start : attributes.value_end]
                kinds |= BY_ROLE.get(role, 0)
            elif attributes.is_named(b"aria-controls"):
                kinds |= CONTROLS
            elif _carries_tex(attributes):
                kinds |= CARRIES_TEX
        if marked_hidden and not self._is_streamed(element):
            hidden = True
        # A hidden page is waiting for a script to show it.
        if (hidden or is_closed) and tag != _BODY and tag != _HTML:
            kinds |= 0 if is_closed or display & HIDDEN else FOLDED
            display = display & ~PLAYER | HIDDEN
        self.set_display(element, display)
        return kinds

    def _is_in_drawing(self, node: i64) -> bool:
        tree = self.tree
        around = self._by_tag[tree.kind(tree.parent(node))]
        return around & (TEXTLESS | CONTROL) != 0  # a drawing can have links

    def _is_streamed(self, element: i64) -> bool:
        name = self.attribute(element, b"id")
        return name.startswith("S:") and _STREAMED_ID.fullmatch(name) is not None

    def touches_control(self, control: i64) -> bool:
        """Whether another link, button or label follows with nothing between."""
        tree = self.tree
        end = tree.after(tree.parent(control))
        following = tree.after(control)
        while following < end and flags_of(_METADATA, tree.kind(following)):
            following = tree.after(following)
        if following >= end or not self._by_tag[tree.kind(following)] & CONTROL:
            return False
        is_empty = tree.after(control) == control + 1
        return not is_empty or self.attributes.seek(control, b"href")  # else a mere anchor

    def holds_one_line(self, cell: i64) -> bool:
        """Whether a table cell has no more than one line of text."""
        tree = self.tree
        line_end = end = tree.after(cell)
        has_text = False
        node = cell + 1
        while node < end:
            display = self.display(node)
            if display & (CELL | ROW):
                return False
            is_text = tree.kind(node) in (TEXT, LITERAL) and not display & HIDDEN
            if has_text and display & (BLOCK | LINE_BREAK):
                line_end = min(line_end, node)
            elif display & REPLACED or (is_text and not self._is_space(node)):
                if node >= line_end:
                    return False
                if not has_text:
                    has_text, line_end = True, tree.after(self._block_around(node, cell))
            node = tree.after(node) if display & (HIDDEN | REPLACED) else node + 1
        return True

    def _block_around(self, node: i64, cell: i64) -> i64:
        while node != cell and not self.display(node) & BLOCK:
            node = self.tree.parent(node)
        return node

    def _is_space(self, text: i64) -> bool:
        """Whether a text node holds only spacers such as `&nbsp;`."""
        tree = self.tree
        start = skip_blanks(tree.source, tree.start(text))
        if start < tree.end(text) and within(tree.source[start], AMPERSAND + 1, 0x7F):
            return False
        return not unescaped(tree.source, start, tree.end(text), False).strip()


def _carries_tex(attributes: Attributes) -> bool:
    if matches(attributes.source, attributes.name_start, b"data-"):
        for name in TEX_ATTRIBUTES:
            if attributes.is_named(name):
                return True
    return False
