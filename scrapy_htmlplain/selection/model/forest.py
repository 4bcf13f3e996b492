"""Evaluates boosted decision trees over a page's columns."""

from math import exp
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ...parser.scanning import within
from .columns import TOP

LOGIT: Final = 1024  # leaves are whole numbers, in these parts of a logit
DEPTH: Final = 7

# Most blocks are plainly menus, or plainly content, after a few trees and need no more.
_CHECK_EVERY: Final = 32
_MARGIN: Final = 3 * LOGIT // 2
_LOWEST_THRESHOLD: Final = -3 * LOGIT // 2
_HIGHEST_THRESHOLD: Final = LOGIT // 4
_TOGETHER: Final = 4  # trees walked side by side, so that no step waits for the one before

# A node is one integer: its first child, its column and its threshold.
_CHILD_SHIFT: Final = 16
_COLUMN_SHIFT: Final = 8


@final
class Forest:
    def __init__(self, trees: list[Any]) -> None:
        """A tree is a leaf's value, or `[column, threshold, tree if not above, tree if above]`."""
        self._columns: Final[dict[str, int]] = {}
        trees = trees + [0] * (-len(trees) % _TOGETHER)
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
        nodes, values = self._nodes, self._values
        scores = vec[i64]([0] * count)
        blocks = vec[i64](range(count))
        for tree in range(0, self._trees, _TOGETHER):
            if tree and tree % _CHECK_EVERY == 0:
                margin = _MARGIN * _CHECK_EVERY // tree  # later trees change a score less
                low, high = _LOWEST_THRESHOLD - margin, _HIGHEST_THRESHOLD + margin
                blocks = vec[i64]([n for n in blocks if within(scores[n], low, high)])
            for block in blocks:
                a, b, c, d = tree, tree + 1, tree + 2, tree + 3
                for _level in range(i64(DEPTH)):
                    a = _child(nodes[a], table, count, block)
                    b = _child(nodes[b], table, count, block)
                    c = _child(nodes[c], table, count, block)
                    d = _child(nodes[d], table, count, block)
                scores[block] += values[a] + values[b] + values[c] + values[d]
        return vec[float]([1.0 / (1.0 + exp(-float(score) / LOGIT)) for score in scores])


def _child(node: i64, table: bytes, count: i64, block: i64) -> i64:
    value: i64 = table[(node >> _COLUMN_SHIFT & 0xFF) * count + block]
    is_above = ((node & 0xFF) - value) >> 63 & 1  # a branch here would be mispredicted
    return (node >> _CHILD_SHIFT) + is_above
