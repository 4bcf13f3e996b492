"""Which row of last night a row is, and whether it has changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Final

from scrapy_htmlplain.datasets.formats.values import json_text
from scrapy_htmlplain.ledger.records import Row
from scrapy_htmlplain.ledger.sightings import Sighting
from scrapy_htmlplain.outputs import content_hash
from scrapy_htmlplain.urls import page_key

_PROVENANCE: Final = ("url", "status", "fetched_at")


def row_signatures(
    page: Sighting, rows: Sequence[Row], fields: Mapping[str, str], source_field: str | None
) -> list[str]:
    """What counts as a change of each row. `fields` maps the names of ours to their outputs."""
    markdown = "".join(str(row.get("main_markdown", "")) for row in rows)
    # The title and the main content, so that a new menu is no change.
    of_page = content_hash(f"{page.title} {page.text} {markdown}")
    return [_signature(row, of_page, fields, source_field) for row in rows]


def row_ids(key: str, url: str, rows: Sequence[Row], signatures: Sequence[str]) -> list[str]:
    """A row is known by its own `url` or `id`, so it may move to another page.

    A page's only row is known by the page. Any other is known by its content, so that an edit
    removes it and adds another.
    """
    names = [_name(row, url) for row in rows]
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else key if len(rows) == 1 else f"{key} {signature}"
        for name, signature in zip(names, signatures, strict=True)
    ]


def own_fields_signature(row: Row, fields: Mapping[str, str]) -> str:
    own = {name: value for name, value in row.items() if name not in fields and name != "url"}
    return content_hash(json_text(own)) if own else ""


def _signature(row: Row, of_page: str, fields: Mapping[str, str], source_field: str | None) -> str:
    own = own_fields_signature(row, fields)
    content = {n: v for n, v in row.items() if n in fields and fields[n] not in _PROVENANCE}
    if source_field:
        return content_hash(json_text(content)) + own
    return own if own and not content else of_page + own


def _name(row: Row, of_page: str) -> str | None:
    url, id = row.get("url"), row.get("id")
    if isinstance(url, str) and url != of_page:
        return page_key(url) + url.partition("#")[2]
    return f"id {id}" if isinstance(id, str | int) else None
