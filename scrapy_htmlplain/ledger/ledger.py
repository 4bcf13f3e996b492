"""One run's dealings with the store: it records what it finds, and publishes what is good."""

from collections.abc import Sequence
from typing import Final

import orjson

from scrapy_htmlplain.ledger.assessment import (
    FAILURES,
    REDIRECTS,
    Assessment,
    has_changed,
)
from scrapy_htmlplain.ledger.baseline import Baseline, Locator, OldDataset
from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.ledger.datasets import Datasets
from scrapy_htmlplain.ledger.history import History
from scrapy_htmlplain.ledger.index import IndexDelivery, page_record, text_of
from scrapy_htmlplain.ledger.pages import Basis, Pages, Version
from scrapy_htmlplain.ledger.publication import Publication
from scrapy_htmlplain.ledger.records import Row, as_row, row_of, to_record
from scrapy_htmlplain.ledger.row_identity import row_ids, row_signatures
from scrapy_htmlplain.ledger.sightings import Answer, Coverage, Sighting
from scrapy_htmlplain.ledger.texts import Sketch, text_hash
from scrapy_htmlplain.ledger.verdict import Verdict, judge_sites
from scrapy_htmlplain.options import Options
from scrapy_htmlplain.urls import page_key

_HAS_ROWS: Final = "NOT is_pending AND has_rows"


