"""What answering a query needs from an engine, and the values that the steps pass on."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import log
from typing import TYPE_CHECKING, Final, NamedTuple

from scrapy_htmlplain.search.engine import Chunk

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Model, Vector

Phrase = tuple[str, ...]  # Words in a row, or just one.

# An engine ranks roughly. Its best pages are ranked again in pools of this size.
POOL: Final = 50
CHUNKS_A_CANDIDATE: Final = 3
DEMOTION: Final = 0.4  # What is left of a demoted page's score.
_LEAST_RARITY: Final = 0.2


class Relation(Enum):
    """What a spelling has to do with what was typed."""

    TYPED = auto()
    RESPACED = auto()  # Wi-Fi for wifi, ForeignKey for foreign key, v2.1 for 2.1.
    COMPOUND = auto()
    COMPLETED = auto()
    MENDED = auto()


class Spelling(NamedTuple):
    phrase: Phrase
    matches: int  # How much of `Reader.size` has it.
    relation: Relation = Relation.TYPED


@dataclass(frozen=True, slots=True)
class Term:
    """One thing asked for. Any of its `spellings` satisfies it; the first is the likeliest."""

    typed: Phrase
    spellings: tuple[Spelling, ...]
    is_quoted: bool = False

    @property
    def phrases(self) -> list[Phrase]:
        return [each.phrase for each in self.spellings]

    @property
    def count(self) -> int:
        return sum(each.matches for each in self.spellings)

    @property
    def guesses(self) -> list[Phrase]:
        guessed = (Relation.COMPLETED, Relation.MENDED)
        return [each.phrase for each in self.spellings if each.relation in guessed]

    @property
    def replacement(self) -> Phrase | None:
        """What stands in for a typed phrase that no page has."""
        first = self.spellings[0]
        has_same_letters = "".join(first.phrase) == "".join(self.typed)
        is_split = has_same_letters and len(first.phrase) > len(self.typed)
        return first.phrase if is_split or first.phrase in self.guesses else None


@dataclass(slots=True, eq=False)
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
    opens_at_top: bool = False  # The query is its name.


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
    def has_word(self, word: str) -> bool:
        """Whether the index has this very word, and not just another form of it."""

    @abstractmethod
    def words_starting(self, prefix: str) -> Iterable[str]:
        """Some of the index's words with this prefix. A few may have gone from it since."""

    @abstractmethod
    def words_resembling(self, word: str) -> Iterable[str]:
        """The index's words that are a typo or two away. Any others may come with them."""

    @abstractmethod
    def words_containing(self, part: str, stemmers: Collection[str]) -> Iterable[str]:
        """Some of the words with this part, from the pages that have one of these stemmers."""

    @abstractmethod
    def pages_named(self, name: str, beginning: str) -> list[Candidate]:
        """A few pages, without chunks, that may have this name or one that begins like that."""

    @abstractmethod
    def section_start(self, page: Candidate, headings: list[str]) -> Chunk:
        """The first chunk under these headings, which for none is the first of the page."""

    @abstractmethod
    def candidates(self, terms: Sequence[Term]) -> Iterator[Candidate]:
        """Pages with every quoted term and any term: those with all first, then the best."""

    @abstractmethod
    def nearest(self, vector: "Vector") -> list[tuple[Candidate, "Vector"]]:
        """A pool of the pages closest in meaning, each with its closest chunk and that vector."""
