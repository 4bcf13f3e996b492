"""Feeds converted pages to the ledger, when there is an old dataset or an index to lose."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Final

from scrapy_htmlplain.cli.convert.pages import Converted, file_url
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.ledger.database import StateError
from scrapy_htmlplain.ledger.datasets import Datasets
from scrapy_htmlplain.ledger.index import IndexDelivery
from scrapy_htmlplain.ledger.ledger import Ledger
from scrapy_htmlplain.ledger.opening import open_database, open_writer
from scrapy_htmlplain.ledger.records import Row
from scrapy_htmlplain.ledger.sightings import (
    FILTERED,
    NOINDEX,
    Answer,
    Coverage,
    Reach,
    Sighting,
    answer_of_status,
)
from scrapy_htmlplain.ledger.verdict import Verdict
from scrapy_htmlplain.options import OptionError, Options
from scrapy_htmlplain.saved import Skipped, SkipReason, Unreadable
from scrapy_htmlplain.saved.files import STANDARD_INPUT, below
from scrapy_htmlplain.search import IndexingError
from scrapy_htmlplain.urls import page_key

_OTHER_INPUTS: Final = "the input"


class Judging:
    """Each folder and each archive is a site, and all other files together are one."""

    def __init__(self, ledger: Ledger, inputs: Sequence[str], url: str | None) -> None:
        self.ledger = ledger
        folders = [name for name in inputs if name != STANDARD_INPUT and Path(name).is_dir()]
        roots = {below(url or file_url(name), "") or "" for name in folders}
        self._roots = sorted(roots, key=len, reverse=True)
        self._sites: set[str] = set()
        self._fault: str | None = None
        self._has_failures = False
        ledger.start_pass()
        ledger.read_destinations(locate=self._locate)

    def add(self, page: Converted, rows: list[Any], is_dropped: bool) -> None:
        assert page.url is not None
        seen = self._sighting(page.name, page.url, Answer.PAGE)
        self._sites.add(seen.site or _OTHER_INPUTS)
        seen.items, seen.title, seen.text = rows, page.title, page.text
        seen.indexed, seen.is_filtered = None if is_dropped else page.indexed, is_dropped
        if is_dropped or (self.ledger.index and not page.indexed):
            seen.cause = FILTERED if is_dropped else NOINDEX
        self._record(seen)

    def skip(self, skipped: Skipped) -> None:
        """An archive's record that is no page says what became of the page that was there."""
        if not (skipped.url and self.ledger.pages.get(page_key(skipped.url), False)):
            return
        answers = {SkipReason.REVISIT: Answer.SAME, SkipReason.INCOMPLETE: Answer.FAILED}
        answer = answers.get(skipped.reason) or answer_of_status(skipped.status or 200)
        is_no_page = answer == Answer.PAGE or skipped.status in (301, 308)
        seen = self._sighting(skipped.name, skipped.url, Answer.GONE if is_no_page else answer)
        seen.cause = f"HTTP status {skipped.status}" if skipped.status else ""
        self._record(seen)

    def fail(self, failure: Unreadable) -> None:
        self._has_failures = True
        if not failure.is_one_page:
            self._fault = f"{failure.name} could not be read"
            return
        seen = self._sighting(failure.name, failure.url or file_url(failure.name), Answer.FAILED)
        self._sites.add(seen.site or _OTHER_INPUTS)
        seen.cause = failure.cause
        self._record(seen)

    def conclude(self) -> Verdict:
        sites = self._sites or {_OTHER_INPUTS}
        faults = dict.fromkeys(sites, self._fault) if self._fault else {}
        coverage = Coverage(
            lambda url, site: site or self._root_of(url), self._reach, sites, faults
        )
        return self.ledger.conclude(coverage)

    def deliver_index(self) -> None:
        for batch in self.ledger.index.deliver() if self.ledger.index else ():
            batch.result()
        self.ledger.db.commit()

    def _record(self, seen: Sighting) -> None:
        self.ledger.record(seen, adds=True)
        if index := self.ledger.index:
            index.flush()
            while batch := index.writer.backlog():
                batch.result()

    def _reach(self, site: str, url: str) -> Reach:
        if site == _OTHER_INPUTS or not (site in self._sites or site in self._roots):
            return Reach.OUTSIDE
        if self._has_failures:  # a file that cannot be read does not say which page it was
            return Reach.CUT_OFF
        return Reach.ABSENT if site in self._roots else Reach.UNLINKED

    def _sighting(self, name: str, url: str, answer: Answer) -> Sighting:
        return Sighting(page_key(url), url, answer, self._site_of(name, url))

    def _locate(self, row: Row) -> tuple[str, str] | None:
        if not isinstance(name := row.get("source"), str):
            return None
        url = row.get("url") or file_url(name)
        return url, self._site_of(name, url)

    def _site_of(self, name: str, url: str) -> str:
        is_in_archive = name.endswith(f":{url}")
        return name.removesuffix(f":{url}") if is_in_archive else self._root_of(url)

    def _root_of(self, url: str) -> str:
        return next((root for root in self._roots if url.startswith(root)), _OTHER_INPUTS)


@contextmanager
def open_ledger(
    options: Options, settings: Mapping[str, str], dataset: DatasetWriter | None
) -> Iterator[Ledger]:
    with ExitStack() as stack:
        try:
            writer = open_writer(options.index, settings) if options.index else None
            if writer:
                stack.callback(writer.close)
                stack.callback(writer.hurry)  # all that is left by then is an interrupted run's
            db = open_database(None, writer)
            stack.callback(db.close)
            datasets = Datasets([dataset] if dataset else [], None)
            yield Ledger(
                db, options, datasets, IndexDelivery(db, writer) if writer else None, False
            )
        except (IndexingError, OptionError, sqlite3.Error, StateError) as error:
            raise CommandError(error) from error
