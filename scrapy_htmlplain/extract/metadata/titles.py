"""Finds the headline among a page's headings and the titles that it declares."""

import re
from typing import Final

from mypy_extensions import i64

from . import hints
from .headings import Heading, main_part, read_headings
from .page import PageFacts
from .ranking import Candidate, Cues, Weights, merged, score
from .wording import LONGEST_TEXT, likeness, plain_words, squeezed

_SEPARATOR: Final = re.compile(r"( [-–—·•»«›/~:] | :: | -- | >>? | ?[|｜] ?|(?<=[^\0-\u2e7f])[_-])")
_BEFORE_SUBTITLE: Final = (" - ", " – ", " — ", " : ")
_ALIKE: Final = 0.45  # in `likeness`
_FEW_WORDS: Final = 3
_MANY_H1: Final = 3


def find_title(page: PageFacts, weights: Weights) -> tuple[str, i64]:
    """The title, which may be empty, and the heading that the page's text starts at, or 0."""
    ranked = sorted(title_candidates(page), key=lambda one: -score(one, weights))
    for candidate in ranked:
        if candidate.node and not candidate.cues["is the site's name"]:
            return ranked[0].value, candidate.node
    return (ranked[0].value if ranked else ""), 0


def title_candidates(page: PageFacts) -> list[Candidate]:
    """One for each wording, with the cues of all the places that have it."""
    headings = read_headings(page)  # first, as a heading can give the site's name away
    _note_site_suffix(page, headings)
    split = _declared_titles(page)
    wordings = {text for parts in split.values() for text in _wordings(parts)}
    wanted = [set(plain_words(text)) for text in wordings if not page.site.has(text)]
    shown = _shown_titles(page, headings, wanted)
    declared = [_titled("".join(parts), {source: 1.0}) for source, parts in split.items()]
    for parts in split.values():
        if any(separator not in _BEFORE_SUBTITLE for separator in parts[1::2]):
            declared.append(_titled(parts[0], {"first part of a title": 1.0}))
            declared.append(_titled(max(parts, key=len), {"longest part of a title": 1.0}))
    candidates = [one for one in merged(shown + declared) if one.value]
    is_any_alike = any(title.cues["like a declared title"] for title in shown)
    has_headline = any(one.leads_text and not page.site.has(one.text) for one in headings)
    is_english = page.declared.language[:2].lower() in ("", "en")
    in_url = set(plain_words(page.url.rstrip("/").rpartition("/")[2]))
    for candidate in candidates:
        title, cues, is_unshown = candidate.value, candidate.cues, not candidate.node
        words = plain_words(title)
        cues["only declared"] = is_unshown
        cues["only declared, on an article"] = is_unshown and page.is_article
        cues["only declared, not in English"] = is_unshown and not is_english
        cues["only declared, in few words"] = is_unshown and len(words) <= _FEW_WORDS
        cues["only declared, unlike every heading"] = is_unshown and not is_any_alike
        cues["is the site's name"] = page.site.has(title)
        cues["is the site's name, beside a headline"] = cues["is the site's name"] and has_headline
        cues["one word"] = len(words) == 1
        cues["few words"] = len(words) <= _FEW_WORDS
        cues["has a bar"] = "|" in title or "»" in title
        cues["ends like a sentence"] = title.endswith((".", "…"))
        cues["likeness to the URL"] = likeness(set(words), in_url)
    return candidates


def _note_site_suffix(page: PageFacts, headings: list[Heading]) -> None:
    """`Tides — Harbour manual`: if each end has a heading, the last is the site's banner."""
    parts: list[str] = _SEPARATOR.split(page.declared.title[:LONGEST_TEXT])
    shown = [squeezed(heading.text) for heading in headings if heading.is_h1]
    own, last = squeezed("".join(parts[:-2])), squeezed(parts[-1])
    if own in shown and last in shown and shown.index(last) < shown.index(own):
        page.site.add(parts[-1])


def _titled(text: str, cues: Cues, node: i64 = 0) -> Candidate:
    return Candidate(text.strip(), squeezed(text), cues, node)


