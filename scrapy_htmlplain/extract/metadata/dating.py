"""Finds when a page was first published, and when it was last changed."""

import re
from typing import Final

from mypy_extensions import i64

from . import hints
from .bylines import Byline, Phrase
from .dates import find_date, read_date
from .page import PageFacts
from .ranking import Candidate, Cues, Weights, best_value

# The names of `meta` tags. Nothing outranks one that says which date it is.
_PUBLISHED_META: Final = re.compile(
    r"(?<![a-z])pub(?:lish(?:ed)?|lication)?[-_]?(?:date|time)|date[-_]?published|[.:]published$"
    r"|issued|citation_date|sailthru\.date"
)
_MODIFIED_META: Final = re.compile(r"modified|updated?[-_]?(?:time|date|at)|lastmod|revised")
_VAGUE_META: Final = re.compile(r"(?:^|[.:])date$|created$")

_PUBLISHED_LABEL: Final = re.compile(
    r"publi(?:sh|é|cad|cat|zier|cer)|pubblic|posted|written|asked|started|created|veröffentlicht"
    r"|erstellt|erschienen|geschrieben|verfasst|datum|fecha|geplaatst|опублик|发布|發布|发表|公開"
    r"|投稿|입력"
)
_MODIFIED_LABEL: Final = re.compile(
    r"updat|modif|edited|revised|aktualis|geändert|\bänderung|bearbeitet|\bstand\b|à jour"
    r"|actualiz|atualiz|aggiorn|bijgewerkt|uppdater|oppdater|opdater|güncel|обновл|更新|수정"
)
_OTHER_LABEL: Final = re.compile(
    r"reviewed|joined|since|regist|expire|until|deadline|effective|deliver|\bseit\b|\bbis\b"
    r"|\bborn\b|birth|\bdied\b|death|founded|established|geboren|gestorben|gegründet|†"
    r"|\bnée?\b|naissance|décès|nacid|nacim|nascid|\bnat[ao]\b|родил|рожден|出生|生年|출생"
)
# "This post was published on…" dates the page, and "Her novel was published on…" does not.
_ABOUT_THE_PAGE: Final = re.compile(
    r"\b(?:this|originally|diese[rs]?|ursprünglich|cet(?:te)?|est[ae]|quest[ao]|dit)\b|本文"
)
_IN_URL: Final = re.compile(r"(?<=[/_-])(\d{4})([/-]?)(\d\d)\2(\d\d)(?=[/_.-]|$)")

_LONGEST_NON_LABEL: Final = 5  # in characters: "on", "am", a weekday's first letters
_LONGEST_LABEL: Final = 24
_LABEL_WORDS: Final = 2  # in a label that starts its line, as "First published" does
_MANY_DATES: Final = 4
_FIRST_WEB_YEAR: Final = "1991"
# In words: a weekday may stand before a page's date, and a time and its zone after it.
_USUAL_BEFORE: Final = 1
_USUAL_AFTER: Final = 3
_MOST_UNEXPLAINED: Final = 4


def find_published(page: PageFacts, byline: Byline, weights: Weights) -> str:
    return declared_published(page) or best_value(date_candidates(page, byline), weights)


def declared_published(page: PageFacts) -> str:
    return _first_date(page, page.declared.linked.text("datePublished"), _PUBLISHED_META)


def find_modified(page: PageFacts, byline: Byline) -> str:
    if date := _declared_modified(page):
        return date
    for index, phrase in enumerate(byline.phrases):
        is_own = not phrase.outer & (hints.COMMENT | hints.CARD) and not phrase.is_in_prose
        if not (phrase.date and is_own and _may_date_page(byline, phrase, True)):
            continue
        if _MODIFIED_LABEL.search(_label(byline, index)):
            return phrase.date
        second, label, _after = find_date(phrase.after_date, byline.language)
        if second and _MODIFIED_LABEL.search(label):
            return second
    return ""


def _declared_modified(page: PageFacts) -> str:
    linked = page.declared.linked
    given = linked.text("dateModified") or linked.page_text("dateModified")
    return _first_date(page, given, _MODIFIED_META)


def _first_date(page: PageFacts, linked: str, meta: re.Pattern[str]) -> str:
    for value in [linked, *page.declared.values_like(meta)]:
        if value and (date := read_date(value, page.declared.language)):
            return date
    return ""


def date_candidates(page: PageFacts, byline: Byline) -> list[Candidate]:
    shown, declared = _shown_dates(page, byline), _declared_dates(page)
    is_english = page.declared.language.lower().startswith("en")
    changed = _declared_modified(page)[:10]
    shown_days, declared_days = {one.key for one in shown}, {one.key for one in declared}
    for candidate in shown + declared:
        day, cues = candidate.key, candidate.cues
        cues["declared and shown"] = day in shown_days and day in declared_days
        cues["in the URL's month"] = f"/{day[:4]}/{day[5:7]}/" in page.url
        cues["the day of the last change"] = day == changed
        cues["on an article"] = page.is_article
        cues["in English"] = is_english
        cues["shown in English"] = is_english and "shown" in cues
    return shown + declared


