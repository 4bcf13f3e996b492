"""Reads folders of pages with references: whole texts, or passages to keep and to drop."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from example import Example, Floats, as_array, block_texts, measured
from labels import matched_words
from scoring import has_whole_text, kind_of, score, site_of, squeezed, words
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage

# Many references stop partway through a long page, which the model should not learn to do.
_CUT_OFF_WEIGHT = 0.2
_CUT_OFF_SHARE = 0.2
_MOST_PAGE_WEIGHT = 4
_PASSAGE_WEIGHT = 0.08
_MOST_PASSAGE_BLOCKS = 3  # a passage that stands in more says little about any of them


def read_folder(folder: Path) -> list[Example]:
    paths = sorted(folder.glob("html/*.html"))
    if not paths:
        raise SystemExit(f"{folder} has no html/*.html")
    return [read_page(path) for path in paths]


def read_page(path: Path) -> Example:
    folder = path.parents[1]
    truth = json.loads((folder / "ground-truth" / f"{path.stem}.json").read_bytes())
    known = truth["ground_truth"]
    page = measured(parse_tree(path.read_bytes()))
    is_complete = has_whole_text(truth)
    if is_complete:
        labels, weights = _from_reference(page, known.get("main_content") or "")
    else:
        labels, weights = _from_passages(page, known)
    site = site_of(truth.get("url") or "") or path.stem
    kind, judge = kind_of(truth), partial(score, truth)
    return Example(folder.name, path.stem, site, kind, page, labels, weights, judge, is_complete)


def _from_reference(page: MeasuredPage, reference: str) -> tuple[Floats, Floats]:
    blocks = [words(text, split_han=True) for text in block_texts(page)]
    sizes = np.array([len(block) for block in blocks], dtype=float)
    matched = np.array(matched_words(blocks, reference), dtype=float)
    wanted = len(words(reference, split_han=True))
    # A page teaches only as much as its reference can be found in it.
    weights = sizes / (wanted + 100) * matched.sum() / (wanted + 1)
    labels = matched / np.maximum(sizes, 1)
    weights[_cut_off(page, labels, matched)] *= _CUT_OFF_WEIGHT
    return labels, weights / max(1, weights.sum() / _MOST_PAGE_WEIGHT)


def _cut_off(page: MeasuredPage, labels: Floats, matched: Floats) -> NDArray[np.bool_]:
    """Blocks left out though they are marked up like much of the reference."""
    templates = as_array(page.template)
    by_template = np.bincount(templates, matched, page.blocks)
    return np.asarray((labels < 0.5) & (by_template[templates] > _CUT_OFF_SHARE * matched.sum()))


def _from_passages(page: MeasuredPage, known: dict[str, Any]) -> tuple[Floats, Floats]:
    texts = [squeezed(text) for text in block_texts(page)]
    labels, weights = np.zeros(page.blocks), np.zeros(page.blocks)
    for label, key in enumerate(("without", "with")):
        for passage in map(squeezed, known[key]):
            found = [block for block, text in enumerate(texts) if passage in text]
            if len(found) == 1 or (not label and len(found) <= _MOST_PASSAGE_BLOCKS):
                labels[found], weights[found] = label, _PASSAGE_WEIGHT
    return labels, weights
