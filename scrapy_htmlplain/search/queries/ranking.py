"""Orders a pool of candidates by reading them, so that both engines rank alike.

A chunk's score is BM25F scaled to at most 1, plus what an inverted index cannot cheaply tell:
whether the words are the very ones typed, stand together, or name the page or the section.
The weights were fitted on Cranfield and on the manuals of Django, Python and PostgreSQL, where
the results change little when any one of them is halved or doubled.
"""

from collections.abc import Sequence
from functools import cache
from math import log
from typing import Final, NamedTuple

from scrapy_htmlplain.search.analysis.fields import fields_of, title_words
from scrapy_htmlplain.search.analysis.small_words import SMALL_WORDS
from scrapy_htmlplain.search.analysis.stemming import stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import split_words
from scrapy_htmlplain.search.engine import Chunk, SearchFilter
from scrapy_htmlplain.search.queries.matching import Match, Matcher, has_phrase
from scrapy_htmlplain.search.queries.reader import DEMOTION, Candidate, Reader
from scrapy_htmlplain.search.queries.understanding import Query

# BM25's k1 and b.
_SATURATION: Final = 1.5
_LENGTH_EFFECT: Final = 0.5
_USUAL_WORDS: Final = 120
# What a match is worth, where one in a text of the usual length is 1.
_IN_OUTER_HEADING: Final = 0.5
# Neighbours in the query that are neighbours in the page count as one more term.
_PAIR: Final = 0.4
_WIDEST_PAIR_GAP: Final = 2
# Added to a chunk's score.
_EVERY_TERM: Final = 0.3
_WHOLE_QUERY: Final = 0.1
_NAMES_PAGE: Final = 0.6
_NAMES_SECTION: Final = 0.4
_ENDS_ANCHOR: Final = 0.6
_IS_ANCHOR: Final = 0.2  # On top of that: `max` is the function, before it is `Decimal.max`.
# A page is about the query if many of its chunks match, and a large share of them.
_MANY_CHUNKS: Final = 0.05
_SHARE_OF_CHUNKS: Final = 0.4
_DOUBTED_CHUNKS: Final = 2  # One of one says less than nine of ten.


def rank(
    pool: list[Candidate], query: Query, reader: Reader, scope: SearchFilter
) -> list[Candidate]:
    """The best page first, each with its best chunk first."""
    rarities = [reader.rarity(term.count) for term in query.terms]
    shares = [rarity / sum(rarities) for rarity in rarities]
    scorer_for = cache(lambda stemmer: _Scorer(query, shares, stemmer))
    for page in pool:
        scorer = scorer_for(stemmer_for(page.language))
        title = scorer.read(title_words(page.title))
        scores = [scorer.score(title, chunk) for chunk in page.chunks]
        page.chunks.insert(0, page.chunks.pop(scores.index(max(scores))))
        share = page.matching_chunks / (page.all_chunks + _DOUBTED_CHUNKS)
        breadth = 1 + _MANY_CHUNKS * log(page.matching_chunks) + _SHARE_OF_CHUNKS * share
        page.score = max(scores) * breadth * (DEMOTION if scope.demotes(page.url) else 1)
        page.has_every_term &= not query.missing
    return sorted(pool, key=lambda page: (not page.has_every_term, -page.score))


class _Field(NamedTuple):
    words: list[str]
    matches: list[Match]


class _Scorer:
    """For the pages of one language. `shares` are the terms' parts of the query's weight."""

    def __init__(self, query: Query, shares: Sequence[float], stemmer: str) -> None:
        self._matcher = Matcher(query.terms, stemmer)
        self._small_words = SMALL_WORDS.get(stemmer, frozenset())
        self._shares = shares
        self._typed = query.words
        self._read_heading = cache(lambda text: self.read(split_words(text)))  # Headings repeat.

    def score(self, title: _Field, chunk: Chunk) -> float:
        fields = fields_of(title.words, chunk)
        anchor, lead, text = map(self.read, (fields.anchor, fields.lead, fields.text))
        *outer, heading = map(self._read_heading, chunk["headings"] or [""])
        length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(text.words) / _USUAL_WORDS
        weighted = [(field, 1.0) for field in (title, heading, anchor, lead)]
        weighted += [(field, _IN_OUTER_HEADING) for field in outer if field != title]
        ends_anchor = anchor.words[-len(self._typed) :] == self._typed
        return (
            self._bm25([*weighted, (text, 1 / length)])
            + _WHOLE_QUERY * any(map(self._has_whole_query, (title, heading, text)))
            + _NAMES_PAGE * self._likeness(title)
            + max(_NAMES_SECTION * self._likeness(heading), _ENDS_ANCHOR * ends_anchor)
            + _IS_ANCHOR * (anchor.words == self._typed)
        )

    def read(self, words: list[str]) -> _Field:
        return _Field(words, self._matcher.matches(words))

    def _has_whole_query(self, field: _Field) -> bool:
        """It can only be around a match, which spares reading the rest."""
        reach = len(self._typed)
        if len(field.matches) < len(self._shares):
            return False
        start, end = field.matches[0].start - reach, field.matches[-1].end + reach
        return has_phrase(field.words[max(start, 0) : end], self._typed)

    def _bm25(self, fields: Sequence[tuple[_Field, float]]) -> float:
        shares = self._shares
        terms, pairs = [0.0] * len(shares), [0.0] * len(shares)
        for field, weight in fields:
            ends: dict[int, int] = {}
            for match in field.matches:
                terms[match.term] += weight * match.strength
                before = ends.get(match.term - 1)
                if before is not None and (gap := match.start - before) <= _WIDEST_PAIR_GAP:
                    pairs[match.term] += weight / (1 + max(gap, 0))
                ends[match.term] = match.end
        score = _EVERY_TERM * all(terms)
        for term, share in enumerate(shares):
            score += share * _saturated(terms[term])
            score += _PAIR * (share + shares[term - 1]) / 2 * _saturated(pairs[term])
        return score

    def _likeness(self, name: _Field) -> float:
        """From 0 to 1: how much of the query is in the name, times how much of the name in it."""
        if not name.matches:
            return 0
        strengths = {m.term: m.strength for m in sorted(name.matches, key=lambda m: m.strength)}
        of_query = sum(self._shares[term] * strength for term, strength in strengths.items())
        matched = {at for match in name.matches for at in range(match.start, match.end)}
        others = sum(
            not (at in matched or word.isdigit() or word in self._small_words)
            for at, word in enumerate(name.words)
        )
        return of_query * len(matched) / (len(matched) + others)


def _saturated(frequency: float) -> float:
    return frequency / (frequency + _SATURATION)
