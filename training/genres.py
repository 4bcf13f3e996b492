"""Learns from a page's words what sort of page it is, by multinomial logistic regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from example import Example, Floats, as_array
from lexicon import Keys, vocabulary_of, word_counts
from manuals import SOURCE as MANUALS
from scrapy_htmlplain.selection.model.forest import LOGIT
from scrapy_htmlplain.selection.model.genre import GENRES, PLACES, SPARE_WORDS, is_label
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage
from scrapy_htmlplain.selection.model.word_keys import word_of

_GENRE_OF_KIND = {"collection": "listing", "documentation": "manual"}
_FEWEST_SITES = 8
_MOST_WORDS = 2500  # more add little, and take time to load
_PLACE_SCALES = (1, 1, 2)  # the head has few words, and they say more
_MANUAL_WEIGHT = 0.15
_LEAST_SCALE = 0.25
_BIAS_SCALE = 0.1
_PENALTY = 0.03
_ITERATIONS = 40


def genre_of(example: Example) -> str:
    return "manual" if example.source == MANUALS else _GENRE_OF_KIND.get(example.kind, example.kind)


def _words_by_place(page: MeasuredPage) -> list[Keys]:
    names, text, head = (
        np.asarray(keys, dtype=np.uint64)
        for keys in (page.names.keys, page.wording.keys, page.landmarks.head_words)
    )
    are_labels = np.array([is_label(page, block) for block in range(page.blocks)], dtype=bool)
    labels = text[np.repeat(are_labels, np.diff(as_array(page.wording.starts)))]
    return [np.unique(keys) for keys in (names, labels, head)]


class PageWords:
    """Which words each page has, from which weights for any subset of the pages are fitted."""

    def __init__(self, examples: Sequence[Example]) -> None:
        sites = [example.site for example in examples]
        by_place = zip(*(_words_by_place(example.page) for example in examples), strict=True)
        self._words: list[tuple[str, str]] = []
        columns, scales = [], []
        for place, scale, pages in zip(PLACES, _PLACE_SCALES, by_place, strict=True):
            vocabulary = vocabulary_of(sites, pages, _FEWEST_SITES)
            starts = np.cumsum([0, *map(len, pages)])
            columns.append(word_counts(np.concatenate(pages), starts, vocabulary))
            self._words += [(place, word_of(int(key))) for key in vocabulary]
            scales += [scale] * len(vocabulary)
        self._has_word = sparse.hstack(columns, format="csr")
        self._scales = np.array(scales)[:, None]
        self._labels = np.array([[genre_of(e) == genre for genre in GENRES] for e in examples])
        self._weights = np.array([_MANUAL_WEIGHT if e.source == MANUALS else 1 for e in examples])

    def fit(self, is_chosen: Sequence[bool]) -> dict[str, Any]:
        """Once with all words, and again with those that matter most."""
        pages = np.flatnonzero(is_chosen)
        uses = self._weights[pages] @ self._has_word[pages]
        weights = self._fit(pages, np.arange(len(self._words)))[:-1]
        words = np.sort(np.argsort(-uses * weights.var(axis=1), kind="stable")[:_MOST_WORDS])
        *rows, bias = np.rint(self._fit(pages, words) * LOGIT).astype(int).tolist()
        model: dict[str, Any] = {"bias": bias} | {place: {} for place in PLACES}
        for number, row in zip(words, rows, strict=True):
            place, word = self._words[number]
            model[place][word] = row
        return model

    def _fit(self, pages: NDArray[np.intp], words: NDArray[np.intp]) -> Floats:
        """A row for each word, and a last one with the biases."""
        has_word, page_weights = self._has_word[pages][:, words], self._weights[pages, None]
        labels = self._labels[pages] * page_weights
        # A word that is much more common in one genre than in the others is penalised less there.
        inside, outside = has_word.T @ labels + 1, has_word.T @ (page_weights - labels) + 1
        ratios = np.log(inside / inside.sum(axis=0) / outside * outside.sum(axis=0))
        scales = (np.abs(ratios) + _LEAST_SCALE) * self._scales[words]
        scales = np.vstack([scales, np.full(len(GENRES), _BIAS_SCALE)])
        roots = np.sqrt(has_word.sum(axis=1) + SPARE_WORDS)[:, None]

        def loss(flat: Floats) -> tuple[float, Floats]:
            scaled = flat.reshape(scales.shape)
            w = scaled * scales
            logs = special.log_softmax(has_word @ w[:-1] / roots + w[-1], axis=1)
            errors = np.exp(logs) * page_weights - labels
            slopes = np.vstack([has_word.T @ (errors / roots), errors.sum(axis=0)]) * scales
            value = _PENALTY * (scaled[:-1] ** 2).sum() / 2 - (logs * labels).sum()
            slopes[:-1] += _PENALTY * scaled[:-1]
            return value, slopes.ravel()

        start, options = np.zeros(scales.size), {"maxiter": _ITERATIONS}
        best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
        return np.asarray(best.x.reshape(scales.shape) * scales)
