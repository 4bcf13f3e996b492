"""What sort of page it is, by the words that it uses anywhere.

A row of teasers is the content of a listing and the furniture of an article, and replies are the
content of a forum alone. Their own markup is the same on both, but the page around them is not.
"""

from math import exp, sqrt
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from .feature_table import FeatureTable
from .forest import CERTAIN, LOGIT
from .measured_page import MeasuredPage

GENRES: Final = ["forum", "product", "listing", "service", "manual", "article"]
FORUM: Final = 0
PRODUCT: Final = 1
LISTING: Final = 2
ARTICLE: Final = 5
PLACES: Final = ["names", "labels", "head"]  # where a word can stand
SPARE_WORDS: Final = 20  # are added to a page's count, so that a bare page stays in doubt
_COUNT: Final[i64] = len(GENRES)
_LONGEST_LABEL: Final = 60
_STEPS: Final = 6.0


def is_label(page: MeasuredPage, block: i64) -> bool:
    """Buttons and menus tell more of a page's genre than its prose does."""
    return page.size[block] < _LONGEST_LABEL


@final
class Genre:
    def __init__(self, shares: list[float]) -> None:
        self.chances: Final = vec[i64]([i64(share * CERTAIN) for share in shares])
        # The root gives small chances more of a feature's few steps.
        self._steps: Final = vec[i64]([i64(sqrt(share) * _STEPS + 0.5) for share in shares])

    def add_to(self, table: FeatureTable) -> None:
        table.about("genre")
        for genre in range(_COUNT):
            table.number(GENRES[genre], self._steps[genre])


@final
class GenreWords:
    """Each word has a weight for each genre, and counts once however often it stands."""

    def __init__(self, weights: dict[str, Any]) -> None:
        flat: list[int] = list(weights["bias"])
        self.numbers: Final[dict[str, dict[str, int]]] = {place: {} for place in PLACES}  # from 1
        for place, numbers in self.numbers.items():
            for word, own in weights[place].items():
                numbers[word] = len(flat) // _COUNT
                flat += own
        self.count: Final[i64] = len(flat) // _COUNT
        self._weights: Final = vec[i64](flat)

    def genre_of(self, is_used: vec[u8]) -> Genre:
        """`is_used` says by number which words a page has."""
        weights, sums, words = self._weights, vec[i64]([0] * _COUNT), i64(SPARE_WORDS)
        for word in range(1, self.count):
            if is_used[word]:
                words += 1
                for genre in range(_COUNT):
                    sums[genre] += weights[word * _COUNT + genre]
        root = sqrt(float(words))
        logits = [(float(weights[n]) + float(sums[n]) / root) / LOGIT for n in range(_COUNT)]
        best = max(logits)
        odds = [exp(logit - best) for logit in logits]
        total = sum(odds)
        return Genre([one / total for one in odds])
