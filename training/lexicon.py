"""Learns the weights of words by logistic regression."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import optimize, sparse, special

from corpus import Example, Floats
from scrapy_htmlplain.selection.model.features import box_weights, text_weight
from scrapy_htmlplain.selection.model.words import word_of

Weights = dict[str, dict[str, int]]

TABLES = ("small_box", "large_box", "text")
_FEWEST_SITES = {"names": 6, "text": 20}  # a rarer word would describe single sites
_PENALTIES = (0.4, 0.4, 0.2)
_UNIT = 256
_SMALLEST_WEIGHT = 4


class WordCounts:
    """The words of a set of pages, from which lexicons for any of its subsets are fitted."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        names = _vocabulary(examples, [e.page.names.words for e in examples], "names")
        text = _vocabulary(examples, [e.page.wording.words for e in examples], "text")
        self._vocabularies = (names, names, text)
        self._pages = [_page_matrices(example, names, text) for example in examples]

    def fit(self, chosen: Sequence[int]) -> Weights:
        paths = sparse.block_diag([self._pages[n][0] for n in chosen], format="csr")
        names = sparse.vstack([self._pages[n][1] for n in chosen], format="csr")
        text = sparse.vstack([self._pages[n][2] for n in chosen], format="csr")
        labels = np.concatenate([self._examples[n].labels for n in chosen])
        weights = np.concatenate([self._examples[n].weights for n in chosen])
        sizes = [len(vocabulary) for vocabulary in self._vocabularies]
        penalties = np.append(np.repeat(_PENALTIES, sizes), 0)  # the last is the intercept's
        split = names.shape[1]

        def loss(w: Floats) -> tuple[float, Floats]:
            scores = paths @ (names @ w[:split]) + text @ w[split:-1] + w[-1]
            errors = (special.expit(scores) - labels) * weights
            value = weights @ (np.logaddexp(0, scores) - labels * scores) + penalties @ w**2 / 2
            slopes = np.concatenate([names.T @ (paths.T @ errors), text.T @ errors, [errors.sum()]])
            return value, slopes + penalties * w

        start = np.zeros(len(penalties))
        best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
        parts = np.split(np.rint(best.x[:-1] * _UNIT).astype(int), np.cumsum(sizes)[:-1])
        return {
            table: {
                word_of(int(key)): int(weight)
                for key, weight in zip(vocabulary, part, strict=True)
                if abs(weight) >= _SMALLEST_WEIGHT
            }
            for table, vocabulary, part in zip(TABLES, self._vocabularies, parts, strict=True)
        }


def _vocabulary(examples: Sequence[Example], words: Sequence[object], kind: str) -> np.ndarray:
    by_site: dict[str, set[int]] = {}
    for example, keys in zip(examples, words, strict=True):
        by_site.setdefault(example.site, set()).update(np.asarray(keys).tolist())
    sites = Counter(key for keys in by_site.values() for key in keys)
    return np.array(sorted(key for key, count in sites.items() if count >= _FEWEST_SITES[kind]))


def _counts(words: object, starts: object, vocabulary: np.ndarray) -> sparse.csr_array:
    """A row for each span of words, a column for each word of the vocabulary."""
    keys = np.asarray(words)
    columns = np.minimum(np.searchsorted(vocabulary, keys), len(vocabulary) - 1)
    known = (vocabulary[columns] == keys).astype(float)
    rows = np.array(starts)
    counts = sparse.csr_array((known, columns, rows), shape=(len(rows) - 1, len(vocabulary)))
    counts.eliminate_zeros()
    return counts


def _page_matrices(
    example: Example, names: np.ndarray, text: np.ndarray
) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]:
    """Each block's boxes, each box's weighted words, and each block's weighted words."""
    page = example.page
    parents = list(page.blocks.box_parent)
    boxes, starts = [], [0]
    for box in page.blocks.leaf:
        while box:
            boxes.append(box)
            box = parents[box]
        starts.append(len(boxes))
    paths = sparse.csr_array((np.ones(len(boxes)), boxes, starts), shape=(page.count, page.boxes))
    in_names = _counts(page.names.words, page.names.starts, names)
    small, large = np.array([box_weights(page, box) for box in range(page.boxes)]).T
    by_size = sparse.hstack([in_names * small[:, None], in_names * large[:, None]], format="csr")
    in_text = _counts(page.wording.words, page.wording.word_starts, text)
    scale = np.array([text_weight(page, block) for block in range(page.count)])
    return paths, by_size, sparse.csr_array(in_text * scale[:, None])
