"""The engine for `langchain:module.function`, where the function returns a LangChain VectorStore.

Each chunk is a document under one of its page's `chunk_ids`. New ones are added before stale ones
are deleted, so a page is never missing, and a write that failed halfway can be repeated.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final

from langchain_core.documents import Document
from langchain_core.vectorstores import VectorStore

from scrapy_htmlplain.search.config import VECTOR_STORE_SCHEME, IndexConfig, load_object
from scrapy_htmlplain.search.engine import Engine, Hit, IndexingError, Outcome, Page, Unavailable

HEADING_SEPARATOR: Final = " › "
_AT_ONCE: Final = 256  # Below what any store or embedding service takes in one request.
_CHUNKS_A_HIT: Final = 5
_SNIPPET_CHARS: Final = 200
_LONGEST_MESSAGE: Final = 300
# The stores' clients share no class for an outage, but they name theirs alike.
_OUTAGE: Final = re.compile("Connect|Timeout|Network|Unavailable|RateLimit|OperationalError")
_PASSWORD: Final = re.compile(r"(?<=://)\S*@")


class StoreError(Exception):
    """A refusal that one page may have caused. The writer then tries the pages one by one."""


class VectorStoreEngine(Engine):
    stores_chunks = True
    embeds_chunks = True
    max_batch_chunks = _AT_ONCE

    def __init__(self, config: IndexConfig, create: bool = False) -> None:
        self._name = config.name
        if config.embed:
            raise IndexingError(
                f"{self._name} embeds with the store's own model, so leave out --embed. "
                "To use ours, give the store scrapy_htmlplain.langchain.HtmlPlainEmbeddings"
            )
        function = load_object(config.location[len(VECTOR_STORE_SCHEME) :], self._name)
        with self._errors(IndexingError):
            store = function()
        if not isinstance(store, VectorStore):
            raise IndexingError(f"{self._name} returned {type(store).__name__}, not a VectorStore")
        if create and type(store).delete is VectorStore.delete:
            raise IndexingError(f"{self._name}: {type(store).__name__} cannot delete old chunks")
        self._store = store

    def write(self, pages: Sequence[Page]) -> list[Outcome]:
        new: list[Document] = []
        stale: list[str] = []
        outcomes = []
        for page in pages:
            documents = chunk_documents(page)
            added = [each for each in documents if each.id not in page.held_ids]
            deleted = sorted(set(page.stale_ids).difference(each.id for each in documents))
            new += added
            stale += deleted
            if documents:
                outcomes.append(Outcome.WRITTEN if added or deleted else Outcome.UNCHANGED)
            else:
                outcomes.append(Outcome.REMOVED if deleted else Outcome.ABSENT)
        with self._errors(StoreError):
            for some in _slices(new):
                self._store.add_documents(some, ids=[each.id for each in some])
            for ids in _slices(stale):
                self._delete(ids)
        return outcomes

    def _delete(self, ids: list[str]) -> None:
        """Some stores, such as FAISS, refuse an id that is gone already."""
        gone = set(self.lacks(ids))
        present = [id for id in ids if id not in gone]
        if present and self._store.delete(present) is False:
            raise ValueError("the store did not delete the old chunks")

    def lacks(self, chunk_ids: Sequence[str]) -> list[str]:
        found: set[str] = set()
        with self._errors(IndexingError):
            for ids in _slices(list(chunk_ids)):
                try:
                    documents = self._store.get_by_ids(ids)
                except NotImplementedError:
                    return []
                found.update(str(each.id or each.metadata.get("chunk_id")) for each in documents)
        return [id for id in chunk_ids if id not in found]

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        if not (query.strip() and limit):
            return []
        with self._errors(IndexingError):
            documents = self._store.similarity_search(query, min(limit, _AT_ONCE) * _CHUNKS_A_HIT)
        hits: dict[object, Hit] = {}
        for rank, document in enumerate(documents, 1):
            hits.setdefault(document.metadata.get("source") or rank, _hit(document, 1 / rank))
        return list(hits.values())[:limit]

    @contextmanager
    def _errors(self, otherwise: type[Exception]) -> Iterator[None]:
        try:
            yield
        except IndexingError:
            raise
        except Exception as error:  # Each store has its own.
            reason = _PASSWORD.sub("", str(error).strip().partition("\n")[0])[:_LONGEST_MESSAGE]
            kind = Unavailable if _is_outage(error) else otherwise
            raise kind(f"{self._name}: {type(error).__name__}: {reason}") from None


def chunk_documents(page: Page) -> list[Document]:
    return [
        Document(
            chunk["text"],
            id=id,
            metadata={
                **page_metadata(page),
                "url": _address(page, chunk["url"] or ""),
                "headings": HEADING_SEPARATOR.join(chunk["headings"]),
                "chunk_id": id,
            },
        )
        for id, chunk in zip(page.chunk_ids(), page.chunks, strict=True)
    ]


def _address(page: Page, url: str) -> str:
    """The chunk of a saved page that has no URL has just an anchor, or nothing."""
    return page.url + url if url[:1] in ("", "#") else url


def page_metadata(page: Page) -> dict[str, str]:
    """Only strings, since some stores take no lists and no None."""
    language = {"language": page.language} if page.language else {}
    return {"source": page.url, "title": page.title or "", **language}


def _hit(document: Document, score: float) -> Hit:
    about, text = document.metadata, " ".join(document.page_content.split())
    snippet = text[:_SNIPPET_CHARS] + "…" * (len(text) > _SNIPPET_CHARS)
    headings = list(filter(None, str(about.get("headings", "")).split(HEADING_SEPARATOR)))
    url = str(about.get("url") or about.get("source", ""))
    title, language = about.get("title") or None, about.get("language") or None
    return Hit(url, title, headings, snippet, [], score, language)


def _is_outage(error: BaseException | None) -> bool:
    seen: list[BaseException] = []
    while error and error not in seen:
        status = getattr(error, "status_code", None)
        if status == 429 or (isinstance(status, int) and status >= 500):
            return True
        if any(_OUTAGE.search(kind.__name__) for kind in type(error).__mro__):
            return True
        seen.append(error)
        error = error.__cause__ or error.__context__
    return False


def _slices(values: list[Any]) -> Iterator[list[Any]]:
    return (values[at : at + _AT_ONCE] for at in range(0, len(values), _AT_ONCE))
