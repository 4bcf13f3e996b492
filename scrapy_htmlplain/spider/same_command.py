"""Keeps a state folder to the command that began it, since its rows depend on that command."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from hashlib import sha256

from scrapy_htmlplain.ledger.database import StateError
from scrapy_htmlplain.ledger.ledger import Ledger
from scrapy_htmlplain.spider.walk import Walk


def check_command(
    ledger: Ledger,
    walk: Walk,
    starts: list[str],
    choices: Mapping[str, object],
    may_edit_starts: bool,
) -> None:
    """`choices` are named as in "it had ...". One that either command lacks is not compared."""
    # Digests, since an index's address may hold a password.
    digests = {name: _digest(value) for name, value in choices.items()}
    db = ledger.db
    if owner := db.fact("spider"):
        raise StateError(f"{db.folder} holds the state of the spider {owner!r}; use another folder")
    if ledger.pages.has_any("notes NOT NULL"):
        before = db.fact("choices", {})
        differences = [name for name in digests if before.get(name, digests[name]) != digests[name]]
        old, new = set(db.fact("starts", [])), set(starts)
        if old != new and not (may_edit_starts and len(old & new) * 2 > len(old)):
            differences.insert(0, f"other start URLs, such as {min(old - new or old)}")
        if differences:
            raise StateError(
                f"the crawl in {db.folder} was another command, with "
                f"{' and '.join(differences)}; repeat that command, or use a new folder"
            )
    else:  # it has no page yet, so nothing is lost
        walk.clear()
    db.note("starts", starts)
    db.note("choices", digests)


def _digest(value: object) -> str:
    return sha256(json.dumps(value, default=_plain, sort_keys=True).encode()).hexdigest()[:16]


def _plain(value: object) -> object:
    if is_dataclass(value):
        # Less the defaults, so that a release with one more option still takes the folder.
        chosen = ((field, getattr(value, field.name)) for field in fields(value) if field.compare)
        return {f.name: given for f, given in chosen if given and given != f.default}
    if callable(value):
        return getattr(value, "__qualname__", type(value).__qualname__)
    if isinstance(value, Mapping):
        return dict(value)
    return sorted(value) if isinstance(value, set | frozenset) else str(value)
