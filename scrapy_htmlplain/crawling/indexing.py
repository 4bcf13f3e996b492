"""The components that put an ordinary spider under the ledger, for an index or a state folder."""

from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from scrapy_htmlplain.crawling.change_pipelines import ChangePipelines
from scrapy_htmlplain.crawling.own_spider import ensure_run
from scrapy_htmlplain.crawling.pipeline import DocumentPipeline
from scrapy_htmlplain.crawling.run import run_of
from scrapy_htmlplain.scrapy_support.item_origin import current_response
from scrapy_htmlplain.scrapy_support.robots_tags import robots_directives
from scrapy_htmlplain.scrapy_support.settings import read_options
from scrapy_htmlplain.scrapy_support.threads import finished
from scrapy_htmlplain.scrapy_support.user_agent import product_token


class LedgerExtension:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        options = read_options(crawler.settings)
        self._run = ensure_run(crawler, options) if options.state or options.changes else None
        crawler.signals.connect(self._opened, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _opened(self) -> None:
        run = run_of(self._crawler)
        if not (run and run.ledger.keeps_rows):
            ChangePipelines(self._crawler).warn_of_no_state()


class IndexPipeline(DocumentPipeline):
    """Makes the index's page of each item's document. The ledger decides when it is written."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings["HTMLPLAIN_INDEX"]:
            raise NotConfigured
        super().__init__(crawler)
        self._run = ensure_run(crawler, self.options)
        self._agent = product_token(crawler.settings)

    async def process_item(self, item: Any) -> Any:
        index = self._run.ledger.index
        # A waiting item keeps its response alive, which in turn pauses the downloads.
        while batch := index and index.writer.backlog():
            await finished(batch)
        response, document = current_response(), self.reader.item_document(item)
        is_refused = response and (
            not 200 <= response.status < 300
            or "noindex" in robots_directives(response, self._agent)
        )
        harvest = self._run.harvest_of(response or item)
        try:
            if document and not is_refused:
                harvest.index(self.reader, item, document, response)
        except Exception as error:
            self.reader.report_failure("index", document.url if document else None)
            self._run.note_index_failure(harvest, error)
        if is_refused or not (document and harvest.indexed):
            self.reader.count("index/skipped")
        elif response:
            self._run.source.note_indexed(response, harvest)
        return item