class Ledger:
    """With `keeps_rows`, the store has every row, and the datasets are written from it.

    Otherwise rows go straight to the drafts for as long as no verdict could keep them out.
    """

    def __init__(
        self,
        db: Database,
        options: Options,
        datasets: Datasets,
        index: IndexDelivery | None,
        keeps_rows: bool,
    ) -> None:
        self.db, self.datasets, self.index, self.keeps_rows = db, datasets, index, keeps_rows
        self.pages, self.history = Pages(db), History(db)
        self.pass_number: int = db.fact("pass", 1)
        self.options = options
        self.baseline: Baseline | None = None
        self._unread: str | None = None  # a dataset that would be replaced, and cannot be read
        self._is_writing_through = not keeps_rows
        self.has_known_pages = False
        self._is_concluded = False

    @property
    def has_published(self) -> bool:
        return bool(self.keeps_rows and self.db.fact("has_published"))

    def start_pass(self) -> None:
        """Forget what an unfinished pass found."""
        self.discard([page.key for page in self.pages.where("is_pending")])
        self.pass_number += 1
        self.db.note("pass", self.pass_number)

    def read_destinations(
        self, others: Sequence[OldDataset] = (), locate: Locator | None = None
    ) -> None:
        """Learn which pages there are to lose. `others` are datasets that the caller writes."""
        if not self.has_published:
            self._read_baseline([*self.datasets.old_datasets(), *others], locate)
        if self.index:
            self.index.take_stock()
        else:
            self.db.run("UPDATE pages SET index_digest = NULL, index_page = NULL")
        self.has_known_pages = self.pages.has_any("NOT is_pending")

    def record(self, seen: Sighting, adds: bool = False) -> None:
        """With `adds`, it joins what this pass has found at the page already."""
        old = self.pages.get(seen.key, False) if self.has_known_pages else None
        earlier = self.pages.get(seen.key, True)
        if earlier and adds and _outranks(earlier, seen, old):
            return
        if not (earlier and adds and earlier.answer == Answer.PAGE):
            if earlier:
                self.pages.delete_rows(seen.key, True)
            earlier = None
        new = Version(
            *(seen.key, True, seen.url, seen.site, seen.answer, seen.cause, seen.target),
            referrer=earlier.referrer if earlier else seen.referrer,
            pass_number=self.pass_number,
            is_filtered=seen.is_filtered,
            is_judged=seen.is_judged,
            notes=None if seen.notes is None else orjson.dumps(seen.notes),
        )
        if seen.answer == Answer.PAGE:
            rows = list(map(as_row, seen.items))
            new = self._with_index_page(self._with_text(new, seen, rows, old), seen, old, earlier)
            new = self._with_rows(new, seen, rows, old)
            if earlier and earlier.index_digest and not new.index_digest:
                new = new._replace(index_digest=earlier.index_digest, index_page=earlier.index_page)
        self.pages.save(new)

    def discard(self, keys: Sequence[str]) -> None:
        """Take back what this pass found at these pages."""
        for key in keys:
            if not (new := self.pages.get(key, True)):
                continue
            self.pages.delete(key, True)
            if new.answer == Answer.PAGE:
                self.pages.update(key, False, is_reusable=False)
            old = self.pages.get(key, False)
            if self.index and new.index_digest and not (old and old.index_digest):
                self.index.want(key, new.url, False)

    def assess(self, coverage: Coverage) -> Assessment:
        self._sketch_old_texts()
        return Assessment(self.pages, coverage, self.pass_number, self.options.accept_loss)

    def has_unreached_pages(self) -> bool:
        return self.pages.has_any(
            "NOT is_pending AND pass_number != ? AND key NOT IN "
            "(SELECT key FROM pages WHERE is_pending)",
            self.pass_number,
        )

    def conclude(self, coverage: Coverage, replaces_a_dataset: bool = False) -> Verdict:
        """Judge each site, and publish those that are good. Delivery comes after."""
        found = self.assess(coverage)
        verdict = self._judge(found, coverage)
        is_any_good = any(t.site not in verdict.held for t in found.tallies if t.pages or t.known)
        if not verdict.problem and (is_any_good or not verdict.held):
            self.db.run("SAVEPOINT publishing")
            Publication(self, found, verdict).carry_out()
            replaces = replaces_a_dataset or bool(self.datasets.replaced)
            if replaces and not (self.options.accept_loss or self.pages.has_any(_HAS_ROWS)):
                verdict.problem = verdict.problem or "no page was left to write"
            verdict.is_published = not verdict.problem
            if verdict.problem:
                self.db.run("ROLLBACK TO publishing")
            self.db.run("RELEASE publishing")
        if verdict.is_published and self.keeps_rows:
            self.history.catch_up()
            self.db.note("has_published", True)
        if not verdict.is_published:
            self.save_partial_results()
        doubted = verdict.doubted if self.keeps_rows else verdict.held
        self.discard([p.key for p in self.pages.where("is_pending") if found.site_of(p) in doubted])
        self.db.drop_unused_blobs()
        self.db.commit(is_durable=True)
        self.has_known_pages = self._is_concluded = True
        return verdict

    def write_datasets(self) -> None:
        """Fill and finish the drafts, which `datasets.publish` then puts in place."""
        if self.keeps_rows:
            self.datasets.fill(self.pages.records(), self.history)
        else:
            self.datasets.write(map(row_of, self.pages.records()), to_streams=False, to_files=True)
        self.datasets.finish()

    def save_partial_results(self) -> None:
        """Without a state folder, the drafts are all that is left of a run that failed."""
        if not (self.keeps_rows or self._is_concluded):
            rows = map(row_of, self.pages.records(is_pending=True))
            self.datasets.write(rows, to_streams=False, to_files=True)

    def _read_baseline(self, datasets: Sequence[OldDataset], locate: Locator | None) -> None:
        self.db.run("DELETE FROM rows WHERE NOT is_pending OR ?", (not self.keeps_rows,))
        self.db.run(f"DELETE FROM pages WHERE NOT is_pending AND basis = {Basis.DATASET}")
        self.db.run("UPDATE pages SET has_rows = 0, is_written = 0 WHERE NOT is_pending")
        for dataset in datasets:
            baseline = Baseline(dataset, locate)
            for url, site, rows in baseline.pages():
                self.baseline, key = baseline, page_key(url)
                old = self.pages.get(key, False) or Version(key, False, url, site)
                hashed = text_hash(baseline.text_of(rows))
                self.pages.save(
                    old._replace(basis=Basis.DATASET, text_hash=hashed, sketch=None, has_rows=True)
                )
            if self.baseline:
                return
        remote = (w.target.name for w in self.datasets.replaced if w.target.is_remote)
        self._unread = str(datasets[0].file.path) if datasets else next(remote, None)

    def _with_text(
        self, new: Version, seen: Sighting, rows: list[Row], old: Version | None
    ) -> Version:
        def sketch(title: str | None, text: str) -> int | None:
            return self.db.put(Sketch.of(seen.url, title, text).to_bytes())

        hashed, own, compared = text_hash(seen.text), None, None
        if old and old.basis == Basis.OWN and old.text_hash == hashed:
            own = old.sketch
        elif self.db.folder:
            own = sketch(seen.title, seen.text)
        basis = old.basis if old else Basis.DATASET if self.baseline else Basis.OWN
        if basis == Basis.DATASET and self.baseline and rows:
            text = self.baseline.text_of(rows)
            if not old or old.text_hash != text_hash(text):
                compared = sketch(self.baseline.title_of(rows), text)
        elif basis == Basis.INDEX and seen.indexed:
            assert old
            if old.index_digest != seen.indexed.digest():
                compared = sketch(seen.indexed.title, text_of(seen.indexed))
        elif self.has_known_pages and (basis != Basis.OWN or not own):
            compared = own or sketch(seen.title, seen.text)
        links = self.db.put(orjson.dumps(seen.links)) if seen.links and self.keeps_rows else None
        return new._replace(text_hash=hashed, sketch=own, compared=compared, links=links)

    def _with_index_page(
        self, new: Version, seen: Sighting, old: Version | None, earlier: Version | None
    ) -> Version:
        if not (self.index and seen.indexed and seen.indexed.chunks):
            return new
        digest = seen.indexed.digest()
        if earlier and earlier.index_digest == digest:
            return new._replace(index_digest=digest, index_page=earlier.index_page)
        if old and old.index_digest:
            is_harmless = old.index_digest == digest
        else:  # it can be taken out again, but a state folder promises that nothing moves
            is_harmless = not (self.keeps_rows and self.has_known_pages)
        if is_harmless:
            self.index.send(seen.indexed)
        is_needed_later = self.db.folder or not is_harmless
        number = self.db.put(page_record(seen.indexed)) if is_needed_later else None
        return new._replace(index_digest=digest, index_page=number)

    def _with_rows(
        self, new: Version, seen: Sighting, rows: list[Row], old: Version | None
    ) -> Version:
        if not rows:
            return new
        if self.has_known_pages and (not old or has_changed(old, new)):
            self._is_writing_through = False  # for good, so that the rows keep their order
        if self.keeps_rows:
            signed = row_signatures(seen, rows, self.options.fields, self.options.source_field)
            ids = row_ids(seen.key, seen.url, rows, signed)
            records = map(to_record, seen.items)
            # A page that is fetched twice in a pass gives its rows once.
            earlier = set(self.pages.stored_rows(seen.key, True))
            stored = zip(ids, signed, records, strict=True)
            self.pages.add_rows(seen.key, True, (row for row in stored if row[:2] not in earlier))
        else:
            self.datasets.write(rows, to_streams=True, to_files=self._is_writing_through)
            if not self._is_writing_through:
                self.pages.add_rows(seen.key, True, (("", "", to_record(row)) for row in rows))
        return new._replace(has_rows=True, is_written=self._is_writing_through)

    def _sketch_old_texts(self) -> None:
        """Read the old texts that must be compared from the dataset and the index."""
        wanted: dict[int, set[str]] = {Basis.DATASET: set(), Basis.INDEX: set()}
        for old, new in self.pages.pairs():
            if new and new.answer in REDIRECTS:
                needed = [old, self.pages.get(new.target, False)]
            else:
                needed = (
                    [old] if new and new.answer == Answer.PAGE and has_changed(old, new) else []
                )
            for page in needed:
                if page and not page.sketch and page.basis in wanted:
                    wanted[page.basis].add(page.key)
        found = self.index.sketches(sorted(wanted[Basis.INDEX])) if self.index else ()
        for key, sketch in found:
            self.pages.save_sketch(key, sketch)
        if self.baseline and wanted[Basis.DATASET]:
            for url, _, rows in self.baseline.pages():
                if (key := page_key(url)) in wanted[Basis.DATASET]:
                    self.pages.save_sketch(key, self.baseline.sketch_of(url, rows))

    def _judge(self, found: Assessment, coverage: Coverage) -> Verdict:
        verdict = judge_sites(found, coverage, self.options.accept_loss)
        has_missed_pages = verdict.failed or self.pages.has_any(f"answer = {Answer.FAILED}")
        if self._unread and has_missed_pages and not (verdict.problem or self.options.accept_loss):
            verdict.problem = (
                f"some pages could not be read, and their old rows cannot be taken from "
                f"{self._unread}; a state folder would keep them, and --accept-loss leaves them out"
            )
        return verdict


def _outranks(earlier: Version, seen: Sighting, old: Version | None) -> bool:
    """Of two answers for one URL in a pass, whether the earlier says more."""
    if seen.items or seen.indexed:
        return False
    if earlier.answer in FAILURES:  # the failed request may have been the one that gives items
        return bool(old and old.is_delivered)
    return earlier.answer == Answer.PAGE and (earlier.is_delivered or seen.answer not in FAILURES)
