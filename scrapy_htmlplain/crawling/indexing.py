"""The pipeline that keeps the search index at HTMLPLAIN_INDEX in step with the crawled site."""

import asyncio
import atexit
import logging
import shlex
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Final
from urllib.parse import urljoin

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.asyncio import create_looping_call, is_asyncio_available
from twisted.internet.defer import Deferred

from scrapy_htmlplain.crawling.filtering import PageDropped
from scrapy_htmlplain.crawling.index_pages import PageDrafts, gone_pages, is_indexable, moved_pages
from scrapy_htmlplain.crawling.item_origin import current_response
from scrapy_htmlplain.crawling.pipeline import DocumentPipeline
from scrapy_htmlplain.crawling.settings import SettingError
from scrapy_htmlplain.search import IndexConfig, IndexingError
from scrapy_htmlplain.search.writer import BatchWriter

logger = logging.getLogger(__name__)

_FLUSH_SECONDS: Final = 1.0


class IndexPipeline(DocumentPipeline):
    """Indexes each item's document, and removes pages that the site has withdrawn."""

    def __init__(self, crawler: Crawler) -> None:
        if not (location := crawler.settings["HTMLPLAIN_INDEX"]):
            raise NotConfigured
        super().__init__(crawler)
        try:
            config = IndexConfig.load(location, crawler.settings)
            self._writer = BatchWriter(config, is_stopping=lambda: not crawler.crawling)
        except IndexingError as error:
            raise SettingError(f"Cannot open the index: {error}") from None
        self._drafts = PageDrafts(self.reader)
        # For each origin that answered, the pages that the index had until they are requested.
        self._known_urls: dict[str, Future[list[str]] | None] = {}
        self._closing = False
        self._timer = create_looping_call(self._tick)
        crawler.signals.connect(self._request_scheduled, signals.request_scheduled)
        crawler.signals.connect(self._response_received, signals.response_received)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._spider_idle, signals.spider_idle)
        crawler.signals.connect(self._spider_closed, signals.spider_closed)

    def open_spider(self) -> None:
        super().open_spider()
        self._timer.start(_FLUSH_SECONDS, now=False)
        # Repeated Ctrl-C stops the reactor without closing the spider.
        atexit.register(self._writer.close)

    async def process_item(self, item: Any) -> Any:
        # A waiting item keeps its response alive, which in turn pauses the downloads.
        while batch := self._writer.backlog():
            await _finished(batch)
        response = current_response()
        document = self.reader.item_document(item)
        if document is None or (response and not is_indexable(response)):
            self.reader.count("index/skipped")
            return item
        try:
            self._drafts.add(item, document, response)
        except Exception:
            self.reader.report_failure("index", document.url)
        self._hand_over()
        return item

    async def close_spider(self) -> None:
        self._hand_over()
        self._closing = True
        with ThreadPoolExecutor(1) as thread:
            closing = thread.submit(self._writer.close)
            await _finished(closing)
        atexit.unregister(self._writer.close)
        self._timer.stop()
        self._publish_stats()
        closing.result()

    def _hand_over(self) -> None:
        slot = self.crawler.engine.scraper.slot
        for page in self._drafts.finished(slot.active if slot else ()):
            self._writer.add(page)

    def _tick(self) -> None:
        if not self._closing:
            self._hand_over()
            self._writer.flush()
        self._publish_stats()

    def _request_scheduled(self, request: Request) -> None:
        # Seen here because the dupefilter may drop the redirect before it gets a response.
        for page in moved_pages(request):
            self._writer.add(page)

    def _response_received(self, response: Response, request: Request) -> None:
        if request.callback is NO_CALLBACK:
            return
        for page in gone_pages(response):
            self._writer.add(page)
        if hasattr(self.crawler.spider, "revisit"):
            origin = urljoin(response.url, "/")
            if origin not in self._known_urls:
                self._known_urls[origin] = self._writer.urls(origin)

    def _item_dropped(self, response: object, exception: BaseException) -> None:
        # Other pipelines drop items for reasons, such as "seen last time", that leave a page valid.
        if isinstance(exception, PageDropped) and isinstance(response, Response):
            self._drafts.open(response)

    def _spider_idle(self, spider: Any) -> None:
        """Ask for the indexed pages that no link led to: a deleted page loses its links too."""
        for origin, urls in self._known_urls.items():
            if urls is None:
                continue
            # Blocking is harmless while idle, and Scrapy would only ask again in five seconds.
            if wait([urls], timeout=1).not_done:
                raise DontCloseSpider
            self._known_urls[origin] = None
            if error := urls.exception():
                logger.warning("Cannot look for deleted pages that have no links: %s", error)
                continue
            # The dupefilter drops those that were fetched.
            for request in spider.revisit(urls.result()):
                self.crawler.engine.crawl(request)

    def _publish_stats(self) -> None:
        for name, count in dict(self._writer.counts).items():
            if count and name != "absent":
                self.crawler.stats.set_value(f"htmlplain/index/{name}", count)

    def _spider_closed(self) -> None:
        writer, stats = self._writer, self.crawler.stats
        failed = writer.counts["failed"] or writer.counts["lost"]
        if failed:
            # Scrapy fixed its own reason before the last batch was written.
            stats.set_value("finish_reason", "index_failed")
            stats.set_value("finish_reason_error", True)
        if writer.counts["lost"]:
            logger.error("%d page(s) were neither indexed nor saved", writer.counts["lost"])
        if writer.replay:
            path = str(writer.replay.path)
            stats.set_value("htmlplain/index/replay_file", path)
            logger.log(
                logging.ERROR if failed else logging.WARNING,
                "%d page(s) could not be indexed and are saved. To index them, run: %s",
                len(writer.replay),
                shlex.join(["htmlplain", "replay", writer.config.name, path]),
            )


async def _finished(future: Future[None]) -> None:
    """Wait for another thread under any reactor, without holding a thread of Scrapy's pool."""
    if is_asyncio_available():
        await asyncio.wait([asyncio.wrap_future(future)])
    else:
        from twisted.internet import reactor  # Importing it earlier would install one.

        done: Deferred[object] = Deferred()
        future.add_done_callback(lambda _: reactor.callFromThread(done.callback, None))
        await done
