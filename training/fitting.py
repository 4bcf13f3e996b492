"""Fits a whole model, step by step as `Scorer.judge` runs it.

Each step learns from what the steps before it say about sites that they have not seen, so that it
trusts them as far as they deserve.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from boosting import Rows, Shape, fit_forest, rows_of
from example import Example, Floats, as_array
from genres import PageWords
from lexicon import WordCounts, mean_lexicon
from manuals import SOURCE as MANUALS
from posts import group_labels
from scrapy_htmlplain.selection.model.block_features import BlockFeatures
from scrapy_htmlplain.selection.model.feature_table import FeatureTable
from scrapy_htmlplain.selection.model.forest import CERTAIN, Forest
from scrapy_htmlplain.selection.model.genre import GenreWords
from scrapy_htmlplain.selection.model.lexicon import Lexicon
from scrapy_htmlplain.selection.model.post_features import PostFeatures
from scrapy_htmlplain.selection.model.pruning_features import PruningFeatures
from scrapy_htmlplain.selection.model.region import Region
from scrapy_htmlplain.selection.model.region_features import RegionFeatures
from scrapy_htmlplain.selection.model.thread import Thread

FIRST_LOOK = Shape(32, 6, 0.22, 0.5, lightest_leaf=0.3, penalty=2, random_splits=False)
POSTS = Shape(200, 6, 0.07, 0.15, lightest_leaf=0.2, penalty=1, random_splits=False)
DISCUSSION = Shape(80, 4, 0.12, 0.3, lightest_leaf=0.5, penalty=1)
REGION = Shape(88, 6, 0.09, 0.35, lightest_leaf=0.5, penalty=3)
MANUAL = Shape(100, 4, 0.1, 0.25, lightest_leaf=1, penalty=3)
CLOSE_LOOK = Shape(160, 7, 0.09, 0.22, lightest_leaf=0.1, penalty=1, random_splits=False)

_FOLDS = 5
# A page of the small sets counts for more, and one of a manual's many for less.
_SOURCE_WEIGHTS = {"news": 2.0, "mixed": 3.0, MANUALS: 0.5, "forums": 0.5}
_KIND_WEIGHTS = {"collection": 1.7, "listing": 1.7, "product": 1.5, "service": 1.3}
# Blocks lighter than this, mostly menu entries, are sampled in proportion to their weight.
_FULL_WEIGHT, _FULL_WEIGHT_CLOSE = 0.03, 0.008
# In judging a region, furniture costs less than lost content, as it can still be pruned.
_FURNITURE_COST = 0.6
_MANUAL_LOSS_COST = 5
_LEAST_POSTS_CHANCE = 0.05
_SHARPNESS = 12  # a region with 95% of the best one's score gets half its label


def fold_of(example: Example, folds: int, salt: str = "") -> int:
    return zlib.crc32(f"{salt}{example.site}".encode()) % folds


def fit(examples: Sequence[Example]) -> dict[str, Any]:
    examples = [
        example for example in examples if example.page.total_size and example.weights.any()
    ]
    folds = [fold_of(example, _FOLDS, "steps") for example in examples]
    sampled = [_sampled(example, _FULL_WEIGHT) for example in examples]
    counts = WordCounts(sampled)
    weights = [counts.fit([other != fold for other in folds]) for fold in range(_FOLDS)]
    model: dict[str, Any] = {"lexicon": mean_lexicon(weights)}

    genres, model["genres"] = _fit_genres([example for example in examples if example.judge])

    def step(name: str, shape: Shape, tables: list[FeatureTable], rows: list[Rows]) -> list[Any]:
        model[name] = fit_forest(rows, shape)
        return unseen_chances(shape, tables, rows, folds)

    lexicons = list(map(Lexicon, weights, map(GenreWords, genres)))
    by_block = [BlockFeatures(e.page, lexicons[n]) for e, n in zip(examples, folds, strict=True)]
    tables = [features.fill(FeatureTable(True)) for features in by_block]
    rows = list(map(_first_rows, sampled, by_block, tables))
    looks = map(BlockFeatures.first_chances, by_block, step("first_look", FIRST_LOOK, tables, rows))
    by_post = list(map(PostFeatures, by_block, looks))

    tables = [features.fill(FeatureTable(True)) for features in by_post]
    groups = list(map(group_labels, examples, by_post))
    rows = [rows_of(t, *labelled) for t, labelled in zip(tables, groups, strict=True)]
    as_posts = step("posts", POSTS, tables, rows)
    rows = list(map(_discussion_rows, examples, tables, as_posts))
    threads = map(Thread, by_post, as_posts, step("discussion", DISCUSSION, tables, rows))
    by_region = list(map(RegionFeatures, by_post, threads))

    tables = [features.fill(FeatureTable(True)) for features in by_region]
    rows = list(map(_region_rows, examples, by_region, tables))
    regions = list(map(Region, by_region, step("region", REGION, tables, rows)))

    tables = [
        features.fill_make_up(FeatureTable(True), region.box)
        for features, region in zip(by_region, regions, strict=True)
    ]
    rows = list(map(_manual_rows, examples, tables))
    manual_chances = [chances[0] for chances in step("manual", MANUAL, tables, rows)]

    close = map(PruningFeatures, by_region, regions, manual_chances)
    model["close_look"] = fit_forest(list(map(_close_rows, examples, close)), CLOSE_LOOK)
    return model


def _fit_genres(pages: Sequence[Example]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The weights without each fold of some real pages, and with all of them."""
    words, folds = PageWords(pages), [fold_of(example, _FOLDS, "steps") for example in pages]
    without = [words.fit([other != fold for other in folds]) for fold in range(_FOLDS)]
    return without, words.fit([True] * len(pages))


