"""Makes a judged pass the published state, page by page."""

import time
from typing import TYPE_CHECKING

from scrapy_htmlplain.ledger.assessment import FAILURES, Assessment, Outcome
from scrapy_htmlplain.ledger.pages import Version
from scrapy_htmlplain.ledger.records import to_record
from scrapy_htmlplain.ledger.sightings import Answer
from scrapy_htmlplain.ledger.verdict import Verdict
from scrapy_htmlplain.urls import page_key

if TYPE_CHECKING:
    from scrapy_htmlplain.ledger.ledger import Ledger


class Publication:
    """If it cannot be carried out whole, it gives the verdict a problem."""

    def __init__(self, ledger: "Ledger", found: Assessment, verdict: Verdict) -> None:
        self._ledger, self._found, self._verdict = ledger, found, verdict
        self._pages, self._index = ledger.pages, ledger.index
        self._staying: set[str] = set()  # the pages whose old rows stay

    def carry_out(self) -> None:
        pages, outcomes = self._pages, self._found.outcomes
        new_keys = [page.key for page in pages.new_ones()]
        for key, outcome in outcomes.items():
            if old := pages.get(key, False):
                self._settle_known_page(old, pages.get(key, True), outcome)
        for key in new_keys:
            new = pages.get(key, True)
            if new and self._found.site_of(new) not in self._verdict.held:
                self._settle_new_page(new)
        self._restore_rows()

    def _settle_known_page(self, old: Version, new: Version | None, outcome: Outcome) -> None:
        ledger, key = self._ledger, old.key
        if outcome is Outcome.UNAVAILABLE and ledger.options.accept_loss and old.is_delivered:
            may_pass = new and new.answer == Answer.FAILED and ledger.keeps_rows
            outcome = outcome if may_pass else Outcome.GONE if new else Outcome.OUTSIDE
        is_held = self._found.site_of(old) in self._verdict.held and outcome is not Outcome.OUTSIDE
        if is_held or outcome is Outcome.UNAVAILABLE:
            if not (new and new.is_written):
                self._staying.add(key)
            if not is_held:
                self._keep_unavailable(old)
        elif new and new.answer == Answer.PAGE:
            self._publish(new)
        elif outcome is Outcome.SAME:
            self._staying.add(key)
            self._pages.delete(key, True)
            referrer = (new and new.referrer) or old.referrer
            met = {"pass_number": ledger.pass_number, "unavailable_since": None}
            self._pages.update(key, False, referrer=referrer, **met)
        elif outcome is not Outcome.UNTRIED:
            self._remove(old, is_proven=bool(new) or key in self._found.absent)
        elif ledger.keeps_rows:
            self._staying.add(key)

    def _settle_new_page(self, new: Version) -> None:
        if new.key in self._found.notices:
            self._ledger.discard([new.key])
        elif new.answer == Answer.PAGE:
            self._publish(new)
        elif new.answer in FAILURES:  # remembered, so that it casts doubt on one pass only
            self._pages.publish(new.key)
            self._pages.update(new.key, False, unavailable_since=time.time())
        else:
            self._pages.delete(new.key, True)
            if self._index and new.answer != Answer.SAME:
                self._index.want(new.key, new.url, False)

    def _publish(self, new: Version) -> None:
        self._pages.publish(new.key)
        if self._index:
            self._index.want(new.key, new.url, bool(new.index_digest))

    def _keep_unavailable(self, old: Version) -> None:
        self._ledger.discard([old.key])
        self._pages.update(old.key, False, unavailable_since=old.unavailable_since or time.time())
        if old.is_delivered:
            self._verdict.kept.append(old.url)

    def _remove(self, old: Version, is_proven: bool) -> None:
        """Without a state folder, a page that only lost its links may be another run's."""
        self._pages.delete(old.key, True)
        if old.index_digest and not (is_proven or (self._ledger.keeps_rows and old.has_rows)):
            self._pages.update(old.key, False, has_rows=False)
            return
        self._pages.delete(old.key, False)
        if self._index and old.index_digest:
            self._index.want(old.key, old.url, False)

    def _restore_rows(self) -> None:
        """Take the rows of pages that are only known from the old dataset into the store."""
        if not (baseline := self._ledger.baseline):
            return
        pages = (self._pages.get(key, False) for key in self._staying)
        lacking = {p.key for p in pages if p and p.has_rows and not self._pages.stored_rows(p.key)}
        if lacking and not baseline.has_todays_fields:
            self._verdict.problem = (
                f"{len(lacking):,} page(s) could not be read, and their old rows lack some of "
                "today's fields; --accept-loss leaves them out"
            )
            return
        for url, _, rows in baseline.pages() if lacking else ():
            if (key := page_key(url)) in lacking:
                self._pages.add_rows(key, False, ((key, "old", to_record(row)) for row in rows))
                self._pages.save_sketch(key, baseline.sketch_of(url, rows))
