"""The names by which people ask for a page or a section, taken from its title or heading."""

import re
from collections.abc import Iterable
from typing import Final

from scrapy_htmlplain.search.analysis.tokenizer import fold, split_words

_LONGEST_TITLE: Final = 300
_BETWEEN_PARTS: Final = re.compile(r"\s(?:[-–—|·•»›/]|--|::)\s")
# As in "Tutorial: first steps", and after the name of a manual page, as in "git-add(1)".
_WITHIN_PART: Final = re.compile(r":\s|\(\d[a-z]*\)")
_NUMBERING: Final = re.compile(r"^\s*(?:\w+\s[\dA-Z]+\.|[A-Z](?:\.\d+)*\.|\d[\d.]*)\s+")


def name_key(words: Iterable[str]) -> str:
    """The spelling in which names are stored and compared."""
    return fold(" ".join(words))


def names_in(title: str | None) -> dict[str, int]:
    """Each name's key, with its distance from the title's start. The nearest is the likeliest.

    "3. Dates | Manual" gives 0 for "3 dates manual", "3 dates" and "dates", and 2 for "manual".
    """
    title = (title or "")[:_LONGEST_TITLE]
    pieces = [(title, 0)]
    for number, part in enumerate(_BETWEEN_PARTS.split(title)):
        pieces.append((part, 2 * number))
        pieces += [(piece, 2 * number + 1) for piece in _WITHIN_PART.split(part)]
    names: dict[str, int] = {}
    for piece, distance in dict(reversed(pieces)).items():
        for text in {piece, _NUMBERING.sub("", piece)}:
            if key := name_key(split_words(text)):
                names[key] = min(distance, names.get(key, distance))
    return names
