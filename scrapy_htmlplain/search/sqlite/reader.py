"""Finds the candidates for a query in an index file of any version."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, product
from math import log
from operator import itemgetter
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any, Final

import orjson

from scrapy_htmlplain.search.analysis.fields import fields_of, title_words
from scrapy_htmlplain.search.analysis.stemming import (
    ENGLISH,
    language_tag,
    shared_stems,
    stemmer_for,
)
from scrapy_htmlplain.search.analysis.tokenizer import fold
from scrapy_htmlplain.search.engine import Chunk, SearchFilter, is_under
from scrapy_htmlplain.search.queries.matching import has_phrase
from scrapy_htmlplain.search.queries.reader import (
    CHUNKS_A_CANDIDATE,
    DEMOTION,
    POOL,
    Candidate,
    Phrase,
    Reader,
    Term,
)
from scrapy_htmlplain.search.sqlite import planning, schema
from scrapy_htmlplain.search.sqlite.schema import MARKS, POSITION_BITS, chunk_span, prefix_span

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

_WEIGHTS: Final = "4, 5, 8, 2, 0.5"  # In the order of `Fields`.
_MOST_COUNTED: Final = planning.MOST_SCORED + 10_000
_MOST_SPELLINGS: Final = 4  # Of a phrase whose words have several stems.
_MOST_COMPLETIONS: Final = 500
# In chunks listed, at 0.1 µs each: looking for a term in one page, and all that a step may spend.
_PROBE_COST: Final = 5000
_MOST_LISTED: Final = 300_000
_VECTORS_AT_ONCE: Final = 4096
_MOST_NAMED: Final = 5
# The stems have no accents, so this many of the best chunks are read for a typed accent.
_READ_FOR_ACCENTS: Final = 2000
_ACCENT_BOOST: Final = 2


class SqliteReader(Reader):
    def __init__(self, db: sqlite3.Connection, scope: SearchFilter, version: int) -> None:
        self._db, self._scope, self._is_stemmed = db, scope, version > 1
        self._has_names = version > 2
        self._count = cache(self._count_matches)
        self._expression = cache(self._phrase_expression)
        if self._is_stemmed:
            self._table, self._vocabulary = "stems", "vocabulary"
            self.stemmers = dict(db.execute("SELECT name, chunks FROM stemmers WHERE chunks"))
            self.model = schema.model_of(db)
        else:
            db.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, words, row)")
            self._table, self._vocabulary = "words", "(SELECT term AS word FROM terms)"
            self.stemmers = {ENGLISH: self._column("SELECT count(*) FROM words_docsize")[0]}
            self.model = None
        if scope.language:
            stemmer = stemmer_for(scope.language)
            self.stemmers = {name: n for name, n in self.stemmers.items() if name == stemmer}
        self._in_scope = self._scope_condition()

    def counts(self, phrases: Sequence[Phrase]) -> list[int]:
        return [
            sum(self._count(self._expression(phrase, stemmer)) for stemmer in self.stemmers)
            for phrase in phrases
        ]

    def has_word(self, word: str) -> bool:
        return bool(self._column(f"SELECT 1 FROM {self._vocabulary} WHERE word = ?", fold(word)))

    def words_starting(self, prefix: str) -> Iterable[str]:
        return self._column(
            f"""SELECT word FROM {self._vocabulary} WHERE word BETWEEN ? AND ?
            ORDER BY length(word) LIMIT {_MOST_COMPLETIONS}""",
            *prefix_span(prefix),
        )

    def words_resembling(self, word: str) -> Iterable[str]:
        """Any with the same first letter, and those that differ in that letter alone."""
        rest = word[1:]
        others = [rest, word[1] + word[0] + word[2:]]
        others += [first + end for first in {*ascii_lowercase, *word} for end in (rest, word)]
        return self._column(
            f"""SELECT word FROM {self._vocabulary}
            WHERE word BETWEEN ? AND ? AND abs(length(word) - ?) <= 2
            UNION ALL SELECT word FROM json_each(?) JOIN {self._vocabulary} ON word = value""",
            *prefix_span(word[0]),
            len(word),
            orjson.dumps(others).decode(),
        )

    def words_containing(self, part: str, stemmers: Collection[str]) -> Iterable[str]:
        in_language = (
            "stemmer IN (SELECT value FROM json_each(?))" if self._is_stemmed else "? != ''"
        )
        return self._column(
            f"""SELECT word FROM {self._vocabulary} WHERE instr(word, ?) AND {in_language}
            ORDER BY length(word) LIMIT {_MOST_COMPLETIONS}""",
            part,
            orjson.dumps(list(stemmers)).decode(),
        )

    def pages_named(self, name: str, beginning: str) -> list[Candidate]:
        if not self._has_names:
            return []
        # What sorts before "0" is a space, and so a further word.
        spans = [(name, name)] + [(beginning + "0", prefix_span(beginning)[1])] * bool(beginning)
        listing = f"""SELECT id, url, title, language FROM pages JOIN (
            SELECT *, page << {POSITION_BITS} AS rowid FROM names
            WHERE name BETWEEN ? AND ? AND {self._in_scope} LIMIT {_MOST_COMPLETIONS}
        ) ON number = page ORDER BY distance, length(name), length(title) LIMIT {_MOST_NAMED}"""
        rows = [row for span in spans for row in self._db.execute(listing, span)]
        return [Candidate(id, url, title, language, []) for id, url, title, language in rows]

    def section_start(self, page: Candidate, headings: list[str]) -> Chunk:
        [number] = self._column("SELECT number FROM pages WHERE id = ?", page.id)
        # Without its closing bracket, the JSON of these headings starts that of deeper ones.
        [first] = self._column(
            """SELECT number FROM chunks
            WHERE number BETWEEN ? AND ? AND instr(headings, ?) = 1 LIMIT 1""",
            *chunk_span(number),
            orjson.dumps(headings).decode()[:-1],
        )
        return schema.chunks_between(self._db, first, first)[0]

    def candidates(self, terms: Sequence[Term]) -> Iterator[Candidate]:
        demoted = {page for prefix in self._scope.demote for page in self._pages_under(prefix)}
        quoted = [term for term in terms if term.is_quoted]
        seen: set[int] = set()
        for step in planning.steps(terms):
            found = self._scored_chunks(step, demoted)
            pages = [page for page in found if page not in seen]
            seen.update(pages)
            for term in quoted if len(terms) > 1 else ():
                pages = self._having(term, pages)
            is_complete = set(
                self._having_all(terms, pages) if len(terms) > 1 else pages
            ).__contains__
            for page in sorted(pages, key=is_complete, reverse=True):
                candidate = self._candidate(page, found[page])
                candidate.has_every_term = is_complete(page)
                if all(self._add_quote(candidate, page, term) for term in quoted):
                    yield candidate

    def nearest(self, vector: "Vector") -> list[tuple[Candidate, "Vector"]]:
        """Compares with every vector, a block at a time."""
        import numpy

        rows = self._db.execute(f"SELECT number, vector FROM vectors WHERE {self._in_scope}")
        numbers: list[int] = []
        cosines = [numpy.empty(0, numpy.float32)]
        while block := rows.fetchmany(_VECTORS_AT_ONCE):
            numbers += [number for number, _ in block]
            matrix = schema.unpack_vector(b"".join(blob for _, blob in block))
            cosines.append(matrix.reshape(len(block), -1) @ vector)
        pages: dict[int, tuple[Candidate, Vector]] = {}
        for at in numpy.argsort(-numpy.concatenate(cosines), kind="stable"):
            if (page := numbers[at] >> POSITION_BITS) not in pages:
                [blob] = self._column("SELECT vector FROM vectors WHERE number = ?", numbers[at])
                pages[page] = self._candidate(page, [numbers[at]]), schema.unpack_vector(blob)
                if len(pages) == POOL:
                    break
        return list(pages.values())

    def _scored_chunks(self, step: planning.Step, demoted: set[int]) -> dict[int, list[int]]:
        """Pages and their matching chunks, both best first."""
        scored: list[tuple[float, int]] = []
        for stemmer, size in self.stemmers.items():
            rows = self._db.execute(
                f"""SELECT bm25({self._table}, {_WEIGHTS}) * ?, rowid FROM {self._table}(?)
                WHERE {self._in_scope} LIMIT ?""",
                (
                    self._language_weight(step.terms, stemmer),
                    step.expression([self._term_expression(t, [stemmer]) for t in step.terms]),
                    max(planning.MOST_SCORED * size // self.size, planning.FEWEST_SCORED),
                ),
            )
            scored += rows
        if demoted:
            scored = [(s * DEMOTION if n >> POSITION_BITS in demoted else s, n) for s, n in scored]
        for accented in _accented_starts(step.terms):
            having = self._containing(accented, sorted(scored)[:_READ_FOR_ACCENTS])
            scored = [(s * _ACCENT_BOOST if n in having else s, n) for s, n in scored]
        pages: dict[int, list[int]] = {}
        for _, number in sorted(scored, key=itemgetter(0)):  # FTS5's scores are negative.
            pages.setdefault(number >> POSITION_BITS, []).append(number)
        return pages

    def _containing(self, start: str, scored: Sequence[tuple[float, int]]) -> set[int]:
        numbers = orjson.dumps([number for _, number in scored]).decode()
        listing = """SELECT number FROM json_each(?) JOIN chunks ON number = value
            WHERE instr(text, ?) OR instr(text, ?)"""
        return set(self._column(listing, numbers, start, start.capitalize()))

    def _language_weight(self, terms: Sequence[Term], stemmer: str) -> float:
        """To FTS5 every word of a rare language is rare, so its pages would fill the pool."""
        if len(self.stemmers) == 1:
            return 1
        counts = [
            (term.count, self._count(self._term_expression(term, [stemmer]))) for term in terms
        ]
        fair = sum(self.rarity(everywhere) for everywhere, here in counts if here)
        given = sum(_fts5_rarity(here, self.size) for _, here in counts if here)
        return fair / (given or 1)

    def _having_all(self, terms: Sequence[Term], pages: list[int]) -> list[int]:
        """In a very large index, the commonest terms are taken to be on every page."""
        budget = _MOST_LISTED
        for term in sorted(terms, key=lambda term: term.count):
            budget -= min(term.count, len(pages) * _PROBE_COST)
            if budget < 0:
                break
            pages = self._having(term, pages)
        return pages

    def _having(self, term: Term, pages: list[int]) -> list[int]:
        expression = self._term_expression(term, self.stemmers)
        if len(pages) * _PROBE_COST < term.count:
            return [page for page in pages if self._matches_in(page, expression, 1)]
        # One JSON array comes out of SQLite much faster than a row for each page.
        listing = f"SELECT json_group_array(rowid >> {POSITION_BITS}) FROM {self._table}(?)"
        [having] = self._column(listing, expression)
        return list(filter(set(orjson.loads(having)).__contains__, pages))

    def _add_quote(self, candidate: Candidate, page: int, term: Term) -> bool:
        """Whether the page has the quoted words themselves, as the index knows only their stems."""
        for number in self._matches_in(page, self._term_expression(term, self.stemmers)):
            [chunk] = schema.chunks_between(self._db, number, number)
            fields = fields_of(title_words(candidate.title), chunk)
            if any(has_phrase(words, term.phrases[0]) for words in fields):
                candidate.chunks += [chunk] * (chunk not in candidate.chunks)
                return True
        return False

    def _matches_in(self, page: int, expression: str, limit: int = -1) -> list[int]:
        within = f"SELECT rowid FROM {self._table}(?) WHERE rowid BETWEEN ? AND ? LIMIT ?"
        return self._column(within, expression, *chunk_span(page), limit)

    def _candidate(self, number: int, chunks: Sequence[int]) -> Candidate:
        first, last = chunk_span(number)
        id, url, title, language, last = self._db.execute(
            f"""SELECT id, url, title, {"language" if self._is_stemmed else "NULL"},
            (SELECT max(number) FROM chunks WHERE number <= ?) FROM pages WHERE number = ?""",
            (last, number),
        ).fetchone()
        best = [schema.chunks_between(self._db, n, n)[0] for n in chunks[:CHUNKS_A_CANDIDATE]]
        return Candidate(id, url, title, language, best, 0, len(chunks), last - first + 1)

    def _term_expression(self, term: Term, stemmers: Iterable[str]) -> str:
        spellings = (self._expression(*each) for each in product(term.phrases, stemmers))
        return " OR ".join(dict.fromkeys(spellings))

    def _phrase_expression(self, phrase: Phrase, stemmer: str) -> str:
        """A word has no quotes or spaces in it, so none can be read as FTS5's syntax."""
        spellings = product(*(self._tokens(word, stemmer) for word in phrase))
        return " OR ".join(f'"{" ".join(each)}"' for each in islice(spellings, _MOST_SPELLINGS))

    def _tokens(self, word: str, stemmer: str) -> list[str]:
        if not self._is_stemmed:
            return [fold(word)]
        stems = self._column(
            "SELECT stem FROM vocabulary WHERE word = ? AND stemmer = ?", fold(word), stemmer
        )
        stems.append(shared_stems(stemmer)[word])
        return [stem + MARKS[stemmer] for stem in dict.fromkeys(stems)]

    def _count_matches(self, expression: str) -> int:
        """Past a limit, it is estimated from how far into the index that limit was reached."""
        count, reached = self._db.execute(
            f"SELECT count(*), max(rowid) FROM (SELECT rowid FROM {self._table}(?) LIMIT ?)",
            (expression, _MOST_COUNTED),
        ).fetchone()
        if count < _MOST_COUNTED:
            return int(count)
        first, last = self._column(
            "SELECT min(number) FROM chunks UNION ALL SELECT max(number) FROM chunks"
        )
        return min(int(count * (last - first) / (reached - first)), self.size)

    def _scope_condition(self) -> str:
        """SQL that holds for the `rowid` of a chunk within the scope."""
        prefix, tag = self._scope.prefix, language_tag(self._scope.language)
        if not (prefix or self._scope.language):
            return "TRUE"
        pages = set(self._pages_under(prefix))
        if self._scope.language:
            speaking = "SELECT number FROM pages WHERE language = ? OR language GLOB ?"
            pages &= set(self._column(speaking, tag, f"{tag}-*") if self._is_stemmed else ())
        self._db.execute("CREATE TEMP TABLE scope (page INTEGER PRIMARY KEY)")
        self._db.executemany("INSERT INTO scope VALUES (?)", zip(sorted(pages)))
        return f"rowid >> {POSITION_BITS} IN scope"

    def _pages_under(self, prefix: str) -> list[int]:
        if not prefix.startswith("/"):
            return self._column(
                "SELECT number FROM pages WHERE url BETWEEN ? AND ?", *prefix_span(prefix)
            )
        rows = self._db.execute("SELECT number, url FROM pages WHERE instr(url, ?)", (prefix,))
        return [number for number, url in rows if is_under(url, prefix)]

    def _column(self, statement: str, *values: object) -> list[Any]:
        return [value for [value] in self._db.execute(statement, values)]


def _accented_starts(terms: Sequence[Term]) -> list[str]:
    """The first few typed words that have an accent before their ending, without that ending."""
    starts = [word[: max(len(word) - 1, 4)] for term in terms for word in term.typed]
    return [start for start in starts if start != fold(start)][:3]


def _fts5_rarity(count: int, chunks: int) -> float:
    """The inverse document frequency in FTS5's `bm25`."""
    return max(log((chunks - count + 0.5) / (count + 0.5)), 1e-6)
