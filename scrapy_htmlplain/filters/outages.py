"""Tells a site's bad night from its real changes, by what a crawl would do to its known pages.

A page is lost if it vanishes, shrinks to a notice, or becomes the same text as other pages. A
site has an outage if it would lose a large share of the known pages that the crawl reached. No
rule reads the words themselves, so they hold in any language.
"""

import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple, Self
from urllib.parse import unquote, urlsplit
from zlib import crc32

from scrapy_htmlplain.filters.words import words

# A site's limits. Over half is an outage at any size; smaller shares need many pages.
_MANY_PAGES: Final = 8
_SHARE_LOST: Final = 0.3
_SHARE_SAME_TEXT: Final = 0.1  # seldom meant, unlike a removal
_FEW_PAGES: Final = 2  # a crawl may be sent to just these, because they were deleted

# A page's limits.
_WORDS_KEPT_BY_AN_EDIT: Final = 0.5
_NOTICE_CHARS: Final = 1000
_ONE_LINE_CHARS: Final = 40  # too little to tell a loss from an edit
_COLLAPSE: Final = 4  # the factor by which a text, or the difference between two, shrinks
_ALIKE: Final = 0.6  # Jaccard similarity of words

_SKETCHED_CHARS: Final = 20_000
_GROUPS_COMPARED: Final = 16
_DIGIT: Final = re.compile(r"\d")
_FRONT_PAGE: Final = re.compile(r"(^|/)((index|default)\.\w+)?$", re.IGNORECASE)
_SAME_TEXT: Final = "have the same text"
_EMPTIED: Final = "have lost their text"
# One page is no sample, so such sites are judged together.
_ONE_PAGE_SITES: Final = "the sites of one page"


class Sketch(NamedTuple):
    """What is compared of a page's text, as 32-bit hashes."""

    digest: int
    title: int
    length: int
    # Without what an error page fills in: its URL, its title, times and ids.
    words: frozenset[int]

    @classmethod
    def of(cls, url: str, title: str | None, text: str) -> Self:
        distinct = " ".join(set(text[:_SKETCHED_CHARS].split()))
        own = set(words(distinct)).difference(words(f"{unquote(url)} {title or ''}"))
        hashes = frozenset(_hash(word) for word in own if word.isalpha() or not _DIGIT.search(word))
        return cls(_hash(text), _hash(title or ""), len(text), hashes)

    @classmethod
    def unknown(cls, url: str) -> Self:
        """Stands for a text that could not be read. It is like no other."""
        return cls(_hash(url), _hash(url), 0, frozenset([_hash(url)]))

    def to_bytes(self) -> bytes:
        return struct.pack(f"<{3 + len(self.words)}I", *self[:3], *self.words)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        digest, title, length, *hashes = struct.unpack(f"<{len(stored) // 4}I", stored)
        return cls(digest, title, length, frozenset(hashes))


class Change(NamedTuple):
    """What a crawl found at a known URL.

    A page that leaves has a `fate`, which completes "12 pages ...", as "answer 404" does. If it
    was redirected or filtered out, `after` is the text that it led to or had.
    """

    url: str
    before: Sketch
    after: Sketch | None
    fate: str = ""

    @property
    def is_edit(self) -> bool:
        """Whether much of the old text is still there."""
        if self.after is None or not self.after.length:
            return False
        kept = len(self.before.words & self.after.words)
        return kept >= _WORDS_KEPT_BY_AN_EDIT * len(self.before.words)


class SiteSize(NamedTuple):
    known: int  # pages before the crawl
    reached: int  # those of them that the site answered for in any way, changed or not


class Outage(NamedTuple):
    site: str
    message: str
    urls: set[str]  # the pages to keep as they were


