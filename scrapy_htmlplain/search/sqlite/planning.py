"""Keeps a query quick in a large index. FTS5 scores every chunk that matches, at 2 µs each.

So the rare terms choose which chunks are scored, and common ones only add to their scores. A later
step runs only if the earlier ones gave too few pages. In a small index, one step scores them all.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Final, NamedTuple

from scrapy_htmlplain.search.queries.reader import Term

MOST_SCORED: Final = 20_000
FEWEST_SCORED: Final = 2_000  # For each language.
# Before it scores anything, FTS5 counts the chunks of each term, at 35 ns each.
_MOST_WEIGHED: Final = 500_000


class Step(NamedTuple):
    terms: Sequence[Term]
    expression: Callable[[list[str]], str]  # Joins the terms' own FTS5 expressions.


def steps(terms: Sequence[Term]) -> Iterator[Step]:
    remaining = sorted(terms, key=lambda term: term.count)
    while rare := _within(MOST_SCORED, remaining):
        weighed = _within(_MOST_WEIGHED, remaining)
        yield Step(weighed, _any) if weighed == rare else Step(weighed, _any_of_first(len(rare)))
        remaining = remaining[len(rare) :]
    if remaining:
        weighed = _within(_MOST_WEIGHED, remaining) or remaining[:1]
        yield Step(weighed, lambda each: f"{{title headings anchor}}: ({_all(each)})")
        if len(weighed) > 1:
            yield Step(weighed, _all)
        if len(weighed) > 2:
            yield Step(weighed, lambda each: _all([each[0], _any(each[1:])]))
        yield Step(remaining, _any)


def _within(budget: int, terms: list[Term]) -> list[Term]:
    return terms[: sum(total <= budget for total in accumulate(term.count for term in terms))]


def _any(expressions: list[str]) -> str:
    return " OR ".join(expressions)


def _all(expressions: list[str]) -> str:
    return " AND ".join(f"({expression})" for expression in expressions)


def _any_of_first(count: int) -> Callable[[list[str]], str]:
    return lambda each: _all([_any(each[:count]), _any(each)])
