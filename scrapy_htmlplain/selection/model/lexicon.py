"""The learned weights of words, and what they say about a page's boxes and blocks."""

from math import sqrt
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from .measured_page import MeasuredPage
from .word_keys import WordTable

UNIT: Final = 256  # weights are whole numbers, in these parts of a logit


@final
class Lexicon:
    """How far each word speaks for main content.

    `sidebar` says much about a small box and little about one that wraps the page, so a word in
    a box's name has a weight for either end.
    """

    def __init__(self, weights: dict[str, dict[str, int]]) -> None:
        small, large = weights["small_box"], weights["large_box"]
        # Both weights in one number, so that one look-up and one sum serve them.
        both = {word: small.get(word, 0) + (large.get(word, 0) << 32) for word in small | large}
        self.names: Final = WordTable(both)
        self.text: Final = WordTable(weights["text"])


def box_weights(page: MeasuredPage, box: i64) -> tuple[float, float]:
    """How much each word of a box's name counts as that of a small box, and of a large one."""
    name = page.names.name[box]
    words = page.names.starts[name + 1] - page.names.starts[name]
    share = float(page.size_of(box)) / float(page.total_size + 1)
    weight = (1.0 - share * share * share * share) / sqrt(float(words + 1))
    return weight * (1.0 - share), weight * share


def text_weight(page: MeasuredPage, block: i64) -> float:
    return 1.0 / sqrt(float(page.wording.starts[block + 1] - page.wording.starts[block] + 1))


@final
class WordScores:
    def __init__(self, page: MeasuredPage, lexicon: Lexicon) -> None:
        parts, names, wording = page.parts, page.names, page.wording
        # By box: the sum of its own and its ancestors' scores, and the extremes among them.
        self.path: Final = vec[i64]([0] * parts.boxes)
        self.worst: Final = vec[i64]([0] * parts.boxes)
        self.best: Final = vec[i64]([0] * parts.boxes)
        by_name = vec[i64]([0] * parts.boxes)
        for box in range(1, parts.boxes):
            by_name[box] = lexicon.names.total(names.keys, names.starts[box], names.starts[box + 1])
            both = by_name[names.name[box]]
            as_large = (both + (1 << 31)) >> 32
            small, large = box_weights(page, box)
            score = i64(small * float(both - (as_large << 32)) + large * float(as_large))
            parent = parts.box_parent[box]
            self.path[box] = self.path[parent] + score
            self.worst[box] = min(self.worst[parent], score)
            self.best[box] = max(self.best[parent], score)

        self.text: Final = vec[i64]([0] * page.blocks)
        self.texts: Final = vec[i64]([0] * (page.blocks + 1))  # running totals, weighted by size
        for block in range(page.blocks):
            first, end = wording.starts[block], wording.starts[block + 1]
            total = lexicon.text.total(wording.keys, first, end)
            self.text[block] = i64(float(total) * text_weight(page, block))
            self.texts[block + 1] = self.texts[block] + self.text[block] * page.size[block]
