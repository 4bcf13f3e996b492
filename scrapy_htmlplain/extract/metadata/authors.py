"""Finds who wrote a page, in its declarations or in its byline."""

from typing import Final

from mypy_extensions import i64

from . import hints
from .bylines import Byline, Candidate, Phrase, best_of
from .declarations import Declarations
from .people import (
    has_job_title,
    is_joiner,
    is_other_role,
    is_placeholder,
    label_end,
    leading_names,
    split_words,
)
from .titles import words as plain_words

_METAS: Final = """
    citation_author author article:author og:article:author og:author dc.creator dcterms.creator
    parsely-author sailthru.author byl
"""
# Log-odds that a phrase is the author, tuned on WCXB's pages (see docs/metadata.md).
_WEIGHTS: Final = {
    "bias": -5.3,
    "marked as a user": 4.2,
    "labelled": 4.2,
    "links to a profile": 2.2,
    "in an author's box": 1.7,
    "marked as a name": 1.7,
    "marked as an author": 1.4,
    "beside the headline": 1.3,
    "on a dated page": 1.3,
    "two words": 1.3,
    "labelled in full": 0.6,
    "beside a picture": 1.1,
    "on an article": 0.8,
    "beside a date": 0.8,
    "before a job title": 0.6,
    "prose between": -0.1,
    "headings between": -0.1,
    "distance": -0.2,
    "capitals": -0.6,
    "before the headline": -0.8,
    "after other people": -0.8,
    "among many people": -0.8,
    "in a card": -1.2,
    "in an aside": -1.5,
    "in running text": -1.7,
    "in a comment": -3.0,
    "teasers between": -1.9,
    "marked as no name": -2.0,
}
# A `meta` tag often names the publisher or the account that uploaded the text, so a byline this
# clear outranks a declared name that it does not show.
_CLEAR: Final = 2.0


def find_author(declared: Declarations, byline: Byline) -> str:
    shown, score = best_of(_candidates(declared, byline), _WEIGHTS)
    given = _usable(declared.linked.authors()) or _in_metas(declared)
    if given and plain_words(given) == plain_words(declared.site_name()):
        # A site signs a dated post with its own name; elsewhere that is only boilerplate.
        return shown or (given if any(phrase.date for phrase in byline.phrases) else "")
    if given and (score < _CLEAR or any(given in phrase.text for phrase in byline.phrases)):
        return given
    return shown or _in_twitter_card(declared)


def _in_metas(declared: Declarations) -> str:
    for key in _METAS.split():
        if names := _usable(declared.values(key)):
            return names
    return ""


def _in_twitter_card(declared: Declarations) -> str:
    label = split_words(declared.first(["twitter:label1"]))
    return _usable(declared.values("twitter:data1")) if label_end(label, declared.language) else ""


def _usable(values: list[str]) -> str:
    names = dict.fromkeys([value.removeprefix("By ").removeprefix("by ") for value in values])
    return ", ".join([name for name in names if not is_placeholder(name)])


def _candidates(declared: Declarations, byline: Byline) -> list[Candidate]:
    found: list[Candidate] = []
    people: set[str] = set()
    is_dated = any(phrase.date and abs(phrase.distance) < 10 for phrase in byline.phrases)
    for index, phrase in enumerate(byline.phrases):
        name, label_size = _labelled_name(byline, index, declared.language)
        if not name:
            continue
        around = byline.around(index)
        cues = byline.cues(index)
        cues["labelled"] = label_size > 0
        cues["labelled in full"] = label_size > 1
        cues["marked as an author"] = phrase.own & hints.AUTHOR != 0
        cues["marked as a name"] = phrase.own & hints.NAME != 0
        cues["marked as a user"] = phrase.own & hints.USER != 0
        cues["marked as no name"] = phrase.own & hints.NOT_NAME != 0
        cues["links to a profile"] = phrase.near & hints.PROFILE != 0
        cues["beside a date"] = any(other.date or other.own & hints.TIME for other in around)
        cues["on a dated page"] = is_dated
        cues["before a job title"] = any(
            has_job_title(other.text) for other in byline.phrases[index : index + 2]
        )
        cues["beside a picture"] = byline.follows_picture(phrase)
        cues["two words"] = name.count(" ") == 1 or name[0] >= "\u3040"  # or written as one
        cues["capitals"] = name.isupper()
        cues["after other people"] = min(len(people) - (name in people), 2)
        if label_size or phrase.own & hints.PERSON:
            people.add(name)
        found.append((name + _coauthors(byline.phrases, index), cues))
    for _, cues in found:
        cues["among many people"] = len(people) > 3 and not cues["marked as a user"]
    return found


def _labelled_name(byline: Byline, index: i64, language: str) -> tuple[str, i64]:
    """The name that a phrase holds, and how many words announce it, there or in the one before."""
    phrase = byline.phrases[index]
    words = phrase.words
    start = label_end(words, language)
    label_size = start
    if not start and byline.has_neighbour(index):
        label = byline.phrases[index - 1]
        if is_other_role(label.words):
            return "", 0
        if label_end(label.words, language) == len(label.words):
            label_size = len(label.words)
    is_expected = label_size > 0 or phrase.own & hints.PERSON != 0
    return leading_names(words[start:], is_expected), label_size


def _coauthors(phrases: list[Phrase], index: i64) -> str:
    """`<a>Ann Lee</a> and <a>Bo Chen</a>`: what follows the first name."""
    first = phrases[index]
    more = ""
    while index + 2 < len(phrases) and is_joiner(phrases[index + 1].text):
        joiner, other = phrases[index + 1].text, phrases[index + 2]
        name = leading_names(other.words, False)
        if other.own != first.own or " " not in name:
            break
        more += f"{joiner} {name}" if joiner.startswith(",") else f" {joiner} {name}"
        index += 2
    return more
