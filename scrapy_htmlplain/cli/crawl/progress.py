"""What `htmlplain crawl` says on standard error while it runs: warnings, and how far it is."""

import logging
import shutil
import sys
import time
from contextlib import suppress
from typing import Final

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from scrapy_htmlplain.cli.terminal import printable, report
from scrapy_htmlplain.scrapy_support.scrapy_internals import is_stopping
from scrapy_htmlplain.spider.site import SiteSpider

_CLEAR_LINE: Final = "\r\x1b[K"
_SECONDS_ON_A_TERMINAL: Final = 0.25
_SECONDS_IN_A_LOG: Final = (5, 10, 30, 60)  # then every minute
# The summary has the same, with causes.
_QUIETED_LOGGERS: Final = (
    "scrapy.core.downloader.handlers.http11",
    "scrapy.downloadermiddlewares.retry",
)


class Progress(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()
        self._next_line = float(_SECONDS_IN_A_LOG[0])
        self._is_redrawn = self._is_stopping = False

    def watch(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._replaces_log = not crawler.settings.getbool("LOG_ENABLED")
        logging.root.addHandler(self)
        if self._replaces_log:
            logging.root.setLevel(logging.WARNING)
            logging.getLogger("scrapy").setLevel(logging.WARNING)
            for name in _QUIETED_LOGGERS:
                logging.getLogger(name).disabled = True
        crawler.signals.connect(self._opened, signals.spider_opened)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def emit(self, record: logging.LogRecord) -> None:
        is_news = record.levelno >= logging.WARNING and not hasattr(record, "is_summed_up")
        if self._replaces_log and is_news:
            error = record.exc_info[1] if record.exc_info else None
            self._say(f"{record.getMessage()}: {error!r}" if error else record.getMessage())

    def clear(self) -> None:
        if self._is_redrawn:
            print(_CLEAR_LINE, end="", file=sys.stderr)

    def _opened(self, spider: SiteSpider) -> None:
        self._run = spider.run
        if not self._replaces_log:
            for handler in logging.root.handlers:
                if handler.formatter:
                    handler.formatter = _PrintableFormatter(handler.formatter)
            return
        # Pages on the same terminal would run into the line.
        is_streaming = any(target.is_stream for target in spider.run.destinations.targets)
        self._is_redrawn = sys.stderr.isatty() and not (is_streaming and sys.stdout.isatty())
        create_looping_call(self._show).start(_SECONDS_ON_A_TERMINAL)

    def _show(self) -> None:
        if is_stopping(self._crawler) and not self._is_stopping and not self._run.has_ended:
            self._is_stopping = True
            self._say("stopping once the pages under way are in; Ctrl-C again stops sooner")
        if self._is_redrawn:
            width = shutil.get_terminal_size().columns - 1
            print(_CLEAR_LINE + self._line()[:width], end="", file=sys.stderr, flush=True)
        elif self.seconds >= self._next_line:
            later = (mark for mark in _SECONDS_IN_A_LOG if mark > self.seconds)
            self._next_line = next(later, self.seconds + _SECONDS_IN_A_LOG[-1])
            self._say(self._line())

    def _line(self) -> str:
        pages = self._count("htmlplain/site/pages") + self._count("htmlplain/site/unchanged")
        waiting = max(self._count("scheduler/enqueued") - self._count("scheduler/dequeued"), 0)
        failed, rate = self._count("htmlplain/site/failed"), pages / self.seconds
        return f"{pages:,} fetched, {waiting:,} queued, {failed:,} failed, {rate:,.1f} pages/s"

    def _say(self, message: str) -> None:
        # A closed terminal or a full disk under the log must not end the crawl.
        with suppress(OSError):
            self.clear()
            report(message)

    def _count(self, name: str) -> int:
        return int(self._crawler.stats.get_value(name, 0))


class _PrintableFormatter(logging.Formatter):
    """Scrapy's log quotes pages and their headers."""

    def __init__(self, inner: logging.Formatter) -> None:
        self._inner = inner

    def format(self, record: logging.LogRecord) -> str:
        return printable(self._inner.format(record))
