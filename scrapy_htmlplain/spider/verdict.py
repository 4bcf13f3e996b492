"""Whether a crawl got enough of its sites to stand in for the last one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, Self

from scrapy_htmlplain.spider.journal.walk import Walk
from scrapy_htmlplain.spider.sites import SiteProgress, Sites
from scrapy_htmlplain.spider.visits import FAILED, FETCHED, State

_FEW: Final = 5
_SHRINKING: Final = 4
_SHARE_UNAVAILABLE: Final = 0.2  # dead links are a site's own, but this many 5xx are a bad night


@dataclass(frozen=True)
class Verdict:
    states: Counter[State]
    failed_sites: dict[str, str]  # each with the reason
    problem: str | None  # why the crawl as a whole failed
    has_shrunk: bool  # a site answered, but with next to nothing
    old_pages_lost: int  # that the failed sites have in the dataset being replaced

    @classmethod
    def of(cls, walk: Walk, sites: Sites, old_urls: Iterable[str], is_limited: bool) -> Self:
        """`old_urls` is read only if a site has failed or is tiny."""
        tallies, causes = walk.tallies(), walk.first_causes()
        failed = {
            name: reason
            for name, site in sites.items()
            if (reason := _why_failed(site, tallies[name], causes.get(name)))
        }
        pages = {name: _sum(tallies[name], FETCHED) for name in sites if name not in failed}
        tiny = [] if is_limited else [name for name in pages if 0 < pages[name] <= _FEW]
        before = sites.count_urls(old_urls) if failed or tiny else Counter[str]()
        shrunken = [name for name in tiny if before[name] > max(_FEW, _SHRINKING * pages[name])]
        for name in shrunken:
            failed[name] = (
                f"{name} has only {pages[name]} page(s) where the dataset has {before[name]:,}, "
                "as a maintenance or login page would"
            )
        states = Counter[State]()
        for tally in tallies.values():
            states.update(tally)
        problem = None
        if len(failed) * 2 > len(sites):
            problem = next(iter(failed.values()))
            if len(sites) > 1:
                problem = f"{len(failed):,} of {len(sites):,} sites failed"
            if not _sum(states, FETCHED):
                problem = f"no page could be fetched: {problem}"
        lost = sum(max(0, before[name] - _sum(tallies[name], FETCHED)) for name in failed)
        return cls(states, failed, problem, bool(shrunken), lost)

    @property
    def pages(self) -> int:
        return _sum(self.states, FETCHED)


def _why_failed(site: SiteProgress, tally: Counter[State], first_cause: str | None) -> str | None:
    pages, failed = _sum(tally, FETCHED), _sum(tally, FAILED)
    if site.fault:
        return site.fault
    if not pages:
        # Its turn had not come, or it only leads to another site of the crawl.
        if tally.keys() <= {State.MOVED} or tally[State.WAITING] or tally[State.TAKEN]:
            return None
        return first_cause or "it leads to no page that is wanted"
    unavailable = tally[State.UNAVAILABLE]
    is_large_share = failed > pages or unavailable > _SHARE_UNAVAILABLE * (pages + failed)
    if unavailable > pages or (failed > _FEW and is_large_share):
        return f"{failed:,} of {pages + failed:,} fetches failed, such as {first_cause}"
    return None


def _sum(tally: Counter[State], states: tuple[State, ...]) -> int:
    return sum(tally[state] for state in states)
