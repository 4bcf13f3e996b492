"""Finds a page's main content, as a verdict for each node."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.tags import tag_id
from .decision import kept_blocks
from .model.measured_page import MeasuredPage
from .model.scorer import Scorer
from .pruning import CUT_APART, KEEP, keep_range, keep_ties
from .wholeness import kept_sizes

_IMG: Final = tag_id("img")


def main_verdicts(page: MeasuredPage, scorer: Scorer) -> vec[u8]:
    if not page.total_size:
        return vec[u8]([KEEP] * page.parts.layout.tree.size)
    return node_verdicts(page, kept_blocks(page, scorer.judge(page)))


def node_verdicts(page: MeasuredPage, kept: vec[i64]) -> vec[u8]:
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
