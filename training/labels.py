"""Finds which of a page's blocks the reference text was taken from."""

import re
from collections import defaultdict
from collections.abc import Sequence

from scoring import words

_MARKDOWN_TARGET = re.compile(r"\]\([^)\s]*\)")
_SEED = 3  # words that must agree for a match to start
_MOST_PLACES = 20


def matched_words(blocks: Sequence[list[str]], reference: str) -> list[int]:
    """For each block, how many of its words the reference holds. Each of those counts once.

    Runs that the two share are taken longest first, so that of two copies of a text the one with
    the right neighbours wins. Lines too short for a run are then matched whole.
    """
    reference = _MARKDOWN_TARGET.sub("]", reference)
    lines = [words(line, split_han=True) for line in reference.splitlines()]
    wanted = [word for line in lines for word in line]
    page = [word for block in blocks for word in block]
    page_used, wanted_used = bytearray(len(page)), bytearray(len(wanted))
    for length, at, wanted_at in _shared_runs(page, wanted):
        free = [
            step
            for step in range(length)
            if not (page_used[at + step] or wanted_used[wanted_at + step])
        ]
        if len(free) >= _SEED:
            for step in free:
                page_used[at + step] = wanted_used[wanted_at + step] = 1

    counts, at = [], 0
    for block in blocks:
        counts.append(sum(page_used[at : at + len(block)]))
        at += len(block)
    _match_short_lines(blocks, counts, lines, wanted_used)
    return counts


def _shared_runs(page: list[str], wanted: list[str]) -> list[tuple[int, int, int]]:
    places = defaultdict(list)
    for at in range(len(wanted) - _SEED + 1):
        places[tuple(wanted[at : at + _SEED])].append(at)
    runs = []
    for at in range(len(page) - _SEED + 1):
        for start in places.get(tuple(page[at : at + _SEED]), [])[:_MOST_PLACES]:
            if at and start and page[at - 1] == wanted[start - 1]:
                continue
            length, most = _SEED, min(len(page) - at, len(wanted) - start)
            while length < most and page[at + length] == wanted[start + length]:
                length += 1
            runs.append((length, at, start))
    return sorted(runs, key=lambda run: (-run[0], run[1]))


def _match_short_lines(
    blocks: Sequence[list[str]], counts: list[int], lines: list[list[str]], used: bytearray
) -> None:
    unmatched = defaultdict(list)
    for index, block in enumerate(blocks):
        if block and not counts[index]:
            unmatched[tuple(block)].append(index)
    at = 0
    for line in lines:
        if (candidates := unmatched[tuple(line)]) and not any(used[at : at + len(line)]):
            best = max(candidates, key=lambda index: sum(counts[max(index - 3, 0) : index + 4]))
            if any(counts[max(best - 3, 0) : best + 4]):
                counts[best] = len(line)
                candidates.remove(best)
        at += len(line)
