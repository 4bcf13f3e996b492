"""Ends the walk along links that never run out, such as a calendar's "next month".

Each such page has a new URL, but no new words and no new figures. After enough of them in a row,
the links that lead further the same way are left.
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
_WORD: Final = re.compile(r"[^\W\d]+")
_FIGURE: Final = re.compile(r"\d++(?:[.,:]\d++)*+")
# Dates, the numbers of weeks, the server's clock, and how long it took.
_NO_DATA: Final = re.compile(
    rf"{_YEAR}(?:(?:[-/.]\d\d?){{2}}|[-/]\d\d?)(?!\d)"
    rf"|(?<!\d)(?:(?:\d\d?[-/.]){{2}}|\d\d?[-/]){_YEAR}(?!\d)"
    r"|\b(?:week|wk|kw|woche|semaine|semana|day) \d++|(?<!\d)\d\d?:\d\d:\d\d[.\d]*+"
    r"|\bin \d[\d.,]*+ ?(?:m?s|sec)",
    re.IGNORECASE,
)
_LARGEST_CALENDAR_NUMBER: Final = 53
_TURN_OF_A_MONTH: Final = (28, 29, 30, 31, 1)
_YEARS_ON_OFFER: Final = 10  # a calendar lists those around its own
_MOST_SMALL_FIGURES: Final = 2  # more small numbers are the days of a week or a month

_BARREN_DATES: Final = 40  # three years of an empty calendar, with next and previous
# A counter alone is weak evidence, so it takes a long chain of links as well.
_DEPTH_OF_SAME_TEXT: Final = 100
_DEPTH_OF_SAME_WORDS: Final = 5000
_DATES_WITH_SAME_WORDS: Final = 20_000  # a daily series of more than 50 years
_REMEMBERED_TEXTS: Final = 20_000


class TrapWatch:
    """Watches the pages of one site for a run that says nothing new."""

    __slots__ = ("_barren", "_figures", "_repetitive")

    def __init__(self) -> None:
        self._figures: dict[int, int] = {}  # for each wording, those that it last came with
        self._barren = self._repetitive = 0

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
        figures = hash(_figures(text, url)) if is_dated else 0
        is_repeat = gist in self._figures and len(onward) == len(new_links)
        self._repetitive = self._repetitive + 1 if is_repeat else 0
        self._barren = self._barren + 1 if is_repeat and self._figures[gist] == figures else 0
        if len(self._figures) > _REMEMBERED_TEXTS:
            self._figures.clear()
        self._figures[gist] = figures
        if self._barren <= _BARREN_DATES and self._repetitive <= _DATES_WITH_SAME_WORDS:
            return []
        # A link with words of its own, such as an article's, leads out.
        return [link for link in onward if _is_bare(link, url)]


def _figures(text: str, url: str) -> frozenset[str]:
    """The numbers that are data, and do not follow from the date in the URL."""
    named = [int(digits[:10]) for digits in re.findall(r"\d+", _local(url))]
    near = {number + step for number in named for step in (-1, 0, 1)}
    if near.intersection(_TURN_OF_A_MONTH):
        near.update(_TURN_OF_A_MONTH)
    years = [int(year) for year in re.findall(_YEAR, _local(url))]
    figures, small = set(), set()
    for figure in _FIGURE.findall(_NO_DATA.sub(" ", text)):
        if not figure.isdigit() or len(figure) > 4:
            figures.add(figure)
        elif int(figure) <= _LARGEST_CALENDAR_NUMBER:
            small.add(figure)
        elif not any(abs(int(figure) - year) <= _YEARS_ON_OFFER for year in years):
            figures.add(figure)
    if len(small) > _MOST_SMALL_FIGURES:
        return frozenset(figures)
    return frozenset(figures | {figure for figure in small if int(figure) not in near})


def _local(url: str) -> str:
    return url.partition("://")[2].partition("/")[2]


def _is_bare(link: str, page_url: str) -> bool:
    return len(set(_WORD.findall(link)) - set(_WORD.findall(page_url))) <= 1
