"""Joins small sections and pieces to their neighbours, so that an edit changes few chunks."""

from typing import Final, final
from zlib import crc32

from .outline import Section
from .splitter import Piece, Splitter

# A topic that is merged goes under another's heading and anchor, so it stands alone sooner.
_TOPIC_SHARE: Final = 0.6


@final
class GrowingChunk:
    """A chunk that may still grow."""

    def __init__(self, piece: Piece, section: Section, is_lead: bool) -> None:
        self.piece = piece
        self.section: Final = section
        self.is_lead: Final = is_lead  # the rest of its section follows in other pieces

    def is_small(self, small: int) -> bool:
        return len(self.piece.text) < _least(self.section, small)


def _least(section: Section, small: int) -> float:
    return small * _TOPIC_SHARE if section.is_topic else small


def join_introductions(sections: list[Section], small: int) -> list[Section]:
    """A small section joins its first subsection."""
    joined = [sections[0]]
    for section in sections[1:]:
        last = joined[-1]
        is_above = section.headings[:-1] == last.headings and not section.starts_page
        if is_above and last.end - last.start < _least(last, small):
            section.start, section.starts_page = last.start, joined.pop().starts_page
        joined.append(section)
    return joined


def merge_small(growing: list[GrowingChunk], splitter: Splitter, small: int) -> list[GrowingChunk]:
    """Remove each border that has a small piece beside it, as far as the budget allows.

    Going from left to right, one edit could move every later border. So borders are taken in an
    order that depends only on the two pieces at each: the closest kin first, among those the ones
    with a small piece on both sides, and then by lot.
    """
    borders: list[tuple[int, int, int, int]] = []
    for index in range(1, len(growing)):
        left, right = growing[index - 1], growing[index]
        turns_page = right.section.starts_page and right.section is not left.section
        if (left.is_small(small) or right.is_small(small)) and not (right.is_lead or turns_page):
            kinship = _shared(left.section.headings, right.section.headings)
            lot = crc32(right.piece.text.partition("\n")[0].encode())
            borders += [(-kinship, smalls, lot, index) for smalls in (-2, -1)]
    # For the first and the last chunk of each run that has been merged: the other of the two.
    other_end = list(range(len(growing)))
    merged: set[int] = set()
    for _kinship, smalls, _lot, index in sorted(borders):
        if index in merged:
            continue
        first, last = other_end[index - 1], other_end[index]
        left, right = growing[first], growing[index]
        if left.is_small(small) + right.is_small(small) >= -smalls:
            piece = splitter.whole(left.piece.start, right.piece.end)
            if piece is not None:
                left.piece = piece
                other_end[first], other_end[last] = last, first
                merged.add(index)
    return [chunk for index, chunk in enumerate(growing) if index not in merged]


def _shared(first: list[str], second: list[str]) -> int:
    """How many headings two paths have in common."""
    count = 0
    while count < min(len(first), len(second)) and first[count] == second[count]:
        count += 1
    return count
