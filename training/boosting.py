"""Fits boosted trees with LightGBM, and writes them in the form that `Forest` reads."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np

from corpus import Example
from scrapy_htmlplain.selection.model.features import Columns
from scrapy_htmlplain.selection.model.forest import DEPTH, LOGIT

TREES = 320
# Blocks lighter than this, mostly menu entries, are sampled in proportion to their weight.
_FULL_WEIGHT = 0.008
_PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.065,
    "max_depth": DEPTH,
    "num_leaves": 80,
    # With a thousand sites the risk is learning sites by heart. Random splits lessen it.
    "extra_trees": True,
    "feature_fraction": 0.25,
    "min_sum_hessian_in_leaf": 3,
    "lambda_l2": 40,
    "max_bin": 32,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def fit_trees(examples: Sequence[Example], tables: Sequence[Columns]) -> list[Any]:
    names = list(tables[0])
    rows = np.concatenate([_rows(table, names) for table in tables])
    labels = np.concatenate([example.labels for example in examples])
    weights = np.concatenate([example.weights for example in examples]) / _FULL_WEIGHT
    sampled = np.random.default_rng(0).random(len(weights)) < weights
    data = lightgbm.Dataset(rows[sampled], labels[sampled], weight=np.maximum(weights[sampled], 1))
    model = lightgbm.train(_PARAMETERS, data, TREES).dump_model()
    return [_tree(tree["tree_structure"], names) for tree in model["tree_info"]]


def _rows(table: Columns, names: list[str]) -> np.ndarray:
    joined = b"".join(table[name] for name in names)
    return np.frombuffer(joined, dtype=np.uint8).reshape(len(names), -1).T


def _tree(node: dict[str, Any], names: list[str]) -> Any:
    if "leaf_value" in node:
        return round(node["leaf_value"] * LOGIT)
    children = [_tree(node[side], names) for side in ("left_child", "right_child")]
    return [names[node["split_feature"]], int(node["threshold"]), *children]
