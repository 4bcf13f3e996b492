"""The words by which two texts are compared, whatever their case and punctuation."""

import re
from typing import Final

# Chinese and Japanese leave no space between words, so each character counts as one.
_UNSPACED: Final = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_WORD: Final = re.compile(rf"[^\W{_UNSPACED}]+|\w")


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