def _wordings(parts: list[str]) -> list[str]:
    """What a heading may show of a declared title."""
    return ["".join(parts), parts[0], max(parts, key=len)]


def _declared_titles(page: PageFacts) -> dict[str, list[str]]:
    """By source: the title's parts, with the separators between them."""
    declared = page.declared
    given = {
        "in Open Graph": declared.first(["og:title", "twitter:title"]),
        "in JSON-LD": declared.linked.text("headline"),
        "in a citation": declared.first(["citation_title", "dc.title"]),
        "in the title tag": declared.title,
    }
    found: dict[str, list[str]] = {}
    for source, whole in given.items():
        title = whole[:LONGEST_TEXT].removesuffix("¶").removesuffix(" -").strip("| ")
        if title:
            found[source] = _without_site(page, title, often_has_site=whole == declared.title)
    return found


def _without_site(page: PageFacts, title: str, often_has_site: bool) -> list[str]:
    parts: list[str] = _SEPARATOR.split(title)
    if len(parts) == 1:
        return parts
    if page.site.has(parts[0]) and not page.site.has(parts[-1]):
        return parts[2:]
    if page.site.resembles(parts[-1]):
        return parts[:-2]
    # A subtitle is seldom the shorter part.
    is_suffix = parts[-2] not in _BEFORE_SUBTITLE or len(parts[-1]) < len(title) / 2
    return parts[:-2] if often_has_site and is_suffix else parts


def _shown_titles(
    page: PageFacts, headings: list[Heading], wanted: list[set[str]]
) -> list[Candidate]:
    top = [one.node for one in headings if one.is_h1 and not page.site.has(one.text)]
    found: list[Candidate] = []
    has_lower = False
    for heading in headings:
        whole = _agreement(heading.text, wanted)
        is_marked = heading.is_marked_as_title and not (top and wanted)
        is_leading = heading.leads_text and bool(page.declared.title)
        if not (heading.is_h1 or is_marked or is_leading or whole["like a declared title"]):
            continue
        place = _place_cues(page, heading, top)
        place["first of its kind"] = top[:1] == [heading.node] if heading.is_h1 else not has_lower
        has_lower = has_lower or not heading.is_h1
        rest = main_part(page, heading.node, heading.text)
        whole["has a kicker"] = bool(rest)
        found.append(_titled(heading.text, {**place, **whole}, heading.node))
        if rest:
            part = _agreement(rest, wanted)
            part["without its kicker"] = 1.0
            found.append(_titled(rest, {**place, **part}, heading.node))
    return [title for title in found if title.key]


def _agreement(text: str, wanted: list[set[str]]) -> Cues:
    """How far a heading's text agrees with the declared titles."""
    own = set(plain_words(text))
    closest = max([likeness(own, title) for title in wanted], default=0.0)
    return {
        "likeness": closest,
        "has a declared title's words": closest == 1,
        "like a declared title": closest >= _ALIKE,
        "unlike every declared title": closest == 0 and bool(wanted),
        "within a declared title": any(own < title for title in wanted),
        "holds a declared title": any(own > title for title in wanted),
    }


def _place_cues(page: PageFacts, heading: Heading, top: list[int]) -> Cues:
    around = page.hints.around(heading.node)
    is_only_h1 = top == [heading.node]
    return {
        "h1": heading.is_h1,
        "h1 that leads the text": heading.is_h1 and heading.leads_text,
        "the only h1": is_only_h1,
        "the only h1, in many words": is_only_h1 and heading.text.count(" ") >= _FEW_WORDS,
        "among many h1": heading.is_h1 and len(top) >= _MANY_H1,
        "lower heading": not heading.is_h1,
        "lower heading, and no h1": not (heading.is_h1 or top),
        "leads the text": heading.leads_text,
        "leads the text, and no h1": heading.leads_text and not top,
        "marked as a title": heading.is_marked_as_title,
        "marked as a logo": around & hints.LOGO != 0,
        "in an article element": around & hints.ARTICLE != 0,
        "in an aside": around & (hints.ASIDE | hints.FOOTER | hints.COMMENT) != 0,
        "in a card": around & hints.CARD != 0,
    }
