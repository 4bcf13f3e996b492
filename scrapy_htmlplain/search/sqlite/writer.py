"""Changes the rows of an index file. The caller holds the transaction.

The FTS5 table keeps no text. To delete a row it must be told the stems again, and other stems
would corrupt it. Another Python or stemmer can give others, so each page keeps a checksum of its
stems, and the table is built anew when one does not match.
"""

import logging
import sqlite3
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Final
from zlib import crc32

import orjson

from scrapy_htmlplain.search.analysis.fields import fields_of, title_words
from scrapy_htmlplain.search.analysis.names import names_in
from scrapy_htmlplain.search.analysis.stemming import LONGEST_WORD, Stems, language_tag, stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import fold, is_unspaced
from scrapy_htmlplain.search.engine import Outcome, Page
from scrapy_htmlplain.search.sqlite import schema
from scrapy_htmlplain.search.sqlite.schema import COLUMNS, MARKS, POSITION_BITS, chunk_span

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

logger = logging.getLogger(__name__)

_REBUILT_TOGETHER: Final = 100

_Row = tuple[int | str, ...]  # A chunk's number, and the stems of its `Fields`.


class _MarkedStems(Stems):
    """Notes each word when it first meets it, so keeping the vocabulary costs next to nothing."""

    def __init__(self, stemmer: str, new_words: list[tuple[str, str, str]]) -> None:
        super().__init__(stemmer)
        self._new_words = new_words

    def find(self, word: str) -> str:
        stem = super().find(word)
        if len(word) <= LONGEST_WORD and not (word.isdigit() or is_unspaced(word)):
            self._new_words.append((fold(word), self.stemmer, stem))
        return stem + MARKS[self.stemmer]


class Writer:
    """Not to be used after a rollback, since it remembers which words it has stored."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._new_words: list[tuple[str, str, str]] = []
        self._stems: dict[str, _MarkedStems] = {}

    def write(self, pages: Sequence[Page], vectors: Mapping[str, list["Vector"]]) -> list[Outcome]:
        """`vectors` has each page that needs any that are not stored yet."""
        outcomes, outdated, fresh = [], [], []
        for page in pages:
            digest, language = page.digest(), language_tag(page.language) or None
            stored = self._db.execute(
                "SELECT number, digest, language FROM pages WHERE id = ?", (page.id,)
            ).fetchone()
            if stored and stored[1:] == (digest, language or stored[2]):
                outcomes.append(Outcome.UNCHANGED)
                self._store_vectors(stored[0], vectors.get(page.id, ()))
                continue
            if stored:
                outdated.append(stored[0])
            if page.chunks:
                fresh.append((page, digest, language))
                outcomes.append(Outcome.WRITTEN)
            else:
                outcomes.append(Outcome.REMOVED if stored else Outcome.ABSENT)
        # FTS5 starts a new segment whenever row numbers go down, so they only go up.
        deletions = [self._delete(number) for number in sorted(outdated)]
        if not all(deletions):
            logger.warning("Python or the stemmer has changed, so the index is being rebuilt")
            self.rebuild()
        numbered = {self._store(*entry): entry[0] for entry in fresh}
        for number, page in numbered.items():
            self._store_vectors(number, vectors.get(page.id, ()))
        self._index(numbered)
        return outcomes

    def _delete(self, number: int) -> bool:
        """False if the page's stems had to stay."""
        page = schema.whole_page(self._db, number)
        rows = self._rows(number, page)
        [checksum] = self._db.execute(
            "SELECT stems_checksum FROM pages WHERE number = ?", (number,)
        ).fetchone()
        for table in ("vectors", "chunks"):
            self._db.execute(
                f"DELETE FROM {table} WHERE number BETWEEN ? AND ?", chunk_span(number)
            )
        self._db.executemany(
            "DELETE FROM names WHERE name = ? AND distance = ? AND page = ?",
            _name_rows(number, page.title),
        )
        self._db.execute("DELETE FROM pages WHERE number = ?", (number,))
        if checksum != _checksum(rows):
            return False
        self._db.executemany(
            f"INSERT INTO stems (stems, rowid, {COLUMNS}) VALUES ('delete', ?, ?, ?, ?, ?, ?)", rows
        )
        self._count(page, -len(rows))
        return True

    def rebuild(self) -> None:
        self._db.execute("INSERT INTO stems (stems) VALUES ('delete-all')")
        self._db.execute("DELETE FROM stemmers")
        numbers = self._page_numbers()
        for at in range(0, len(numbers), _REBUILT_TOGETHER):
            some = numbers[at : at + _REBUILT_TOGETHER]
            self._index({number: schema.whole_page(self._db, number) for number in some})

    def _page_numbers(self) -> list[int]:
        return [number for [number] in self._db.execute("SELECT number FROM pages ORDER BY number")]

    def _store(self, page: Page, digest: bytes, language: str | None) -> int:
        row = self._db.execute(
            "INSERT INTO pages (id, url, title, digest, language) VALUES (?, ?, ?, ?, ?)",
            (page.id, page.url, page.title, digest, language),
        )
        assert row.lastrowid
        self.store_names(row.lastrowid, page.title)
        self._db.executemany(
            "INSERT INTO chunks VALUES (?, ?, ?, ?)",
            [
                (number, chunk["url"], orjson.dumps(chunk["headings"]).decode(), chunk["text"])
                for number, chunk in enumerate(page.chunks, row.lastrowid << POSITION_BITS)
            ],
        )
        return row.lastrowid

    def store_names(self, page: int, title: str | None) -> None:
        self._db.executemany("INSERT INTO names VALUES (?, ?, ?)", _name_rows(page, title))

    def _store_vectors(self, page: int, vectors: Sequence["Vector"]) -> None:
        for number, vector in enumerate(vectors, page << POSITION_BITS):
            packed = schema.pack_vector(vector)
            self._db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (number, packed))

    def _index(self, pages: Mapping[int, Page]) -> None:
        rows = []
        for number, page in pages.items():
            of_page = self._rows(number, page)
            self._db.execute(
                "UPDATE pages SET stems_checksum = ? WHERE number = ?", (_checksum(of_page), number)
            )
            self._count(page, len(of_page))
            rows += of_page
        self._db.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?, ?, ?)", self._new_words)
        self._new_words.clear()
        self._db.executemany(
            f"INSERT INTO stems (rowid, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", rows
        )

    def _rows(self, page_number: int, page: Page) -> list[_Row]:
        stemmer = stemmer_for(page.language)
        if stemmer not in self._stems:
            self._stems[stemmer] = _MarkedStems(stemmer, self._new_words)
        stem = self._stems[stemmer].__getitem__
        title = title_words(page.title)
        rows: list[_Row] = []
        for number, chunk in enumerate(page.chunks, page_number << POSITION_BITS):
            *names, lead, text = fields_of(title, chunk)
            stems = list(map(stem, text))
            fields = [*(map(stem, words) for words in names), stems[: len(lead)], stems]
            rows.append((number, *map(" ".join, fields)))
        return rows

    def _count(self, page: Page, chunks: int) -> None:
        self._db.execute(
            """INSERT INTO stemmers VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET chunks = chunks + excluded.chunks""",
            (stemmer_for(page.language), chunks),
        )


def _name_rows(page: int, title: str | None) -> list[tuple[str, int, int]]:
    return [(name, distance, page) for name, distance in names_in(title).items()]


def _checksum(rows: list[_Row]) -> int:
    return crc32(orjson.dumps(rows))
