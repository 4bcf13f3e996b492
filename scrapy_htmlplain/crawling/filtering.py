"""The opt-in pipeline that drops duplicate and too-short pages."""

import sqlite3
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from scrapy_htmlplain.crawling.pipeline import DocumentPipeline
from scrapy_htmlplain.outputs import content_hash, main_text


class PageDropped(DropItem):
    """The filter dropped an item; `item_dropped` handlers can tell it from other drops."""


class FilterPipeline(DocumentPipeline):
    """Judges an item by its document's main text. Items without a document pass."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.options.drop_duplicates or self.options.min_chars):
            raise NotConfigured

    def open_spider(self) -> None:
        super().open_spider()
        # On disk, so that memory stays flat and a resumed crawl remembers. SQLite makes a
        # temporary file of an empty name.
        job = self.crawler.settings["JOBDIR"]
        self._seen = sqlite3.connect(Path(job, "htmlplain-hashes.db") if job else "")
        self._seen.execute(
            "CREATE TABLE IF NOT EXISTS seen (hash TEXT PRIMARY KEY, url TEXT) WITHOUT ROWID"
        )

    def close_spider(self) -> None:
        self._seen.commit()
        self._seen.close()

    def process_item(self, item: Any) -> Any:
        document = self.reader.item_document(item)
        if document is None:
            return item
        try:
            text = main_text(document, self.options.outputs)
        except Exception:
            self.reader.report_failure("judge", document.url)
            return item
        if len(text) < self.options.min_chars:
            raise self._drop("too_short", f"{document.url} has only {len(text)} characters")
        # Pages without text, such as galleries, are not copies of one another.
        if self.options.drop_duplicates and text and (first := self._original(text, document.url)):
            raise self._drop("duplicate", f"{document.url} has the same content as {first}")
        return item

    def _original(self, text: str, url: str | None) -> str | None:
        """Where this text was seen before. Items from one page don't duplicate each other."""
        digest = content_hash(text)
        row = self._seen.execute("SELECT url FROM seen WHERE hash = ?", (digest,)).fetchone()
        if row is None:
            self._seen.execute("INSERT INTO seen VALUES (?, ?)", (digest, url))
            return None
        return None if url and row[0] == url else row[0] or "an earlier item"

    def _drop(self, reason: str, message: str) -> PageDropped:
        self.reader.count(f"dropped/{reason}")
        return PageDropped(message, log_level="DEBUG")
