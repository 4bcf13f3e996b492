"""Labels for the forests that find posts, and scores for `doc.posts()` on labelled threads."""

import re
from collections import Counter
from typing import Any
from urllib.parse import urljoin

import numpy as np

from example import Example, Floats, as_array, inside, runs_of
from scoring import Scores, Truth, word_f1, words
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage
from scrapy_htmlplain.selection.model.post_features import PostFeatures
from scrapy_htmlplain.selection.model.vocabulary import kind_bits

# No set labels an article's comments, but common blog software names their texts so.
_COMMENT_TEXTS = [
    ".comment-content, .comment-text, .comment_text, .commenttext, .comment__content",
    ".comment_content, .comment__text, .wpd-comment-text, .comment-message, .commentText",
    ".comment-body:not(:has(div, footer, cite)), .comment-body:not(:has(div > p)) > p",
]
_MAY_BE_POSTS = kind_bits("comments posts reviews")
_LONGEST_COUNTED = 300  # bytes of a block, so that short posts count too
_MOST_OF_QUESTION = 0.5  # beside its replies
_SHARPNESS = 10
_LEAST_BEST_F1 = 0.5
_MOST_UNKNOWN = 0.3
_FOUND = 0.8  # the word F1 at which a post counts as found
_SESSION = re.compile(r"^https?:|\bs(id)?=\w{32}&?")


def post_labels(page: MeasuredPage, kind: str, labels: Floats) -> Floats:
    """By block: 1 in a post's text, 0 elsewhere, and NaN where that is not known."""
    if kind == "forum":  # some references have each post's author and date too
        is_dateline = (np.diff(as_array(page.wording.datelines)) > 0) & (as_array(page.size) < 60)
        return np.asarray(labels * ~is_dateline)
    kinds = as_array([page.kinds_of(block) for block in range(page.blocks)])
    if not (kinds & _MAY_BE_POSTS).any():
        return np.zeros(page.blocks)
    comments = inside(page, _COMMENT_TEXTS)
    return comments if comments.any() else np.where(kinds & _MAY_BE_POSTS, np.nan, 0)


def group_labels(example: Example, features: PostFeatures) -> tuple[Floats, Floats]:
    """By group: how nearly it is the best one for the page's posts, and whether that is known."""
    sizes = np.minimum(as_array(example.page.size), _LONGEST_COUNTED).astype(float)
    posts = runs_of(example.posts > 0.5)
    if example.kind == "forum" and len(posts) > 1:
        # A question is found from its replies, but they are not found from it.
        first, end = posts[0]
        replies = sizes[end:] @ (example.posts[end:] > 0.5)
        sizes[first:end] *= min(1, _MOST_OF_QUESTION * replies / sizes[first:end].sum())
    wanted, unknown = np.nan_to_num(example.posts) * sizes, np.isnan(example.posts) * sizes
    totals = np.cumsum(np.pad([sizes, wanted, unknown], ((0, 0), (1, 0))), axis=1)
    sums = [
        (totals[:, as_array(group.text_end)] - totals[:, as_array(group.text_first)]).sum(axis=1)
        for group in features.groups
    ]
    size, found, unsure = np.array(sums).reshape(-1, 3).T
    f1 = 2 * found / (size + wanted.sum() + 1e-9)
    is_known = unsure <= _MOST_UNKNOWN * size
    if f1.max(initial=0) < _LEAST_BEST_F1:
        return 0 * f1, 1.0 * (is_known & (found < _MOST_UNKNOWN * size) & (example.kind != "forum"))
    return (f1 / f1.max()) ** _SHARPNESS, 1.0 * is_known


def score_posts(truth: Truth, found: list[dict[str, Any]]) -> Scores:
    counts = Counter({"posts": len(found) + len(truth["posts"])})
    left = list(found)
    for known in truth["posts"]:
        post = next((one for one in left if word_f1(one["text"], known["text"]) >= _FOUND), None)
        if post is None:
            continue
        left.remove(post)
        counts.update(found=1, authors=_is_author(post, known["author"], truth["url"]))
        numbers = set(map(int, re.findall(r"\d+", known["date"])))
        if any(1990 <= number < 2030 for number in numbers):  # a date as shown may lack its year
            day = post["published"] or "0000-00-00"
            counts.update(dated=1, dates={int(day[:4]), int(day[8:10])} <= numbers)
    return dict(counts)


def _is_author(post: dict[str, Any], label: str, page_url: str) -> bool:
    """The label is a name, or the link to a profile."""
    links = {
        _SESSION.sub("", url).rstrip("/&?")
        for url in (post["author_url"] or "", urljoin(page_url, label))
    }
    return len(links) == 1 or words(post["author"] or "") == words(label)
