"""The site spider's dealings with the ledger: its passes, its visits, and how far it has got."""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Final

from scrapy import Request
from scrapy.http import Response

from scrapy_htmlplain.crawling.harvest import Harvest, key_of
from scrapy_htmlplain.crawling.run import LIMITS, Run
from scrapy_htmlplain.ledger.assessment import Outcome
from scrapy_htmlplain.ledger.pages import Version
from scrapy_htmlplain.ledger.sightings import FILTERED, NOINDEX, Answer, Coverage, Reach, Sighting
from scrapy_htmlplain.ledger.verdict import Verdict
from scrapy_htmlplain.spider.scope import Reason
from scrapy_htmlplain.spider.shapes import Yield
from scrapy_htmlplain.spider.sites import SiteProgress
from scrapy_htmlplain.spider.visits import FETCHED, GUESSES, Kind, Link, State, Visit
from scrapy_htmlplain.spider.walk import Failure, Walk
from scrapy_htmlplain.urls import Site, page_key

if TYPE_CHECKING:
    from scrapy_htmlplain.spider.site import SiteSpider

logger = logging.getLogger(__name__)

PAGE_LIMIT: Final = "page_limit"
_OUT_OF_LINKS: Final = ("finished", PAGE_LIMIT)
_FAILURES_KEPT: Final = 1000
_ANSWERS: Final = {
    State.MOVED: Answer.MOVED,
    State.NO_PAGE: Answer.GONE,
    State.DEAD: Answer.GONE,
    State.REFUSED: Answer.REFUSED,
    State.UNAVAILABLE: Answer.FAILED,
}


