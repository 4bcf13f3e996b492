"""Brings a state folder of version 1, from release 0.2.0, into today's tables.

That version stored pickles. They are read without their classes, so no code that they name runs.
"""

import io
import os
import pickle
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Final

import orjson

from scrapy_htmlplain.datasets.formats.values import EncodedJson
from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.ledger.history import ALREADY_ADDED_TO, History
from scrapy_htmlplain.ledger.index import page_record, text_of
from scrapy_htmlplain.ledger.pages import Pages, Version
from scrapy_htmlplain.ledger.records import Row, to_record
from scrapy_htmlplain.ledger.row_identity import own_fields_signature, row_ids
from scrapy_htmlplain.ledger.sightings import Answer, Sighting
from scrapy_htmlplain.ledger.texts import Sketch
from scrapy_htmlplain.outputs import OUTPUTS
from scrapy_htmlplain.search.engine import Page
from scrapy_htmlplain.urls import page_key

_VALUE_TYPES: Final = {
    *(("datetime", name) for name in ("date", "datetime", "time", "timedelta", "timezone")),
    *(("builtins", name) for name in ("set", "frozenset", "bytearray")),
    *(("collections", "OrderedDict"), ("decimal", "Decimal"), ("uuid", "UUID")),
}
_GUARD_TABLES: Final = ("index_sites", "index_urls", "index_changes")
_WAITING, _TAKEN = 0, 1
_REDIRECTS: Final = "redirect elsewhere"


class _Remains(dict[Any, Any]):
    """What a pickle says of an object whose class is not loaded: its fields and its arguments."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __new__(cls, *arguments: Any) -> "_Remains":
        remains = super().__new__(cls)
        remains.arguments = arguments
        return remains

    def __init__(self, *_: Any) -> None:
        super().__init__()

    def __setstate__(self, state: Any) -> None:
        self.state = state
        for part in state if isinstance(state, tuple) else [state]:  # a pair, if it has slots
            self.update(part.get("_values", part) if isinstance(part, dict) else {})


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _VALUE_TYPES:
            return super().find_class(module, name)
        return type(name, (_Remains,), {"name": name})


def migrate(db: Database) -> None:
    """The caller's transaction makes it whole or absent."""
    current, safe_step = db.fact("pass", 1), db.fact("safe_step", 0)
    unsafe = f"state = {_TAKEN} OR step > {safe_step}"  # a killed run had not saved these
    undone = {key for [key] in db.run(f"SELECT key FROM urls WHERE {unsafe}")}
    reached = {key for [key] in db.run(f"SELECT key FROM urls WHERE state > {_TAKEN}")} - undone
    pages = Pages(db)
    query = "SELECT * FROM versions ORDER BY generation, rowid"
    for key, generation, *columns in db.run(query):
        if not (generation == current and key in undone):
            # The pages that answered 304 in this pass have no version of its own.
            pass_number = 1 if key in reached else 0
            _add_version(db, pages, page_key(key), generation == current, pass_number, columns)
    db.run("DROP TABLE versions")
    db.note("pass", 1)
    db.note("has_published", pages.has_any("NOT is_pending"))
    history = History(db)
    history.catch_up()
    db.note("settled", history.last)
    _keep_waiting_index_pages(db, pages)
    _migrate_walk(db, unsafe)
    if db.fact("was_outage"):  # what was fetched during it is worthless
        db.run("DELETE FROM urls")
        for page in list(pages.where("is_pending")):
            pages.delete(page.key, True)
    _note_files_added_to(db)
    db.run("DELETE FROM facts WHERE name IN ('safe_step', 'was_outage', 'publishing')")


def waiting_in_job(path: Path) -> Iterator[Sighting]:
    """An ordinary spider's JOBDIR may hold changes to the index that wait for its crawl's end."""
    with closing(sqlite3.connect(path)) as old:
        for page, sighting in _waiting_changes(old):
            seen = Sighting(page.id, page.url, Answer.PAGE, title=page.title, indexed=page)
            seen.text, seen.cause = text_of(page), sighting["fate"]
            if sighting["target"]:
                seen.answer = Answer.DIVERTED if sighting["is_temporary"] else Answer.MOVED
                seen.target = page_key(sighting["target"])
            elif sighting["fate"]:
                seen.answer = Answer.GONE
            yield seen


