"""Finds the groups of like boxes that could each hold the text of one post.

Every post of a thread is made from one template, so the boxes with their texts look alike, and
each has a date nearby. Teasers and signatures do too, which the model learns to tell apart.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u64

from ...parser.tags import tag_id
from .arrays import groups_of, mixed, span
from .measured_page import MeasuredPage
from .vocabulary import kind_bits

_P: Final = tag_id("p")
_ANCHOR: Final[i64] = kind_bits("anchor")
_NAMED_AS_POSTS: Final[i64] = kind_bits("comments posts")
_NAMED_AS_TEXT: Final[i64] = kind_bits("bodies comments posts texts")
_LEAST_TEXT: Final = 30  # in all of a group's boxes, outside links
_LEAST_MEAN_TEXT: Final = 12
_MOST_BRIEF_REPLIES: Final = 4
_SHORTEST_REPLY: Final = 4
MOST_HEAD_BLOCKS: Final = 24
MOST_TAIL_BLOCKS: Final = 12
_MOST_STEPS_UP: Final = 12


@final
class PostGroup:
    """By post: its text's box, that text's range of blocks, and the whole post's range.

    The blocks of a post before its text are its *head*, and those after it are its *tail*.
    """

    def __init__(self, boxes: vec[i64], text_first: vec[i64], text_end: vec[i64]) -> None:
        self.count: Final[i64] = len(boxes)
        self.boxes: Final = boxes
        self.text_first: Final = text_first
        self.text_end: Final = text_end
        self.first: Final = text_first[:]
        self.end: Final = text_end[:]

    def text_sum(self, totals: vec[i64]) -> i64:
        """The part of some running totals that lies in the posts' texts."""
        found: i64 = 0
        for post in range(self.count):
            found += totals[self.text_end[post]] - totals[self.text_first[post]]
        return found

    def post_sum(self, totals: vec[i64]) -> i64:
        found: i64 = 0
        for post in range(self.count):
            found += totals[self.end[post]] - totals[self.first[post]]
        return found


def post_groups(page: MeasuredPage) -> list[PostGroup]:
    parts = page.parts
    alike = groups_of(_looks(page))
    following = vec[i64]([0] * parts.boxes)  # by box, the next that looks like it
    last = vec[i64]([0] * parts.boxes)
    counts, texts = vec[i64]([0] * parts.boxes), vec[i64]([0] * parts.boxes)
    for box in range(1, parts.boxes):
        leader = alike[box]
        following[last[leader]], last[leader] = box, box
        counts[leader] += 1
        texts[leader] += page.size_of(box) - parts.sum_in(parts.linked, box)
    groups: list[PostGroup] = []
    for box in range(1, parts.boxes):
        if not texts[box]:  # as for all but the first of a group
            continue
        # A first post that fills the page is taken for its wrapper, and loses its kinds.
        is_named = (page.kinds[box] | page.kinds[following[box]]) & _NAMED_AS_POSTS != 0
        if texts[box] < _least_text(counts[box], is_named):
            continue
        if counts[box] == 1 and not (is_named and page.names.kinds[box] & _NAMED_AS_TEXT):
            continue
        if is_named or _dated_boxes(page, box, following) * 2 > counts[box]:
            group = _group_from(page, box, following)
            if is_named or group.count > 1:
                _find_frames(page, group)
                if is_named or group.post_sum(page.wording.datelines) * 2 > group.count:
                    groups.append(group)
    return groups


def _least_text(count: i64, is_named: bool) -> i64:
    """A few replies may all be as short as "Thanks!", but then only their names tell."""
    if is_named and count <= _MOST_BRIEF_REPLIES:
        return _SHORTEST_REPLY * count
    return max(i64(_LEAST_TEXT), _LEAST_MEAN_TEXT * count)


def stem_of(page: MeasuredPage, box: i64) -> i64:
    """A hash of a box's tag and its most common class word, which posts share."""
    tag = page.parts.layout.tree.kind(page.parts.box_node[box])
    return mixed(tag, u64(page.names.common_word[page.names.name[box]]))


def _looks(page: MeasuredPage) -> vec[i64]:
    """By box, a hash of its name and its parent's. It is the same at any depth of replies."""
    parts, names = page.parts, page.names
    stems, looks = vec[i64]([0] * parts.boxes), vec[i64]([0] * parts.boxes)
    for box in range(1, parts.boxes):
        parent, classes = parts.box_parent[box], names.classes[names.name[box]]
        stems[box] = stem_of(page, box)
        own = classes or stems[parts.box_parent[parent]] + (1 if names.kinds[box] & _ANCHOR else 0)
        looks[box] = mixed(mixed(stems[box], u64(own)), u64(stems[parent]))
    return looks


