"""Each page as it was last published, and as the crawl has found it since.

Both are kept until the datasets are in place, so a bad night can be taken back.
"""

import pickle
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Final, NamedTuple

from scrapy_htmlplain.datasets.formats.values import EncodedJson, json_bytes
from scrapy_htmlplain.filters.outages import Change, SiteSize, Sketch, site_of
from scrapy_htmlplain.outputs import content_hash, is_xexp
from scrapy_htmlplain.spider.visits import FETCHED, Kind, Link, State, Visit

Row = dict[str, Any]

_SCHEMA: Final = """
CREATE TABLE IF NOT EXISTS versions (
    key, generation, url, site, root, etag, modified, original, digest,
    fate,  -- why it has no rows
    signature,  -- of what counts as a change; NULL if it has no rows
    sketch, links, rows,
    UNIQUE (key, generation)
);
"""
# Joins each version of this generation, `new`, to the published one, `old`.
_PAIRS: Final = (
    "FROM versions AS new LEFT JOIN versions AS old ON old.key = new.key AND old.generation < :now "
    "WHERE new.generation = :now"
)
_LATEST: Final = (
    "NOT EXISTS (SELECT 1 FROM versions AS later "
    "WHERE later.key = versions.key AND later.generation > versions.generation)"
)
_FATES: Final = {
    State.PAGE: "are dropped by the filter",
    State.SEEMS_A_COPY: "copy another page",
    State.COPY: "copy another page",
    State.MOVED: "redirect elsewhere",
    State.NO_PAGE: "are no longer pages that may be fetched",
    State.DEAD: "answer 404 or 410",
}
_FASTEST: Final = 1


class Stored(NamedTuple):
    original: str | None
    digest: str | None
    links: list[str]


