"""The ledger's one SQLite file: its lock, its version, and commits that are whole or absent.

The site spider's queue, the duplicate filter and the hosts' waits keep their tables in it too, so
one commit covers them all.
"""

import json
import sqlite3
from pathlib import Path
from typing import Any, Final

import deflate

FILE_NAME: Final = "journal.db"
_FORMAT: Final = 2
_OLDEST_SQLITE: Final = (3, 25)  # for window functions
_FASTEST: Final = 1
_SCHEMA: Final = """
CREATE TABLE IF NOT EXISTS facts (name PRIMARY KEY, value);
-- Large values, so that the other tables are quick to scan and to change.
CREATE TABLE IF NOT EXISTS blobs (number INTEGER PRIMARY KEY AUTOINCREMENT, data);
-- Each page's published version and its pending one. See `pages.Version`.
CREATE TABLE IF NOT EXISTS pages (
    key, is_pending, url, site, answer, cause, target, referrer, pass_number, basis DEFAULT 0,
    text_hash, sketch, compared, has_rows DEFAULT 0, is_written DEFAULT 0, is_filtered DEFAULT 0,
    is_judged DEFAULT 1, index_digest, index_page, notes, links, is_reusable DEFAULT 1,
    unavailable_since, PRIMARY KEY (key, is_pending)
);
CREATE TABLE IF NOT EXISTS rows (page, is_pending, id, signature, record);
CREATE INDEX IF NOT EXISTS rows_of_page ON rows (page, is_pending);
-- Each published row, with the numbers of the changes that added it and last touched it. A
-- removed row has no signature, and stays until every destination has been told.
CREATE TABLE IF NOT EXISTS history (id PRIMARY KEY, signature, added, changed, record);
CREATE INDEX IF NOT EXISTS history_in_order ON history (changed);
CREATE TABLE IF NOT EXISTS untold (pipeline, id, since, PRIMARY KEY (pipeline, id));
-- What the search index holds, as far as is known.
CREATE TABLE IF NOT EXISTS index_pages (
    id PRIMARY KEY, url, digest, is_unwanted DEFAULT 0, held_chunks, tried_chunks
)"""


class StateError(ValueError):
    """The state folder cannot be used. The message is one line."""


class Database:
    """Without a folder it is a temporary file."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StateError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and scrapy_htmlplain needs "
                f"{'.'.join(map(str, _OLDEST_SQLITE))} or later"
            )
        try:
            self.connection = _connect(folder)
        except (OSError, sqlite3.Error) as error:
            raise self.explain(error) from None
        self.run = self.connection.execute
        try:
            self._bring_up_to_date()
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.Error):
                raise self.explain(error) from None
            raise

    def create(self, schema: str) -> None:
        """Unlike `executescript`, this does not commit."""
        for statement in schema.split(";\n"):
            self.run(statement)

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.run("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def note(self, name: str, value: object) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def put(self, data: bytes) -> int | None:
        """Store a large value, and give the number by which it is read."""
        packed = bytes(deflate.gzip_compress(data, _FASTEST))
        return self.run("INSERT INTO blobs (data) VALUES (?)", (packed,)).lastrowid

    def get(self, number: int) -> bytes:
        [packed] = self.run("SELECT data FROM blobs WHERE number = ?", (number,)).fetchone()
        return bytes(deflate.gzip_decompress(packed))

    def drop_unused_blobs(self) -> None:
        uses = [("pages", name) for name in ("sketch", "compared", "index_page", "links")]
        used = " UNION ALL ".join(
            f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL"
            for table, column in (*uses, ("rows", "record"), ("history", "record"))
        )
        self.run(f"DELETE FROM blobs WHERE number NOT IN ({used})")

    def commit(self, is_durable: bool = False) -> None:
        """Any commit survives a kill. A durable one survives a power cut too."""
        # On a full disk, SQLite may undo a transaction behind the back of whoever shares it.
        if self.fact("transaction") != self._transaction:
            raise sqlite3.OperationalError("an earlier write failed; is the disk full?")
        self.connection.commit()
        if is_durable and self.folder:
            self.run("PRAGMA wal_checkpoint").fetchall()
        self._begin()

    def close(self) -> None:
        self.connection.close()

    def explain(self, error: Exception) -> StateError:
        place = f"in {self.folder}" if self.folder else "in a temporary file"
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            return StateError(f"the crawl {place} is still running")
        cause = getattr(error, "strerror", None) or error
        return StateError(f"cannot write the crawl's state {place}: {cause}")

    def _bring_up_to_date(self) -> None:
        [version] = self.run("PRAGMA user_version").fetchone()
        if version > _FORMAT:
            raise StateError(f"{self.folder} is from a newer release of scrapy_htmlplain")
        self.run("BEGIN")  # so that a migration is whole or absent
        self.create(_SCHEMA)
        if version == 1:
            from scrapy_htmlplain.ledger.migration_from_1 import migrate

            migrate(self)
        self.run(f"PRAGMA user_version = {_FORMAT}")
        self._begin()
        self.commit()

    def _begin(self) -> None:
        self._transaction = self.fact("transaction", 0) + 1
        self.note("transaction", self._transaction)


def _connect(folder: Path | None) -> sqlite3.Connection:
    if folder is None:
        return sqlite3.connect("")  # SQLite makes a temporary file of an empty name
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / FILE_NAME
    if not path.exists():
        path.touch(mode=0o600)  # its requests and rows may come from behind a login
    connection = sqlite3.connect(path, timeout=0)
    # The lock is the system's, so it ends with a process that is killed.
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection
