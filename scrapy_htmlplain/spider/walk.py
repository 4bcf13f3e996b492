"""The URLs of the current pass: which wait, and what came of the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.spider.visits import FAILED, FETCHED, Kind, Link, State, Visit

_SCHEMA: Final = f"""
CREATE TABLE IF NOT EXISTS urls (
    number INTEGER PRIMARY KEY, key UNIQUE, url, site, root, kind, depth, referrer,
    is_known DEFAULT 0,  -- an earlier pass had a page here
    state, cause, original, digest, prose,
    request  -- a redirect's target has none
);
CREATE INDEX IF NOT EXISTS waiting ON urls (site, depth, kind) WHERE state = {State.WAITING};
CREATE INDEX IF NOT EXISTS known ON urls (site) WHERE state = {State.WAITING} AND is_known
"""
_LINK: Final = "url, site, root, kind, depth, referrer"
_FAILED: Final = f"state IN {tuple(map(int, FAILED))}"


class Waiting(NamedTuple):
    number: int
    link: Link
    request: bytes


class Found(NamedTuple):
    state: State
    digest: str | None
    prose: str | None


class Failure(NamedTuple):
    url: str
    cause: str
    referrer: str | None
    site: str


class Walk:
    def __init__(self, db: Database) -> None:
        db.create(_SCHEMA)
        self._run = db.run

    def add(self, key: str, link: Link, request: bytes, is_known: bool) -> bool:
        """False if the URL is here already, unless it still waits and this way to it is shorter."""
        if link.kind != Kind.PAGE or not link.depth:  # a sitemap or a canonical link vouches for it
            self._run(f"DELETE FROM urls WHERE key = ? AND state = {State.PUT_ASIDE}", (key,))
        return bool(
            self._run(
                f"INSERT INTO urls (key, {_LINK}, is_known, request, state) "
                f"VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, {State.WAITING}) ON CONFLICT (key) DO UPDATE "
                "SET depth = excluded.depth, request = excluded.request "
                f"WHERE state = {State.WAITING} AND depth > excluded.depth "
                "AND site = excluded.site",
                (key, *link, is_known, request),
            ).rowcount
        )

    def claim(self, key: str, link: Link) -> bool:
        """Enter a redirect's target as being fetched. False if it is here already."""
        self._run(f"DELETE FROM urls WHERE key = ? AND state = {State.PUT_ASIDE}", (key,))
        insert = f"INSERT OR IGNORE INTO urls (key, {_LINK}, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        return bool(self._run(insert, (key, *link, State.TAKEN)).rowcount)

    def first_waiting(self, site: str, only_known: bool) -> Waiting | None:
        choice = "AND is_known" if only_known else "ORDER BY depth, kind, number"
        row = self._run(
            f"SELECT number, request, {_LINK} FROM urls "
            f"WHERE state = {State.WAITING} AND site = ? {choice} LIMIT 1",
            (site,),
        ).fetchone()
        return Waiting(row[0], Link(*row[2:]), row[1]) if row else None

    def mark(self, number: int, state: State) -> None:
        """For a URL that has not been fetched."""
        unfetched = f"state IN ({State.WAITING}, {State.PUT_ASIDE})"
        self._run(f"UPDATE urls SET state = ? WHERE number = ? AND {unfetched}", (state, number))

    def wait_again(self, site: str, state: State, cause: str) -> list[str]:
        """Have a site's URLs with this state and cause fetched once more. Gives their keys."""
        chosen, values = "WHERE state = ? AND site = ? AND cause = ?", (state, site, cause)
        keys = [key for (key,) in self._run(f"SELECT key FROM urls {chosen}", values)]
        self._run(f"UPDATE urls SET state = {State.WAITING}, cause = NULL {chosen}", values)
        return keys

    def causes_of_pages(self) -> list[tuple[str, State, str | None]]:
        """For each site, the different causes that its pages and those left out have."""
        chosen = f"state IN ({State.PAGE}, {State.LEFT_OUT})"
        return self._run(f"SELECT DISTINCT site, state, cause FROM urls WHERE {chosen}").fetchall()

    def first_url(self, state: State) -> str | None:
        row = self._run("SELECT url FROM urls WHERE state = ? LIMIT 1", (state,)).fetchone()
        return row[0] if row else None

    def record(self, key: str, visit: Visit) -> None:
        hashes = (visit.digest, visit.prose)
        self._run(
            f"INSERT INTO urls (key, {_LINK}, state, cause, original, digest, prose) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET "
            "(root, state, cause, original, digest, prose) = (excluded.root, excluded.state, "
            "excluded.cause, excluded.original, excluded.digest, excluded.prose)",
            (key, *visit.link, visit.state, visit.cause, visit.original, *hashes),
        )

    def find(self, key: str) -> Found | None:
        row = self._run("SELECT state, digest, prose FROM urls WHERE key = ?", (key,)).fetchone()
        return Found(State(row[0]), *row[1:]) if row else None

    def settle_copies(self) -> list[Link]:
        """Confirm each copy of a page that is here. Forget the others, and give their links."""
        seeming = f"state = {State.SEEMS_A_COPY}"
        original = "SELECT 1 FROM urls AS o WHERE o.key = urls.original"
        self._run(
            f"UPDATE urls SET state = {State.COPY} WHERE {seeming} AND EXISTS ({original} "
            f"AND o.state = {State.PAGE} AND o.digest = coalesce(urls.digest, o.digest))"
        )
        wrong = f"{seeming} AND NOT EXISTS ({original} AND o.state <= {State.TAKEN})"
        links = [Link(*row) for row in self._run(f"SELECT {_LINK} FROM urls WHERE {wrong}")]
        self._run(f"DELETE FROM urls WHERE {wrong}")
        return [link._replace(kind=Kind.NO_COPY) for link in links]

    def retry_failures(self) -> list[str]:
        """Make what failed or was under way wait again, and sites that gave no page too.

        Gives their keys.
        """
        fetched = f"SELECT site FROM urls WHERE state IN {tuple(map(int, FETCHED))}"
        unfinished = self._undo(f"{_FAILED} OR state = {State.TAKEN}")
        # What the answers had shown of each shape is not stored, so an unfinished site tries anew.
        self._undo(
            f"state = {State.PUT_ASIDE} "
            f"AND site IN (SELECT site FROM urls WHERE state = {State.WAITING})"
        )
        return unfinished + self._undo(f"site NOT IN ({fetched}) AND state != {State.WAITING}")

    def clear(self, site: str | None = None) -> None:
        self._run("DELETE FROM urls WHERE site = coalesce(?, site)", (site,))

    def tallies(self) -> defaultdict[str, Counter[State]]:
        """For each site, its URLs by state."""
        tallies: defaultdict[str, Counter[State]] = defaultdict(Counter)
        for site, state, count in self._run("SELECT site, state, count(*) FROM urls GROUP BY 1, 2"):
            tallies[site][State(state)] = count
        return tallies

    def roots(self) -> Iterable[tuple[str, str]]:
        """Where each site's start URLs have led, with its name."""
        return self._run("SELECT DISTINCT root, site FROM urls WHERE root IS NOT NULL").fetchall()

    def failures(self) -> Iterator[Failure]:
        query = f"SELECT url, cause, referrer, site FROM urls WHERE {_FAILED} ORDER BY number"
        return (Failure(*row) for row in self._run(query))

    def _undo(self, condition: str) -> list[str]:
        keys = [key for (key,) in self._run(f"SELECT key FROM urls WHERE {condition}")]
        # A redirect's target that was under way is reached again through the redirect.
        self._run(f"DELETE FROM urls WHERE state = {State.TAKEN} AND request IS NULL")
        self._run(
            f"UPDATE urls SET state = {State.WAITING}, cause = NULL, "
            f"request = coalesce(request, '') WHERE {condition}"
        )
        return keys
