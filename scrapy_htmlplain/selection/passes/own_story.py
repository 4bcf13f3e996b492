"""A page that marks its story as an `article` or as `main` tells where that story ends."""

from typing import Final

from mypy_extensions import i64

from ..model.arrays import span
from ..model.landmarks import NONE
from ..model.vocabulary import FURNITURE, kind_bits
from .choice import SURE, BlockChoice

_LANDMARKS: Final[i64] = kind_bits("article main")
_DIALOG: Final[i64] = kind_bits("dialog")
_SHORTEST_TEXT: Final = 40
_SHORTEST_STORY: Final = 300


def drop_furniture_outside(choice: BlockChoice) -> None:
    """Beside a brief story, even a footer or a cookie notice looks likely.

    A name alone drops nothing. The block must also stand outside the story's landmark, which must
    have a text of its own, and the model must be in doubt. A declared dialog needs no more proof.
    """
    page, parts, headline = choice.page, choice.page.parts, choice.page.landmarks.headline
    if headline == NONE:
        return
    story = page.parent_of(headline)
    while page.kinds[parts.box_parent[story]] & _LANDMARKS:
        story = parts.box_parent[story]
    if _kept_prose(choice, story) < _SHORTEST_TEXT:
        return
    named = FURNITURE if page.kinds[story] & _LANDMARKS else i64(0)
    for block in range(page.blocks):
        if choice.kept[block] and not parts.holds(story, block):
            kinds = page.kinds_of(block) & ~page.kinds[story]
            if kinds & _DIALOG or (kinds & named and choice.chances[block] <= SURE):
                choice.kept[block] = 0


def drop_further_stories(choice: BlockChoice) -> None:
    """Below the story that the page's title names, another `article` with an `h1` is another."""
    page, parts, headline = choice.page, choice.page.parts, choice.page.landmarks.headline
    if headline == NONE or page.level[headline] != 1 or not page.landmarks.is_titled():
        return
    own = page.article[parts.box[headline]]
    if own and _kept_prose(choice, own) >= _SHORTEST_STORY:
        end = parts.box_end[own]
        for block in range(end, page.blocks):
            other = page.article[parts.box[block]]
            if page.level[block] == 1 and other and parts.box_first[other] >= end:
                end = parts.box_end[other]
                choice.set_range(parts.box_first[other], end, 0)


def _kept_prose(choice: BlockChoice, box: i64) -> i64:
    page, prose = choice.page, i64(0)
    for block in range(page.parts.box_first[box], page.parts.box_end[box]):
        if not page.level[block]:
            prose += span(page.prose, block, block + 1) * choice.kept[block]
    return prose
