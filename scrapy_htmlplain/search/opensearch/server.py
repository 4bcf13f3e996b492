"""A connection to one index on a server, and what its failures mean."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Final
from urllib.parse import unquote, urlsplit

import orjson
from opensearchpy import OpenSearch, exceptions
from urllib3 import make_headers

from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.engine import IndexingError, Outcome, Unavailable

Json = dict[str, Any]

_TIMEOUT_SECONDS: Final = 30
_SCROLL_LIFE: Final = "5m"
_CONNECTIONS: Final = 10
_TOO_LARGE: Final = 413
# 409: another worker wrote the same page at the same moment.
_TRANSIENT: Final = frozenset({408, 409, 429, 500, 502, 503, 504})
_STATES: Final = {"cluster_block_exception": "blocked", "index_closed_exception": "closed"}
_OUTCOMES: Final = {
    "created": Outcome.WRITTEN,
    "updated": Outcome.WRITTEN,
    "deleted": Outcome.REMOVED,
    "not_found": Outcome.ABSENT,
}


class Server:
    def __init__(self, config: IndexConfig) -> None:
        self.name = config.name
        # The client logs every request's body, and a traceback for each failure that we report.
        for log in map(logging.getLogger, ("opensearch", "opensearchpy.trace")):
            log.setLevel(log.level or logging.ERROR)
        with self.errors():
            url = urlsplit(config.name)
            prefix, _, self.index = url.path.rstrip("/").rpartition("/")
            if not url.hostname or not self.index or url.query:
                raise IndexingError(f"{self.name}: expected https://host:9200/index-name")
            secure = url.scheme == "https"
            self.client = OpenSearch(
                [{"host": url.hostname, "port": url.port or (443 if secure else 80)}],
                url_prefix=prefix,
                use_ssl=secure,
                verify_certs=config.verify_certs,
                ca_certs=config.ca_certs or None,
                headers=_authorization(config),
                timeout=_TIMEOUT_SECONDS,
                max_retries=0,
                pool_maxsize=_CONNECTIONS,
            )

    def search(self, body: Json) -> Json:
        return self._whole(self.client.search(index=self.index, body=body))

    def search_each(self, bodies: Sequence[Json]) -> list[Json]:
        if not bodies:
            return []
        lines = _lines([line for body in bodies for line in ({}, body)])
        replies = self.client.msearch(index=self.index, body=lines)["responses"]
        return [self._whole(reply) for reply in replies]

    def scan(self, body: Json, at_once: int = 1000, index: str = "") -> Iterator[Json]:
        """Every hit. The client's own helper takes a reply that timed out for a whole one."""
        with self.errors():
            body = {**body, "size": at_once, "sort": "_doc"}
            reply = self.client.search(index=index or self.index, body=body, scroll=_SCROLL_LIFE)
            try:
                while hits := self._whole(reply)["hits"]["hits"]:
                    yield from hits
                    step = {"scroll_id": reply["_scroll_id"], "scroll": _SCROLL_LIFE}
                    reply = self.client.scroll(body=step)
            finally:
                with suppress(exceptions.TransportError):
                    self.client.clear_scroll(body={"scroll_id": [reply.get("_scroll_id")]})

    def get(self, ids: Sequence[str], **parameters: str) -> dict[str, Json]:
        """The documents as they are now, refreshed or not."""
        if not ids:
            return {}
        found = self.client.mget(index=self.index, body={"ids": ids}, params=parameters)["docs"]
        return {each["_id"]: each["_source"] for each in map(self._whole, found) if each["found"]}

    def find(self, ids: Sequence[str], fields: list[str]) -> dict[str, Json]:
        """Like `get`, but as searches see them. It works through an alias of several indexes."""
        body = {"query": {"ids": {"values": ids}}, "_source": fields, "size": len(ids)}
        return {found["_id"]: found["_source"] for found in self.search(body)["hits"]["hits"]}

    def bulk(self, actions: Sequence[list[Json]], index: str) -> list[Outcome | IndexingError]:
        """Each action is its lines of the request."""
        if not actions:
            return []
        body = _lines([line for action in actions for line in action])
        try:
            reply = self.client.bulk(body=body, index=index)
        except exceptions.TransportError as error:
            if error.status_code == _TOO_LARGE and (half := len(actions) // 2):
                return self.bulk(actions[:half], index) + self.bulk(actions[half:], index)
            return [self._explain(error)] * len(actions)
        # The reply is "200 OK" even when every item in it failed.
        results = [self._result(result) for item in reply["items"] for result in item.values()]
        if len(results) != len(actions):
            return [Unavailable(f"{self.name} answered only in part")] * len(actions)
        return results

    def _result(self, item: dict[str, Any]) -> Outcome | IndexingError:
        if error := item.get("error"):
            return self._refusal(item["status"], error)
        return _OUTCOMES[item["result"]]

    def _whole(self, reply: Json) -> Json:
        """With "200 OK", a server also gives what it had when a shard failed or time ran out."""
        shards = reply.get("_shards", {})
        if cause := reply.get("error"):
            raise self._refusal(reply.get("status"), cause)
        if reply.get("timed_out"):
            raise Unavailable(f"{self.name} answered only in part: it ran out of time")
        if shards.get("failed") or shards.get("successful", 0) < shards.get("total", 0):
            raise Unavailable(
                f"{self.name} answered only in part: "
                f"from {shards['successful']} of {shards['total']} shards"
            )
        return reply

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.TransportError as error:
            raise self._explain(error) from None
        except (exceptions.OpenSearchException, ValueError) as error:
            raise IndexingError(f"{self.name}: {error}") from None

    def _explain(self, error: exceptions.TransportError) -> IndexingError:
        if isinstance(error, exceptions.SSLError) and "CERTIFICATE_VERIFY_FAILED" in error.error:
            return IndexingError(
                f"{self.name}: {error.error}. "
                "For a private authority, set HTMLPLAIN_INDEX_CA_CERTS to its certificate"
            )
        if isinstance(error, exceptions.ConnectionError):
            return Unavailable(f"{self.name} cannot be reached: {error.error}")
        cause = error.info.get("error") if isinstance(error.info, dict) else None
        if isinstance(cause, dict) and cause.get("type") in _STATES:
            return self._refusal(error.status_code, cause)
        if error.status_code in (401, 403):
            # The reply is left out, since it can quote the credentials.
            return IndexingError(
                f"{self.name} refused access (HTTP {error.status_code}): "
                "check HTMLPLAIN_INDEX_USER and HTMLPLAIN_INDEX_PASSWORD"
            )
        return self._failure(error.status_code, str(error))

    def _refusal(self, status: int | str | None, cause: Json | str) -> IndexingError:
        """`cause` is a reply's `error`. That of one document in `mget` comes without a status."""
        if not isinstance(cause, dict):
            return self._failure(status or 503, cause)
        kind, reason = cause.get("type"), str(cause.get("reason"))
        if kind not in _STATES:
            return self._failure(status or 503, f"{kind}: {reason}")
        # A block for a full disk or a cluster that is starting lifts by itself.
        is_passing = status in _TRANSIENT or "SERVICE_UNAVAILABLE" in reason
        message = f"{self.name} is {_STATES[kind]} on the server: {reason[:300]}"
        return Unavailable(message) if is_passing else IndexingError(message)

    def _failure(self, status: int | str, reason: str) -> IndexingError:
        kind = Unavailable if status in _TRANSIENT else IndexingError
        return kind(f"{self.name} answered HTTP {status}: {reason[:300]}")


def _authorization(config: IndexConfig) -> dict[str, str]:
    # The client would encode as Latin-1, where the server decodes UTF-8.
    user, _, password = map(unquote, config.credentials.partition(":"))
    pair = f"{user or config.user}:{password or config.password}"
    return make_headers(basic_auth=pair, basic_auth_encoding="utf-8") if pair != ":" else {}


def _lines(values: Sequence[Json]) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return b"".join(orjson.dumps(value, option=options) for value in values)