class Passes:
    """The ledger's `Source` for the site spider. The attributes tell how the run ended."""

    def __init__(self, spider: "SiteSpider", run: Run, walk: Walk, is_refresh: bool) -> None:
        self._spider, self._run, self._walk, self.is_refresh = spider, run, walk, is_refresh
        self._ledger, self._sites = run.ledger, spider.sites
        # A redirected request has two visits. The last is the page's own.
        self._visits: dict[Request, list[Visit]] = {}
        self._pages_lost = 0
        self.failures: list[Failure] = []
        self.states = Counter[State]()

    def begin(self) -> None:
        ledger, walk = self._ledger, self._walk
        if not ledger.keeps_rows or (self.is_refresh and ledger.db.fact("is_pass_over")):
            walk.clear()
            ledger.start_pass()
        ledger.db.note("is_pass_over", False)
        ledger.discard(walk.retry_failures())
        ledger.read_destinations(self._run.old_feeds())
        for root, name in walk.roots():
            self._sites.reach(root, name)
        self._recall_noindex()
        if ledger.keeps_rows:
            self._count_stored_pages()
        if self._spider.frontier is not None:
            self._spider.frontier.load()

    def visit(self, request: Request, visit: Visit) -> Visit:
        self._visits.setdefault(request, []).append(visit)
        return visit

    def stored(self, key: str) -> Version | None:
        """The page as a state folder last saw it."""
        page = self._ledger.pages.latest(key) if self._ledger.keeps_rows else None
        return page if page and page.notes else None

    def is_delivered(self, url: str) -> bool:
        """Whether a dataset or an index has the page from an earlier crawl."""
        page = (
            self._ledger.pages.get(page_key(url), False) if self._ledger.has_known_pages else None
        )
        return bool(page and page.is_delivered)

    def finish(self, request: Request | None, result: object, harvest: Harvest) -> None:
        visits = self._visits.pop(request, []) if request else []
        found = self._yield_of(visits[-1]) if visits else Yield.NOTHING
        if visits:
            self._take_harvest(visits[-1], harvest)
        elif harvest.items:
            self._record_other_items(request, harvest)
        for visit in visits:
            self._record(visit, harvest if visit is visits[-1] else Harvest())
        if request and self._spider.frontier is not None and self._spider.own_link(request):
            self._spider.frontier.release(request, found)

    def note_indexed(self, response: Response, harvest: Harvest) -> None:
        """A page counts as done only once it is in the ledger, so there is nothing to hurry."""

    def take_up_staging_sites(self) -> bool:
        """When the links have run out: whether a site's noindex pages are to be fetched again."""
        for site in self._sites.values():
            site.noindex.is_staging |= site.noindex.is_in_doubt and site.noindex.pages_left_out > 0
        return sum(map(self.take_up_noindex_pages, self._sites.values())) > 0

    def take_up_noindex_pages(self, site: SiteProgress) -> int:
        """Those that were left out before the site proved to be a staging site."""
        frontier = self._spider.frontier
        if frontier is None or not (site.noindex.is_staging and site.noindex.pages_left_out):
            return 0
        keys = self._walk.wait_again(site.name, State.LEFT_OUT, NOINDEX)
        self._ledger.discard(keys)
        site.noindex.pages_left_out = max(0, site.noindex.pages_left_out - len(keys))
        self._spider.crawler.stats.inc_value("scheduler/enqueued", len(keys))
        if keys:
            frontier.wake(site)
        return len(keys)

    def known_pages_to_fetch(self) -> Iterator[Link]:
        """When the links have run out: the known pages whose absence would prove nothing."""
        found = self._run.assess_unreached()
        has_depth_limit = self._spider.has_depth_limit
        keeps_rows, checks = self._ledger.keeps_rows, []
        has_others = False
        for page in found.unreached if found else ():
            assert found
            outcome, place = found.outcomes[page.key], self._sites.around(page.url)
            is_beyond_reach = has_depth_limit and not (keeps_rows and page.notes)
            if not place or place[0].is_stopped or outcome is Outcome.OUTSIDE or is_beyond_reach:
                continue
            link = Link(page.url, place[0].name, place[1], Kind.PAGE, self._spider.max_depth or 0)
            if self._walk.find(page.key):
                continue
            is_ours = page.has_rows or page.notes
            if is_ours and (
                outcome is Outcome.UNAVAILABLE or (keeps_rows and outcome is Outcome.UNTRIED)
            ):
                has_others = True
                yield link
            elif page.index_digest and not (keeps_rows and page.has_rows):
                checks.append(link._replace(kind=Kind.CHECK))
        # Last, since the others may yet link to them.
        yield from () if has_others else checks

    def coverage(self, reason: str) -> Coverage | None:
        if reason not in (*_OUT_OF_LINKS, *LIMITS):
            return None
        sites, tallies = self._sites, self._walk.tallies()
        is_shared = self._spider.frontier is None
        is_cut_off = "timeout" in reason and not self._ledger.keeps_rows
        reaches = {}
        for name, site in sites.items():
            is_unfinished = bool(tallies[name][State.WAITING]) or reason in LIMITS
            if is_shared or site.is_stopped or (is_unfinished and not is_cut_off):
                reaches[name] = Reach.UNTRIED
            elif self._spider.has_depth_limit and not self._ledger.has_published:
                reaches[name] = Reach.SHALLOW
            else:
                reaches[name] = Reach.CUT_OFF if is_cut_off else Reach.UNLINKED

        def reach(name: str, url: str) -> Reach:
            place = sites.around(url)
            is_unwanted = place and self._spider.navigator.leaves(url, Site.at(place[1]))
            return Reach.OUTSIDE if is_unwanted else reaches.get(name, Reach.OUTSIDE)

        # Its turn had not come, or it only leads to another site of the crawl.
        excused = {
            name
            for name, tally in tallies.items()
            if not any(tally[state] for state in FETCHED)
            and (tally.keys() <= {State.MOVED} or tally[State.WAITING] or tally[State.TAKEN])
        }
        faults = {name: site.fault for name, site in sites.items() if site.fault}
        return Coverage(sites.name_for, reach, () if is_shared else list(sites), faults, excused)

    def end(self, reason: str, verdict: Verdict | None) -> None:
        self.failures = list(islice(self._walk.failures(), _FAILURES_KEPT))
        self.states = sum(self._walk.tallies().values(), Counter[State]())
        aside = self._walk.first_url(State.PUT_ASIDE)
        self._spider.count(f"not_followed/{Reason.SHAPE}", self.states[State.PUT_ASIDE], aside)
        for site in self._sites.values():
            self._spider.count(
                "left_out/noindex", site.noindex.pages_left_out, site.noindex.example
            )
        if self._pages_lost:
            self._run.problems.append(f"{self._pages_lost:,} page(s) were lost to errors")
        if verdict is None:
            if reason not in ("shutdown", "output_failed"):
                self._run.problems.append(f"the crawl stopped ({reason}), so nothing was delivered")
            return
        # A first crawl that failed goes on from where it was. Any other starts over.
        is_over = reason in _OUT_OF_LINKS and (self._ledger.has_published or bool(verdict.held))
        self._ledger.db.note("is_pass_over", is_over)
        for name in verdict.doubted:
            self._walk.clear(name)

    def _recall_noindex(self) -> None:
        """A pass that goes on has found out already which sites are staging sites."""
        for name, state, cause in self._walk.causes_of_pages():
            rule = self._sites[name].noindex
            if state == State.PAGE:
                rule.is_staging |= cause == NOINDEX
                rule.has_indexable_page |= cause is None
            elif cause == NOINDEX:
                rule.pages_left_out += 1

    def _yield_of(self, visit: Visit) -> Yield:
        may_be_staging = self._sites[visit.link.site].noindex.is_in_doubt
        is_copy = visit.state == State.COPY or (visit.is_unchanged and visit.original)
        if is_copy or (visit.state == State.LEFT_OUT and not may_be_staging):
            return Yield.JUNK
        return Yield.PAGE if visit.state == State.PAGE else Yield.NOTHING

    def _count_stored_pages(self) -> None:
        """Known pages keep their places under a refresh's limit. A resumed crawl adds as many."""
        pages = self._ledger.pages
        for page in pages.where("notes NOT NULL AND (is_pending OR ?)", self.is_refresh):
            if not page.site or page.site not in self._sites:
                self._run.note_gone(page.key, page.url)
            elif pages.latest(page.key) == page:
                self._sites[page.site].pages += 1

    def _take_harvest(self, visit: Visit, harvest: Harvest) -> None:
        drop = harvest.dropped
        if harvest.error:
            self._pages_lost += 1
            visit.state, visit.cause = State.UNAVAILABLE, harvest.error
        elif drop and drop.original and not harvest.items:
            # If the original goes or changes, this one must take its place.
            visit.state = State.COPY if visit.link.kind == Kind.NO_COPY else State.SEEMS_A_COPY
            visit.original, visit.digest = page_key(drop.original), drop.original_hash

    def _record(self, visit: Visit, harvest: Harvest) -> None:
        link, key = visit.link, page_key(visit.link.url)
        self._walk.record(key, visit)
        seen = Sighting(key, link.url, _ANSWERS.get(visit.state, Answer.PAGE), link.site)
        seen.cause, seen.referrer = visit.cause or "", link.referrer and page_key(link.referrer)
        seen.is_judged = link.kind not in GUESSES or bool(visit.digest)
        if visit.is_unchanged:
            seen.answer = Answer.SAME
        elif visit.state == State.MOVED:
            seen.answer, seen.target = visit.redirect, visit.original
        elif visit.state == State.HUB:
            seen.is_judged = False
        elif visit.state in FETCHED:
            seen.title, seen.text, seen.links = visit.title, visit.text, visit.links
            seen.items, seen.indexed = harvest.items, harvest.indexed or visit.indexed
            seen.is_filtered = bool(harvest.dropped) or visit.state != State.PAGE
            seen.is_filtered &= not (visit.state == State.LEFT_OUT and visit.cause == NOINDEX)
            seen.cause = visit.cause or (FILTERED if seen.is_filtered else "")
            has_notes = link.kind != Kind.CHECK and visit.state != State.LEFT_OUT
            seen.notes = visit.notes() if has_notes else None
        seen.is_filtered |= visit.state == State.NO_PAGE  # no link to it is broken
        if visit.state not in FETCHED or visit.state == State.LEFT_OUT:
            self._note_missing(key, visit)
        self._ledger.record(seen)

    def _note_missing(self, key: str, visit: Visit) -> None:
        site = self._sites[visit.link.site]
        if visit.state in (State.REFUSED, State.UNAVAILABLE):
            old = None if self._ledger.keeps_rows else self._ledger.pages.get(key, False)
            site.pages += bool(old and old.has_rows)  # its old row takes a place under the limit
        elif self.stored(key):
            site.pages -= 1
            self._run.note_gone(key, visit.link.url)

    def _record_other_items(self, request: Request | None, harvest: Harvest) -> None:
        """Of a request that a subclass has added. A resumed crawl would not make it again."""
        if self._ledger.keeps_rows:
            self._pages_lost += 1
            logger.error("A crawl with a state folder saves only what `items(response)` yields")
            return
        key, url = (key_of(request), request.url) if request else ("start", "item:")
        seen = Sighting(key, url, Answer.PAGE, items=harvest.items, is_judged=False)
        seen.indexed = harvest.indexed
        self._ledger.record(seen, adds=True)
