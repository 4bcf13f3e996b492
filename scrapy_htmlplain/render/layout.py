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
    HAS_ROLE,
    INLINE_PAGE,
    KEEPS_LINES,
    OFF_SCREEN,
    ON_ANY_TAG,
    READ_CLASS,
    TEX_ATTRIBUTES,
    WORD_ITEM,
)
from ..parser.decoding import text_to_utf8
from ..parser.references import unescaped
from ..parser.scanning import AMPERSAND, matches, skip_blanks, within
from ..parser.tags import FIRST_TAG, LITERAL, TEXT, flags_of, tag_id, tag_table
from ..parser.tokenizer import parse_tree
from ..parser.tree import CONVENTIONAL, NAMED, STYLED, Tree
from .byte_runs import may_delimit_tex
from .constructs.findings import MOST_LABEL_NODES, WORDS, Findings, Piece
from .constructs.recognition import recognise
from .constructs.roles import tag_of_role
from .display import (
    BLOCK,
    BOLD_STYLE,
    CELL,
    CODE_BLOCK,
    CONTROL,
    EMPHASIS_STYLES,
    EVERY_FLAG,
    FRAME,
    GAP_AFTER,
    GAP_BEFORE,
    HIDDEN,
    LINE_BREAK,
    NORMAL_WEIGHT,
    PLAYER,
    REPLACED,
    ROW,
    WHITE_SPACE,
    WRAPPER,
)
from .inline_style import CLIPPED, COLLAPSE, SHOWN, WORD_LIST, read_style
from .stylesheet import CONDITIONAL, INSPECTED, TEXTLESS, Stylesheet, kinds_of_tag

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
_IFRAME: Final = tag_id("iframe")
_OPTION: Final = tag_id("option")  # a hidden one is the prompt that a closed list shows
_TEMPLATE: Final = tag_id("template")
# React streams the real content in such hidden elements, and a script moves it into place.
_STREAMED_ID: Final = re.compile(r"S:[0-9a-f]+")
_METADATA: Final = tag_table({1: "base link meta script style"})
_FOREIGN_ROOTS: Final = tag_table({1: "math svg"})
_DEEPEST_DRAWING: Final = 32  # keeps time linear
_DEEPEST_FRAME: Final = 2
_NEAR_ANCESTORS: Final = 3
_GAPS: Final[i64] = GAP_BEFORE | GAP_AFTER


