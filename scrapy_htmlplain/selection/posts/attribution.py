"""Finds who wrote each post, and when, among the short texts of its head and tail.

Those also hold ranks, counts, buttons, and the dates of joining and editing. Each text is scored by
its markup, its words and its place, and the best one wins.
"""

import re
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from ...parser.references import decode
from ...parser.scanning import COLON, SPACE, is_digit, is_letter
from ...parser.tags import TEXT
from ..model.arrays import digest_of, groups_of, span
from ..model.datelines import looks_like_date
from ..model.landmarks import NONE
from ..model.measured_page import MeasuredPage
from ..model.post_signs import (
    BUTTONS,
    DATE,
    DETAIL,
    LINK,
    NAME,
    OTHER_DATE,
    PERSON,
    PROFILE,
    QUOTE,
    SIGNATURE,
    STRESSED,
    TIME,
    PostSigns,
)
from ..model.vocabulary import CUE_OF_WORD, TIME_CUE, cue_bits, kind_bits
from ..model.word_keys import add_text_words, word_set
from .post import Post

_LONGEST_NAME: Final = 50  # bytes
_LONGEST_COUNT: Final = 6  # a longer number that links to a profile is a name
_LONGEST_INITIALS: Final = 3
_LONGEST_DATE: Final = 80
_NEAR: Final = 2  # ancestors
_FAR: Final = 5
_LEAST_AUTHOR_SCORE: Final = 2
_FOR_USUAL_PLACE: Final = 3
_FOR_FIRST_PLACE: Final = 2
_AGAINST_LATER_PLACE: Final = 4
_LEAST_DATE_SCORE: Final = -3
_LONGEST_LEAD: Final = 24
_LONGEST_CLOCK: Final = 8
_LONGEST_AGO: Final = 8  # the word, in any language
_LEGAL: Final[i64] = cue_bits("legal")
_MENUS: Final[i64] = kind_bits("menus nav")
_OF_BYLINE: Final = NAME | PERSON | PROFILE
_EDGES: Final = " ,:|·•»«›‹-–—()[]"
_OTHER_DATE_WORDS: Final = word_set(
    "joined join registered since founded edited modified updated last seen registriert seit "
    "anmeldungsdatum bearbeitet zuletzt geändert inscription inscrit inscrite depuis modifié "
    "modification registrado registro desde editado iscritto 注册 编辑 最后 регистрация",
)
_LEAD_WORDS: Final = re.compile(
    r"^(?:.*[^\W\d]: +)?(?:(?:by|von|par|por|da|door|от|posted|on|am|le|el|at|发表于) +)*", re.I
)
_REPLY_TO: Final = (
    r"(?:in )?(?:repl(?:y|ying|ied) to|antwort (?:an|auf)|en réponse à|en respuesta a)"
)
_SAYS: Final = "says|said|wrote|sagt|schrieb|dit|dice|zegt"  # with a capital, a surname
_BEFORE_ADDRESSEE: Final = re.compile(rf"(?i)\b{_REPLY_TO}\W*$")
# "3 May (edited 4 May)", "Ann (157)", "3 May in reply to", "Ann says"
_ASIDE: Final = re.compile(rf"(?i)(?<=\d) \(.*|(?<=\S) ?\(\d+$| {_REPLY_TO}.*| (?-i:{_SAYS})$")


@final
class _Label:
    """A short text beside a post's own."""

    def __init__(self, signs: PostSigns, node: i64, start: i64, end: i64, is_in_head: bool) -> None:
        self.node: Final = node
        self.start: Final = start  # in the page's text
        self.end: Final = end
        self.is_in_head: Final = is_in_head
        # The signs of the elements around it.
        self.near: Final = signs.around(node, _NEAR)
        self.far: Final = signs.around(node, _FAR)
        self.is_date = False
        self.is_astray = False  # the first post's head may take in some of the page's own
        self.template: i64 = 0  # of its block
        self.same: i64 = 0  # a number that labels with the same words share
        self.posts: i64 = 0  # how many posts have those words


def attribute(page: MeasuredPage, signs: PostSigns, posts: list[Post]) -> None:
    by_post = [_labels_of(page, signs, post) for post in posts]
    _count_posts(page.parts.text, by_post)
    for post, labels in zip(posts, by_post, strict=True):
        _find_author(page, post, labels, len(posts), NONE)
        _find_date(page, post, labels)
    usual = _usual_template(page, posts, by_post)
    for post, labels in zip(posts, by_post, strict=True):
        if usual != NONE and _template_of_author(post, labels) != usual:
            _find_author(page, post, labels, len(posts), usual)


