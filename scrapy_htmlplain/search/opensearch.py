"""The OpenSearch engine, through the official client. It reports failures and never retries."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import orjson
from opensearchpy import OpenSearch, exceptions, helpers
from urllib3 import make_headers

from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.engine import (
    Engine,
    Hit,
    IndexingError,
    Outcome,
    Page,
    Unavailable,
)
from scrapy_htmlplain.search.fields import fields_of
from scrapy_htmlplain.search.opensearch_mapping import SCHEMA_VERSION, VERSION_KEY, index_definition
from scrapy_htmlplain.search.snippets import hit_for, without_twins
from scrapy_htmlplain.search.words import terms

_TIMEOUT_SECONDS = 30
_MAX_RESULTS = 10_000
_TOO_LARGE = 413
# 409: another worker wrote the same page at the same moment.
_TRANSIENT = frozenset({408, 409, 429, 500, 502, 503, 504})
_OUTCOMES = {
    "created": Outcome.WRITTEN,
    "updated": Outcome.WRITTEN,
    "noop": Outcome.UNCHANGED,
    "deleted": Outcome.REMOVED,
    "not_found": Outcome.ABSENT,
}
_FIELDS = [
    "chunks.title^2",
    "chunks.headings^2.5",
    "chunks.anchor^2",
    "chunks.lead",
    "chunks.text",
]


class OpenSearchEngine(Engine):
    def __init__(self, config: IndexConfig, create: bool = False) -> None:
        self._name = config.name
        self._written = False
        # The client logs every request's body, and a traceback for each failure that we report.
        for log in map(logging.getLogger, ("opensearch", "opensearchpy.trace")):
            log.setLevel(log.level or logging.ERROR)
        with self._errors():
            url = urlsplit(config.name)
            prefix, _, self._index = url.path.rstrip("/").rpartition("/")
            if not url.hostname or not self._index or url.query:
                raise IndexingError(f"{self._name}: expected https://host:9200/index-name")
            secure = url.scheme == "https"
            self._client = OpenSearch(
                [{"host": url.hostname, "port": url.port or (443 if secure else 80)}],
                url_prefix=prefix,
                use_ssl=secure,
                verify_certs=config.verify_certs,
                ca_certs=config.ca_certs or None,
                headers=_authorization(config),
                timeout=_TIMEOUT_SECONDS,
                max_retries=0,
            )
            self._prepare(create)

    def _prepare(self, create: bool) -> None:
        indices = self._client.indices
        if not indices.exists(index=self._index):
            if not create:
                raise IndexingError(f"{self._name}: no such index")
            try:
                indices.create(index=self._index, body=index_definition())
            except exceptions.RequestError as error:
                # Workers that start together all try to create it.
                if error.error != "resource_already_exists_exception":
                    raise
        for index in indices.get_mapping(index=self._index).values():
            version = index["mappings"].get("_meta", {}).get(VERSION_KEY)
            if version is None:
                raise IndexingError(f"{self._name} is not an htmlplain index")
            if version > SCHEMA_VERSION:
                raise IndexingError(
                    f"{self._name} has schema version {version}: upgrade scrapy-htmlplain"
                )

    def write(self, pages: Sequence[Page]) -> list[Outcome | IndexingError]:
        body = b"".join(
            orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)
            for page in pages
            for line in _bulk_lines(page)
        )
        try:
            reply = self._client.bulk(body=body, index=self._index)
        except exceptions.TransportError as error:
            if error.status_code == _TOO_LARGE and (half := len(pages) // 2):
                return self.write(pages[:half]) + self.write(pages[half:])
            return [self._explain(error)] * len(pages)
        self._written = True
        # The reply is "200 OK" even when every item in it failed.
        return [self._result(result) for item in reply["items"] for result in item.values()]

    def _result(self, item: dict[str, Any]) -> Outcome | IndexingError:
        if error := item.get("error"):
            return self._failure(item["status"], f"{error['type']}: {error.get('reason')}")
        return _OUTCOMES[item["result"]]

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        wanted = terms(query)
        if not wanted:
            return []
        with self._errors():
            reply = self._client.search(index=self._index, body=_search_body(wanted, 2 * limit))
        return without_twins((_hit(found, wanted) for found in reply["hits"]["hits"]), limit)

    def urls(self, prefix: str = "") -> Iterator[str]:
        query = {"query": {"prefix": {"url": prefix}}, "_source": False, "docvalue_fields": ["url"]}
        with self._errors():
            for hit in helpers.scan(self._client, query, index=self._index):
                yield hit["fields"]["url"][0]

    def stored(self, ids: Sequence[str]) -> list[Page]:
        with self._errors():
            found = self._client.mget(index=self._index, body={"ids": ids})["docs"] if ids else []
        for error in filter(None, (document.get("error") for document in found)):
            raise Unavailable(f"{self._name} answered in part: {error.get('reason')}")
        return [Page(each["_id"], **each["_source"]) for each in found if each["found"]]

    def close(self) -> None:
        try:
            if self._written:
                self._client.indices.refresh(index=self._index)
        except exceptions.TransportError:
            pass  # The writes are safe, and the server refreshes by itself too.
        finally:
            self._client.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.TransportError as error:
            raise self._explain(error) from None
        except (exceptions.OpenSearchException, ValueError) as error:
            raise IndexingError(f"{self._name}: {error}") from None

    def _explain(self, error: exceptions.TransportError) -> IndexingError:
        if isinstance(error, exceptions.SSLError) and "CERTIFICATE_VERIFY_FAILED" in error.error:
            return IndexingError(
                f"{self._name}: {error.error}. "
                "For a private authority, set HTMLPLAIN_INDEX_CA_CERTS to its certificate"
            )
        if isinstance(error, exceptions.ConnectionError):
            return Unavailable(f"{self._name} cannot be reached: {error.error}")
        if error.status_code in (401, 403):
            # The reply is left out, since it can quote the credentials.
            return IndexingError(
                f"{self._name} refused access (HTTP {error.status_code}): "
                "check HTMLPLAIN_INDEX_USER and HTMLPLAIN_INDEX_PASSWORD"
            )
        return self._failure(error.status_code, str(error))

    def _failure(self, status: int | str, reason: str) -> IndexingError:
        kind = Unavailable if status in _TRANSIENT else IndexingError
        return kind(f"{self._name} answered HTTP {status}: {reason[:300]}")


def _authorization(config: IndexConfig) -> dict[str, str]:
    # The client would encode as Latin-1, where the server decodes UTF-8.
    user, _, password = map(unquote, config.credentials.partition(":"))
    pair = f"{user or config.user}:{password or config.password}"
    return make_headers(basic_auth=pair, basic_auth_encoding="utf-8") if pair != ":" else {}


def _bulk_lines(page: Page) -> list[dict[str, Any]]:
    if not page.chunks:
        return [{"delete": {"_id": page.id}}]
    # Each chunk repeats the title, so that one nested query can weigh all the fields.
    chunks = [
        {
            **fields_of(page.title, chunk)._asdict(),
            "headings": chunk["headings"],
            "url": chunk["url"],
        }
        for chunk in page.chunks
    ]
    document = {"url": page.url, "title": page.title, "chunks": chunks}
    # Unlike "index", "update" leaves an unchanged page alone.
    return [{"update": {"_id": page.id}}, {"doc": document, "doc_as_upsert": True}]


def _hit(found: dict[str, Any], wanted: Sequence[str]) -> Hit:
    page = found["_source"]
    chunk = found["inner_hits"]["chunks"]["hits"]["hits"][0]["_source"]
    return hit_for(page["url"], page["title"], chunk, wanted, found["_score"])


def _search_body(wanted: Sequence[str], limit: int) -> dict[str, Any]:
    """Pages with every term, ranked by their best chunk; first those with all in one chunk."""

    def in_chunks(query: dict[str, Any], **options: Any) -> dict[str, Any]:
        return {"nested": {"path": "chunks", "query": query, **options}}

    phrases = [
        {"multi_match": {"query": term, "type": "phrase", "fields": _FIELDS, "tie_breaker": 1}}
        for term in wanted
    ]
    together = {"constant_score": {"filter": {"bool": {"filter": phrases}}, "boost": 100}}
    ranking = {"bool": {"should": [*phrases, together] if len(phrases) > 1 else phrases}}
    return {
        "size": min(limit, _MAX_RESULTS),
        "track_total_hits": False,
        "_source": ["url", "title"],
        "query": {
            "bool": {
                "filter": [in_chunks(phrase) for phrase in phrases],
                "must": in_chunks(ranking, score_mode="max", inner_hits={"size": 1}),
            }
        },
    }
