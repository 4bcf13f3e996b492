"""Compares titles and names by their words, whatever their case and punctuation."""

import re
import unicodedata
from functools import lru_cache
from typing import Final

LONGEST_TEXT: Final = 1000
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD: Final = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


def plain_words(text: str) -> tuple[str, ...]:
    return _plain_words(text[:LONGEST_TEXT])


@lru_cache(maxsize=256)  # a page's few titles and names are compared many times
def _plain_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text).lower()))


def squeezed(text: str) -> str:
    return "".join(plain_words(text))


def likeness(one: set[str], other: set[str]) -> float:
    """From 0, for no word in common, to 1 for the same words."""
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
