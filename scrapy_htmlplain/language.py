"""The language of a text, as an ISO 639 code. py3langid (the `language` extra) identifies it."""

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Final

_FEWEST_LETTER_BYTES: Final = 24  # in UTF-8, so eight Chinese characters are enough
_LEAST_PROBABILITY: Final = 0.3
# A page's own word settles close calls, such as Malay or Indonesian. Templates often leave it
# at `en`, so it does no more than that.
_DECLARED_ODDS: Final = 10
# A longer text is judged by this many pieces, evenly spread, so that no one quotation decides.
_PIECES: Final = 8
_PIECE_CHARS: Final = 150

_NOT_A_LANGUAGE: Final = "zxx"
# The model's dialects and three-letter codes, and older or narrower codes that pages declare.
_USUAL_CODES: Final = {
    "ary": "ar", "arz": "ar", "fil": "tl", "fuv": "ff", "gug": "gn", "hbo": "he", "in": "id",
    "iw": "he", "kik": "ki", "ltg": "lv", "nb": "no", "sdh": "ku", "uzs": "uz", "wuu": "zh",
    "yue": "zh",
}  # fmt: skip
_PRIMARY_TAG: Final = re.compile(r"\s*([a-z]{2,3})(?![a-z])")

_ONLY_ENGLISH: Final = frozenset(("the", "and", "that", "with", "this", "you", "from", "which"))
_LEAST_ENGLISH_SHARE: Final = 0.03  # of words. English prose has about 0.1
_MOST_BYTES_PER_LATIN_CHAR: Final = 1.1


def language_code(tag: str | None) -> str | None:
    """`pt-BR`, `pt_br` and `PT` all give `pt`."""
    primary = _PRIMARY_TAG.match((tag or "").lower())
    return _USUAL_CODES.get(primary[1], primary[1]) if primary else None


def known_languages() -> frozenset[str]:
    """Every code that `identify_language` can give. Raises ImportError without the extra."""
    labels = set(_model().labels) - {_NOT_A_LANGUAGE}
    return frozenset(_USUAL_CODES.get(label, label) for label in labels)


def identify_language(text: str, declared: str | None = None) -> str | None:
    """`None` if there is too little text to tell. Raises ImportError without the extra."""
    model = _model()
    sample = _sample(text)
    if len("".join(filter(str.isalpha, sample)).encode()) < _FEWEST_LETTER_BYTES:
        return None
    odds: dict[str, float] = {}
    for label, probability in model.rank(sample):
        code = _USUAL_CODES.get(label, label)
        odds[code] = odds.get(code, 0.0) + probability
    if (claimed := language_code(declared)) in odds:
        odds[claimed] *= _DECLARED_ODDS
    best = max(odds, key=odds.__getitem__)
    is_clear = odds[best] >= _LEAST_PROBABILITY * sum(odds.values())
    return best if is_clear and best != _NOT_A_LANGUAGE else None


def likely_language(text: str, declared: str | None) -> str | None:
    """A cheaper answer that needs no extra, as it believes the page where it can.

    Only a page that declares nothing or English, yet doesn't read as English, is identified.
    """
    claimed = language_code(declared)
    if claimed not in (None, "en"):
        return claimed
    if _reads_as_english(_sample(text)):
        return "en"
    return (identify_language(text, declared) if _has_model() else None) or claimed


def _reads_as_english(sample: str) -> bool:
    words = sample.lower().split()
    english = sum(word in _ONLY_ENGLISH for word in words)
    is_latin = len(sample.encode()) < _MOST_BYTES_PER_LATIN_CHAR * len(sample)
    return is_latin and english > _LEAST_ENGLISH_SHARE * len(words)


def _sample(text: str) -> str:
    if len(text) <= _PIECES * _PIECE_CHARS:
        return text
    step = len(text) // _PIECES
    return " ".join(text[piece * step : piece * step + _PIECE_CHARS] for piece in range(_PIECES))


@cache
def _has_model() -> bool:
    return find_spec("py3langid") is not None


@cache
def _model() -> Any:
    """Loading takes 0.6 s and 100 MB."""
    try:
        langid = import_module("py3langid.langid")
    except ImportError as error:
        raise ImportError(
            "identifying languages needs py3langid: pip install 'scrapy-htmlplain[language]'"
        ) from error
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