def unseen_chances(
    shape: Shape, tables: list[FeatureTable], rows: list[Rows], folds: list[int]
) -> list[Any]:
    """Each page's chances, from a forest that has not seen its site."""
    forests = [
        Forest(fit_forest([r for r, other in zip(rows, folds, strict=True) if other != n], shape))
        for n in range(_FOLDS)
    ]
    return [forests[fold].chances(table) for table, fold in zip(tables, folds, strict=True)]


def _page_weight(example: Example) -> float:
    return _SOURCE_WEIGHTS.get(example.source, 1.0) * _KIND_WEIGHTS.get(example.kind, 1.0)


def _sampled(example: Example, full_weight: float) -> Example:
    weights = example.weights * _page_weight(example)
    lots = np.random.default_rng(example.page.total_size).random(len(weights))
    is_drawn = lots * full_weight < weights
    return replace(example, weights=np.maximum(weights, full_weight) * is_drawn)


def _first_rows(sampled: Example, features: BlockFeatures, table: FeatureTable) -> Rows:
    blocks = as_array(features.blocks)
    return rows_of(table, sampled.labels[blocks], sampled.weights[blocks])


def _region_rows(example: Example, features: RegionFeatures, table: FeatureTable) -> Rows:
    parts, boxes = example.page.parts, as_array(features.candidates)
    first, end = as_array(parts.box_first)[boxes], as_array(parts.box_end)[boxes]

    def in_boxes(by_block: Floats) -> Floats:
        totals = np.append(0, np.cumsum(by_block))
        return np.asarray(np.maximum(totals[end] - totals[first], 0))

    content = example.weights * example.labels
    found, furniture = in_boxes(content), in_boxes(example.weights - content)
    lost = (content.sum() - found) * (_MANUAL_LOSS_COST if example.source == MANUALS else 1)
    scores = 2 * found / (2 * found + lost + _FURNITURE_COST * furniture + 1e-9)
    weight = _page_weight(example) * min(content.sum(), 1) * example.is_complete
    labels = (scores / (scores.max() + 1e-9)) ** _SHARPNESS
    return rows_of(table, labels, np.full(len(boxes), weight))


def _discussion_rows(example: Example, table: FeatureTable, as_posts: object) -> Rows:
    """Only the groups that could be taken for posts matter."""
    weights = as_array(as_posts) / CERTAIN
    labels = np.full(len(weights), float(example.kind == "forum"))
    return rows_of(table, labels, weights * (weights > _LEAST_POSTS_CHANCE))


def _manual_rows(example: Example, table: FeatureTable) -> Rows:
    is_manual = example.source == MANUALS or example.kind == "documentation"
    return rows_of(table, np.array([float(is_manual)]), np.array([_page_weight(example)]))


def _close_rows(example: Example, features: PruningFeatures) -> Rows:
    blocks, weights = as_array(features.blocks), _sampled(example, _FULL_WEIGHT_CLOSE).weights
    return rows_of(features.fill(FeatureTable(True)), example.labels[blocks], weights[blocks])