def _add_version(
    db: Database, pages: Pages, key: str, is_pending: bool, pass_number: int, columns: list[Any]
) -> None:
    url, site, _, etag, modified, original, digest, fate, signature, sketch, links, packed = columns
    target = original and page_key(original)
    version = Version(key, is_pending, url, site, cause=fate or "", pass_number=pass_number)
    if sketch is None:
        answer = Answer.MOVED if fate == _REDIRECTS else Answer.GONE
        pages.save(version._replace(answer=answer, target=target))
        return
    rows = [_row(stored) for stored in _unpacked(packed)] if packed else []
    validators = [value and value.decode("latin-1") for value in (etag, modified)]
    notes = dict(zip(("etag", "modified"), validators, strict=True))
    pages.save(
        version._replace(
            text_hash=Sketch.from_bytes(sketch).digest,
            sketch=db.put(sketch),
            has_rows=bool(rows),
            is_filtered=not rows,
            index_digest=b"?" if rows else None,  # whatever the index has of it stays
            notes=orjson.dumps({**notes, "original": target, "digest": digest}),
            links=db.put(orjson.dumps(_unpacked(links))),
        )
    )
    ours = {name: name for name in OUTPUTS}
    signatures = [signature + own_fields_signature(row, ours) for row in rows]
    ids = row_ids(key, url, rows, signatures)
    pages.add_rows(key, is_pending, zip(ids, signatures, map(to_record, rows), strict=True))


def _keep_waiting_index_pages(db: Database, pages: Pages) -> None:
    for page, sighting in _waiting_changes(db.connection):
        if page.chunks:
            number = db.put(page_record(page))
            pages.update(page.id, True, index_digest=page.digest(), index_page=number)
        elif not sighting["is_temporary"]:
            pages.update(page.id, True, index_digest=None)
    for table in _GUARD_TABLES:
        db.run(f"DROP TABLE IF EXISTS {table}")


def _waiting_changes(db: sqlite3.Connection) -> Iterator[tuple[Page, _Remains]]:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'index_changes'").fetchone():
        return
    for [stored] in db.execute("SELECT sighting FROM index_changes").fetchall():
        sighting = _Reader(io.BytesIO(stored)).load()
        yield Page(**sighting["page"]), sighting


def _migrate_walk(db: Database, unsafe: str) -> None:
    """Its keys were URLs, and its requests pickles. A request is now made anew from its link."""
    db.connection.create_function("page_key", 1, lambda url: url and page_key(url))
    db.run("ALTER TABLE urls ADD COLUMN prose")
    db.run(f"DELETE FROM urls WHERE ({unsafe}) AND request IS NULL")
    db.run(f"UPDATE urls SET state = {_WAITING}, cause = NULL WHERE {unsafe}")
    db.run(
        "UPDATE urls SET key = page_key(key), original = page_key(original), "
        "request = CASE WHEN request NOT NULL THEN '' END"
    )


def _note_files_added_to(db: Database) -> None:
    """A run may have been killed after it had added its rows to some of the files."""
    done = []
    for name, stamp in (db.fact("publishing") or {}).items():
        with suppress(OSError):
            status = Path(name).stat()
            if [status.st_ino, status.st_size] != stamp:
                done.append(os.path.realpath(name))
    db.note(ALREADY_ADDED_TO, done)


def _unpacked(packed: bytes) -> Any:
    return _Reader(io.BytesIO(zlib.decompress(packed))).load()


def _row(stored: Row) -> Row:
    return {name: _value(value) for name, value in stored.items()}


def _value(value: Any) -> Any:
    if isinstance(value, _Remains) and value.name == "EncodedJson":
        return EncodedJson(value.state[0])
    if isinstance(value, _Remains) and not value and value.arguments:  # an enum or a named tuple
        return _value(value.arguments[0] if len(value.arguments) == 1 else value.arguments)
    if isinstance(value, dict):
        return _row(value)
    return [_value(each) for each in value] if isinstance(value, list | tuple) else value
