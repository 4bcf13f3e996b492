"""Beside a brief text, even a cookie notice or a comment looks likely. Its markup settles it."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from .model.arrays import span
from .model.landmarks import NONE
from .model.measured_page import MeasuredPage
from .model.vocabulary import kind_bits

_MAIN: Final[i64] = kind_bits("main")
_POPUPS: Final[i64] = kind_bits("popups")
_FRAME: Final[i64] = kind_bits("footer footers menus nav")
_COMMENTS: Final[i64] = kind_bits("comments")
_POSTS: Final[i64] = kind_bits("posts")
# On a longer page the model tells comments from a thread's posts better than their names do.
_MOST_BLOCKS_OF_A_BRIEF_PAGE: Final = 80
_SHORTEST_ARTICLE: Final = 100


def without_named_furniture(page: MeasuredPage, chances: vec[i64]) -> vec[i64]:
    """The chances, with none for such furniture if the headline has a text of its own."""
    headline = page.landmarks.headline
    if headline == NONE:
        return chances
    around = page.kinds_of(headline)
    furniture = _POPUPS | _COMMENTS if _is_commented_article(page, headline) else _POPUPS
    left = vec[i64]([0] * page.blocks)
    text = vec[i64]([0] * page.blocks)  # the headline's
    best_left = best_named = i64(0)
    for block in range(page.blocks):
        kinds = page.kinds_of(block)
        if kinds & ~around & (furniture | _FRAME if around & ~kinds & _MAIN else furniture):
            best_named = max(best_named, chances[block])
            continue
        left[block] = chances[block]
        if not page.level[block] and span(page.prose, block, block + 1):
            best_left = max(best_left, chances[block])
            text[block] = 1 if page.parts.holds(page.parent_of(headline), block) else 0
    if best_left * 2 > best_named:
        return left
    if 1 not in text:
        return chances
    # The furniture drew the model away, so the headline's text takes its place.
    return vec[i64]([best_named if text[n] else left[n] for n in range(page.blocks)])


def _is_commented_article(page: MeasuredPage, headline: i64) -> bool:
    if page.blocks > _MOST_BLOCKS_OF_A_BRIEF_PAGE:
        return False
    for kinds in page.names.kinds:
        if kinds & _POSTS:
            return False
    for block in range(headline + 1, page.blocks):
        is_comment = page.kinds_of(block) & _COMMENTS != 0
        if is_comment and span(page.prose, block, block + 1):
            return span(page.prose, headline + 1, block) >= _SHORTEST_ARTICLE
    return False
