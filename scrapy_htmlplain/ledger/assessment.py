"""Gives each known page its outcome, and adds those up for the judge, site by site."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Final
from urllib.parse import urlsplit

from scrapy_htmlplain.ledger.judge import Tally
from scrapy_htmlplain.ledger.pages import Basis, Pages, Version
from scrapy_htmlplain.ledger.sightings import Answer, Coverage, Reach
from scrapy_htmlplain.ledger.texts import EMPTIED, Change, Sketch, Suspects

# One page is no sample, so sites that have only one are judged together.
ONE_PAGE_SITES: Final = "the sites of one page"
REDIRECTS: Final = (Answer.MOVED, Answer.DIVERTED)
FAILURES: Final = (Answer.REFUSED, Answer.FAILED)
_MOST_HOPS: Final = 20
_SECONDS_UNTIL_A_NOTICE_IS_BELIEVED: Final = 7 * 24 * 60 * 60
_FRONT_PAGE: Final = re.compile(r"(^|/)((index|default)\.\w+)?$", re.IGNORECASE)
_REDIRECTED: Final = "redirect elsewhere"


class Outcome(Enum):
    SAME = auto()
    CHANGED = auto()
    GONE = auto()
    UNAVAILABLE = auto()
    # These two are not judged.
    OUTSIDE = auto()  # of today's scope
    UNTRIED = auto()  # beyond today's limits


def has_changed(old: Version, new: Version) -> bool:
    if old.basis == Basis.INDEX:
        return old.index_digest != new.index_digest
    return (
        new.compared is not None if old.basis == Basis.DATASET else old.text_hash != new.text_hash
    )


class Assessment:
    """Reads the store and changes nothing. Memory grows with the pages' keys, not their texts."""

    def __init__(
        self, pages: Pages, coverage: Coverage, pass_number: int, believes_notices: bool
    ) -> None:
        self._pages, self._coverage, self._pass = pages, coverage, pass_number
        self._believes_notices = believes_notices
        self.outcomes: dict[str, Outcome] = {}
        #: Pending pages whose text is a notice, known or new.
        self.notices: set[str] = set()
        #: The known pages that the pass did not come to.
        self.unreached: list[Version] = []
        #: Those of them that surely exist no more.
        self.absent: set[str] = set()
        self._lost: dict[str, str] = {}  # how each page was lost
        self._suspects: defaultdict[str, Suspects] = defaultdict(Suspects)
        self._short_rewrites: dict[str, bool] = {}  # each with whether it has a new title
        self._broken_sites: set[str | None] = set()
        self._tallies: dict[str, Tally] = {}
        self._count_known()
        self._judge_reached()
        self._find_notices()
        self._judge_unreached()
        self._add_up()

    @property
    def tallies(self) -> list[Tally]:
        return list(self._tallies.values())

    def site_of(self, page: Version) -> str | None:
        """The name under which the page is judged."""
        return self._judged_as(self._own_site(page)) if page.is_judged else None

    def _own_site(self, page: Version) -> str | None:
        return self._coverage.site_of(page.url, page.site)

    def _judged_as(self, site: str | None) -> str | None:
        return ONE_PAGE_SITES if self._has_one_page_sites and self._known.get(site) == 1 else site

    def _count_known(self) -> None:
        self._known: defaultdict[str | None, int] = defaultdict(int)
        for page in self._pages.where("NOT is_pending AND is_judged"):
            if page.is_delivered and (site := self._own_site(page)):
                self._known[site] += 1
        self._has_one_page_sites = list(self._known.values()).count(1) > 1

    def _judge_reached(self) -> None:
        for old, new in self._pages.pairs():
            if new is None and old.pass_number != self._pass:
                self.unreached.append(old)
            elif new is None or new.answer == Answer.SAME:
                self.outcomes[old.key] = Outcome.SAME
            elif new.answer in FAILURES:
                self._lose(old, Outcome.UNAVAILABLE, "could not be fetched")
            elif new.answer in REDIRECTS:
                self._judge_redirect(old, new)
            elif new.answer == Answer.GONE:
                self._lose(old, Outcome.GONE, "are gone")
            else:
                self._judge_page(old, new)

    def _lose(self, page: Version, outcome: Outcome, how: str) -> None:
        self.outcomes[page.key], self._lost[page.key] = outcome, how
        # While it stays unavailable, only the pages that were found through it are in doubt.
        if outcome is Outcome.UNAVAILABLE and page.unavailable_since is None:
            self._broken_sites.add(self._own_site(page))

    def _change(self, old: Version, new: Version) -> Change | None:
        after = self._pages.sketch(new)
        return after and Change(old.key, self._pages.sketch(old) or Sketch.unknown(old.url), after)

    def _judge_page(self, old: Version, new: Version) -> None:
        is_changed = old.answer == Answer.PAGE and has_changed(old, new)
        change = self._change(old, new) if is_changed else None
        self.outcomes[old.key] = Outcome.CHANGED if change else Outcome.SAME
        if change and (site := self.site_of(old)):
            self._suspects[site].add(change)
            if change.is_short_rewrite:
                self._short_rewrites[old.key] = change.has_new_title
        if old.has_rows > new.has_rows or bool(old.index_digest) > bool(new.index_digest):
            if not new.is_filtered:
                self._lost[old.key] = new.cause or EMPTIED
            elif change and change.is_another_text:
                self._lost[old.key] = new.cause

    def _judge_redirect(self, old: Version, new: Version) -> None:
        target: Version | None = new
        for _ in range(_MOST_HOPS):
            if target and target.answer in REDIRECTS:
                target = self._pages.get(target.target, True) or self._pages.latest(target.target)
        if target and target.answer in FAILURES:
            self._lose(old, Outcome.UNAVAILABLE, "redirect to a page that could not be fetched")
            return
        known = target and self._pages.get(target.key, False)
        has_text = target and (target.sketch or target.compared)
        shown = target if has_text else known
        change = shown and self._change(old, shown)
        is_to_notice = not target or (change and change.has_collapsed and not known)
        if new.answer == Answer.DIVERTED and is_to_notice and not self._believes_notices:
            self._lose(old, Outcome.UNAVAILABLE, _REDIRECTED)
            self.notices.update([target.key] if target else [])
        elif change and not change.is_another_text:
            self.outcomes[old.key] = Outcome.GONE  # it has moved, so nothing is lost
        else:
            self._lose(old, Outcome.GONE, _REDIRECTED)

    def _find_notices(self) -> None:
        notices = set(self._dead_ends())
        is_a_known_text: dict[int, bool] = {}
        for suspects in self._suspects.values():
            self._lost |= suspects.lost
            for key, text in suspects.notices.items():
                if text not in is_a_known_text:  # a page may become a copy of another
                    query = "NOT is_pending AND text_hash = ? AND text_hash != 0"
                    is_a_known_text[text] = self._pages.has_any(query, text)
                notices.update([] if is_a_known_text[text] else [key])
        oldest = time.time() - _SECONDS_UNTIL_A_NOTICE_IS_BELIEVED
        for key in () if self._believes_notices else notices:
            old = self._pages.get(key, False)
            assert old
            if old.unavailable_since is None or old.unavailable_since > oldest:
                self.notices.add(key)
                self._lose(old, Outcome.UNAVAILABLE, self._lost.get(key, EMPTIED))

    def _dead_ends(self) -> Iterator[str]:
        """Pages that have a short new text, and no longer lead to any page that they led to."""
        hubs = {page.referrer for page in self.unreached} & self._short_rewrites.keys()
        if hubs:
            leading = {page.referrer for page in self._pages.where("is_pending")}
            yield from (key for key in hubs - leading if key and self._short_rewrites[key])

    def _judge_unreached(self) -> None:
        if not self.unreached:
            return
        failures = (page for page in self._pages.new_ones() if page.answer in FAILURES)
        self._broken_sites.update(map(self._own_site, failures))
        # A dataset does not say where its pages were found, so any such text may hide them.
        retitled = (
            self._pages.get(k, False) for k, is_new in self._short_rewrites.items() if is_new
        )
        may_show_a_notice = {self._own_site(page) for page in retitled if page}
        todays_rows = self._pages.pending_row_ids()
        referrers = {page.key: page.referrer for page in self.unreached}
        hidden = self._hidden_by_failures(referrers)
        for page in self.unreached:
            site = self._own_site(page)
            reach = self._coverage.reach(site, page.url) if site else Reach.OUTSIDE
            is_in_doubt = (
                site in self._broken_sites
                or page.key in hidden
                or (page.referrer is None and site in may_show_a_notice)
            )
            # Its rows may have come from another address, as when pages go by a cursor.
            ids = [id for id, _ in self._pages.stored_rows(page.key)] or [page.key]
            if sum(id in todays_rows for id in ids) * 2 > len(ids) and not is_in_doubt:
                reach = Reach.OUTSIDE if reach is Reach.UNLINKED else reach
            self._judge_by_reach(page, reach, is_in_doubt and page.is_judged)

    def _judge_by_reach(self, page: Version, reach: Reach, is_in_doubt: bool) -> None:
        # Other runs may feed the same index, so only a listing proves such a page gone.
        is_only_indexed = page.is_delivered and not page.has_rows and reach is not Reach.ABSENT
        if reach is Reach.OUTSIDE:
            self.outcomes[page.key] = Outcome.OUTSIDE
        elif reach is Reach.UNTRIED or is_only_indexed:
            self.outcomes[page.key] = Outcome.UNTRIED
        elif reach is Reach.CUT_OFF or (is_in_doubt and reach is not Reach.ABSENT):
            self.outcomes[page.key] = Outcome.UNAVAILABLE
            self._lost[page.key] = "were not reached"
        elif reach is Reach.SHALLOW:
            self.outcomes[page.key] = Outcome.OUTSIDE
        else:
            self.outcomes[page.key] = Outcome.GONE
            self.absent.update([page.key] if reach is Reach.ABSENT else [])
            self._lost[page.key] = (
                "are missing" if reach is Reach.ABSENT else "have lost their links"
            )

    def _hidden_by_failures(self, referrers: dict[str, str | None]) -> set[str]:
        """The unreached pages that were found, in any number of steps, on an unavailable page."""
        found_on: defaultdict[str | None, list[str]] = defaultdict(list)
        for key, referrer in referrers.items():
            found_on[referrer].append(key)
        waiting = [key for key in found_on if key and self.outcomes.get(key) is Outcome.UNAVAILABLE]
        hidden: set[str] = set()
        while waiting:
            children = found_on.pop(waiting.pop(), [])
            hidden.update(children)
            waiting += children
        return hidden

    def _add_up(self) -> None:
        coverage = self._coverage
        for site in (*coverage.expected, *coverage.faults):
            tally = self._tally(self._judged_as(site) or site)
            if tally.site != ONE_PAGE_SITES:
                tally.fault = coverage.faults.get(site)
                tally.is_expected = site in coverage.expected and site not in coverage.excused
        front_pages: dict[str, Version] = {}
        for old, new in self._pages.pairs():
            if not (site_name := self.site_of(old)):
                continue
            if old.is_delivered:
                self._count_known_page(self._tally(site_name), old, new)
                if old.key in self._short_rewrites and _is_front_page(old.url):
                    front_pages[site_name] = old
            elif new and old.answer in FAILURES and new.answer in FAILURES:
                continue  # it failed in a pass that was good, so it says nothing of this one
            elif new or old.pass_number == self._pass:
                self._count_other_page(self._tally(site_name), new or old)
        for new in self._pages.new_ones():
            if site_name := self.site_of(new):
                self._count_other_page(self._tally(site_name), new)
        for site, page in front_pages.items():
            tally = self._tallies[site]
            # With no page alive to compare it to, a new short text is all the sign that there is.
            is_alone = tally.known > 1 and tally.lost.total() == tally.judged - 1
            if is_alone and page.key not in self._lost:
                tally.lost[EMPTIED] += 1
                self._tallies[site] = replace(tally, has_lost_front_page=True, example=page.url)

    def _tally(self, site: str) -> Tally:
        return self._tallies.get(site) or self._tallies.setdefault(site, Tally(site))

    def _count_known_page(self, tally: Tally, old: Version, new: Version | None) -> None:
        outcome = self.outcomes[old.key]
        tally.known += outcome is not Outcome.OUTSIDE
        tally.judged += outcome not in (Outcome.OUTSIDE, Outcome.UNTRIED)
        tally.pages += outcome in (Outcome.SAME, Outcome.CHANGED)
        if how := self._lost.get(old.key):
            if not tally.lost or (new and new.cause and ": " not in tally.example):
                tally.example = f"{old.url}: {new.cause}" if new and new.cause else old.url
            tally.lost[how] += 1
            tally.unavailable += outcome is Outcome.UNAVAILABLE
            tally.has_lost_front_page |= _is_front_page(old.url)

    def _count_other_page(self, tally: Tally, page: Version) -> None:
        if page.answer in (Answer.PAGE, Answer.SAME):
            tally.pages += page.key not in self.notices
        elif page.answer not in REDIRECTS:
            tally.new_errors += page.answer == Answer.FAILED
            tally.new_refusals += page.answer != Answer.FAILED and not page.is_filtered
            tally.example = tally.example or f"{page.url}: {page.cause}"


def _is_front_page(url: str) -> bool:
    return bool(_FRONT_PAGE.search(urlsplit(url).path))
