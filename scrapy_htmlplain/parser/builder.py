"""Nests tags into a tree, closing what the page left open.

The open elements are `current` and its ancestors, so of two open elements the later node is the
deeper one. With the innermost open element of each tag at hand, no rule searches the ancestors,
and a stray end tag costs the same at any depth.
"""

import re
from heapq import heappop, heappush
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from .content_model import (
    ALWAYS_WATCHED,
    BUTTON_SCOPE,
    CLOSES_HEAD,
    CLOSES_P,
    CLOSES_PEERS,
    FOREIGN_ROOTS,
    FORMATTING,
    HEADING,
    HEADINGS,
    IMPLIED_ENDS,
    INTEGRATION_POINTS,
    LEAVES_FOREIGN,
    LIST_ITEM_SCOPE,
    NEEDS_END_TAG,
    SCOPE,
    SPECIAL,
    SPECIAL_ELEMENTS,
    TABLE_PART,
    TABLE_SCOPE,
    traits,
    watched_in,
)
from .scanning import matches, skip_blanks
from .tags import KNOWN, LITERAL, TEXT, flags_of, tag_id, tag_ids, tag_table
from .tree import Tree

_A: Final = tag_id("a")
_BODY: Final = tag_id("body")
_BR: Final = tag_id("br")
_FORM: Final = tag_id("form")
_HEAD: Final = tag_id("head")
_HTML: Final = tag_id("html")
_LI: Final = tag_id("li")
_MATH: Final = tag_id("math")
_P: Final = tag_id("p")
_SVG: Final = tag_id("svg")
_TABLE: Final = tag_id("table")
_TD: Final = tag_id("td")
_TEMPLATE: Final = tag_id("template")
_TH: Final = tag_id("th")
_TR: Final = tag_id("tr")
_UL: Final = tag_id("ul")
# A start tag closes nothing straight inside its usual parent.
_USUAL_PARENTS: Final = tag_table({_UL: "li", _TR: "td th", tag_id("tbody"): "tr"})
_TABLE_HOLDERS: Final = tag_ids("caption td template th")
_LIST_MARKUP: Final = re.compile(rb"<li[\0- />]|</ul", re.IGNORECASE)


