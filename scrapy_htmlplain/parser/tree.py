"""The parsed page: one flat array of nodes in document order, pointing into its UTF-8 source.

A node is an index. Node 0 is the root, and a node's descendants are the nodes from `node + 1` up
to `after(node)`, so every walk is a loop and depth costs nothing. Only this module knows the
layout of a record.
"""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from .tags import FIRST_TAG, TOP, TagNames

_KIND: Final = 0  # a node kind or a tag id
_START: Final = 1  # where the text, or an element's attributes, start in the source
_END: Final = 2  # where the text ends; for an element, its marks
_PARENT: Final = 3
_AFTER: Final = 4
_FIELDS: Final = 5

# Marks on an element, which spare readers from scanning its attributes.
HAS_ATTRIBUTES: Final = 1
STYLED: Final = 2  # has an attribute that can hide it or change its white space

# Offsets are 32-bit.
MAX_SOURCE_BYTES: Final = 1_000_000_000


def check_size(size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise ValueError(f"the page has {size:,} bytes; the limit is {MAX_SOURCE_BYTES:,}")


@final
class Tree:
    def __init__(self, source: bytes, names: TagNames, capacity: i64) -> None:
        self.source = source
        self.names: Final = names
        self.size: i64 = 1
        self._records = vec[i32]([0] * ((capacity + 1) * _FIELDS))
        self._records[_KIND] = TOP
        self._records[_AFTER] = 1

    def kind(self, node: i64) -> i64:
        return self._field(node, _KIND)

    def start(self, node: i64) -> i64:
        return self._field(node, _START)

    def end(self, node: i64) -> i64:
        return self._field(node, _END)

    def marks(self, element: i64) -> i64:
        return self.end(element)

    def parent(self, node: i64) -> i64:
        return self._field(node, _PARENT)

    def after(self, node: i64) -> i64:
        """The first node that is not inside this one."""
        return self._field(node, _AFTER)

    def is_element(self, node: i64) -> bool:
        return self.kind(node) >= FIRST_TAG

    def name(self, element: i64) -> str:
        """The lower-case name, with any namespace prefix that does not mean HTML."""
        return self.names.name(self.kind(element))

    def add(self, kind: i64, start: i64, end: i64, parent: i64) -> i64:
        """Append a node without children."""
        node = self.size
        at = node * _FIELDS
        if at >= len(self._records):
            self._grow()
        records = self._records
        records[at + _AFTER] = i32(node + 1)
        records[at + _KIND] = i32(kind)
        records[at + _START] = i32(start)
        records[at + _END] = i32(end)
        records[at + _PARENT] = i32(parent)
        self.size = node + 1
        return node

    def set_after(self, node: i64, after: i64) -> None:
        self._records[node * _FIELDS + _AFTER] = i32(after)

    def close(self, node: i64) -> i64:
        """Make all later nodes so far this node's descendants, and return its parent."""
        self.set_after(node, self.size)
        return self.parent(node)

    def _field(self, node: i64, field: i64) -> i64:
        at = node * _FIELDS + field  # a plain index lets mypyc skip reference counting
        return i64(self._records[at])

    def _grow(self) -> None:
        self._records = extend(self._records, self._records)
