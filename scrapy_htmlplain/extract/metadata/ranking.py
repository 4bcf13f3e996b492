"""Chooses among the values that a page offers for one field.

Each candidate has cues, and `weights.json` has the log-odds that each cue adds. A candidate's
odds are against the page having no such value. `training/metadata/` fits the weights.
"""

import json
from functools import cache
from math import exp
from pkgutil import get_data
from typing import final

from mypy_extensions import i64

Cues = dict[str, float]
Weights = dict[str, float]


@final
class Candidate:
    def __init__(self, value: str, key: str, cues: Cues, node: i64 = 0) -> None:
        self.value = value
        self.key = key  # the same for all spellings of one value
        self.cues = cues
        self.node = node


@cache
def shipped_weights() -> dict[str, Weights]:
    """By field."""
    stored = json.loads(get_data("scrapy_htmlplain.extract.metadata", "weights.json") or b"")
    weights: dict[str, Weights] = stored["weights"]
    return weights


def merged(candidates: list[Candidate]) -> list[Candidate]:
    """The first candidate for each value, which gains the cues of later ones that have no node."""
    firsts: dict[str, Candidate] = {}
    for candidate in candidates:
        first = firsts.setdefault(candidate.key, candidate)
        if not candidate.node:
            first.cues.update(candidate.cues)
    return list(firsts.values())


def score(candidate: Candidate, weights: Weights) -> float:
    total = 0.0
    for cue, amount in candidate.cues.items():
        if amount:
            total += amount * weights.get(cue, 0.0)
    return total


def best_value(candidates: list[Candidate], weights: Weights) -> str:
    """The likeliest value, in its likeliest spelling; empty if having none is likelier."""
    odds = {"": 1.0}
    spellings = {"": (0.0, "")}
    for candidate in candidates:
        key, own = candidate.key, exp(score(candidate, weights))
        odds[key] = odds.get(key, 0.0) + own
        if key not in spellings or own > spellings[key][0]:
            spellings[key] = own, candidate.value
    return spellings[max(odds, key=lambda key: odds[key])][1]
