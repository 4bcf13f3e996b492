"""What a search engine must do, and the values that pass in and out of it.

The page is the unit of every write, so an engine never holds part of one.
"""

import re
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import sha256
from typing import TYPE_CHECKING, Final, NotRequired, Self, TypedDict
from uuid import UUID

import orjson

from scrapy_htmlplain.language import likely_language
from scrapy_htmlplain.urls import page_key

if TYPE_CHECKING:
    from scrapy_htmlplain.search.config import IndexConfig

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
    vector: NotRequired[list[float]]  # Given to a user's engine when a model is named.


@dataclass(slots=True)
class Page:
    """All that the index should hold under `id`. Without chunks, that is nothing."""

    id: str
    url: str
    title: str | None = None
    chunks: list[Chunk] = field(default_factory=list)
    language: str | None = None  # A tag such as "de" or "pt-BR". It chooses the stemmer.
    # For an engine that `stores_chunks`, the ledger says which `chunk_ids` the store surely has
    # already, and which ids of earlier versions it may still have and must delete.
    held_ids: Set[str] = frozenset()
    stale_ids: Set[str] = frozenset()

    @classmethod
    def at(
        cls,
        url: str,
        title: str | None = None,
        chunks: Sequence[Chunk] = (),
        language: str | None = None,
    ) -> Self:
        return cls(page_key(url), url, title, list(chunks), language)

    def guess_language(self) -> str | None:
        """For pages from an index that kept no languages."""
        return likely_language("\n".join(chunk["text"] for chunk in self.chunks), None)

    def digest(self) -> bytes:
        """Changes when the title or a chunk does. Indexes store it, so it is part of the format."""
        chunks = [{key: chunk[key] for key in _CONTENT} for chunk in self.chunks]
        content = {"id": self.id, "url": self.url, "title": self.title, "chunks": chunks}
        return sha256(orjson.dumps(content)).digest()[:16]

    def chunk_ids(self) -> list[str]:
        """A UUID for each chunk, which changes when anything that is stored with the chunk does.

        A chunk's own `id` would not do, since it outlives a change of title, heading or anchor.
        Stores keep these ids, so the recipe is part of the format.
        """
        about_page = (self.id, self.url, self.title, self.language)
        earlier: Counter[bytes] = Counter()
        ids = []
        for chunk in self.chunks:
            content = orjson.dumps([*about_page, chunk["url"], chunk["headings"], chunk["text"]])
            digest = sha256(b"%d\0" % earlier[content] + content).digest()
            ids.append(str(UUID(bytes=digest[:16], version=5)))
            earlier[content] += 1
        return ids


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
    language: str | None = None


@dataclass(frozen=True, slots=True)
class Results:
    hits: list[Hit]
    corrected: str | None = None  # What was searched for, if a word was completed or mended.
    has_more: bool = False
    also_searched: list[str] = field(default_factory=list)  # Other completions that were found.
    missing: list[str] = field(default_factory=list)  # The typed words that no page has.


@dataclass(frozen=True, slots=True)
class SearchFilter:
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
    """Only `write` is required. One thread at a time writes; any number may search."""

    max_batch_chunks = sys.maxsize
    # True if each chunk is a record of its own. Pages then come with `held_ids` and `stale_ids`.
    stores_chunks = False
    # True if it gets its vectors by itself. Otherwise, with a model, chunks come with a `vector`.
    embeds_chunks = False

    def __init__(self, config: "IndexConfig | None" = None, create: bool = False) -> None:  # noqa: B027
        """`create` is true when the engine is opened for writing."""

    @abstractmethod
    def write(self, pages: Sequence[Page]) -> Sequence[Outcome | IndexingError]:
        """Replace or remove each page, and give a result for each, in order.

        Ids are distinct within a call. Raising fails them all. Writing twice must be harmless.
        """

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        """The best pages for whatever a person typed, each page once."""
        raise IndexingError(f"{type(self).__name__} cannot be searched: it has no search method")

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
        scope = SearchFilter(prefix, language, tuple(filter(None, demoted)))
        start, stop = (min(at, sys.maxsize - 1) for at in (offset, offset + limit))
        return self._find(query, start, stop, scope)

    def _find(self, query: str, start: int, stop: int, scope: SearchFilter) -> Results:
        if scope != SearchFilter():
            raise IndexingError(f"{type(self).__name__} cannot filter or demote pages")
        hits = self.search(query, stop + 1)
        return Results(hits[start:stop], None, len(hits) > stop)

    def urls(self, prefix: str = "") -> Iterator[str]:
        """The URLs of the stored pages that start with `prefix`."""
        return iter(())

    def stored(self, ids: Sequence[str]) -> Iterable[Page]:
        """The stored pages among these ids."""
        return ()

    def digests(self) -> Iterable[tuple[str, str, bytes]] | None:
        """The id, URL and `Page.digest` of every stored page, or None if they cannot be listed."""
        return None

    def lacks(self, chunk_ids: Sequence[str]) -> Iterable[str]:
        """Those of these `Page.chunk_ids` that the store is known not to have."""
        return ()

    def close(self) -> None:  # noqa: B027 (optional)
        """Make every write searchable and let go of the connection."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
