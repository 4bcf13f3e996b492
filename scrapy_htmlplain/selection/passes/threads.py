"""A discussion keeps every post, however short, and an article none of its comments."""

from typing import Final

from mypy_extensions import i64

from ..model.arrays import span
from ..model.vocabulary import kind_bits
from ..posts.finding import find_posts
from .choice import SURE, BlockChoice

_QUOTE: Final[i64] = kind_bits("quote")
_COPIED_PERCENT: Final = 70
_MOST_BLOCKS_OF_A_BRIEF_PAGE: Final = 80
_SURELY_POSTS: Final = 600  # a chance


def keep_posts(choice: BlockChoice) -> None:
    """Of a post's head and tail, only sure prose stays, such as a comment on an answer."""
    if not choice.judgement.thread.is_discussion():
        return
    choice.posts = find_posts(choice.page, choice.judgement)
    headline = choice.page.landmarks.headline
    for post in choice.posts:
        for block in range(max(post.first, headline + 1), post.end):
            is_dateline = span(choice.page.wording.datelines, block, block + 1) != 0
            if is_dateline or choice.chances[block] <= SURE or not choice.is_prose(block):
                choice.kept[block] = 0
    for post in choice.posts:
        choice.set_range(post.text_first, post.text_end, 1)


def drop_comments(choice: BlockChoice) -> None:
    """On a brief page, comments outweigh their article. On a longer one the model does better."""
    thread = choice.judgement.thread
    if choice.page.blocks > _MOST_BLOCKS_OF_A_BRIEF_PAGE or thread.chance < _SURELY_POSTS:
        return
    if thread.follows_article and not thread.is_discussion() and 1 in choice.kept[: thread.first]:
        for block in range(thread.first, thread.end):
            if thread.roles[block]:
                choice.kept[block] = 0


def drop_whole_quotes(choice: BlockChoice) -> None:
    """A reply may quote whole paragraphs of an earlier post, which the page then has already."""
    page, parts = choice.page, choice.page.parts
    for post in choice.posts:
        box = post.box + 1
        while box < parts.boxes and parts.box_first[box] < post.text_end:
            first, end = parts.box_first[box], parts.box_end[box]
            is_quote = page.names.kinds[box] & _QUOTE != 0 and first >= post.text_first
            if is_quote and end - first < post.text_end - post.text_first:
                if _copied_size(choice, first, end) * 100 >= page.size_of(box) * _COPIED_PERCENT:
                    choice.set_range(first, end, 0)
                while box + 1 < parts.boxes and parts.box_first[box + 1] < end:
                    box += 1
            box += 1


def _copied_size(choice: BlockChoice, first: i64, end: i64) -> i64:
    page, size = choice.page, i64(0)
    for block in range(first, end):
        original = page.wording.first_copy[block]
        size += page.size[block] if original < first and choice.kept[original] else 0
    return size
