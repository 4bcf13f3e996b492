"""The words by which two texts are compared, whatever their case and punctuation."""

import re
import string
from typing import Final

# Chinese and Japanese leave no space between words, so each character counts as one.
_UNSPACED: Final = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_WORD: Final = re.compile(rf"[^\W{_UNSPACED}]+|\w")
_PUNCTUATION: Final = string.punctuation.encode()
_TO_SPACES: Final = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


def words(text: str) -> list[str]:
    # Splitting the ASCII first takes less than half the time of the pattern alone.
    pieces = text.casefold().encode(errors="replace").translate(_TO_SPACES).decode().split()
    if text.isascii():
        return pieces
    found: list[str] = []
    for piece in pieces:
        if piece.isascii():
            found.append(piece)
        else:
            found += _WORD.findall(piece)
    return found
