"""Merges the ranking by words with the ranking by meaning."""

from typing import Final

from scrapy_htmlplain.search.engine import Scope
from scrapy_htmlplain.search.queries.reader import DEMOTION, Candidate

_WORDS_SHARE: Final = 0.5
_EVERY_TERM: Final = 0.05
# Something is always nearest. A page without the words needs this cosine to be a hit.
_LEAST_COSINE: Final = 0.3


def fuse(by_words: list[Candidate], by_meaning: list[Candidate], scope: Scope) -> list[Candidate]:
    """Each side's scores are spread from 0 to 1, then averaged."""
    pages = {page.id: page for page in by_meaning if page.score >= _LEAST_COSINE}
    pages |= {page.id: page for page in by_words}
    words, meaning = _spread(by_words), _spread(by_meaning)
    for id, page in pages.items():
        closeness = meaning.get(id, 0) * (DEMOTION if scope.demotes(page.url) else 1)
        page.score = _WORDS_SHARE * words.get(id, 0) + (1 - _WORDS_SHARE) * closeness
        page.score += _EVERY_TERM * page.has_every_term
    return sorted(pages.values(), key=lambda page: -page.score)


def _spread(pages: list[Candidate]) -> dict[str, float]:
    scores = [page.score for page in pages]
    low, high = min(scores, default=0), max(scores, default=0)
    return {page.id: (page.score - low) / (high - low) if high > low else 1 for page in pages}
