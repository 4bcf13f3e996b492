"""Finds who wrote a page, in its declarations or in its byline.

A `meta` tag often names the publisher or the account that uploaded the text, so it has to compete.
"""

from typing import Final

from mypy_extensions import i64

from . import hints
from .bylines import Byline, Phrase
from .page import PageFacts
from .people import (
    after_date,
    has_job_title,
    is_author_word,
    is_company,
    is_full_name,
    is_joiner,
    is_other_role,
    is_placeholder,
    label_end,
    leading_names,
    listed,
    split_words,
)
from .ranking import Candidate, Cues, Weights, best_value, merged
from .sentences import ShownLine
from .wording import squeezed

_METAS: Final = {
    "in a citation": ["citation_author", "parsely-author", "sailthru.author", "byl"],
    "in the author tag": ["author"],
    "in Open Graph": ["article:author", "og:article:author", "og:author"],
    "in Dublin Core": ["dc.creator", "dcterms.creator"],
}
_OWNER_METAS: Final = ["publisher", "copyright", "dc.publisher", "dc.rights"]
_MANY_PEOPLE: Final = 4


def find_author(page: PageFacts, byline: Byline, is_dated: bool, weights: Weights) -> str:
    candidates = author_candidates(page, byline, is_dated)
    return best_value(candidates, weights) or _plainly_declared(candidates)


def _plainly_declared(candidates: list[Candidate]) -> str:
    """Only a better name overrules a declared person, or the declared author of an article."""
    for candidate in candidates:
        cues = candidate.cues
        is_site = cues["resembles the site's name"] or cues["owns the site"] or cues["a company"]
        if "declared" in cues and not is_site and (cues["a full name"] or "in JSON-LD" in cues):
            return candidate.value
    return ""


def author_candidates(page: PageFacts, byline: Byline, is_dated: bool) -> list[Candidate]:
    shown, declared = _shown_authors(byline), _declared_authors(page)
    shown_text = " ".join([phrase.text for phrase in byline.phrases])
    is_signed = any(one.cues["labelled"] and one.cues["in the headline's box"] for one in shown)
    for candidate in declared:
        cues = candidate.cues
        cues["declared twice"] = len(cues) > 1
        cues["declared"] = 1.0
        cues["declared and shown"] = candidate.value.partition(",")[0] in shown_text
        cues["declared, and in a byline"] = any(one.key == candidate.key for one in shown)
        cues["declared on a page with a byline"] = is_signed
        cues["declared on a page without prose"] = not page.text_start
    for candidate in shown:
        cues, key = candidate.cues, candidate.key
        cues["shown on an article"] = page.is_article
        cues["shown on a dated page"] = is_dated
        cues["one of several declared"] = any(key != one.key and key in one.key for one in declared)
    owner = squeezed(page.declared.first(_OWNER_METAS))
    for candidate in shown + declared:
        cues, names = candidate.cues, candidate.value
        first = names.partition(",")[0]
        cues["resembles the site's name"] = page.site.resembles(first)
        cues["owns the site"] = candidate.key in owner
        cues["in the title tag"] = first.lower() in page.declared.title.lower()
        cues["a company"] = is_company(names)
        cues["a full name"] = is_full_name(first)
        cues["one word"] = " " not in names and not cues["a full name"]
        cues["capitals"] = names.isupper()
        cues["on a product's page"] = page.kind.startswith("product")
        cues["on a page that is no work"] = page.kind == "website"
        cues["on a page without prose"] = not page.text_start
    return shown + declared


def _declared_authors(page: PageFacts) -> list[Candidate]:
    declared = page.declared
    given = {"in JSON-LD": declared.linked.authors()}
    for source, keys in _METAS.items():
        given[source] = [name for key in keys for name in declared.values(key)]
    if label_end(split_words(declared.first(["twitter:label1"])), declared.language):
        given["in Twitter's card"] = declared.values("twitter:data1")
    found: list[Candidate] = []
    for source, values in given.items():
        names = listed([name for name in values if not is_placeholder(name)], declared.language)
        if squeezed(names):
            found.append(Candidate(names, squeezed(names), {source: 1.0}))
    return merged(found)


