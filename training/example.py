"""A page with its labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring import Scores, Truth
from scrapy_htmlplain import BROWSER
from scrapy_htmlplain.parser.tree import Tree
from scrapy_htmlplain.render.layout import Layout
from scrapy_htmlplain.selection.css import match
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage
from scrapy_htmlplain.selection.pruning import KEEP, keeping_only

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
    #: By block: 1 in the text of a post or a comment, 0 elsewhere, and NaN if that is not known.
    posts: Floats
    #: Scores a main text. A made-up variant of a page has none.
    judge: Callable[[str], Scores] | None
    #: False if only a few blocks have labels, which then say nothing of the region.
    is_complete: bool = True
    #: The labels of a thread: its `url`, and its `posts` with their texts, authors and dates.
    thread: Truth | None = None
    #: The site that a spliced page has a part from.
    donor_site: str = ""


def measured(tree: Tree) -> MeasuredPage:
    return MeasuredPage(Layout(tree, BROWSER.stylesheet))


def block_texts(page: MeasuredPage) -> list[str]:
    return [page.parts.text_of(block).decode(errors="replace") for block in range(page.blocks)]


def as_array(values: object) -> NDArray[np.int64]:
    return np.asarray(values, dtype=np.int64)


def runs_of(flags: NDArray[np.bool_]) -> list[list[int]]:
    """Where each run of true values starts and ends."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())


def inside(page: MeasuredPage, selectors: list[str]) -> Floats:
    """By block, 1 if it stands in an element that a selector matches."""
    tree = page.parts.layout.tree
    verdicts = keeping_only(tree, match(tree, selectors))
    holders = [page.parts.box_node[box] for box in page.parts.box]
    firsts = zip(page.parts.first_node, holders, strict=True)
    return np.array(
        [verdicts[first] == verdicts[box] == KEEP for first, box in firsts], dtype=float
    )
