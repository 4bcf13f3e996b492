"""From the boxes that the model takes for posts' texts to the page's posts."""

from typing import Final

from mypy_extensions import i64

from ...parser.scanning import matches, skip_blanks
from ..model.arrays import span
from ..model.genre import FORUM
from ..model.landmarks import NONE
from ..model.measured_page import MeasuredPage
from ..model.post_groups import MOST_HEAD_BLOCKS, MOST_TAIL_BLOCKS
from ..model.post_signs import (
    ATTACHMENT,
    BUTTONS,
    DATE,
    OTHER_DATE,
    PERSON,
    QUOTE,
    SIGNATURE,
    PostSigns,
)
from ..model.scorer import Judgement
from .attribution import attribute
from .post import Post

_OF_FRAME: Final = BUTTONS | DATE | OTHER_DATE | PERSON
_LONGEST_FRAME_BLOCK: Final = 160
_MOST_STEPS_UP: Final = 8
_ONE_IN: Final = 3  # texts must fill their box
_LONGEST_BLANK: Final = 2  # a no-break space
_LIKELY: Final = 300  # a chance
_LONGEST_BYLINE: Final = 60
_SURELY_FORUM: Final = 500
_TIMES_THE_REST: Final = 3  # a lone post is so much longer than the prose beside it
_SHORTEST_OPENING: Final = 20
_HEAD_ABOVE_HEADLINE: Final = 4  # blocks


def find_posts(page: MeasuredPage, judgement: Judgement) -> list[Post]:
    posts = _repeated_posts(page, judgement)
    if len(posts) > 1 or (posts and posts[0].author):
        return posts
    return _unanswered_post(page, judgement) or posts


def _repeated_posts(page: MeasuredPage, judgement: Judgement) -> list[Post]:
    thread = judgement.thread
    group = thread.group
    if group is None:
        return []
    posts = [
        Post(group.boxes[n], group.first[n], group.text_first[n], group.text_end[n], group.end[n])
        for n in range(group.count)
    ]
    _widen_texts(page, posts)
    opening = _opening_post(page, judgement, posts[0]) if thread.is_discussion() else None
    if opening is not None:
        posts.insert(0, opening)
    for post in posts:
        _trim(page, thread.signs, post)
        _add_attachments(page, thread.signs, post)
    attribute(page, thread.signs, posts)
    first = posts[0]
    is_above = first is opening or first.text_first < page.landmarks.headline
    if is_above and not (first.author or first.date):
        del posts[0]  # it was a notice above the thread
    attributed: i64 = 0
    for post in posts:
        attributed += 1 if post.date or post.is_signed else 0
    if attributed * 2 < len(posts):
        return []  # they are an FAQ's answers
    return [post for post in posts if not _is_appendage(post)]


def _is_appendage(post: Post) -> bool:
    """A signature can be marked up as its post's text is, but nothing stands at its head."""
    return post.first == post.text_first and not (post.author or post.date)


def _widen_texts(page: MeasuredPage, posts: list[Post]) -> None:
    """If many texts fill the box around them, then what else it holds in others is text too.

    So a quotation, code or a link that stands before a post's first paragraph is not lost.
    """
    parts, filled = page.parts, i64(0)
    for post in posts:
        box = parts.box_parent[post.box]
        filled += 1 if parts.blocks_in(box) == post.text_end - post.text_first else 0
    if filled * _ONE_IN < len(posts):
        return
    for post in posts:
        box = parts.box_parent[post.box]
        if box and parts.box_first[box] >= post.first and parts.box_end[box] <= post.end:
            post.box, post.text_first, post.text_end = box, parts.box_first[box], parts.box_end[box]


def _opening_post(page: MeasuredPage, judgement: Judgement, reply: Post) -> Post | None:
    """A question is often marked up unlike its answers. It stands between them and the headline."""
    headline = page.landmarks.headline
    has_headline = headline != NONE and headline < reply.text_first
    start = headline + 1 if has_headline else judgement.region.first
    box = _box_named_like(page, reply.box, start, reply.text_first)
    box = box or _likeliest_text(page, judgement, start, reply.first)
    return _post_around(page, box, start, reply.first) if box else None


def _unanswered_post(page: MeasuredPage, judgement: Judgement) -> list[Post]:
    """One post repeats nothing. It is the one text of a forum's page, with an author and a date."""
    if judgement.genre.chances[FORUM] < _SURELY_FORUM or not page.landmarks.is_titled():
        return []
    start, signs = page.landmarks.headline + 1, judgement.thread.signs
    box = _likeliest_text(page, judgement, start, page.blocks)
    if not box:
        return []
    post = _post_around(page, box, start, page.blocks)
    _trim(page, signs, post)
    attribute(page, signs, [post])
    return [post] if post.author and post.date and _is_alone(page, judgement, post) else []


