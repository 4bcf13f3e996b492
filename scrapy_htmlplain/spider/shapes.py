"""Learns which shapes of URL lead only to pages that are left out, and stops asking for them.

`/w?title=Tides&tab=links` and `/w?title=Ferry&tab=links` have one shape. Until a shape has given a
page, only its first few links are fetched and the others wait. One page sets them all going.
"""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import Final, NamedTuple

from scrapy_htmlplain.spider.addresses import VERB_PARAMETERS, Address
from scrapy_htmlplain.spider.visits import Link

_TRIES_OF_A_VARIANT: Final = 3
_TRIES_OF_A_FOLDER: Final = 10  # whose pages may have nothing else in common
_FIRST_SPOT_CHECK: Final = 16  # of the waiting links; then the 32nd, the 64th and so on
_MOST_SHAPES: Final = 50_000
_NAMES_A_VIEW: Final = VERB_PARAMETERS | {"view", "tab", "type", "format", "module", "lang"}
# The later pages of a list often say noindex, and the last may lead to what no other page does.
_PAGING: Final = re.compile(r"paged?|pagenum\w*|pg|seite|start|offset|skip|cursor|after|before")
_NUMBER: Final = re.compile(r"\d+")
_NAMESPACE: Final = re.compile(r"[^\W\d]+:")


class Shape(NamedTuple):
    outline: str
    tries: int


class Yield(Enum):
    PAGE = auto()
    JUNK = auto()  # a copy, a listing, or a page that says noindex
    NOTHING = auto()  # a failure or a redirect, which says nothing of the other links


def shape_of(url: str, referrer: str | None = None) -> Shape | None:
    """None for a URL that is always worth a request."""
    address = Address.of(url)
    segments, parameters = address.segments, address.parameters
    if is_paging(address):
        return None
    # A link that repeats the name of the page that it is on is some view of that page.
    page = Address.of(referrer) if referrer else None
    subject = page.name if page and not page.parameters else None
    is_below = bool(page and segments[:-1] == page.segments and len(segments) > 2)
    is_view = subject in segments[-1:] or is_below
    parts = [_NUMBER.sub("0", segment) for segment in segments]
    if is_below:
        parts[-2] = "@"
    elif is_view:
        parts[-1] = "@"
    elif not parameters:
        parts[-1:] = [_namespace(address.name) + "*"]
    query = sorted(f"{name}={_kind_of(name, value)}" for name, value in parameters)
    tries = _TRIES_OF_A_VARIANT if is_view or len(parameters) > 1 else _TRIES_OF_A_FOLDER
    return Shape(f"/{'/'.join(parts)}?{'&'.join(query)}", tries)


def is_paging(address: Address) -> bool:
    """Whether it is a later page of a list or a thread."""
    pairs = [*address.parameters, *pairwise(address.segments[-2:])]
    return any(_PAGING.fullmatch(name) and _NUMBER.search(value) for name, value in pairs)


def _kind_of(name: str, value: str) -> str:
    return _NUMBER.sub("0", value) if name in _NAMES_A_VIEW else _namespace(value)


def _namespace(name: str) -> str:
    """The `talk:` of a wiki's `talk:tides`."""
    found = _NAMESPACE.match(name)
    return found[0] if found else ""


@dataclass(slots=True)
class _Trial:
    tries_left: int
    links_met: int = 0
    waiting: deque[int] = field(default_factory=deque)


class ShapeTrials:
    """What one site's answers have shown so far. A link is its number in the walk."""

    def __init__(self) -> None:
        self._fruitful: set[str] = set()
        self._trials: dict[str, _Trial] = {}
        self._junk: dict[str, Shape] = {}  # by URL

    def trusts(self, shape: Shape) -> bool:
        return shape.outline in self._fruitful

    def admit(self, shape: Shape, link: int) -> bool:
        """Whether to fetch the link now. If not, `learn` gives it back once it is worth a try."""
        if self.trusts(shape):
            return True
        if not (trial := self._trials.get(shape.outline)):
            if len(self._trials) > _MOST_SHAPES:
                return True
            trial = self._trials[shape.outline] = _Trial(shape.tries)
        if trial.tries_left:
            trial.tries_left -= 1
            return True
        trial.links_met += 1
        if trial.links_met >= _FIRST_SPOT_CHECK and trial.links_met.bit_count() == 1:
            return True
        trial.waiting.append(link)
        return False

    def learn(self, link: Link, outcome: Yield, shape: Shape | None) -> list[int]:
        """Gives the waiting links that should be offered to `admit` again.

        `shape` is the one under which the link was admitted, if it was.
        """
        if outcome is Yield.PAGE:
            # A page also speaks for its folder, and for the kind of junk that led to it.
            shapes = (shape, shape_of(link.url), self._junk.get(link.referrer or ""))
            return [number for each in shapes if each for number in self._trust(each)]
        if shape and (trial := self._trials.get(shape.outline)):
            if outcome is Yield.NOTHING:
                trial.tries_left += 1
                return [trial.waiting.popleft()] if trial.waiting else []
            self._junk[link.url] = shape
        return []

    def _trust(self, shape: Shape) -> Iterable[int]:
        if len(self._fruitful) > _MOST_SHAPES:  # they are soon learnt again
            self._fruitful.clear()
        self._fruitful.add(shape.outline)
        trial = self._trials.pop(shape.outline, None)
        return trial.waiting if trial else ()
