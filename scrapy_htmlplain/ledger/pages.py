"""The store of pages: each one's published version, and the pending one that a pass has found."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import starmap
from typing import Any, Final, NamedTuple

import orjson

from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.ledger.sightings import Answer
from scrapy_htmlplain.ledger.texts import Sketch


class Basis(IntEnum):
    """Where a published version came from, and so which text of the page is compared with it."""

    OWN = 0  # an earlier pass; the main text
    DATASET = 1  # the file that would be replaced; the text in its rows
    INDEX = 2  # the text of its chunks


class Version(NamedTuple):
    """A row of the table `pages`. Sketches, index pages and links are numbers of blobs."""

    key: str
    is_pending: bool
    url: str
    site: str | None = None
    answer: int = Answer.PAGE
    cause: str = ""
    target: str | None = None
    referrer: str | None = None
    pass_number: int = 0  # the last pass that came to it
    basis: int = Basis.OWN
    text_hash: int | None = None
    sketch: int | None = None
    compared: int | None = None  # the sketch on the published version's basis, if that differs
    has_rows: bool = False
    is_written: bool = False  # its rows went straight to the datasets
    is_filtered: bool = False
    is_judged: bool = True
    index_digest: bytes | None = None
    index_page: int | None = None
    notes: bytes | None = None
    links: int | None = None
    is_reusable: bool = True  # false if the page must be fetched whole the next time
    unavailable_since: float | None = None

    @property
    def is_delivered(self) -> bool:
        """Whether a destination has something of it. A hub that gives no item does not."""
        return bool(self.has_rows or self.index_digest)


_WIDTH: Final = len(Version._fields)
_INSERT: Final = f"REPLACE INTO pages VALUES ({', '.join('?' * _WIDTH)})"
_SELECT: Final = "SELECT * FROM pages"


class Pages:
    def __init__(self, db: Database) -> None:
        self._db, self._run = db, db.run

    def has_any(self, condition: str = "TRUE", *values: object) -> bool:
        return bool(self._run(f"SELECT 1 FROM pages WHERE {condition} LIMIT 1", values).fetchone())

    def get(self, key: str | None, is_pending: bool) -> Version | None:
        row = self._run(f"{_SELECT} WHERE key = ? AND is_pending = ?", (key, is_pending)).fetchone()
        return Version(*row) if row else None

    def latest(self, key: str | None) -> Version | None:
        """The page as it was last seen whole; None if it has since been found gone."""
        pending = self.get(key, True)
        if pending is None or pending.answer in (Answer.SAME, Answer.REFUSED, Answer.FAILED):
            return self.get(key, False)
        return pending if pending.answer == Answer.PAGE else None

    def where(self, condition: str, *values: object) -> Iterator[Version]:
        return starmap(Version, self._run(f"{_SELECT} WHERE {condition} ORDER BY rowid", values))

    def pairs(self) -> Iterator[tuple[Version, Version | None]]:
        """Each published version, with the pending one."""
        for row in self._run(
            "SELECT old.*, new.* FROM pages AS old LEFT JOIN pages AS new "
            "ON new.key = old.key AND new.is_pending = 1 WHERE NOT old.is_pending"
        ):
            yield Version(*row[:_WIDTH]), Version(*row[_WIDTH:]) if row[_WIDTH] else None

    def new_ones(self) -> Iterator[Version]:
        """The pending versions of pages that have no published one."""
        return self.where("is_pending AND key NOT IN (SELECT key FROM pages WHERE NOT is_pending)")

    def save(self, version: Version) -> None:
        self._run(_INSERT, version)

    def update(self, key: str, is_pending: bool, **values: object) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        query = f"UPDATE pages SET {columns} WHERE key = ? AND is_pending = ?"
        self._run(query, (*values.values(), key, is_pending))

    def delete(self, key: str, is_pending: bool) -> None:
        self._run("DELETE FROM pages WHERE key = ? AND is_pending = ?", (key, is_pending))
        self.delete_rows(key, is_pending)

    def publish(self, key: str) -> None:
        """The pending version takes the place of the published one."""
        self.delete(key, False)
        self._run("UPDATE pages SET is_pending = 0, compared = NULL WHERE key = ?", (key,))
        self._run("UPDATE rows SET is_pending = 0 WHERE page = ?", (key,))

    def add_rows(self, key: str, is_pending: bool, rows: Iterable[tuple[str, str, bytes]]) -> None:
        """Each row is an id, a signature and a record."""
        for id, signature, record in rows:
            values = (key, is_pending, id, signature, self._db.put(record))
            self._run("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", values)

    def delete_rows(self, key: str, is_pending: bool) -> None:
        self._run("DELETE FROM rows WHERE page = ? AND is_pending = ?", (key, is_pending))

    def stored_rows(self, key: str, is_pending: bool = False) -> list[tuple[str, str]]:
        """The id and the signature of each of the page's rows that the store has."""
        query = "SELECT id, signature FROM rows WHERE page = ? AND is_pending = ?"
        return self._run(query, (key, is_pending)).fetchall()

    def pending_row_ids(self) -> set[str]:
        return {id for [id] in self._run("SELECT id FROM rows WHERE is_pending")}

    def records(self, is_pending: bool = False) -> Iterator[bytes]:
        query = "SELECT record FROM rows WHERE is_pending = ? ORDER BY rowid"
        return map(self._db.get, [record for [record] in self._run(query, (is_pending,))])

    def sketch(self, version: Version) -> Sketch | None:
        number = version.compared or version.sketch
        return Sketch.from_bytes(self._db.get(number)) if number else None

    def save_sketch(self, key: str, sketch: Sketch) -> None:
        """Of the published version."""
        self.update(key, False, sketch=self._db.put(sketch.to_bytes()))

    def notes(self, version: Version) -> dict[str, Any]:
        return orjson.loads(version.notes) if version.notes else {}

    def links(self, version: Version) -> list[str]:
        return orjson.loads(self._db.get(version.links)) if version.links else []
