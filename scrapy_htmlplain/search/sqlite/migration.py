"""Brings an index file of an earlier version up to date, within the caller's transaction."""

import sqlite3
from typing import Final

from scrapy_htmlplain.search.sqlite import schema
from scrapy_htmlplain.search.sqlite.writer import Writer

_TO_VERSION_2: Final = (
    "DROP TABLE IF EXISTS words",
    "ALTER TABLE pages ADD COLUMN language TEXT",
    "ALTER TABLE pages ADD COLUMN stems_checksum INTEGER",
    "CREATE INDEX pages_by_url ON pages (url)",
    f"CREATE VIRTUAL TABLE stems USING fts5({schema.COLUMNS}, content='', tokenize=ascii)",
    # One segment for each batch, and few merges of them, pay for much of the stemming.
    "INSERT INTO stems (stems, rank) VALUES ('hashsize', 16000000), ('automerge', 16)",
    "INSERT INTO stems (stems, rank) VALUES ('crisismerge', 32)",
    # It mends typos, and finds a word under whatever stem an earlier stemmer gave it.
    """CREATE TABLE vocabulary (
        word TEXT, stemmer TEXT, stem TEXT, PRIMARY KEY (word, stemmer, stem)) WITHOUT ROWID""",
    "CREATE TABLE stemmers (name TEXT PRIMARY KEY, chunks INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    "CREATE TABLE model (name TEXT NOT NULL, probe TEXT NOT NULL)",
)
_TO_VERSION_3: Final = (
    """CREATE TABLE names (
        name TEXT, distance INTEGER, page INTEGER, PRIMARY KEY (name, distance, page)
    ) WITHOUT ROWID""",
    "ALTER TABLE model ADD COLUMN choices TEXT",
    "PRAGMA user_version = 3",
)


def migrate(db: sqlite3.Connection, writer: Writer, version: int) -> None:
    """Version 1 has no stems and no languages, and version 2 no names and no choices."""
    if version >= schema.VERSION:
        return
    for statement in (*(_TO_VERSION_2 if version < 2 else ()), *_TO_VERSION_3):
        db.execute(statement)
    for number, title in db.execute("SELECT number, title FROM pages").fetchall():
        writer.store_names(number, title)
        if version < 2:
            language = schema.whole_page(db, number).guess_language()
            db.execute("UPDATE pages SET language = ? WHERE number = ?", (language, number))
    if version < 2:
        writer.rebuild()
