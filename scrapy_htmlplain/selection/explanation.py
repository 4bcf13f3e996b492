"""Says what became of each block of a page, and which selector would change that."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..parser.tree import Tree
from ..render.layout import Stylesheet
from .decision import is_manual
from .element_selectors import BASES, BY_NAME, Choice, ElementSelectors
from .model.forest import CERTAIN
from .model.measured_page import MeasuredPage
from .model.scorer import shipped_scorer
from .page_part import PagePart
from .passages import KEPT, NOT_SHOWN, Passage, find_passages
from .pruning import prune

_MOST_STEPS_UP: Final = 24  # so that time stays linear at any depth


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
    pruned = part.tree()
    if part.stand_in is not None:
        pruned = prune(part.layout, part.verdicts, True)
    page, selectors = MeasuredPage(part.layout), ElementSelectors(tree)
    chances = vec[i64]([0] * page.blocks)
    decided_by, region = "model", None
    if page.total_size:
        judgement = shipped_scorer().judge(page)
        chances, element = judgement.chances, page.parts.box_node[judgement.region.box]
        region = selectors.of(element).selector if element else None
        decided_by = "manual" if is_manual(judgement) else "model"
    passages = find_passages(page.parts, part.verdicts, pruned)
    finder = _FixFinder(tree, selectors, passages)
    blocks = [finder.describe(one, chances[one.block] if one.block >= 0 else 0) for one in passages]
    if part.stand_in is not None:
        article = explain(part.stand_in, stylesheet, (), exclude, True)["blocks"]
        decided_by = "articleBody" if article else "shell"
        blocks = [{**block, "score": 1.0} for block in article] + blocks
    elif part.has_included or is_region:
        decided_by = "include" if part.has_included else "region"
    is_guess = decided_by in ("model", "manual")
    return {
        "confidence": _expected_f1(page, chances, passages) if is_guess else 1.0,
        "decided_by": decided_by,
        "region": region,
        "blocks": blocks,
    }


@final
class _FixFinder:
    """Chooses a selector for a passage alone, and one for the group that shares its verdict."""

    def __init__(self, tree: Tree, selectors: ElementSelectors, passages: list[Passage]) -> None:
        self._tree: Final = tree
        self._selectors: Final = selectors
        # Where the passages start. A selector around hidden text does not show that text.
        self._shown: Final = [one.first for one in passages if one.state != NOT_SHOWN]
        self._kept: Final = [one.first for one in passages if one.state == KEPT]
        self._totals: Final[dict[str, tuple[int, int]]] = {}

    def describe(self, passage: Passage, chance: i64) -> dict[str, Any]:
        is_hidden, is_kept = passage.state == NOT_SHOWN, passage.state == KEPT
        element = self._holder(passage) if passage.can_be_kept else i64(0)
        own = group = self._selectors.of(element) if element else None
        if own and not is_hidden:
            own, group = self._own(element), self._group(element, is_kept)
        return {
            "text": passage.text,
            "score": float(chance) / CERTAIN,
            "verdict": "kept" if is_kept else "dropped",
            "hidden": is_hidden,
            **self._fields("selector", own, is_hidden),
            **self._fields("group", group, is_hidden),
        }

    def _fields(self, key: str, choice: Choice | None, is_hidden: bool) -> dict[str, Any]:
        blocks = 0 if choice is None else 1 if is_hidden else self._count(choice)[0]
        return {
            key: choice.selector if choice else None,
            f"{key}_by": choice.basis if choice else None,
            f"{key}_blocks": blocks,
        }

    def _holder(self, passage: Passage) -> i64:
        """The smallest element that has all of a passage, or 0."""
        tree, element = self._tree, passage.first
        while element and (not tree.is_element(element) or tree.after(element) <= passage.last):
            element = tree.parent(element)
        return element

    def _own(self, element: i64) -> Choice:
        """Of the elements that hold no more than this one, the one that is best named."""
        size = self._within(self._shown, element)
        choices = [
            self._selectors.of(outer)
            for outer in self._ancestry(element)
            if self._within(self._shown, outer) == size
        ]
        return min(choices, key=_rank)

    def _group(self, element: i64, is_kept: bool) -> Choice:
        """Of the elements around it that have no other verdict, the largest that is best named."""
        choices: list[Choice] = []
        for outer in self._ancestry(element):
            if self._within(self._kept, outer) != self._within(self._shown, outer) * is_kept:
                break
            if is_kept and self._is_the_content(outer):
                break
            choice = self._selectors.of(outer)
            if choice.basis != BY_NAME:  # such as one of several `div.advert`
                for shared in self._selectors.of_its_kind(outer):
                    blocks, kept = self._count(shared)
                    if kept == blocks * is_kept:
                        choice = shared
                        break
            choices.insert(0, choice)
        return min(choices, key=_rank) if choices else self._own(element)

    def _is_the_content(self, element: i64) -> bool:
        """It has the start of the kept text and most of it. Nobody wants to exclude that."""
        has_start = element <= self._kept[0] and self._kept[0] < self._tree.after(element)
        return has_start and 2 * self._within(self._kept, element) > len(self._kept)

    def _ancestry(self, element: i64) -> list[int]:
        """The element and those around it, but not the page as a whole."""
        tree, line = self._tree, [int(element)]
        element = tree.parent(element)
        while element and len(line) < _MOST_STEPS_UP and tree.name(element) not in ("body", "html"):
            line.append(element)
            element = tree.parent(element)
        return line

    def _count(self, choice: Choice) -> tuple[int, int]:
        """How many passages a selector takes, and how many of those are kept."""
        if choice.selector not in self._totals:
            shown = kept = end = 0
            for element in choice.elements:
                if element >= end:
                    end = self._tree.after(element)
                    shown += self._within(self._shown, element)
                    kept += self._within(self._kept, element)
            self._totals[choice.selector] = shown, kept
        return self._totals[choice.selector]

    def _within(self, starts: list[i64], element: i64) -> int:
        return bisect_left(starts, self._tree.after(element)) - bisect_left(starts, element)


def _rank(choice: Choice) -> int:
    return BASES.index(choice.basis)


def _expected_f1(page: MeasuredPage, chances: vec[i64], passages: list[Passage]) -> float:
    kept_blocks = {passage.block for passage in passages if passage.state == KEPT}
    right = both = 0.0
    for block in range(page.blocks):
        chance, size = float(chances[block]) / CERTAIN, float(page.size[block])
        kept = 1.0 if block in kept_blocks else 0.0
        right += chance * size * kept
        both += (chance + kept) * size
    return round(2 * right / both, 3) if both else 0.0
