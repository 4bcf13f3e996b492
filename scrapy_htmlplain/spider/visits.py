"""What the spider asks for, and what came of it."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Final, NamedTuple, Protocol

from scrapy import Request

from scrapy_htmlplain.ledger.sightings import Answer
from scrapy_htmlplain.search.engine import Page

LINK_KEY: Final = "htmlplain_link"


class Count(Protocol):
    def __call__(self, event: str, count: int, example: str | None = None, /) -> None:
        """Add to one of the spider's stats. Its first example is kept for the summary."""


class Kind(IntEnum):
    """Why a URL is wanted. At one depth, lower kinds go first. The numbers are stored."""

    START = 0
    SITEMAP = 1
    GUESSED_SITEMAP = 2  # its absence is no failure
    CANONICAL = 3
    PAGE = 4
    NO_COPY = 5  # a page that seemed to be a copy of another, and is not
    CHECK = 6  # a page that only the index has, so it gives no row and no links
    GUESSED_PAGE = 7  # the page of which llms.txt lists the Markdown


class State(IntEnum):
    """State folders store these numbers."""

    WAITING = 0
    TAKEN = 1
    PAGE = 2
    SEEMS_A_COPY = 3  # until its original has been fetched
    COPY = 4
    MOVED = 5
    NO_PAGE = 6  # a file, a forbidden URL
    DEAD = 7  # 404 or 410
    REFUSED = 8  # any other failure that is the URL's own
    UNAVAILABLE = 9  # a failure that may be the server's, or ours
    HUB = 10  # a sitemap or a start page that is read only for its links
    LEFT_OUT = 11  # a listing, or a page that says noindex: read for its links too
    PUT_ASIDE = 12  # not fetched, unless another URL of its shape proves to be a page


#: No link promised these, so their absence is no failure.
GUESSES: Final = (Kind.GUESSED_SITEMAP, Kind.CANONICAL, Kind.GUESSED_PAGE)
FETCHED: Final = (State.PAGE, State.SEEMS_A_COPY, State.COPY, State.LEFT_OUT)
FAILED: Final = (State.DEAD, State.REFUSED, State.UNAVAILABLE)


class Link(NamedTuple):
    """Travels in its request's meta, so a resumed crawl or another worker needs no other state."""

    url: str
    site: str
    root: str | None = None  # of the scope; a start URL settles it
    kind: Kind = Kind.START
    depth: int = 0
    referrer: str | None = None

    @property
    def is_sitemap(self) -> bool:
        return self.kind in (Kind.SITEMAP, Kind.GUESSED_SITEMAP)

    @property
    def may_be_sitemap(self) -> bool:
        return self.is_sitemap or self.kind == Kind.START


@dataclass(slots=True)
class Visit:
    link: Link
    state: State
    cause: str | None = None  # why there is no row
    original: str | None = None  # the key of the page that it copies or leads to
    digest: str | None = None  # of the main text; for a copy, of the original's
    prose: str | None = None  # the digest of its paragraphs alone
    redirect: Answer = Answer.MOVED
    indexed: Page | None = None  # for a check, which gives no item
    is_unchanged: bool = False  # it answered 304
    title: str | None = None
    text: str = ""
    # Only a state folder needs the rest.
    validators: dict[str, str] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)

    def notes(self) -> dict[str, Any]:
        """What the next pass needs to ask whether the page has changed, and to go on if not."""
        hashes = {"digest": self.digest, "prose": self.prose}
        return {**self.validators, "original": self.original, **hashes}


def link_of(request: Request) -> Link | None:
    link: Link | None = request.meta.get(LINK_KEY)
    return link
