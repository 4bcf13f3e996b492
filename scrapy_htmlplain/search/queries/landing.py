"""Takes a query that is a name to the very spot: the top of a page, or the start of a section."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Final

from scrapy_htmlplain.search.analysis.fields import title_words
from scrapy_htmlplain.search.analysis.names import name_key, names_in
from scrapy_htmlplain.search.analysis.stemming import stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import fold, split_words
from scrapy_htmlplain.search.engine import SearchFilter
from scrapy_htmlplain.search.queries.matching import Matcher, has_phrase
from scrapy_htmlplain.search.queries.reader import Candidate, Reader, Relation
from scrapy_htmlplain.search.queries.understanding import Query

_SHORTEST_BEGINNING: Final = 3
_MOST_BEGUN: Final = 3
# A word that pages have is meant as it is, so this many of its hits stay ahead of any guess.
_SURE_HITS: Final = 3
# A heading of one word, such as "Options", says less about the query than the ranking does.
_FEWEST_SECTION_WORDS: Final = 2

_names_in = lru_cache(4096)(names_in)


def put_named_first(
    pool: list[Candidate], query: Query, reader: Reader, scope: SearchFilter
) -> list[Candidate]:
    """The pool, led by the pages and then the sections that the query names.

    Pages whose name it has only begun come early too. Either kind may be new to the pool.
    """
    name, beginning = name_key(query.words), query.beginning
    if len(beginning) < _SHORTEST_BEGINNING:
        beginning = ""
    pages = {page.id: page for page in pool}
    for page in reader.pages_named(name, beginning) if name else ():
        pages.setdefault(page.id, page)
    eligible = [page for page in pages.values() if not scope.demotes(page.url)]
    named = _named(eligible, query) if query.terms else []
    begun = _begun(eligible, beginning) if beginning else []
    sections = []
    if len(query.words) >= _FEWEST_SECTION_WORDS and pool and not _is_about(pool[0], query):
        sections = [page for page in eligible if _named_section(page, query) is not None]
    order = _each_once([*named, *sections, *pool])
    order = _moved_up(_with_doubted_word(pool, query), order, _SURE_HITS - 1)
    sure = order[: len(named) if query.corrected else _SURE_HITS]
    order = _moved_up(begun, order, len(sure))
    for page in named + begun:
        page.opens_at_top = page in named or not (page in sure and _heading_has(page, query))
        page.chunks = page.chunks or [reader.section_start(page, [])]
    best = max((page.score for page in pool), default=1.0)
    for page in named + sections + begun:
        page.score = best
    return order


def at_the_spot(page: Candidate, query: Query, reader: Reader) -> tuple[Candidate, bool]:
    """The page with the chunk to show first, and whether that chunk opens what the query names."""
    if page.opens_at_top:
        opening = reader.section_start(page, [])
        return replace(page, chunks=[{**opening, "url": page.url}]), True
    headings = _named_section(page, query)
    if headings is None:
        return page, False
    return replace(page, chunks=[reader.section_start(page, headings)]), True


def _named(pages: Sequence[Candidate], query: Query) -> list[Candidate]:
    """The pages in whose title the name stands earliest. Signs and accents tell them apart."""
    name, typed = name_key(query.words), query.text.strip().casefold()
    distances = [_names_in(page.title).get(name) for page in pages]
    nearest = min((each for each in distances if each is not None), default=-1)
    named = [page for page, distance in zip(pages, distances, strict=True) if distance == nearest]
    # The module "_thread" is not named "thread".
    is_another = re.compile(rf"(?<!\w)_+{re.escape(typed)}(?![^\W_])", re.IGNORECASE).search
    named = [page for page in named if not is_another(page.title or "")]
    named = [page for page in named if _has_accents_of(query, page.title or "")]
    return sorted(named, key=lambda page: f" {typed} " not in f" {page.title} ".casefold())


def _has_accents_of(query: Query, name: str) -> bool:
    """A name's key has no accents, but "ändere" does not name "Andere"."""
    accented = {word for word in query.words if word != fold(word)}
    return not accented or accented.issubset(split_words(name))


def _is_about(page: Candidate, query: Query) -> bool:
    """Whether the title has every term. Such a page beats a section that has the very name."""
    matches = Matcher(query.terms, stemmer_for(page.language)).matches(title_words(page.title))
    return len({match.term for match in matches}) == len(query.terms)


def _heading_has(page: Candidate, query: Query) -> bool:
    """Whether the best chunk's heading has the words just as they were typed."""
    heading = "".join(page.chunks[0]["headings"][-1:]) if page.chunks else ""
    return has_phrase(split_words(heading), split_words(query.text))


def _begun(pages: Sequence[Candidate], beginning: str) -> list[Candidate]:
    """The few pages with the shortest names in which the query ends within a word."""
    found = [
        (distance, len(name), number)
        for number, page in enumerate(pages)
        for name, distance in _names_in(page.title).items()
        if name.removeprefix(beginning)[:1].isalnum() and name.startswith(beginning)
    ]
    return _each_once([pages[number] for _, _, number in sorted(found)])[:_MOST_BEGUN]


def _named_section(page: Candidate, query: Query) -> list[str] | None:
    """The headings down to the one that has the query as its name."""
    name = name_key(query.words)
    for chunk in page.chunks:
        headings = chunk["headings"]
        for depth in reversed(range(len(headings))):
            if _names_in(headings[depth]).get(name) == 0 and _has_accents_of(
                query, headings[depth]
            ):
                return headings[: depth + 1]
    return None


def _with_doubted_word(pool: Sequence[Candidate], query: Query) -> list[Candidate]:
    """The best page with a word that was mended though the index has it. It may be no typo."""
    doubted = [
        term.typed
        for term in query.terms
        if {each.relation for each in term.spellings} >= {Relation.TYPED, Relation.MENDED}
    ]
    for page in pool if doubted else ():
        words = split_words(page.chunks[0]["text"])
        if page.has_every_term and all(has_phrase(words, phrase) for phrase in doubted):
            return [page]
    return []


def _moved_up(pages: list[Candidate], order: list[Candidate], place: int) -> list[Candidate]:
    return _each_once([*order[:place], *pages, *order[place:]])


def _each_once(pages: list[Candidate]) -> list[Candidate]:
    return list({page.id: page for page in pages}.values())
