"""Opens an index file. Each batch is one transaction, and each search has its own connection.

So any number of threads can search, during a write too, and they notice a file that was replaced.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy_htmlplain.search.built_in import BuiltInEngine
from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.embedding import Model
from scrapy_htmlplain.search.engine import IndexingError, Outcome, Page, SearchFilter, Unavailable
from scrapy_htmlplain.search.sqlite import schema
from scrapy_htmlplain.search.sqlite.migration import migrate
from scrapy_htmlplain.search.sqlite.reader import SqliteReader
from scrapy_htmlplain.search.sqlite.writer import Writer

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

_LOCK_WAIT_SECONDS = 5


class SqliteEngine(BuiltInEngine):
    def __init__(self, config: IndexConfig, create: bool = False) -> None:
        super().__init__(config)
        schema.check_sqlite_version()
        self._path = Path(config.location).expanduser().absolute()
        self._db: sqlite3.Connection | None = None  # For writing.
        self._writer: Writer | None = None
        self._write_lock = threading.Lock()
        if not create:
            with self._snapshot():
                return
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        if not self._path.exists():
            self._model_to_record()  # A model that does not load should leave no file behind.
        with self._errors():
            self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._writing() as (db, writer):
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in schema.CONTENT:
                    db.execute(statement)
                migrate(db, writer, 1)
            version = schema.version_of(db, self._config.name)
            model = schema.model_of(db) if version > 1 else None
            added = None if model else self._model_to_record()
            # Leaving version 1 is slow, so it waits until there is something to write.
            if added or version > 1:
                migrate(db, writer, version)
            if added:
                schema.record_model(db, model := added)
        with self._errors():
            _start_write_ahead_log(db)
            if model:
                unembedded = f"""SELECT id FROM pages WHERE NOT EXISTS (
                    SELECT 1 FROM vectors WHERE number = pages.number << {schema.POSITION_BITS})"""
                self._start_embedding(model, [id for [id] in db.execute(unembedded)])

    def write(self, pages: Sequence[Page]) -> list[Outcome]:
        # Embedding is slow, so it is done before other writers are locked out.
        with self._snapshot() as (db, version):
            model = schema.model_of(db) if version > 1 else None
            vectors = (
                {page.id: self._vectors_of(page, db, model) for page in pages} if model else {}
            )
        with self._writing() as (db, writer):
            migrate(db, writer, schema.version_of(db, self._config.name))
            return writer.write(pages, vectors)

    def _vectors_of(self, page: Page, db: sqlite3.Connection, model: Model) -> list["Vector"]:
        stored = {}
        for [number] in db.execute("SELECT number FROM pages WHERE id = ?", (page.id,)):
            rows = db.execute(
                "SELECT text, vector FROM chunks JOIN vectors USING (number) "
                "WHERE number BETWEEN ? AND ?",
                schema.chunk_span(number),
            )
            stored = {text: schema.unpack_vector(blob) for text, blob in rows}
        return self._vectors(page, stored, model)

    def stored(self, ids: Sequence[str]) -> list[Page]:
        with self._snapshot() as (db, _):
            find = "SELECT number FROM pages WHERE id = ?"
            return [schema.whole_page(db, n) for id in ids for [n] in db.execute(find, (id,))]

    def urls(self, prefix: str = "") -> Iterator[str]:
        with self._snapshot() as (db, _):
            listing = "SELECT url FROM pages WHERE url BETWEEN ? AND ? ORDER BY number"
            return iter([url for [url] in db.execute(listing, schema.prefix_span(prefix))])

    def digests(self) -> list[tuple[str, str, bytes]]:
        with self._snapshot() as (db, _):
            return db.execute("SELECT id, url, digest FROM pages ORDER BY number").fetchall()

    def close(self) -> None:
        with self._write_lock:
            if self._db:
                # Leave one file, unless someone else has it open.
                with suppress(sqlite3.Error, IndexingError):
                    schema.version_of(self._db, self._config.name)
                    self._db.execute("PRAGMA busy_timeout = 0")
                    self._db.execute("PRAGMA journal_mode = DELETE")
                self._db.close()
                self._db = self._writer = None

    @contextmanager
    def _reading(self, scope: SearchFilter) -> Iterator[SqliteReader]:
        with self._snapshot() as (db, version):
            yield SqliteReader(db, scope, version)

    @contextmanager
    def _snapshot(self) -> Iterator[tuple[sqlite3.Connection, int]]:
        """The index as it is now, and its schema's version."""
        if not self._path.is_file():
            raise IndexingError(f"{self._config.name}: no such index")
        with self._errors(), closing(self._connect_to_read()) as db:
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("BEGIN")
            yield db, schema.version_of(db, self._config.name)

    def _connect_to_read(self) -> sqlite3.Connection:
        # "rw" creates nothing, settles for reading, and can recover from a writer that was killed.
        address = f"{self._path.as_uri()}?mode=rw"
        if _is_stranded(self._path):
            address += "&immutable=1"
        return sqlite3.connect(address, isolation_level=None, uri=True)

    @contextmanager
    def _writing(self) -> Iterator[tuple[sqlite3.Connection, Writer]]:
        with self._write_lock, self._errors():
            if not self._db:
                self._db = sqlite3.connect(
                    self._path,
                    timeout=_LOCK_WAIT_SECONDS,
                    isolation_level=None,
                    check_same_thread=False,
                )
                self._db.execute("PRAGMA page_size = 16384")  # Of a new file. Fewer system calls.
                self._db.execute("PRAGMA cache_size = -32000")
            writer, self._writer = self._writer or Writer(self._db), None
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield self._db, writer
            self._writer = writer  # Kept only after a commit.

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            kind = Unavailable if _is_busy(error) else IndexingError
            raise kind(f"{self._config.name}: {error}") from error


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _start_write_ahead_log(db: sqlite3.Connection) -> None:
    """With it, searches run during a crawl. For this statement SQLite waits for no other writer."""
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not _is_busy(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _is_stranded(path: Path) -> bool:
    """Whether the file wants a write-ahead log that is not there, and that we may not create."""
    if os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists():
        return False
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        try:
            db.execute("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            return error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY_DIR"))
    return False
