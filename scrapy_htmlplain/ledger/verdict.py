"""What the judge's rulings on the sites mean for a run as a whole."""

from dataclasses import dataclass, field
from typing import Final

from scrapy_htmlplain.ledger.assessment import Assessment
from scrapy_htmlplain.ledger.judge import reason_to_hold
from scrapy_htmlplain.ledger.sightings import Coverage

ACCEPT: Final = "if that is how it is now, run it once with --accept-loss (HTMLPLAIN_ACCEPT_LOSS)"


@dataclass
class Verdict:
    #: Why each site that has known pages is held. It keeps them as they were.
    held: dict[str, str] = field(default_factory=dict)
    #: Why each of the other sites failed. There is nothing to keep, so what it gave is used.
    failed: dict[str, str] = field(default_factory=dict)
    #: Held sites whose pages are themselves in doubt, so that a later run must fetch them again.
    doubted: set[str] = field(default_factory=set)
    #: Why nothing at all is delivered, besides that every site is held.
    problem: str | None = None
    is_published: bool = False
    pages_held: int = 0
    #: The unavailable pages of the published sites, which keep their old rows.
    kept: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        """Why the run has failed."""
        held = (
            f"{site} is held, and keeps its old pages: {why}" for site, why in self.held.items()
        )
        return [*(f"{message}; {ACCEPT}" for message in held), *filter(None, [self.problem])]

    def describe_kept(self) -> str:
        return (
            f"{len(self.kept):,} page(s) could not be read and are kept as they were, such as "
            f"{self.kept[0]}; {ACCEPT}"
        )


def judge_sites(found: Assessment, coverage: Coverage, is_forced: bool) -> Verdict:
    verdict = Verdict()
    for tally in found.tallies:
        reason = reason_to_hold(tally)
        # Nothing can be said of a site that is down, so that is no loss to accept.
        if not reason or (is_forced and (tally.pages or not (tally.fault or tally.new_errors))):
            continue
        (verdict.held if tally.known else verdict.failed)[tally.site] = reason
        verdict.pages_held += tally.judged
        if tally.known and (tally.lost.total() > tally.unavailable or found.notices):
            verdict.doubted.add(tally.site)
    has_pages = any(tally.pages for tally in found.tallies)
    if len(verdict.failed) * 2 > len(coverage.expected):
        problem = next(iter(verdict.failed.values()))
        if len(coverage.expected) > 1:
            problem = f"{len(verdict.failed):,} of {len(coverage.expected):,} sites failed"
        verdict.problem = (
            f"{problem}; {ACCEPT}" if has_pages else f"no page could be fetched: {problem}"
        )
    return verdict
