"""Evaluates boosted decision trees over a page's columns."""

from math import exp
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from .columns import TOP

LOGIT: Final = 1024  # leaves are whole numbers, in these parts of a logit
DEPTH: Final = 7

# Half of a page's blocks are plainly menus after a few trees, and need no more.
_FIRST_TREES: Final = 40
_HOPELESS: Final = -7 * LOGIT // 2

# A node is one integer: its first child, its column and its threshold.
_CHILD_SHIFT: Final = 16
_COLUMN_SHIFT: Final = 8


@final
class Forest:
    def __init__(self, trees: list[Any]) -> None:
        """A tree is a leaf's value, or `[column, threshold, tree if not above, tree if above]`."""
        self._columns: Final[dict[str, int]] = {}
        self._trees: Final[i64] = len(trees)
        nodes, values = vec[i64](), vec[i64]()
        queue = list(trees)  # so that tree n starts at node n, and siblings are adjacent
        while len(nodes) < len(queue):
            tree = queue[len(nodes)]
            if isinstance(tree, int):  # a leaf leads to itself, so all paths are equally long
                nodes = append(nodes, len(nodes) << _CHILD_SHIFT | TOP)
                values = append(values, tree)
            else:
                column = self._columns.setdefault(tree[0], len(self._columns))
                threshold: int = tree[1]
                node = len(queue) << _CHILD_SHIFT | column << _COLUMN_SHIFT | threshold
                nodes, values = append(nodes, node), append(values, 0)
                queue += tree[2:]
        self._nodes: Final = nodes
        self._values: Final = values

    def chances(self, columns: dict[str, bytes], count: i64) -> vec[float]:
        """Each block's probability of being main content."""
        table = b"".join([columns[name] for name in self._columns])
        scores = vec[i64]([0] * count)
        blocks = vec[i64]([block for block in range(count)])  # noqa: C416 (this form is native)
        for tree in range(self._trees):
            if tree == _FIRST_TREES:
                blocks = vec[i64]([block for block in blocks if scores[block] > _HOPELESS])
            self._add_tree(tree, table, blocks, scores)
        return vec[float]([1.0 / (1.0 + exp(-float(score) / LOGIT)) for score in scores])

    def _add_tree(self, tree: i64, table: bytes, blocks: vec[i64], scores: vec[i64]) -> None:
        """Level by level: blocks don't wait for each other, and nothing branches on their values."""
        nodes, values = self._nodes, self._values
        count: i64 = len(scores)
        places = vec[i64]([tree] * len(blocks))
        for _level in range(i64(DEPTH)):
            for index in range(i64(len(blocks))):
                node = nodes[places[index]]
                value: i64 = table[(node >> _COLUMN_SHIFT & 0xFF) * count + blocks[index]]
                places[index] = (node >> _CHILD_SHIFT) + ((node & 0xFF) - value >> 63 & 1)
        for index in range(i64(len(blocks))):
            scores[blocks[index]] += values[places[index]]
