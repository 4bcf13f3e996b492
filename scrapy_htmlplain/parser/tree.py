"""The parsed page: one flat array of nodes in document order, pointing into its UTF-8 source.

A node is an index. Node 0 is the root, and a node's descendants are the nodes from `node + 1` up
to `after(node)`, so every walk is a loop and depth costs nothing. Only this module knows the
layout of a record.
"""

from struct import Struct
from typing import Final, final

from librt.strings import BytesWriter, write_i32_le
from librt.vecs import vec
from mypy_extensions import i32, i64

from .limits import MAX_SOURCE_BYTES, check_nodes
from .tags import FIRST_TAG, TOP, TagNames

# A record is two numbers, and each has a field in its low half and one in its high half.
# Masking a field also shows the C compiler that it is not mypyc's error value.
_HALF: Final = 32
_LOW_HALF: Final = 0xFFFFFFFF
_MARK_BITS: Final = 4
_MARKS: Final = 15
_PICKLED: Final = Struct("<4i")

# Marks, which spare readers from scanning attributes and texts.
HAS_ATTRIBUTES: Final = 1
STYLED: Final = 2  # has an attribute that can change how it is shown
NAMED: Final = 4  # may have an `id`, a `name` or Microdata
CONVENTIONAL: Final = 8  # may have a class or a type that `conventions` knows, or a sign of TeX


@final
class Tree:
    def __init__(self, source: bytes, names: TagNames, capacity: i64) -> None:
        self.source = source
        self.names: Final = names
        self.encoding = "utf-8"  # the one that the page came in, which its links' queries use
        self.max_nodes: i64 = MAX_SOURCE_BYTES
        self.size: i64 = 0
        # Low: the kind or tag id, above the marks. High: `end`, or an element's `after`.
        self._heads = vec[i64]([0] * (capacity + 1))
        # Low: where a leaf's text, or an element's attributes, start. High: the parent.
        self._places = vec[i64]([0] * (capacity + 1))
        self.add_element(TOP, 0, 0, 0)

    def __reduce__(self) -> tuple[object, ...]:
        """Tag ids differ between releases, so a pickle holds the names that they stand for."""
        records = BytesWriter()
        for node in range(self.size):
            marked_kind = self._heads[node] & _LOW_HALF
            for field in (marked_kind, self.start(node), self.end(node), self.parent(node)):
                write_i32_le(records, i32(field))
        kinds = {self.kind(node) for node in range(self.size) if self.is_element(node)}
        tags = {kind: self.names.name(kind) for kind in sorted(kinds)}
        return _unpickle, (self.source, self.encoding, tags, records.getvalue())

    def kind(self, node: i64) -> i64:
        return _kind(self._heads[node])

    def start(self, node: i64) -> i64:
        return self._places[node] & _LOW_HALF

    def end(self, leaf: i64) -> i64:
        return _high(self._heads[leaf])

    def marks(self, node: i64) -> i64:
        return self._heads[node] & _MARKS

    def parent(self, node: i64) -> i64:
        return _high(self._places[node])

    def after(self, node: i64) -> i64:
        """The first node that is not inside this one."""
        head = self._heads[node]
        return (_high(head) if _kind(head) >= TOP else node + 1) & _LOW_HALF

    def find(self, kind: i64, start: i64) -> i64:
        """The first node of this kind from `start`, or the tree's size."""
        for node in range(start, self.size):
            if self.kind(node) == kind:
                return node
        return self.size

    def is_element(self, node: i64) -> bool:
        return self.kind(node) >= FIRST_TAG

    def name(self, element: i64) -> str:
        """The lower-case name, with any namespace prefix that does not mean HTML."""
        return self.names.name(self.kind(element))

    def add(self, kind: i64, start: i64, end: i64, marks: i64, parent: i64) -> i64:
        """Append a node. An element's `end` is the node after it."""
        node = self.size
        if node >= len(self._heads):
            self._grow(start)
        self._heads[node] = end << _HALF | kind << _MARK_BITS | marks
        self._places[node] = parent << _HALF | start
        self.size = node + 1
        return node

    def add_element(self, tag: i64, attributes: i64, marks: i64, parent: i64) -> i64:
        """Append an element, which is empty until it is closed."""
        return self.add(tag, attributes, self.size + 1, marks, parent)

    def set_after(self, element: i64, after: i64) -> None:
        self._heads[element] = self._heads[element] & _LOW_HALF | after << _HALF

    def close(self, element: i64) -> i64:
        """Make all later nodes so far this element's descendants, and return its parent."""
        self.set_after(element, self.size)
        return self.parent(element)

    def finish(self, current: i64) -> "Tree":
        """Close the innermost open element and all its ancestors, the root too."""
        while current:
            current = self.close(current)
        self.close(0)
        return self

    def _grow(self, position: i64) -> None:
        """Make room for the rest of the source at the density so far. Doubling wastes too much."""
        check_nodes(self.size, self.max_nodes)
        expected = self.size * len(self.source) // max(position, i64(1)) * 21 // 20
        capacity = min(max(expected, self.size * 5 // 4), self.size * 8, self.max_nodes) + 16
        self._heads = _enlarged(self._heads, capacity)
        self._places = _enlarged(self._places, capacity)


def _kind(head: i64) -> i64:
    return (head & _LOW_HALF) >> _MARK_BITS


def _high(number: i64) -> i64:
    return number >> _HALF & _LOW_HALF


def _enlarged(numbers: vec[i64], capacity: i64) -> vec[i64]:
    larger = vec[i64]([0] * capacity)
    for index in range(len(numbers)):
        larger[index] = numbers[index]
    return larger


def _unpickle(source: bytes, encoding: str, tags: dict[int, str], records: bytes) -> Tree:
    tree = Tree(source, TagNames(), len(records) // _PICKLED.size)
    tree.encoding, tree.size = encoding, 0
    ids = {old: tree.names.add(name) for old, name in tags.items()}
    for marked_kind, start, end, parent in _PICKLED.iter_unpack(records):
        kind = marked_kind >> _MARK_BITS
        tree.add(ids.get(kind, kind), start, end, marked_kind & _MARKS, parent)
    return tree
