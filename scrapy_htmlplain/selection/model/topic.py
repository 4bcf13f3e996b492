"""How far a block speaks of what its page does. A teaser for another page does not."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from ...parser.scanning import hash_bits
from .measured_page import MeasuredPage
from .word_keys import add_text_words

_SLOTS: Final = 1 << 14  # words that share one are taken for the same, which does little harm
_SHORT_WORD_BITS: Final = 32  # words of up to four bytes are in every text
_IN_TITLE: Final = 1
_IN_CONTENT: Final = 2
_IN_CONTENT_TWICE: Final = 4


@final
class Topic:
    def __init__(self, page: MeasuredPage, is_content: vec[i64]) -> None:
        self._keys: Final = page.wording.keys
        self._starts: Final = page.wording.starts
        self._is_content: Final = is_content
        seen = vec[u8]([0] * _SLOTS)
        title = page.landmarks.title
        for key in add_text_words(vec[u64](), title, 0, len(title)):
            seen[_slot(key)] = _IN_TITLE
        for block in range(page.blocks):
            if is_content[block]:
                for index in range(self._starts[block], self._starts[block + 1]):
                    slot = _slot(self._keys[index])
                    seen[slot] |= _IN_CONTENT | (seen[slot] & _IN_CONTENT) << 1
        self._seen: Final = seen

    def words_of(self, block: i64) -> tuple[i64, i64, i64]:
        """How many longer words a block has: in all, of the title, and of the other content."""
        elsewhere: u8 = _IN_CONTENT_TWICE if self._is_content[block] else _IN_CONTENT
        count = of_title = of_content = i64(0)
        for index in range(self._starts[block], self._starts[block + 1]):
            key = self._keys[index]
            if key >> _SHORT_WORD_BITS:
                seen = self._seen[_slot(key)]
                count += 1
                of_title += i64(seen & _IN_TITLE)
                of_content += 1 if seen & elsewhere else 0
        return count, of_title, of_content


def _slot(key: u64) -> i64:
    return hash_bits(key) & (_SLOTS - 1)
