"""How deep each post is nested as a reply."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ...parser.tags import flags_of, tag_table
from ..model.measured_page import MeasuredPage
from ..model.post_groups import stem_of
from .post import Post

_LISTS: Final = tag_table({1: "ol ul"})
_MOST_STEPS_UP: Final = 12


def reply_depths(page: MeasuredPage, posts: list[Post]) -> list[int]:
    parts = page.parts
    levels = vec[i64]([0] * parts.boxes)
    for box in range(1, parts.boxes):
        levels[box] = levels[parts.box_parent[box]] + 1
    depths: list[int] = []
    above: list[Post] = []  # the posts that the next one could answer
    for post in posts:
        while above and not (
            levels[post.box] > levels[above[-1].box] and _answers(page, post, above[-1])
        ):
            above.pop()
        depths.append(len(above))
        above.append(post)
    return depths


def _answers(page: MeasuredPage, reply: Post, earlier: Post) -> bool:
    """Whether the box around both posts is of the same sort as the one around the reply alone."""
    parts, tree = page.parts, page.parts.layout.tree
    outer, inner = earlier.box, reply.box
    for _step in range(i64(_MOST_STEPS_UP)):
        if parts.holds(outer, reply.text_first):
            tags = tree.kind(parts.box_node[outer]), tree.kind(parts.box_node[inner])
            are_lists = flags_of(_LISTS, tags[0]) & flags_of(_LISTS, tags[1]) != 0
            return are_lists or stem_of(page, outer) == stem_of(page, inner)
        outer, inner = parts.box_parent[outer], parts.box_parent[inner]
    return False
