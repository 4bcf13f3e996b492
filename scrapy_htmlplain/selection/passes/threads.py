"""A discussion keeps every post, however short, and an article none of its comments."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..model.arrays import span
from ..model.post_signs import SIGNATURE
from ..model.vocabulary import kind_bits
from ..posts.finding import find_posts
from .choice import SURE, BlockChoice

_QUOTE: Final[i64] = kind_bits("quote")
_FEWEST_POSTS: Final = 2  # to show where a thread starts and ends
_NEAR: Final = 4  # ancestors
_COPIED_PERCENT: Final = 70
_MOST_BLOCKS_OF_A_BRIEF_PAGE: Final = 80


def keep_posts(choice: BlockChoice) -> None:
    if not choice.judgement.thread.is_discussion():
        return
    choice.posts = find_posts(choice.page, choice.judgement)
    page = choice.page
    is_of_texts = vec[u8]([0] * page.blocks)  # by template
    for post in choice.posts:
        for block in range(post.text_first, post.text_end):
            is_of_texts[page.template[block]] = 1
    for post in choice.posts:
        for block in range(max(post.first, page.landmarks.headline + 1), post.end):
            if choice.kept[block] and not _is_said(choice, block, is_of_texts):
                choice.kept[block] = 0
    for post in choice.posts:
        choice.set_range(post.text_first, post.text_end, 1)
    if len(choice.posts) >= _FEWEST_POSTS:
        _drop_around(choice, is_of_texts)


def _is_said(choice: BlockChoice, block: i64, is_of_texts: vec[u8]) -> bool:
    """Beside a post may stand a comment on it, or a post that was not found."""
    page = choice.page
    if span(page.wording.datelines, block, block + 1):
        return False
    if is_of_texts[page.template[block]]:
        return True
    signs = choice.judgement.thread.signs.around(page.parts.first_node[block], _NEAR)
    return choice.chances[block] > SURE and choice.is_prose(block) and not signs & SIGNATURE


def _drop_around(choice: BlockChoice, is_of_texts: vec[u8]) -> None:
    """A forum's notices stand above a thread's title, and its rules below the last post."""
    page, posts = choice.page, choice.posts
    if page.landmarks.is_titled():
        for block in range(min(page.landmarks.headline, posts[0].first)):
            choice.kept[block] &= i64(is_of_texts[page.template[block]])
    for block in range(posts[-1].end, page.blocks):
        if choice.kept[block] and not _is_said(choice, block, is_of_texts):
            choice.kept[block] = 0


def drop_comments(choice: BlockChoice) -> None:
    """On a brief page, comments outweigh their article. On a longer one the model does better."""
    thread = choice.judgement.thread
    if choice.page.blocks > _MOST_BLOCKS_OF_A_BRIEF_PAGE:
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
