"""Slows a crawl down when the site asks, in the two ways that AutoThrottle does not hear."""

import logging
from typing import Final, Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.extensions.throttle import AutoThrottle
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

logger = logging.getLogger(__name__)

_LONGEST_WAIT: Final = 60.0


class PolitenessMiddleware:
    """Obeys Crawl-delay in robots.txt, and backs off on 429 and Retry-After."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status == 429 or (response.status == 503 and "Retry-After" in response.headers):
            seconds = response.headers.get("Retry-After") or b""
            fallback = 2.0 ** min(request.meta.get("retry_times", 0), 6)
            self._wait(
                request, min(float(seconds) if seconds.isdigit() else fallback, _LONGEST_WAIT)
            )
        elif request.callback is NO_CALLBACK and request.url.endswith("/robots.txt"):
            self._obey_crawl_delay(request, response)
        return response

    def _obey_crawl_delay(self, request: Request, response: Response) -> None:
        settings = self._crawler.settings
        rules = Protego.parse(response.body.decode("utf-8-sig", "ignore"))
        delay = rules.crawl_delay(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*")
        if not delay or response.status != 200:
            return
        logger.warning("%s asks for %g s between requests", request.url, delay)
        self._wait(request, delay)
        if throttle := self._crawler.get_extension(AutoThrottle):
            throttle.mindelay = max(throttle.mindelay, delay)
            throttle.maxdelay = max(throttle.maxdelay, delay)

    def _wait(self, request: Request, delay: float) -> None:
        if slot := self._crawler.engine.downloader.slots.get(request.meta.get("download_slot", "")):
            slot.delay = max(slot.delay, delay)
