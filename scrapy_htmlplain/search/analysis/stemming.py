"""Reduces words to their stems, with the Snowball stemmer of a page's language."""

import re
import threading
from functools import cache
from typing import Final

from Stemmer import Stemmer

from scrapy_htmlplain.search.analysis.tokenizer import fold

# Also for pages in a language that is unknown or has no stemmer: their Latin words are mostly
# English, and a query is stemmed the same way.
ENGLISH: Final = "english"
STEMMERS: Final = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": ENGLISH, "es": "spanish", "et": "estonian", "eu": "basque", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali",
    "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
# Anything longer is a hash or the like.
LONGEST_WORD: Final = 40
_MAX_REMEMBERED: Final = 400_000


def language_tag(language: str | None) -> str:
    """The spelling in which indexes keep and compare a tag such as `pt_BR`."""
    return "-".join(re.findall(r"[a-z0-9]+", (language or "").lower()))


def stemmer_for(language: str | None) -> str:
    return STEMMERS.get(language_tag(language).partition("-")[0], ENGLISH)


class Stems(dict[str, str]):
    """Maps any word to its stem, without accents. A lookup costs less than stemming again."""

    def __init__(self, stemmer: str) -> None:
        self.stemmer = stemmer
        self._stem = Stemmer(stemmer, 0).stemWord
        self._lock = threading.Lock()  # A Stemmer keeps state between its steps.

    def __missing__(self, word: str) -> str:
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        stem = self.find(word)
        if len(word) <= LONGEST_WORD:
            self[word] = stem
        return stem

    def find(self, word: str) -> str:
        if len(word) > LONGEST_WORD:
            return fold(word)
        with self._lock:
            # To the English stemmer, an accented vowel is no vowel.
            stem: str = self._stem(fold(word) if self.stemmer == ENGLISH else word)
        # One string for both halves the memory that a lookup has to touch.
        return fold(word if stem in (word, "") else stem)


shared_stems = cache(Stems)
