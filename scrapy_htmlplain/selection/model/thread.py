"""The posts that a page has, if any: a forum's thread, or the comments under an article."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from .forest import CERTAIN
from .genre import LISTING
from .landmarks import NONE
from .post_features import PostFeatures
from .post_groups import PostGroup

# What a block is to the posts.
FRAME: Final = 1  # a part of a head or a tail
POST_TEXT: Final = 2

_SURELY_POSTS: Final = 500
_HAS_POSTS: Final = 300
_HAS_EXPECTED_POSTS: Final = 100
_LISTING_HAS_POSTS: Final = 750
_IS_LISTING: Final = 500
_IS_DISCUSSION: Final = 500
_IS_SURELY_DISCUSSION: Final = 800


@final
class Thread:
    def __init__(self, features: PostFeatures, chances: vec[i64], as_content: vec[i64]) -> None:
        """By group: the chance that it is the posts, and that such posts are the page's content."""
        self.signs: Final = features.signs
        self.group: PostGroup | None = None
        self.chance: i64 = 0
        self.content_chance: i64 = 0
        self.follows_article = False
        self.roles: Final = vec[i64]([0] * features.page.blocks)  # by block
        self.first = self.end = features.page.blocks
        if not features.groups:
            return
        best = _likeliest(features.groups, chances, 0)
        self.chance = chances[best]
        is_forum = as_content[best] >= _IS_SURELY_DISCUSSION
        if self.chance >= _least_chance(features, features.groups[best], is_forum):
            self.content_chance = as_content[best]
            if is_forum and features.groups[best].count == 1:
                best = _replies_to(best, features.groups, chances)
            group = self.group = features.groups[best]
            self.follows_article = features.follows_article(group)
            if self.follows_article and self.content_chance < _IS_SURELY_DISCUSSION:
                self.content_chance = min(self.content_chance, i64(_IS_DISCUSSION - 1))
            elif self.chance >= _SURELY_POSTS and features.stands_alone(group):
                self.content_chance = max(self.content_chance, i64(_IS_DISCUSSION))
            self.first, self.end = group.first[0], group.end[group.count - 1]
            for post in range(group.count):
                for block in range(group.first[post], group.end[post]):
                    is_text = block >= group.text_first[post] and block < group.text_end[post]
                    self.roles[block] = POST_TEXT if is_text else FRAME

    def is_discussion(self) -> bool:
        """Whether the posts are what the page is for, rather than comments on it."""
        return self.content_chance >= _IS_DISCUSSION

    def standing(self) -> i64:
        """A coarse feature: 0 for sure comments, 4 for no posts, and 8 for a sure discussion."""
        return 4 if self.group is None else self.content_chance * 9 // (CERTAIN + 1)


def _least_chance(features: PostFeatures, group: PostGroup, is_forum: bool) -> i64:
    """Posts are expected on a forum and under an article. A listing's teasers only look alike."""
    if features.by_block.words.genre.chances[LISTING] >= _IS_LISTING:
        return _LISTING_HAS_POSTS
    is_expected = is_forum or (group.count > 1 and features.follows_article(group))
    return _HAS_EXPECTED_POSTS if is_expected else _HAS_POSTS


def _likeliest(groups: list[PostGroup], chances: vec[i64], first: i64) -> i64:
    """Of the groups whose texts start at a block or later; or `NONE`."""
    best: i64 = NONE
    for index in range(i64(len(groups))):
        if groups[index].text_first[0] >= first and (
            best == NONE or chances[index] > chances[best]
        ):
            best = index
    return best


def _replies_to(lone: i64, groups: list[PostGroup], chances: vec[i64]) -> i64:
    """A long question can outweigh its replies. It is found from them, but they are not from it."""
    replies = _likeliest(groups, chances, groups[lone].text_end[0])
    return replies if replies != NONE and chances[replies] >= _HAS_EXPECTED_POSTS else lone
