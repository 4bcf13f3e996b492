"""Splits text into lower-case words without punctuation.

Scripts written without spaces get a word for each character, and a query matches them in a row,
so a word of any length is found without a dictionary. Accents stay until `fold`, as stemmers
need them.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

# Character classes that Python's and Java's regular expressions both read.
HIRAGANA = "\u3041-\u3096\u309d-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9d"
HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HANGUL = "\uac00-\ud7a3"  # It has spaces, but particles join the word before them.
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
UNSPACED = HIRAGANA + KATAKANA + HAN + HANGUL + SOUTHEAST_ASIAN
IGNORED = (
    "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff"  # accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"  # Hebrew and Arabic points
    "\u00ad\u200c\u200d\u2060\ufe00-\ufe0f"  # invisible inside a word
)
# Normalizing would make letters and digits of these, and join them to the word before.
_SUPERSCRIPTS = "\u2122\u2120\u00b9\u00b2\u00b3\u2070\u2074-\u2079"

_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
# For UTF-8: ASCII letters go to lower case, and all other ASCII but digits to a space.
_ASCII_WORDS = bytes(
    code if code > 0x7F else ord(chr(code).lower() if chr(code).isalnum() else " ")
    for code in range(256)
)
_NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # Twice as fast to search for as with "+".
_IS_IGNORED = re.compile(f"[{IGNORED}]")
_IS_SUPERSCRIPT = re.compile(f"[{_SUPERSCRIPTS}]")
# The signs of C++ and C# become words. Their full-width forms are free: normalizing removes them.
_PLUS_PLUS = re.compile(r"\+\+(?<=[A-Za-z]\+\+)")
_SHARP = re.compile(r"#(?<=[A-Za-z]#)(?![A-Za-z])")
# Pieces that split alone as they do in their text.
_PIECE = re.compile(
    rf"[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?"
    rf"|(?:[A-Za-z0-9]+|(?![{UNSPACED}])[^\W_]|[{IGNORED}\u0900-\u0963\u0966-\u0dff])+"
    r"(?:\+\+|#(?![A-Za-z]))?"
)

is_unspaced = re.compile(f"[{UNSPACED}]").match


class _Table(dict[int, str]):
    """For `str.translate`, filled on demand. It keeps the first 65,536 code points at most."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = chr(code) if code < 0x80 else self._convert(chr(code))
        if code < 0x10000:
            self[code] = converted
        return converted


@_Table
def _letters(char: str) -> str:
    if unicodedata.category(char)[0] not in "LNM" and not _IS_IGNORED.match(char):
        return " "
    return f" {char} " if is_unspaced(char) else _IS_IGNORED.sub("", char.casefold())


@_Table
def _plain_letters(char: str) -> str:
    if is_unspaced(char):
        return char
    return _IS_IGNORED.sub("", unicodedata.normalize("NFD", char)).translate(_UNDECOMPOSED)


def _letters_of(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", _IS_SUPERSCRIPT.sub(" ", run[0])).translate(_letters)


def split_words(text: str) -> list[str]:
    if not text.isascii():
        text = _NON_ASCII.sub(_letters_of, unicodedata.normalize("NFC", text))
    if "+" in text or "#" in text:
        text = _SHARP.sub(" \uff03 ", _PLUS_PLUS.sub(" \uff0b ", text))
    return text.encode().translate(_ASCII_WORDS).decode().split()


def join_words(words: Iterable[str]) -> str:
    """Text that splits into these words again."""
    return " ".join(words).replace(" \uff0b", "++").replace(" \uff03", "#")


def placed_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word, with its start and end in the text."""
    for piece in _PIECE.finditer(text):
        spelled, (start, end) = piece[0], piece.span()
        if spelled.isascii() and spelled.isalnum():
            yield spelled.lower(), start, end
        else:
            yield from ((word, start, end) for word in split_words(spelled))


def fold(word: str) -> str:
    """The word without its accents."""
    return word if word.isascii() else word.translate(_plain_letters)
