"""What the SQLite and OpenSearch engines share: the steps of a search, and keeping vectors."""

import logging
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import TYPE_CHECKING, Final

from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.embedding import (
    EMBEDDED_BATCH_CHUNKS,
    Embedder,
    Model,
    choices_of,
    load_embedder,
)
from scrapy_htmlplain.search.engine import Engine, Hit, IndexingError, Page, Results, SearchFilter
from scrapy_htmlplain.search.queries.fusion import fuse
from scrapy_htmlplain.search.queries.landing import at_the_spot, put_named_first
from scrapy_htmlplain.search.queries.notices import results_for
from scrapy_htmlplain.search.queries.ranking import rank
from scrapy_htmlplain.search.queries.reader import POOL, Candidate, Reader
from scrapy_htmlplain.search.queries.snippets import hit_for
from scrapy_htmlplain.search.queries.understanding import Query, understand

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

logger = logging.getLogger(__name__)

_INDEX_FILE: Final = re.compile(r"/index\.(?:html?|php)$")
_PAGES_FOR_NOTICES: Final = 10


class BuiltInEngine(Engine):
    embeds_chunks = True

    def __init__(self, config: IndexConfig) -> None:
        self._config = config

    @abstractmethod
    def _reading(self, scope: SearchFilter) -> AbstractContextManager[Reader]: ...

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        return self.find(query, limit).hits

    def _find(self, query: str, start: int, stop: int, scope: SearchFilter) -> Results:
        with self._reading(scope) as reader:
            # With a model, "boat" is to find ferries, and is no typo of "boot".
            is_real_word = self._embedder(reader.model).knows if reader.model else lambda _: False
            understood = understand(query, reader, is_real_word)
            ranked = _distinct(self._ranked(understood, reader, scope))
            pages = list(islice(ranked, max(stop + 1, _PAGES_FOR_NOTICES)))
            spots = [at_the_spot(page, understood, reader) for page in pages[start:stop]]
        hits = [hit_for(page, understood.terms, is_start) for page, is_start in spots]
        return results_for(understood, hits, len(pages) > stop, pages[:_PAGES_FOR_NOTICES])

    def _ranked(self, query: Query, reader: Reader, scope: SearchFilter) -> Iterator[Candidate]:
        """Pools have one size whatever the limit, so the pages of results never overlap."""
        candidates = reader.candidates(query.terms) if query.terms else iter(())
        pool = rank(list(islice(candidates, POOL)), query, reader, scope)
        if reader.model and query.meaning:
            pool = fuse(pool, query, self._embedder(reader.model), reader, scope)
        pool = put_named_first(pool, query, reader, scope)
        while pool:
            yield from pool
            pool = rank(list(islice(candidates, POOL)), query, reader, scope)

    def _embedder(self, recorded: Model) -> Embedder:
        """Settings may say where the index's model is now, but cannot change its vectors."""
        embedder = load_embedder(self._config.embed or recorded.name, recorded.choices)
        wanted = choices_of(self._config)._asdict()
        for name, kept in embedder.choices._asdict().items():
            if wanted[name] not in (None, False, kept):
                raise IndexingError(
                    f"{self._config.name} was made with HTMLPLAIN_INDEX_{name.upper()}={kept!r}. "
                    "Leave the setting out, or make a new index"
                )
        if not embedder.gives_vectors_of(recorded):
            raise IndexingError(
                f"{self._config.name} holds vectors of {recorded.name}, and {embedder.model.name} "
                "now gives others. Use the model that it was made with, or a new index"
            )
        return embedder

    def _model_to_record(self) -> Model | None:
        """For an index that has no model yet: the one that the settings name, if any."""
        config = self._config
        if config.embed:
            return load_embedder(config.embed, choices_of(config)).model
        if any(choices_of(config)):
            raise IndexingError(f"prompts and weights need a model, and {config.name} has none")
        return None

    def _vectors(self, page: Page, stored: Mapping[str, "Vector"], model: Model) -> list["Vector"]:
        """`stored` is by text: within a page, a chunk's id is new only if its text is."""
        embed = self._embedder(model).embed_chunk
        return [stored[c["text"]] if c["text"] in stored else embed(c) for c in page.chunks]

    def _start_embedding(self, model: Model, ids_without_vectors: Sequence[str]) -> None:
        """Fail now if the model does not load, and embed the pages that are older than it."""
        self._embedder(model)
        self.max_batch_chunks = EMBEDDED_BATCH_CHUNKS
        if ids_without_vectors:
            logger.warning("Embedding the %d page(s) that the index has", len(ids_without_vectors))
        for id in ids_without_vectors:
            for outcome in self.write(list(self.stored([id]))):
                if isinstance(outcome, IndexingError):
                    raise outcome


def _distinct(pages: Iterator[Candidate]) -> Iterator[Candidate]:
    """Each page once, one of `/a/` and `/a/index.html` if they read alike, and no rising score."""
    seen: set[object] = set()
    ceiling = float("inf")
    for page in pages:
        keys = (page.id, (_INDEX_FILE.sub("/", page.url), page.chunks[0]["text"]))
        if seen.isdisjoint(keys):
            seen.update(keys)
            ceiling = page.score = min(page.score, ceiling)
            yield page
