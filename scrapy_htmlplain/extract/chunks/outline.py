"""A page's text, with the places in it where sections, anchors and code blocks start."""

from bisect import bisect_right
from typing import Final, final

from librt.strings import StringWriter
from librt.vecs import vec
from mypy_extensions import i32, i64

from ...parser.content_model import heading_level
from ...parser.references import decode
from ...parser.tags import tag_id
from ...parser.tree import HAS_ATTRIBUTES, Tree
from ...render.layout import HIDDEN, Layout, Stylesheet
from ...render.text import render_with_offsets

_A: Final = tag_id("a")
_DT: Final = tag_id("dt")
_PRE: Final = tag_id("pre")
# Every chunk repeats its headings and its anchor, so these bound the output's size.
_LONGEST_HEADING: Final = 300
_LONGEST_ANCHOR: Final = 300


@final
class Section:
    def __init__(self, start: int, end: int, headings: list[str]) -> None:
        self.start = start
        self.end = end
        self.headings = headings


@final
class Outline:
    """All positions are offsets in `text`."""

    def __init__(self, tree: Tree, stylesheet: Stylesheet) -> None:
        self._layout: Final = Layout(tree, stylesheet)
        utf8, offsets = render_with_offsets(tree, stylesheet)
        self.text: Final = _decode_with_offsets(utf8, offsets)
        self._offsets: Final = offsets
        self.sections: Final = [Section(0, len(self.text), [])]
        self._levels: Final[list[int]] = []  # of the last section's headings
        self._anchor_starts: Final[list[int]] = []
        self._anchors: Final[list[str]] = []
        self._anchor_node: i64 = 0
        self._seen_anchors: Final[set[str]] = set()
        self._code_starts: Final[list[int]] = []
        self._code_ends: Final[list[int]] = []
        self._read(tree)

    def anchor_before(self, position: int) -> str | None:
        index = bisect_right(self._anchor_starts, position)
        return self._anchors[index - 1] if index else None

    def code_around(self, position: int) -> tuple[int, int]:
        """The code block that a position lies in, or an empty span."""
        index = bisect_right(self._code_starts, position) - 1
        if index >= 0 and position < self._code_ends[index]:
            return self._code_starts[index], self._code_ends[index]
        return position, position

    def _read(self, tree: Tree) -> None:
        heading: i64 = 0
        heading_end: i64 = 0
        code_end: i64 = 0
        node: i64 = 1
        while node < tree.size:
            if self._layout.display(node) & HIDDEN:
                node = tree.after(node)
                continue
            tag = tree.kind(node)
            if heading_level(tag) and node >= heading_end:
                heading, heading_end = node, tree.after(node)
                self._add_heading(node, heading_level(tag))
            elif tag == _PRE and node >= code_end:
                code_end = tree.after(node)
                self._code_starts.append(self._start(node))
                self._code_ends.append(self._offsets[code_end] - 1)
            if tree.is_element(node) and tree.marks(node) & HAS_ATTRIBUTES:
                # An anchor anywhere in a heading leads to the heading.
                added = self._add_anchor(node, heading if node < heading_end else node)
                if added and tag == _DT:  # an entry of a reference manual
                    self._add_section(self._start(node), self.sections[-1].headings)
            node += 1

    def _start(self, node: i64) -> int:
        """Where a node's text starts, after the separator that may come first."""
        start = int(self._offsets[node])
        after_text = start > 0 and self.text[start - 1] != "\n"
        return start + 1 if after_text and self.text[start : start + 1].isspace() else start

    def _add_heading(self, node: i64, level: int) -> None:
        start, end = self._start(node), self._offsets[self._layout.tree.after(node)]
        title = " ".join(self.text[start:end].split())
        if not title:
            return
        while self._levels and self._levels[-1] >= level:
            self._levels.pop()
        above = self.sections[-1].headings[: len(self._levels)]
        self._levels.append(level)
        self._add_section(start, [*above, title[:_LONGEST_HEADING]])

    def _add_section(self, start: int, headings: list[str]) -> None:
        self.sections[-1].end = start
        self.sections.append(Section(start, len(self.text), headings))

    def _add_anchor(self, element: i64, target: i64) -> bool:
        tree = self._layout.tree
        name = self._layout.attributes.get(element, b"id")
        if not name and tree.kind(element) == _A:
            name = self._layout.attributes.get(element, b"name")
        # A browser goes to the first of two elements with one id.
        if not name or len(name) > _LONGEST_ANCHOR or name in self._seen_anchors:
            return False
        self._seen_anchors.add(name)
        start = self._start(target)
        if self._anchor_starts and self._anchor_starts[-1] >= start:
            is_empty = tree.after(element) == element + 1
            if is_empty and tree.parent(element) == self._anchor_node:
                return False  # `<section id="usage"><span id="index-3"></span>`
            self._anchors[-1] = name
        else:
            self._anchor_starts.append(start)
            self._anchors.append(name)
        self._anchor_node = element
        return True


def _decode_with_offsets(utf8: bytes, offsets: vec[i32]) -> str:
    """Decode, and turn the offsets from bytes into characters."""
    text = StringWriter()
    decoded: i64 = 0
    for node in range(i64(len(offsets))):
        offset = i64(offsets[node])
        if offset > decoded:
            text.write(decode(utf8[decoded:offset]))
            decoded = offset
        offsets[node] = len(text)
    return text.getvalue()
