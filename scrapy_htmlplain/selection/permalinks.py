"""Recognises the `¶` that documentation generators put beside a heading to link to it."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.references import unescaped
from ..parser.scanning import skip_blanks
from ..parser.tags import LITERAL, TEXT, tag_id
from ..parser.tree import Tree
from ..render.layout import HIDDEN, Layout, Stylesheet
from .pruning import CUT, KEEP

_A: Final = tag_id("a")
_SIGNS: Final = "¶#§◆🔗⚓\uf0c1\u200b\ufe0e\ufe0f \xa0\t\n"
_FIRST_BYTES: Final = bytes([sign.encode()[0] for sign in _SIGNS + "&"])
_MOST_NODES: Final = 8
_MOST_BYTES: Final = 200


def layout_without_permalinks(tree: Tree, stylesheet: Stylesheet) -> Layout:
    layout = Layout(tree, stylesheet)
    for node in range(1, tree.size):
        if is_permalink(layout, node):
            for inner in range(node + 1, tree.after(node)):
                layout.set_display(inner, HIDDEN)
    return layout


def cut_permalinks(layout: Layout, verdicts: vec[u8]) -> None:
    """Cut their signs. The links stay, since one can be a heading's only anchor."""
    for node in range(1, layout.tree.size):
        if verdicts[node] == KEEP and is_permalink(layout, node):
            for inner in range(node + 1, layout.tree.after(node)):
                verdicts[inner] = CUT


def is_permalink(layout: Layout, node: i64) -> bool:
    """Whether a node is a link to a fragment, with nothing but a sign for its text."""
    tree = layout.tree
    if tree.kind(node) != _A or tree.after(node) - node > _MOST_NODES:
        return False
    has_sign = False
    for inner in range(node + 1, tree.after(node)):
        if tree.kind(inner) == TEXT or tree.kind(inner) == LITERAL:
            start, end = tree.start(inner), tree.end(inner)
            first = skip_blanks(tree.source, start)
            if first < end and tree.source[first] not in _FIRST_BYTES:
                return False
            if end - start > _MOST_BYTES or unescaped(tree.source, start, end, False).strip(_SIGNS):
                return False
            has_sign = True
    return has_sign and "#" in (layout.attributes.get(node, b"href") or "")
