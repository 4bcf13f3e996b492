"""Says what became of each block of a page, and which selector would change that."""

from collections.abc import Sequence
from typing import Any

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.references import decode
from ..parser.tags import BLANK
from ..parser.tree import Tree
from ..render.layout import Stylesheet
from ..render.text import render_text
from .decision import is_manual
from .element_selectors import ElementSelectors
from .model.arrays import running_totals
from .model.forest import CERTAIN
from .model.measured_page import MeasuredPage
from .model.scorer import shipped_scorer
from .page_part import PagePart
from .pruning import KEEP


def explain(
    tree: Tree,
    stylesheet: Stylesheet,
    include: Sequence[str],
    exclude: Sequence[str],
    is_region: bool,
    keep: Sequence[str] = (),
) -> dict[str, Any]:
    part = PagePart(tree, stylesheet, include, exclude, keep)
    part.keep_main_content(None if is_region else shipped_scorer())
    part.finish()
    page, selectors = MeasuredPage(part.layout), ElementSelectors(tree)
    kept = vec[i64]([0] * page.blocks)
    if part.stand_in is None:
        kept = _surviving_blocks(page, part.verdicts)
    chances = vec[i64]([0] * page.blocks)
    decided_by, region = "model", None
    if page.total_size:
        judgement = shipped_scorer().judge(page)
        chances, region = judgement.chances, selectors.of(page.parts.box_node[judgement.region.box])
        decided_by = "manual" if is_manual(judgement) else "model"
    blocks = _described_blocks(page, chances, kept, selectors)
    if part.stand_in is not None:
        lines = render_text(part.stand_in, stylesheet).splitlines()
        decided_by = "articleBody" if lines else "shell"
        blocks += [_block(line, CERTAIN, True, None, None) for line in lines]
    elif part.has_included or is_region:
        decided_by = "include" if part.has_included else "region"
    is_guess = decided_by in ("model", "manual")
    return {
        "confidence": _expected_f1(page, chances, kept) if is_guess else 1.0,
        "decided_by": decided_by,
        "region": region,
        "blocks": [block for block in blocks if block["text"]],
    }


def _surviving_blocks(page: MeasuredPage, verdicts: vec[u8]) -> vec[i64]:
    """By block, 1 if any of its text is left."""
    parts, tree = page.parts, page.parts.layout.tree
    survives = vec[u8]([1] * tree.size)
    for node in range(1, tree.size):
        survives[node] = survives[tree.parent(node)] if verdicts[node] == KEEP else u8(0)
    kept = vec[i64]([0] * page.blocks)
    for block in range(page.blocks):
        for node in range(parts.first_node[block], parts.end_node[block]):
            if survives[node] and tree.after(node) == node + 1 and tree.kind(node) != BLANK:
                kept[block] = 1
    return kept


def _described_blocks(
    page: MeasuredPage, chances: vec[i64], kept: vec[i64], selectors: ElementSelectors
) -> list[dict[str, Any]]:
    parts, tree = page.parts, page.parts.layout.tree
    kept_totals = running_totals(kept)
    group = vec[i64]([0] * parts.boxes)  # by box, the largest around it with only one verdict
    for box in range(1, parts.boxes):
        count = parts.sum_in(kept_totals, box)
        is_uniform = count == 0 or count == parts.blocks_in(box)
        group[box] = group[parts.box_parent[box]] or (box if is_uniform else i64(0))
    blocks = []
    for block in range(page.blocks):
        element = parts.first_node[block]
        while not tree.is_element(element) or tree.after(element) < parts.end_node[block]:
            element = tree.parent(element)
            if not element:
                break
        largest = parts.box_node[group[parts.box[block]]]
        if not largest or largest > element:
            largest = element
        text = decode(parts.text_of(block)).strip()
        own, shared = selectors.of(element), selectors.of(largest)
        blocks.append(_block(text, chances[block], kept[block] == 1, own, shared))
    return blocks


def _block(
    text: str, chance: i64, is_kept: bool, selector: str | None, group: str | None
) -> dict[str, Any]:
    return {
        "text": text,
        "score": float(chance) / CERTAIN,
        "verdict": "kept" if is_kept else "dropped",
        "selector": selector,
        "group": group,
    }


def _expected_f1(page: MeasuredPage, chances: vec[i64], kept: vec[i64]) -> float:
    right = both = 0.0
    for block in range(page.blocks):
        chance, size = float(chances[block]) / CERTAIN, float(page.size[block])
        right += chance * size * float(kept[block])
        both += (chance + float(kept[block])) * size
    return round(2 * right / both, 3) if both else 0.0
