"""The pipeline that keeps the search index at HTMLPLAIN_INDEX in step with the crawled site."""

import atexit
import logging
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, Final
from urllib.parse import urldefrag

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.asyncio import create_looping_call

from scrapy_htmlplain import Document
from scrapy_htmlplain.crawling.filtering import PageDropped
from scrapy_htmlplain.crawling.index_guard import IndexGuard
from scrapy_htmlplain.crawling.index_pages import (
    PageDrafts,
    gone_pages,
    is_indexable,
    redirected_pages,
)
from scrapy_htmlplain.crawling.pipeline import DocumentPipeline
from scrapy_htmlplain.options import OptionError
from scrapy_htmlplain.scrapy_support import state
from scrapy_htmlplain.scrapy_support.item_origin import current_response
from scrapy_htmlplain.scrapy_support.robots_tags import product_token
from scrapy_htmlplain.scrapy_support.scrapy_internals import being_scraped, is_stopping, mark_failed
from scrapy_htmlplain.scrapy_support.threads import finished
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
            self._writer = BatchWriter(config, is_stopping=lambda: is_stopping(crawler))
        except IndexingError as error:
            raise OptionError(f"Cannot open the index: {error}") from None
        self._guard = IndexGuard(state.crawl_state(crawler), self._writer)
        self._drafts = PageDrafts(self.reader)
        self._agent = product_token(crawler.settings)
        self._revisited: set[str] = set()
        self._pages_held = 0
        self._has_failed = False
        self._is_closed = False
        self._timer = create_looping_call(self._tick)
        crawler.signals.connect(self._request_scheduled, signals.request_scheduled)
        crawler.signals.connect(self._response_received, signals.response_received)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._spider_idle, signals.spider_idle)
        crawler.signals.connect(self._spider_closed, signals.spider_closed)
        crawler.signals.connect(self._checkpoint, state.checkpoint)
        crawler.signals.connect(self._guard.clear, state.new_pass)

    async def open_spider(self) -> None:
        super().open_spider()
        self._timer.start(_FLUSH_SECONDS, now=False)
        # Repeated Ctrl-C stops the reactor without closing the spider.
        atexit.register(self._writer.close)
        if state.is_continued(self.crawler):
            # They count as done, so this run would not fetch them again.
            for page in self._writer.replay.pages():
                self._writer.add(page)
                while batch := self._writer.backlog():
                    await finished(batch)
            await finished(self._writer.drain())

    async def process_item(self, item: Any) -> Any:
        # A waiting item keeps its response alive, which in turn pauses the downloads.
        while batch := self._guard.backlog():
            await finished(batch)
        response = current_response()
        document = self.reader.item_document(item)
        if document is None or (response and not is_indexable(response, self._agent)):
            self.reader.count("index/skipped")
            return item
        with self._converting(document):
            self._drafts.add(item, document, response)
        self._hand_over()
        return item

    async def close_spider(self) -> None:
        self._timer.stop()
        self._hand_over()
        try:
            await self._guard.drain()
            if not state.will_resume(self.crawler):
                await self._conclude()
        except Exception as error:  # Scrapy would log it, and end as "finished"
            self._guard.error = error
        self._is_closed = True
        with ThreadPoolExecutor(1) as thread:
            closing = thread.submit(self._writer.close)
            await finished(closing)
        atexit.unregister(self._writer.close)
        self._publish_stats()
        closing.result()

    async def _conclude(self) -> None:
        for outage in await self._guard.conclude(self.options.accept_loss):
            if self.options.accept_loss:
                logger.warning("%s. The index takes the loss, as asked", outage.message)
                continue
            self._pages_held += len(outage.urls)
            logger.error(
                "%s. The index keeps %d page(s) as they were. If the loss is real, crawl again "
                "with --accept-loss (HTMLPLAIN_ACCEPT_LOSS)",
                outage.message,
                len(outage.urls),
            )

    async def _checkpoint(self) -> None:
        if not self._is_closed:
            self._hand_over()
            await self._guard.drain()
        if loss := self._loss():
            raise IndexingError(loss)

    def _loss(self) -> str | None:
        if self._guard.error:
            return f"Changes to the index could not be saved: {self._guard.error}"
        lost = self._writer.counts["lost"]
        return f"{lost} page(s) were neither indexed nor saved" if lost else None

    @contextmanager
    def _converting(self, document: Document) -> Iterator[None]:
        """A failure fails the crawl, but costs the datasets no item."""
        try:
            yield
        except Exception as error:
            self.reader.report_failure("index", document.url)
            self._has_failed = True
            # A resumed crawl must fetch it again, unless it would only fail again.
            self._writer.counts["lost"] += isinstance(error, OSError | MemoryError)

    def _hand_over(self) -> None:
        for sighting in self._drafts.finished(being_scraped(self.crawler)):
            self._guard.add(sighting)

    def _tick(self) -> None:
        self._hand_over()
        self._guard.advance()
        self._writer.flush()
        self._publish_stats()

    def _request_scheduled(self, request: Request) -> None:
        # Seen here because the dupefilter may drop the redirect before it gets a response.
        for sighting in redirected_pages(request):
            self._guard.add(sighting)

    def _response_received(self, response: Response, request: Request) -> None:
        if request.callback is not NO_CALLBACK:
            self._guard.reach(urldefrag(response.url).url)
            for sighting in gone_pages(response, self._agent):
                self._guard.add(sighting)

    def _item_dropped(self, item: Any, response: object, exception: BaseException) -> None:
        # Other pipelines drop items for reasons, such as "seen last time", that leave a page valid.
        if isinstance(exception, PageDropped) and isinstance(response, Response):
            document = self.reader.item_document(item)
            if document and is_indexable(response, self._agent):
                with self._converting(document):
                    self._drafts.drop(document, response)

    def _spider_idle(self, spider: Any) -> None:
        """Ask for the indexed pages that no link led to: a deleted page loses its links too."""
        if not hasattr(spider, "revisit"):
            return
        while answer := self._guard.advance():
            # Blocking is harmless while idle, and Scrapy would only ask again in five seconds.
            if wait([answer], timeout=1).not_done:
                raise DontCloseSpider
        for site in self._guard.known_sites() - self._revisited:
            self._revisited.add(site)
            for request in spider.revisit(self._guard.unreached(site)):
                self.crawler.engine.crawl(request)

    def _publish_stats(self) -> None:
        for name, count in {**self._writer.counts, "held": self._pages_held}.items():
            if count and name != "absent":
                self.crawler.stats.set_value(f"htmlplain/index/{name}", count)

    def _spider_closed(self) -> None:
        writer, loss = self._writer, self._loss()
        failed = loss or self._has_failed or writer.counts["failed"]
        if failed or self._pages_held:
            mark_failed(self.crawler, "outage" if self._pages_held else "index_failed")
        if loss:
            logger.error(loss)
        if writer.replay:
            path = str(writer.replay.path)
            self.crawler.stats.set_value("htmlplain/index/replay_file", path)
            logger.log(
                logging.ERROR if failed else logging.WARNING,
                "%d page(s) could not be indexed and are saved. To index them, run: %s",
                len(writer.replay),
                shlex.join(["htmlplain", "replay", writer.config.name, path]),
            )
