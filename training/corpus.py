"""Reads folders of pages with references: whole texts, or passages to keep and to drop."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from example import Example, Floats, as_array, block_texts, measured
from labels import matched_words
from posts import post_labels
from scoring import (
    has_whole_text,
    kind_of,
    score,
    score_product,
    score_thread,
    site_of,
    squeezed,
    words,
)
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage

# Many references stop partway through a long page, which the model should not learn to do.
_CUT_OFF_WEIGHT = 0.2
_CUT_OFF_SHARE = 0.2
_MOST_PAGE_WEIGHT = 4
_PASSAGE_WEIGHT = 0.08
_MOST_PASSAGE_BLOCKS = 3  # a passage that stands in more says little about any of them


def read_folder(folder: Path) -> list[Example]:
    examples = [read_page(path) for path in sorted(folder.glob("html/*.html"))]
    examples += [read_record(path) for path in sorted(folder.glob("*.json"))]
    if not examples:
        raise SystemExit(f"{folder} has neither html/*.html nor *.json")
    return examples


def read_record(path: Path) -> Example:
    """A page's `html` and `url`, with a thread's `posts` or a product's `prices`."""
    truth = json.loads(path.read_bytes())
    page = measured(parse_tree(truth.pop("html").encode(errors="replace")))
    names = path.parent.name, path.stem, site_of(truth["url"])
    if "posts" not in truth:  # such a page is only scored
        none, judge = np.zeros(page.blocks), partial(score_product, truth, _text(page))
        return Example(*names, "product", page, none, none, none + np.nan, judge, False)
    labels, weights = _from_reference(page, "\n".join(post["text"] for post in truth["posts"]))
    judge = partial(score_thread, truth, _text(page))
    return Example(*names, "forum", page, labels, weights, labels, judge, thread=truth)


def _text(page: MeasuredPage) -> str:
    return page.parts.text.decode(errors="replace")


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
    kind, judge = kind_of(truth), partial(score, truth, _text(page))
    posts = post_labels(page, kind, labels)
    return Example(
        folder.name, path.stem, site, kind, page, labels, weights, posts, judge, is_complete
    )


def _from_reference(page: MeasuredPage, reference: str) -> tuple[Floats, Floats]:
    blocks = [words(text, split_han=True) for text in block_texts(page)]
    sizes = np.array([len(block) for block in blocks], dtype=float)
    matched = np.array(matched_words(blocks, reference), dtype=float)
    wanted = len(words(reference, split_han=True))
    # A page teaches only as much as its reference can be found in it.
    weights = sizes / (wanted + 100) * matched.sum() / (wanted + 1)
    labels = matched / np.maximum(sizes, 1)
    headline = page.landmarks.headline
    if headline >= 0 and page.level[headline] and labels[headline] < 0.5:
        weights[headline] = 0  # some sets leave out every headline, which we keep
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
