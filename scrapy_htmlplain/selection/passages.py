"""Cuts all of a page's text into *passages*, each of which is kept, dropped or hidden as a whole.

Kept text is read from the pruned tree, so it is exactly what the main text has.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.references import decode, unescaped
from ..parser.tags import LITERAL, TEXT, flags_of, tag_id, tag_table
from ..parser.tree import Tree
from ..render.display import BLOCK, CELL, HIDDEN, LINE_BREAK, REPLACED
from ..render.layout import Layout
from ..render.text import text_with_offsets
from .model.segmentation import Segmentation
from .permalinks import is_permalink
from .pruning import KEEP
from .revealing import revealed

KEPT: Final = "kept"
DROPPED: Final = "dropped"
NOT_SHOWN: Final = "hidden"
_DIV: Final = tag_id("div")
_NOT_FOR_READERS: Final = tag_table({1: "head script style template title"})


@final
class Passage:
    def __init__(self, text: str, state: str, block: i64, first: i64, last: i64) -> None:
        self.text = text
        self.state: Final = state
        self.block: Final = block  # -1 for hidden text
        self.first: Final = first  # the first and the last node with text
        self.last = last
        self.can_be_kept = True


def find_passages(parts: Segmentation, verdicts: vec[u8], pruned: Tree) -> list[Passage]:
    """In the page's order."""
    tree = parts.layout.tree
    survives = vec[u8]([1] * tree.size)
    for node in range(1, tree.size):
        survives[node] = survives[tree.parent(node)] if verdicts[node] == KEEP else u8(0)
    passages = _visible_passages(parts, survives)
    _read_kept_text([one for one in passages if one.state == KEPT], parts.layout, survives, pruned)
    passages += _hidden_passages(parts.layout)
    for passage in passages:
        passage.text = passage.text.strip()
    return sorted([one for one in passages if one.text], key=lambda one: one.first)


def _visible_passages(parts: Segmentation, survives: vec[u8]) -> list[Passage]:
    """For each block, one passage for all that is kept of it, and one for each dropped run."""
    layout = parts.layout
    tree, rendered = layout.tree, text_with_offsets(layout)
    offsets = rendered.offsets
    passages: list[Passage] = []
    for block in range(parts.blocks):
        kept: Passage | None = None
        dropped: Passage | None = None
        node = parts.first_node[block]
        while node < parts.end_node[block]:
            after = tree.after(node)
            is_whole = after == node + 1 or layout.display(node) & (HIDDEN | REPLACED) != 0
            if not (is_whole or is_permalink(layout, node)):
                node += 1
                continue
            has_text = is_whole and rendered.utf8[offsets[node] : offsets[after]].strip() != b""
            if has_text and survives[node]:
                if kept is None:
                    passages.append(kept := Passage("", KEPT, block, node, node))
                kept.last, dropped = node, None
            elif has_text:
                if dropped is None:
                    passages.append(dropped := Passage("", DROPPED, block, node, node))
                dropped.last = node
            node = after
    for one in passages:
        if one.state == DROPPED:
            one.text = decode(rendered.utf8[offsets[one.first] : offsets[tree.after(one.last)]])
    return passages


def _read_kept_text(kept: list[Passage], layout: Layout, survives: vec[u8], pruned: Tree) -> None:
    """What pruning added, such as a post's heading, goes with the passage that follows it."""
    tree = layout.tree
    places = vec[i64]([0] * tree.size)  # in the pruned tree
    place: i64 = 1
    for node in range(1, tree.size):
        if survives[node]:
            while place < pruned.size and not _is_same(tree, node, pruned, place):
                place += 1
            places[node] = min(place, pruned.size - 1)
            place += 1
    rendered = text_with_offsets(Layout(pruned, layout.stylesheet))
    start: i64 = 0
    for passage in kept:
        end = max(start, i64(rendered.offsets[pruned.after(places[passage.last])]))
        passage.text = decode(rendered.utf8[start : end if passage is not kept[-1] else None])
        start = end


def _is_same(tree: Tree, node: i64, pruned: Tree, place: i64) -> bool:
    """A list or a table around a thread's posts has become a `div`."""
    is_alike = pruned.kind(place) == tree.kind(node) or pruned.kind(place) == _DIV
    return is_alike and tree.start(node) == pruned.start(place)


def _hidden_passages(layout: Layout) -> list[Passage]:
    """One for each hidden element, without the text of the hidden ones inside it."""
    tree = layout.tree
    owners = vec[i64]([0] * tree.size)  # by node, the nearest hidden one around it
    pieces: dict[int, list[str]] = {}
    node: i64 = 1
    while node < tree.size:
        kind, display = tree.kind(node), layout.display(node)
        if display & REPLACED or flags_of(_NOT_FOR_READERS, kind):
            node = tree.after(node)
            continue
        is_hidden = display & HIDDEN != 0 and tree.is_element(node)
        owner = owners[node] = node if is_hidden else owners[tree.parent(node)]
        if owner and kind in (TEXT, LITERAL):
            text = unescaped(tree.source, tree.start(node), tree.end(node), False)
            pieces.setdefault(owner, []).append(text)
        elif owner and (display & (BLOCK | CELL | LINE_BREAK) or not tree.is_element(node)):
            pieces.setdefault(owner, []).append(" ")
        node += 1
    wanted = vec[u8]([0] * tree.size)
    for element in pieces:
        wanted[element] = 1
    shown = Layout(revealed(tree, wanted), layout.stylesheet)
    passages = []
    for element, texts in pieces.items():
        passage = Passage(" ".join("".join(texts).split()), NOT_SHOWN, -1, element, element)
        # No selector brings back what the text rules leave out, such as a code block's gutter.
        passage.can_be_kept = not shown.display(element) & HIDDEN
        passages.append(passage)
    return passages
