"""Delivery to a search index: what it holds, and the writes that it is owed."""

import logging
import shlex
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from hashlib import sha256
from typing import Final

import orjson

from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.ledger.pages import Basis
from scrapy_htmlplain.ledger.texts import Sketch
from scrapy_htmlplain.search.engine import Engine, IndexingError, Page
from scrapy_htmlplain.search.writer import BatchWriter
from scrapy_htmlplain.urls import page_key

logger = logging.getLogger(__name__)

_UNKNOWN: Final = b"?"  # in place of a digest: the index may hold any version of the page
_PAGES_AT_ONCE: Final = 100
_STORED: Final = ("id", "url", "title", "chunks", "language")


def page_record(page: Page) -> bytes:
    return orjson.dumps({name: getattr(page, name) for name in _STORED})


def text_of(page: Page) -> str:
    return "\n".join(chunk["text"] for chunk in page.chunks)


class IndexDelivery:
    def __init__(self, db: Database, writer: BatchWriter) -> None:
        self._db, self._run, self.writer = db, db.run, writer
        self._stores_chunks = writer.stores_chunks
        self._outbox: list[Page] = []
        self._written: deque[Page] = deque()
        writer.on_written = self._written.extend  # called on the writer's thread
        self._is_listed = False

    def take_stock(self) -> None:
        """Learn what the index holds. Its pages that the ledger lacks become known pages."""
        config = self.writer.config
        identity = sha256(f"{config.name} {config.embed}".encode()).hexdigest()
        if self._db.fact("index", identity) != identity:
            self._run("UPDATE index_pages SET digest = NULL, held_chunks = NULL")
        self._db.note("index", identity)
        if self._db.folder and not self._stores_chunks:
            for page in self.writer.replay.pages():  # so that none is replayed over a later crawl
                self.writer.add(page)
                while batch := self.writer.backlog():
                    batch.result()
            self.writer.drain().result()
            self._written.clear()
        if (listing := self.writer.read(_listing).result()) is not None:
            self._is_listed = True
            self._run("UPDATE index_pages SET digest = NULL")
            self._db.connection.executemany(
                "INSERT INTO index_pages (id, url, digest) VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET digest = excluded.digest",
                listing,
            )
        elif self._stores_chunks:
            self._find_lost_chunks()
        self._run(
            "INSERT OR IGNORE INTO pages (key, is_pending, url, answer, pass_number, basis) "
            f"SELECT id, 0, url, 0, 0, {Basis.INDEX} FROM index_pages WHERE digest NOT NULL "
            "AND NOT is_unwanted AND id NOT IN (SELECT key FROM pages WHERE is_pending)"
        )
        self._run(
            "UPDATE pages SET index_digest = (SELECT digest FROM index_pages "
            "WHERE id = key AND NOT is_unwanted) WHERE NOT is_pending AND index_page IS NULL"
        )

    def sketches(self, keys: Sequence[str]) -> Iterator[tuple[str, Sketch]]:
        """The texts that the index has for these pages, as far as it can be read."""
        for start in range(0, len(keys), _PAGES_AT_ONCE):
            ids = keys[start : start + _PAGES_AT_ONCE]
            try:
                pages = self.writer.read(lambda engine, ids=ids: list(engine.stored(ids))).result()  # type: ignore[misc]
            except IndexingError as error:
                logger.warning("Cannot read the index's pages: %s", error)
                return
            for page in pages:
                yield page.id, Sketch.of(page.url, page.title, text_of(page))

    def want(self, key: str, url: str, is_wanted: bool) -> None:
        # An engine that cannot be listed may hold any page from before this ledger.
        may_have_it = not (is_wanted or self._is_listed or self._stores_chunks)
        self._run(
            "INSERT INTO index_pages (id, url, digest, is_unwanted) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET is_unwanted = excluded.is_unwanted",
            (key, url, _UNKNOWN if may_have_it else None, not is_wanted),
        )

    def send(self, page: Page) -> None:
        """Queue a write, which `flush` hands to the engine."""
        self._note_written()
        self._run("INSERT OR IGNORE INTO index_pages (id, url) VALUES (?, ?)", (page.id, page.url))
        chunks: tuple[str | None, str | None] = None, None
        if self._stores_chunks:
            query = "SELECT held_chunks, tried_chunks FROM index_pages WHERE id = ?"
            held, tried = map(_ids, self._run(query, (page.id,)).fetchone())
            wanted = set(page.chunk_ids())
            page = replace(page, held_ids=held & wanted, stale_ids=tried - wanted)
            chunks = _packed(held & wanted), _packed(tried | wanted)
        self._run(
            "UPDATE index_pages SET digest = ?, is_unwanted = ?, held_chunks = ?, tried_chunks = ? "
            "WHERE id = ?",
            (_UNKNOWN, not page.chunks, *chunks, page.id),
        )
        self._outbox.append(page)

    def flush(self) -> None:
        if self._outbox and self._stores_chunks:
            self._db.commit()  # or a killed write would leave chunks that no one knows of
        for page in self._outbox:
            self.writer.add(page)
        self._outbox.clear()

    def deliver(self) -> Iterator[Future[None]]:
        """Write what differs from the published state. Wait for each future that this gives."""
        self.flush()
        yield self.writer.drain()
        self._note_written()
        removals = "SELECT id, url, NULL FROM index_pages WHERE is_unwanted AND digest NOT NULL"
        writes = (
            "SELECT key, pages.url, index_page FROM pages LEFT JOIN index_pages ON id = key "
            "WHERE NOT is_pending AND index_page NOT NULL AND digest IS NOT index_digest"
        )
        for id, url, number in self._run(f"{writes} UNION ALL {removals}").fetchall():
            if id not in self.writer.failed_ids or not number:
                self.send(Page(**orjson.loads(self._db.get(number))) if number else Page(id, url))
                self.flush()
            while batch := self.writer.backlog():
                yield batch
        yield self.writer.drain()
        self._note_written()

    def problems(self) -> list[str]:
        """Why the run has failed, once the writer is closed."""
        counts = self.writer.counts
        lost = [f"{counts['lost']} page(s) were neither indexed nor saved"] * bool(counts["lost"])
        return [self.describe_replay()] * bool(counts["failed"]) + lost

    def describe_replay(self) -> str:
        replay = self.writer.replay
        command = shlex.join(["htmlplain", "replay", self.writer.config.name, str(replay.path)])
        saved = f"{len(replay)} page(s) could not be indexed and are saved"
        return f"{saved}. To index them, run: {command}"

    def _note_written(self) -> None:
        while self._written:
            page = self._written.popleft()
            ids = _packed(set(page.chunk_ids())) if self._stores_chunks else None
            self._run(
                "UPDATE index_pages SET digest = ?, held_chunks = ?, tried_chunks = ? WHERE id = ?",
                (page.digest() if page.chunks else None, ids, ids, page.id),
            )

    def _find_lost_chunks(self) -> None:
        """Notice a store that was emptied, or restored from a backup."""
        query = "SELECT id, held_chunks FROM index_pages WHERE held_chunks NOT NULL"
        for_check = self._run(query).fetchall()
        for start in range(0, len(for_check), _PAGES_AT_ONCE):
            held = {id: _ids(ids) for id, ids in for_check[start : start + _PAGES_AT_ONCE]}
            asked = [chunk for ids in held.values() for chunk in ids]
            lost = self.writer.read(lambda engine, ids=asked: set(engine.lacks(ids))).result()  # type: ignore[misc]
            for id, ids in held.items():
                if ids & lost:
                    query = "UPDATE index_pages SET digest = ?, held_chunks = ? WHERE id = ?"
                    self._run(query, (_UNKNOWN, _packed(ids - lost), id))


def _listing(engine: Engine) -> list[tuple[str, str, bytes]] | None:
    """None if the engine cannot say what it holds."""
    if (digests := engine.digests()) is not None:
        return list(digests)
    return [(page_key(url), url, _UNKNOWN) for url in engine.urls()] or None


def _ids(stored: str | None) -> set[str]:
    return set(stored.split()) if stored else set()


def _packed(ids: set[str]) -> str:
    return " ".join(ids)
