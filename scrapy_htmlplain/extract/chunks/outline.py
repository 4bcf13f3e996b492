"""Where a page's sections, anchors and code blocks are in its rendered text or Markdown."""

import re
from bisect import bisect_right
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ...parser.content_model import heading_level
from ...parser.tags import FIRST_TAG, TEXT, tag_id
from ...parser.tree import NAMED, Tree
from ...render.display import TITLE
from ...render.layout import CELL, CODE_BLOCK, HIDDEN, Layout
from ...render.text import TextWalk

_A: Final = tag_id("a")
_DD: Final = tag_id("dd")
_DT: Final = tag_id("dt")
# Every chunk repeats its headings and its anchor, so these bound the output's size.
_LONGEST_HEADING: Final = 300
_LONGEST_ANCHOR: Final = 300
_DEEPEST_ENTRY: Final = 4
_PARAMETERS: Final = re.compile(r"(?<=\S)\(")


@final
class Section:
    def __init__(self, start: int, end: int, headings: list[str], is_topic: bool) -> None:
        self.start = start
        self.end = end
        self.headings: Final = headings
        self.is_topic: Final = is_topic  # it starts with a heading, and not with an entry
        self.starts_page = False  # of a document such as a PDF


@final
class _Entry:
    """A term of a reference manual, with its description."""

    def __init__(self, end: i64, outer_headings: list[str], outer_levels: list[int]) -> None:
        self.end: Final = end
        self.outer_headings: Final = outer_headings
        self.outer_levels: Final = outer_levels


