"""The journal's file: its lock, its version, and commits that are whole or absent."""

import json
import sqlite3
from pathlib import Path
from typing import Any, Final

from scrapy_htmlplain.spider.journal.versions import Versions
from scrapy_htmlplain.spider.journal.walk import Walk

_FILE: Final = "journal.db"
_FORMAT: Final = 1
_SCRAPY_JOB_FILES: Final = ("requests.seen", "spider.state", "htmlplain-running")


class JournalError(ValueError):
    """The state folder cannot be used. The message is one line."""


class Journal:
    """Without a folder it is temporary, and keeps no rows."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        try:
            self.connection = _connect(folder)
            self.connection.execute("CREATE TABLE IF NOT EXISTS facts (name PRIMARY KEY, value)")
            self.walk = Walk(self.connection)
            self.versions = Versions(self.connection, self.fact("pass", 1))
            self._roll_back_unsafe()
            self._begin()
        except (OSError, sqlite3.Error) as error:
            raise self.explain(error) from None

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def note(self, name: str, value: object) -> None:
        self.connection.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def end_step(self) -> int:
        """The step that holds the pages so far. Later pages go into the next."""
        self.walk.step += 1
        return self.walk.step - 1

    def commit(self, safe_step: int | None = None) -> None:
        """Pages up to `safe_step` count as done from now on."""
        # On a full disk, SQLite may undo a transaction behind the back of whoever shares it.
        if self.fact("transaction") != self._transaction:
            raise sqlite3.OperationalError("an earlier write failed; is the disk full?")
        if safe_step is not None:
            self.note("safe_step", safe_step)
        self.connection.commit()
        self._begin()

    def mark_published(self) -> None:
        self.versions.publish()
        self.note("pass", self.versions.generation)

    def close(self) -> None:
        self.connection.close()

    def explain(self, error: Exception) -> JournalError:
        place = f"in {self.folder}" if self.folder else "in a temporary file"
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            return JournalError(f"the crawl {place} is still running")
        cause = getattr(error, "strerror", None) or error
        return JournalError(f"cannot write the crawl's journal {place}: {cause}")

    def _begin(self) -> None:
        self._transaction = self.fact("transaction", 0) + 1
        self.note("transaction", self._transaction)

    def _roll_back_unsafe(self) -> None:
        safe_step = self.fact("safe_step", 0)
        self.versions.discard(self.walk.undo_after(safe_step))
        self.walk.step = safe_step + 1


def _connect(folder: Path | None) -> sqlite3.Connection:
    if folder is None:
        return sqlite3.connect("")  # SQLite makes a temporary file of an empty name
    path = folder / _FILE
    if not path.exists() and any((folder / name).exists() for name in _SCRAPY_JOB_FILES):
        raise JournalError(
            f"{folder} is from an earlier release or another spider, and does not record which "
            "pages were saved; remove it to start again"
        )
    folder.mkdir(parents=True, exist_ok=True)
    # Its requests and rows may come from behind a login.
    if not path.exists():
        path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=0)
    # The lock is the system's, so it ends with a process that is killed.
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    connection.execute("PRAGMA journal_mode = WAL")
    if connection.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
        raise JournalError(f"{folder} is from a newer release of scrapy_htmlplain")
    connection.execute(f"PRAGMA user_version = {_FORMAT}")
    return connection
