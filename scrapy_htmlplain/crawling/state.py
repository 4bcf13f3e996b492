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

_states: Final[WeakKeyDictionary[Crawler, sqlite3.Connection]] = WeakKeyDictionary()


def crawl_state(crawler: Crawler) -> sqlite3.Connection:
    if crawler not in _states:
        _states[crawler] = _open(crawler)
    return _states[crawler]


def lend_state(crawler: Crawler, connection: sqlite3.Connection) -> None:
    """Make the caller's database the crawl's. Call it before the components are built."""
    _states[crawler] = connection


def _open(crawler: Crawler) -> sqlite3.Connection:
    if job := crawler.settings["JOBDIR"]:
        Path(job).mkdir(parents=True, exist_ok=True)
    # SQLite makes a temporary file of an empty name.
    connection = sqlite3.connect(Path(job, "htmlplain-state.db") if job else "", factory=_State)
    crawler.signals.connect(connection.save, signals.engine_stopped)
    return connection


class _State(sqlite3.Connection):
    def save(self) -> None:
        self.commit()
        self.close()
