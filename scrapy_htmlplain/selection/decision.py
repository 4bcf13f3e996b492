"""From the model's judgement of a page to the blocks that are kept."""

from collections.abc import Callable, Collection
from typing import Final

from .model.measured_page import MeasuredPage
from .model.scorer import Judgement
from .passes.choice import BlockChoice
from .passes.copies import settle_copies
from .passes.manuals import keep_manual_whole
from .passes.own_story import drop_furniture_outside, drop_further_stories
from .passes.pagers import drop_pagers
from .passes.products import drop_other_products, keep_price
from .passes.threads import drop_comments, drop_whole_quotes, keep_posts
from .passes.wholeness import (
    keep_announced_lists,
    keep_figures,
    keep_headings_with_sections,
    keep_headline,
    keep_notes,
    keep_structures_whole,
)

Passes = dict[str, Callable[[BlockChoice], None]]

_IS_MANUAL: Final = 200  # a chance; a hole in a manual is worse than a stray line in an article
# The passes, in the order that they run in. `training/validate.py` shows what each is worth.
_FOR_ANY_PAGE: Final[Passes] = {
    "headline": keep_headline,
    "structures": keep_structures_whole,
    "announced": keep_announced_lists,
    "figures": keep_figures,
    "notes": keep_notes,
}
_FOR_MANUALS: Final[Passes] = {
    **_FOR_ANY_PAGE,
    "manual": keep_manual_whole,
    "outside": drop_furniture_outside,
    "pagers": drop_pagers,
}
_FOR_OTHERS: Final[Passes] = {
    **_FOR_ANY_PAGE,
    "outside": drop_furniture_outside,
    "pagers": drop_pagers,
    "comments": drop_comments,
    "copies": settle_copies,
    "stories": drop_further_stories,
    "price": keep_price,
    "cards": drop_other_products,
    "headings": keep_headings_with_sections,
    "posts": keep_posts,
    "quotes": drop_whole_quotes,
}
PASSES: Final = list({**_FOR_MANUALS, **_FOR_OTHERS})


def decide(page: MeasuredPage, judgement: Judgement, without: Collection[str] = ()) -> BlockChoice:
    choice = BlockChoice(page, judgement)
    for name, run in (_FOR_MANUALS if is_manual(judgement) else _FOR_OTHERS).items():
        if name not in without:
            run(choice)
    return choice


def is_manual(judgement: Judgement) -> bool:
    return judgement.manual_chance >= _IS_MANUAL and judgement.thread.group is None
