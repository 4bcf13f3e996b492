"""Evaluates boosted decision trees over a table of features."""

from math import exp
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u8

from ...parser.scanning import within
from .feature_table import TOP, FeatureTable

LOGIT: Final = 256  # leaves are whole numbers, in these parts of a logit
CERTAIN: Final = 1000  # a chance is a whole number up to this

# Most rows are plainly one thing or the other after a few trees, and need no more.
_SETTLED_BELOW: Final = -13 * LOGIT // 4
_SETTLED_ABOVE: Final = 3 * LOGIT
_TOGETHER: Final = 4  # trees walked side by side, so that no step waits for the one before

# A node is one integer: a leaf's value, a feature, the first child, and how far the threshold is
# below `TOP`. Adding a value above the threshold carries into the child, and so gives the second.
_VALUE_SHIFT: Final = 40
_FEATURE_SHIFT: Final = 32
_CHILD_SHIFT: Final = 8
_CHILD_MASK: Final = 0xFFFFFF


@final
class Forest:
    def __init__(self, weights: dict[str, Any]) -> None:
        """A tree is a leaf's value, or `[feature, threshold, tree if not above, tree if above]`."""
        features = {name: index for index, name in enumerate(weights["features"])}
        queue: list[Any] = weights["trees"] + [0] * (-len(weights["trees"]) % _TOGETHER)
        self._width: Final[i64] = len(features)
        self._depth: Final[i64] = weights["depth"]
        self._trees: Final[i64] = len(queue)
        nodes = vec[i64]()
        while len(nodes) < len(queue):  # so that tree n starts at node n, and siblings are adjacent
            tree = queue[len(nodes)]
            if isinstance(tree, int):  # a leaf leads to itself, so all paths are equally long
                nodes = append(nodes, tree << _VALUE_SHIFT | len(nodes) << _CHILD_SHIFT)
            else:
                threshold: int = tree[1]
                node = features[tree[0]] << _FEATURE_SHIFT | len(queue) << _CHILD_SHIFT
                nodes = append(nodes, node | TOP - threshold)
                queue += tree[2:]
        self._nodes: Final = nodes

    def chances(self, table: FeatureTable) -> vec[i64]:
        """By row."""
        cells, nodes = vec[u8](table.cells()), self._nodes
        if len(cells) != table.rows * self._width:
            raise RuntimeError("the model was trained on other features; train it again")
        scores = vec[i64]([0] * table.rows)
        open_rows = vec[i64](range(table.rows))
        for tree in range(0, self._trees, _TOGETHER):
            open_rows = _unsettled(open_rows, scores)
            if not len(open_rows):
                break
            for row in open_rows:
                start = row * self._width
                a, b, c, d = nodes[tree], nodes[tree + 1], nodes[tree + 2], nodes[tree + 3]
                for _level in range(self._depth):
                    a = nodes[_child(a, cells, start)]
                    b = nodes[_child(b, cells, start)]
                    c = nodes[_child(c, cells, start)]
                    d = nodes[_child(d, cells, start)]
                scores[row] += (a >> _VALUE_SHIFT) + (b >> _VALUE_SHIFT)
                scores[row] += (c >> _VALUE_SHIFT) + (d >> _VALUE_SHIFT)
        return vec[i64]([i64(CERTAIN / (1.0 + exp(-float(score) / LOGIT))) for score in scores])


def _unsettled(rows: vec[i64], scores: vec[i64]) -> vec[i64]:
    count: i64 = 0
    for row in rows:
        rows[count] = row
        count += 1 if within(scores[row], _SETTLED_BELOW, _SETTLED_ABOVE) else 0
    return rows if count == len(rows) else rows[:count]


def _child(node: i64, cells: vec[u8], row_start: i64) -> i64:
    column = row_start + (node >> _FEATURE_SHIFT & 0xFF)
    return node + i64(cells[column]) >> _CHILD_SHIFT & _CHILD_MASK
