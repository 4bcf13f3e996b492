"""Copies a version 1 index into a new one, then turns its name into an alias of the copy.

The old index answers searches until one atomic request swaps the two, so a migration that is
killed or fails loses nothing. Several workers may migrate at once: one swap succeeds.
"""

import logging
import secrets
from contextlib import suppress
from itertools import islice
from typing import Final

from opensearchpy import exceptions

from scrapy_htmlplain.search.engine import IndexingError, Unavailable
from scrapy_htmlplain.search.opensearch import mapping
from scrapy_htmlplain.search.opensearch.server import Server

logger = logging.getLogger(__name__)

_PAGES_AT_ONCE: Final = 100
_KEPT_SETTINGS: Final = ("number_of_shards", "number_of_replicas", "refresh_interval")
_WRITE_BLOCK: Final = "index.blocks.write"


def migrate(server: Server, old: str) -> None:
    """`old` is the index's own name, which the user may know by an alias."""
    indices = server.client.indices
    described = indices.get(index=old)[old]
    settings = described["settings"]["index"]
    if settings.get("blocks", {}).get("write") == "true" and not _copies(server, old):
        raise IndexingError(f"{server.name} is read-only: {_WRITE_BLOCK} is set")
    definition = mapping.index_definition(None)
    definition["settings"] |= {key: settings[key] for key in _KEPT_SETTINGS if key in settings}
    new = f"{_copy_prefix(old)}{secrets.token_hex(4)}"
    logger.warning("Migrating %s to schema version %d, as %s", server.name, mapping.VERSION, new)
    indices.create(index=new, body=definition)
    try:
        # A writer of the last release must fail and save its pages, not write behind the copy.
        indices.put_settings(index=old, body={_WRITE_BLOCK: True})
        _copy(server, old, new)
        aliases = {**described["aliases"], old: {}}
        actions = [{"add": {"index": new, "alias": name, **how}} for name, how in aliases.items()]
        indices.update_aliases(body={"actions": [{"remove_index": {"index": old}}, *actions]})
    except BaseException:
        # A swap can succeed though its reply is lost, so ask before deleting anything.
        with suppress(exceptions.TransportError):
            current = indices.get_alias(index=old)
            if old in current and _copies(server, old) == [new]:
                indices.put_settings(index=old, body={_WRITE_BLOCK: None})
            if new not in current:
                indices.delete(index=new)
        raise
    with suppress(exceptions.TransportError):
        for abandoned in set(_copies(server, old)) - {new}:
            indices.delete(index=abandoned)


def _copy(server: Server, old: str, new: str) -> None:
    server.client.indices.refresh(index=old)
    documents = server.scan({"_source": mapping.WHOLE_PAGE}, _PAGES_AT_ONCE, old)
    while batch := list(islice(documents, _PAGES_AT_ONCE)):
        pages = [mapping.page_from(found["_id"], found["_source"]) for found in batch]
        for page in pages:
            page.language = page.guess_language()
        actions = [[{"index": {"_id": page.id}}, mapping.document_of(page)] for page in pages]
        for outcome in server.bulk(actions, new):
            if isinstance(outcome, IndexingError):
                raise outcome
    server.client.indices.refresh(index=new)
    had, has = (server.client.count(index=name)["count"] for name in (old, new))
    if had != has:
        raise Unavailable(f"{server.name}: the migration copied {has} of {had} pages")


def _copy_prefix(old: str) -> str:
    return f"{old}-htmlplain{mapping.VERSION}-"


def _copies(server: Server, old: str) -> list[str]:
    return list(server.client.indices.get_alias(index=f"{_copy_prefix(old)}*"))