def site_of(url: str) -> str:
    """What the URLs of this one's site start with."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/" if parts.netloc else ""


def find_outages(changes: Iterable[Change], sizes: Mapping[str, SiteSize]) -> list[Outage]:
    """`changes` is read once, in any order. `sizes` has each site, as `site_of` names it."""
    alone = [size for size in sizes.values() if size.known == 1]
    sizes = {**sizes, _ONE_PAGE_SITES: SiteSize(len(alone), sum(size.reached for size in alone))}
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for change in changes:
        site = site_of(change.url)
        site = _ONE_PAGE_SITES if sizes[site].known == 1 else site
        tallies[site].add(change)
    outages = (tally.outage(site, sizes[site]) for site, tally in tallies.items())
    return [outage for outage in outages if outage]


@dataclass
class _Group:
    """Pages whose new text is like that of the first."""

    first: Change
    # Pages that differed only by a number may be given another such text on purpose. They are
    # lost only once some page of the group has lost more than that.
    undecided: list[str]
    is_notice: bool = False


@dataclass
class _Tally:
    """One site's changes."""

    lost: dict[str, str] = field(default_factory=dict)  # URL -> how
    rewritten: set[str] = field(default_factory=set)
    short_front_page: str | None = None  # a rewritten one
    groups: list[_Group] = field(default_factory=list)  # the one last joined comes last

    def add(self, change: Change) -> None:
        is_edit = change.is_edit
        if not is_edit:
            self.rewritten.add(change.url)
            if _is_lost(change):
                self.lost[change.url] = change.fate or _EMPTIED
            elif (
                change.after and change.after.length <= _NOTICE_CHARS and _is_front_page(change.url)
            ):
                self.short_front_page = change.url
        if change.after and change.after.length and change.after.digest != change.before.digest:
            self._join_group(change, [] if is_edit else [change.url])

    def _join_group(self, change: Change, undecided: list[str]) -> None:
        group = next((g for g in reversed(self.groups) if _are_alike(g.first, change)), None)
        if group is None:
            self.groups = [*self.groups[1 - _GROUPS_COMPARED :], _Group(change, undecided)]
            return
        self.groups.sort(key=lambda other: other is group)
        group.undecided += undecided
        if _have_merged(group.first, change):
            group.is_notice = True
            group.undecided += [group.first.url, change.url]
        if group.is_notice:
            self.lost.update(dict.fromkeys(group.undecided, change.fate or _SAME_TEXT))
            group.undecided.clear()

    def outage(self, site: str, size: SiteSize) -> Outage | None:
        # With no page alive to compare it to, a new short text is all the sign that there is.
        if self.short_front_page and len(self.lost) == size.reached - 1 and size.known > 1:
            self.lost.setdefault(self.short_front_page, _EMPTIED)
        if not self._is_large_loss(size):
            return None
        ways = Counter(self.lost.values()).most_common()
        message = (
            f"This looks like an outage of {site}: of the {size.reached:,} known page(s) that the "
            f"crawl reached, {' and '.join(f'{count:,} {how}' for how, count in ways)}, "
            f"such as {next(iter(self.lost))}"
        )
        return Outage(site, message, self.rewritten.union(self.lost))

    def _is_large_loss(self, size: SiteSize) -> bool:
        lost = len(self.lost)
        if lost > size.reached / 2:
            # A crawl that loses its front page finds no link to the others.
            return lost > min(_FEW_PAGES, size.known / 2) or any(map(_is_front_page, self.lost))
        same_text = Counter(self.lost.values())[_SAME_TEXT]
        return any(
            count >= _MANY_PAGES and count > share * size.reached
            for count, share in ((lost, _SHARE_LOST), (same_text, _SHARE_SAME_TEXT))
        )


def _is_lost(rewrite: Change) -> bool:
    if not (rewrite.after and rewrite.after.length):
        return True
    is_notice = rewrite.after.length <= min(_NOTICE_CHARS, rewrite.before.length / _COLLAPSE)
    return rewrite.before.length > _ONE_LINE_CHARS and (is_notice or bool(rewrite.fate))


def _are_alike(one: Change, other: Change) -> bool:
    assert one.after and other.after
    shared = len(one.after.words & other.after.words)
    is_alike = shared >= _ALIKE * (len(one.after.words) + len(other.after.words) - shared)
    return is_alike or one.after.digest == other.after.digest


def _have_merged(one: Change, other: Change) -> bool:
    """Whether two pages that are now alike have lost what told them apart."""
    assert one.after and other.after
    if one.before.digest == other.before.digest:
        return False
    if one.after.digest == other.after.digest:
        return True
    gone = (one.before.words ^ other.before.words) - one.after.words - other.after.words
    if len(one.after.words ^ other.after.words) * _COLLAPSE < len(gone):
        return True
    share_a_new_title = (
        one.after.title == other.after.title and one.before.title != other.before.title
    )
    return share_a_new_title and not (one.is_edit or other.is_edit)


def _is_front_page(url: str) -> bool:
    return bool(_FRONT_PAGE.search(urlsplit(url).path))


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
