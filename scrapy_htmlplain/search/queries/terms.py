"""Turns one typed word or phrase into terms, with the spellings that the index has for it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Final

from scrapy_htmlplain.search.queries import variants
from scrapy_htmlplain.search.queries.reader import Phrase, Reader, Relation, Spelling, Term
from scrapy_htmlplain.search.queries.spelling import completions, counted, meant_by, mended

MAX_TERMS: Final = 32
_MAX_MENDED: Final = 3
# A last word that the index has is completed too if it is rare, and its completion is commoner.
_FEW_MATCHES: Final = 3
_RARE_MATCHES: Final = 100
_RARE_SHARE: Final = 0.01
_COMPLETION_COMMONER_BY: Final = 3
# A word that the index has may be a page's own typo if it is this rare.
_MOST_TYPO_MATCHES: Final = 2
_MENDED_COMMONER_BY: Final = 5
# Looking for two common words in a row takes too long in a larger index, so there a word is
# split only if no page has it whole.
_LARGEST_SPLITTING_ALL: Final = 50_000


class TermFinder:
    """For one query. A word that `is_real_word` is not mended, though the index lacks it."""

    def __init__(self, reader: Reader, is_real_word: Callable[[str], bool]) -> None:
        self._reader, self._is_real_word = reader, is_real_word
        self._mends_left = _MAX_MENDED

    def terms(self, typed: Spelling, joined: Sequence[Spelling], is_unfinished: bool) -> list[Term]:
        """`joined` are the words that `typed` makes with its neighbours in the query."""
        phrase, reader = typed.phrase, self._reader
        found = [typed] * bool(typed.matches) + self._respaced(typed) + list(joined)
        found += _related(Relation.COMPOUND, variants.compounds(phrase, reader))
        may_be_wrong = not all(map(self._is_real_word, phrase))
        if is_unfinished and (may_be_wrong or typed.matches):
            completed = self._completed(typed)
            # "readin" is likelier to be half of "reading" than "read in".
            is_likelier = completed and not typed.matches and _is_commoner(completed[0], found)
            found = completed + found if is_likelier else found + completed
        if may_be_wrong and found == [typed]:
            found += self._meant(typed)
        if may_be_wrong and not found:
            found = self._mended(phrase)
        found = found or _related(Relation.COMPOUND, variants.named_versions(phrase, reader))
        if found:
            return [Term(phrase, tuple({each.phrase: each for each in found[::-1]}.values())[::-1])]
        if parts := variants.compound_parts(phrase, reader):
            return [Term(part.phrase, (part,)) for part in parts]
        # No page spells out a name such as `Model.objects.create`, so its words count apart.
        return [Term(word.phrase, (word,)) for word in self._words(phrase)]

    def _respaced(self, typed: Spelling) -> list[Spelling]:
        phrase, reader = typed.phrase, self._reader
        others = chain(variants.version_spellings(phrase), variants.joinings(phrase))
        found = counted((other for other in others if other != phrase), reader)
        if not typed.matches or reader.size <= _LARGEST_SPLITTING_ALL:
            splits = counted(variants.splittings(phrase, reader.stemmers), reader)
            found += [each for each in splits if variants.is_made_of_words(each.phrase, reader)]
        return _related(Relation.RESPACED, found)

    def _completed(self, typed: Spelling) -> list[Spelling]:
        if typed.matches > max(_FEW_MATCHES, min(_RARE_MATCHES, self._reader.size * _RARE_SHARE)):
            return []
        fewest = typed.matches * _COMPLETION_COMMONER_BY
        found = completions(typed.phrase, self._reader)
        return _related(Relation.COMPLETED, (each for each in found if each.matches >= fewest))

    def _meant(self, typed: Spelling) -> list[Spelling]:
        if len(typed.phrase) > 1 or typed.matches > _MOST_TYPO_MATCHES or not self._may_mend():
            return []
        fewest = typed.matches * _MENDED_COMMONER_BY
        found = meant_by(typed.phrase[0], self._reader)
        return _related(Relation.MENDED, (each for each in found if each.matches >= fewest))

    def _mended(self, phrase: Phrase) -> list[Spelling]:
        unknown = [word.phrase[0] for word in self._words(phrase) if not word.matches]
        if not (unknown and self._may_mend()):
            return []
        return _related(Relation.MENDED, mended(phrase, phrase.index(unknown[0]), self._reader))

    def _may_mend(self) -> bool:
        self._mends_left -= 1
        return self._mends_left >= 0

    def _words(self, phrase: Phrase) -> list[Spelling]:
        words = [(word,) for word in dict.fromkeys(phrase[:MAX_TERMS])]
        return [Spelling(*pair) for pair in zip(words, self._reader.counts(words), strict=True)]


def _is_commoner(spelling: Spelling, others: Iterable[Spelling]) -> bool:
    return all(spelling.matches > other.matches for other in others)


def _related(relation: Relation, spellings: Iterable[Spelling]) -> list[Spelling]:
    return [each._replace(relation=relation) for each in spellings]
