"""What is known of a page's nodes, and the small queries that readers of constructs share."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ...parser.attributes import Attributes
from ...parser.class_names import kinds_of_classes
from ...parser.references import unescaped, verbatim
from ...parser.tags import BLANK, LITERAL, TEXT
from ...parser.tree import CONVENTIONAL, Tree
from ..display import BLOCK, CELL, HIDDEN, LINE_BREAK, RECAST, REPLACED

# What a piece is. Each is also the number of dollar signs on either side of it.
WORDS: Final = 0
INLINE_FORMULA: Final = 1
DISPLAYED_FORMULA: Final = 2

# A label or a button has no more nodes than this. It keeps readers linear on nested markup.
MOST_LABEL_NODES: Final = 48
_MOST_LABEL_BYTES: Final = 1000  # in one of them


@final
class Piece:
    def __init__(self, kind: i64, text: str) -> None:
        self.kind: Final = kind
        self.text: Final = "$" * kind + text + "$" * kind


class Findings:
    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.attributes: Final = Attributes(tree)
        self.displays: Final = vec[i32]([0] * (tree.size + 1))  # one more, for the end
        self.pieces: Final[dict[int, list[Piece]]] = {}  # by `REPLACED` node
        # The label of a panel, a footnote or its mark; the kind of a callout that has no title.
        self.labels: Final[dict[int, str]] = {}
        self.note_lists: Final[list[int]] = []  # the elements that hold or are footnotes
        self.editor_lists: Final[list[int]] = []  # the elements that `flat_lists` is to read
        self._recast: Final[dict[int, int]] = {}
        # A selection that keeps the first node of a pair must keep all of the second.
        self.ties: Final[list[tuple[int, int]]] = []

    def display(self, node: i64) -> i64:
        return i64(self.displays[node])

    def set_display(self, node: i64, display: i64) -> None:
        self.displays[node] = i32(display)

    def flag(self, node: i64, flags: i64) -> None:
        self.set_display(node, self.display(node) | flags)

    def tag(self, node: i64) -> i64:
        """The tag that a node acts as: `h2` for `<div role="heading">`, and mostly its own."""
        if self.display(node) & RECAST:
            return self._recast[node]
        return self.tree.kind(node)

    def recast(self, element: i64, tag: i64) -> None:
        self._recast[element] = tag
        self.flag(element, RECAST)

    def replace(self, node: i64, pieces: list[Piece]) -> None:
        self.set_display(node, self.display(node) & ~LINE_BREAK | REPLACED)
        self.pieces[node] = pieces

    def replacement(self, node: i64) -> str:
        """The text of a `REPLACED` node."""
        return "".join([piece.text for piece in self.pieces[node]])

    def attribute(self, element: i64, name: bytes) -> str:
        return self.attributes.get(element, name) or ""

    def classes(self, element: i64) -> list[str]:
        return self.attribute(element, b"class").split()

    def kinds(self, element: i64) -> i64:
        """What its classes say that it is."""
        attributes, tree = self.attributes, self.tree
        if not (tree.marks(element) & CONVENTIONAL and tree.is_element(element)):
            return 0
        if not attributes.seek(element, b"class"):
            return 0
        return kinds_of_classes(tree.source, attributes.value_start, attributes.value_end)

    def is_words(self, node: i64) -> bool:
        """Whether a node is text, and more than white space."""
        return self.tree.kind(node) in (TEXT, LITERAL)

    def leaf_text(self, leaf: i64) -> str:
        tree = self.tree
        if tree.kind(leaf) == LITERAL:
            return verbatim(tree.source, tree.start(leaf), tree.end(leaf))
        return unescaped(tree.source, tree.start(leaf), tree.end(leaf), False)

    def text_in(self, element: i64) -> str:
        """The text that shows in an element, with a line break at each block, not yet collapsed."""
        tree = self.tree
        parts: list[str] = []
        node = element + 1
        while node < tree.after(element):
            display = self.display(node)
            if display & (HIDDEN | REPLACED):
                parts.append("" if display & HIDDEN else self.replacement(node))
                node = tree.after(node)
                continue
            if tree.kind(node) <= LITERAL:
                parts.append(self.leaf_text(node))
            elif display & (BLOCK | CELL | LINE_BREAK):
                parts.append("\n")
            node += 1
        return "".join(parts)

    def label_in(self, element: i64) -> str:
        """The words of a small element on one line; nothing for a large one."""
        tree = self.tree
        if tree.after(element) - element > MOST_LABEL_NODES:
            return ""
        for node in range(element + 1, tree.after(element)):
            if tree.kind(node) <= LITERAL and tree.end(node) - tree.start(node) > _MOST_LABEL_BYTES:
                return ""
        return " ".join(self.text_in(element).split())

    def children(self, element: i64) -> list[i64]:
        """Its child elements."""
        found: list[i64] = []
        child = element + 1
        while child < self.tree.after(element):
            if self.tree.is_element(child):
                found.append(child)
            child = self.tree.after(child)
        return found

    def first_child(self, element: i64) -> i64:
        """The element that its content starts with, or 0."""
        return self._element_from(element + 1, self.tree.after(element))

    def next_sibling(self, element: i64) -> i64:
        """The element that follows with no text between, or 0."""
        tree = self.tree
        return self._element_from(tree.after(element), tree.after(tree.parent(element)))

    def previous_sibling(self, element: i64) -> i64:
        """The small element that comes before it with no text between, or 0."""
        tree = self.tree
        parent = tree.parent(element)
        for node in range(element - 1, max(parent, element - MOST_LABEL_NODES), -1):
            if tree.parent(node) == parent and (tree.is_element(node) or self.is_words(node)):
                return node if tree.is_element(node) else i64(0)
        return 0

    def _element_from(self, node: i64, end: i64) -> i64:
        tree = self.tree
        while node < end and not self.is_words(node):
            if tree.is_element(node):
                return node
            node += 1
        return 0

    def is_alone(self, element: i64) -> bool:
        """Whether its parent holds nothing else but white space."""
        tree = self.tree
        parent, following = tree.parent(element), tree.after(element)
        if following < tree.after(parent) and tree.kind(following) == BLANK:
            following += 1
        return following == tree.after(parent) and self.first_child(parent) == element
