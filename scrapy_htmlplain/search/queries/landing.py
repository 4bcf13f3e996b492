"""Takes a query that is a name to the very spot: the top of a page, or the start of a section."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Final

from scrapy_htmlplain.search.analysis.fields import title_words
from scrapy_htmlplain.search.analysis.names import name_key, names_in
from scrapy_htmlplain.search.analysis.stemming import stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import fold, split_words
from scrapy_htmlplain.search.engine import SearchFilter
from scrapy_htmlplain.search.queries.matching import Matcher, has_phrase
from scrapy_htmlplain.search.queries.reader import Candidate, Reader, Relation, Term
from scrapy_htmlplain.search.queries.understanding import Query

_SHORTEST_BEGINNING: Final = 3
_MOST_BEGUN: Final = 3
# A word that pages have is meant as it is, so this many of its hits stay ahead of any guess.
_SURE_HITS: Final = 3
# A heading of one word, such as "Options", says less about the query than the ranking does.
_FEWEST_SECTION_WORDS: Final = 2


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
    literal = _with_typed_words(pool, query, reader)
    literal = [page for page in literal if not scope.demotes(page.url)]
    # It may be a fragment or a typo if a guess was added. Otherwise it is what was meant.
    has_guess = any(term.guesses for term in query.terms)
    order = _moved_up(literal, order, max(len(named), _SURE_HITS - 1 if has_guess else 0))
    sure = order[: len(named) if query.corrected else _SURE_HITS]
    order = _moved_up(begun, order, len(sure))
    for page in named + begun:
        page.opens_at_top = page in named or not (page in sure and _heading_has(page, query))
        page.chunks = page.chunks or [reader.section_start(page, [])]
    best = max((page.score for page in pool), default=1.0)
    for page in named + sections + literal + begun:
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
    distances = [_names_like(name, page.title).get(name) for page in pages]
    nearest = min((each for each in distances if each is not None), default=-1)
    named = [page for page, distance in zip(pages, distances, strict=True) if distance == nearest]
    # The module "_thread" is not named "thread".
    is_another = re.compile(rf"(?<!\w)_+{re.escape(typed)}(?![^\W_])", re.IGNORECASE).search
    named = [page for page in named if not is_another(page.title or "")]
    named = [page for page in named if _has_accents_of(query, page.title or "")]
    return sorted(named, key=lambda page: f" {typed} " not in f" {page.title} ".casefold())


def _names_like(key: str, title: str | None) -> dict[str, int]:
    """The title's names. Most titles lack the key altogether, which is quicker to tell."""
    return names_in(title) if key in name_key(title_words(title)) else {}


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
        for name, distance in _names_like(beginning, page.title).items()
        if name.removeprefix(beginning)[:1].isalnum() and name.startswith(beginning)
    ]
    return _each_once([pages[number] for _, _, number in sorted(found)])[:_MOST_BEGUN]


def _named_section(page: Candidate, query: Query) -> list[str] | None:
    """The headings down to the one that has the query as its name."""
    name = name_key(query.words)
    for chunk in page.chunks:
        headings = chunk["headings"]
        for depth, heading in reversed(list(enumerate(headings))):
            if _names_like(name, heading).get(name) == 0 and _has_accents_of(query, heading):
                return headings[: depth + 1]
    return None


def _outnumbered(query: Query) -> list[Term]:
    """The terms that the index has as typed, but more often in other spellings."""
    return [
        term
        for term in query.terms
        if term.spellings[0].relation is Relation.TYPED
        and term.spellings[0].matches * 2 < term.count
        and (len(query.terms) == 1 or term.spellings[-1].relation is Relation.MENDED)
    ]


def _with_typed_words(pool: Sequence[Candidate], query: Query, reader: Reader) -> list[Candidate]:
    """The best page with the very words that other spellings would bury, such as basetype."""
    if not (terms := _outnumbered(query)):
        return []
    # Being rare, such a word may not have made it into the pool.
    as_typed = [replace(term, spellings=term.spellings[:1]) for term in terms]
    others = reader.candidates(as_typed) if len(query.terms) == 1 else ()
    for page in chain((page for page in pool if page.has_every_term), islice(others, 1)):
        for chunk in page.chunks:
            words = split_words("\n".join([*chunk["headings"][-1:], chunk["text"]]))
            if all(has_phrase(words, term.typed) for term in terms):
                return [page if page in pool[:1] else replace(page, chunks=[chunk])]
    return []


def _moved_up(pages: list[Candidate], order: list[Candidate], place: int) -> list[Candidate]:
    return _each_once([*order[:place], *pages, *order[place:]])


def _each_once(pages: list[Candidate]) -> list[Candidate]:
    first: dict[str, Candidate] = {}
    for page in pages:
        first.setdefault(page.id, page)
    return list(first.values())
