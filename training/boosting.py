"""Fits boosted trees with LightGBM, and writes them in the form that `Forest` reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from example import Floats
from scrapy_htmlplain.selection.model.feature_table import FeatureTable
from scrapy_htmlplain.selection.model.forest import LOGIT

_SHARED = {
    "objective": "cross_entropy",
    "max_bin": 31,
    "min_data_in_leaf": 5,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class Shape:
    """How a forest is grown. Weights are in pages, as a page's content weighs about 1."""

    trees: int
    depth: int
    learning_rate: float
    feature_fraction: float
    lightest_leaf: float
    penalty: float
    #: With a thousand sites the risk is learning sites by heart. Random splits lessen it.
    random_splits: bool = True


@dataclass
class Rows:
    """One page's part of a forest's training data."""

    names: list[str]
    cells: NDArray[np.uint8]
    labels: Floats
    weights: Floats


def rows_of(table: FeatureTable, labels: Floats, weights: Floats) -> Rows:
    """Rows that weigh nothing are left out."""
    cells = np.frombuffer(table.cells(), dtype=np.uint8).reshape(table.rows, len(table.names))
    counted = weights > 0
    return Rows(table.names, cells[counted], labels[counted], weights[counted])


def fit_forest(pages: Sequence[Rows], shape: Shape) -> dict[str, Any]:
    pages = [rows for rows in pages if len(rows.labels)]
    names = pages[0].names
    data = lightgbm.Dataset(
        np.concatenate([rows.cells for rows in pages]).astype(np.float32),
        np.concatenate([rows.labels for rows in pages]),
        weight=np.concatenate([rows.weights for rows in pages]),
    )
    parameters = {
        "max_depth": shape.depth,
        "num_leaves": 2**shape.depth * 5 // 8,
        "learning_rate": shape.learning_rate,
        "feature_fraction": shape.feature_fraction,
        "min_sum_hessian_in_leaf": shape.lightest_leaf,
        "lambda_l2": shape.penalty,
        "extra_trees": shape.random_splits,
    }
    model = lightgbm.train(_SHARED | parameters, data, shape.trees).dump_model()
    trees = [_tree(tree["tree_structure"], names) for tree in model["tree_info"]]
    return {"features": names, "depth": shape.depth, "trees": trees}


def _tree(node: dict[str, Any], names: list[str]) -> Any:
    if "leaf_value" in node:
        return round(node["leaf_value"] * LOGIT)
    children = [_tree(node[side], names) for side in ("left_child", "right_child")]
    return [names[node["split_feature"]], int(node["threshold"]), *children]
