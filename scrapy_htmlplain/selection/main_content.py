"""Finds a page's main content, as a verdict for each node."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.tags import TEXT, flags_of, tag_id, tag_table
from ..parser.tree import HAS_ATTRIBUTES, Tree
from .decision import decide
from .model.measured_page import MeasuredPage
from .model.scorer import Scorer
from .passes.choice import BlockChoice, kept_sizes
from .pruning import CUT_APART, KEEP, keep_range, keep_ties

_IMG: Final = tag_id("img")
_A: Final = tag_id("a")
_DIV: Final = tag_id("div")
_OF_A_PAGE: Final = tag_table(
    {1: "article aside body button dialog footer form header html main nav noscript script select"}
)
_MOST_FRAGMENT_NODES: Final = 40
_LONGEST_FRAGMENT: Final = 1000  # bytes


@final
class MainContent:
    def __init__(self, page: MeasuredPage, choice: BlockChoice | None) -> None:
        """Without a choice, all of the page is content."""
        self._tree: Final = page.parts.layout.tree
        self._nodes: Final = page.parts.box_node
        self._posts: Final = [] if choice is None else choice.posts
        self.verdicts: Final = (
            vec[u8]([KEEP] * self._tree.size) if choice is None else _verdicts(page, choice.kept)
        )

    def post_headings(self, excluded: vec[u8]) -> dict[int, str]:
        """By the element with a post's text, its author and date, unless they are excluded."""
        headings: dict[int, str] = {}
        if self._posts:
            is_cut = _inherited(self._tree, excluded)
            for post in self._posts:
                author = "" if len(is_cut) and is_cut[post.author_node] else post.author
                date = "" if len(is_cut) and is_cut[post.date_node] else post.date
                heading = f"{author}, {date}" if author and date else author or date
                headings[self._nodes[post.box]] = heading
        return headings


def find_main_content(page: MeasuredPage, scorer: Scorer) -> MainContent:
    return MainContent(page, decide(page, scorer.judge(page)) if page.total_size else None)


def is_bare_fragment(tree: Tree) -> bool:
    """Whether some markup, such as a field of an item, is a few lines with nothing around them."""
    if tree.size > _MOST_FRAGMENT_NODES or len(tree.source) > _LONGEST_FRAGMENT:
        return False
    text = linked = link_end = i64(0)
    for node in range(1, tree.size):
        kind = tree.kind(node)
        is_wrapper = node == 1 and tree.after(node) == tree.size
        is_named_box = kind == _DIV and tree.marks(node) & HAS_ATTRIBUTES != 0 and not is_wrapper
        if is_named_box or flags_of(_OF_A_PAGE, kind):
            return False
        if kind == _A:
            link_end = max(link_end, tree.after(node))
        elif kind == TEXT:
            text += tree.end(node) - tree.start(node)
            linked += tree.end(node) - tree.start(node) if node < link_end else 0
    return linked * 3 <= text


def _inherited(tree: Tree, marked: vec[u8]) -> vec[u8]:
    inside = marked[:]
    for node in range(1, i64(len(inside))):
        inside[node] |= inside[tree.parent(node)]
    return inside


def _verdicts(page: MeasuredPage, kept: vec[i64]) -> vec[u8]:
    parts, tree = page.parts, page.parts.layout.tree
    sizes = kept_sizes(page, kept)
    verdicts = vec[u8]([CUT_APART] * tree.size)
    for block in range(page.blocks):
        if kept[block]:
            keep_range(tree, verdicts, parts.first_node[block], parts.end_node[block])
    for block in range(page.blocks + 1):
        if (block and kept[block - 1]) or (block < page.blocks and kept[block]):
            _keep_between(page, kept, sizes, block, verdicts)
    keep_ties(parts.layout, verdicts)
    return verdicts


def _keep_between(
    page: MeasuredPage, kept: vec[i64], sizes: vec[i64], following: i64, verdicts: vec[u8]
) -> None:
    """An image, a rule or an anchor before a block goes with the kept text beside it."""
    parts, tree = page.parts, page.parts.layout.tree
    node = parts.end_node[following - 1] if following else i64(1)
    gap_end = parts.first_node[following] if following < page.blocks else tree.size
    while node < gap_end:
        after = tree.after(node)
        if after > gap_end:
            node += 1
            continue
        box = parts.box_around(node)
        keep = (parts.holds(box, following) and kept[following] == 1) or (
            parts.holds(box, following - 1) and kept[following - 1] == 1
        )
        if tree.kind(node) == _IMG or after > node + 1:  # not the logo beside a lone article
            keep = keep and parts.sum_in(sizes, box) * 2 >= page.size_of(box)
        if keep:
            keep_range(tree, verdicts, node, after)
        node = after
