"""How each element is displayed: the one source of visibility and line breaks for all renderers."""

import re
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.references import unescaped
from ..parser.scanning import AMPERSAND, skip_blanks, within
from ..parser.tags import FIRST_TAG, KNOWN, LITERAL, NAMES, TEXT, flags_of, tag_id, tag_table
from ..parser.tree import STYLED, Tree
from .inline_style import PRESERVE, read_style

# A display is a union of these; 0 is a plain inline element.
WHITE_SPACE: Final = 3  # the low bits hold a mode from `inline_style`
HIDDEN: Final = 4
BLOCK: Final = 8
LINE_BREAK: Final = 16
CELL: Final = 32
ROW: Final = 64
CONTROL: Final = 128
WRAPPER: Final = 256  # a block that does not take a one-line cell off its row
REPLACED: Final = 2048  # written as a whole, like a leaf: a formula, a signature
CODE_BLOCK: Final = 4096
_TEXTLESS: Final = 512
_CONDITIONAL: Final = 1024  # shown or not, depending on an attribute

_BODY: Final = tag_id("body")
_DIALOG: Final = tag_id("dialog")
_HTML: Final = tag_id("html")
_TEMPLATE: Final = tag_id("template")
# React streams the real content in such hidden elements, and a script moves it into place.
_STREAMED_ID: Final = re.compile(r"S:[0-9a-f]+")
_METADATA: Final = tag_table({1: "base link meta script style"})


@final
class Stylesheet:
    """A `TextRules` value, with the display of every known tag worked out."""

    def __init__(
        self,
        block_tags: frozenset[str],
        inline_tags: frozenset[str],
        invisible_tags: frozenset[str],
        preformatted_tags: frozenset[str],
        textless_tags: frozenset[str],
        unknown_is_block: bool,
        read_attributes: bool,
        table_rows: bool,
        separate_controls: bool,
        keep_soft_hyphens: bool,
        collapse_wide_spaces: bool,
    ) -> None:
        self._block_tags = block_tags
        self._inline_tags = inline_tags
        self._invisible_tags = invisible_tags
        self._preformatted_tags = preformatted_tags
        self._textless_tags = textless_tags
        self._unknown_is_block = unknown_is_block
        self._table_rows = table_rows
        self._separate_controls = separate_controls
        self.read_attributes = read_attributes
        self.keep_soft_hyphens = keep_soft_hyphens
        self.collapse_wide_spaces = collapse_wide_spaces
        self.known = vec[i64]([0] * KNOWN)
        for tag in range(FIRST_TAG, KNOWN):
            self.known[tag] = self.display(NAMES[tag])

    def display(self, name: str) -> i64:
        display: i64 = PRESERVE | CODE_BLOCK if name in self._preformatted_tags else 0
        if name in self._invisible_tags:
            return HIDDEN | _CONDITIONAL if name == "template" else HIDDEN
        if name == "br":
            return LINE_BREAK
        if name in self._textless_tags:
            display |= _TEXTLESS
        if name == "dialog":
            display |= _CONDITIONAL
        if self._separate_controls and name in ("a", "button", "label"):
            display |= CONTROL
        if name in self._inline_tags or not (name in self._block_tags or self._unknown_is_block):
            return display
        if self._table_rows and name in ("td", "th"):
            return display | CELL
        if self._table_rows and name == "tr":
            return display | BLOCK | ROW
        return display | BLOCK | (WRAPPER if name in ("p", "div") else 0)


@final
class Layout:
    """A stylesheet applied to one tree."""

    def __init__(self, tree: Tree, stylesheet: Stylesheet) -> None:
        self.tree: Final = tree
        self.stylesheet: Final = stylesheet
        self.attributes: Final = Attributes(tree)
        self._read_attributes: Final = stylesheet.read_attributes
        displays = stylesheet.known
        if tree.names.unknown:
            displays = displays[:KNOWN]
            for name in tree.names.unknown:
                displays = append(displays, stylesheet.display(name))
        self._displays: Final = displays

    def display(self, node: i64) -> i64:
        """How an element is displayed; 0 for any other node."""
        display = self._displays[self.tree.kind(node)]
        if self.tree.marks(node) & STYLED or display & _CONDITIONAL:
            return self._with_attributes(node, display & ~_CONDITIONAL)
        return display

    def shows_text(self, text: i64) -> bool:
        """False for stray text in an element such as `svg`, which draws only its children."""
        return not self._displays[self.tree.kind(self.tree.parent(text))] & _TEXTLESS

    def touches_control(self, control: i64) -> bool:
        """Whether another link, button or label follows with nothing between."""
        tree = self.tree
        end = tree.after(tree.parent(control))
        following = tree.after(control)
        while following < end and flags_of(_METADATA, tree.kind(following)):
            following = tree.after(following)
        if following >= end or not self._displays[tree.kind(following)] & CONTROL:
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
            if has_text and display & (BLOCK | LINE_BREAK):
                line_end = min(line_end, node)
            elif tree.kind(node) in (TEXT, LITERAL) and not self._is_space(node):
                if node >= line_end:
                    return False
                if not has_text:
                    has_text, line_end = True, tree.after(self._block_around(node, cell))
            node = tree.after(node) if display & HIDDEN else node + 1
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

    def _with_attributes(self, element: i64, display: i64) -> i64:
        if not self._read_attributes:
            return display
        attributes = self.attributes
        tag = self.tree.kind(element)
        if tag == _TEMPLATE and attributes.seek(element, b"shadowrootmode"):
            return 0
        if tag == _DIALOG and not attributes.seek(element, b"open"):
            return HIDDEN
        hidden = marked_hidden = styled = False
        attributes.visit(element)
        while attributes.advance():
            if attributes.is_named(b"style") and not styled:
                styled = True
                none, mode = read_style(
                    attributes.source, attributes.value_start, attributes.value_end
                )
                hidden = hidden or none
                if mode:
                    display = display & ~WHITE_SPACE | mode
            elif attributes.is_named(b"hidden"):
                marked_hidden = attributes.value().lower() != "until-found"
            elif attributes.is_named(b"popover") and tag != _DIALOG:
                hidden = True
        if marked_hidden and not _STREAMED_ID.fullmatch(attributes.get(element, b"id") or ""):
            hidden = True
        # A hidden page is waiting for a script to show it.
        return HIDDEN if hidden and tag != _BODY and tag != _HTML else display
