"""Finds other ways in which an index writes a word: apart, joined up, or within a compound."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from scrapy_htmlplain.search.analysis.small_words import SMALL_WORDS
from scrapy_htmlplain.search.analysis.stemming import LONGEST_WORD
from scrapy_htmlplain.search.analysis.tokenizer import fold
from scrapy_htmlplain.search.queries.reader import Phrase, Reader, Spelling
from scrapy_htmlplain.search.queries.spelling import counted

_VERSION: Final = re.compile(r"([a-z]*)(\d+)")
_VERSION_PREFIXES: Final = ("", "v", "ver", "version", "r")
# Cut off, these would make "stable" of "the user's table".
_CLITICS: Final = frozenset({"s", "d", "l", "m"})
_MOST_JOINED: Final = 3

# The languages that write compounds as one word.
_COMPOUNDING: Final = frozenset(
    {"danish", "dutch", "estonian", "finnish", "german", "hungarian", "norwegian", "swedish"}
)
# Shorter parts are accidents and prefixes: "Eis" in "Preis", "Sicherung" in "Versicherung".
_SHORTEST_PART: Final = 4
_LONGEST_ENDING: Final = 2
# Words that also end participles and adjectives: "folgende" is no kind of "Ende".
_SUFFIXES: Final = frozenset({"ende", "enden", "ender", "ande", "lich", "isch", "heit", "erte"})
_MOST_COMPOUNDS: Final = 8


def joinings(phrase: Phrase) -> Iterator[Phrase]:
    """`wi-fi` may be written wifi, and `python 3.11` python3.11."""
    if len(phrase) > 1 and all(map(str.isalnum, phrase)) and not phrase[0].isdigit():
        yield (phrase[0] + phrase[1], *phrase[2:])
        if len(phrase) == _MOST_JOINED:
            yield ("".join(phrase),)


def splittings(phrase: Phrase, stemmers: Iterable[str]) -> Iterator[Phrase]:
    """`wifi` may be written Wi-Fi, and `lifejacket` life jacket."""
    word, *rest = phrase
    if version := _VERSION.fullmatch(word):
        if version[1]:
            yield (*version.groups(), *rest)
    elif not rest and word.isalpha() and len(word) <= LONGEST_WORD:
        # As in "the rapist" and "no table", a small word at the front is an accident.
        unlikely = [_CLITICS, *(SMALL_WORDS.get(stemmer, ()) for stemmer in stemmers)]
        for cut in range(1, len(word) - 1):
            if not any(fold(word[:cut]) in words for words in unlikely):
                yield word[:cut], word[cut:]


def is_made_of_words(split: Phrase, reader: Reader) -> bool:
    """By their stems alone, "indic aing" would be found in "indicates a"."""
    first, second, *_ = split
    return reader.has_word(first) and (second.isdigit() or _is_no_accident(second, reader))


def _is_no_accident(part: str, reader: Reader) -> bool:
    """For a part whose stem the index has."""
    return len(part) > _SHORTEST_PART or reader.has_word(part)


def version_spellings(phrase: Phrase) -> Iterator[Phrase]:
    """`2.1` and `v2.1` are one version."""
    version = _VERSION.fullmatch(phrase[0])
    if version and version[1] in _VERSION_PREFIXES and (version[1] or len(phrase) > 1):
        yield from ((prefix + version[2], *phrase[1:]) for prefix in _VERSION_PREFIXES)


def named_versions(phrase: Phrase, reader: Reader) -> list[Spelling]:
    """`3.11` within python3.11. It reads the whole list of words, so it is a last resort."""
    if len(phrase) < 2 or not (phrase[0].isdigit() and phrase[1].isdigit()):
        return []
    is_named = re.compile(f"[a-z]+{phrase[0]}").fullmatch
    words = sorted(filter(is_named, reader.words_containing(phrase[0], reader.stemmers)))
    return counted([(word, *phrase[1:]) for word in words], reader)[:_MOST_COMPOUNDS]


def compounds(phrase: Phrase, reader: Reader) -> list[Spelling]:
    """`Fahrplan` finds Winterfahrplan, which is one, and Fahrplanwechsel, which is about one."""
    part, stemmers = fold(phrase[0]), _COMPOUNDING.intersection(reader.stemmers)
    is_word = len(phrase) == 1 and part.isalpha() and len(part) >= _SHORTEST_PART
    if not (stemmers and is_word) or part in _SUFFIXES:
        return []
    rest = f".{{{_SHORTEST_PART},}}"
    is_compound = re.compile(f"{rest}{part}.{{,{_LONGEST_ENDING}}}|{part}{rest}").fullmatch
    words = set(filter(is_compound, reader.words_containing(part, stemmers)))
    ordered = sorted(words, key=lambda word: (word.startswith(part), len(word), word))
    # A word's other forms come with it, so they need not be asked for.
    bases = [word for word in ordered if words.isdisjoint((word[:-1], word[:-2]))]
    return counted([(word,) for word in bases], reader)[:_MOST_COMPOUNDS]


def compound_parts(phrase: Phrase, reader: Reader) -> Sequence[Spelling]:
    """`Winterfahrplan`, which no page has, asks for Winter and Fahrplan."""
    word = phrase[0]
    if len(phrase) > 1 or len(word) > LONGEST_WORD or _COMPOUNDING.isdisjoint(reader.stemmers):
        return []
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    halves = [(half,) for cut in cuts for half in (word[:cut], word[cut:])]
    found = [Spelling(*each) for each in zip(halves, reader.counts(halves), strict=True)]
    pairs = zip(found[::2], found[1::2], strict=True)
    best = max(pairs, key=lambda pair: pair[0].matches * pair[1].matches, default=())
    is_real = all(half.matches and _is_no_accident(half.phrase[0], reader) for half in best)
    return best if is_real else []
