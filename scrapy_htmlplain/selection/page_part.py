"""Combines the ways to choose part of a page: its main content, `include` and `exclude`."""

from collections.abc import Sequence

from librt.vecs import vec
from mypy_extensions import u8

from ..parser.tree import Tree
from ..render.layout import Layout, Stylesheet
from ..render.rules import BROWSER
from .main_content import main_verdicts
from .model.scorer import shipped_scorer
from .permalinks import cut_permalinks
from .pruning import KEEP, cut_excluded, keeping_only, prune
from .revealing import revealed
from .script_shell import shell_content


def select_part(
    tree: Tree,
    stylesheet: Stylesheet | None,
    main: bool,
    include: Sequence[str],
    exclude: Sequence[str],
    is_region: bool = False,
) -> Tree:
    """The part of a page to render with a stylesheet or, without one, to give as markup.

    Each choice is made on the whole page, so none changes what another sees. Where `include`
    matches, it takes the place of the main content, and `exclude` has the last word. `is_region`
    says that someone has already cut the main content out of its page.
    """
    included = _match(tree, include) if include else vec[u8]()
    asks_model = main and not is_region and 1 not in included
    if asks_model and (content := shell_content(tree)) is not None:
        return content
    excluded = _match(tree, exclude) if exclude else vec[u8]()
    if stylesheet is not None and 1 in included:
        tree = revealed(tree, included)
    layout = Layout(tree, stylesheet or BROWSER.stylesheet)
    if asks_model:
        verdicts = main_verdicts(layout, shipped_scorer())
    elif 1 in included or (include and not main):
        verdicts = keeping_only(tree, included)
    else:
        verdicts = vec[u8]([KEEP] * tree.size)
    if main:
        cut_permalinks(layout, verdicts)
    cut_excluded(tree, verdicts, excluded)
    return prune(layout, verdicts, stylesheet is not None)


def choose(tree: Tree, scorer: object, include: Sequence[str], exclude: Sequence[str]) -> Tree:
    return select_part(tree, BROWSER.stylesheet, scorer is not None, include, exclude)


def _match(tree: Tree, selectors: Sequence[str]) -> vec[u8]:
    from .css import match  # cssselect is slow to import

    return match(tree, selectors)
