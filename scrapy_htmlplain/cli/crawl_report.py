"""What `htmlplain crawl` says on standard error: warnings, a progress line and a summary."""

import asyncio
import logging
import shutil
import sys
import time
from typing import Any, Final

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.terminal import report

_CLEAR_LINE: Final = "\r\x1b[K"
# The spider reports the same failures, with their causes.
_REPETITIVE_LOGGERS: Final = (
    "scrapy.downloadermiddlewares.retry",
    "scrapy.downloadermiddlewares.robotstxt",
)
_SUMMARY: Final = {
    "htmlplain/site/failed": "could not be fetched",
    "robotstxt/forbidden": "forbidden by robots.txt",
    "htmlplain/site/not_followed/nofollow": "links marked nofollow, not followed",
    "htmlplain/site/not_followed/outside_folder": "links outside the folder (see --within)",
    "htmlplain/site/not_followed/trap": "links that repeat a folder endlessly, not followed",
    "htmlplain/skipped/non_html": "not HTML",
    "htmlplain/skipped/oversized": "above HTMLPLAIN_MAX_SIZE",
    "htmlplain/failed": "conversions failed",
    "htmlplain/dropped/duplicate": "dropped as duplicates",
    "htmlplain/dropped/too_short": "dropped as too short",
    "htmlplain/index/written": "indexed",
    "htmlplain/index/unchanged": "unchanged in the index",
    "htmlplain/index/removed": "removed from the index",
    "htmlplain/index/failed": "not indexed",
}


class Report(logging.Handler):
    """Follows a crawl through its log, signals and stats."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        self.feed_error: BaseException | None = None
        self.items_lost = 0
        self._crawler = crawler
        self._started = time.monotonic()
        self._is_open = False
        self._stored: list[str] = []
        self._replaces_log = not crawler.settings.getbool("LOG_ENABLED")
        # Pages or Scrapy's log on the same terminal would run into the progress line.
        pages_shown = "stdout:" in crawler.settings["FEEDS"] and sys.stdout.isatty()
        self._has_progress = sys.stderr.isatty() and self._replaces_log and not pages_shown
        logging.root.addHandler(self)
        if self._replaces_log:
            logging.root.setLevel(logging.WARNING)
            logging.getLogger("scrapy").setLevel(logging.WARNING)
            logging.getLogger("scrapy.crawler").setLevel(logging.INFO)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._item_lost, signals.item_error)
        crawler.signals.connect(self._feed_stored, signals.feed_slot_closed)

    @property
    def pages(self) -> int:
        return self._count("htmlplain/site/pages")

    @property
    def failure(self) -> str | None:
        return self._stats().get("htmlplain/site/first_failure")

    def why_nothing(self) -> str:
        if self._count("htmlplain/skipped/oversized"):
            return "the page is above HTMLPLAIN_MAX_SIZE"
        if self._count("htmlplain/site/not_followed/offsite"):
            return self.failure or "the sitemap lists only pages of other sites"
        return self.failure or "the address leads to no HTML page, nor to a sitemap that lists one"

    def summarise(self) -> None:
        self._clear()
        seconds = time.monotonic() - self._started
        scope = getattr(self._crawler.spider, "scope", None)
        source = f" from {scope.root}" if scope else ""
        reason = self._stats().get("finish_reason", "finished").replace("_", " ")
        ending = "" if reason == "finished" else f" (stopped: {reason})"
        report(f"{self.pages:,} page{'s' * (self.pages != 1)}{source} in {seconds:.1f} s{ending}")
        lines = [(self._count(name), label) for name, label in _SUMMARY.items()]
        for count, label in [*lines, (self.items_lost, "lost to errors")]:
            if count:
                print(f"{count:>9,} {label}", file=sys.stderr)
        print(*self._stored, sep="", end="", file=sys.stderr)
        if self.pages and self._crawler.settings["FEEDS"] and not self._stored:
            report("no page was left to write, so the output is as it was")

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        if record.levelno >= logging.ERROR and _is_about_feeds(record):
            self._stop_for_feed(record, error)
        elif self._replaces_log and _is_news(record):
            self._clear()
            report(f"{record.getMessage()}: {error!r}" if error else record.getMessage())

    def _stop_for_feed(self, record: logging.LogRecord, error: BaseException | None) -> None:
        """Scrapy would crawl on and end as "finished", with the pages written nowhere."""
        if self.feed_error is None:
            failure = CommandError(f"cannot write the output: {error or record.getMessage()}")
            self.feed_error = error if isinstance(error, BrokenPipeError) else failure
            self._stop_soon()

    def _stop_soon(self) -> None:
        if self._is_open and not self._stats().get("finish_reason"):
            closing = self._crawler.engine.close_spider_async(reason="output_failed")
            self._closing = asyncio.ensure_future(closing)

    def _opened(self) -> None:
        self._is_open = True
        if self.feed_error:
            self._stop_soon()
        elif self._has_progress:
            create_looping_call(self._show_progress).start(0.25)

    def _item_lost(self) -> None:
        self.items_lost += 1

    def _feed_stored(self, slot: Any) -> None:
        # A remote feed's URI may hold a password.
        scheme, slashes, rest = slot.uri.rpartition("://")
        place = scheme + slashes + (rest.rpartition("@")[2] if slashes else rest)
        self._stored.append(f"{slot.itemcount:>9,} written to {place.removesuffix(':')}\n")

    def _show_progress(self) -> None:
        waiting = max(self._count("scheduler/enqueued") - self._count("scheduler/dequeued"), 0)
        rate = self.pages / (time.monotonic() - self._started)
        line = (
            f"{self.pages:,} pages, {waiting:,} queued, "
            f"{self._count('htmlplain/site/failed'):,} failed, {rate:,.1f} pages/s"
        )
        width = shutil.get_terminal_size().columns - 1
        print(_CLEAR_LINE + line[:width], end="", file=sys.stderr, flush=True)

    def _clear(self) -> None:
        if self._has_progress:
            print(_CLEAR_LINE, end="", file=sys.stderr)

    def _stats(self) -> dict[str, Any]:
        try:
            return self._crawler.stats.get_stats()
        except (AttributeError, RuntimeError):  # the crawl failed before it had stats
            return {}

    def _count(self, name: str) -> int:
        return int(self._stats().get(name, 0))


def _is_about_feeds(record: logging.LogRecord) -> bool:
    if record.name == "scrapy.utils.signal":
        return "FeedExporter" in record.getMessage()
    return record.name == "scrapy.extensions.feedexport"


def _is_news(record: logging.LogRecord) -> bool:
    if record.levelno < logging.WARNING:
        return str(record.msg).startswith("Received %(signame)s")  # what Ctrl-C does next
    return record.name not in _REPETITIVE_LOGGERS
