"""Splits a page into *blocks*, the paragraphs that are kept or dropped whole, held by *boxes*.

A box is an element that holds a block, or most of one. Blocks and boxes are numbered in document
order, so a box holds a range of blocks, and each of their properties is an array.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, u8

from ...parser.tags import FIRST_TAG, LITERAL, TEXT, flags_of, tag_table
from ...render.display import BLOCK, CELL, CODE_BLOCK, HIDDEN, REPLACED
from ...render.layout import Layout
from ...render.text import text_with_offsets

_LINK: Final = 1
_CONTROL: Final = 2
_FIELD: Final = 4
_IMAGE: Final = 8
_CODE: Final = 16
_ROLES: Final = tag_table(
    {
        _LINK: "a",
        _CONTROL: "button label select",
        _FIELD: "input textarea select",
        _IMAGE: "img",
        _CODE: "code kbd samp tt var",
    }
)
_MOST_OF_A_BLOCK: Final = 0.7
_MOST_STEPS_UP: Final = 16  # so that time stays linear at any depth


@final
class Segmentation:
    def __init__(self, layout: Layout) -> None:
        self.layout: Final = layout
        rendered = text_with_offsets(layout)
        self.text: Final = rendered.utf8
        self._offsets: Final = rendered.offsets
        self.blocks: i64 = 0

        # By block: its nodes, its span of `text`, and its innermost box.
        room = layout.tree.size // 8  # enough for most pages, which saves growing
        self.first_node = vec[i64](capacity=room)
        self.end_node = vec[i64](capacity=room)
        self.start = vec[i64](capacity=room)
        self.end = vec[i64](capacity=room)
        self.box = vec[i64](capacity=room)
        # Running totals: `linked[end] - linked[first]` is the sum over a range of blocks.
        # Images and fields count towards the block that they stand in or before.
        self.linked = vec[i64]([0], capacity=room)
        self.in_controls = vec[i64]([0], capacity=room)
        self.in_code = vec[i64]([0], capacity=room)
        self.images = vec[i64]([0], capacity=room)
        self.fields = vec[i64]([0], capacity=room)
        self._linked: i64 = 0
        self._in_controls: i64 = 0
        self._in_code: i64 = 0
        self._images: i64 = 0
        self._fields: i64 = 0

        # By box; box 0 is the whole page.
        self.box_node = vec[i64]([0], capacity=room)
        self.box_parent = vec[i64]([0], capacity=room)
        self.box_first = vec[i64]([0], capacity=room)
        self._box_of: Final = vec[i32]([0] * layout.tree.size)  # by node
        self._split()
        self.boxes: Final[i64] = len(self.box_node)
        self.box_end: Final = self._box_ends()

    def text_of(self, block: i64) -> bytes:
        return self.text[self.start[block] : self.end[block]]

    def span_of(self, node: i64) -> tuple[i64, i64]:
        """Where a node's words are in `text`, with any space before them."""
        return i64(self._offsets[node]), i64(self._offsets[self.layout.tree.after(node)])

    def holds(self, box: i64, block: i64) -> bool:
        return block >= self.box_first[box] and block < self.box_end[box]

    def box_around(self, node: i64) -> i64:
        """The box of a node's parent or, if that is a few words in a block, the nearest above."""
        tree = self.layout.tree
        for _step in range(i64(_MOST_STEPS_UP)):
            node = tree.parent(node)
            if self._box_of[node]:
                break
        return i64(self._box_of[node])

    def blocks_in(self, box: i64) -> i64:
        return self.box_end[box] - self.box_first[box]

    def sum_in(self, totals: vec[i64], box: i64) -> i64:
        """The part of some running totals that lies in a box."""
        first, end = self.box_first[box], self.box_end[box]
        return totals[end] - totals[first]

    def _split(self) -> None:
        layout, offsets = self.layout, self._offsets
        tree = layout.tree
        edges = vec[u8]([0] * (tree.size + 1))
        first = last = longest = longest_size = link_end = control_end = code_end = i64(0)
        node: i64 = 1
        while node < tree.size:
            kind, after = tree.kind(node), tree.after(node)
            display, roles = layout.display(node), flags_of(_ROLES, kind)
            if self._is_edge(node, display):
                edges[node] = edges[after] = 1
            if edges[node] and first:
                self._add_block(first, last, longest)
                first = longest_size = 0
            if roles & _LINK:
                link_end = max(link_end, after)
            elif roles & _CODE:
                code_end = max(code_end, after)
            elif roles:
                self._images += 1 if roles & _IMAGE else 0
                self._fields += 1 if roles & _FIELD else 0
                if roles & _CONTROL:
                    control_end = max(control_end, after)
            if kind >= FIRST_TAG and not display & (HIDDEN | CODE_BLOCK | REPLACED):
                node += 1
                continue
            size = i64(offsets[after]) - i64(offsets[node])
            if size and (kind in (TEXT, LITERAL) or display & (CODE_BLOCK | REPLACED)):
                first, last = first or node, node
                if size > longest_size:
                    longest, longest_size = node, size
                if node < link_end:
                    self._linked += size
                elif node < control_end:
                    self._in_controls += size
                if node < code_end or kind >= FIRST_TAG:
                    self._in_code += size
            node = after
        if first:
            self._add_block(first, last, longest)

    def _is_edge(self, element: i64, display: i64) -> bool:
        """A row of short cells is one block; the cells that lay a page out are not."""
        if display & HIDDEN:
            return False
        if display & CELL:
            return not self.layout.holds_one_line(element)
        return display & BLOCK != 0

    def _add_block(self, first: i64, last: i64, longest: i64) -> None:
        tree, offsets = self.layout.tree, self._offsets
        start, end = i64(offsets[first]), i64(offsets[tree.after(last)])
        most = i64(float(end - start) * _MOST_OF_A_BLOCK)
        holder = longest if tree.is_element(longest) else tree.parent(longest)
        while holder and i64(offsets[tree.after(holder)]) - i64(offsets[holder]) < most:
            holder = tree.parent(holder)
        self.box = append(self.box, self._box_for(holder))
        self.first_node = append(self.first_node, first)
        self.end_node = append(self.end_node, tree.after(last))
        self.start = append(self.start, start)
        self.end = append(self.end, end)
        self.linked = append(self.linked, self._linked)
        self.in_controls = append(self.in_controls, self._in_controls)
        self.in_code = append(self.in_code, self._in_code)
        self.images = append(self.images, self._images)
        self.fields = append(self.fields, self._fields)
        self.blocks += 1

    def _box_for(self, element: i64) -> i64:
        """Make boxes of an element and of those of its ancestors that are none yet."""
        tree = self.layout.tree
        first: i64 = len(self.box_node)
        end, known = first, element
        while known and not self._box_of[known]:
            self.box_node = append(self.box_node, 0)
            self.box_parent = append(self.box_parent, end - 1)
            self.box_first = append(self.box_first, self.blocks)
            end, known = end + 1, tree.parent(known)
        if end > first:
            self.box_parent[first] = i64(self._box_of[known])
        node = element
        for box in range(end - 1, first - 1, -1):
            self.box_node[box] = node
            self._box_of[node] = i32(box)
            node = tree.parent(node)
        return i64(self._box_of[element])

    def _box_ends(self) -> vec[i64]:
        ends = vec[i64]([0] * self.boxes)
        for block in range(self.blocks):
            ends[self.box[block]] = block + 1
        for box in range(self.boxes - 1, 0, -1):
            parent = self.box_parent[box]
            ends[parent] = max(ends[parent], ends[box])
        return ends
