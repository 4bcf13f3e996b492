"""Turns a matching chunk into a hit, with the passage that shows most of the query."""

import re
from collections.abc import Iterable, Sequence

from scrapy_htmlplain.search.engine import Chunk, Hit
from scrapy_htmlplain.search.words import IGNORED, UNSPACED, words

_LENGTH = 200
_LEAD_IN = 50
_INDEX_FILE = re.compile(r"/index\.(?:html?|php)(?=#|$)")
# Pieces that fold alone as they do in their text, so each word has a known place.
_PIECE = re.compile(
    rf"[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?"
    rf"|(?:(?![{UNSPACED}])[^\W_]|[{IGNORED}\u0900-\u0963\u0966-\u0dff])+(?:\+\+|#(?![A-Za-z]))?"
)


def hit_for(
    page_url: str, title: str | None, chunk: Chunk, terms: Sequence[str], score: float
) -> Hit:
    text = " ".join(chunk["text"].split())
    matches = _matches(text, terms)
    start, end = _window(text, matches)
    opening = "…" if start else ""
    shift = len(opening) - start
    highlights: list[tuple[int, int]] = []
    for left, right, _ in matches:
        if start <= left < end:
            left, right = left + shift, min(right, end) + shift
            if highlights and left <= highlights[-1][1]:
                left, earlier_right = highlights.pop()
                right = max(right, earlier_right)
            highlights.append((left, right))
    snippet = opening + text[start:end] + ("…" if end < len(text) else "")
    return Hit(chunk["url"] or page_url, title, chunk["headings"], snippet, highlights, score)


def without_twins(hits: Iterable[Hit], limit: int) -> list[Hit]:
    """Keep one of `/a/` and `/a/index.html` if they read alike. Give it twice `limit` hits."""
    distinct: dict[tuple[str, str], Hit] = {}
    for hit in hits:
        distinct.setdefault((_INDEX_FILE.sub("/", hit.url), hit.snippet), hit)
        if len(distinct) == limit:
            break
    return list(distinct.values())


def _matches(text: str, terms: Sequence[str]) -> list[tuple[int, int, str]]:
    """(start, end, term) for each place where a term's words stand in a row."""
    placed = [(word, piece) for piece in _PIECE.finditer(text) for word in words(piece[0])]
    sequence = [word for word, _ in placed]
    found = []
    for term in terms:
        wanted = words(term)
        for at, word in enumerate(sequence):
            if word == wanted[0] and sequence[at : at + len(wanted)] == wanted:
                found.append((placed[at][1].start(), placed[at + len(wanted) - 1][1].end(), term))
    return sorted(found)


def _window(text: str, matches: Sequence[tuple[int, int, str]]) -> tuple[int, int]:
    def terms_shown(first: int) -> int:
        reach = matches[first][0] + _LENGTH - _LEAD_IN
        return len({term for _, end, term in matches[first : first + _LENGTH] if end <= reach})

    focus = matches[max(range(len(matches)), key=terms_shown)][0] if matches else 0
    start = max(0, min(focus - _LEAD_IN, len(text) - _LENGTH))
    end = start + _LENGTH
    # Cut at spaces where the script has them.
    if start and (space := text.find(" ", start - 1, focus)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", end - 20, end + 1)) >= 0:
        end = space
    return start, min(end, len(text))
