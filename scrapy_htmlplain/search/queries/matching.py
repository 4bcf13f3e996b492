"""Finds a query's terms in a page's words, for ranking and for highlighting."""

from collections.abc import Sequence
from typing import NamedTuple

from scrapy_htmlplain.search.analysis.stemming import shared_stems
from scrapy_htmlplain.search.analysis.tokenizer import fold
from scrapy_htmlplain.search.queries.reader import Term


class Match(NamedTuple):
    start: int  # In words.
    end: int
    term: int  # Its place in the query.
    is_exact: bool  # The words as typed, not just other forms of them.


class _Wanted(NamedTuple):
    term: int
    words: list[str]
    stems: list[str]
    is_typed: bool
    must_be_exact: bool


class Matcher:
    def __init__(self, terms: Sequence[Term], stemmer: str) -> None:
        self._stems = shared_stems(stemmer)
        self._starting_with: dict[str, list[_Wanted]] = {}
        for number, term in enumerate(terms):
            for phrase in term.phrases:
                is_typed = phrase == term.phrases[0]
                wanted = _Wanted(
                    number, _folded(phrase), self.stems(phrase), is_typed, term.is_quoted
                )
                for first in {wanted.words[0], wanted.stems[0]}:
                    self._starting_with.setdefault(first, []).append(wanted)

    def stems(self, words: Sequence[str]) -> list[str]:
        return list(map(self._stems.__getitem__, words))

    def matches(self, words: list[str]) -> list[Match]:
        """In order. A word typed without its accents matches, though it may stem differently."""
        folded, stems, index = _folded(words), self.stems(words), self._starting_with
        found: dict[tuple[int, int], Match] = {}
        for at in [at for at, stem in enumerate(stems) if stem in index or folded[at] in index]:
            for wanted in [*index.get(stems[at], ()), *index.get(folded[at], ())]:
                end = at + len(wanted.words)
                is_exact = folded[at:end] == wanted.words
                if is_exact or (stems[at:end] == wanted.stems and not wanted.must_be_exact):
                    match = Match(at, end, wanted.term, is_exact and wanted.is_typed)
                    found.setdefault((end, wanted.term), match)
        return list(found.values())


def has_phrase(words: Sequence[str], phrase: Sequence[str]) -> bool:
    """Whether these very words stand in a row."""
    return f" {' '.join(_folded(phrase))} " in f" {' '.join(_folded(words))} "


def _folded(words: Sequence[str]) -> list[str]:
    return list(words) if "".join(words).isascii() else list(map(fold, words))
