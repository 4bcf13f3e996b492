"""Text rules in the form that a layout reads: a display for each tag."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..parser.conventions import BY_TAG, READ_CLASS, SCRIPT
from ..parser.tags import FIRST_TAG, KNOWN, NAMES, TagNames
from .display import BLOCK, CELL, CODE_BLOCK, CONTROL, HIDDEN, LINE_BREAK, PLAYER, ROW, WRAPPER
from .inline_style import PRESERVE

# A tag's rule has its display and these flags.
TEXTLESS: Final = 1 << 29
CONDITIONAL: Final = 1 << 30  # its display depends on more than its name
INSPECTED: Final = 1 << 31  # even if the parser has not marked the element
_BY_NAME: Final = {
    "dialog": CONDITIONAL,
    "listing": CODE_BLOCK,
    "plaintext": CODE_BLOCK,
    "pre": CODE_BLOCK,
    "text": CONDITIONAL,
    "xmp": CODE_BLOCK,
}
_IF_INVISIBLE: Final = {
    **dict.fromkeys(["audio", "iframe", "video"], PLAYER),
    **dict.fromkeys(["annotation", "desc", "metadata", "template"], CONDITIONAL),
}
_KNOWN_KINDS: Final = vec[i64]([BY_TAG.get(name.encode(), 0) for name in NAMES])


def kinds_of_tag(names: TagNames, tag: i64) -> i64:
    """What `conventions` says that an element with this tag can be."""
    if tag < KNOWN:
        return _KNOWN_KINDS[tag]
    return BY_TAG.get(names.name(tag).encode("utf-8", "replace"), 0)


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
        read_conventions: bool,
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
        self.read_conventions = read_conventions
        self._known = vec[i64]([0] * KNOWN)
        for tag in range(FIRST_TAG, KNOWN):
            self._known[tag] = self._rule(NAMES[tag])

    def by_tag(self, names: TagNames) -> vec[i64]:
        """The rule of each tag of a page."""
        displays = self._known
        if names.unknown:
            displays = displays[:KNOWN]
            for name in names.unknown:
                displays = append(displays, self._rule(name))
        return displays

    def _rule(self, name: str) -> i64:
        display = self._display(name)
        kinds: i64 = BY_TAG.get(name.encode("utf-8", "replace"), 0)
        is_inspected = kinds & ~(READ_CLASS | SCRIPT) or display & (CONDITIONAL | TEXTLESS)
        return display | (INSPECTED if is_inspected else 0)

    def _display(self, name: str) -> i64:
        if name in self._invisible_tags:
            return HIDDEN | _IF_INVISIBLE.get(name, 0)
        if name == "br":
            return LINE_BREAK
        display: i64 = _BY_NAME.get(name, 0)
        if name in self._preformatted_tags:
            display |= PRESERVE
        if name in self._textless_tags:
            display |= TEXTLESS
        if self._separate_controls and name in ("a", "button", "label"):
            display |= CONTROL
        if name in self._inline_tags or not (name in self._block_tags or self._unknown_is_block):
            return display
        if self._table_rows and name in ("td", "th"):
            return display | CELL
        if self._table_rows and name == "tr":
            return display | BLOCK | ROW
        return display | BLOCK | (WRAPPER if name in ("p", "div") else 0)
