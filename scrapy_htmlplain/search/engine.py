"""What a search engine must do, and the values that pass in and out of it.

The page is the unit of every write, so an engine never holds part of one.
"""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import sha256
from typing import Final, NotRequired, Self, TypedDict

import orjson

from scrapy_htmlplain.language import likely_language

_ORIGIN: Final = re.compile(r"^[^/]*//[^/]*")
_CONTENT: Final = ("text", "headings", "url")


class IndexingError(Exception):
    """A failure that trying again will not mend. The message holds no credentials."""


class Unavailable(IndexingError):
    """The engine is down or busy, and a later attempt may succeed."""


class Chunk(TypedDict):
    text: str
    headings: list[str]
    url: str | None
    id: NotRequired[str]


@dataclass(slots=True)
class Page:
    """All that the index should hold under `id`. Without chunks, that is nothing."""

    id: str
    url: str
    title: str | None = None
    chunks: list[Chunk] = field(default_factory=list)
    language: str | None = None  # A tag such as "de" or "pt-BR". It chooses the stemmer.

    @classmethod
    def at(
        cls,
        url: str,
        title: str | None = None,
        chunks: Sequence[Chunk] = (),
        language: str | None = None,
    ) -> Self:
        return cls(page_id(url), url, title, list(chunks), language)

    def guess_language(self) -> str | None:
        """For pages from an index that kept no languages."""
        return likely_language("\n".join(chunk["text"] for chunk in self.chunks), None)

    def digest(self) -> bytes:
        """Changes when the title or a chunk does. Indexes store it, so it is part of the format."""
        chunks = [{key: chunk[key] for key in _CONTENT} for chunk in self.chunks]
        content = {"id": self.id, "url": self.url, "title": self.title, "chunks": chunks}
        return sha256(orjson.dumps(content)).digest()[:16]


def page_id(url: str, request_body: bytes = b"") -> str:
    """The same 32 characters for every spelling of a URL, however long it is."""
    from w3lib.url import canonicalize_url  # Searching starts faster without it.

    return sha256(canonicalize_url(url).encode() + request_body).hexdigest()[:32]


class Outcome(StrEnum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    ABSENT = "absent"  # There was nothing to remove.


@dataclass(frozen=True, slots=True)
class Hit:
    """A page's best section. `highlights` are the (start, end) of matches in `snippet`."""

    url: str
    title: str | None
    headings: list[str]
    snippet: str
    highlights: list[tuple[int, int]]
    score: float


@dataclass(frozen=True, slots=True)
class Results:
    hits: list[Hit]
    corrected: str | None = None  # What was searched for, if a word was completed or mended.
    has_more: bool = False


@dataclass(frozen=True, slots=True)
class Scope:
    """Which pages a search looks at, and which of them it ranks lower."""

    prefix: str = ""
    language: str = ""
    demote: Sequence[str] = ()

    def demotes(self, url: str) -> bool:
        return any(is_under(url, prefix) for prefix in self.demote)


def is_under(url: str, prefix: str) -> bool:
    """A prefix that starts with a slash is one of the URL's path, on any host."""
    return (_ORIGIN.sub("", url) if prefix.startswith("/") else url).startswith(prefix)


class Engine(ABC):
    """Built as `Engine(config, create)`. One thread at a time writes; any number may search."""

    max_batch_chunks = sys.maxsize

    @abstractmethod
    def write(self, pages: Sequence[Page]) -> Sequence[Outcome | IndexingError]:
        """Replace or remove each page, and give a result for each, in order.

        Ids are distinct within a call. Raising fails them all. Writing twice must be harmless.
        """

    @abstractmethod
    def search(self, query: str, limit: int = 10) -> list[Hit]:
        """The best pages for whatever a person typed, each page once."""

    def find(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        prefix: str = "",
        language: str = "",
        demote: str | Sequence[str] = (),
    ) -> Results:
        """`search`, with paging and filters. Pages under a prefix in `demote` rank lower."""
        if limit < 0 or offset < 0:
            raise ValueError(f"limit and offset must be 0 or more, not {limit} and {offset}")
        demoted = [demote] if isinstance(demote, str) else demote
        scope = Scope(prefix, language, tuple(filter(None, demoted)))
        start, stop = (min(at, sys.maxsize - 1) for at in (offset, offset + limit))
        return self._find(query, start, stop, scope)

    def _find(self, query: str, start: int, stop: int, scope: Scope) -> Results:
        if scope != Scope():
            raise IndexingError(f"{type(self).__name__} cannot filter or demote pages")
        hits = self.search(query, stop + 1)
        return Results(hits[start:stop], None, len(hits) > stop)

    def urls(self, prefix: str = "") -> Iterator[str]:
        """The URLs of the stored pages that start with `prefix`."""
        return iter(())

    def stored(self, ids: Sequence[str]) -> Iterable[Page]:
        """The stored pages among these ids."""
        return ()

    def close(self) -> None:  # noqa: B027 (optional)
        """Make every write searchable and let go of the connection."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
