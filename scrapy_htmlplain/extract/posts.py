"""A page's posts as records: a forum's thread, a question and its answers, or comments."""

import re
from typing import Any, Final, final

from mypy_extensions import i64

from ..parser.references import decode
from ..parser.tags import tag_id
from ..parser.tree import NAMED, Tree
from ..parser.urls import UrlResolver
from ..render.layout import Layout
from ..render.rules import BROWSER
from ..selection.model.measured_page import MeasuredPage
from ..selection.model.post_signs import PROFILE, TIME
from ..selection.model.scorer import Judgement, shipped_scorer
from ..selection.posts.finding import find_posts
from ..selection.posts.nesting import reply_depths
from ..selection.posts.post import Post
from .metadata.dates import read_date
from .metadata.reader import read_declared_language

_A: Final = tag_id("a")
_DATE_ATTRIBUTES: Final = (b"datetime", b"content", b"title", b"data-date-string", b"data-datetime")
_NEAR: Final = 3  # ancestors
_MOST_STEPS_UP: Final = 8
_NUMERIC_DATE: Final = re.compile(r"(?<![\d.])(\d\d?)([-/.])(\d\d?)\2(?:\d\d){1,2}(?!\d)")
_LAST_MONTH: Final = 12
# Languages that stand for an order of day and month.
_DAY_FIRST: Final = "en-gb"
_MONTH_FIRST: Final = "en-us"
_NUMBER: Final = re.compile(r"\d+")


def read_posts(tree: Tree, resolver: UrlResolver) -> list[dict[str, Any]]:
    page = MeasuredPage(Layout(tree, BROWSER.stylesheet))
    return post_records(page, shipped_scorer().judge(page), resolver) if page.total_size else []


def post_records(
    page: MeasuredPage, judgement: Judgement, resolver: UrlResolver
) -> list[dict[str, Any]]:
    posts = find_posts(page, judgement)
    if not posts:
        return []
    reader = _PostReader(page, judgement, resolver, _date_order(page, posts))
    return [
        {
            "author": post.author or None,
            "author_url": reader.author_url(post),
            "published": reader.published(post) or None,
            "text": reader.text(post),
            "url": reader.url(post),
            "depth": depth,
        }
        for post, depth in zip(posts, reply_depths(page, posts), strict=True)
    ]


def _date_order(page: MeasuredPage, posts: list[Post]) -> str:
    """One `25/03/2024` in a thread tells how to read its `04/03/2024`; else its language may."""
    for post in posts:
        found = _NUMERIC_DATE.search(post.date)
        if found and max(int(found[1]), int(found[3])) > _LAST_MONTH:
            return _DAY_FIRST if int(found[1]) > _LAST_MONTH else _MONTH_FIRST
    return read_declared_language(page.parts.layout.tree) or ""


@final
class _PostReader:
    def __init__(
        self, page: MeasuredPage, judgement: Judgement, resolver: UrlResolver, language: str
    ) -> None:
        self._parts: Final = page.parts
        self._tree: Final = page.parts.layout.tree
        self._attributes: Final = page.parts.layout.attributes
        self._signs: Final = judgement.thread.signs
        self._resolver: Final = resolver
        self._language: Final = language

    def text(self, post: Post) -> str:
        parts = self._parts
        text = decode(parts.text[parts.start[post.text_first] : parts.end[post.text_end - 1]])
        return text.lstrip("\n\t").rstrip()

    def author_url(self, post: Post) -> str | None:
        """The link on the author's name, or else the first to a profile above the text."""
        link = self._link_around(post.author_node)
        if not link and post.author_node:
            other = self._link_around(post.addressee_node)
            for node in range(self._frame_start(post), self._parts.first_node[post.text_first]):
                if self._tree.kind(node) == _A and self._signs.of(node) & PROFILE and node != other:
                    return self._target(node)
        return self._target(link)

    def published(self, post: Post) -> str:
        """What the markup says for programs comes first, as `3 days ago` names no day."""
        node = post.date_node
        if not node:
            times = [one for one in self._frame_elements(post) if self._signs.of(one) & TIME]
            return self._declared_date(times[0]) if times else ""
        for _level in range(i64(_NEAR)):
            node = self._tree.parent(node)
            if found := self._declared_date(node):
                return found
        return self._read(post.date)

    def url(self, post: Post) -> str | None:
        """The link on its date, or one to an anchor of its own; else that anchor."""
        if url := self._target(self._link_around(post.date_node)):
            return url
        elements = self._frame_elements(post)
        anchors = self._anchors(post, elements)
        for node in elements:
            if self._tree.kind(node) == _A:
                href = self._attributes.get(node, b"href") or ""
                if href.partition("#")[2] in anchors:
                    return self._resolver.resolve(href)
        return self._resolver.place(anchors[0]) if anchors else None

    def _anchors(self, post: Post, elements: list[i64]) -> list[str]:
        """Its numbered ids, outermost first. One with no number is the same on every page."""
        parts, box = self._parts, post.box
        around: list[i64] = []
        while box and parts.box_first[box] >= post.first and len(around) < _MOST_STEPS_UP:
            around.insert(0, parts.box_node[box])
            box = parts.box_parent[box]
        names = [self._anchor(node) for node in around + elements]
        return [name for name in names if _NUMBER.search(name)]

    def _anchor(self, element: i64) -> str:
        if not self._tree.marks(element) & NAMED:
            return ""
        name = self._attributes.get(element, b"name") if self._tree.kind(element) == _A else None
        return self._attributes.get(element, b"id") or name or ""

    def _declared_date(self, element: i64) -> str:
        for name in _DATE_ATTRIBUTES:
            if found := self._read(self._attributes.get(element, name) or ""):
                return found
        return ""

    def _read(self, date: str) -> str:
        found = _NUMERIC_DATE.search(date)
        if found and self._language in (_DAY_FIRST, _MONTH_FIRST):
            day, month = (1, 3) if self._language == _DAY_FIRST else (3, 1)
            year = date[found.end(3) + 1 : found.end()]
            date = f"{year if len(year) > 2 else '20' + year}-{found[month]}-{found[day]}"
        return read_date(date, self._language)

    def _frame_start(self, post: Post) -> i64:
        """Its first node, which may be an anchor or a picture before its first words."""
        parts, tree = self._parts, self._tree
        node = parts.first_node[post.first]
        earliest = parts.end_node[post.first - 1] if post.first else i64(1)
        while tree.parent(node) >= earliest:
            node = tree.parent(node)
        return node

    def _frame_elements(self, post: Post) -> list[i64]:
        parts = self._parts
        head = range(self._frame_start(post), parts.first_node[post.text_first])
        tail = range(parts.end_node[post.text_end - 1], parts.end_node[post.end - 1])
        return [node for node in [*head, *tail] if self._tree.is_element(node)]

    def _link_around(self, node: i64) -> i64:
        for _level in range(i64(_NEAR + 1) if node else i64(0)):
            node = self._tree.parent(node)
            if self._tree.kind(node) == _A:
                return node
        return 0

    def _target(self, link: i64) -> str | None:
        href = self._attributes.get(link, b"href") if link else None
        return self._resolver.resolve(href) if href and href != "#" else None
