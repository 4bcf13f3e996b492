"""Keeps a worker from emptying a shared queue of the requests that it may not fetch.

scrapy-redis forgets a request once a worker has taken it. So a request for a closed host is held,
and once the worker has nothing else to do it gives them all back, stops and fails.
"""

import logging
from typing import Final, Self
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import deferred_from_coro

from scrapy_htmlplain.fetching.errors import HostClosed
from scrapy_htmlplain.fetching.gate import CrawlStopping, Gate
from scrapy_htmlplain.fetching.pacing import PacingMiddleware
from scrapy_htmlplain.scrapy_support.scrapy_internals import is_closing, mark_failed
from scrapy_htmlplain.scrapy_support.settings import shares_its_queue
from scrapy_htmlplain.urls import origin_of

logger = logging.getLogger(__name__)

FINISH_REASON: Final = "host_closed"
_SECONDS_BETWEEN_LOOKS: Final = 0.5
_LOOKS_WITHOUT_WORK: Final = 3  # a callback may be about to give the worker more


class SharedQueueMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        if not shares_its_queue(crawler.settings):
            raise NotConfigured
        self._crawler = crawler
        self._shut_gate = Gate(crawler, width=0)
        self._held = self._idle_looks = 0
        self._given_back: WeakSet[Request] = WeakSet()
        self._cause: str | None = None
        self._is_stopping = False
        crawler.signals.connect(self._closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        """The answer that closed the host may have used up its request's last try."""
        pacing = self._crawler.get_downloader_middleware(PacingMiddleware)
        origin = origin_of(request.url)
        if response.status >= 400 and pacing and origin:
            cause = pacing.host(origin).why_closed
            return (cause and await self._hold(request, cause)) or response
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_closed = isinstance(exception, HostClosed)
        return await self._hold(request, str(exception)) if is_closed else None

    async def _hold(self, request: Request, cause: str) -> Request | None:
        # A request that was never in the queue would come straight back here.
        if request.callback is NO_CALLBACK or request in self._given_back:
            return None
        if self._cause is None:
            self._cause = cause
            call_later(_SECONDS_BETWEEN_LOOKS, self._look)
        self._held, self._idle_looks = self._held + 1, 0
        try:
            if not self._is_stopping:
                await self._shut_gate.enter()
        except CrawlStopping:
            pass
        # It goes behind the other hosts' requests, so that the next worker starts with those.
        again = request.replace(dont_filter=True, priority=request.priority - 1)
        self._given_back.add(again)
        return again

    def _look(self) -> None:
        engine = self._crawler.engine
        if is_closing(self._crawler):
            return
        is_idle = len(engine.downloader.active) <= self._held
        self._idle_looks = self._idle_looks + 1 if is_idle else 0
        if self._idle_looks < _LOOKS_WITHOUT_WORK:
            call_later(_SECONDS_BETWEEN_LOOKS, self._look)
            return
        self._is_stopping = True
        deferred_from_coro(engine.close_spider_async(reason=FINISH_REASON))
        call_later(0, self._shut_gate.turn_away, CrawlStopping, "the crawl is stopping")

    def _closed(self) -> None:
        if self._held:
            message = "Stopping, with %d request(s) given back to the shared queue: %s"
            logger.error(message, self._held, self._cause)
            mark_failed(self._crawler, FINISH_REASON)
