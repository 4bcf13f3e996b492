"""Opens an OpenSearch index, and writes a document for each page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from opensearchpy import exceptions

from scrapy_htmlplain.search.analysis.stemming import language_tag
from scrapy_htmlplain.search.built_in import BuiltInEngine
from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.embedding import Model
from scrapy_htmlplain.search.engine import IndexingError, Outcome, Page, SearchFilter
from scrapy_htmlplain.search.opensearch import mapping
from scrapy_htmlplain.search.opensearch.migration import migrate
from scrapy_htmlplain.search.opensearch.reader import OpenSearchReader
from scrapy_htmlplain.search.opensearch.server import Json, Server


class _Described(NamedTuple):
    name: str  # Its own name, if the user's is an alias.
    version: int
    model: Model | None
    all_names: list[str]  # An alias may stand for several indexes.


class OpenSearchEngine(BuiltInEngine):
    def __init__(self, config: IndexConfig, create: bool = False) -> None:
        super().__init__(config)
        self._server = Server(config)
        self._indices = self._server.client.indices
        self._written = False
        with self._server.errors():
            if create:
                self._prepare()
            else:
                self._describe()

    def _prepare(self) -> None:
        index = self._server.index
        if not self._mappings():
            with self._vector_refusal():
                try:
                    definition = mapping.index_definition(self._model_to_record())
                    self._indices.create(index=index, body=definition)
                except exceptions.RequestError as error:
                    # Workers that start together all try to create it.
                    if error.error != "resource_already_exists_exception":
                        raise
        model = self._writable().model
        if wanted := None if model else self._model_to_record():
            self._migrated()
            chunks = {"type": "nested", "properties": mapping.vector_field(wanted)}
            addition = {"_meta": mapping.meta(wanted), "properties": {"chunks": chunks}}
            with self._vector_refusal():
                self._indices.put_mapping(index=index, body=addition)
        if model := model or wanted:
            self._indices.refresh(index=index)
            lacking = self._server.scan({"query": {"term": {"embedded": False}}, "_source": False})
            self._start_embedding(model, [found["_id"] for found in lacking])

    @contextmanager
    def _vector_refusal(self) -> Iterator[None]:
        """Trying the field needs no right to list the cluster's plugins."""
        try:
            yield
        except exceptions.RequestError as error:
            if self._config.embed and error.error == "mapper_parsing_exception":
                raise IndexingError(
                    f"{self._server.name} has no vector search: install the server's k-NN plugin, "
                    "or index without a model"
                ) from None
            raise

    def _mappings(self) -> Json:
        """By index. Unlike a request for `exists`, this one is told why it is refused."""
        try:
            return dict(self._indices.get_mapping(index=self._server.index))
        except exceptions.NotFoundError:
            return {}

    def _describe(self) -> _Described:
        """The oldest of the indexes that the name stands for."""
        mappings = self._mappings()
        found = []
        for index, described in mappings.items():
            meta = described["mappings"].get("_meta", {})
            version = meta.get(mapping.VERSION_KEY)
            if version is None:
                raise IndexingError(f"{self._server.name} is not an htmlplain index")
            if version > mapping.VERSION:
                raise IndexingError(
                    f"{self._server.name} has schema version {version}: upgrade scrapy-htmlplain"
                )
            found.append(_Described(index, version, mapping.model_in(meta), sorted(mappings)))
        if not found:
            raise IndexingError(f"{self._server.name}: no such index")
        return min(found, key=lambda described: described.version)

    def _writable(self) -> _Described:
        described = self._describe()
        if len(names := described.all_names) > 1:
            raise IndexingError(
                f"{self._server.name} stands for {len(names)} indexes ({', '.join(names)}). "
                "They can be searched together, but name one of them to write to"
            )
        return described

    def _migrated(self) -> _Described:
        while (described := self._writable()).version < mapping.VERSION:
            try:
                migrate(self._server, described.name)
            except (IndexingError, exceptions.TransportError):
                if self._describe() == described:  # Otherwise another worker was first.
                    raise
        return described

    def write(self, pages: Sequence[Page]) -> list[Outcome | IndexingError]:
        with self._server.errors():
            model = self._migrated().model
            fields = "digest,language,embedded" + (",chunks.text,chunks.vector" if model else "")
            stored = self._server.get([page.id for page in pages], _source_includes=fields)
        actions = {page.id: self._action(page, stored.get(page.id, {}), model) for page in pages}
        changes = {id: action for id, action in actions.items() if action}
        results = self._server.bulk(list(changes.values()), self._server.index)
        self._written = True
        outcomes = dict(zip(changes, results, strict=True))
        return [outcomes.get(page.id, Outcome.UNCHANGED) for page in pages]

    def _action(self, page: Page, stored: Json, model: Model | None) -> list[Json]:
        if not page.chunks:
            return [{"delete": {"_id": page.id}}]
        if stored.get("digest") == page.digest().hex():
            page = replace(page, language=language_tag(page.language) or stored["language"])
            if page.language == stored["language"] and (stored["embedded"] or not model):
                return []
        known = {c["text"]: c["vector"] for c in stored.get("chunks", ()) if "vector" in c}
        vectors = self._vectors(page, known, model) if model else []
        return [{"index": {"_id": page.id}}, mapping.document_of(page, vectors)]

    def stored(self, ids: Sequence[str]) -> list[Page]:
        with self._server.errors():
            if len(self._describe().all_names) > 1:
                documents = self._server.find(ids, mapping.WHOLE_PAGE)
            else:
                documents = self._server.get(ids, _source_includes=",".join(mapping.WHOLE_PAGE))
        return [mapping.page_from(id, document) for id, document in documents.items()]

    def urls(self, prefix: str = "") -> Iterator[str]:
        query = {"query": {"prefix": {"url": prefix}}, "_source": False, "docvalue_fields": ["url"]}
        return (found["fields"]["url"][0] for found in self._server.scan(query))

    def digests(self) -> Iterator[tuple[str, str, bytes]]:
        with self._server.errors():
            self._indices.refresh(index=self._server.index)  # A killed writer never did.
            has_digests = self._describe().version > 1
        fields = ["url", "digest"] if has_digests else mapping.WHOLE_PAGE
        for found in self._server.scan({"_source": fields}):
            id, page = found["_id"], found["_source"]
            if has_digests:
                yield id, page["url"], bytes.fromhex(page["digest"])
            else:
                yield id, page["url"], mapping.page_from(id, page).digest()

    def close(self) -> None:
        # If this fails, the writes are safe, and the server refreshes by itself too.
        with suppress(exceptions.TransportError):
            if self._written:
                self._indices.refresh(index=self._server.index)
        self._server.client.close()

    @contextmanager
    def _reading(self, scope: SearchFilter) -> Iterator[OpenSearchReader]:
        with self._server.errors():
            yield OpenSearchReader(self._server, scope, self._describe().model)
