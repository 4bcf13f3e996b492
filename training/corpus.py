"""Reads a WCXB folder into labelled pages."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from labels import matched_words, words
from scrapy_htmlplain import BROWSER
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.render.layout import Layout
from scrapy_htmlplain.selection.model.page import Page

Floats = NDArray[np.float64]
# Many references stop partway through a long page, which the model should not learn to do.
_CUT_OFF_WEIGHT = 0.3


@dataclass
class Example:
    name: str
    site: str
    kind: str
    page: Page
    reference: Counter[str]
    #: By block: the share of its words in the reference, and how much it can move the page's F1.
    labels: Floats
    weights: Floats


def read_corpus(folder: Path) -> list[Example]:
    paths = sorted(folder.glob("html/*.html"))
    if not paths:
        raise SystemExit(f"{folder} has no html/*.html")
    return [_read(path, folder / "ground-truth" / f"{path.stem}.json") for path in paths]


def _read(path: Path, truth_path: Path) -> Example:
    truth = json.loads(truth_path.read_bytes())
    reference = truth["ground_truth"].get("main_content") or ""
    kind = (truth.get("_internal") or {}).get("page_type") or "article"
    page = Page(Layout(parse_tree(path.read_bytes()), BROWSER.stylesheet))
    blocks = [words(page.blocks.text_of(n).decode(errors="replace")) for n in range(page.count)]
    sizes = np.array([len(block) for block in blocks], dtype=float)
    matched = np.array(matched_words(blocks, reference), dtype=float)
    wanted = Counter(words(reference))
    # A page teaches only as much as its reference can be found in it.
    coverage = matched.sum() / (wanted.total() + 1)
    weights = sizes / (wanted.total() + 100) * coverage
    labels = matched / np.maximum(sizes, 1)
    weights[_cut_off(page, labels, matched)] *= _CUT_OFF_WEIGHT
    return Example(
        name=path.stem,
        site=_site(truth.get("url") or "") or path.stem,
        kind=kind if isinstance(kind, str) else kind["primary"],
        page=page,
        reference=wanted,
        labels=labels,
        weights=weights / max(1, weights.sum() / 4),
    )


def _cut_off(page: Page, labels: Floats, matched: Floats) -> NDArray[np.bool_]:
    """Blocks left out though they are marked up like much of the reference."""
    templates = np.array(page.template, dtype=int)
    by_template = np.bincount(templates, matched, page.count)
    return np.asarray((labels < 0.3) & (by_template[templates] > 0.2 * matched.sum()))


def _site(url: str) -> str:
    """Subdomains share templates, so `docs.example.co.uk` is the site `example`."""
    labels = (urlsplit(url).hostname or "").split(".")[:-1]
    while len(labels) > 1 and labels[-1] in ("ac", "co", "com", "edu", "gov", "net", "org"):
        labels.pop()
    return labels[-1] if labels else ""