def _declared_dates(page: PageFacts) -> list[Candidate]:
    declared = page.declared
    in_url = _IN_URL.search(page.url)
    given = {
        "in a meta tag": _first_date(page, "", _VAGUE_META),
        "of the page in JSON-LD": read_date(declared.linked.page_text("datePublished"), ""),
        "in the URL": read_date("-".join(in_url.group(1, 3, 4)), "") if in_url else "",
        "in the title tag": find_date(declared.title, declared.language)[0],
    }
    return [Candidate(date, date[:10], {source: 1.0}) for source, date in given.items() if date]


def _shown_dates(page: PageFacts, byline: Byline) -> list[Candidate]:
    found: list[Candidate] = []
    days = {phrase.date[:10] for phrase in byline.phrases if phrase.date}
    for index, phrase in enumerate(byline.phrases):
        label = _label(byline, index) if phrase.date else ""
        if not phrase.date or _MODIFIED_LABEL.search(label) or _OTHER_LABEL.search(label):
            continue
        is_labelled = _PUBLISHED_LABEL.search(label) is not None
        if not _may_date_page(byline, phrase, is_labelled):
            continue
        cues = _phrase_cues(byline, index, is_labelled)
        is_narrated = cues["in a sentence"] and phrase.text.endswith(".")
        if is_narrated or (cues["in running text"] and not cues["labelled"]):
            continue
        cues["after other dates"] = min(len(found), 2)
        cues["among many dates"] = len(days) >= _MANY_DATES
        cues["the only date"] = len(days) == 1
        found.append(Candidate(phrase.date, phrase.date[:10], cues))
    return found


def _may_date_page(byline: Byline, phrase: Phrase, is_labelled: bool) -> bool:
    """Not so if the date is an example in code, or a part of what the text tells."""
    if phrase.near & hints.EVENT_DATE:
        return False
    if phrase.is_in_prose:
        return True
    line = byline.line(phrase)
    lead = f"{line.lead.lower()} {phrase.before_date}"
    opening = " ".join(lead.split()[:_LABEL_WORDS])
    if _PUBLISHED_LABEL.search(opening) or _MODIFIED_LABEL.search(opening):
        return True
    if is_labelled:
        return not line.is_sentence or _ABOUT_THE_PAGE.search(lead) is not None
    return not (line.is_code or (line.is_sentence and not phrase.own & hints.PUBLISHED))


def _label(byline: Byline, index: i64) -> str:
    """The lower-case text that leads up to a phrase's date."""
    label = byline.phrases[index].before_date
    if len(label) <= _LONGEST_NON_LABEL and byline.has_neighbour(index):
        previous = byline.phrases[index - 1]
        lead = previous.after_date if previous.date else previous.text.lower()
        return lead[-_LONGEST_LABEL:] + label
    return label


def _phrase_cues(byline: Byline, index: i64, is_labelled: bool) -> Cues:
    phrase = byline.phrases[index]
    marks = phrase.own & (hints.MODIFIED | hints.PUBLISHED)
    is_explained = is_labelled or phrase.is_in_prose or _is_person(phrase)
    cues = byline.cues(index)
    cues["labelled"] = is_labelled
    cues["marked as a date"] = phrase.own & hints.DATE != 0
    cues["marked as published"] = marks & hints.PUBLISHED != 0
    cues["marked as changed"] = marks == hints.MODIFIED
    cues["beside a person"] = any(_is_person(one) for one in byline.around(index))
    cues["unexplained words"] = 0 if is_explained else _unexplained_words(phrase)
    cues["in a sentence"] = not is_explained and _unexplained_words(phrase) > 1
    cues["labelled after the text"] = is_labelled and phrase.prose > 1
    cues["opens a paragraph"] = phrase.is_in_prose
    cues["before the web"] = phrase.date < _FIRST_WEB_YEAR
    cues["has a time"] = len(phrase.date) > len("2024-03-05") or ":" in phrase.after_date
    return cues


def _is_person(phrase: Phrase) -> bool:
    return phrase.own & hints.PERSON != 0 or phrase.label_end > 0


def _unexplained_words(phrase: Phrase) -> int:
    """A date after a weekday or a name may be the page's. One in a sentence is not."""
    before = len([word for word in phrase.before_date.split() if word[0].isalpha()])
    after = len([word for word in phrase.after_date.split() if word[0].isalpha()])
    return min(max(before - _USUAL_BEFORE, 0) + max(after - _USUAL_AFTER, 0), _MOST_UNEXPLAINED)
