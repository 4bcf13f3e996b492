"""Combines the ways to choose part of a page: its main content, `include` and `exclude`."""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import u8

from ..parser.tree import Tree
from ..render.layout import Layout, Stylesheet
from ..render.rules import BROWSER
from .main_content import main_verdicts
from .model.measured_page import MeasuredPage
from .model.scorer import Scorer, shipped_scorer
from .permalinks import cut_permalinks
from .pruning import KEEP, cut_excluded, keeping_only, prune
from .revealing import revealed
from .script_shell import MOST_SHELL_BYTES, shell_content


@final
class PagePart:
    """The part of a page to render with a stylesheet or, without one, to give as markup.

    Each choice is made on the whole page, so none changes what another sees. Where `include`
    matches, it takes the place of the main content, and `exclude` has the last word.
    """

    def __init__(
        self,
        tree: Tree,
        stylesheet: Stylesheet | None,
        include: Sequence[str],
        exclude: Sequence[str],
    ) -> None:
        self._for_text: Final = stylesheet is not None
        included = _match(tree, include) if include else vec[u8]()
        self._excluded: Final = _match(tree, exclude) if exclude else vec[u8]()
        self.has_included: Final = 1 in included
        if self._for_text and self.has_included:
            tree = revealed(tree, included)
        self.layout: Final = Layout(tree, stylesheet or BROWSER.stylesheet)
        self.verdicts = keeping_only(tree, included) if include else vec[u8]([KEEP] * tree.size)
        self.stand_in: Tree | None = None  # for a shell, what takes the page's place

    def keep_main_content(self, scorer: Scorer | None) -> None:
        """Without a scorer, someone has already cut the main content out of its page."""
        tree = self.layout.tree
        if scorer is not None and not self.has_included:
            page = MeasuredPage(self.layout)
            if page.total_prose <= MOST_SHELL_BYTES:
                self.stand_in = shell_content(tree)
            self.verdicts = main_verdicts(page, scorer)
        elif not self.has_included:
            self.verdicts = vec[u8]([KEEP] * tree.size)
        cut_permalinks(self.layout, self.verdicts)

    def final_verdicts(self) -> vec[u8]:
        cut_excluded(self.layout.tree, self.verdicts, self._excluded)
        return self.verdicts

    def tree(self) -> Tree:
        if self.stand_in is not None:
            return self.stand_in
        return prune(self.layout, self.final_verdicts(), self._for_text)


def select_part(
    tree: Tree,
    stylesheet: Stylesheet | None,
    main: bool,
    include: Sequence[str],
    exclude: Sequence[str],
    is_region: bool = False,
) -> Tree:
    part = PagePart(tree, stylesheet, include, exclude)
    if main:
        part.keep_main_content(None if is_region or part.has_included else shipped_scorer())
    return part.tree()


def _match(tree: Tree, selectors: Sequence[str]) -> vec[u8]:
    from .css import match  # cssselect is slow to import

    return match(tree, selectors)
