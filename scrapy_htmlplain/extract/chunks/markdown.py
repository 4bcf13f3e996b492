"""Markdown as the splitter sees it. Every piece is valid alone.

A piece opens again what is open where it starts (list items, quotes, a fence, a table's head,
inline spans), and closes what is open where it ends.
"""

import re
from typing import Final, final

from mypy_extensions import i64

from ...render.markdown.escaping import NOWHERE, block_syntax
from .markdown_blocks import FENCE, PARAGRAPH, RULE, TABLE, MarkdownBlock, read_blocks
from .markdown_markup import ESCAPE, FORMULA, PROSE, SYNTAX, Markup
from .plain import PlainText

_SPECIAL: Final = "\\`*_[]<&~$!#"
# The renderer leaves these unescaped where their neighbours make them harmless.
_HARMLESS_AT_START: Final = "*_~#"
_HARMLESS_AT_END: Final = "*_~#\\"
_LABEL: Final = re.compile(r"\[(?:[ xX]\]|[^\]]*\]:)")  # of a task, or of a link's definition


@final
class Markdown(PlainText):
    def __init__(self, text: str, formulas: list[int], max_chars: int) -> None:
        super().__init__(text, [], formulas)
        self._max_chars: Final = max_chars
        self._blocks: Final = read_blocks(text)
        self._markups: Final[dict[int, Markup]] = {}

    def next_start(self, at: int, end: int) -> int:
        for index in range(self._index_after(at), len(self._blocks)):
            block = self._blocks[index]
            if block.start >= end:
                break
            if block.kind == RULE:  # alone it parts nothing, and `- ---` is no list item
                continue
            start = block.start if at <= block.start else self._skip_space(block, at)
            if start < block.end:
                return min(start, end)
        return end

    def can_cut(self, at: int) -> bool:
        block = self._block_around(at)
        if block is None:
            return True
        if block.body_start - block.start > self._max_chars:  # no piece could repeat that
            return False
        if self._starts_row(block, at) or (block.kind != PARAGRAPH and self.text[at] == "\n"):
            return block.body_start < at and at < block.body_end
        return not self._markup(block).is_glued(at)

    def wholes_around(self, at: int) -> list[tuple[int, int]]:
        block = self._block_around(at)
        if block is None:
            return []
        wholes: list[tuple[int, int]] = []
        if block.kind in (FENCE, TABLE):
            wholes.append((block.start, block.end))
            if self.text[at] == "\n":
                return wholes
        markup = self._markup(block)
        if block.kind == TABLE:
            row, row_end = markup.line_around(max(at, block.body_start))
            wholes.append((block.start if row <= block.body_start else row, row_end))
        return wholes + [(span.start, span.end) for span in markup.spans_around(at)]

    def piece(self, start: int, end: int) -> str:
        first = self._blocks[self._index_after(start)]
        last = self._block_around(end)
        if last is None:
            text = self.text[start : self._blocks[self._index_after(end) - 1].end]
        else:
            text = self._closed(last, start, end)
        if start > first.start:
            text = self._reopened(first, start, text)
        if first.kind == PARAGRAPH and (start > first.start or first is last):
            text = _as_paragraph(text, 0)
        return first.container.markers + text

    def bare_piece(self, start: int, end: int) -> tuple[int, str]:
        block = self._blocks[self._index_after(start)]
        markup, text = self._markup(block), self.text
        characters: list[str] = []
        at, end = start, min(end, block.end)
        while at < end or (at < block.end and markup.role(at) == SYNTAX):
            formula = self.formulas_around(at + 1)
            if formula and formula[0][0] == at:
                if at >= end:
                    break
                if formula[0][1] <= end:
                    characters.append(text[at : formula[0][1]])
                    at = formula[0][1]
                    continue
            if markup.role(at) == ESCAPE:
                at += 1
            if markup.role(at) != SYNTAX:
                characters.append("\\" + text[at] if text[at] in _SPECIAL else text[at])
            at += 1
        return at, _as_paragraph(" ".join("".join(characters).split()), 0)

    def _reopened(self, block: MarkdownBlock, at: int, text: str) -> str:
        """A text that starts at a position in a block, after what is open there."""
        opening = self.text[block.start : block.body_start]
        if block.kind == FENCE or self._starts_row(block, at):
            return opening + text
        markup = self._markup(block)
        if block.kind == TABLE:
            opening += "| " * markup.cell_edges_between(markup.line_around(at)[0], at)
        opening += "".join([span.opener for span in markup.spans_around(at)])
        run = 1 if not opening and _LABEL.match(text) and markup.role(at) == PROSE else 0
        while run < len(text) and text[run] in _HARMLESS_AT_START:
            if markup.role(at + run) != PROSE:
                break
            run += 1
        return opening + _escaped(text[:run]) + text[run:]

    def _closed(self, block: MarkdownBlock, start: int, end: int) -> str:
        """The text up to a position in a block, and what closes all that is open there."""
        if block.kind == FENCE:
            return self.text[start:end].rstrip() + self.text[block.body_end : block.end]
        if block.kind == TABLE and self.text[end] == "\n":
            return self.text[start:end]
        markup = self._markup(block)
        line = markup.line_around(end)[0]
        if line == end:
            end -= len(block.container.indent) + 1
            line = markup.line_around(end)[0]
        spans = markup.spans_around(end)
        text = self.text[start:end].rstrip()
        end = at = start + len(text)
        while at > max(start, block.body_start) and self.text[at - 1] in _HARMLESS_AT_END:
            if markup.role(at - 1) != PROSE or (at - 1 > start and markup.role(at - 2) == ESCAPE):
                break
            at -= 1
        text = text[: at - start] + _escaped(self.text[at:end])
        if spans and spans[-1].kind == FORMULA and text.endswith("\\"):
            text += " {}"  # or it would escape the `$`
        text += "".join([span.closer for span in reversed(spans)])
        if block.kind == TABLE and not text.endswith(" |"):
            return text + " |"
        is_later_line = block.kind == PARAGRAPH and line > start
        return _as_paragraph(text, line - start) if is_later_line else text

    def _starts_row(self, block: MarkdownBlock, at: int) -> bool:
        """The usual cut in a table, for which its markup need not be read."""
        return block.kind == TABLE and self.text[at - len(block.container.indent) - 1] == "\n"

    def _skip_space(self, block: MarkdownBlock, at: int) -> int:
        """Also the edges of cells and the indent of a line, but not the indentation of code."""
        text, line = self.text, -1
        while at < block.body_end and (text[at].isspace() or self._ends_cell(block, at)):
            if text[at] == "\n":
                line_end = text.find("\n", at + 1, block.end)
                at += 1 + len(block.container.indent)
                line = at = min(at, line_end) if line_end > 0 else at
            else:
                at += 1
        if at >= block.body_end:
            return block.end
        return line if line >= 0 and block.kind == FENCE else at

    def _ends_cell(self, block: MarkdownBlock, at: int) -> bool:
        is_pipe = block.kind == TABLE and self.text[at] == "|" and not self._starts_row(block, at)
        return is_pipe and self.text[at - 1] == " " and at > block.body_start

    def _index_after(self, at: i64) -> i64:
        """Of the first block that ends after a position. Compiled, this outruns `bisect`."""
        low: i64 = 0
        high: i64 = len(self._blocks)
        while low < high:
            middle = (low + high) >> 1
            if self._blocks[middle].end > at:
                high = middle
            else:
                low = middle + 1
        return low

    def _block_around(self, at: int) -> MarkdownBlock | None:
        """The block that has characters on both sides of a position."""
        index = self._index_after(at)
        if index < len(self._blocks) and self._blocks[index].start < at:
            return self._blocks[index]
        return None

    def _markup(self, block: MarkdownBlock) -> Markup:
        if block.start not in self._markups:
            self._markups[block.start] = Markup(self.text, block, self.formulas, self._max_chars)
        return self._markups[block.start]


def _escaped(punctuation: str) -> str:
    return "".join(["\\" + character for character in punctuation])


def _as_paragraph(text: str, line: int) -> str:
    """Keep a line that a cut has changed from starting a block."""
    at = block_syntax(text[line:].encode(), 0)
    return text if at == NOWHERE else text[: line + at] + "\\" + text[line + at :]
