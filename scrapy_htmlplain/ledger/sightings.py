"""What a source tells the ledger: what it found at each page, and how far it got."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING, Any, Final

from scrapy_htmlplain.statuses import GONE_STATUSES, NOT_MODIFIED, TRANSIENT_STATUSES

if TYPE_CHECKING:
    from scrapy_htmlplain.search.engine import Page

# Why a page gives no row or no entry in the index. Each completes "12 pages ...".
FILTERED: Final = "are dropped by the filter"
NOINDEX: Final = "say noindex"


class Answer(IntEnum):
    """State folders store these numbers."""

    PAGE = 0
    SAME = 1  # it is there, and what is stored of it still holds
    GONE = 2  # 404, 410, forbidden by robots.txt, or no longer a page
    MOVED = 3
    DIVERTED = 4  # a temporary redirect
    REFUSED = 5  # a failure that is the page's own, such as 403 or a login form
    FAILED = 6  # a failure that may be the server's, or ours


def answer_of_status(status: int) -> Answer:
    """A redirect that was not followed is a refusal."""
    if 200 <= status < 300:
        return Answer.PAGE
    if status == NOT_MODIFIED:
        return Answer.SAME
    if status in GONE_STATUSES:
        return Answer.GONE
    return Answer.FAILED if status in TRANSIENT_STATUSES else Answer.REFUSED


@dataclass(slots=True)
class Sighting:
    key: str
    url: str
    answer: Answer
    site: str | None = None
    cause: str = ""  # why it gives no row, or no entry in the index
    target: str | None = None  # the key of the page that it redirects to
    referrer: str | None = None  # the key of the page on which it was found
    title: str | None = None
    text: str = ""  # the main text
    items: list[Any] = field(default_factory=list)
    indexed: "Page | None" = None
    is_filtered: bool = False  # we left it out, so it is no loss while it has its old text
    is_judged: bool = True  # false for items that belong to no page, such as an errback's
    notes: Mapping[str, Any] | None = None  # the site spider's, for its next pass
    links: Sequence[str] = ()


class Reach(Enum):
    """What it means that a run did not come to a known page."""

    OUTSIDE = auto()  # it is not in today's scope
    UNTRIED = auto()  # the run stopped at a limit, or never meant to see every page
    SHALLOW = auto()  # it may lie beyond the depth limit
    UNLINKED = auto()  # the run followed every link
    ABSENT = auto()  # the run listed every page there is, as of a folder
    CUT_OFF = auto()  # the run broke off


@dataclass(frozen=True)
class Coverage:
    """How far a run got."""

    #: Given a page's URL and the site recorded with it, the name of its site, if it has one.
    site_of: Callable[[str, str | None], str | None]
    #: Given a site and a URL.
    reach: Callable[[str, str], Reach]
    #: The sites that were asked for. The run fails if most of them give too little.
    expected: Collection[str] = ()
    #: Why a site could not be read to its end.
    faults: Mapping[str, str] = field(default_factory=dict)
    #: A site that gave no page but did not fail either: its turn had not come, for example.
    excused: Collection[str] = ()
