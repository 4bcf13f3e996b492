"""The embedded engine: one SQLite file with an FTS5 index. Each batch is one transaction."""

import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson

from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.engine import (
    Chunk,
    Engine,
    Hit,
    IndexingError,
    Outcome,
    Page,
    Unavailable,
)
from scrapy_htmlplain.search.fields import Fields, fields_of
from scrapy_htmlplain.search.snippets import hit_for, without_twins
from scrapy_htmlplain.search.words import fold, terms, words

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"htpl")

# A chunk's number is its page's number followed by its position, so ranking needs no join.
_POSITION_BITS = 24
_COLUMNS = ", ".join(Fields._fields)
_WEIGHTS = "4, 5, 8, 2, 0.5"
_SCHEMA = (
    """CREATE TABLE pages (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE, url TEXT NOT NULL, title TEXT, digest BLOB NOT NULL)""",
    f"""CREATE TABLE chunks (
        number INTEGER PRIMARY KEY, url TEXT, headings TEXT NOT NULL, text TEXT NOT NULL,
        page INTEGER AS (number >> {_POSITION_BITS}))""",
    f"CREATE VIRTUAL TABLE words USING fts5({_COLUMNS}, content='', tokenize=ascii)",
    # Merging eight segments at a time, not four, indexes a fifth faster.
    "INSERT INTO words (words, rank) VALUES ('automerge', 8)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)
_PAGES_MATCHING = f"SELECT rowid >> {_POSITION_BITS} FROM words(?)"
# "LIMIT -1" keeps the subquery apart, since bm25() cannot be called inside an aggregate.
_BEST_CHUNKS = f"""
    SELECT number, max(score) AS best FROM (
        SELECT rowid AS number, -bm25(words, {_WEIGHTS}) AS score
        FROM words(?) {{where}} LIMIT -1)
    GROUP BY number >> {_POSITION_BITS} ORDER BY best DESC, number LIMIT ?"""


class SqliteEngine(Engine):
    def __init__(self, config: IndexConfig, create: bool = False) -> None:
        self._path = Path(config.location).expanduser()
        self._writing = create
        if not create and not self._path.is_file():
            raise IndexingError(f"{self._path}: no such index")
        with self._errors():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise

    def _prepare(self) -> None:
        with self._transaction("IMMEDIATE" if self._writing else "DEFERRED"):
            if self._writing and not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    self._db.execute(statement)
            [application] = self._db.execute("PRAGMA application_id").fetchone()
            [version] = self._db.execute("PRAGMA user_version").fetchone()
        if application != _APPLICATION_ID:
            raise IndexingError(f"{self._path} is not an htmlplain index")
        if version > SCHEMA_VERSION:
            raise IndexingError(
                f"{self._path} has schema version {version}: upgrade scrapy-htmlplain"
            )
        if self._writing:
            # With a write-ahead log, searches run during a crawl.
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA cache_size = -32000")

    def write(self, pages: Sequence[Page]) -> list[Outcome]:
        with self._errors(), self._transaction("IMMEDIATE"):
            outcomes, outdated, fresh = [], [], []
            for page in pages:
                digest = page.digest()
                stored = self._db.execute(
                    "SELECT number, title, digest FROM pages WHERE id = ?", (page.id,)
                ).fetchone()
                if stored and stored[2] == digest:
                    outcomes.append(Outcome.UNCHANGED)
                    continue
                if stored:
                    outdated.append(stored[:2])
                if page.chunks:
                    fresh.append((page, digest))
                    outcomes.append(Outcome.WRITTEN)
                else:
                    outcomes.append(Outcome.REMOVED if stored else Outcome.ABSENT)
            # FTS5 starts a new segment whenever row numbers go down, so they only go up.
            for number, title in sorted(outdated):
                self._delete(number, title)
            self._insert(fresh)
            return outcomes

    def _delete(self, page: int, title: str | None) -> None:
        span = (page << _POSITION_BITS, ((page + 1) << _POSITION_BITS) - 1)
        rows = self._db.execute(
            "SELECT number, url, headings, text FROM chunks WHERE number BETWEEN ? AND ?", span
        )
        self._db.executemany(
            f"INSERT INTO words (words, rowid, {_COLUMNS}) VALUES ('delete', ?, ?, ?, ?, ?, ?)",
            [(number, *_searchable(title, _chunk(*row))) for number, *row in rows],
        )
        self._db.execute("DELETE FROM chunks WHERE number BETWEEN ? AND ?", span)
        self._db.execute("DELETE FROM pages WHERE number = ?", (page,))

    def _insert(self, fresh: Sequence[tuple[Page, bytes]]) -> None:
        stored, searchable = [], []
        for page, digest in fresh:
            row = self._db.execute(
                "INSERT INTO pages (id, url, title, digest) VALUES (?, ?, ?, ?)",
                (page.id, page.url, page.title, digest),
            )
            for number, chunk in enumerate(page.chunks, (row.lastrowid or 0) << _POSITION_BITS):
                headings = orjson.dumps(chunk["headings"]).decode()
                stored.append((number, chunk["url"], headings, chunk["text"]))
                searchable.append((number, *_searchable(page.title, chunk)))
        self._db.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?)", stored)
        self._db.executemany(
            f"INSERT INTO words (rowid, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", searchable
        )

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        wanted = terms(query)
        if not wanted:
            return []
        phrases = ['"' + " ".join(words(term)) + '"' for term in wanted]
        count = min(2 * limit, sys.maxsize)
        with self._errors(), self._transaction("DEFERRED"):
            best = self._db.execute(
                _BEST_CHUNKS.format(where=""), (" AND ".join(phrases), count)
            ).fetchall()
            if len(best) < count and len(phrases) > 1:
                found = {number >> _POSITION_BITS for number, _ in best}
                spread = self._spread_over_page(phrases, count)
                best += [row for row in spread if row[0] >> _POSITION_BITS not in found]
            return without_twins((self._hit(n, wanted, score) for n, score in best), limit)

    def _spread_over_page(self, phrases: Sequence[str], limit: int) -> list[tuple[int, float]]:
        """The best chunks of pages that have every phrase, in whichever sections."""
        pages = " INTERSECT ".join([_PAGES_MATCHING] * len(phrases))
        ranking = _BEST_CHUNKS.format(where=f"WHERE rowid >> {_POSITION_BITS} IN ({pages})")
        return self._db.execute(ranking, (" OR ".join(phrases), *phrases, limit)).fetchall()

    def _hit(self, number: int, wanted: Sequence[str], score: float) -> Hit:
        page_url, title, *row = self._db.execute(
            """SELECT pages.url, title, chunks.url, headings, text
            FROM chunks JOIN pages ON pages.number = page WHERE chunks.number = ?""",
            (number,),
        ).fetchone()
        return hit_for(page_url, title, _chunk(*row), wanted, score)

    def urls(self, prefix: str = "") -> Iterator[str]:
        with self._errors():
            for [url] in self._db.execute("SELECT url FROM pages WHERE instr(url, ?)", (prefix,)):
                if url.startswith(prefix):
                    yield url

    def stored(self, ids: Sequence[str]) -> list[Page]:
        pages = []
        with self._errors(), self._transaction("DEFERRED"):
            for id in ids:
                find = "SELECT number, url, title FROM pages WHERE id = ?"
                for number, url, title in self._db.execute(find, (id,)).fetchall():
                    rows = self._db.execute(
                        "SELECT url, headings, text FROM chunks WHERE number BETWEEN ? AND ?",
                        (number << _POSITION_BITS, ((number + 1) << _POSITION_BITS) - 1),
                    )
                    pages.append(Page(id, url, title, [_chunk(*row) for row in rows]))
        return pages

    def close(self) -> None:
        if self._writing:
            # Leave one file that opens from read-only storage, unless someone else has it open.
            with suppress(sqlite3.OperationalError):
                self._db.execute("PRAGMA busy_timeout = 0")
                self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        self._db.execute(f"BEGIN {mode}")
        with self._db:
            yield

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            raise (Unavailable if busy else IndexingError)(f"{self._path}: {error}") from error


def _chunk(url: str | None, headings: str, text: str) -> Chunk:
    return {"text": text, "headings": orjson.loads(headings), "url": url}


def _searchable(title: str | None, chunk: Chunk) -> Iterator[str]:
    return map(fold, fields_of(title, chunk))