def _usual_template(page: MeasuredPage, posts: list[Post], by_post: list[list[_Label]]) -> i64:
    """Where half of the authors stand. A name that is marked up unusually stands there too."""
    counts = vec[i64]([0] * page.blocks)
    for post, labels in zip(posts, by_post, strict=True):
        template = _template_of_author(post, labels)
        if template != NONE:
            counts[template] += 1
            if counts[template] * 2 >= len(posts):
                return template
    return NONE


def _template_of_author(post: Post, labels: list[_Label]) -> i64:
    for label in labels:
        if label.node == post.author_node:
            return label.template
    return NONE


def _count_posts(text: bytes, by_post: list[list[_Label]]) -> None:
    """A text that every post has is more likely a button than a name."""
    same = groups_of(
        vec[i64]([digest_of(text, one.start, one.end) for labels in by_post for one in labels])
    )
    counts, counted_in = vec[i64]([0] * len(same)), vec[i64]([-1] * len(same))
    index: i64 = 0
    for post in range(i64(len(by_post))):
        for label in by_post[post]:
            label.same = same[index]
            counts[label.same] += 1 if counted_in[label.same] != post else 0
            counted_in[label.same] = post
            index += 1
    for labels in by_post:
        for label in labels:
            label.posts = counts[label.same]


def _find_author(
    page: MeasuredPage, post: Post, labels: list[_Label], posts: i64, usual: i64
) -> None:
    """A name comes before a rank and the links to its owner's other pages.

    That tells nothing in a head that starts above the headline, as it may hold the page's own.
    """
    text, best = page.parts.text, i64(_LEAST_AUTHOR_SCORE - 1)
    goes_by_order = post.first > page.landmarks.headline
    is_first = goes_by_order and not any(label.near & PROFILE for label in labels)
    is_named = False
    for label in labels:
        if label.is_astray and label.template != usual:
            continue
        score = _author_score(text, label)
        if score < 0:
            continue
        is_whole = label.is_in_head and label.end - label.start > _LONGEST_INITIALS
        score += _FOR_USUAL_PLACE if label.template == usual else 0
        score += _FOR_FIRST_PLACE if is_first and is_whole and not label.near & LINK else 0
        score -= _AGAINST_LATER_PLACE if is_named and label.is_in_head else 0
        score -= 2 if posts > 1 and label.posts == posts else 0
        score -= _against_words(text, label) if score > best else 0
        if score > best:
            best, post.author_node = score, label.node
            post.is_signed = label.far & _OF_BYLINE != 0
            is_named = goes_by_order and is_whole and label.near & PROFILE != 0
        is_first = False
    post.author = _LEAD_WORDS.sub("", _ASIDE.sub("", _shown(page, post.author_node)))


def _find_date(page: MeasuredPage, post: Post, labels: list[_Label]) -> None:
    """Of equals the nearest to the post's text wins. A time of day may follow on its own."""
    text, best, found = page.parts.text, i64(_LEAST_DATE_SCORE - 1), i64(-1)
    for index in range(i64(len(labels))):
        label = labels[index]
        if label.is_date:
            score = _date_score(text, label, labels[index - 1] if index else None)
            if score > best or (score == best and label.is_in_head):
                best, found = score, index
    if found >= 0:
        post.date_node = labels[found].node
        post.date = _LEAD_WORDS.sub("", _ASIDE.sub("", _shown(page, post.date_node)))
        if found and _is_amount_of(text, labels[found - 1], labels[found]):
            post.date_node = labels[found - 1].node
            post.date = f"{_shown(page, post.date_node)} {post.date}"
        if found + 1 < len(labels) and _is_only_clock(text, labels[found + 1]):
            post.date += f" {_shown(page, labels[found + 1].node)}"


def _labels_of(page: MeasuredPage, signs: PostSigns, post: Post) -> list[_Label]:
    parts, tree, text = page.parts, page.parts.layout.tree, page.parts.text
    headline = page.landmarks.headline
    labels: list[_Label] = []
    for block in range(post.first, post.end):
        if (block >= post.text_first and block < post.text_end) or block == headline:
            continue
        if page.wording.cues[block] & _LEGAL:  # the year of a copyright is no post's date
            continue
        kinds = page.kinds_of(block) & ~page.kinds[post.box]
        is_dated = span(page.wording.datelines, block, block + 1) + page.wording.digits[block] != 0
        in_menu = post.first <= headline and kinds & _MENUS != 0
        for node in range(parts.first_node[block], parts.end_node[block]):
            if tree.kind(node) != TEXT:
                continue
            start, end = parts.span_of(node)
            while start < end and text[start] <= SPACE:
                start += 1
            if end - start > 1 and end - start <= _LONGEST_DATE:
                label = _Label(signs, node, start, end, block < post.text_first)
                label.template = page.template[block]
                label.is_date = label.near & TIME != 0 or (
                    is_dated and looks_like_date(text, start, end)
                )
                label.is_astray = in_menu or (block < headline and not label.far & _OF_BYLINE)
                if label.near & PROFILE and _is_addressee(text, label):
                    post.addressee_node = node
                else:
                    labels.append(label)
    return labels


