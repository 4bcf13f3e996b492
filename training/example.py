"""A page with its labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring import Scores
from scrapy_htmlplain import BROWSER
from scrapy_htmlplain.parser.tree import Tree
from scrapy_htmlplain.render.layout import Layout
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage

Floats = NDArray[np.float64]


@dataclass(eq=False)
class Example:
    source: str
    name: str
    site: str
    kind: str
    page: MeasuredPage
    #: By block: the share of it that is content, and how much it can move the page's score.
    labels: Floats
    weights: Floats
    #: Scores a main text. A made-up variant of a page has none.
    judge: Callable[[str], Scores] | None
    #: False if only a few blocks have labels, which then say nothing of the region.
    is_complete: bool = True


def measured(tree: Tree) -> MeasuredPage:
    return MeasuredPage(Layout(tree, BROWSER.stylesheet))


def block_texts(page: MeasuredPage) -> list[str]:
    return [page.parts.text_of(block).decode(errors="replace") for block in range(page.blocks)]


def as_array(values: object) -> NDArray[np.int64]:
    return np.asarray(values, dtype=np.int64)
