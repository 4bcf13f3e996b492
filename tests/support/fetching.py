"""Fetches URLs as the site spider does, and keeps what became of each."""

from scrapy import Request, Spider
from scrapy.spidermiddlewares.httperror import HttpError
from support.crawls import crawl

from scrapy_htmlplain.spider.fetching import configure


class Fetcher(Spider):
    name = "fetcher"

    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        configure(crawler.settings)
        return super().from_crawler(crawler, *args, **kwargs)

    async def start(self):
        for url in self.start_urls:
            meta = {"asked": url, **self.meta}
            yield Request(url, errback=self.failed, meta=meta, dont_filter=True)

    def parse(self, response):
        # A copy, since Scrapy waits while too many of its responses are alive.
        self.outcomes[response.meta["asked"]] = response.replace()

    def failed(self, failure):
        error = failure.value
        outcome = error.response.replace() if isinstance(error, HttpError) else error
        self.outcomes[failure.request.meta["asked"]] = outcome


async def fetch(*urls, meta=None, spider=Fetcher, **settings):
    """For each URL, its response or the exception that reached its errback."""
    outcomes = {}
    await crawl(spider, settings, start_urls=urls, meta=meta or {}, outcomes=outcomes)
    return [outcomes.get(url) for url in urls]