@final
class Outline:
    """`offsets` says how much of `text` had been written before each node."""

    def __init__(self, layout: Layout, text: str, offsets: vec[i32], by_block: bool) -> None:
        self._by_block: Final = by_block
        self._layout: Final = layout
        self._words: Final = TextWalk(layout)
        self._text: Final = text
        self._offsets: Final = offsets
        self.sections: Final = [Section(0, len(text), [], False)]
        self.code: Final[list[int]] = []  # start, end, start, end
        self._levels: list[int] = []  # of the last section's headings; 0 for an entry's name
        self._entries: Final[list[_Entry]] = []
        self._anchor_starts: Final[list[int]] = []
        self._anchors: Final[list[str]] = []
        self._anchor_node: i64 = 0
        self._seen_anchors: Final[set[str]] = set()
        self._last_text: i64 = 0
        self._enclosure_end: i64 = 0  # of the cell or code block that is open
        self._read(layout.tree)

    def anchor_before(self, position: int) -> str | None:
        index = bisect_right(self._anchor_starts, position)
        return self._anchors[index - 1] if index else None

    def _read(self, tree: Tree) -> None:
        heading: i64 = 0
        heading_end: i64 = 0
        title_end: i64 = 0
        terms_end: i64 = 0
        code_end: i64 = 0
        entry_end: i64 = tree.size
        node: i64 = 1
        while node < tree.size:
            if node >= entry_end:
                entry_end = self._end_entries(node)
            tag = tree.kind(node)
            if tag == TEXT and not self._layout.display(node) & HIDDEN:
                self._last_text = node
            elif tag >= FIRST_TAG:
                display = self._layout.display(node)
                if display & HIDDEN:
                    node = tree.after(node)
                    continue
                if display & (CELL | CODE_BLOCK):
                    self._enclosure_end = max(self._enclosure_end, tree.after(node))
                if display & TITLE:  # of a callout, which the section around it outlasts
                    title_end = tree.after(node)
                level = heading_level(self._layout.tag(node))
                if level and node >= max(heading_end, title_end):
                    heading, heading_end = node, tree.after(node)
                    self._add_heading(node, level)
                elif display & CODE_BLOCK and node >= code_end:
                    code_end = tree.after(node)
                    self._add_code(node)
                if tree.marks(node) & NAMED:
                    # An anchor anywhere in a heading leads to the heading.
                    added = self._add_anchor(node, heading if node < heading_end else node)
                    if added and self._anchors[-1].startswith("page="):
                        self._add_page(node)
                    if added and tag == _DT and node >= terms_end and not self._is_label(node):
                        list_end = tree.after(tree.parent(node))
                        terms_end = _next_sibling(tree, node, list_end, _DD)
                        self._add_entry(node, _next_sibling(tree, terms_end, list_end, _DT))
                        entry_end = self._entries[-1].end if self._entries else tree.size
            node += 1

    def _start(self, node: i64) -> int:
        """Where a node's text starts, after the separator that may come first."""
        start = int(self._offsets[node])
        after_text = start > 0 and self._text[start - 1] != "\n"
        return start + 1 if after_text and self._text[start : start + 1].isspace() else start

    def _title(self, node: i64) -> str:
        """Empty if the node has no place of its own, as in a Markdown table."""
        after = self._layout.tree.after(node)
        if node < self._enclosure_end and self._offsets[node] == self._offsets[after]:
            return ""
        return self._words.text_of(node)[:_LONGEST_HEADING]

    def _is_label(self, term: i64) -> bool:
        """Docutils writes citations as terms."""
        return "label" in self._layout.classes(term)

    def _add_code(self, node: i64) -> None:
        start, end = self._start(node), int(self._offsets[self._layout.tree.after(node)]) - 1
        if start < end:
            self.code.extend([start, end])

    def _add_heading(self, node: i64, level: int) -> None:
        title = self._title(node)
        if title:
            while self._levels and self._levels[-1] >= level:
                self._levels.pop()
            above = self.sections[-1].headings[: len(self._levels)]
            self._add_section(node, [*above, title], True)
            self._levels.append(level)

    def _add_page(self, page: i64) -> None:
        """A chunk that ran on into the next page would link to the wrong one."""
        last = self.sections[-1]
        words = self._text[last.start : min(self._start(page), last.start + _LONGEST_HEADING)]
        if last.is_topic and words.strip("#*_ \n") == last.headings[-1]:
            return  # a heading at the foot of a page goes with its text
        self._add_section(page, last.headings, False)
        self.sections[-1].starts_page = True

    def _add_entry(self, term: i64, end: i64) -> None:
        name = _PARAMETERS.split(self._title(term), 1)[0]
        if name and len(self._entries) < _DEEPEST_ENTRY:
            above = self.sections[-1].headings
            self._entries.append(_Entry(end, above, self._levels))
            self._levels = [*self._levels, 0]
            self._add_section(term, [*above, name], False)

    def _end_entries(self, node: i64) -> i64:
        """Go back to the section around the entries that are over. Returns the next one's end."""
        while self._entries and self._entries[-1].end <= node:
            entry = self._entries.pop()
            self._levels = entry.outer_levels
            self._add_section(node, entry.outer_headings, False)
        return self._entries[-1].end if self._entries else self._layout.tree.size

    def _add_section(self, node: i64, headings: list[str], is_topic: bool) -> None:
        start = max(self._start(node), self.sections[-1].start)
        self.sections[-1].end = start
        section = Section(start, len(self._text), headings, is_topic)
        if self.sections[-1].starts_page and self.sections[-1].start == start:
            section.starts_page = True  # in place of that empty section
            self.sections.pop()
        self.sections.append(section)

    def _add_anchor(self, element: i64, target: i64) -> bool:
        tree = self._layout.tree
        name = self._layout.attributes.get(element, b"id")
        if not name and tree.kind(element) == _A:
            name = self._layout.attributes.get(element, b"name")
        # A browser goes to the first of two elements with one id.
        if not name or len(name) > _LONGEST_ANCHOR or name in self._seen_anchors:
            return False
        self._seen_anchors.add(name)
        if self._is_inside_block(target):
            return False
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

    def _is_inside_block(self, node: i64) -> bool:
        """Markdown is written a block at a time, so there such a node has no position."""
        text = self._last_text
        if not (self._by_block and text and text < node):
            return False
        return self._offsets[text] == self._offsets[node]


def _next_sibling(tree: Tree, node: i64, end: i64, tag: i64) -> i64:
    """From a node on, the first sibling with a tag; else `end`."""
    while node < end and tree.kind(node) != tag:
        node = tree.after(node)
    return node
