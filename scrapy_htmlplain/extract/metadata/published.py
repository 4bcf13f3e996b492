"""Finds when a page was first published. The date of a later change is not that."""

import re
from typing import Final

from . import hints
from .bylines import Byline, Candidate, Phrase, best_of
from .dates import read_date
from .declarations import Declarations
from .people import label_end

_METAS: Final = """
    article:published_time og:article:published_time og:published_time datepublished
    citation_publication_date citation_date dcterms.issued dc.date.issued parsely-pub-date
    sailthru.date pubdate publishdate publish_date publish-date og:publish_date publication_date
    published_time article:published dcterms.created dc.date.created datecreated dcterms.date
    dc.date date
"""
_PUBLISHED: Final = re.compile(
    r"publi(?:sh|é|cad|cat)|pubblic|posted|written|asked|started|created|veröffentlicht|опублик"
    r"|发布|發布|发表|公開|投稿|입력"
)
_NOT_PUBLISHED: Final = re.compile(
    r"updat|modif|edited|reviewed|revised|aktualis|geändert|à jour|actualiz|atualiz|aggiorn"
    r"|bijgewerkt|обновл|更新|수정|joined|since|regist|expire|until|deadline|effective|deliver"
)
_IN_URL: Final = re.compile(r"/(\d{4}/\d\d/\d\d)/")
# Log-odds that a date is the page's, tuned on WCXB's pages (see docs/metadata.md).
_WEIGHTS: Final = {
    "bias": 0.6,
    "labelled": 2.4,
    "beside the headline": 1.0,
    "has a time": 1.0,
    "marked as published": 0.9,
    "in an author's box": 0.7,
    "on an article": 0.6,
    "beside a person": 0.6,
    "distance": -0.1,
    "among many dates": -0.3,
    "before the headline": -0.4,
    "prose between": -0.4,
    "in an aside": -0.7,
    "unexplained words": -1.3,
    "after other dates": -1.3,
    "teasers between": -1.4,
    "in a card": -1.4,
    "in running text": -2.0,
    "in a comment": -2.2,
}


def find_published(declared: Declarations, byline: Byline, url: str) -> str:
    for value in [
        declared.linked.text("datePublished"),
        *[declared.first([key]) for key in _METAS.split()],
    ]:
        if date := read_date(value, declared.language):
            return date
    in_url = _IN_URL.search(url)
    shown, _ = best_of(_candidates(declared.language, byline), _WEIGHTS)
    return shown or (read_date(in_url[1], "") if in_url else "")


def _candidates(language: str, byline: Byline) -> list[Candidate]:
    found: list[Candidate] = []
    days = {phrase.date[:10] for phrase in byline.phrases if phrase.date}
    for index, phrase in enumerate(byline.phrases):
        if not phrase.date:
            continue
        label = phrase.before_date
        if len(label) <= 5 and byline.has_neighbour(index) and not byline.phrases[index - 1].date:
            label = byline.phrases[index - 1].text[-24:].lower() + label
        is_changed = phrase.own & (hints.MODIFIED | hints.PUBLISHED) == hints.MODIFIED
        if is_changed or _NOT_PUBLISHED.search(label):
            continue
        is_labelled = _PUBLISHED.search(label) is not None
        cues = byline.cues(index)
        cues["labelled"] = is_labelled
        cues["marked as published"] = phrase.own & hints.PUBLISHED != 0
        cues["beside a person"] = any(_is_person(other, language) for other in byline.around(index))
        cues["unexplained words"] = 0 if is_labelled else _unexplained(phrase, language)
        cues["after other dates"] = min(len(found), 2)
        cues["among many dates"] = len(days) > 3
        cues["has a time"] = ":" in phrase.after_date
        found.append((phrase.date, cues))
    return found


def _is_person(phrase: Phrase, language: str) -> bool:
    return phrase.own & hints.PERSON != 0 or label_end(phrase.words, language) > 0


def _unexplained(phrase: Phrase, language: str) -> int:
    """A date after a weekday or a name may be the page's. One in a sentence is not."""
    if _is_person(phrase, language):
        return 0
    before = len([word for word in phrase.before_date.split() if word[0].isalpha()])
    after = len([word for word in phrase.after_date.split() if word[0].isalpha()])
    return min(max(before - 1, 0) + max(after - 3, 0), 4)
