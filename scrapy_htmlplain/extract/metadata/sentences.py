"""Tells a line that is a sentence of the text from one that states an author or a date."""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import flags_of, tag_table
from ...render.layout import BLOCK, CELL, LINE_BREAK
from .page import PageFacts
from .wording import word_set

_ENDS_LINE: Final = BLOCK | CELL | LINE_BREAK
_REACH: Final = 24  # in nodes, on each side of a text
_CODE: Final = tag_table({1: "code kbd pre samp tt var"})
_CODE_DEPTH: Final = 4
# In words without a capital, which names, months and labels seldom are.
_SHORTEST_SENTENCE: Final = 3
_SHORTEST_UNENDED: Final = 10
_SHORTEST_UNSPACED: Final = 25  # in characters, for scripts without spaces
_ENOUGH: Final = 400  # characters to judge by
_PLAIN_WORD: Final = re.compile(r"(?<![^\s(])[^\W\d_]{2,}+(?![^\s,;:.?!)])")
_LABEL_WORDS: Final = word_set("am and at by de in le on pm um von")
_SENTENCE_END: Final = re.compile(r"[.:?!।؟][\"'’”)\]\d\[ ]*+$")


@final
class ShownLine:
    """The words that stand on one line with a text, whatever inline elements part them."""

    def __init__(self, page: PageFacts, text: i64) -> None:
        start, end = _extent(page, text)
        self.lead: Final = page.labels.between(start, text)  # the words before the text
        self.is_sentence: Final = _is_sentence(page.labels.between(start, end))
        self.is_code: Final = _is_in_code(page, text)


def _extent(page: PageFacts, text: i64) -> tuple[i64, i64]:
    tree, layout = page.tree, page.labels.layout
    block = tree.parent(text)
    while block and not layout.display(block) & _ENDS_LINE and text - block < _REACH:
        block = tree.parent(block)
    start = text
    while start > max(block + 1, text - _REACH) and not _parts_lines(page, start - 1, block):
        start -= 1
    end = text + 1
    while end < min(tree.after(block), text + _REACH) and not layout.display(end) & _ENDS_LINE:
        end += 1
    return start, end


def _parts_lines(page: PageFacts, node: i64, block: i64) -> bool:
    """Whether a node is, or lies in, a line break or an inner block."""
    for _level in range(_REACH):
        if node <= block or page.labels.layout.display(node) & _ENDS_LINE:
            break
        node = page.tree.parent(node)
    return node > block


def _is_sentence(line: str) -> bool:
    if line.endswith("。"):
        return len(line) >= _SHORTEST_UNSPACED
    found: list[str] = _PLAIN_WORD.findall(line[:_ENOUGH])
    words = [word for word in found if not word[0].isupper() and word not in _LABEL_WORDS]
    if len(words) < _SHORTEST_SENTENCE:
        return False
    return len(words) >= _SHORTEST_UNENDED or _SENTENCE_END.search(line[-_ENOUGH:]) is not None


def _is_in_code(page: PageFacts, node: i64) -> bool:
    for _level in range(_CODE_DEPTH):
        node = page.tree.parent(node)
        if flags_of(_CODE, page.tree.kind(node)):
            return True
    return False
