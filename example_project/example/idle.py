import time
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider


class WaitForWork:
    """Keeps a worker open until it has had no request for MAX_IDLE_TIME_BEFORE_CLOSE seconds."""

    def __init__(self, crawler: Crawler) -> None:
        self.patience = crawler.settings.getfloat("MAX_IDLE_TIME_BEFORE_CLOSE")
        self.last_work = time.monotonic()
        crawler.signals.connect(self.worked, signals.request_left_downloader)
        crawler.signals.connect(self.idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def worked(self) -> None:
        self.last_work = time.monotonic()

    def idle(self) -> None:
        if time.monotonic() - self.last_work < self.patience:
            raise DontCloseSpider
