"""Fits a whole model to some of the pages, and scores a model on the others."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from boosting import fit_trees
from corpus import Example
from labels import words
from lexicon import TABLES, Weights, WordCounts
from scrapy_htmlplain import BROWSER
from scrapy_htmlplain.render.text import render_text
from scrapy_htmlplain.selection.model.columns import constant
from scrapy_htmlplain.selection.model.features import Columns, page_columns
from scrapy_htmlplain.selection.model.scorer import Scorer
from scrapy_htmlplain.selection.model.words import Lexicon
from scrapy_htmlplain.selection.page_part import choose

_LEXICON_FOLDS = 5
_FOREIGN_EVERY = 8  # one page in so many is shown to the trees as if it were not in English


def fold_of(example: Example, folds: int, salt: str = "") -> int:
    return zlib.crc32(f"{salt}{example.site}".encode()) % folds


def fit(examples: Sequence[Example]) -> dict[str, Any]:
    """The trees learn how far to trust a lexicon on sites that it has not seen."""
    examples = [example for example in examples if example.page.count]
    counts = WordCounts(examples)
    folds = [fold_of(example, _LEXICON_FOLDS, "lexicon") for example in examples]
    lexicons = [
        counts.fit([n for n, other in enumerate(folds) if other != fold])
        for fold in range(_LEXICON_FOLDS)
    ]
    english = [Lexicon(weights) for weights in lexicons]
    foreign = [Lexicon({**weights, "text": {}}) for weights in lexicons]
    tables = [
        page_columns(example.page, english[fold])
        if n % _FOREIGN_EVERY
        else _as_foreign(example, foreign[fold])
        for n, (example, fold) in enumerate(zip(examples, folds, strict=True))
    ]
    return {"lexicon": _mean(lexicons), "trees": fit_trees(examples, tables)}


def _as_foreign(example: Example, lexicon: Lexicon) -> Columns:
    return {**page_columns(example.page, lexicon), "page.english": constant(0, example.page.count)}


def _mean(lexicons: list[Weights]) -> Weights:
    mean = {}
    for table in TABLES:
        sums: Counter[str] = Counter()
        for lexicon in lexicons:
            sums.update(lexicon[table])
        weights = {word: round(sums[word] / len(lexicons)) for word in sorted(sums)}
        mean[table] = {word: weight for word, weight in weights.items() if weight}
    return mean


def word_f1(example: Example, scorer: Scorer) -> float:
    """The score of `text(main=True)`, had this model been the shipped one."""
    tree = choose(example.page.blocks.layout.tree, scorer, (), ())
    found = Counter(words(render_text(tree, BROWSER.stylesheet)))
    total = found.total() + example.reference.total()
    return 2 * (found & example.reference).total() / total if total else 1.0
