"""The signatures of an API's reference, which generators dress as italic prose or as tables."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import tag_id
from ..display import BLOCK, CELL, FURNITURE, HIDDEN, SIGNATURE
from .findings import WORDS, Findings, Piece

_A: Final = tag_id("a")
_DT: Final = tag_id("dt")
_SOURCE_LINKS: Final = ("[source]", "[src]")
_SOURCE_CLASS: Final = "viewcode-link"
_PERMALINK_CLASSES: Final = frozenset(
    ["copiable-anchor", "copiable-link", "headerlink", "tsd-anchor-icon"]
)
_PART_CLASSES: Final = frozenset(["category", "descname"])
_GAP_FROM_CELLS: Final = re.compile(r" (?=[(),])|(?<=\() ")


def read_signature(page: Findings, signature: i64) -> None:
    tree = page.tree
    page.flag(signature, SIGNATURE)
    has_cells = False
    for node in range(signature + 1, tree.after(signature)):
        has_cells = has_cells or page.display(node) & CELL != 0
        if tree.kind(node) == _A:
            inner = page.first_child(node)
            if page.label_in(node) in _SOURCE_LINKS or _SOURCE_CLASS in page.classes(inner):
                page.set_display(node, HIDDEN)
            elif not _PERMALINK_CLASSES.isdisjoint(page.classes(node)) and _is_sign(page, node):
                page.flag(node, FURNITURE)
    if has_cells:  # Doxygen aligns the parameters so
        words = " ".join(page.text_in(signature).split())
        page.replace(signature, [Piece(WORDS, _GAP_FROM_CELLS.sub("", words))])


def _is_sign(page: Findings, link: i64) -> bool:
    return not any(map(str.isalnum, page.label_in(link)))


def read_api_entry(page: Findings, entry: i64) -> i64:
    """Sphinx 3 and Texinfo 6 name the list and not the terms. Returns where those end."""
    tree = page.tree
    end = entry
    term = page.first_child(entry)
    while term and tree.kind(term) == _DT and page.display(term) & BLOCK:
        for part in page.children(term):
            is_named = not _PART_CLASSES.isdisjoint(page.classes(part))
            if is_named and not page.display(term) & SIGNATURE:
                read_signature(page, term)
        end, term = tree.after(term), page.next_sibling(term)
    return end
