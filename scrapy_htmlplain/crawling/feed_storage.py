"""Writes a local feed as a draft, so that the file which it replaces survives a bad run."""

import errno
import io
import logging
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Final, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions import feedexport
from scrapy.settings import BaseSettings

from scrapy_htmlplain.datasets.drafts import FileDraft
from scrapy_htmlplain.datasets.targets import Target, is_stream
from scrapy_htmlplain.options import switch
from scrapy_htmlplain.scrapy_support.scrapy_internals import feed_exporter, is_stopping, mark_failed

logger = logging.getLogger(__name__)

_DRAFTING_CRAWLS: Final[dict[Crawler, list["FileFeedStorage"]]] = {}


def use_drafts(settings: BaseSettings) -> None:
    """A storage that the project names in FEED_STORAGES stays in use."""
    settings["FEED_STORAGES_BASE"].update(dict.fromkeys(("", "file"), FileFeedStorage), "addon")


def hold_drafts(crawler: Crawler) -> list["FileFeedStorage"]:
    """Make every local feed a draft. Each joins the list, for the caller to publish."""
    return _DRAFTING_CRAWLS.setdefault(crawler, [])


def release_drafts(crawler: Crawler) -> None:
    _DRAFTING_CRAWLS.pop(crawler, None)


class _WatchedFile(io.FileIO):
    """Remembers a failed write. Scrapy logs it, and goes on with the next item."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.error = error
            raise


class _FeedFile(io.BufferedWriter):
    is_draft = False


class FileFeedStorage(feedexport.FileFeedStorage):
    """It has the name of Scrapy's class, since stats are named after that."""

    def __init__(self, crawler: Crawler, uri: str, feed_options: dict[str, Any] | None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._crawler = crawler
        self.options = feed_options or {}
        self._raw: _WatchedFile | None = None
        self.draft: FileDraft | None = None
        self.is_whole = False

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None
    ) -> Self:
        return cls(crawler, uri, feed_options)

    @property
    def is_added_to(self) -> bool:
        """Under the ledger, a set of batches is always written whole."""
        is_batch = self.options.get("batch_item_count")
        return self.write_mode == "ab" and not (is_batch or is_stream(self.path))

    def open(self, spider: Spider) -> IO[bytes]:
        path, held = Path(self.path), _DRAFTING_CRAWLS.get(self._crawler)
        if is_stream(self.path):
            return super().open(spider)
        if held is not None:
            held.append(self)
            if self.write_mode == "xb" and path.exists():
                raise FileExistsError(errno.EEXIST, "it exists, and its mode is 'create'")
            self.draft = FileDraft(Target(self.path, "", append=self.is_added_to), path)
            self.draft.open().flush()
        elif self.write_mode == "wb" and path.is_file():
            with suppress(PermissionError):  # the file may be writable though its folder is not
                self.draft = FileDraft(Target(self.path, ""), path)
        if self.draft:
            self._raw = _WatchedFile(str(self.draft.path), "ab" if self.draft.old else "wb")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._raw = _WatchedFile(self.path, self.write_mode)
        if held is None:
            # Strongly, since Scrapy lets go of a batch's storage.
            self._crawler.signals.connect(self._check_end, signals.engine_stopped, weak=False)
        file = _FeedFile(self._raw)
        file.is_draft = held is not None
        return file

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self._raw and self._raw.error:
            raise self._raw.error
        if self.draft:
            self.draft.finish()
        if self.draft and self._crawler not in _DRAFTING_CRAWLS:
            self._replace_old_file(self.draft)
        self.is_whole = True

    def publish(self) -> None:
        if self.draft:
            self.draft.publish()
            self.draft = None

    def abandon(self) -> None:
        if self.draft:
            self.draft.abandon(keep=False)
            self.draft = None

    def _replace_old_file(self, draft: FileDraft) -> None:
        has_items = self._has_items()
        is_good = has_items and not is_stopping(self._crawler)
        if is_good or switch(self._crawler.settings["HTMLPLAIN_ACCEPT_LOSS"]):
            self.publish()
        elif has_items:
            message = "The crawl was stopped, so %s is as it was. Its items are in %s"
            logger.warning(message, self.path, draft.abandon(keep=True))
            self.draft = None
        else:
            logger.warning("The crawl gave no item, so %s is as it was", self.path)
            self.abandon()

    def _has_items(self) -> bool:
        """A batch whose slot is gone was closed because it was full."""
        slots = feed_exporter(self._crawler).slots
        return all(slot.itemcount for slot in slots if slot.storage is self)

    def _check_end(self) -> None:
        self._crawler.signals.disconnect(self._check_end, signals.engine_stopped, weak=False)
        if not self.is_whole:
            self.abandon()
            mark_failed(self._crawler, "failed")
