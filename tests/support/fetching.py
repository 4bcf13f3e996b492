"""Fetches URLs as the site spider does, and keeps what became of each."""

import time
from collections import namedtuple

from scrapy import Request
from scrapy.spidermiddlewares.httperror import HttpError
from support.crawls import UrlSpider, crawl
from support.sites import Site

from scrapy_htmlplain.fetching import configure

Visit = namedtuple("Visit", "path time headers")


class WatchedSite(Site):
    """Keeps its `visits`. A page may also be a function that answers through the handler."""

    def __init__(self, pages=None):
        super().__init__(pages)
        self.visits = []

        class Handler(self._server.RequestHandlerClass):
            def do_GET(handler):
                self.visits.append(Visit(handler.path, time.monotonic(), handler.headers))
                handler.body = handler.rfile.read(int(handler.headers["Content-Length"] or 0))
                if callable(answer := self.pages.get(handler.path)):
                    handler.close_connection = True
                    answer(handler)
                else:
                    super().do_GET()

            do_POST = do_GET

        self._server.RequestHandlerClass = Handler

    def header(self, name):
        """The values of this header in all requests so far."""
        return {visit.headers[name] for visit in self.visits}


def streamed(blocks, content_type="text/html", status=200, **headers):
    """A page for WatchedSite that sends `blocks()` without saying how much is to come."""

    def answer(handler):
        handler.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        for block in blocks():
            handler.wfile.write(block)

    return answer


class PoliteSpider(UrlSpider):
    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        configure(crawler.settings, polite=True)
        return super().from_crawler(crawler, *args, **kwargs)


class Fetcher(PoliteSpider):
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
