"""How a document sets its ordinary text, against which headings, code and gaps stand out."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Final

from scrapy_htmlplain.documents.pdf.source import SourcePage

_SAMPLED_PAGES: Final = 24
_LARGE: Final = 1.14
_WORDS: Final = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


class Typography:
    def __init__(self, pages: Sequence[SourcePage]) -> None:
        self._pages = pages
        sample = pages[:: len(pages) // _SAMPLED_PAGES + 1]
        pieces = [piece for page in sample for piece in page.pieces]
        prose = [piece for piece in pieces if piece.is_prose] or pieces
        sizes: Counter[float] = Counter()
        for piece in prose:
            sizes[piece.size] += len(piece.text)
        self.size = max(sizes, key=sizes.__getitem__, default=10.0)
        #: False for a typescript, in which all text has a fixed width.
        self.has_code = sum(piece.is_fixed_width for piece in prose) < 0.8 * len(prose)
        # Sorted so, the lines of each column follow each other.
        ends = sorted(
            (page.number, piece.x // 100, piece.y + piece.height)
            for page in sample
            for piece in page.pieces
            if piece.is_prose and piece.size == self.size
        )
        steps = [(b[2] - a[2]) / self.size for a, b in pairwise(ends) if a[:2] == b[:2]]
        steps = sorted(step for step in steps if 0.9 < step < 2.6)
        #: From one line to the next, in ems. The longer steps are between paragraphs.
        self.leading = steps[len(steps) // 3] if len(steps) > 3 else 1.25

    def is_large(self, size: float) -> bool:
        return size >= _LARGE * self.size

    def widest_step(self, size: float) -> float:
        """From one line of a paragraph to the next."""
        return (self.leading + 0.22) * size

    def keeps_hyphen(self, start: str, end: str) -> bool:
        """Whether a hyphen at a line's end is part of the word, going by the document's words."""
        start, end, words = start.lower(), end.lower(), self._words
        if start + end in words:
            return False
        return f"{start}-{end}" in words or (min(len(start), len(end)) > 3 and start in words)

    @cached_property
    def _words(self) -> set[str]:
        """Without the first half of each word that is broken."""
        texts = (piece.text for page in self._pages for piece in page.pieces)
        whole = (text.rpartition(" ")[0] if text.endswith("-") else text for text in texts)
        return set(_WORDS.findall(" ".join(set(" ".join(whole).lower().split()))))
