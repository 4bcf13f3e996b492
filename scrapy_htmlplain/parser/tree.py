"""The parsed page: one flat array of nodes in document order, pointing into its UTF-8 source.

A node is an index. Node 0 is the root, and a node's descendants are the nodes from `node + 1` up
to `after(node)`, so every walk is a loop and depth costs nothing. Only this module knows the
layout of a record.
"""

from typing import Final, final

from librt.strings import BytesWriter, read_i32_le, write_i32_le
from librt.vecs import vec
from mypy_extensions import i32, i64

from .limits import MAX_SOURCE_BYTES, check_nodes
from .tags import FIRST_TAG, TOP, TagNames

_KIND: Final = 0  # a node kind or a tag id, above an element's marks
_START: Final = 1  # where a leaf's text, or an element's attributes, start in the source
_END: Final = 2  # where a leaf's text ends, or the node after an element
_PARENT: Final = 3
_FIELDS: Final = 4
_MARK_BITS: Final = 4
_MARKS: Final = 15

# Marks on an element, which spare readers from scanning its attributes.
HAS_ATTRIBUTES: Final = 1
STYLED: Final = 2  # has an attribute that can change how it is shown
NAMED: Final = 4  # may have an `id` or a `name`
CONVENTIONAL: Final = 8  # may have a class or a type that `conventions` knows


@final
class Tree:
    def __init__(self, source: bytes, names: TagNames, capacity: i64) -> None:
        self.source = source
        self.names: Final = names
        self.encoding = "utf-8"  # the one that the page came in, which its links' queries use
        self.max_nodes: i64 = MAX_SOURCE_BYTES
        self.size: i64 = 0
        self._records = vec[i32]([0] * ((capacity + 1) * _FIELDS))
        self.add_element(TOP, 0, 0, 0)

    def __reduce__(self) -> tuple[object, ...]:
        """Tag ids differ between releases, so a pickle holds the names that they stand for."""
        records = BytesWriter()
        for at in range(self.size * _FIELDS):
            write_i32_le(records, self._records[at])
        kinds = {self.kind(node) for node in range(self.size) if self.is_element(node)}
        tags = {kind: self.names.name(kind) for kind in sorted(kinds)}
        return _unpickle, (self.source, self.encoding, tags, records.getvalue())

    def kind(self, node: i64) -> i64:
        return self._field(node, _KIND) >> _MARK_BITS

    def start(self, node: i64) -> i64:
        return self._field(node, _START)

    def end(self, leaf: i64) -> i64:
        return self._field(leaf, _END)

    def marks(self, node: i64) -> i64:
        return self._field(node, _KIND) & _MARKS

    def parent(self, node: i64) -> i64:
        return self._field(node, _PARENT)

    def after(self, node: i64) -> i64:
        """The first node that is not inside this one."""
        return self._field(node, _END) if self.kind(node) >= TOP else node + 1

    def is_element(self, node: i64) -> bool:
        return self.kind(node) >= FIRST_TAG

    def name(self, element: i64) -> str:
        """The lower-case name, with any namespace prefix that does not mean HTML."""
        return self.names.name(self.kind(element))

    def add_leaf(self, kind: i64, start: i64, end: i64, parent: i64) -> i64:
        return self._add(kind << _MARK_BITS, start, end, parent)

    def add_element(self, tag: i64, attributes: i64, marks: i64, parent: i64) -> i64:
        """Append an element, which is empty until it is closed."""
        return self._add(tag << _MARK_BITS | marks, attributes, self.size + 1, parent)

    def set_after(self, element: i64, after: i64) -> None:
        self._records[element * _FIELDS + _END] = i32(after)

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

    def _add(self, kind: i64, start: i64, end: i64, parent: i64) -> i64:
        node = self.size
        at = node * _FIELDS
        if at >= len(self._records):
            self._grow(start)
        records = self._records
        records[at + _KIND] = i32(kind)
        records[at + _START] = i32(start)
        records[at + _END] = i32(end)
        records[at + _PARENT] = i32(parent)
        self.size = node + 1
        return node

    def _field(self, node: i64, field: i64) -> i64:
        at = node * _FIELDS + field  # a plain index lets mypyc skip reference counting
        return i64(self._records[at])

    def _grow(self, position: i64) -> None:
        """Make room for the rest of the source at the density so far. Doubling wastes too much."""
        check_nodes(self.size, self.max_nodes)
        expected = self.size * len(self.source) // max(position, i64(1)) * 21 // 20
        capacity = min(max(expected, self.size * 5 // 4), self.size * 8, self.max_nodes) + 16
        records = vec[i32]([0] * (capacity * _FIELDS))
        for at in range(self.size * _FIELDS):
            records[at] = self._records[at]
        self._records = records


def _unpickle(source: bytes, encoding: str, tags: dict[int, str], records: bytes) -> Tree:
    size: i64 = len(records) // (4 * _FIELDS)
    tree = Tree(source, TagNames(), size)
    tree.encoding, tree.size = encoding, size
    ids = {old: tree.names.add(name) for old, name in tags.items()}
    for at in range(size * _FIELDS):
        value = i64(read_i32_le(records, 4 * at))
        if at % _FIELDS == _KIND and value >> _MARK_BITS >= FIRST_TAG:
            value = ids[value >> _MARK_BITS] << _MARK_BITS | value & _MARKS
        tree._records[at] = i32(value)
    return tree
