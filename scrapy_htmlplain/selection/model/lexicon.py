"""The learned weights of words, and what they say about a page's boxes and blocks."""

from math import sqrt
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from .genre import GenreWords, is_label
from .measured_page import MeasuredPage
from .word_keys import WordTable

UNIT: Final = 256  # weights are whole numbers, in these parts of a logit
_NUMBER_BITS: Final = 14
_NUMBER_MASK: Final = (1 << _NUMBER_BITS) - 1
_SMALL_BITS: Final = 24


@final
class Lexicon:
    """How far each word speaks for main content.

    `sidebar` says much about a small box and little about one that wraps the page, so a word in
    a box's name has a weight for either end.
    """

    def __init__(self, weights: dict[str, dict[str, int]], genres: GenreWords) -> None:
        small, large = weights["small_box"], weights["large_box"]
        # Both weights in one number, so that one look-up and one sum serve them.
        both = {
            word: small.get(word, 0) + (large.get(word, 0) << _SMALL_BITS) for word in small | large
        }
        self.genres: Final = genres
        self.names: Final = _numbered(both, genres.numbers["names"])
        self.text: Final = _numbered(weights["text"], genres.numbers["labels"])
        self.head: Final = _numbered({}, genres.numbers["head"])


def _numbered(weights: dict[str, int], numbers: dict[str, int]) -> WordTable:
    """Below each word's weight stands its number among the genres' words, to spare a look-up."""
    return WordTable(
        {
            word: weights.get(word, 0) << _NUMBER_BITS | numbers.get(word, 0)
            for word in weights | numbers
        }
    )


def _total(table: WordTable, keys: vec[u64], first: i64, end: i64, is_used: vec[u8]) -> i64:
    """The weight of some words, which are also marked as used."""
    total: i64 = 0
    for index in range(first, end):
        entry = table.get(keys[index])
        total += entry >> _NUMBER_BITS
        is_used[entry & _NUMBER_MASK] = 1
    return total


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
        # By number, the genres' words that the page has. Those in its prose don't count.
        is_used, ignored = vec[u8]([0] * lexicon.genres.count), vec[u8]([0] * lexicon.genres.count)
        # By box: the sum of its own and its ancestors' scores, and the extremes among them.
        self.path: Final = vec[i64]([0] * parts.boxes)
        self.worst: Final = vec[i64]([0] * parts.boxes)
        self.best: Final = vec[i64]([0] * parts.boxes)
        by_name = vec[i64]([0] * parts.boxes)
        for box in range(1, parts.boxes):
            first, end = names.starts[box], names.starts[box + 1]
            by_name[box] = _total(lexicon.names, names.keys, first, end, is_used)
            both = by_name[names.name[box]]
            as_large = (both + (1 << _SMALL_BITS - 1)) >> _SMALL_BITS
            small, large = box_weights(page, box)
            score = i64(small * float(both - (as_large << _SMALL_BITS)) + large * float(as_large))
            parent = parts.box_parent[box]
            self.path[box] = self.path[parent] + score
            self.worst[box] = min(self.worst[parent], score)
            self.best[box] = max(self.best[parent], score)

        self.text: Final = vec[i64]([0] * page.blocks)
        self.texts: Final = vec[i64]([0] * (page.blocks + 1))  # running totals, weighted by size
        for block in range(page.blocks):
            first, end = wording.starts[block], wording.starts[block + 1]
            marks = is_used if is_label(page, block) else ignored
            total = _total(lexicon.text, wording.keys, first, end, marks)
            self.text[block] = i64(float(total) * text_weight(page, block))
            self.texts[block + 1] = self.texts[block] + self.text[block] * page.size[block]

        head_words = page.landmarks.head_words
        _total(lexicon.head, head_words, 0, len(head_words), is_used)
        self.genre: Final = lexicon.genres.genre_of(is_used)
