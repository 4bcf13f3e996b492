"""Stands between a crawl and its index, and holds back what could be an outage.

A new or unchanged page passes at once. A change to a known page waits in the crawl's state, and
stays there until the index has it, so a resumed crawl still has it and judges all of them together.
"""

import logging
import pickle
import sqlite3
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any, Final, NamedTuple

from scrapy_htmlplain.crawling.index_pages import Sighting
from scrapy_htmlplain.filters.outages import Change, Outage, SiteSize, Sketch, find_outages, site_of
from scrapy_htmlplain.scrapy_support.threads import finished
from scrapy_htmlplain.search.engine import Engine, Page, page_id
from scrapy_htmlplain.search.writer import BatchWriter

logger = logging.getLogger(__name__)

_PAGES_AT_ONCE: Final = 100
# An edit does not wait for the crawl's end once this many more pages of its site have changed,
# none of them to its text.
_CHANGES_TO_CLEAR_AN_EDIT: Final = 10

_SCHEMA: Final = (
    "CREATE TABLE IF NOT EXISTS index_sites (site TEXT PRIMARY KEY, has_pages)",
    """CREATE TABLE IF NOT EXISTS index_urls (
        site TEXT, url TEXT, known DEFAULT 0, reached DEFAULT 0, PRIMARY KEY (site, url)
    ) WITHOUT ROWID""",
    # `before` is NULL if the engine could not be asked. `gist` is the same for twins.
    """CREATE TABLE IF NOT EXISTS index_changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, site TEXT, url TEXT, fate TEXT,
        target_id TEXT, is_edit, gist, is_sent DEFAULT 0, before, after, sighting)""",
    "CREATE INDEX IF NOT EXISTS index_changes_by_site ON index_changes (site)",
    "CREATE INDEX IF NOT EXISTS index_changes_by_gist ON index_changes (gist)",
    # What a killed run sent may not have arrived.
    "UPDATE index_changes SET is_sent = 0 WHERE is_sent",
)


class _Stored(NamedTuple):
    urls: dict[str, list[str]]  # by site
    pages: dict[str, Page]  # by id


