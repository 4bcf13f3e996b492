"""Applies a selection: the result is a smaller tree over the same source, for any renderer."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64, u8

from ..parser.tags import FIRST_TAG, LITERAL, TEXT, flags_of, tag_id, tag_table
from ..parser.tree import Tree
from ..render.display import BLOCK, CELL, HIDDEN, LINE_BREAK
from ..render.layout import Layout
from .added_headings import AddedHeadings

# What happens to a node. The descendants of a kept element have their own say.
KEEP: Final = 0
CUT: Final = 1  # the text on either side joins up, unless a line break stood between
CUT_APART: Final = 2  # the text on either side goes on separate lines

_BR: Final = tag_id("br")
_CELLS: Final = tag_table({1: "td th"})
_BREAKS: Final = BLOCK | CELL | LINE_BREAK


def prune(
    layout: Layout, verdicts: vec[u8], for_text: bool = True, headings: dict[int, str] | None = None
) -> Tree:
    """In a tree for text, a `br` takes the place of a cut that would glue two lines together.

    `headings` has a heading to put above each of some elements.
    """
    tree = layout.tree
    added = AddedHeadings(tree, headings) if headings else None
    capacity = tree.size + (2 * len(headings) if headings else 0)
    pruned = Tree(tree.source if added is None else added.source, tree.names, capacity)
    originals = vec[i32]([0] * (capacity + 1))  # by node of the pruned tree
    current: i64 = 0
    line_has_text = needs_break = False
    hidden_until: i64 = 0
    node: i64 = 1
    while node < tree.size:
        while node >= tree.after(i64(originals[current])):
            closed = i64(originals[current])
            if closed >= hidden_until and layout.display(closed) & _BREAKS:
                line_has_text = needs_break = False
            current = pruned.close(current)
        kind = tree.kind(node)
        if verdicts[node] != KEEP:
            if line_has_text and not needs_break and node >= hidden_until:
                needs_break = verdicts[node] == CUT_APART or _breaks_line(layout, node)
            node = tree.after(node)
            continue
        if node >= hidden_until:
            display = layout.display(node)
            if display & HIDDEN:
                hidden_until = tree.after(node)
            elif display & _BREAKS:
                line_has_text = needs_break = False
            elif kind in (TEXT, LITERAL):
                if needs_break and for_text:
                    pruned.add_element(_BR, 0, 0, current)
                line_has_text, needs_break = True, False
        if kind >= FIRST_TAG:
            if added is not None and added.is_on_path[node]:
                kind = added.add_before(node, pruned, current)
            current = pruned.add_element(kind, tree.start(node), tree.marks(node), current)
            originals[current] = i32(node)
        else:
            pruned.add(kind, tree.start(node), tree.end(node), tree.marks(node), current)
        node += 1
    return pruned.finish(current)


def _breaks_line(layout: Layout, cut: i64) -> bool:
    tree = layout.tree
    node = cut
    while node < tree.after(cut):
        display = layout.display(node)
        if display & _BREAKS:
            return True
        node = tree.after(node) if display & HIDDEN else node + 1
    return False


def keep_ties(layout: Layout, verdicts: vec[u8]) -> None:
    """Keep what a kept node can't be shown without, such as a panel's tab."""
    tree = layout.tree
    kept: set[int] = set()  # many panels may name one control
    for node, needed in layout.ties:
        if verdicts[node] == KEEP and needed not in kept:
            kept.add(needed)
            keep_range(tree, verdicts, needed, tree.after(needed))


def cut_excluded(tree: Tree, verdicts: vec[u8], excluded: vec[u8]) -> None:
    """A table's cell is only emptied, so that the cells after it stay in their columns."""
    for node in range(1, i64(len(excluded))):
        if excluded[node] and not flags_of(_CELLS, tree.kind(node)):
            verdicts[node] = max(verdicts[node], u8(CUT))
        elif excluded[node]:
            child = node + 1
            while child < tree.after(node):
                verdicts[child] = CUT
                child = tree.after(child)


def keeping_only(tree: Tree, wanted: vec[u8]) -> vec[u8]:
    """Verdicts that keep the wanted elements, whole, and the path of ancestors down to each."""
    verdicts = vec[u8]([CUT_APART] * tree.size)
    node: i64 = 1
    while node < tree.size:
        if wanted[node]:
            keep_range(tree, verdicts, node, tree.after(node))
        node = tree.after(node) if wanted[node] else node + 1
    return verdicts


def keep_range(tree: Tree, verdicts: vec[u8], first: i64, end: i64) -> None:
    """Keep a run of nodes, and the path of ancestors down to it."""
    for node in range(first, end):
        verdicts[node] = KEEP
    ancestor = tree.parent(first)
    while ancestor and verdicts[ancestor] != KEEP:
        verdicts[ancestor] = KEEP
        ancestor = tree.parent(ancestor)
