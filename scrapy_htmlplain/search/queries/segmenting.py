"""Cuts Chinese, Japanese, Korean and Thai into words, with the index in place of a dictionary."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import log
from typing import Final

from scrapy_htmlplain.search.analysis.small_words import ASKING, HIRAGANA_PARTICLES, PARTICLES
from scrapy_htmlplain.search.analysis.tokenizer import (
    HAN,
    HANGUL,
    HIRAGANA,
    KATAKANA,
    SOUTHEAST_ASIAN,
)
from scrapy_htmlplain.search.queries.reader import Reader

_ONE_SCRIPT: Final = re.compile(
    rf"(?P<letters>[{KATAKANA}]+|[{SOUTHEAST_ASIAN}]+)|(?P<hiragana>[{HIRAGANA}]+)"
    rf"|[{HAN}]+|[{HANGUL}]+"
)
# Shorter runs of hiragana are endings and particles.
_SHORTEST_HIRAGANA_WORD: Final = 3
# In an alphabet, shorter pieces are everywhere.
_SHORTEST_PART: Final = 3


def segment(text: str, reader: Reader) -> list[str]:
    """The words that count in a run of unspaced text. None may, as in 如何."""
    return [
        word for run in _ONE_SCRIPT.finditer(ASKING.sub(" ", text)) for word in _cut(run, reader)
    ]


def _cut(run: re.Match[str], reader: Reader) -> list[str]:
    text = run[0]
    if run["hiragana"]:
        # In りんごの, の is a particle; in はさみ, は is not.
        forms = [text.strip(HIRAGANA_PARTICLES), text.rstrip(HIRAGANA_PARTICLES), text]
        return [form for form in forms if len(form) >= _SHORTEST_HIRAGANA_WORD][:1]
    if run["letters"]:
        return list(_longest_known(text, reader)) or [text]
    words = (_known_pairs(text, reader) if len(text) > 2 else None) or [text]
    return [word for word in words if word not in PARTICLES]


def _longest_known(text: str, reader: Reader) -> Iterator[str]:
    """ネットワークインターフェース gives its two halves, unless the index has it whole."""
    while len(text) >= _SHORTEST_PART:
        starts = [tuple(text[:end]) for end in range(_SHORTEST_PART, len(text) + 1)]
        if not reader.counts(starts[:1])[0]:
            text = text[1:]
            continue
        known = starts[sum(map(bool, reader.counts(starts))) - 1]
        yield "".join(known)
        text = text[len(known) :]


def _known_pairs(text: str, reader: Reader) -> list[str] | None:
    """Most words have two characters, so take the commonest pairs that do not overlap."""
    counts = reader.counts(list(pairwise(text)))
    if not any(counts):
        return None
    # For each length of the text's start, the score and the words of its best cutting.
    best: list[tuple[float, list[str]]] = [(0, []), (0, [text[0]])]
    for at, count in enumerate(counts):
        single = (best[-1][0], [*best[-1][1], text[at + 1]])
        pair = (best[-2][0] + log(1 + count), [*best[-2][1], text[at : at + 2]])
        best.append(pair if count and pair[0] > single[0] else single)
    return best[-1][1]