@final
class TreeBuilder:
    """An open element's `end` is the one of its tag that it shadows, or itself if it has ended."""

    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.current: i64 = 0
        self._watched: i64 = ALWAYS_WATCHED  # a start tag with none of these traits closes nothing
        self._innermost = vec[i32]([0] * KNOWN)
        self._ended: Final[list[int]] = []  # a heap of those that ended early, deepest first
        self._last_cell: i64 = 0  # 0 once another part of a table has begun
        self._next_list_markup: i64 = 0  # the last one looked for, or the end of the source

    def add_leaf(self, kind: i64, start: i64, end: i64, marks: i64) -> None:
        if self._watched & CLOSES_HEAD and kind in (TEXT, LITERAL):
            self._close_head()
        self.tree.add(kind, start, end, marks, self.current)

    def start_tag(self, tag: i64, attributes: i64, marks: i64, end: i64, empty: bool) -> None:
        """Add an element whose tag ends at `end`, and leave it open unless it is `empty`."""
        flags = traits(tag)
        if flags & self._watched:
            self._close_implied(tag, flags, end)
        if empty:
            self.tree.add_element(tag, attributes, marks, self.current)
            return
        while tag >= len(self._innermost):
            self._innermost = extend(self._innermost, vec[i32]([0] * tag))
        node = self.tree.add(tag, attributes, i64(self._innermost[tag]), marks, self.current)
        self._innermost[tag] = i32(node)
        self._watched |= watched_in(flags)
        self.current = node

    def end_tag(self, tag: i64) -> None:
        if self.tree.kind(self.current) == tag:
            self.close_current()
        else:
            self._misplaced_end_tag(tag)

    def close_current(self) -> None:
        self._pop()
        if self._ended:
            self._close_ended()

    def finish(self) -> Tree:
        return self.tree.finish(self.current)

    def in_foreign_content(self) -> bool:
        """Whether SVG or MathML is being read, not HTML."""
        root = max(self._open(_SVG), self._open(_MATH))
        return root != 0 and root > self._nearest(INTEGRATION_POINTS)

    def _open(self, tag: i64) -> i64:
        """The innermost open element with this tag, or 0."""
        return i64(self._innermost[tag]) if tag < len(self._innermost) else i64(0)

    def _nearest(self, tags: bytes) -> i64:
        nearest: i64 = 0
        for index in range(i64(len(tags))):
            nearest = max(nearest, self._open(tags[index]))
        return nearest

    def _in_scope(self, element: i64, scope: bytes) -> bool:
        return element != 0 and (element == self.current or element >= self._nearest(scope))

    def _pop(self) -> None:
        node = self.current
        tag, shadowed = self.tree.kind(node), self.tree.end(node)
        if shadowed != node:
            self._innermost[tag] = i32(shadowed)
        self._watched &= ~(watched_in(traits(tag)) * i64(shadowed == 0))
        self.current = self.tree.close(node)

    def _close_head(self) -> None:
        if self.tree.kind(self.current) == _HEAD:
            self.close_current()

    def _close_ended(self) -> None:
        """Close the elements whose end tags came early, if no block is left open in them."""
        while self._ended and -self._ended[0] > self._nearest(SPECIAL_ELEMENTS):
            element: i64 = -heappop(self._ended)
            while self.current >= element:
                self._pop()

    def _close_through(self, element: i64) -> None:
        while self.current >= element:
            self.close_current()

    def _close_in_scope(self, element: i64, scope: bytes) -> bool:
        in_scope = self._in_scope(element, scope)
        if in_scope:
            self._close_through(element)
        return in_scope

    def _close_around_blocks(self, element: i64, blocks: bytes) -> None:
        """`<b><p>x</b>y</p>`: as in browsers the block stays whole. The `b` ends along with it."""
        if self._in_scope(element, SCOPE) and not self._close_in_scope(element, blocks):
            self._innermost[self.tree.kind(element)] = i32(self.tree.end(element))
            self.tree.set_after(element, element)
            heappush(self._ended, -element)

    def _close_implied(self, tag: i64, flags: i64, end: i64) -> None:
        if flags & self._watched & CLOSES_HEAD:
            self._close_head()
        while flags & self._watched & LEAVES_FOREIGN and self.in_foreign_content():
            self._close_through(self._nearest(FOREIGN_ROOTS))
        if flags & self._watched & CLOSES_P and not self._paragraph_wraps(tag, end):
            self._close_in_scope(self._open(_P), BUTTON_SCOPE)
        if flags & CLOSES_PEERS:
            self._close_peers(tag)
        elif flags & HEADING:
            while traits(self.tree.kind(self.current)) & HEADING:
                self.close_current()
        elif tag == _TABLE:
            self._close_in_scope(self._open(_TABLE), _TABLE_HOLDERS)
        elif tag == _A and self._open(_A):
            self._close_in_scope(self._open(_A), SPECIAL_ELEMENTS)

    def _close_peers(self, tag: i64) -> None:
        if traits(tag) & TABLE_PART:
            self._last_cell = self.tree.size if tag in (_TD, _TH) else i64(0)
        if flags_of(_USUAL_PARENTS, tag) == self.tree.kind(self.current):
            return  # by far the commonest case
        closed, shields = IMPLIED_ENDS[tag]
        while self._close_in_scope(self._nearest(closed), shields):
            pass

    def _paragraph_wraps(self, tag: i64, end: i64) -> bool:
        """`<p align=center><ul> <p>`: the manual keeps a list with no items in its empty `p`."""
        if tag != _UL or self._open(_P) != self.tree.size - 1:
            return False
        source = self.tree.source
        following = skip_blanks(source, end)
        if not matches(source, following, b"<p>"):
            return matches(source, following, b"</ul>")
        # The next `<p>` will end the list, so no later tag may still count on it.
        if self._next_list_markup < end:
            found = _LIST_MARKUP.search(source, end)
            self._next_list_markup = len(source) if found is None else found.start()
        return self._next_list_markup == len(source)

    def _closes_bare_cells(self) -> bool:
        """`<table><td>1</tr><td>2`: browsers imply the `<tr>`; an empty one parts the rows too."""
        table = self._open(_TABLE)
        return table != 0 and self._open(_TR) < table < self._last_cell

    def _misplaced_end_tag(self, tag: i64) -> None:
        flags = traits(tag)
        element = self._nearest(HEADINGS) if flags & HEADING else self._open(tag)
        if (
            tag == _BR
            or (tag == _P and not self._in_scope(element, BUTTON_SCOPE))
            or (tag == _TR and self._closes_bare_cells())
        ):
            self.start_tag(tag, 0, 0, 0, True)
        elif not element:
            return
        elif tag in (_BODY, _HTML, _FORM):
            self._close_around_blocks(element, NEEDS_END_TAG)
        elif flags & FORMATTING:
            self._close_around_blocks(element, SPECIAL_ELEMENTS)
        elif tag in (_TEMPLATE, _SVG, _MATH):
            self._close_through(element)
        elif flags & TABLE_PART:
            self._close_in_scope(element, TABLE_SCOPE)
        elif flags & SPECIAL:
            self._close_in_scope(element, LIST_ITEM_SCOPE if tag == _LI else SCOPE)
        else:
            self._close_in_scope(element, SPECIAL_ELEMENTS)
