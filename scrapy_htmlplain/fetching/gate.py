"""Where requests wait for their turn. A crawl that is told to stop does not wait with them."""

from collections import deque
from time import monotonic
from typing import Final

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.asyncio import CallLaterResult, call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from scrapy_htmlplain.scrapy_support.scrapy_internals import is_closing

# Scrapy sends no signal when it starts to stop, only when the last request has ended.
_SECONDS_BETWEEN_LOOKS: Final = 0.5


class CrawlStopping(IgnoreRequest):
    """The request was still waiting. PacingMiddleware gives it back to the scheduler."""


class Gate:
    """Lets requests in by order of arrival, `width` at a time and none before `opens_at()`."""

    def __init__(self, crawler: Crawler, width: int) -> None:
        self._crawler = crawler
        self._free = width
        self._waiting: deque[Deferred[None]] = deque()
        self._timer: CallLaterResult | None = None
        self._last_entry = float("-inf")

    def opens_at(self) -> float:
        """On the monotonic clock."""
        return 0.0

    async def enter(self) -> None:
        if not self._waiting and self._free and self.opens_at() <= monotonic():
            self._take_place()
            return
        turn: Deferred[None] = Deferred()
        self._waiting.append(turn)
        if not self._timer:
            self._admit()
        await maybe_deferred_to_future(turn)

    def leave(self) -> None:
        self._free += 1
        self._admit()

    def turn_away(self, kind: type[Exception], reason: str) -> None:
        while self._waiting:
            self._waiting.popleft().errback(kind(reason))

    def _take_place(self) -> None:
        self._free -= 1
        self._last_entry = monotonic()

    def _admit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self._waiting and is_closing(self._crawler):
            self.turn_away(CrawlStopping, "the crawl is stopping")
        while self._waiting:
            wait = self.opens_at() - monotonic() if self._free else _SECONDS_BETWEEN_LOOKS
            if wait > 0:
                self._timer = call_later(min(wait, _SECONDS_BETWEEN_LOOKS), self._admit)
                return
            self._take_place()
            self._waiting.popleft().callback(None)
