"""Combines the ways to choose part of a page: its main content, `include` and `exclude`."""

from collections.abc import Sequence

from librt.vecs import vec
from mypy_extensions import u8

from ..parser.tree import Tree
from ..render.layout import Layout
from ..render.rules import BROWSER
from .main_content import main_verdicts
from .model.scorer import Scorer
from .permalinks import cut_permalinks
from .pruning import CUT, KEEP, keeping_only, prune


def choose(
    tree: Tree, scorer: Scorer | None, include: Sequence[str], exclude: Sequence[str]
) -> Tree:
    """Each choice is made on the whole page, so none changes what another sees.

    A scorer asks for the main content. Where `include` matches, it takes the place of that, and
    `exclude` has the last word.
    """
    layout = Layout(tree, BROWSER.stylesheet)
    included = _match(tree, include) if include else vec[u8]()
    if scorer is not None and 1 not in included:
        verdicts = main_verdicts(layout, scorer)
    elif include:
        verdicts = keeping_only(tree, included)
    else:
        verdicts = vec[u8]([KEEP] * tree.size)
    if scorer is not None:
        cut_permalinks(layout, verdicts)
    if exclude:
        excluded = _match(tree, exclude)
        for node in range(1, tree.size):
            if excluded[node] and verdicts[node] == KEEP:
                verdicts[node] = CUT
    return prune(layout, verdicts)


def _match(tree: Tree, selectors: Sequence[str]) -> vec[u8]:
    from .css import match  # cssselect is slow to import

    return match(tree, selectors)
