"""The published rows' changes, numbered in order, and how far each destination has got in them.

A change stays owed until its destination's number has passed it, so delivery can be repeated.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

from scrapy_htmlplain.ledger.database import Database

ADDED, CHANGED, REMOVED = KINDS = "added", "changed", "removed"
#: A fact: the files that have the rows which are about to be published, as a migration found.
ALREADY_ADDED_TO: Final = "already added to"
_RECEIPT: Final = "ended-well"
_SIZES_REMEMBERED: Final = 400  # a backup from over a year of nights ago is not recognised


class RowChange(NamedTuple):
    kind: str
    record: bytes
    id: str
    number: int
    since: int


class History:
    def __init__(self, db: Database) -> None:
        self._db, self._run = db, db.run
        self.last: int = db.fact("last_change", 0)
        #: The last change of the last run that ended well.
        self.settled: int = db.fact("settled", 0)
        if db.folder:
            with suppress(OSError, ValueError):
                self.settled = min(int((db.folder / _RECEIPT).read_text()), self.last)
                db.note("settled", self.settled)

    def catch_up(self) -> None:
        """Number what differs between the published rows and the history."""
        # Two pages may give rows of one id.
        self._run(
            "CREATE TEMP TABLE published AS SELECT signature, record, rowid AS place, "
            "id || ' ' || row_number() OVER (PARTITION BY id ORDER BY page, rowid) AS id "
            "FROM rows WHERE NOT is_pending"
        )
        # Removals come first, or one could undo the row that takes its place in a user's table.
        gone = "SELECT id FROM history WHERE signature NOT NULL EXCEPT SELECT id FROM published"
        for [id] in self._run(gone).fetchall():
            self.last += 1
            query = "UPDATE history SET signature = NULL, changed = ? WHERE id = ?"
            self._run(query, (self.last, id))
        for id, signature, record, old_signature, added, changed in self._run(
            "SELECT id, new.signature, new.record, old.signature, added, changed "
            "FROM published AS new LEFT JOIN history AS old USING (id) "
            "WHERE new.record IS NOT old.record ORDER BY place"
        ).fetchall():
            if signature != old_signature:
                changed = self.last = self.last + 1
                added = added if old_signature else changed
            values = (id, signature, added, changed, record)
            self._run("REPLACE INTO history VALUES (?, ?, ?, ?, ?)", values)
        self._run("DROP TABLE published")
        self._db.note("last_change", self.last)

    def changes(self, since: int) -> Iterator[RowChange]:
        query = "SELECT *, ? FROM history WHERE changed > ? ORDER BY changed"
        return self._read(self._run(query, (since, since)).fetchall())

    def counts(self) -> dict[str, int]:
        """The changes since the last run that ended well."""
        query = "SELECT signature, added FROM history WHERE changed > ?"
        kinds = [
            _kind(now, added, self.settled) for now, added in self._run(query, (self.settled,))
        ]
        return {kind: kinds.count(kind) for kind in KINDS}

    def owed_to(self, pipeline: str) -> Iterator[RowChange]:
        """What it failed on before, and then all that it has not been given."""
        since = self._db.fact(f"told {pipeline}", 0)
        rows = self._run(
            "SELECT history.*, coalesce(since, :since) FROM history LEFT JOIN untold "
            "ON pipeline = :name AND untold.id = history.id WHERE since NOT NULL "
            "OR (changed > :since AND (signature NOT NULL OR :since)) ORDER BY changed",
            {"since": since, "name": pipeline},
        )
        return self._read(rows.fetchall())

    def note_told(self, pipeline: str, change: RowChange, has_failed: bool) -> None:
        if has_failed:
            self._run("REPLACE INTO untold VALUES (?, ?, ?)", (pipeline, change.id, change.since))
        else:
            self._run("DELETE FROM untold WHERE pipeline = ? AND id = ?", (pipeline, change.id))
        name = f"told {pipeline}"
        self._db.note(name, max(self._db.fact(name, 0), change.number))
        self._db.commit()

    def to_add(self, path: Path, since_if_new: int) -> Iterator[bytes]:
        """The records that a file which is added to lacks.

        Its size tells how far it has got. So it is noticed if it was deleted, if it was restored
        from a backup, or if a run was killed just as it was being replaced.
        """
        size = path.stat().st_size if path.is_file() else 0
        sizes: list[tuple[int, int]] = self._db.fact(_sizes_name(path), [])
        since = dict(sizes).get(size)
        if not sizes and os.path.realpath(path) in self._db.fact(ALREADY_ADDED_TO, []):
            since = self.last
        if since is None:
            since = (self.settled if size else 0) if sizes else since_if_new
            self._note_size(path, size, since)
        return (change.record for change in self.changes(since) if change.kind != REMOVED)

    def note_adding(self, path: Path, new_size: int) -> None:
        """Call this before the draft of that size takes the file's place."""
        self._note_size(path, new_size, self.last)
        self._db.commit(is_durable=True)

    def prepare_receipt(self, pipelines: Iterable[str]) -> "Receipt | None":
        """Forget the removals that everyone has been told of, and get ready to end well."""
        if not self._db.folder:
            return None
        told = [self._db.fact(f"told {name}", 0) for name in pipelines]
        self._run(
            "DELETE FROM history WHERE signature IS NULL AND changed <= ? "
            "AND id NOT IN (SELECT id FROM untold)",
            (min([self.settled, *told]),),
        )
        self._db.commit()
        receipt = Receipt(self._db.folder / f"{_RECEIPT}.draft", self._db.folder / _RECEIPT)
        # A rename onto an old file would wait for the disk. The last commit has what that said.
        receipt.path.unlink(missing_ok=True)
        receipt.draft.write_text(str(self.last))
        return receipt

    def _note_size(self, path: Path, size: int, number: int) -> None:
        sizes = [*self._db.fact(_sizes_name(path), []), [size, number]]
        self._db.note(_sizes_name(path), sizes[-_SIZES_REMEMBERED:])

    def _read(self, rows: list[tuple[str, str, int, int, int, int]]) -> Iterator[RowChange]:
        for id, signature, added, changed, record, since in rows:
            kind = _kind(signature, added, since)
            yield RowChange(kind, self._db.get(record), id, changed, since)


class Receipt(NamedTuple):
    """Says that the changes file has reached its reader, who goes by the run's exit status."""

    draft: Path
    path: Path

    def sign(self) -> None:
        """One rename, so that it can be the last thing that a process does."""
        with suppress(OSError):  # the changes are then listed once more
            self.draft.replace(self.path)


def _kind(signature: str | None, added: int, since: int) -> str:
    return REMOVED if signature is None else ADDED if added > since else CHANGED


def _sizes_name(path: Path) -> str:
    return f"sizes of {os.path.realpath(path)}"
