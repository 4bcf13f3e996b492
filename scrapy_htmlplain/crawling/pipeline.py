"""The item pipeline that adds the chosen outputs to each item."""

import logging
from typing import Any, Final, Self
from weakref import WeakSet

from scrapy.crawler import Crawler
from scrapy.utils.asyncio import CallLaterResult, call_later

from scrapy_htmlplain import COMPILED, Document
from scrapy_htmlplain.crawling.item_visibility import ItemVisibility
from scrapy_htmlplain.crawling.logs import SCRAPER_LOGGER, BriefItems
from scrapy_htmlplain.datasets.formats.values import EncodedJson
from scrapy_htmlplain.garbage_collection import COLLECTION_PAUSE
from scrapy_htmlplain.outputs import OUTPUTS, Hit
from scrapy_htmlplain.scrapy_support.documents import PageReader
from scrapy_htmlplain.scrapy_support.item_origin import current_origin, track_origins
from scrapy_htmlplain.scrapy_support.items import (
    declaration,
    declared_fields,
    fill,
    is_item,
    is_set,
    with_fields,
)
from scrapy_htmlplain.scrapy_support.state import is_continued

logger = logging.getLogger(__name__)

# By then most trees are exported and freed, and a collection has little to walk.
_PAUSE_SECONDS: Final = 0.1


class DocumentPipeline:
    """Base of pipelines that need an item's document: `self.reader.item_document(item)`."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.reader = PageReader.from_crawler(crawler)
        self.options = self.reader.options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> Any:
        track_origins(self.crawler)


class HtmlPlainPipeline(DocumentPipeline):
    """Fills the fields of HTMLPLAIN_FIELDS that the spider left unset. It drops no item."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pause: CallLaterResult | None = None
        self._selector_hits: set[Hit] | None = None  # until there has been a page
        self._warned: WeakSet[type] = WeakSet()
        self._brief_items = BriefItems(crawler.spider, self.options.fields)

    def open_spider(self) -> None:
        super().open_spider()
        self._visibility = ItemVisibility(self.crawler)
        SCRAPER_LOGGER.addFilter(self._brief_items)
        if not COMPILED:
            logger.warning(
                "scrapy_htmlplain is running interpreted, over 100 times slower than compiled. "
                "Reinstall it on a machine with a C compiler."
            )

    def close_spider(self) -> None:
        SCRAPER_LOGGER.removeFilter(self._brief_items)
        if self._pause:
            self._pause.cancel()
            self._end_pause()
        # A crawl that goes on from an earlier run sees only some of the pages.
        if self._selector_hits is not None and not is_continued(self.crawler):
            for message in self.options.outputs.never_matched(self._selector_hits):
                logger.warning("%s", message)

    def process_item(self, item: Any) -> Any:
        names = self._fields_to_fill(item) if is_item(item) else []
        document = self.reader.item_document(item) if names else None
        if document is None:
            return item
        hits = self._selector_hits = self._selector_hits or set()
        hits |= self.options.outputs.selector_hits(document, hits)
        values = {}
        for name in names:
            output = self.options.fields[name]
            try:
                if output == "xexp":
                    values[name] = self._xexp(document, item)
                else:
                    values[name] = OUTPUTS[output](document, self.options.outputs)
            except Exception:
                self.reader.report_failure(f"make the {output} of", document.url)
        if not values:
            return item
        self.reader.count("converted")
        return (fill if current_origin().is_in_callback else with_fields)(item, values)

    def _xexp(self, document: Document, item: Any) -> object:
        selectors = self.options.outputs.selectors(document)
        is_seen = current_origin().is_in_callback or self._visibility.reaches_user_code()
        if type(item) is dict and not is_seen:
            return EncodedJson(document.xexp_json(**selectors))
        if not self._pause:
            COLLECTION_PAUSE.begin()
            self._pause = call_later(_PAUSE_SECONDS, self._end_pause)
        return document.xexp(**selectors)

    def _end_pause(self) -> None:
        self._pause = None
        COLLECTION_PAUSE.end()

    def _fields_to_fill(self, item: Any) -> list[str]:
        names = list(self.options.fields)
        declared = declared_fields(item)
        if declared is not None and (missing := [name for name in names if name not in declared]):
            self._warn_once(item, missing)
            names = [name for name in names if name in declared]
        return [name for name in names if not is_set(item, name)]

    def _warn_once(self, item: Any, missing: list[str]) -> None:
        self.reader.count("missing_field")
        if type(item) not in self._warned:
            self._warned.add(type(item))
            logger.warning(
                "%s has no field for %s. Add %s to the class, or change HTMLPLAIN_FIELDS.",
                type(item).__qualname__,
                ", ".join(missing),
                " and ".join(f"`{declaration(item, name)}`" for name in missing),
            )
