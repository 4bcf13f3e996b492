"""Changes the rows of an index file. The caller holds the transaction."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Final

import orjson

from scrapy_htmlplain.search.analysis.fields import fields_of
from scrapy_htmlplain.search.analysis.stemming import LONGEST_WORD, Stems, language_tag, stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import fold, is_unspaced, split_words
from scrapy_htmlplain.search.engine import Outcome, Page
from scrapy_htmlplain.search.sqlite import schema
from scrapy_htmlplain.search.sqlite.schema import COLUMNS, MARKS, POSITION_BITS, chunk_span

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

_MIGRATED_TOGETHER: Final = 100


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

    def migrate(self) -> None:
        """From version 1, which has no stems and no languages."""
        for statement in schema.TO_VERSION_2:
            self._db.execute(statement)
        numbers = [n for [n] in self._db.execute("SELECT number FROM pages ORDER BY number")]
        for at in range(0, len(numbers), _MIGRATED_TOGETHER):
            pages = {n: schema.whole_page(self._db, n) for n in numbers[at:][:_MIGRATED_TOGETHER]}
            for number, page in pages.items():
                page.language = page.guess_language()
                self._db.execute(
                    "UPDATE pages SET language = ? WHERE number = ?", (page.language, number)
                )
            self._index(pages)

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
                outdated.append((stored[0], stored[2]))
            if page.chunks:
                fresh.append((page, digest, language))
                outcomes.append(Outcome.WRITTEN)
            else:
                outcomes.append(Outcome.REMOVED if stored else Outcome.ABSENT)
        # FTS5 starts a new segment whenever row numbers go down, so they only go up.
        self._count([self._delete(number, language) for number, language in sorted(outdated)])
        numbered = {self._store(*entry): entry[0] for entry in fresh}
        for number, page in numbered.items():
            self._store_vectors(number, vectors.get(page.id, ()))
        self._index(numbered)
        return outcomes

    def _delete(self, number: int, language: str | None) -> tuple[str | None, int]:
        for table in ("stems", "vectors", "chunks"):
            rows = self._db.execute(
                f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", chunk_span(number)
            )
        self._db.execute("DELETE FROM pages WHERE number = ?", (number,))
        return language, -rows.rowcount

    def _store(self, page: Page, digest: bytes, language: str | None) -> int:
        row = self._db.execute(
            "INSERT INTO pages (id, url, title, digest, language) VALUES (?, ?, ?, ?, ?)",
            (page.id, page.url, page.title, digest, language),
        )
        assert row.lastrowid
        self._db.executemany(
            "INSERT INTO chunks VALUES (?, ?, ?, ?)",
            [
                (number, chunk["url"], orjson.dumps(chunk["headings"]).decode(), chunk["text"])
                for number, chunk in enumerate(page.chunks, row.lastrowid << POSITION_BITS)
            ],
        )
        return row.lastrowid

    def _store_vectors(self, page: int, vectors: Sequence["Vector"]) -> None:
        for number, vector in enumerate(vectors, page << POSITION_BITS):
            packed = vector.astype(schema.VECTOR_TYPE).tobytes()
            self._db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (number, packed))

    def _index(self, pages: Mapping[int, Page]) -> None:
        rows = []
        for page_number, page in pages.items():
            stemmer = stemmer_for(page.language)
            if stemmer not in self._stems:
                self._stems[stemmer] = _MarkedStems(stemmer, self._new_words)
            stem = self._stems[stemmer].__getitem__
            for number, chunk in enumerate(page.chunks, page_number << POSITION_BITS):
                fields = fields_of(page.title, chunk)
                rows.append((number, *[" ".join(map(stem, split_words(text))) for text in fields]))
        self._db.executemany(
            f"INSERT INTO stems (rowid, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", rows
        )
        self._db.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?, ?, ?)", self._new_words)
        self._new_words.clear()
        self._count([(page.language, len(page.chunks)) for page in pages.values()])

    def _count(self, changes: Sequence[tuple[str | None, int]]) -> None:
        totals: Counter[str] = Counter()
        for language, chunks in changes:
            totals[stemmer_for(language)] += chunks
        self._db.executemany(
            """INSERT INTO stemmers VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET chunks = chunks + excluded.chunks""",
            totals.items(),
        )
