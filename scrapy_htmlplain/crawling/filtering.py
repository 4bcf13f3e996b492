"""The opt-in pipeline that drops duplicates, short pages and pages in other languages."""

from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from scrapy_htmlplain import Document
from scrapy_htmlplain.crawling.pipeline import DocumentPipeline
from scrapy_htmlplain.filters import Drop, Fingerprint, PageFilter, fingerprint
from scrapy_htmlplain.filters.stores import RedisStore, SqliteStore
from scrapy_htmlplain.scrapy_support.item_origin import current_response
from scrapy_htmlplain.scrapy_support.robots_tags import robots_directives
from scrapy_htmlplain.scrapy_support.settings import shares_its_queue
from scrapy_htmlplain.scrapy_support.state import crawl_state, page_gone
from scrapy_htmlplain.scrapy_support.user_agent import product_token


class PageDropped(DropItem):
    """The filter dropped an item; `item_dropped` handlers can tell it from other drops."""

    def __init__(self, message: str, drop: Drop) -> None:
        super().__init__(message, log_level="DEBUG")
        self.original = drop.original  # the URL of the page that it duplicates
        self.original_hash = drop.original_hash


class FilterPipeline(DocumentPipeline):
    """Judges an item by its document's main text. Items without a document pass."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.options.filters or self.options.keep_noindex is False):
            raise NotConfigured

    def open_spider(self) -> None:
        super().open_spider()
        crawler = self.crawler
        self._agent = product_token(crawler.settings)
        self._shared = _shared_store(crawler) if self.options.filters.drop_duplicates else None
        self._filter = PageFilter(self._shared or SqliteStore(crawl_state(crawler)))
        crawler.signals.connect(self._page_gone, page_gone)
        crawler.signals.connect(self._request_scheduled, signals.request_scheduled)
        # The shared filter lasts as long as scrapy-redis's record of seen URLs.
        if self._shared and crawler.settings.getbool("SCHEDULER_FLUSH_ON_START"):
            self._shared.clear()

    def close_spider(self) -> None:
        if self._shared and not self.crawler.settings.getbool("SCHEDULER_PERSIST"):
            self._shared.clear()

    def process_item(self, item: Any) -> Any:
        document = self.reader.item_document(item)
        if document is None:
            return item
        try:
            page = self._fingerprint(document)
        except Exception:
            self.reader.report_failure("judge", document.url)
            return item
        if drop := self._filter.judge(page, document.url, self._name(document, page)):
            self.reader.count(f"dropped/{drop.reason}")
            raise PageDropped(f"{document.url or 'An item'} {drop.message}", drop)
        return item

    def _fingerprint(self, document: Document) -> Fingerprint:
        response = current_response() if self.options.keep_noindex is False else None
        if response and "noindex" in robots_directives(response, self._agent):
            return Fingerprint(Drop("noindex", "says noindex"))
        return fingerprint(document, self.options.filters, self.options.outputs)

    def _name(self, document: Document, page: Fingerprint) -> str | None:
        response = current_response()
        if response is None:
            return None
        is_posted = response.request is not None and response.request.method != "GET"
        is_whole = not self.options.source_field or document is self.reader.response_document(
            response
        )
        # One URL has many texts if forms are posted to it or items bring their own HTML.
        return response.url if is_whole and not is_posted else f"{response.url} {page.digest}"

    def _page_gone(self, url: str) -> None:
        self._filter.forget(url)

    def _request_scheduled(self, request: Request) -> None:
        # Or else a page that has moved would be a copy of its old self.
        for url in request.meta.get("redirect_urls", ()):
            self._filter.forget(url)


def _shared_store(crawler: Crawler) -> RedisStore | None:
    """The store of all workers, if they share their queue through scrapy-redis."""
    if not shares_its_queue(crawler.settings):
        return None
    from scrapy_redis.connection import get_redis_from_settings

    client = get_redis_from_settings(crawler.settings)
    assert crawler.spider
    return RedisStore(client, f"{crawler.spider.name}:duplicates")