def _date_score(text: bytes, label: _Label, previous: _Label | None) -> i64:
    near = label.near
    score: i64 = 3 if near & TIME else 2 if near & DATE else 0
    score += 1 if label.is_in_head else 0
    score += -3 if _is_only_clock(text, label) else 1 if _has_clock(text, label) else 0
    score += 0 if _first_digit(text, label) < label.end or near & DATE else -2
    score -= 4 if label.far & (OTHER_DATE | QUOTE | SIGNATURE) else 0
    score -= 3 if near & PROFILE or (near & DETAIL and not near & DATE) else 0
    is_other = _names_other_date(text, label)
    if previous is not None and _first_digit(text, previous) == previous.end:
        is_other = is_other or _names_other_date(text, previous)
    return score - (7 if is_other else 0)


def _author_score(text: bytes, label: _Label) -> i64:
    near, far = label.near, label.far
    if label.end - label.start > _LONGEST_NAME or text[label.end - 1] == COLON:
        return -1
    if label.is_date and not (near & PROFILE or (near & NAME and not near & DATE)):
        return -1  # but `ann1990` is a name
    is_long = label.end - label.start > _LONGEST_COUNT
    if not (_has_letter(text, label) or (near & PROFILE and (near & NAME or is_long))):
        return -1
    score: i64 = 4 if near & PROFILE else 2 if far & PROFILE else 0
    score += 3 if near & NAME else 2 if near & PERSON else 0
    score += 1 if far & PERSON else 0
    score += 1 if near & LINK else 0
    score += 2 if near & STRESSED else 1 if far & STRESSED else 0
    score += 1 if label.is_in_head else 0
    score -= 2 if near & DETAIL and not near & NAME else 0
    score -= 3 if near & (BUTTONS | DATE) and not near & NAME else 0
    return score - (4 if far & (QUOTE | SIGNATURE) else 0)


def _against_words(text: bytes, label: _Label) -> i64:
    """`Reply`, `Follow` and `Posts by this author` are no names."""
    for key in add_text_words(vec[u64](), text, label.start, label.end):
        cue = CUE_OF_WORD.get(key) - 1
        if cue >= 0 and cue != TIME_CUE:
            return 3
    return 0


def _is_addressee(text: bytes, label: _Label) -> bool:
    before = text[max(label.start - _LONGEST_LEAD, i64(0)) : label.start]
    return _BEFORE_ADDRESSEE.search(decode(before).rpartition("\n")[2]) is not None


def _names_other_date(text: bytes, label: _Label) -> bool:
    keys = add_text_words(vec[u64](), text, label.start, _first_digit(text, label))
    return _OTHER_DATE_WORDS.total(keys, 0, len(keys)) != 0


def _is_amount_of(text: bytes, label: _Label, date: _Label) -> bool:
    """`<a>3 days</a> ago` is one date."""
    if _first_digit(text, date) < date.end or date.end - date.start > _LONGEST_AGO:
        return False
    is_beside = label.template == date.template and date.start - label.end <= 1
    return is_beside and _first_digit(text, label) < label.end and not label.near & (NAME | PROFILE)


def _is_only_clock(text: bytes, label: _Label) -> bool:
    return label.end - label.start <= _LONGEST_CLOCK and _has_clock(text, label)


def _has_clock(text: bytes, label: _Label) -> bool:
    for at in range(label.start + 1, label.end - 1):
        if text[at] == COLON and is_digit(text[at - 1]) and is_digit(text[at + 1]):
            return True
    return False


def _first_digit(text: bytes, label: _Label) -> i64:
    at = label.start
    while at < label.end and not is_digit(text[at]):
        at += 1
    return at


def _has_letter(text: bytes, label: _Label) -> bool:
    """`0xC2` and `0xE2` start signs such as `·` and `★`."""
    for at in range(label.start, label.end):
        byte: i64 = text[at]
        if is_letter(byte) or (byte > 0xC2 and byte != 0xE2):
            return True
    return False


def _shown(page: MeasuredPage, node: i64) -> str:
    if not node:
        return ""
    start, end = page.parts.span_of(node)
    return " ".join(decode(page.parts.text[start:end]).split()).strip(_EDGES)
