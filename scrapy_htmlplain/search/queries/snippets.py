"""Turns a matching chunk into a hit, with the passage that shows most of the query."""

from collections.abc import Sequence
from typing import Final

from scrapy_htmlplain.search.analysis.stemming import stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import placed_words
from scrapy_htmlplain.search.engine import Hit
from scrapy_htmlplain.search.queries.matching import Matcher
from scrapy_htmlplain.search.queries.reader import Candidate, Term

_LENGTH: Final = 200
_LEAD_IN: Final = 50
_LONGEST_CUT_WORD: Final = 20


def hit_for(page: Candidate, terms: Sequence[Term], from_the_start: bool) -> Hit:
    chunk = page.chunks[0]
    text = " ".join(chunk["text"].split())
    placed = list(placed_words(text))
    found = Matcher(terms, stemmer_for(page.language)).matches([word for word, _, _ in placed])
    matches = [(placed[match.start][1], placed[match.end - 1][2], match.term) for match in found]
    start, end = _window(text, [] if from_the_start else matches)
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
    url = chunk["url"] or page.url
    return Hit(url, page.title, chunk["headings"], snippet, highlights, page.score, page.language)


def _window(text: str, matches: Sequence[tuple[int, int, int]]) -> tuple[int, int]:
    def terms_shown(first: int) -> int:
        reach = matches[first][0] + _LENGTH - _LEAD_IN
        return len({term for _, end, term in matches[first : first + _LENGTH] if end <= reach})

    focus = matches[max(range(len(matches)), key=terms_shown)][0] if matches else 0
    start = max(0, min(focus - _LEAD_IN, len(text) - _LENGTH))
    end = start + _LENGTH
    # Cut at spaces where the script has them.
    if start and (space := text.find(" ", start - 1, focus)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", end - _LONGEST_CUT_WORD, end + 1)) >= 0:
        end = space
    return start, min(end, len(text))