def _is_alone(page: MeasuredPage, judgement: Judgement, post: Post) -> bool:
    """Whether no other posts could be in its text, or beside it."""
    if span(page.wording.datelines, post.text_first, post.text_end) > 1:
        return False
    beside: i64 = 0
    for block in range(page.blocks):
        if judgement.chances[block] > _LIKELY and not page.level[block]:
            is_own = block >= post.text_first and block < post.text_end
            beside += 0 if is_own else span(page.prose, block, block + 1)
    return beside * _TIMES_THE_REST < span(page.sizes, post.text_first, post.text_end)


def _post_around(page: MeasuredPage, box: i64, start: i64, limit: i64) -> Post:
    """`start` is the block after the headline, and `limit` the first that is not this post's."""
    text_first, text_end = page.parts.box_first[box], page.parts.box_end[box]
    if not span(page.wording.datelines, start, text_first):
        text_first = _after_byline(page, text_first, text_end)
    first = max(start - _HEAD_ABOVE_HEADLINE, text_first - MOST_HEAD_BLOCKS, i64(0))
    end = max(min(text_end + MOST_TAIL_BLOCKS, limit), text_end)
    return Post(box, first, text_first, text_end, end)


def _after_byline(page: MeasuredPage, first: i64, end: i64) -> i64:
    """A text's box may start with its subject and a line with its date, and no class tells."""
    block = first + 1 if page.level[first] else first
    if block + 1 >= end or page.size[block] > _LONGEST_BYLINE:
        return first
    return block + 1 if span(page.wording.datelines, block, block + 1) else first


def _box_named_like(page: MeasuredPage, model: i64, first: i64, end: i64) -> i64:
    parts, names = page.parts, page.names
    classes = names.classes[names.name[model]]
    for box in range(1, model if classes else i64(0)):
        is_between = parts.box_first[box] >= first and parts.box_end[box] <= end
        if is_between and names.classes[names.name[box]] == classes:
            return box
    return 0


def _likeliest_text(page: MeasuredPage, judgement: Judgement, first: i64, end: i64) -> i64:
    """The largest box around the likeliest paragraph that adds neither a date nor a menu."""
    parts = page.parts
    box = best = i64(0)
    for block in range(first, end):
        size, chance = _said_size(page, block), judgement.chances[block]
        if (
            not page.level[block]
            and size >= _SHORTEST_OPENING
            and chance >= _LIKELY
            and size * chance > best
        ):
            box, best = parts.box[block], size * chance
    if not box or parts.box_first[box] < first or parts.box_end[box] > end:
        return 0
    for _step in range(i64(_MOST_STEPS_UP)):
        outer = page.outer[box]
        if not outer or parts.box_first[outer] < first or parts.box_end[outer] > end:
            break
        expected: i64 = 0
        for block in range(parts.box_first[outer], parts.box_end[outer]):
            if not parts.holds(box, block):
                expected += (judgement.chances[block] - _LIKELY) * page.size[block]
        if expected <= 0:
            break
        box = outer
    return box


def _said_size(page: MeasuredPage, block: i64) -> i64:
    """Links and datelines don't count, but an address that someone has pasted does."""
    parts = page.parts
    if matches(parts.text, skip_blanks(parts.text, parts.start[block]), b"http"):
        return page.size[block]
    if span(page.wording.datelines, block, block + 1):
        return 0
    return page.size[block] - span(parts.linked, block, block + 1)


def _add_attachments(page: MeasuredPage, signs: PostSigns, post: Post) -> None:
    """Files stand below the text's box, and are often what the text is about."""
    for block in range(post.text_end, post.end):
        if _signs_inside(page, signs, post, block) & ATTACHMENT:
            post.text_end = block + 1
        elif page.size[block] > _LONGEST_BLANK:
            break


def _trim(page: MeasuredPage, signs: PostSigns, post: Post) -> None:
    """Moves a signature, buttons or a byline inside the text's box to the head or the tail."""
    for block in range(post.text_first + 1, post.text_end):
        if _signs_inside(page, signs, post, block) & (SIGNATURE | QUOTE) == SIGNATURE:
            post.text_end = block
            break
    while post.text_end - post.text_first > 1 and _is_frame(page, signs, post, post.text_end - 1):
        post.text_end -= 1
    while post.text_end - post.text_first > 1 and _is_frame(page, signs, post, post.text_first):
        post.text_first += 1


def _is_frame(page: MeasuredPage, signs: PostSigns, post: Post, block: i64) -> bool:
    found, size = _signs_inside(page, signs, post, block), page.size[block]
    if size > _LONGEST_FRAME_BLOCK or found & QUOTE:
        return False
    parts = page.parts
    active = span(parts.linked, block, block + 1) + span(parts.in_controls, block, block + 1)
    is_button = active * 4 > size * 3 and page.copies[page.wording.first_copy[block]] > 2
    return is_button or found & _OF_FRAME != 0


def _signs_inside(page: MeasuredPage, signs: PostSigns, post: Post, block: i64) -> i64:
    """What the boxes between a block and its post's own say."""
    parts, box, found = page.parts, page.parts.box[block], i64(0)
    for _step in range(i64(_MOST_STEPS_UP)):
        if box <= post.box:
            break
        found |= signs.of(parts.box_node[box])
        box = parts.box_parent[box]
    return found
