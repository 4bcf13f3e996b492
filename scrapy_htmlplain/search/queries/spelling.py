"""Finds the words of an index that a half-typed or mistyped word may stand for."""

from collections.abc import Iterable
from typing import Final

from scrapy_htmlplain.search.analysis.stemming import LONGEST_WORD
from scrapy_htmlplain.search.analysis.tokenizer import fold
from scrapy_htmlplain.search.queries.reader import Phrase, Reader

_SHORTEST_PREFIX: Final = 2
_SHORTEST_MENDED: Final = 4
_SHORTEST_WITH_TWO_TYPOS: Final = 8
# Each word that is tried costs a count.
_MOST_TRIED: Final = 24
_MOST_COMPLETIONS: Final = 4
_RAREST_COMPLETION: Final = 0.02  # Beside the commonest.


def completions(phrase: Phrase, reader: Reader) -> list[tuple[Phrase, int]]:
    """The commonest phrases that finish this one's last word, with their counts."""
    prefix = fold(phrase[-1])
    if len(prefix) < _SHORTEST_PREFIX or prefix.isdigit():
        return []
    shortest = sorted(set(reader.words_starting(prefix)) - {prefix}, key=lambda w: (len(w), w))
    found = _counted(phrase, len(phrase) - 1, shortest, reader)
    # Forms of one word have one count, and the shortest stands for them.
    distinct: dict[tuple[int, str], tuple[Phrase, int]] = {}
    for completed, count in found:
        if count >= found[0][1] * _RAREST_COMPLETION:
            distinct.setdefault((count, completed[-1][: len(prefix) + 1]), (completed, count))
    return list(distinct.values())[:_MOST_COMPLETIONS]


def mended(phrase: Phrase, at: int, reader: Reader) -> list[tuple[Phrase, int]]:
    """The commonest phrase, if any, that has the closest word in place of the one `at`."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    word = fold(phrase[at])
    if not (_SHORTEST_MENDED <= len(word) <= LONGEST_WORD) or any(map(str.isdigit, word)):
        return []
    most_typos = 2 if len(word) >= _SHORTEST_WITH_TWO_TYPOS else 1
    words = sorted(set(reader.words_resembling(word)))
    near = process.extract(word, words, scorer=OSA.distance, score_cutoff=most_typos, limit=None)
    for typos in range(1, most_typos + 1):
        closest = (other for other, distance, _ in near if distance == typos)
        if found := _counted(phrase, at, closest, reader):
            return found[:1]
    return []


def _counted(
    phrase: Phrase, at: int, words: Iterable[str], reader: Reader
) -> list[tuple[Phrase, int]]:
    tried = [(*phrase[:at], word, *phrase[at + 1 :]) for word in words][:_MOST_TRIED]
    found = [pair for pair in zip(tried, reader.counts(tried), strict=True) if pair[1]]
    return sorted(found, key=lambda pair: -pair[1])
