"""Shows elements that a browser hides at first. Nodes keep their numbers."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.tags import flags_of, tag_id, tag_table
from ..parser.tree import CONVENTIONAL, STYLED, Tree
from ..render.display import HIDDEN
from ..render.layout import Layout
from ..render.rules import BROWSER

_DIV: Final = tag_id("div")
_HIDDEN_BY_TAG: Final = tag_table({1: "dialog template"})


def revealed(tree: Tree, wanted: vec[u8]) -> Tree:
    """The tree with the wanted elements and their ancestors shown. Scripts stay as they are."""
    layout = Layout(tree, BROWSER.stylesheet)
    on_path = vec[u8]([0] * tree.size)
    to_show = vec[u8]([0] * tree.size)
    for node in range(tree.size - 1, 0, -1):
        if wanted[node] or on_path[node]:
            on_path[tree.parent(node)] = 1
            to_show[node] = 1 if layout.display(node) & HIDDEN else 0
    return _copy(tree, to_show) if 1 in to_show else tree


def _copy(tree: Tree, to_show: vec[u8]) -> Tree:
    copy = Tree(tree.source, tree.names, tree.size)
    for node in range(i64(1), tree.size):
        kind, marks = tree.kind(node), tree.marks(node)
        if to_show[node]:
            marks &= ~(STYLED | CONVENTIONAL)  # without these, no attribute is read as hiding it
            kind = _DIV if flags_of(_HIDDEN_BY_TAG, kind) else kind
        copy.add(kind, tree.start(node), tree.end(node), marks, tree.parent(node))
    return copy.finish(0)
