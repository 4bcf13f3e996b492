"""Splits a page into *blocks*, the paragraphs that are kept or dropped whole, held by *boxes*.

A box is an element with visible text. Blocks and boxes are numbered in document order, so a box
holds a range of blocks, and each of their properties is an array.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u8

from ...parser.tags import FIRST_TAG, LITERAL, TEXT, flags_of, tag_id, tag_table
from ...render.layout import BLOCK, CELL, HIDDEN, Layout
from ...render.rules import BROWSER
from ...render.text import render_with_offsets

_A: Final = tag_id("a")
_IMG: Final = tag_id("img")
_PRE: Final = tag_id("pre")
_CONTROL: Final = 1
_FIELD: Final = 2
_ROLES: Final = tag_table({_CONTROL: "button label select", _FIELD: "input textarea select"})


@final
class Blocks:
    def __init__(self, layout: Layout) -> None:
        self.layout: Final = layout
        text, offsets = render_with_offsets(layout.tree, BROWSER.stylesheet)
        self.text: Final = text
        self._offsets: Final = offsets
        self.count: i64 = 0

        # By block: its nodes, its span of `text`, and how much of that is in what.
        self.first_node = vec[i64]()
        self.end_node = vec[i64]()
        self.start = vec[i64]()
        self.end = vec[i64]()
        self.linked = vec[i64]()
        self.in_controls = vec[i64]()
        # By block: the box around its first text, and the one around its longest.
        self.holder = vec[i64]()
        self.leaf = vec[i64]()
        # By block, counted from the end of the block before it.
        self.images = vec[i64]()
        self.fields = vec[i64]()

        # By box; box 0 is the whole page.
        self.box_node = vec[i64]([0])
        self.box_parent = vec[i64]([0])
        # By node: how many blocks begin before it.
        self.before: Final = vec[i64]([0] * (layout.tree.size + 1))
        self._split()
        tree = layout.tree
        self.box_first: Final = vec[i64]([self.before[node] for node in self.box_node])
        self.box_end: Final = vec[i64]([self.before[tree.after(node)] for node in self.box_node])

    def _split(self) -> None:
        tree = self.layout.tree
        offsets = self._offsets
        edges = vec[u8]([0] * (tree.size + 1))
        boxes = vec[i64]([0] * tree.size)  # by node: the nearest box
        draft = _Draft()
        hidden_end = code_end = link_end = control_end = i64(0)
        for node in range(1, tree.size):
            if edges[node]:
                draft = self._finish(draft)
            self.before[node] = self.count + (1 if draft.first_node else 0)
            if node < hidden_end:
                continue
            kind, after, box = tree.kind(node), tree.after(node), boxes[tree.parent(node)]
            start, end = i64(offsets[node]), i64(offsets[after])
            if kind >= FIRST_TAG:
                display = self.layout.display(node)
                roles = flags_of(_ROLES, kind)
                draft.fields += 1 if roles & _FIELD else 0
                if display & HIDDEN:
                    hidden_end = after
                    continue
                if node >= code_end and self._is_edge(node, display):
                    draft = self._finish(draft)
                    edges[after] = 1
                if kind == _A:
                    link_end = max(link_end, after)
                elif kind == _IMG:
                    draft.images += 1
                elif kind == _PRE:
                    code_end = max(code_end, after)
                elif roles & _CONTROL:
                    control_end = max(control_end, after)
                boxes[node] = self._add_box(node, box) if end - start > 1 else box
            elif kind in (TEXT, LITERAL) and end > start:
                draft.add_text(node, box, start, end)
                draft.linked += end - start if node < link_end else i64(0)
                draft.in_controls += end - start if node < control_end else i64(0)
        self._finish(draft)
        self.before[tree.size] = self.count

    def _is_edge(self, element: i64, display: i64) -> bool:
        """A row of short cells is one block; the cells that lay a page out are not."""
        if display & CELL:
            return not self.layout.holds_one_line(element)
        return display & BLOCK != 0

    def _add_box(self, element: i64, parent: i64) -> i64:
        self.box_node = append(self.box_node, element)
        self.box_parent = append(self.box_parent, parent)
        return len(self.box_node) - 1

    def _finish(self, draft: "_Draft") -> "_Draft":
        if not draft.first_node:
            return draft
        self.first_node = append(self.first_node, draft.first_node)
        self.end_node = append(self.end_node, draft.end_node)
        self.start = append(self.start, draft.start)
        self.end = append(self.end, draft.end)
        self.linked = append(self.linked, draft.linked)
        self.in_controls = append(self.in_controls, draft.in_controls)
        self.holder = append(self.holder, draft.holder)
        self.leaf = append(self.leaf, draft.leaf)
        self.images = append(self.images, draft.images)
        self.fields = append(self.fields, draft.fields)
        self.count += 1
        return _Draft()

    def text_of(self, block: i64) -> bytes:
        return self.text[self.start[block] : self.end[block]]


@final
class _Draft:
    """The block being read. It has begun once it has a first node."""

    def __init__(self) -> None:
        self.first_node: i64 = 0
        self.end_node: i64 = 0
        self.start: i64 = 0
        self.end: i64 = 0
        self.linked: i64 = 0
        self.in_controls: i64 = 0
        self.holder: i64 = 0
        self.leaf: i64 = 0
        self.longest: i64 = 0
        self.images: i64 = 0
        self.fields: i64 = 0

    def add_text(self, node: i64, box: i64, start: i64, end: i64) -> None:
        if not self.first_node:
            self.first_node, self.start, self.holder = node, start, box
        if end - start > self.longest:
            self.longest, self.leaf = end - start, box
        self.end_node, self.end = node + 1, end
