"""Whether a site's pass is published or held: a pure function of what became of its pages."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Final

_SHARE_LOST: Final = 0.3
_MANY_LOST: Final = 8
_SHARE_UNAVAILABLE: Final = 0.2
_FEW_FAILURES: Final = 5
_FEW_PAGES: Final = 2  # a crawl may be sent to just these, because they were deleted


@dataclass
class Tally:
    """The outcomes of one site's pages."""

    site: str
    known: int = 0  # pages that the destinations have
    judged: int = 0  # those of them within today's scope and limits
    #: Those that are gone, unavailable or emptied, by words that complete "12 pages ...".
    lost: Counter[str] = field(default_factory=Counter)
    unavailable: int = 0  # among the lost
    has_lost_front_page: bool = False
    example: str = ""  # a lost page, or else a URL that failed
    pages: int = 0  # known or new, that the site gave in this pass
    new_errors: int = 0  # other URLs that failed in a way that may pass
    new_refusals: int = 0  # other URLs that are dead or refused
    fault: str | None = None  # why the site could not be read to its end
    is_expected: bool = False  # it was asked for, so it should give a page


def reason_to_hold(tally: Tally) -> str | None:
    """None if the site's pass is good."""
    if tally.fault:
        return tally.fault
    if _is_large_loss(tally):
        ways = " and ".join(f"{count:,} {how}" for how, count in tally.lost.most_common())
        return f"of its {tally.judged:,} known page(s), {ways}, such as {tally.example}"
    if not tally.is_expected:
        return None
    if not tally.pages:
        return tally.example or "it leads to no page that is wanted"
    errors, failures = tally.new_errors + tally.unavailable, tally.new_errors + tally.new_refusals
    tried = tally.pages + tally.unavailable + failures
    if (
        _is_large_share(errors, tried)
        or tally.new_errors > tally.pages
        or failures > max(_FEW_FAILURES, tally.pages)
    ):
        return f"{tried - tally.pages:,} of {tried:,} fetches failed, such as {tally.example}"
    return None


def _is_large_loss(tally: Tally) -> bool:
    lost = tally.lost.total()
    if lost > tally.judged / 2:
        # A crawl that loses its front page finds no link to the others.
        return lost > min(_FEW_PAGES, tally.known / 2) or tally.has_lost_front_page
    is_many = lost >= _MANY_LOST and lost > _SHARE_LOST * tally.judged
    return is_many or _is_large_share(tally.unavailable, tally.judged)


def _is_large_share(unavailable: int, pages: int) -> bool:
    return unavailable > max(_FEW_FAILURES, _SHARE_UNAVAILABLE * pages)