class Versions:
    def __init__(self, connection: sqlite3.Connection, generation: int) -> None:
        connection.executescript(_SCHEMA)
        self._run = connection.execute
        self.generation = generation  # the one that is not yet published

    def __bool__(self) -> bool:
        return self._run("SELECT 1 FROM versions LIMIT 1").fetchone() is not None

    def __contains__(self, key: str) -> bool:
        """Whether it was a page when last seen."""
        return bool(self._latest(key, "sketch IS NOT NULL") == (1,))

    def save(self, key: str, visit: Visit) -> None:
        """Record a page, or that it is gone. After a failure, what is stored still holds."""
        link, is_page = visit.link, visit.state in FETCHED
        if visit.is_unchanged or visit.state not in _FATES or not (is_page or key in self):
            return
        values = (
            *(key, self.generation, link.url, link.site, link.root, visit.etag, visit.modified),
            *(visit.original, visit.digest, None if visit.rows else _FATES[visit.state]),
            _signature(visit) if visit.rows else None,
            Sketch.of(link.url, visit.title, visit.text).to_bytes() if is_page else None,
            _packed(visit.links) if is_page else None,
            _packed([_storable(row) for row in visit.rows]) if visit.rows else None,
        )
        self._run(f"REPLACE INTO versions VALUES ({', '.join('?' * len(values))})", values)

    def validators(self, key: str) -> tuple[bytes | None, bytes | None]:
        """The stored ETag and Last-Modified."""
        return self._latest(key, "etag, modified") or (None, None)

    def stored(self, key: str) -> Stored | None:
        row = self._latest(key, "original, digest, links")
        return Stored(row[0], row[1], _unpacked(row[2])) if row and row[2] else None

    def unreached(self, depth: int) -> list[Link]:
        """Stored pages that this pass has not come to."""
        rows = self._run(
            "SELECT url, site, root FROM versions WHERE key NOT IN (SELECT key FROM urls) "
            f"AND {_LATEST} AND sketch IS NOT NULL"
        )
        return [Link(url, site, root, Kind.PAGE, depth) for url, site, root in rows]

    def pages_by_site(self, since_published: bool) -> dict[str, int]:
        query = (
            f"SELECT site, count(*) FROM versions WHERE generation >= ? AND {_LATEST} "
            "AND sketch IS NOT NULL GROUP BY site"
        )
        return dict(self._run(query, (self.generation if since_published else 0,)))

    def all_rows(self) -> Iterator[Row]:
        query = f"SELECT rows FROM versions WHERE signature IS NOT NULL AND {_LATEST}"
        for (packed,) in self._run(query):
            yield from _unpacked(packed)

    def changed_rows(self) -> Iterator[tuple[str, Row]]:
        """What differs from the published rows. A removed page gives its last rows."""
        for change, packed in self._pairs(
            "CASE WHEN old.signature IS NULL THEN 'added' WHEN new.signature IS NULL "
            "THEN 'removed' ELSE 'changed' END, coalesce(new.rows, old.rows)",
            "new.signature IS NOT old.signature",
        ):
            for row in _unpacked(packed):
                yield change, row

    def count_changes(self) -> Counter[str]:
        kinds = {(1, 0): "added", (0, 1): "removed", (0, 0): "changed"}
        pairs = self._pairs(
            "old.signature IS NULL, new.signature IS NULL", "new.signature IS NOT old.signature"
        )
        return Counter(kinds[pair] for pair in pairs)

    def changes_to_known_pages(self) -> Iterator[Change]:
        for url, before, after, fate, original in self._pairs(
            "old.url, old.sketch, new.sketch, new.fate, new.original",
            "old.signature IS NOT NULL AND new.signature IS NOT old.signature "
            "AND new.key IN (SELECT key FROM urls)",
        ):
            after = after or (self._latest(original, "sketch") or [None])[0]
            sketch = Sketch.from_bytes(after) if after else None
            yield Change(url, Sketch.from_bytes(before), sketch, fate or "")

    def site_sizes(self) -> dict[str, SiteSize]:
        known, reached = Counter[str](), Counter[str]()
        for url, state in self._run(
            "SELECT versions.url, state FROM versions LEFT JOIN urls USING (key) "
            "WHERE generation < ? AND signature IS NOT NULL",
            (self.generation,),
        ):
            known[site_of(url)] += 1
            reached[site_of(url)] += state is not None and state > State.TAKEN
        return {site: SiteSize(count, reached[site]) for site, count in known.items()}

    def discard(self, keys: Iterable[str]) -> None:
        """Take back what was found at these keys. They are fetched whole the next time."""
        for key in keys:
            now = (key, self.generation)
            if self._run("DELETE FROM versions WHERE key = ? AND generation = ?", now).rowcount:
                self._run("UPDATE versions SET etag = NULL, modified = NULL WHERE key = ?", (key,))

    def discard_sites(self, sites: set[str]) -> None:
        """`sites` as `site_of` names them."""
        found = self._run("SELECT key, url FROM versions WHERE generation = ?", (self.generation,))
        self.discard([key for key, url in found if site_of(url) in sites])

    def forget_validators(self, only_unpublished: bool = False) -> None:
        since = self.generation if only_unpublished else 0
        self._run(
            "UPDATE versions SET etag = NULL, modified = NULL WHERE generation >= ?", (since,)
        )

    def withdraw_sites(self, kept: Iterable[str]) -> list[str]:
        """Remove the pages of every other site, as the user asked. Gives their URLs."""
        names = set(kept)
        query = f"SELECT key, url, site FROM versions WHERE {_LATEST}"
        gone = [(key, Link(url, site)) for key, url, site in self._run(query) if site not in names]
        for key, link in gone:
            self.save(key, Visit(link, State.NO_PAGE))
        return [link.url for _, link in gone]

    def publish(self) -> None:
        self._run(f"DELETE FROM versions WHERE NOT {_LATEST}")
        self._run("DELETE FROM versions WHERE sketch IS NULL")
        self.generation += 1

    def _pairs(self, columns: str, condition: str) -> sqlite3.Cursor:
        query = f"SELECT {columns} {_PAIRS} AND {condition} ORDER BY new.rowid"
        return self._run(query, {"now": self.generation})

    def _latest(self, key: str | None, columns: str) -> Any:
        query = f"SELECT {columns} FROM versions WHERE key = ? ORDER BY generation DESC LIMIT 1"
        return self._run(query, (key,)).fetchone()


def _signature(visit: Visit) -> str:
    """The title and the main content, so that a new menu is no change."""
    markdown = "".join(str(row.get("main_markdown", "")) for row in visit.rows)
    return content_hash(f"{visit.title} {visit.text} {markdown}")


def _storable(row: Row) -> Row:
    return {
        name: EncodedJson(json_bytes(value)) if is_xexp(value) else value
        for name, value in row.items()
    }


def _packed(value: object) -> bytes:
    return zlib.compress(pickle.dumps(value), _FASTEST)


def _unpacked(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))
