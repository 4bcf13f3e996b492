"""Gives an engine of the user's own each chunk's `vector`, when a model is named."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from scrapy_htmlplain.search.embedding import EMBEDDED_BATCH_CHUNKS, Embedder
from scrapy_htmlplain.search.engine import Engine, IndexingError, Outcome, Page

_Write = Callable[[Sequence[Page]], Sequence[Outcome | IndexingError]]


def add_vectors_to_writes(engine: Engine, embedder: Embedder) -> None:
    """The engine stays the user's own object, so only its `write` is wrapped."""
    write: _Write = engine.write
    embedded: dict[int, tuple[Page, Page]] = {}

    def write_with_vectors(pages: Sequence[Page]) -> Sequence[Outcome | IndexingError]:
        nonlocal embedded
        # A batch that is tried again, whole or page by page, is not embedded again.
        if any(id(page) not in embedded for page in pages):
            embedded = {id(page): (page, _with_vectors(page, embedder)) for page in pages}
        return write([embedded[id(page)][1] for page in pages])

    engine.write = write_with_vectors  # type: ignore[method-assign]
    engine.max_batch_chunks = min(engine.max_batch_chunks, EMBEDDED_BATCH_CHUNKS)


def _with_vectors(page: Page, embedder: Embedder) -> Page:
    """A copy, since vectors do not belong in a replay file. A chunk that is held needs none."""
    chunks = [chunk.copy() for chunk in page.chunks]
    for id, chunk in zip(page.chunk_ids(), chunks, strict=True):
        if id not in page.held_ids:
            chunk["vector"] = embedder.embed_chunk(chunk).tolist()
    return replace(page, chunks=chunks)