class IndexGuard:
    """The engine is read on the writer's thread, for one batch of sightings at a time."""

    def __init__(self, db: sqlite3.Connection, writer: BatchWriter) -> None:
        self._db = db
        self._writer = writer
        self.error: Exception | None = None  # once set, a change may have been lost
        for statement in _SCHEMA:
            db.execute(statement)
        self._has_pages: dict[str, bool] = dict(db.execute("SELECT * FROM index_sites"))
        self._unlisted: set[str] = set()
        self._waiting: dict[str, Sighting] = {}
        self._asked: dict[str, Sighting] = {}
        self._answer: Future[_Stored] | None = None
        self._has_warned = False

    def reach(self, url: str) -> None:
        """The site answered for this URL, in whatever way."""
        site = site_of(url)
        if site not in self._has_pages:
            self._unlisted.add(site)
        if self._has_pages.get(site, True):
            with self._saving():
                self._mark("reached", site, [url])

    def add(self, sighting: Sighting) -> None:
        self.reach(sighting.page.url)
        self._route(sighting)

    def advance(self) -> Future[Any] | None:
        """Use the engine's answer and ask again. Gives what to wait for, while there is work."""
        if self._answer and self._answer.done():
            answer, self._answer = self._answer, None
            asked, self._asked = self._asked, {}
            with self._saving():
                self._sort_out(asked, self._result(answer))
            for id in list(self._waiting):
                self._route(self._waiting.pop(id))
        if not self._answer and (self._waiting or self._unlisted):
            self._asked, self._waiting = self._waiting, {}
            sites, self._unlisted = self._unlisted.difference(self._has_pages), set()
            self._answer = self._writer.read(partial(_read, sites, list(self._asked)))
        return self._answer

    def backlog(self) -> Future[Any] | None:
        """What to wait for before adding more, so that memory stays flat."""
        if len(self._waiting) >= min(_PAGES_AT_ONCE, self._writer.config.batch_chunks):
            self.advance()
            if self._waiting:
                return self._answer
        return self._writer.backlog()

    async def drain(self) -> None:
        """Return when each page so far is in the index, the replay file or the crawl's state."""
        for _ in ("the batch being read", "the one that waits for it"):
            if answer := self.advance():
                await finished(answer)
        self.advance()
        await finished(self._writer.drain())

    def known_sites(self) -> set[str]:
        """The sites that answered and that had pages in the index."""
        return {site for site, has_pages in self._has_pages.items() if has_pages}

    def unreached(self, site: str) -> list[str]:
        query = "SELECT url FROM index_urls WHERE site = ? AND known AND NOT reached"
        return [url for [url] in self._db.execute(query, (site,))]

    async def conclude(self, accept_loss: bool) -> list[Outage]:
        """Judge the changes, and write those that are not part of an outage."""
        await self.drain()
        for rows in self._batches("id, sighting", "before IS NULL"):
            self._waiting.update((id, pickle.loads(sighting)) for id, sighting in rows)
            await self.drain()
        await self._follow_redirects()
        outages = find_outages(self._changes(), self._sizes())
        in_outage = {url for outage in outages for url in outage.urls}
        for rows in self._batches("url, sighting", "NOT is_sent"):
            for url, sighting in rows:
                if url not in in_outage:
                    self._send(pickle.loads(sighting))
                elif accept_loss:
                    self._writer.add(pickle.loads(sighting).page)
                while batch := self._writer.backlog():
                    await finished(batch)
        if in_outage and not accept_loss:
            await self._withdraw_notices(in_outage)
        await self.drain()
        if not self._writer.counts["lost"]:
            self.clear()
        return outages

    def clear(self) -> None:
        self._has_pages.clear()
        for table in ("index_sites", "index_urls", "index_changes"):
            self._db.execute(f"DELETE FROM {table}")

    def _route(self, sighting: Sighting) -> None:
        """A site's first crawl has nothing to guard, so its pages need no look-up."""
        page = sighting.page
        if page.id in self._asked or self._has_pages.get(site_of(page.url), True):
            self._waiting[page.id] = sighting
        else:
            self._send(sighting)

    def _sort_out(self, sightings: dict[str, Sighting], stored: _Stored | None) -> None:
        for site, urls in stored.urls.items() if stored else ():
            self._mark("known", site, urls)
            self._db.execute("REPLACE INTO index_sites VALUES (?, ?)", (site, bool(urls)))
            self._has_pages[site] = bool(urls)
        for id, sighting in sightings.items():
            self._db.execute("DELETE FROM index_changes WHERE id = ?", (id,))
            if stored is None:
                self._hold(sighting, None)
            elif id in stored.pages and _text(stored.pages[id]) != _text(sighting.page):
                self._hold(sighting, _sketch(stored.pages[id]))
            else:
                self._send(sighting)

    def _hold(self, sighting: Sighting, before: Sketch | None) -> None:
        page, site = sighting.page, site_of(sighting.page.url)
        shown = sighting.dropped if sighting.fate else page
        after = _sketch(shown) if shown else None
        row = {
            "id": page.id,
            "site": site,
            "url": page.url,
            "fate": sighting.fate,
            "target_id": sighting.target and page_id(sighting.target),
            "is_edit": before and not sighting.fate and Change(page.url, before, after).is_edit,
            "gist": after and hash(after.words),
            "before": before and before.to_bytes(),
            "after": after and after.to_bytes(),
            "sighting": pickle.dumps(sighting),
        }
        values = ", ".join(f":{column}" for column in row)
        self._db.execute(f"INSERT INTO index_changes ({', '.join(row)}) VALUES ({values})", row)
        if before:
            self._send_cleared_edit(site)

    def _send_cleared_edit(self, site: str) -> None:
        cleared = self._db.execute(
            """SELECT number, sighting FROM index_changes AS edit WHERE number = (
                SELECT number FROM index_changes WHERE site = ?
                ORDER BY number DESC LIMIT 1 OFFSET ?
            ) AND is_edit AND NOT is_sent AND NOT EXISTS (
                SELECT 1 FROM index_changes WHERE gist = edit.gist AND number != edit.number)""",
            (site, _CHANGES_TO_CLEAR_AN_EDIT),
        )
        for number, sighting in cleared.fetchall():
            self._db.execute("UPDATE index_changes SET is_sent = 1 WHERE number = ?", (number,))
            self._send(pickle.loads(sighting))

    async def _follow_redirects(self) -> None:
        """Give each redirected page the text that it leads to: a page that moved is not lost."""
        for rows in self._batches("id, target_id", "target_id IS NOT NULL"):
            stored = await self._pages([target for _, target in rows])
            for id, target in rows:
                held = self._db.execute("SELECT after FROM index_changes WHERE id = ?", (target,))
                indexed = _sketch(stored[target]).to_bytes() if target in stored else None
                [after] = held.fetchone() or [indexed]
                self._db.execute("UPDATE index_changes SET after = ? WHERE id = ?", (after, id))

    async def _withdraw_notices(self, in_outage: set[str]) -> None:
        """Remove new pages that are the outage's own text, such as /login?next=...

        On a second such night they would count as known pages that are well.
        """
        lost = (change for change in self._changes() if change.url in in_outage)
        notices = {hash(change.after.words) for change in lost if change.after}
        for site in self.known_sites().intersection(map(site_of, in_outage)):
            query = "SELECT url FROM index_urls WHERE site = ? AND known = ?"
            known = {page_id(url) for [url] in self._db.execute(query, (site, True))}
            new = list({page_id(url) for [url] in self._db.execute(query, (site, False))} - known)
            for start in range(0, len(new), _PAGES_AT_ONCE):
                for page in (await self._pages(new[start : start + _PAGES_AT_ONCE])).values():
                    if hash(_sketch(page).words) in notices:
                        self._writer.add(Page(page.id, page.url))

    async def _pages(self, ids: list[str]) -> dict[str, Page]:
        answer = self._writer.read(partial(_read, set(), ids))
        await finished(answer)
        stored = self._result(answer)
        return stored.pages if stored else {}

    def _result(self, answer: Future[_Stored]) -> _Stored | None:
        if (error := answer.exception()) is None:
            return answer.result()
        if not self._has_warned:
            self._has_warned = True
            logger.warning("Cannot read which pages the index has: %s", error)
        return None

    def _changes(self) -> Iterator[Change]:
        for rows in self._batches("url, before, after, fate"):
            for url, before, after, fate in rows:
                old = Sketch.from_bytes(before) if before else Sketch.unknown(url)
                yield Change(url, old, after and Sketch.from_bytes(after), fate)

    def _sizes(self) -> dict[str, SiteSize]:
        # A changed page counts even if the index spells its URL otherwise, or was not listed.
        rows = self._db.execute(
            """SELECT site, count(*), sum(reached) FROM (
                SELECT site, url, reached FROM index_urls WHERE known
                UNION SELECT site, url, 1 FROM index_changes
            ) GROUP BY site"""
        )
        return {site: SiteSize(known, reached) for site, known, reached in rows}

    def _batches(self, columns: str, condition: str = "TRUE") -> Iterator[list[Any]]:
        """The changes that there are now, in batches, between which the table may change."""
        [last] = self._db.execute("SELECT max(number) FROM index_changes").fetchone()
        query = f"""SELECT number, {columns} FROM index_changes
            WHERE number > ? AND number <= ? AND {condition} ORDER BY number LIMIT ?"""
        done = 0
        while rows := self._db.execute(query, (done, last, _PAGES_AT_ONCE)).fetchall():
            done = rows[-1][0]
            yield [row[1:] for row in rows]

    def _send(self, sighting: Sighting) -> None:
        if not sighting.is_temporary:
            self._writer.add(sighting.page)

    def _mark(self, column: str, site: str, urls: list[str]) -> None:
        self._db.executemany(
            f"""INSERT INTO index_urls (site, url, {column}) VALUES (?, ?, 1)
            ON CONFLICT (site, url) DO UPDATE SET {column} = 1""",
            ((site, url) for url in urls),
        )

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            self.error = error


def _read(sites: set[str], ids: list[str], engine: Engine) -> _Stored:
    urls = {site: list(engine.urls(site)) for site in sites}
    return _Stored(urls, {page.id: page for page in engine.stored(ids)} if ids else {})


def _text(page: Page) -> str:
    return "\n".join(chunk["text"] for chunk in page.chunks)


def _sketch(page: Page) -> Sketch:
    return Sketch.of(page.url, page.title, _text(page))
