"""The phrases among which a page shows its author and dates, each with cues to what it is.

They are the texts around the headline, and later ones that look like a signature.
"""

from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import FIRST_TAG, TEXT, tag_id
from ...render.layout import BLOCK, HIDDEN
from . import hints
from .dates import find_date, read_date
from .page import PageFacts
from .people import label_end, split_words
from .ranking import Cues
from .sentences import ShownLine

# In texts.
_BEFORE_HEADLINE: Final = 12
_AFTER_HEADLINE: Final = 45
_BESIDE_HEADLINE: Final = 4
_MOST_IN_SIGNATURES: Final = 30
_AFTER_SIGNATURE: Final = 2
_DISTANCE_STEP: Final = 10
# In ancestors.
_NEAR: Final = 3
_FAR: Final = 12
# In nodes.
_HEADER_NODES: Final = 120
_LEAD_NODES: Final = 60
_PICTURE_REACH: Final = 10
_LEAF_NODES: Final = 12
_WRAPPER_NODES: Final = 4  # an element this small, plus so many for each level, holds little else
_NODES_PER_LEVEL: Final = 3
# In characters or bytes.
_LONGEST_SIGNATURE: Final = 90
_SHORTEST_PROSE: Final = 120
_SHORTEST_TEASER: Final = 20
_LONGEST_DATE_PIECE: Final = 14
_DATELINE: Final = 40
_TITLE_START: Final = 24
# In words.
_SHORTEST_SENTENCE: Final = 5
_LONGEST_PLACE: Final = 2

_IMG: Final = tag_id("img")
_NAV: Final = tag_id("nav")
_SELECT: Final = tag_id("select")
_SIGNING_WORDS: Final = (
    "written author autor auteur posted publi updated modified ffentlicht erstellt"
)
_SIGNING: Final = hints.Stems({1: f"{_SIGNING_WORDS} verfasst aktualisiert datum text:"})
_SIGNING_MARKUP: Final = hints.AUTHOR | hints.PROFILE | hints.TIME | hints.PUBLISHED


@final
class Phrase:
    def __init__(self, node: i64, text: str) -> None:
        self.node: Final = node
        self.text: Final = text  # empty for prose
        self.is_in_prose = False
        self.distance: i64 = 0  # in texts from the headline; negative before it
        self.prose: i64 = 0  # runs of prose between it and the headline
        self.headings: i64 = 0  # headings between it and the headline
        self.teasers: i64 = 0  # those of them that link to other pages
        self.own: i64 = 0  # the hints of the elements that hold little else
        self.near: i64 = 0  # those of its nearest ancestors
        self.outer: i64 = 0  # those of all ancestors that don't hold the headline
        self.shared: i64 = 0  # the smallest element that holds the headline too, if it is near
        self.words: list[str] = []  # with `0` in place of the date
        self.label_end: i64 = 0  # the word after a label such as "written by", if it has one
        self.date = ""
        self.before_date = ""
        self.after_date = ""


