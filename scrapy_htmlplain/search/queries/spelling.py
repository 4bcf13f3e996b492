"""Finds the words of an index that a half-typed or mistyped word may stand for."""

from collections.abc import Iterable
from itertools import islice
from typing import Final

from scrapy_htmlplain.search.analysis.stemming import LONGEST_WORD
from scrapy_htmlplain.search.analysis.tokenizer import fold
from scrapy_htmlplain.search.queries.reader import Phrase, Reader, Spelling

_SHORTEST_PREFIX: Final = 2
_SHORTEST_MENDED: Final = 4
_SHORTEST_WITH_TWO_TYPOS: Final = 8
# Each word that is tried costs a count.
_MOST_TRIED: Final = 24
_MOST_COMPLETIONS: Final = 4
_RAREST_COMPLETION: Final = 0.02  # Beside the commonest.
# Among shorter words, one that is a letter away is mostly a word too: "lemur" and "femur".
_SHORTEST_WITH_LOST_LETTER: Final = 6
_SHORTEST_WITH_WRONG_LETTER: Final = 7


def completions(phrase: Phrase, reader: Reader) -> list[Spelling]:
    """The commonest phrases that finish this one's last word."""
    prefix = fold(phrase[-1])
    if len(prefix) < _SHORTEST_PREFIX or prefix.isdigit():
        return []
    shortest = sorted(set(reader.words_starting(prefix)) - {prefix}, key=lambda w: (len(w), w))
    found = counted(((*phrase[:-1], word) for word in shortest), reader)
    # Forms of one word have one count, and the shortest stands for them.
    distinct: dict[tuple[int, str], Spelling] = {}
    for each in found:
        if each.matches >= found[0].matches * _RAREST_COMPLETION:
            distinct.setdefault((each.matches, each.phrase[-1][: len(prefix) + 1]), each)
    return list(distinct.values())[:_MOST_COMPLETIONS]


def mended(phrase: Phrase, at: int, reader: Reader) -> list[Spelling]:
    """The commonest phrase, if any, that has the closest word in place of the one `at`."""
    word = fold(phrase[at])
    most_typos = 2 if len(word) >= _SHORTEST_WITH_TWO_TYPOS else 1
    near = _neighbours(word, most_typos, reader)
    for typos in range(1, most_typos + 1):
        closest = (other for other, distance in near if distance == typos)
        if found := counted(((*phrase[:at], w, *phrase[at + 1 :]) for w in closest), reader):
            return found[:1]
    return []


def meant_by(word: str, reader: Reader) -> list[Spelling]:
    """The commonest word, if any, of which a word that the index has looks like a misspelling."""
    word = fold(word)

    def is_slip(other: str) -> bool:
        # As in "clearer" and "cleared", a letter at either end mostly makes another word.
        shorter = min(len(word), len(other)) - (len(word) == len(other))
        if word[:shorter] == other[:shorter] or word[-shorter:] == other[-shorter:]:
            return False
        is_swapped_or_doubled = set(word) == set(other)
        is_longer = len(other) > len(word)
        shortest = _SHORTEST_WITH_LOST_LETTER if is_longer else _SHORTEST_WITH_WRONG_LETTER
        return is_swapped_or_doubled or len(other) >= shortest

    return counted(((w,) for w, _ in _neighbours(word, 1, reader) if is_slip(w)), reader)[:1]


def counted(phrases: Iterable[Phrase], reader: Reader) -> list[Spelling]:
    """Those of the first phrases that the index has, the commonest first."""
    tried = list(islice(phrases, _MOST_TRIED))
    found = [Spelling(*pair) for pair in zip(tried, reader.counts(tried), strict=True) if pair[1]]
    return sorted(found, key=lambda each: -each.matches)


def _neighbours(word: str, most_typos: int, reader: Reader) -> list[tuple[str, int]]:
    """The index's words within so many typos, each with how many."""
    if not (_SHORTEST_MENDED <= len(word) <= LONGEST_WORD) or any(map(str.isdigit, word)):
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    words = sorted(set(reader.words_resembling(word)))
    near = process.extract(word, words, scorer=OSA.distance, score_cutoff=most_typos, limit=None)
    return [(other, distance) for other, distance, _ in near]
