"""The waits that hosts have asked for, kept so that a resumed crawl does not come back early."""

import sqlite3
from contextlib import suppress
from time import time


class SavedWaits:
    """A table in the crawl's state."""

    def __init__(self, state: sqlite3.Connection) -> None:
        self._state = state
        state.execute("CREATE TABLE IF NOT EXISTS waits (host TEXT PRIMARY KEY, until REAL)")
        self._earlier: dict[str, float] = dict(state.execute("SELECT host, until FROM waits"))

    def remaining(self, host: str) -> float:
        return max(0.0, self._earlier.get(host, 0) - time())

    def add(self, host: str, seconds: float) -> None:
        with suppress(sqlite3.OperationalError):  # the state's owner reports a full disk
            self._state.execute(
                "INSERT INTO waits VALUES (?, ?) "
                "ON CONFLICT (host) DO UPDATE SET until = max(until, excluded.until)",
                (host, time() + seconds),
            )
