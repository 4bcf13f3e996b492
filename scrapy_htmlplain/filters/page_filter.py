"""Filtering in two steps: `fingerprint` does the work, in any process, and `PageFilter` decides."""

import sqlite3
from typing import NamedTuple

from scrapy_htmlplain import Document
from scrapy_htmlplain.filters import minhash
from scrapy_htmlplain.filters.duplicates import Duplicates, Record
from scrapy_htmlplain.filters.options import FilterOptions
from scrapy_htmlplain.filters.stores import SqliteStore, Store
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions, content_hash, main_text


class Drop(NamedTuple):
    reason: str  # "opt_out", "too_short", "language" or "duplicate"
    message: str  # goes after the page's name
    original: str | None = None  # the URL of the page that it copies
    original_hash: str | None = None  # and the `content_hash` that that page had then


class Fingerprint(NamedTuple):
    drop: Drop | None = None  # what the page alone decides
    digest: str = ""
    signature: bytes = b""


def fingerprint(
    document: Document, options: FilterOptions, outputs: OutputOptions, text: str | None = None
) -> Fingerprint:
    """All that `PageFilter` needs of a page. Give its main `text` if you have it already."""
    if not options:
        return Fingerprint()
    if options.obey_opt_outs and (reserved := document.opt_outs()):
        return Fingerprint(Drop("opt_out", f"opts out with {', '.join(reserved)}"))
    text = main_text(document, outputs) if text is None else text
    if len(text) < options.min_chars:
        return Fingerprint(Drop("too_short", f"has only {len(text)} characters"))
    if options.languages:
        language = OUTPUTS["language"](document, outputs)
        if language not in options.languages:
            return Fingerprint(Drop("language", f"has the language {language or 'unknown'}"))
    # Pages without text, such as galleries, are not copies of one another.
    if not (options.drop_duplicates and text):
        return Fingerprint()
    signature = minhash.signature(text) if options.drop_duplicates == "near" else b""
    return Fingerprint(None, content_hash(text), signature)


class PageFilter:
    """Keeps the first of each set of copies. Without a store, it uses a temporary file."""

    def __init__(self, store: Store | None = None) -> None:
        self._own_db = None
        if store is None:
            self._own_db = sqlite3.connect("")
            store = SqliteStore(self._own_db)
        self._duplicates = Duplicates(store)

    def judge(self, page: Fingerprint, url: str | None, name: str | None = None) -> Drop | None:
        """Why to drop the page, or None to keep it.

        A page that may come again needs a `name`, usually its URL. It then replaces its earlier
        version, and is no copy of it.
        """
        if not page.digest:
            if name:
                self.forget(name)
            return page.drop
        original = self._duplicates.admit(Record(page.digest, url or "", page.signature), name)
        if original is None:
            return None
        likeness = "the same" if original.digest == page.digest else "nearly the same"
        message = f"has {likeness} content as {original.url or 'an earlier page'}"
        return Drop("duplicate", message, original.url or None, original.digest)

    def forget(self, name: str) -> None:
        """The page is gone, so its text may be kept under another URL."""
        self._duplicates.forget(name)

    def close(self) -> None:
        if self._own_db:
            self._own_db.close()
