"""A crawl's one SQLite database, in which each component keeps tables of its own.

It is the site spider's journal if there is one, else a file in JOBDIR, else temporary. Use it from
the reactor's thread, and leave committing and closing to its owner.
"""

import sqlite3
from pathlib import Path
from typing import Final
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler

#: Sent before pages count as done. A handler returns once its share of them is safe, or raises.
checkpoint: Final = object()
#: Sent before the first request when a finished crawl starts over.
new_pass: Final = object()
#: Sent with `url` when a page that an earlier pass had is no longer a page.
page_gone: Final = object()


class _State:
    def __init__(
        self, crawler: Crawler, connection: sqlite3.Connection, is_continued: bool
    ) -> None:
        self.connection = connection
        self.is_continued = is_continued
        self.has_run_dry = False
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._busy, signals.request_reached_downloader)

    def save(self) -> None:
        self.connection.commit()
        self.connection.close()

    def _idle(self) -> None:
        self.has_run_dry = True

    def _busy(self) -> None:
        self.has_run_dry = False


_states: Final[WeakKeyDictionary[Crawler, _State]] = WeakKeyDictionary()


def crawl_state(crawler: Crawler) -> sqlite3.Connection:
    if crawler not in _states:
        path, is_continued = "", False  # SQLite makes a temporary file of an empty name
        if job := crawler.settings["JOBDIR"]:
            Path(job).mkdir(parents=True, exist_ok=True)
            path = str(Path(job, "htmlplain-state.db"))
            is_continued = Path(path).exists()
        state = _states[crawler] = _State(crawler, sqlite3.connect(path), is_continued)
        crawler.signals.connect(state.save, signals.engine_stopped)
    return _states[crawler].connection


def lend_state(crawler: Crawler, connection: sqlite3.Connection, is_continued: bool) -> None:
    """Make the caller's database the crawl's. Call it before the components are built."""
    _states[crawler] = _State(crawler, connection, is_continued)


def is_continued(crawler: Crawler) -> bool:
    """Whether this run goes on from the state of an earlier one."""
    return crawler in _states and _states[crawler].is_continued


def will_resume(crawler: Crawler) -> bool:
    """While the crawl closes: whether it was cut short, with a state from which it can go on."""
    _, _, file = crawl_state(crawler).execute("PRAGMA database_list").fetchone()
    return bool(file) and not _states[crawler].has_run_dry