@final
class Byline:
    def __init__(self, page: PageFacts, title: str, heading: i64) -> None:
        self._page: Final = page
        self._tree: Final = page.tree
        self.language: Final = page.declared.language
        self._headline: Final[i64] = heading or _find_text(page, title) or page.text_start
        self._article: Final[i64] = _enclosing_article(page, self._headline)
        self.phrases: Final[list[Phrase]] = []
        texts = _visible_texts(page, self._headline)
        before = [node for node in texts if node < self._headline]
        self._gather(before[-_BEFORE_HEADLINE:][::-1], -1)
        self.phrases.reverse()
        self._gather(texts[len(before) :], 1)

    def cues(self, index: i64) -> Cues:
        """How a phrase's place speaks for or against it, as an author or as a date."""
        phrase, tree = self.phrases[index], self._tree
        is_in_box = tree.after(phrase.shared) - phrase.shared <= _HEADER_NODES
        has_article = self._article != 0
        is_in_article = has_article and self._article < phrase.node < tree.after(self._article)
        return {
            "shown": 1.0,
            "on a page with no headline": not self._tree.is_element(self._headline),
            "shortly before the text": 0 < self._page.text_start - phrase.node <= _LEAD_NODES,
            "beside the headline": abs(phrase.distance) <= _BESIDE_HEADLINE,
            "before the headline": phrase.distance < 0,
            "in the headline's box": is_in_box,
            "above the headline in its box": is_in_box and phrase.distance < 0,
            "in the headline's article": is_in_article,
            "outside the headline's article": has_article and not is_in_article,
            "distance": int(min(abs(phrase.distance), _AFTER_HEADLINE) // _DISTANCE_STEP),
            "prose between": int(min(phrase.prose, 3)),
            "headings between": int(min(phrase.headings, 3)),
            "teasers between": int(min(phrase.teasers, 2)),
            "in running text": self._is_in_running_text(phrase.node),
            "in a heading": phrase.near & hints.HEADING != 0,
            "in an author's box": phrase.outer & hints.AUTHOR != 0,
            "among a post's details": phrase.outer & hints.DETAILS != 0,
            "in an aside": phrase.outer & hints.ASIDE != 0,
            "in a footer": phrase.outer & hints.FOOTER != 0 and not is_in_article,
            "in a comment": phrase.outer & hints.COMMENT != 0,
            "in a card": phrase.outer & hints.CARD != 0,
            "in another article": phrase.outer & hints.ARTICLE != 0,
        }

    def line(self, phrase: Phrase) -> ShownLine:
        """Read only for candidates, as it costs as much as the rest of a phrase."""
        return ShownLine(self._page, phrase.node)

    def around(self, index: i64) -> list[Phrase]:
        """A phrase with the two before it and the three after it."""
        return self.phrases[max(index - 2, 0) : index + 4]

    def has_neighbour(self, index: i64) -> bool:
        """Whether the previous phrase is close enough to be this one's label."""
        return index > 0 and self.phrases[index].distance - self.phrases[index - 1].distance <= 2

    def follows_picture(self, phrase: Phrase) -> bool:
        for node in range(max(phrase.node - _PICTURE_REACH, 1), phrase.node):
            if self._tree.kind(node) == _IMG:
                return True
        return False

    def _is_in_running_text(self, text: i64) -> bool:
        """`On <time>8 May 1945</time> the war in Europe ended, and…`"""
        tree, labels = self._tree, self._page.labels
        element = tree.parent(text)
        if labels.layout.display(element) & BLOCK:
            return False
        for node in (element - 1, tree.after(element)):
            is_sibling = 0 < node < tree.size and tree.parent(node) == tree.parent(element)
            is_text = is_sibling and tree.kind(node) == TEXT
            if is_text and labels.between(node, node + 1).count(" ") >= _SHORTEST_SENTENCE:
                return True
        return False

    def _gather(self, texts: list[int], step: i64) -> None:
        prose: i64 = 0
        headings: i64 = 0
        teasers: i64 = 0
        distance: i64 = 0
        wanted_until: i64 = _AFTER_HEADLINE
        for node in texts:
            distance += 1
            if distance > wanted_until:
                if len(self.phrases) >= _BEFORE_HEADLINE + _AFTER_HEADLINE + _MOST_IN_SIGNATURES:
                    return
                if not self._is_signature(node):
                    continue
                wanted_until = distance + _AFTER_SIGNATURE
            is_prose = prose > 0 and self._page.is_prose(node)  # so its words need no decoding
            text = "" if is_prose else self._page.labels.between(node, node + 1)
            if not (is_prose or text.strip("|·•/-–— ")):
                continue
            is_prose = is_prose or len(text) >= _SHORTEST_PROSE
            phrase = self._prose(node, text, prose == 0) if is_prose else self._short(node, text)
            phrase.distance = step * distance
            phrase.prose, phrase.headings, phrase.teasers = prose, headings, teasers
            self.phrases.append(phrase)
            prose += is_prose
            if phrase.near & hints.HEADING:
                headings += 1
                teasers += phrase.near & hints.LINK != 0 and len(text) > _SHORTEST_TEASER

    def _is_signature(self, text: i64) -> bool:
        tree = self._tree
        start, end = tree.start(text), tree.end(text)
        if end - start > _LONGEST_SIGNATURE:
            return False
        if self._page.hints.of(tree.parent(text)) & _SIGNING_MARKUP:
            return True
        return _SIGNING.hints(tree.source, start, end) != 0

    def _prose(self, node: i64, text: str, is_first: bool) -> Phrase:
        """Only a dateline counts: "Berlin, 5 March 2024 – The river rose…"."""
        phrase = self._placed(Phrase(node, ""))
        phrase.is_in_prose = True
        date, before, after = find_date(text[:_DATELINE] if is_first else "", self.language)
        is_set_off = after.lstrip().startswith((")", "-", "–", "—", ".", ":", "|"))
        if not (date and is_set_off):
            return phrase
        # In "Ann Lee (18 July 1969 – 2 May 2020) was…", no new sentence follows the date.
        following = text[min(len(text), _DATELINE) - len(after) :].lstrip(" )-–—.:|")[:1]
        place = f"{self.line(phrase).lead} {before}"
        if len(place.split()) <= _LONGEST_PLACE and not (
            following.islower() or following.isdigit()
        ):
            phrase.date, phrase.before_date = date, before
        return phrase

    def _short(self, node: i64, text: str) -> Phrase:
        phrase = self._placed(Phrase(node, text))
        phrase.date, before, after = find_date(text, self.language)
        phrase.before_date, phrase.after_date = before, after
        if phrase.date:
            text = f"{text[: len(before)]} 0 {text[len(text) - len(after) :]}"
        elif len(text) <= _LONGEST_DATE_PIECE and text[-1].isdigit():
            phrase.date = self._date_in_pieces(node)
        phrase.words = split_words(text)
        phrase.label_end = label_end(phrase.words, self.language)
        if phrase.own & hints.DATE:
            exact = self._date_in_attributes(self._tree.parent(node))
            phrase.date = exact if exact.startswith(phrase.date) else phrase.date
        return phrase

    def _placed(self, phrase: Phrase) -> Phrase:
        tree = self._tree
        element = tree.parent(phrase.node)
        for depth in range(_FAR):
            if not element or element < self._headline < tree.after(element):
                phrase.shared = element
                break
            found = self._page.hints.of(element)
            phrase.outer |= found
            if depth < _NEAR:
                phrase.near |= found
                size = tree.after(element) - element
                if depth == 0 or size <= _WRAPPER_NODES + _NODES_PER_LEVEL * depth:
                    phrase.own |= found
            element = tree.parent(element)
        return phrase

    def _date_in_pieces(self, text: i64) -> str:
        """`<p><b>5</b><i>Mar</i><i>2024</i></p>`, as on a calendar's leaf, read at its end."""
        tree = self._tree
        box = tree.parent(tree.parent(text))
        if tree.after(box) - box > _LEAF_NODES:
            return ""
        texts = [node for node in range(box, tree.after(box)) if tree.kind(node) == TEXT]
        if len(texts) < 2 or texts[-1] != text:
            return ""
        whole = " ".join([self._page.labels.between(node, node + 1) for node in texts])
        date, before, after = find_date(whole, self.language)
        return "" if before or after else date

    def _date_in_attributes(self, element: i64) -> str:
        for node in (element, self._tree.parent(element)):
            for name in (b"datetime", b"content", b"title"):
                value = self._page.attributes.get(node, name) if node else None
                if value and (date := read_date(value, self.language)):
                    return date
        return ""


def _enclosing_article(page: PageFacts, node: i64) -> i64:
    while node and page.tree.kind(node) != hints.ARTICLE_TAG:
        node = page.tree.parent(node)
    return node


def _find_text(page: PageFacts, title: str) -> i64:
    """The text that shows the title on a page where no heading does; or 0."""
    tree = page.tree
    start = title[:_TITLE_START].encode()
    for node in _visible_texts(page, 0) if start else []:
        at = tree.start(node)
        if tree.source.find(start, at, min(tree.end(node), at + _LONGEST_SIGNATURE)) >= 0:
            return node
    return 0


def _visible_texts(page: PageFacts, headline: i64) -> list[int]:
    """Those outside the headline and the menus."""
    tree, layout = page.tree, page.labels.layout
    texts: list[int] = []
    node: i64 = 1
    while node < tree.size:
        kind = tree.kind(node)
        is_skipped = node == headline or (
            kind >= FIRST_TAG
            and not (node < headline and headline < tree.after(node))
            and (kind in (_NAV, _SELECT) or layout.display(node) & HIDDEN != 0)
        )
        if kind == TEXT and not is_skipped:
            texts.append(node)
        node = tree.after(node) if is_skipped else node + 1
    return texts
