"""Finds the page that a site gives for any address, where its wording does not give it away.

Once two URLs have one short text, or the start page's, a made-up address is fetched. If that has
the same text, a page with that text does not exist.
"""

from enum import Enum, auto
from typing import Final
from urllib.parse import unquote, urlsplit

#: No page has this name.
MADE_UP_NAME: Final = "htmlplain-no-such-page-5f3a9c"
_LONGEST_TEXT: Final = 1200
_REMEMBERED_TEXTS: Final = 5000


class Finding(Enum):
    PAGE = auto()
    SUSPECT = auto()  # the made-up address has not answered yet
    NOT_FOUND = auto()


class CatchAll:
    """Watches the texts of one site."""

    __slots__ = ("_answer", "_is_answered", "_start", "_texts", "is_asked")

    def __init__(self) -> None:
        self._texts: dict[int, int] = {}  # each with the hash of its first URL
        self._start: int | None = None
        self._answer: int | None = None
        self._is_answered = self.is_asked = False

    def note_start(self, url: str, text: str) -> None:
        self._start = _gist(url, text)

    def judge(self, url: str, text: str) -> Finding:
        if not text or (self._is_answered and self._answer is None):
            return Finding.PAGE
        gist = _gist(url, text)
        if self._is_answered:
            return Finding.NOT_FOUND if gist == self._answer else Finding.PAGE
        if gist == self._start or self._texts.get(gist, hash(url)) != hash(url):
            return Finding.SUSPECT
        if len(text) <= _LONGEST_TEXT and len(self._texts) < _REMEMBERED_TEXTS:
            self._texts[gist] = hash(url)
        return Finding.PAGE

    def note_answer(self, url: str, text: str | None) -> None:
        """`text` is None if the made-up address gave no page, as it should."""
        self._is_answered, self._answer = True, _gist(url, text) if text else None
        self._texts.clear()


def _gist(url: str, text: str) -> int:
    """Such a page often quotes the address that was asked for."""
    path = urlsplit(url).path
    if len(text) <= _LONGEST_TEXT and len(path) > 1:
        for spelling in (url, path, unquote(path)):
            text = text.replace(spelling, "")
    return hash(text)
