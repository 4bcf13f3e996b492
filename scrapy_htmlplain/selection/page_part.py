"""Combines the ways to choose part of a page: its main content, `include`, `keep` and `exclude`."""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.decoding import text_to_utf8
from ..parser.tokenizer import parse_tree
from ..parser.tree import Tree
from ..render.display import HIDDEN
from ..render.html import render_html
from ..render.layout import Layout, Stylesheet
from ..render.rules import BROWSER
from .main_content import find_main_content, is_bare_fragment
from .model.measured_page import MeasuredPage
from .model.scorer import Scorer, shipped_scorer
from .permalinks import cut_permalinks
from .pruning import CUT_APART, KEEP, cut_excluded, keep_range, keep_ties, keeping_only, prune
from .revealing import revealed
from .script_shell import MOST_SHELL_BYTES, shell_content

# The roles that DPUB-ARIA gives to a paged document's running heads and page numbers.
_PAGE_MARGINS: Final = ("[role=doc-pageheader], [role=doc-pagefooter]",)


@final
class PagePart:
    """The part of a page to render with a stylesheet or, without one, to give as markup.

    Each choice is made on the whole page, so none changes what another sees. Where `include`
    matches, it takes the place of the main content. `keep` adds to either, and `exclude` has the
    last word.
    """

    def __init__(
        self,
        tree: Tree,
        stylesheet: Stylesheet | None,
        include: Sequence[str],
        exclude: Sequence[str],
        keep: Sequence[str] = (),
    ) -> None:
        self._for_text: Final = stylesheet is not None
        self._exclude: Final = exclude
        included = _match(tree, include)
        self._excluded: Final = _match(tree, exclude)
        self._kept: Final = _match(tree, keep)
        self.has_included: Final = 1 in included
        if self._for_text and self.has_included:
            tree = revealed(tree, included)
        self.layout = Layout(tree, stylesheet or BROWSER.stylesheet)
        self.verdicts = keeping_only(tree, included) if include else vec[u8]([KEEP] * tree.size)
        self._is_main = False
        self._headings: dict[int, str] = {}  # of a thread's posts
        self.stand_in: Tree | None = None  # for a shell, what takes the page's place

    def keep_main_content(self, scorer: Scorer | None) -> None:
        """Without a scorer, someone has already cut the main content out of its page."""
        tree = self.layout.tree
        self._is_main = True
        if scorer is not None and not self.has_included and is_bare_fragment(tree):
            self.verdicts, self.stand_in = vec[u8]([KEEP] * tree.size), shell_content(tree)
        elif scorer is not None and not self.has_included:
            page = MeasuredPage(self.layout)
            if page.total_prose <= MOST_SHELL_BYTES:
                self.stand_in = shell_content(tree)
            content = find_main_content(page, scorer)
            self.verdicts, self._headings = content.verdicts, content.post_headings(self._excluded)
        elif not self.has_included:
            self.verdicts = vec[u8]([KEEP] * tree.size)
            if b"doc-page" in tree.source:
                cut_excluded(tree, self.verdicts, _match(tree, _PAGE_MARGINS))

    def finish(self) -> None:
        """Applies `keep` and `exclude`. After it, `verdicts` and `layout` are final."""
        if self.stand_in is not None:
            self.verdicts = vec[u8]([CUT_APART] * self.layout.tree.size)
        if 1 in self._kept:
            self._add_kept()
        if self._is_main:
            cut_permalinks(self.layout, self.verdicts)
        cut_excluded(self.layout.tree, self.verdicts, self._excluded)

    def tree(self) -> Tree:
        self.finish()
        pruned = prune(self.layout, self.verdicts, self._for_text, self._headings)
        if self.stand_in is None:
            return pruned
        article = select_part(self.stand_in, self.layout.stylesheet, False, (), self._exclude)
        if pruned.size == 1:
            return article
        # The two trees point into different sources, so they are joined as markup.
        return parse_tree(text_to_utf8(f"<div>{render_html(article)}</div>{render_html(pruned)}"))

    def _add_kept(self) -> None:
        if self._for_text:
            self._reveal_kept()
        tree = self.layout.tree
        node: i64 = 1
        while node < tree.size:
            if self._kept[node]:
                keep_range(tree, self.verdicts, node, tree.after(node))
            node = tree.after(node) if self._kept[node] else node + 1
        keep_ties(self.layout, self.verdicts)

    def _reveal_kept(self) -> None:
        """Shows the hidden elements that are kept, but nothing else that was hidden with them."""
        before = self.layout
        tree = revealed(before.tree, self._kept)
        if tree is before.tree:
            return
        self.layout = Layout(tree, before.stylesheet)
        node: i64 = 1
        while node < tree.size:
            if before.display(node) & ~self.layout.display(node) & HIDDEN:
                for inner in range(node, tree.after(node)):
                    self.verdicts[inner] = CUT_APART
                node = tree.after(node)
            else:
                node += 1


def select_part(
    tree: Tree,
    stylesheet: Stylesheet | None,
    main: bool,
    include: Sequence[str],
    exclude: Sequence[str],
    is_region: bool = False,
    keep: Sequence[str] = (),
) -> Tree:
    part = PagePart(tree, stylesheet, include, exclude, keep)
    if main:
        part.keep_main_content(None if is_region or part.has_included else shipped_scorer())
    return part.tree()


def _match(tree: Tree, selectors: Sequence[str]) -> vec[u8]:
    if not selectors:
        return vec[u8]()
    from .css import match  # cssselect is slow to import

    return match(tree, selectors)