def _shown_authors(byline: Byline) -> list[Candidate]:
    found: list[Candidate] = []
    people: set[str] = set()
    coauthors: list[str] = []
    is_first = True
    for index, phrase in enumerate(byline.phrases):
        name, label = _labelled_name(byline, index)
        if not name or name in coauthors or not squeezed(name):
            continue
        is_only_labelled = bool(label) and not phrase.own & hints.PERSON
        line = byline.line(phrase) if is_only_labelled else None
        if line is not None and not _may_sign(line, phrase, name, label):
            continue
        cues = _phrase_cues(byline, index, name, label)
        if line is not None and _is_bare(label):
            cues["in a sentence"] = line.is_sentence
            cues["after a work's title"] = (
                phrase.text.startswith(", ") and not byline.phrases[index - 1].date
            )
        cues["under its own heading"] = (
            bool(label)
            and is_author_word(label[-1])
            and not phrase.label_end
            and byline.phrases[index - 1].near & hints.HEADING != 0
        )
        cues["after other people"] = min(len(people) - (name in people), 2)
        if not cues["unmarked"]:
            people.add(name)
            cues["first person after the headline"] = is_first and phrase.distance > 0
            is_first = is_first and phrase.distance < 0
        coauthors = _coauthors(byline.phrases, index)
        names = listed([name, *coauthors], byline.language)
        found.append(Candidate(names, squeezed(names), cues))
    for candidate in found:
        is_user = candidate.cues["marked as a user"]
        candidate.cues["among many people"] = len(people) >= _MANY_PEOPLE and not is_user
    return found


def _may_sign(line: ShownLine, phrase: Phrase, name: str, label: list[str]) -> bool:
    """`By default, it copies…` only looks like a label and a name."""
    if line.is_code or (line.is_sentence and _is_bare(label)):
        return is_full_name(name.partition(",")[0])
    return not (line.is_sentence and name.islower()) or phrase.near & hints.LINK != 0


def _is_bare(label: list[str]) -> bool:
    """A lone "by" has many other uses, unlike "written by" or "Author:"."""
    is_alone = len(label) == 1 or not label[-2][-1].isalnum()
    return is_alone and not is_author_word(label[-1])


def _phrase_cues(byline: Byline, index: i64, name: str, label: list[str]) -> Cues:
    phrase, is_labelled, is_full = byline.phrases[index], bool(label), is_full_name(name)
    is_by_date = any(one.date or one.own & hints.TIME for one in byline.around(index))
    is_by_picture = byline.follows_picture(phrase)
    cues = byline.cues(index)
    cues["labelled"] = is_labelled
    cues["labelled in full"] = len(label) > 1
    cues["labelled as the author"] = is_labelled and is_author_word(label[-1])
    cues["labelled after the text"] = is_labelled and phrase.prose > 1
    cues["labelled full name"] = is_labelled and is_full
    cues["unmarked"] = not (is_labelled or phrase.own & hints.PERSON)
    cues["marked as an author"] = phrase.own & hints.AUTHOR != 0
    cues["marked as a name"] = phrase.own & hints.NAME != 0
    cues["marked as a user"] = phrase.own & hints.USER != 0
    cues["marked as no name"] = phrase.own & hints.NOT_NAME != 0
    cues["links to a profile"] = phrase.near & hints.PROFILE != 0
    cues["beside a date"] = is_by_date
    cues["beside a picture"] = is_by_picture
    if is_full and (is_by_date or is_by_picture):
        cues["full name in the header"] = cues["beside the headline"]
    cues["before a job title"] = any(
        has_job_title(one.text) for one in byline.phrases[index : index + 2]
    )
    return cues


def _labelled_name(byline: Byline, index: i64) -> tuple[str, list[str]]:
    """The name that a phrase holds, and the words that announce it, there or in the one before."""
    phrase = byline.phrases[index]
    start = phrase.label_end
    label = phrase.words[:start]
    is_under_heading = False
    if not start and byline.has_neighbour(index):
        previous = byline.phrases[index - 1]
        if is_other_role(previous.words):
            return "", []
        # In a table of contents, "Author" is a link, and what follows it is not the author.
        if previous.label_end == len(previous.words) and not previous.near & hints.INNER_LINK:
            label = previous.words
            is_under_heading = previous.near & hints.HEADING != 0
    is_mid_sentence = phrase.words[:start] == ["by"]  # `…call <code>f</code> by binding it`
    is_labelled = bool(label) and not (is_mid_sentence or is_under_heading)
    is_expected = is_labelled or phrase.own & hints.PERSON != 0
    words = after_date(phrase.words) if phrase.date and not start else phrase.words[start:]
    return leading_names(words, is_expected), label


def _coauthors(phrases: list[Phrase], index: i64) -> list[str]:
    """`<a>Ann Lee</a> and <a>Bo Chen</a>`: the names that follow the first, marked up like it."""
    first = phrases[index]
    names: list[str] = []
    is_joined = False
    for other in phrases[index + 1 :]:
        if is_joiner(other.text):
            is_joined = True
            continue
        name = leading_names(other.words, False) if other.own == first.own else ""
        is_listed = first.own & hints.PROFILE != 0 and name == other.text and name != first.text
        if not (is_full_name(name) and (is_joined or is_listed)):
            break
        names.append(name)
        is_joined = False
    return names
