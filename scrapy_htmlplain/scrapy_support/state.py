"""A crawl's one SQLite database, in which each component keeps tables of its own.

It is the ledger's if that has a state folder, else a file in JOBDIR, else temporary. Use it from
the reactor's thread, and leave committing and closing to its owner.
"""

import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Final
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler

JOB_FILE: Final = "htmlplain-state.db"
#: Sent with `url` when a page that an earlier pass had is no longer a page.
page_gone: Final = object()


@dataclass(frozen=True)
class _State:
    connection: sqlite3.Connection
    is_continued: bool

    def save(self) -> None:
        self.connection.commit()
        self.connection.close()


_states: Final[WeakKeyDictionary[Crawler, _State]] = WeakKeyDictionary()


def crawl_state(crawler: Crawler) -> sqlite3.Connection:
    if crawler not in _states:
        path, is_continued = "", False  # SQLite makes a temporary file of an empty name
        if job := crawler.settings["JOBDIR"]:
            Path(job).mkdir(parents=True, exist_ok=True)
            path = str(Path(job, JOB_FILE))
            is_continued = Path(path).exists()
        state = _states[crawler] = _State(sqlite3.connect(path), is_continued)
        crawler.signals.connect(state.save, signals.engine_stopped)
    return _states[crawler].connection


def lend_state(crawler: Crawler, connection: sqlite3.Connection, is_continued: bool) -> None:
    """Make the caller's database the crawl's. Call it before the components are built."""
    _states[crawler] = _State(connection, is_continued)


def is_continued(crawler: Crawler) -> bool:
    """Whether this run goes on from the state of an earlier one."""
    return crawler in _states and _states[crawler].is_continued
