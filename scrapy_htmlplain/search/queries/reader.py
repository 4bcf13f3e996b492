"""What answering a query needs from an engine, and the values that the steps pass on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING, Final

from scrapy_htmlplain.search.engine import Chunk

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Model, Vector

Phrase = tuple[str, ...]  # Words in a row, or just one.

# An engine ranks roughly. Its best pages are ranked again in pools of this size.
POOL: Final = 50
CHUNKS_A_CANDIDATE: Final = 3
DEMOTION: Final = 0.4  # What is left of a demoted page's score.
_LEAST_RARITY: Final = 0.2


@dataclass(frozen=True, slots=True)
class Term:
    """One thing asked for. Any of its `phrases` satisfies it; the first is the likeliest."""

    phrases: tuple[Phrase, ...]
    count: int  # How much of `Reader.size` has it.
    is_quoted: bool = False


@dataclass(slots=True)
class Candidate:
    """A page that may be a hit, with its best few chunks."""

    id: str
    url: str
    title: str | None
    language: str | None
    chunks: list[Chunk]
    score: float = 0.0
    matching_chunks: int = 1
    all_chunks: int = 1
    has_every_term: bool = False


class Reader(ABC):
    """One search's view of an index, within that search's scope."""

    # Sizes and counts are in one unit of the engine's choice: chunks or pages.
    stemmers: Mapping[str, int]
    model: "Model | None"

    @property
    def size(self) -> int:
        return sum(self.stemmers.values())

    def rarity(self, count: int) -> float:
        """BM25's inverse document frequency."""
        return max(log((self.size + 1) / (count + 0.5)), _LEAST_RARITY)

    @abstractmethod
    def counts(self, phrases: Sequence[Phrase]) -> list[int]:
        """How much of the index has each phrase, in any form of its words. It may be estimated."""

    @abstractmethod
    def words_starting(self, prefix: str) -> Iterable[str]:
        """Some of the index's words with this prefix. A few may have gone from it since."""

    @abstractmethod
    def words_resembling(self, word: str) -> Iterable[str]:
        """The index's words that are a typo or two away. Any others may come with them."""

    @abstractmethod
    def candidates(self, terms: Sequence[Term]) -> Iterator[Candidate]:
        """Pages with every quoted term and any term: those with all first, then the best."""

    @abstractmethod
    def nearest(self, vector: "Vector") -> list[tuple[Candidate, "Vector"]]:
        """A pool of the pages closest in meaning, each with its closest chunk and that vector."""
