"""Finds a page's main content, as a verdict for each node."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.tags import tag_id
from ..render.layout import Layout
from .decision import kept_blocks
from .model.columns import running_totals
from .model.page import Page
from .model.scorer import Scorer
from .pruning import CUT_APART, KEEP, keep_with_ancestors

_IMG: Final = tag_id("img")


def main_verdicts(layout: Layout, scorer: Scorer) -> vec[u8]:
    page = Page(layout)
    if not page.count:
        return vec[u8]([KEEP] * layout.tree.size)
    return _node_verdicts(page, kept_blocks(page, scorer.chances(page)))


def _node_verdicts(page: Page, kept: vec[i64]) -> vec[u8]:
    blocks = page.blocks
    tree = blocks.layout.tree
    kept_before = running_totals(page.kept_sizes(kept))
    size_before = running_totals(page.size)
    verdicts = vec[u8]([CUT_APART] * tree.size)
    node: i64 = 1
    while node < tree.size:
        following, after = blocks.before[node], tree.after(node)
        if blocks.before[after] > following:
            if after == node + 1 and kept[following]:  # a block's first text
                keep_with_ancestors(tree, verdicts, node)
            node += 1
            continue
        if following and node < blocks.end_node[following - 1]:
            keep = kept[following - 1] == 1
        else:
            # An image, a rule or an anchor between blocks goes with the kept text beside it.
            parent = tree.parent(node)
            first, end = blocks.before[parent], blocks.before[tree.after(parent)]
            keep = (following < end and kept[following] == 1) or (
                following > first and kept[following - 1] == 1
            )
            if tree.kind(node) == _IMG or after > node + 1:  # not the logo beside a lone article
                size = size_before[end] - size_before[first]
                keep = keep and (kept_before[end] - kept_before[first]) * 2 >= size
        if keep:
            for inner in range(node, after):
                keep_with_ancestors(tree, verdicts, inner)
        node = after
    return verdicts
