"""Emoji that a page draws as pictures. Each is a character of its sentence."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.conventions import EMOJI
from ...parser.scanning import byte_at, matches
from .findings import WORDS, Findings, Piece

# Pictographs with their modifiers and joiners, and keycaps.
_EMOJI: Final = re.compile(
    "(?:[\u231a-\u23ff\u2600-\u27bf\u2b05-\u2b55\U0001f000-\U0001faff]|[\\d#*]\ufe0f?\u20e3)"
    "[\u200d\u2190-\u2bff\ufe0f\U0001f000-\U0001faff\U000e0020-\U000e007f]{0,16}"
)
_EMOTICON: Final = re.compile(r":[\w+-]{1,40}:|[:;8][-'^]?[^\s]{1,2}")  # `:smile:` or `;-)`


def read_emoji(page: Findings, image: i64, kinds: i64) -> bool:
    """The cursor of `page.attributes` is at the picture's `alt`. Returns whether that is one."""
    source, start = page.tree.source, page.attributes.value_start
    if kinds & EMOJI or byte_at(source, start) in (0xE2, 0xF0) or matches(source, start, b"&#"):
        alt = page.attributes.value().strip()
        if _EMOJI.fullmatch(alt) or (kinds & EMOJI and _EMOTICON.fullmatch(alt)):
            page.replace(image, [Piece(WORDS, alt)])
            return True
    return False