@final
class Layout(Findings):
    """A stylesheet applied to one tree."""

    def __init__(self, tree: Tree, stylesheet: Stylesheet, depth: int = 0) -> None:
        """`depth` is the number of frames around the page."""
        super().__init__(tree)
        self.stylesheet: Final = stylesheet
        self.frames: Final[dict[int, Layout]] = {}  # by `FRAME` node
        self._depth: Final = depth
        self._by_tag: Final = stylesheet.by_tag(tree.names)
        self._candidates = vec[i64]()  # for `recognise`
        self._signed_texts: Final[list[int]] = []
        self._lay_out()
        if stylesheet.read_conventions and (len(self._candidates) or self._signed_texts):
            recognise(self, self._candidates, self._signed_texts)

    def _lay_out(self) -> None:
        tree, by_tag, displays = self.tree, self._by_tag, self.displays
        for node in range(1, tree.size):
            tag, marks = tree.kind(node), tree.marks(node)
            rule = by_tag[tag]
            displays[node] |= i32(rule & EVERY_FLAG)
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
        """Outside a drawing, `g` is a custom element. Grammar checkers wrap words in it."""
        child = element + 1
        while child < self.tree.after(element):
            if self.is_words(child):
                if self.tree.name(element) in ("g", "symbol") and not self._is_foreign(element):
                    return
                self.set_display(child, HIDDEN)
            child = self.tree.after(child)

    def _read_element(self, element: i64, rule: i64) -> None:
        tree = self.tree
        if rule & TEXTLESS:
            self._hide_own_text(element)
        kinds = kinds_of_tag(tree.names, tree.kind(element))
        if tree.marks(element) & CONVENTIONAL and not rule & HIDDEN:
            named = self.kinds(element)
            kinds |= named if kinds & READ_CLASS else named & ON_ANY_TAG
        if self.stylesheet.read_attributes:
            if rule & CONDITIONAL:
                self._read_condition(element)
            if tree.marks(element) & STYLED:
                kinds |= self._read_attributes(element)
        if kinds & (HAS_ROLE | INLINE_PAGE) and self.stylesheet.read_conventions:
            self._read_role_or_frame(element, kinds)
        kinds &= ~(READ_CLASS | HAS_ROLE | INLINE_PAGE)
        if kinds:
            self._candidates = append(append(self._candidates, element), kinds)

    def _read_condition(self, element: i64) -> None:
        tag = self.tree.kind(element)
        if tag == _TEMPLATE:
            if self.attributes.seek(element, b"shadowrootmode"):
                self.set_display(element, 0)
        elif tag == _DIALOG:
            if not self.attributes.seek(element, b"open"):
                self.flag(element, HIDDEN)
        elif not self._is_foreign(element):  # so it is a custom element
            self.set_display(element, self.display(element) & ~(BLOCK | HIDDEN))

    def _read_attributes(self, element: i64) -> i64:
        """Applies those that change an element's display, and returns the kinds that they give."""
        attributes = self.attributes
        tag = self.tree.kind(element)
        kinds: i64 = 0
        style: i64 = 0
        is_hidden = is_closed = has_style = False
        attributes.visit(element)
        while attributes.advance():
            if not attributes.may_style():
                continue
            if attributes.is_named(b"style") and not has_style:
                has_style = True
                style = read_style(attributes.source, attributes.value_start, attributes.value_end)
            elif attributes.is_named(b"hidden"):
                is_hidden = tag != _OPTION and not _is_until_found(attributes)
            elif attributes.is_named(b"popover"):
                is_closed = tag != _DIALOG
            elif attributes.is_named(b"role"):
                role = attributes.source[attributes.value_start : attributes.value_end]
                kinds |= BY_ROLE.get(role, 0)
            elif attributes.is_named(b"aria-controls"):
                kinds |= CONTROLS
            elif attributes.is_named(b"srcdoc"):
                kinds |= INLINE_PAGE if tag == _IFRAME else 0
            elif _carries_tex(attributes):
                kinds |= CARRIES_TEX
        if style:
            kinds |= self._apply_style(element, style)
        is_hidden = is_hidden and not style & SHOWN and not self._is_streamed(element)
        # A hidden page is waiting for a script to show it.
        if (is_hidden or is_closed or style & HIDDEN) and tag != _BODY and tag != _HTML:
            display = self.display(element)
            self.set_display(element, display & ~PLAYER | HIDDEN)
            kinds = kinds & ~INLINE_PAGE | (0 if is_closed or display & HIDDEN else FOLDED)
        return kinds

    def _apply_style(self, element: i64, style: i64) -> i64:
        """Returns the kinds that it gives."""
        tree, display = self.tree, self.display(element)
        size = tree.after(element) - element
        if style & WHITE_SPACE:
            display = display & ~WHITE_SPACE | style & WHITE_SPACE
        if size > 1 and not display & (BLOCK | CELL):
            display |= style & _GAPS
        if size <= MOST_LABEL_NODES:  # on anything larger it is a theme, and not emphasis
            display |= style & EMPHASIS_STYLES
        self.set_display(element, display | style & NORMAL_WEIGHT)
        if style & NORMAL_WEIGHT:  # Google Docs makes an item bold for the sake of its bullet
            around = element
            for _step in range(i64(_NEAR_ANCESTORS)):
                around = tree.parent(around)
                self.set_display(around, self.display(around) & ~BOLD_STYLE)
        kinds: i64 = KEEPS_LINES if style & WHITE_SPACE > COLLAPSE else 0
        return (
            kinds | (OFF_SCREEN if style & CLIPPED else 0) | (WORD_ITEM if style & WORD_LIST else 0)
        )

    def _read_role_or_frame(self, element: i64, kinds: i64) -> None:
        if kinds & INLINE_PAGE:
            self._read_frame(element)
            return
        element, tag = tag_of_role(self, element)
        if tag:
            kept = self.display(element) & ~(BLOCK | WRAPPER | _GAPS)
            self.set_display(element, kept | self._by_tag[tag] & EVERY_FLAG)
            self.recast(element, tag)

    def _read_frame(self, frame: i64) -> None:
        """A frame with `srcdoc` shows that page. One with no words may be a video's poster."""
        if self._depth >= _DEEPEST_FRAME:
            return
        page = parse_tree(text_to_utf8(self.attribute(frame, b"srcdoc")), self.tree.max_nodes)
        inner = Layout(page, self.stylesheet, self._depth + 1)
        words = inner.text_in(0)
        if any(map(str.isalnum, words)):
            self.set_display(frame, BLOCK | FRAME)
            self.replace(frame, [Piece(WORDS, words)])
            self.frames[frame] = inner

    def _is_foreign(self, node: i64) -> bool:
        """Whether it is a part of SVG or MathML."""
        for _step in range(i64(_DEEPEST_DRAWING)):
            node = self.tree.parent(node)
            if not node:
                return False
            if flags_of(_FOREIGN_ROOTS, self.tree.kind(node)) or self.tree.name(node).endswith(
                ":math"
            ):
                return True
        return False

    def _is_streamed(self, element: i64) -> bool:
        name = self.attribute(element, b"id") if self.tree.marks(element) & NAMED else ""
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


def _is_until_found(hidden: Attributes) -> bool:
    return hidden.value_end > hidden.value_start and hidden.value().lower() == "until-found"


def _carries_tex(attributes: Attributes) -> bool:
    if matches(attributes.source, attributes.name_start, b"data-"):
        for name in TEX_ATTRIBUTES:
            if attributes.is_named(name):
                return True
    return False
