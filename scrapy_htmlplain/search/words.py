"""Splits text and queries into words that ignore case, accents and punctuation.

Scripts written without spaces get a word for each character, and a query matches them as a
phrase, so a word of any length is found without a dictionary.

SQLite indexes store what `fold` returns and need the same again to delete it, so a change to
its results is a new schema version.
"""

import re
import unicodedata

# Character classes that Python's and Java's regular expressions both read.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9d"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\uac00-\ud7a3"  # Hangul, where particles join the word before them
)
IGNORED = (
    "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff"  # accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"  # Hebrew and Arabic points
    "\u00ad\u200c\u200d\u2060\ufe00-\ufe0f"  # invisible inside a word
)
# Normalizing would make letters and digits of these, and join them to the word before.
_SUPERSCRIPTS = "\u2122\u2120\u00b9\u00b2\u00b3\u2070\u2074-\u2079"

# Keeps a pasted page within what engines accept as one query.
MAX_TERMS = 32

_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
_NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # Twice as fast to search for as with "+".
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_IS_IGNORED = re.compile(f"[{IGNORED}]")
_IS_SUPERSCRIPT = re.compile(f"[{_SUPERSCRIPTS}]")
# The signs of C++ and C# become words. Their full-width forms are free: normalizing removes them.
_PLUS_PLUS = re.compile(r"\+\+(?<=[A-Za-z]\+\+)")
_SHARP = re.compile(r"#(?<=[A-Za-z]#)(?![A-Za-z])")
_WORD = re.compile(r"[0-9a-z\x80-\U0010ffff]+")
_TERM = re.compile(r'["“”„]([^"“”„]*)["“”]|([^\s"“”„，、。；]+)')


class _Folds(dict[int, str]):
    """A translation table, filled on demand. It keeps the first 65,536 code points at most."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if code < 0x80:
            folded = char
        elif _IS_IGNORED.match(char):
            folded = ""
        elif unicodedata.category(char)[0] not in "LNM":
            folded = " "
        elif _IS_UNSPACED.match(char):
            folded = f" {char} "
        else:
            letters = _IS_IGNORED.sub("", unicodedata.normalize("NFD", char.casefold()))
            folded = letters.translate(_UNDECOMPOSED)
        if code < 0x10000:
            self[code] = folded
        return folded


_FOLDS = _Folds()


def _fold_run(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", _IS_SUPERSCRIPT.sub(" ", run[0])).translate(_FOLDS)


def fold(text: str) -> str:
    """The text as input for FTS5's `ascii` tokenizer, which handles ASCII case and punctuation."""
    if not text.isascii():
        text = _NON_ASCII.sub(_fold_run, text)
    if "+" in text or "#" in text:
        text = _SHARP.sub(" \uff03 ", _PLUS_PLUS.sub(" \uff0b ", text))
    return text


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text).lower())


def terms(query: str) -> list[str]:
    """The parts of a query that must each match: quoted phrases, and what spaces separate.

    A term of several words, such as `asyncio.gather`, is a phrase too. Nothing is an operator.
    """
    query = query.encode(errors="replace").decode()
    found = (quoted or bare for quoted, bare in _TERM.findall(query))
    distinct = {tuple(words(term)): term for term in found}
    return [term for term_words, term in distinct.items() if term_words][:MAX_TERMS]
