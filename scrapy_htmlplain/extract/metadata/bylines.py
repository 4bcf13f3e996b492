"""The phrases among which a page shows its author and date, each with cues to what it is.

They are the text nodes around the headline, and later ones that look like a signature.
"""

from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import FIRST_TAG, TEXT, tag_id
from ...render.layout import BLOCK, HIDDEN
from ..element_text import ElementText
from . import hints
from .dates import find_date, read_date
from .declarations import Declarations
from .people import split_words
from .titles import Headline

# In text nodes.
_BEFORE: Final = 10
_AFTER: Final = 45
_LATER: Final = 24
# In ancestors.
_NEAR: Final = 3
_FAR: Final = 12
# In characters or bytes.
_SIGNATURE: Final = 70
_PROSE: Final = 120
_LONGEST: Final = 600
# In words.
_SENTENCE: Final = 5

_IMG: Final = tag_id("img")
_NAV: Final = tag_id("nav")
_SELECT: Final = tag_id("select")
_SIGNING: Final = hints.Stems({1: "written author posted published"})

Candidate = tuple[str, dict[str, int]]  # a value, and how much of each cue it has


@final
class Phrase:
    def __init__(self, node: i64, text: str) -> None:
        self.node: Final = node
        self.text: Final = text  # empty for a long run of prose
        self.distance: i64 = 0  # in text nodes from the headline; negative before it
        self.prose: i64 = 0  # long runs between it and the headline
        self.headings: i64 = 0  # headings between it and the headline
        self.teasers: i64 = 0  # those of them that link to other pages
        self.own: i64 = 0  # the hints of the elements that hold little else
        self.near: i64 = 0  # those of its nearest ancestors
        self.outer: i64 = 0  # those of all ancestors that don't hold the headline
        self.words: list[str] = []  # with `0` in place of the date
        self.date = ""
        self.before_date = ""
        self.after_date = ""


