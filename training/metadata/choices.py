"""Fits the weights of cues, so that each page's right candidates are the likeliest."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from scrapy_htmlplain.extract.metadata.ranking import Candidate, Weights

Floats = NDArray[np.float64]

_PENALTY = 1.0  # on each weight's square
NO_VALUE = Candidate("", "", {})


@dataclass
class Choice:
    candidates: list[Candidate]
    wanted: str
    weight: float


def is_right(value: str, wanted: str) -> bool:
    """Dates are compared by their day, and other values by their words."""
    if re.match(r"\d{4}-\d\d-\d\d", value):
        return value[:10] == wanted[:10]
    return re.findall(r"\w+", value.lower()) == re.findall(r"\w+", wanted.lower())


def fit_weights(choices: list[Choice]) -> Weights:
    """A page that offers no right candidate teaches nothing."""
    choices = [c for c in choices if any(is_right(one.value, c.wanted) for one in c.candidates)]
    rows = [one.cues for choice in choices for one in choice.candidates]
    names = sorted({name for row in rows for name, amount in row.items() if amount})
    cues = np.array([[row.get(name, 0) for name in names] for row in rows], dtype=float)
    right = np.array([is_right(one.value, c.wanted) for c in choices for one in c.candidates])
    sizes = np.array([len(choice.candidates) for choice in choices])
    starts, counts = sizes.cumsum() - sizes, np.array([choice.weight for choice in choices])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(cues @ weights)
        total, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        surplus = odds / total.repeat(sizes) - odds * right / wanted.repeat(sizes)
        value = np.log(total / wanted) @ counts + _PENALTY * weights @ weights
        return value, surplus * counts.repeat(sizes) @ cues + 2 * _PENALTY * weights

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    ranked = sorted(zip(names, found, strict=True), key=lambda pair: -pair[1])
    return {name: round(float(weight), 2) for name, weight in ranked}
