"""Learns the weights of words by logistic regression."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from example import Example, Floats, as_array
from scrapy_htmlplain.selection.model.lexicon import UNIT, box_weights, text_weight
from scrapy_htmlplain.selection.model.word_keys import word_of

Weights = dict[str, dict[str, int]]
Keys = NDArray[np.uint64]

_TABLES = ("small_box", "large_box", "text")
_FEWEST_SITES_FOR_NAME, _FEWEST_SITES_FOR_TEXT = 6, 20  # a rarer word would describe single sites
_PENALTIES = (0.3, 0.3, 0.15)
_ITERATIONS = 35
_SMALLEST_WEIGHT = 8


class WordCounts:
    """The words of a set of pages, from which lexicons for any of its subsets are fitted."""

    def __init__(self, examples: Sequence[Example]) -> None:
        sites = [example.site for example in examples]
        names = vocabulary_of(sites, [e.page.names.keys for e in examples], _FEWEST_SITES_FOR_NAME)
        text = vocabulary_of(sites, [e.page.wording.keys for e in examples], _FEWEST_SITES_FOR_TEXT)
        self._vocabularies = (names, names, text)
        pages = [_block_words(example, names, text) for example in examples]
        self._words = sparse.vstack(pages, format="csr", dtype=np.float32)
        self._labels = np.concatenate([e.labels[e.weights > 0] for e in examples])
        self._weights = np.concatenate([e.weights[e.weights > 0] for e in examples])
        self._rows_each = [page.shape[0] for page in pages]

    def fit(self, is_chosen: Sequence[bool]) -> Weights:
        rows = np.repeat(is_chosen, self._rows_each)
        words, labels, weights = self._words[rows], self._labels[rows], self._weights[rows]
        sizes = [len(vocabulary) for vocabulary in self._vocabularies]
        penalties = np.append(np.repeat(_PENALTIES, sizes), 0)  # the last is the intercept's
        # Scaling each weight by its curvature lets the search end in a third of the steps.
        curvature = np.append(words.power(2).T @ weights, weights.sum()) / 10 + penalties
        scales = curvature**-0.5

        def loss(scaled: Floats) -> tuple[float, Floats]:
            w = scaled * scales
            scores = words @ w[:-1].astype(np.float32) + w[-1]
            errors = (special.expit(scores) - labels) * weights
            value = weights @ (np.logaddexp(0, scores) - labels * scores) + penalties @ w**2 / 2
            slopes = np.append(words.T @ errors.astype(np.float32), errors.sum())
            return value, (slopes + penalties * w) * scales

        options = {"maxiter": _ITERATIONS}
        best = optimize.minimize(loss, 0 * scales, jac=True, method="L-BFGS-B", options=options)
        parts = np.split(np.rint(best.x * scales * UNIT)[:-1], np.cumsum(sizes)[:-1])
        return {
            table: {word_of(int(key)): int(weight) for key, weight in zip(keys, part, strict=True)}
            for table, keys, part in zip(_TABLES, self._vocabularies, parts, strict=True)
        }


def mean_lexicon(lexicons: Sequence[Weights]) -> Weights:
    mean = {}
    for table in _TABLES:
        sums: Counter[str] = Counter()
        for lexicon in lexicons:
            sums.update(lexicon[table])
        weights = {word: round(sums[word] / len(lexicons)) for word in sorted(sums)}
        mean[table] = {word: n for word, n in weights.items() if abs(n) >= _SMALLEST_WEIGHT}
    return mean


def vocabulary_of(sites: Sequence[str], words: Sequence[object], fewest_sites: int) -> Keys:
    by_site: dict[str, list[Keys]] = {}
    for site, keys in zip(sites, words, strict=True):
        by_site.setdefault(site, []).append(np.asarray(keys, dtype=np.uint64))
    each_once = [np.unique(np.concatenate(pages)) for pages in by_site.values()]
    keys, counts = np.unique(np.concatenate(each_once), return_counts=True)
    return np.asarray(keys[counts >= fewest_sites])


def word_counts(words: object, starts: object, vocabulary: Keys) -> sparse.csr_array:
    """A row for each span of words, a column for each word of the vocabulary."""
    keys, rows = np.asarray(words, dtype=np.uint64), np.array(starts)
    columns = np.minimum(np.searchsorted(vocabulary, keys), len(vocabulary) - 1)
    known = (vocabulary[columns] == keys).astype(float)
    counts = sparse.csr_array((known, columns, rows), shape=(len(rows) - 1, len(vocabulary)))
    counts.eliminate_zeros()
    return counts


def _block_words(example: Example, names: Keys, text: Keys) -> sparse.csr_array:
    """For each block that has weight, the weighted words of its boxes' names and of its text."""
    page, blocks = example.page, np.flatnonzero(example.weights)
    parents = list(page.parts.box_parent)
    boxes, starts = [], [0]
    for box in as_array(page.parts.box)[blocks].tolist():
        while box:
            boxes.append(box)
            box = parents[box]
        starts.append(len(boxes))
    small, large = np.array([box_weights(page, box) for box in boxes]).reshape(-1, 2).T
    in_names = word_counts(page.names.keys, page.names.starts, names)[as_array(page.names.name)]
    shape = (len(blocks), page.parts.boxes)
    by_size = [sparse.csr_array((w, boxes, starts), shape=shape) @ in_names for w in (small, large)]
    scale = np.array([text_weight(page, block) for block in blocks.tolist()])
    in_text = word_counts(page.wording.keys, page.wording.starts, text)[blocks] * scale[:, None]
    return sparse.csr_array(sparse.hstack([*by_size, sparse.csr_array(in_text)], format="csr"))
