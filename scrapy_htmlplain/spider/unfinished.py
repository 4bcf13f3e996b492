"""Keeps the downloads that a second Ctrl-C cuts off, which a resumed crawl would take as done."""

from weakref import WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK


class UnfinishedDownloads:
    """Uses signals, since a cancelled download reaches no middleware and no errback."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._answered: WeakSet[Request] = WeakSet()
        crawler.signals.connect(self._downloaded, signals.response_downloaded)
        crawler.signals.connect(self._left, signals.request_left_downloader)

    def _downloaded(self, request: Request) -> None:
        if not self._crawler.crawling:
            self._answered.add(request)

    def _left(self, request: Request) -> None:
        if self._crawler.crawling or request in self._answered or request.callback is NO_CALLBACK:
            return
        self._crawler.engine.crawl(request.replace(dont_filter=True))
        request.meta["dont_retry"] = True  # or it would be queued twice
