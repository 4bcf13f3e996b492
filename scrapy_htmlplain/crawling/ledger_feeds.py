"""Puts a project's own FEEDS under the ledger.

Scrapy's feed exporter gets no item while the crawl runs. Once the crawl is judged good, it gets the
published rows, so the project's exporters, filters, batches and storages all apply as usual.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import ensure_awaitable

from scrapy_htmlplain.byte_formats.compressed_files import compression_of
from scrapy_htmlplain.crawling.feed_storage import FileFeedStorage, hold_drafts, release_drafts
from scrapy_htmlplain.crawling.item_visibility import ItemVisibility
from scrapy_htmlplain.datasets.formats import Columns
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.targets import FORMATS, DatasetError, Target
from scrapy_htmlplain.ledger.baseline import OldDataset
from scrapy_htmlplain.ledger.ledger import Ledger
from scrapy_htmlplain.ledger.records import is_of_a_dict, item_of, row_of
from scrapy_htmlplain.options import Options
from scrapy_htmlplain.scrapy_support.scrapy_internals import watch_feed_storages

_ONE_DOCUMENT: Final = ("json", "xml")
_SIGNATURE_BYTES: Final = 8


class LedgerFeeds:
    def __init__(self, crawler: Crawler, exporter: Any, options: Options) -> None:
        self._crawler, self._exporter, self._fields = crawler, exporter, options.fields
        self._storages = hold_drafts(crawler)
        self._errors: list[Exception] = []
        watch_feed_storages(exporter, self._errors.append)
        crawler.signals.disconnect(exporter.item_scraped, signals.item_scraped)
        crawler.signals.disconnect(exporter.close_spider, signals.spider_closed)

    @property
    def replaces_a_dataset(self) -> bool:
        return not all(map(_is_added_to, self._exporter.slots))

    def old_datasets(self) -> list[OldDataset]:
        """The local files that would be replaced. Raises for a feed that can't take more rows."""
        found = []
        for slot in self._exporter.slots:
            format, options = FORMATS.get(slot.format), slot.feed_options
            if _is_added_to(slot):
                if format in _ONE_DOCUMENT:
                    raise DatasetError(
                        f"cannot add to {slot.uri}, which is one {format.upper()} document; "
                        "make the feed overwrite it, or use JSON Lines"
                    )
            elif isinstance(slot.storage, FileFeedStorage):
                path = Path(slot.storage.path)
                if path.is_file() and path.stat().st_size:
                    with path.open("rb") as file:
                        old = OldFile(path, compression_of(file.read(_SIGNATURE_BYTES)))
                    fields = {"url": "url", **self._fields}
                    columns = Columns.of(fields, options["fields"], options["encoding"], None)
                    found.append(OldDataset(old, format or "jsonl", columns))
        return found

    async def write(self, ledger: Ledger) -> None:
        """Fill the local drafts, and store the remote feeds."""
        exporter, slots = self._exporter, list(self._exporter.slots)
        adding = list(filter(_is_added_to, slots))
        filled = await self._export([s for s in slots if s not in adding], ledger.pages.records())
        for slot in adding:
            lacking = ledger.history.to_add(Path(slot.storage.path), since_if_new=0)
            filled += await self._export([slot], lacking)
        exporter.slots = filled
        await ensure_awaitable(exporter.close_spider(self._crawler.spider))
        for storage in self._storages:
            if not storage.is_whole:
                cause = self._errors[0] if self._errors else "the log says why"
                raise DatasetError(f"cannot write to {storage.path}: {cause}")
            if storage.is_added_to and storage.draft:
                ledger.history.note_adding(Path(storage.path), storage.draft.path.stat().st_size)
        if self._errors:
            raise DatasetError("a remote feed could not be stored; the log says why")

    def publish(self, ledger: Ledger) -> None:
        for storage in self._storages:
            with Target(storage.path, "").explaining():
                storage.publish()
        self._remove_surplus_batches(ledger)

    def close(self) -> None:
        for storage in self._storages:
            storage.abandon()
        release_drafts(self._crawler)

    async def _export(self, slots: list[Any], records: Iterable[bytes]) -> list[Any]:
        """Gives the slots that are open afterwards, since each batch has its own."""
        self._exporter.slots, is_seen = slots, ItemVisibility(self._crawler).reaches_user_code()
        for record in records if slots else ():
            item = item_of(record) if is_seen or not is_of_a_dict(record) else row_of(record)
            try:
                await ensure_awaitable(self._exporter.item_scraped(item, self._crawler.spider))
            except Exception as error:
                cause = getattr(error, "strerror", None) or error
                raise DatasetError(f"cannot write the feeds: {cause}") from error
        return list(self._exporter.slots)

    def _remove_surplus_batches(self, ledger: Ledger) -> None:
        """A dataset that has shrunk leaves batches whose rows would be there twice."""
        written = {os.path.realpath(storage.path) for storage in self._storages}
        for template, options in self._exporter.feeds.items():
            if options["batch_item_count"] and "time)" not in template:
                own = [os.path.realpath(s.path) for s in self._storages if s.options is options]
                name = f"batches of {own[0]}" if own else ""
                for path in set(ledger.db.fact(name, [])) - written:
                    Path(path).unlink(missing_ok=True)
                ledger.db.note(name, own)


def _is_added_to(slot: Any) -> bool:
    return isinstance(slot.storage, FileFeedStorage) and slot.storage.is_added_to
