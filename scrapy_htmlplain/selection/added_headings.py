"""Headings that a selection adds to a page, such as the author and date above each post."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.decoding import text_to_utf8
from ..parser.tags import LITERAL, flags_of, tag_id, tag_table
from ..parser.tree import Tree

_DIV: Final = tag_id("div")
_H2: Final = tag_id("h2")
_HR: Final = tag_id("hr")
# Forums lay posts out with these. Around a heading they would make it an item, a cell or a quote.
_LAYING_OUT: Final = tag_table({1: "blockquote dd dl dt li ol table tbody td th thead tr ul"})
_GAP: Final = b"\n"


@final
class AddedHeadings:
    def __init__(self, tree: Tree, headings: dict[int, str]) -> None:
        """`headings` has the words to put above each of some elements. None make a rule."""
        self._tree: Final = tree
        self._spans: Final[dict[int, tuple[i64, i64]]] = {}  # of `source`, by element
        self.is_on_path: Final = vec[u8]([0] * tree.size)  # by node: it is or holds such an element
        pieces = [tree.source]
        end: i64 = len(tree.source)
        for element, heading in headings.items():
            pieces.append(text_to_utf8(heading))
            start = end + len(_GAP)
            end = start + len(pieces[-1])
            self._spans[element] = start, end
            node: i64 = element
            while node and not self.is_on_path[node]:
                self.is_on_path[node] = 1
                node = tree.parent(node)
        self.source: Final = _GAP.join(pieces)  # the page's own offsets still hold

    def add_before(self, element: i64, pruned: Tree, parent: i64) -> i64:
        """Adds the element's heading, if it has one, and returns the tag that it is to have."""
        if element in self._spans:
            start, end = self._spans[element]
            heading = pruned.add_element(_H2 if end > start else _HR, 0, 0, parent)
            if end > start:
                pruned.add(LITERAL, start, end, 0, heading)
                pruned.close(heading)
        tag = self._tree.kind(element)
        return _DIV if flags_of(_LAYING_OUT, tag) else tag