def _dated_boxes(page: MeasuredPage, box: i64, following: vec[i64]) -> i64:
    """How many of some like boxes have a date in or near them, and after the one before."""
    parts, datelines = page.parts, page.wording.datelines
    count = previous = i64(0)
    while box:
        first, end, after = parts.box_first[box], parts.box_end[box], following[box]
        stop = min(end + MOST_TAIL_BLOCKS, parts.box_first[after] if after else page.blocks)
        is_run = after != 0 and stop == end and _is_paragraph(page, box)
        if is_run or span(datelines, max(previous, first - MOST_HEAD_BLOCKS), stop):
            count += 1
        previous, box = previous if is_run else end, after
    return count


def _is_paragraph(page: MeasuredPage, box: i64) -> bool:
    return page.parts.layout.tree.kind(page.parts.box_node[box]) == _P


def _group_from(page: MeasuredPage, box: i64, following: vec[i64]) -> PostGroup:
    """Paragraphs of one parent are one text. A text ends where a reply inside it starts."""
    parts, datelines = page.parts, page.wording.datelines
    boxes, firsts, ends = vec[i64](), vec[i64](), vec[i64]()
    while box:
        first, last = parts.box_first[box], i64(len(boxes)) - 1
        is_sibling = last >= 0 and parts.box_parent[boxes[last]] == parts.box_parent[box]
        if is_sibling and _is_paragraph(page, box) and not span(datelines, ends[last], first):
            ends[last] = parts.box_end[box]
        elif last < 0 or first > firsts[last]:
            if last >= 0:
                ends[last] = min(ends[last], first)
            boxes, firsts = append(boxes, box), append(firsts, first)
            ends = append(ends, parts.box_end[box])
        box = following[box]
    return PostGroup(boxes, firsts, ends)


def _find_frames(page: MeasuredPage, group: PostGroup) -> None:
    """Widen each post to the largest box that does not reach back to the text before it."""
    parts, count = page.parts, group.count
    for post in range(count - 1, -1, -1):
        box = group.boxes[post]
        if count == 1:
            box = _dated_box_around(page, box)
        elif post:
            box = _largest_without(page, box, group.text_first[post - 1])
        else:
            box = _largest_without(page, box, group.text_first[1])
            if parts.box_first[box] == group.text_first[0] and group.first[1] < group.text_first[1]:
                box = page.outer[box]  # which holds its head and its replies
        lowest = group.text_end[post - 1] if post else i64(0)
        highest = group.first[post + 1] if post + 1 < count else page.blocks
        first = max(parts.box_first[box], group.text_first[post] - MOST_HEAD_BLOCKS)
        group.first[post] = max(first, lowest)
        end = min(parts.box_end[box], group.text_end[post] + MOST_TAIL_BLOCKS)
        group.end[post] = max(min(end, highest), group.text_end[post])
    if count > 1:
        _add_loose_heads(page, group)


def _largest_without(page: MeasuredPage, box: i64, block: i64) -> i64:
    for _step in range(i64(_MOST_STEPS_UP)):
        if not box or page.parts.holds(page.outer[box], block):
            break
        box = page.outer[box]
    return box


def _dated_box_around(page: MeasuredPage, text: i64) -> i64:
    datelines, box = page.wording.datelines, page.outer[text]
    for _step in range(i64(_MOST_STEPS_UP // 3)):
        if page.parts.sum_in(datelines, box) > page.parts.sum_in(datelines, text):
            return box
        box = page.outer[box]
    return page.outer[text]


def _add_loose_heads(page: MeasuredPage, group: PostGroup) -> None:
    """In a table or a `dl`, a post's head can be the row before it, with no box around both."""
    datelines = page.wording.datelines
    between = framed = headed = i64(0)
    for post in range(i64(1), group.count):
        first, text_first = group.first[post], group.text_first[post]
        between += 1 if span(datelines, group.end[post - 1], first) else 0
        in_tail = span(datelines, group.text_end[post], group.end[post])
        framed += 1 if span(datelines, first, text_first) + in_tail else 0
        headed += 1 if first < text_first else 0
    if between > framed or not headed:
        length = i64(MOST_HEAD_BLOCKS)
        for post in range(i64(1), group.count):
            length = min(length, group.first[post] - group.end[post - 1])
        for post in range(group.count):
            group.first[post] = max(group.first[post] - length, i64(0))
