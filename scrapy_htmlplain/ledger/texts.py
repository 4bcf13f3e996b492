"""Compares the old and new texts of a site's pages, to find the ones that a bad night has replaced.

No rule reads the words themselves, so they hold in any language.
"""

import re
import struct
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Final, NamedTuple, Self
from urllib.parse import unquote
from zlib import crc32

from scrapy_htmlplain.filters.words import words

_WORDS_KEPT_BY_AN_EDIT: Final = 0.5
_NOTICE_CHARS: Final = 1000
_ONE_LINE_CHARS: Final = 40  # too little to tell a loss from an edit
_COLLAPSE: Final = 4  # the factor by which a text, or the difference between two, shrinks
_ALIKE: Final = 0.6  # Jaccard similarity of words

_SKETCHED_CHARS: Final = 20_000
_GROUPS_COMPARED: Final = 16
_DIGIT: Final = re.compile(r"\d")
_PAGES_OF_A_NOTICE: Final = 3  # two pages may well become copies of each other
_SAME_TEXT: Final = "have the same text"
EMPTIED: Final = "have lost their text"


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
        hashes = frozenset(map(crc32, map(str.encode, filterfalse(_DIGIT.search, own))))
        return cls(text_hash(text), text_hash(title or ""), len(text), hashes)

    @classmethod
    def unknown(cls, url: str) -> Self:
        """Stands for a text that could not be read. It is like no other."""
        return cls(text_hash(url), text_hash(url), 0, frozenset([text_hash(url)]))

    def to_bytes(self) -> bytes:
        return struct.pack(f"<{3 + len(self.words)}I", *self[:3], *self.words)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        digest, title, length, *hashes = struct.unpack(f"<{len(stored) // 4}I", stored)
        return cls(digest, title, length, frozenset(hashes))


class Change(NamedTuple):
    """A known page's old text, and the text that it has now or that it redirects to."""

    key: str
    before: Sketch
    after: Sketch

    @property
    def is_edit(self) -> bool:
        """Whether much of the old text is still there."""
        kept = len(self.before.words & self.after.words)
        return bool(self.after.length) and kept >= _WORDS_KEPT_BY_AN_EDIT * len(self.before.words)

    @property
    def is_short_rewrite(self) -> bool:
        return self.after.length <= _NOTICE_CHARS and not self.is_edit

    @property
    def has_collapsed(self) -> bool:
        """Whether it is empty, or a short text has taken the place of a far longer one."""
        old, new = self.before.length, self.after.length
        has_shrunk = old > _ONE_LINE_CHARS and new * _COLLAPSE <= old and self.is_short_rewrite
        return has_shrunk or not new

    @property
    def is_another_text(self) -> bool:
        return self.has_collapsed or (self.before.length > _ONE_LINE_CHARS and not self.is_edit)

    @property
    def has_new_title(self) -> bool:
        """A page without a title cannot show that it is still itself."""
        return not self.after.title or self.after.title != self.before.title


@dataclass
class _Group:
    """Pages whose new text is like that of the first."""

    first: Change
    # Pages that differed only by a number may be given another such text on purpose. They are
    # suspects only once some page of the group has lost more than that.
    members: dict[str, bool]  # each with whether it has a new title
    has_merged: bool = False
    is_marked: bool = False


@dataclass
class Suspects:
    """Is given the changes of one site, in any order."""

    #: How each page lost its text, in words that complete "12 pages ...".
    lost: dict[str, str] = field(default_factory=dict)
    #: Those of them whose new text is surely not their own, each with that text's hash.
    notices: dict[str, int] = field(default_factory=dict)
    _groups: list[_Group] = field(default_factory=list)  # the one last joined comes last

    def add(self, change: Change) -> None:
        after = change.after
        if after.digest == change.before.digest:
            return
        if change.has_collapsed:
            self.lost[change.key] = EMPTIED
            is_excerpt = bool(after.words) and after.words <= change.before.words
            if not after.length or (change.has_new_title and not is_excerpt):
                self.notices[change.key] = after.digest
        if after.length:
            self._join_group(change)

    def _join_group(self, change: Change) -> None:
        member = {} if change.is_edit else {change.key: change.has_new_title}
        group = next((g for g in reversed(self._groups) if _are_alike(g.first, change)), None)
        if group is None:
            self._groups = [*self._groups[1 - _GROUPS_COMPARED :], _Group(change, member)]
            return
        self._groups.sort(key=lambda other: other is group)
        if _have_merged(group.first, change):
            group.has_merged = True
            member = {each.key: each.has_new_title for each in (group.first, change)}
        members = group.members
        members |= member
        if not group.has_merged:
            return
        is_notice = len(members) >= _PAGES_OF_A_NOTICE or all(members.values())
        # The earlier members need marking only once, which keeps a large group linear.
        for key in member if group.is_marked else members:
            self.lost[key] = _SAME_TEXT
            if is_notice:
                self.notices[key] = group.first.after.digest
        group.is_marked = is_notice


def _are_alike(one: Change, other: Change) -> bool:
    shared = len(one.after.words & other.after.words)
    is_alike = shared >= _ALIKE * (len(one.after.words) + len(other.after.words) - shared)
    return is_alike or one.after.digest == other.after.digest


def _have_merged(one: Change, other: Change) -> bool:
    """Whether two pages that are now alike have lost what told them apart."""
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


def text_hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
