"""Ends the walk along links that never run out, such as a calendar's "next month".

Each such page has a new URL but no new words. After enough of them in a row, the links that lead
further the same way are left.
"""

import re
from typing import Final

_MONTHS: Final = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_YEAR: Final = r"(?<!\d)(?:1[89]|2\d)\d\d"
_DATED_URL: Final = re.compile(
    rf"{_YEAR}(?:[-/_.]|%2f)(?:w?\d\d?(?!\d)|{_MONTHS})|(?<!\d)(?:19|20)\d\d[01]\d(?:\d\d)?(?!\d)"
    rf"|(?:(?<!\d)\d\d?[-_.]|(?:{_MONTHS})[a-z]*[-/_]){_YEAR}(?!\d)"
    r"|[ck]alend|agenda|\b(?:cal|date|day|week|month|year)\w*[=/]-?\d",
    re.IGNORECASE,
)
_COUNTER: Final = re.compile(r"-?\d+")
# Whole numbers count the days and the pages. Fractions are data.
_WORD: Final = re.compile(r"[^\W\d]+|(?<![\d.,])\d+[.,]\d\d?(?![\d.,])")

_BARREN_DATES: Final = 40  # three years of an empty calendar, with next and previous
# A counter alone is weak evidence, so it takes a long chain of links as well.
_DEPTH_OF_SAME_TEXT: Final = 100
_DEPTH_OF_SAME_WORDS: Final = 5000
_REMEMBERED_TEXTS: Final = 20_000


class TrapWatch:
    """One site's."""

    __slots__ = ("_barren", "_texts")

    def __init__(self) -> None:
        self._texts: set[int] = set()
        self._barren = 0

    def endless_links(self, url: str, depth: int, text: str, new_links: list[str]) -> list[str]:
        """Those of a page's new links that only lead deeper into a trap."""
        is_dated = bool(_DATED_URL.search(_local(url)))
        if not is_dated and depth < _DEPTH_OF_SAME_TEXT:
            return []
        shape = _COUNTER.sub("0", url)
        onward = [
            link
            for link in new_links
            if _COUNTER.sub("0", link) == shape or (is_dated and _DATED_URL.search(_local(link)))
        ]
        by_words = is_dated or depth >= _DEPTH_OF_SAME_WORDS
        gist = hash(frozenset(_WORD.findall(text)) if by_words else text)
        if gist in self._texts and len(onward) == len(new_links):
            self._barren += 1
        else:
            if len(self._texts) > _REMEMBERED_TEXTS:
                self._texts.clear()
            self._texts.add(gist)
            self._barren = 0
        # A link with words of its own, such as an article's, leads out.
        return (
            [link for link in onward if _is_bare(link, url)] if self._barren > _BARREN_DATES else []
        )


def _local(url: str) -> str:
    return url.partition("://")[2].partition("/")[2]


def _is_bare(link: str, page_url: str) -> bool:
    return len(set(_WORD.findall(link)) - set(_WORD.findall(page_url))) <= 1