@final
class Byline:
    def __init__(self, labels: ElementText, declared: Declarations, headline: Headline) -> None:
        self._labels: Final = labels
        self._hints: Final = hints.Hints(labels.tree)
        self._language: Final = declared.language
        self._is_article: Final = declared.first(["og:type"]).lower() == "article"
        self._anchor: Final[i64] = headline.node or _find_text(labels, headline.text)
        self.phrases: Final[list[Phrase]] = []
        texts = _visible_texts(labels, self._anchor)
        before = [node for node in texts if node < self._anchor]
        self._gather(before[-_BEFORE:][::-1], -1)
        self.phrases.reverse()
        self._gather(texts[len(before) :], 1)

    def cues(self, index: i64) -> dict[str, int]:
        """How a phrase's place speaks for or against it, as an author or as a date."""
        phrase = self.phrases[index]
        return {
            "bias": 1,
            "on an article": self._is_article,
            "beside the headline": abs(phrase.distance) <= 4,
            "before the headline": phrase.distance < 0,
            "distance": min(abs(phrase.distance), _AFTER) // 10,
            "prose between": min(phrase.prose, 3),
            "headings between": min(phrase.headings, 3),
            "teasers between": min(phrase.teasers, 2),
            "in running text": self._in_running_text(phrase.node),
            "in an author's box": phrase.outer & hints.AUTHOR != 0,
            "in an aside": phrase.outer & hints.ASIDE != 0,
            "in a comment": phrase.outer & hints.COMMENT != 0,
            "in a card": phrase.outer & hints.CARD != 0,
        }

    def around(self, index: i64) -> list[Phrase]:
        return self.phrases[max(index - 2, 0) : index + 4]

    def has_neighbour(self, index: i64) -> bool:
        """Whether the previous phrase is close enough to be this one's label."""
        return index > 0 and self.phrases[index].distance - self.phrases[index - 1].distance <= 2

    def follows_picture(self, phrase: Phrase) -> bool:
        for node in range(max(phrase.node - 10, 1), phrase.node):
            if self._labels.tree.kind(node) == _IMG:
                return True
        return False

    def _in_running_text(self, text: i64) -> bool:
        """`On <time>8 May 1945</time> the war in Europe ended, and…`"""
        tree = self._labels.tree
        element = tree.parent(text)
        if self._labels.layout.display(element) & BLOCK:
            return False
        for node in (element - 1, tree.after(element)):
            is_sibling = 0 < node < tree.size and tree.parent(node) == tree.parent(element)
            is_text = is_sibling and tree.kind(node) == TEXT
            if is_text and self._labels.between(node, node + 1).count(" ") >= _SENTENCE:
                return True
        return False

    def _gather(self, texts: list[int], step: i64) -> None:
        tree = self._labels.tree
        prose: i64 = 0
        headings: i64 = 0
        teasers: i64 = 0
        distance: i64 = 0
        wanted_until: i64 = _AFTER
        for node in texts:
            distance += 1
            size = tree.end(node) - tree.start(node)
            if distance > wanted_until:
                if len(self.phrases) >= _BEFORE + _AFTER + _LATER:
                    return
                if not self._is_signature(node):
                    continue
                wanted_until = distance + 2
            text = self._labels.between(node, node + 1) if size < _LONGEST else " " * _PROSE
            if not text.strip("|·•/-–— "):
                prose += len(text) >= _PROSE
                continue
            phrase = self._phrase(node, text if len(text) < _PROSE else "")
            phrase.distance = step * distance
            phrase.prose, phrase.headings, phrase.teasers = prose, headings, teasers
            self.phrases.append(phrase)
            prose += len(text) >= _PROSE
            if phrase.near & hints.HEADING:
                headings += 1
                teasers += phrase.near & hints.LINK != 0 and len(text) > 20

    def _is_signature(self, text: i64) -> bool:
        tree = self._labels.tree
        start, end = tree.start(text), tree.end(text)
        if end - start > _SIGNATURE:
            return False
        if self._hints.of(tree.parent(text)) & (hints.AUTHOR | hints.PROFILE | hints.TIME):
            return True
        return _SIGNING.hints(tree.source, start, end) != 0

    def _phrase(self, node: i64, text: str) -> Phrase:
        tree = self._labels.tree
        phrase = Phrase(node, text)
        element = tree.parent(node)
        for depth in range(_FAR):
            if not element or element < self._anchor < tree.after(element):
                break
            found = self._hints.of(element)
            phrase.outer |= found
            if depth < _NEAR:
                phrase.near |= found
                if depth == 0 or tree.after(element) - element <= 3 * depth + 4:
                    phrase.own |= found
            element = tree.parent(element)
        phrase.date, phrase.before_date, phrase.after_date = find_date(text, self._language)
        if phrase.date:
            text = (
                f"{text[: len(phrase.before_date)]} 0 {text[len(text) - len(phrase.after_date) :]}"
            )
        phrase.words = split_words(text)
        if phrase.own & hints.DATE:
            exact = self._date_in_attributes(tree.parent(node))
            phrase.date = exact if exact.startswith(phrase.date) else phrase.date
        return phrase

    def _date_in_attributes(self, element: i64) -> str:
        for node in (element, self._labels.tree.parent(element)):
            for name in (b"datetime", b"content", b"title"):
                value = self._labels.layout.attributes.get(node, name) if node else None
                if value and (date := read_date(value, self._language)):
                    return date
        return ""


def best_of(candidates: list[Candidate], weights: dict[str, float]) -> tuple[str, float]:
    """The candidate whose cues weigh most, and its score; empty unless that is above zero."""
    best, best_score = "", 0.0
    for value, cues in candidates:
        score = 0.0
        for cue, amount in cues.items():
            if amount:
                score += amount * weights.get(cue, 0.0)
        if score > best_score:
            best, best_score = value, score
    return best, best_score


def _find_text(labels: ElementText, title: str) -> i64:
    """The text node that shows the title on a page where no heading does; or 0."""
    tree = labels.tree
    start = title[:24].encode()
    for node in _visible_texts(labels, 0) if start else []:
        at = tree.start(node)
        if tree.source.find(start, at, min(tree.end(node), at + _SIGNATURE)) >= 0:
            return node
    return 0


def _visible_texts(labels: ElementText, headline: i64) -> list[int]:
    """Those outside the headline and the menus."""
    tree = labels.tree
    texts: list[int] = []
    node: i64 = 1
    while node < tree.size:
        kind = tree.kind(node)
        is_skipped = node == headline or (
            kind >= FIRST_TAG
            and not node < headline < tree.after(node)
            and (kind in (_NAV, _SELECT) or labels.layout.display(node) & HIDDEN != 0)
        )
        if kind == TEXT and not is_skipped:
            texts.append(node)
        node = tree.after(node) if is_skipped else node + 1
    return texts
