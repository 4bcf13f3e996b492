"""What an engine of one's own is given, and how little it needs."""

import sqlite3
from dataclasses import replace
from uuid import UUID

import pytest
from support.indexes import page

from scrapy_htmlplain.search import Engine, IndexConfig, IndexingError, Outcome, open_index


class WriteOnly(Engine):
    written = []

    def write(self, pages):
        WriteOnly.written = list(pages)
        return [Outcome.WRITTEN] * len(pages)


def test_an_engine_needs_only_write():
    with IndexConfig("anywhere", WriteOnly).open(create=True) as engine:
        assert engine.write([page("a", "one")]) == [Outcome.WRITTEN]
        assert engine.digests() is None
        assert list(engine.lacks(["1"])) == []
        with pytest.raises(IndexingError, match="WriteOnly cannot be searched"):
            engine.find("one")


def test_a_chunk_id_changes_with_anything_that_is_stored_with_the_chunk():
    first = page("a", "one", "two", title="T", headings=["H"], language="en")
    one, two = first.chunk_ids()
    assert str(UUID(one)) == one
    for change in {"title": "U"}, {"language": "de"}, {"url": first.url + "?"}, {"id": "1"}:
        assert {one, two}.isdisjoint(replace(first, **change).chunk_ids())
    for change in {"text": "new"}, {"headings": []}, {"url": None}:
        edited = replace(first, chunks=[first.chunks[0] | change, first.chunks[1]]).chunk_ids()
        assert (edited[0] != one, edited[1]) == (True, two)
    assert len(set(replace(first, chunks=first.chunks * 2).chunk_ids())) == 4
    assert replace(first, held_ids={one}, stale_ids={"x"}).digest() == first.digest()
    assert one == "5750ec83-126d-508c-9176-32ab25c26d47"  # Stores depend on this value.


def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.26.0")
    with pytest.raises(IndexingError, match=r"needs SQLite 3\.31 or later.* has SQLite 3\.26\.0"):
        open_index("site.db", create=True)
