"""The tables of an index file, and how both reading and writing address them."""

import sqlite3
from typing import TYPE_CHECKING, Final

import orjson

from scrapy_htmlplain.search.analysis.fields import Fields
from scrapy_htmlplain.search.analysis.stemming import ENGLISH, STEMMERS
from scrapy_htmlplain.search.embedding import Model
from scrapy_htmlplain.search.engine import Chunk, IndexingError, Page
from scrapy_htmlplain.search.models.recipe import Choices

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

VERSION: Final = 3
APPLICATION_ID: Final = int.from_bytes(b"htpl")
# A chunk's number is its page's number followed by its position, so ranking needs no join.
POSITION_BITS: Final = 24
COLUMNS: Final = ", ".join(Fields._fields)
_VECTOR_TYPE: Final = "<f2"
_OLDEST_SQLITE: Final = (3, 31)  # The first with generated columns.

# What every version has. A new file gets these, and is then migrated like an old one.
CONTENT: Final = (
    """CREATE TABLE pages (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE, url TEXT NOT NULL, title TEXT, digest BLOB NOT NULL)""",
    f"""CREATE TABLE chunks (
        number INTEGER PRIMARY KEY, url TEXT, headings TEXT NOT NULL, text TEXT NOT NULL,
        page INTEGER AS (number >> {POSITION_BITS}))""",
    f"PRAGMA application_id = {APPLICATION_ID}",
)

# Stems carry their language, or "news" would find English pages through its French stem, "new".
MARKS: Final = {name: "" if name == ENGLISH else f"·{code}" for code, name in STEMMERS.items()}


def check_sqlite_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise IndexingError(
            f"a search index needs SQLite {needed} or later, "
            f"and this Python has SQLite {sqlite3.sqlite_version}"
        )


def version_of(db: sqlite3.Connection, name: str) -> int:
    [application] = db.execute("PRAGMA application_id").fetchone()
    [version] = db.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID:
        raise IndexingError(f"{name} is not an htmlplain index")
    if version > VERSION:
        raise IndexingError(f"{name} has schema version {version}: upgrade scrapy-htmlplain")
    return int(version)


def chunk_span(page: int) -> tuple[int, int]:
    """The first and last number that a chunk of this page can have."""
    return page << POSITION_BITS, ((page + 1) << POSITION_BITS) - 1


def chunks_between(db: sqlite3.Connection, first: int, last: int) -> list[Chunk]:
    rows = db.execute(
        "SELECT url, headings, text FROM chunks WHERE number BETWEEN ? AND ?", (first, last)
    )
    return [
        {"text": text, "headings": orjson.loads(names), "url": url} for url, names, text in rows
    ]


def whole_page(db: sqlite3.Connection, number: int) -> Page:
    rows = db.cursor()
    rows.row_factory = sqlite3.Row
    row = dict(rows.execute("SELECT * FROM pages WHERE number = ?", (number,)).fetchone())
    language = row.get("language")  # Version 1 has none.
    chunks = chunks_between(db, *chunk_span(number))
    return Page(row["id"], row["url"], row["title"], chunks, language)


def model_of(db: sqlite3.Connection) -> Model | None:
    for name, probe, *choices in db.execute("SELECT * FROM model"):  # Version 2 has no choices.
        chosen = Choices(**orjson.loads(choices[0])) if any(choices) else None
        return Model(name, orjson.loads(probe), chosen)
    return None


def record_model(db: sqlite3.Connection, model: Model) -> None:
    assert model.choices
    values = (orjson.dumps(each).decode() for each in (model.probe, model.choices._asdict()))
    db.execute("INSERT INTO model VALUES (?, ?, ?)", (model.name, *values))


def pack_vector(vector: "Vector") -> bytes:
    return vector.astype(_VECTOR_TYPE).tobytes()


def unpack_vector(blob: bytes) -> "Vector":
    import numpy

    return numpy.frombuffer(blob, _VECTOR_TYPE).astype(numpy.float32)


def prefix_span(prefix: str) -> tuple[str, str]:
    """Bounds for BETWEEN that an SQL index can use."""
    return prefix, prefix + "\U0010ffff"
