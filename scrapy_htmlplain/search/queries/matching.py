"""Finds a query's terms in a page's words, for ranking and for highlighting."""

from collections.abc import Sequence
from itertools import compress, count
from typing import Final, NamedTuple

from scrapy_htmlplain.search.analysis.stemming import ENGLISH, shared_stems
from scrapy_htmlplain.search.analysis.tokenizer import fold
from scrapy_htmlplain.search.queries.reader import Relation, Spelling, Term

# What a match is worth, where the very words that were typed are worth 1.
_RESPACED: Final = 0.95
_ACCENTS_NOT_TYPED: Final = 0.9
_OTHER_FORM: Final = 0.75
_FORM_WITHOUT_ACCENTS: Final = 0.5  # "Haus" for "Häuser".
_ACCENTS_LOST: Final = 0.15  # "andere" and "anderes" are not forms of "ändere".


class Match(NamedTuple):
    start: int  # In words.
    end: int
    term: int  # Its place in the query.
    strength: float


class _Wanted(NamedTuple):
    term: int
    words: list[str]
    folded: list[str]
    stems: list[str]
    worth: float
    must_be_exact: bool

    def strength(self, words: list[str], stems: list[str]) -> float:
        """What these words are worth as a match. 0 if they are none."""
        if words == self.words:
            return self.worth
        folded = _folded(words)
        if folded != self.folded and (self.must_be_exact or stems != self.stems):
            return 0
        if self.words != self.folded and words == folded:
            is_twin = " ".join(folded).startswith(" ".join(self.folded))
            return _ACCENTS_LOST if is_twin else _FORM_WITHOUT_ACCENTS
        return min(self.worth, _ACCENTS_NOT_TYPED if folded == self.folded else _OTHER_FORM)


class Matcher:
    def __init__(self, terms: Sequence[Term], stemmer: str) -> None:
        self._stem = shared_stems(stemmer).__getitem__
        self._folds_first = stemmer == ENGLISH  # So accents never change a stem.
        self._starting_with: dict[str, list[_Wanted]] = {}
        for number, term in enumerate(terms):
            for spelling in term.spellings:
                words, worth = list(spelling.phrase), _worth(spelling, term)
                stems = list(map(self._stem, words))
                wanted = _Wanted(number, words, _folded(words), stems, worth, term.is_quoted)
                for first in {wanted.folded[0], stems[0]}:
                    self._starting_with.setdefault(first, []).append(wanted)

    def matches(self, words: list[str]) -> list[Match]:
        """In order. A word typed without its accents matches, though it may stem differently."""
        stems, index = list(map(self._stem, words)), self._starting_with
        folded = stems if self._folds_first else _folded(words)
        starts = list(compress(count(), map(index.__contains__, stems)))
        if not self._folds_first:
            starts = sorted({*starts, *compress(count(), map(index.__contains__, folded))})
        found: dict[tuple[int, int], Match] = {}
        for at in starts:
            also = index.get(folded[at], []) if folded[at] != stems[at] else []
            for wanted in index.get(stems[at], []) + also:
                end = at + len(wanted.words)
                if strength := wanted.strength(words[at:end], stems[at:end]):
                    found.setdefault((end, wanted.term), Match(at, end, wanted.term, strength))
        return list(found.values())


def _worth(spelling: Spelling, term: Term) -> float:
    if (
        spelling.relation in (Relation.TYPED, Relation.MENDED)
        or spelling.phrase == term.replacement
    ):
        return 1
    return _RESPACED if spelling.relation is Relation.RESPACED else _OTHER_FORM


def has_phrase(words: Sequence[str], phrase: Sequence[str]) -> bool:
    """Whether these very words stand in a row."""
    return f" {' '.join(_folded(phrase))} " in f" {' '.join(_folded(words))} "


def _folded(words: Sequence[str]) -> list[str]:
    if "".join(words).isascii():
        return list(words)
    return [word if word.isascii() else fold(word) for word in words]
