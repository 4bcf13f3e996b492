"""What the spider asks for, and what came of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Final, NamedTuple

from scrapy import Request
from w3lib.url import canonicalize_url

LINK_KEY: Final = "htmlplain_link"
NOT_MODIFIED: Final = 304

Count = Callable[[str, int], None]  # adds to one of the spider's stats


class Kind(IntEnum):
    """Why a URL is wanted. At one depth, lower kinds go first. Journals store these numbers."""

    START = 0
    SITEMAP = 1
    GUESSED_SITEMAP = 2  # its absence is no failure
    CANONICAL = 3
    PAGE = 4
    NO_COPY = 5  # a page that seemed to be a copy of another, and is not


class State(IntEnum):
    """Journals store these numbers."""

    WAITING = 0
    TAKEN = 1
    PAGE = 2
    SEEMS_A_COPY = 3  # until its original has been fetched
    COPY = 4
    MOVED = 5
    NO_PAGE = 6  # a sitemap, a file, a forbidden URL
    DEAD = 7  # 404 or 410
    REFUSED = 8  # any other failure that is the URL's own
    UNAVAILABLE = 9  # a failure that may be the server's, or ours


FETCHED: Final = (State.PAGE, State.SEEMS_A_COPY, State.COPY)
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
    rows: list[dict[str, Any]] = field(default_factory=list)
    is_unchanged: bool = False  # it answered 304
    # Only a journal that is kept needs the rest.
    title: str | None = None
    text: str = ""
    etag: bytes | None = None
    modified: bytes | None = None
    links: list[str] = field(default_factory=list)


def url_key(url: str) -> str:
    """The same for every spelling of a URL."""
    try:
        return canonicalize_url(url)
    except ValueError:  # a redirect may name anything
        return url


def link_of(request: Request) -> Link | None:
    link: Link | None = request.meta.get(LINK_KEY)
    return link
