"""Markdown as the splitter sees it. Every piece is valid alone.

A piece opens again what is open where it starts (list items, quotes, a fence, a table's head,
inline spans), and closes what is open where it ends.
"""

import re
from bisect import bisect_right
from typing import Final, final

from ...render.markdown.escaping import NOWHERE, block_syntax
from .markdown_blocks import FENCE, PARAGRAPH, RULE, TABLE, Block, read_blocks
from .markdown_markup import CODE, FORMULA, PROSE, SYNTAX, Markup, Span
from .plain import PlainText

_SPECIAL: Final = "\\`*_[]<&~$!#"
# The renderer leaves these unescaped where their neighbours make them harmless.
_HARMLESS_AT_START: Final = "*_~["
_HARMLESS_AT_END: Final = "*_~#\\"
_CELL_EDGE: Final = re.compile(r"(?<!\\)\|")


@final
class Markdown(PlainText):
    def __init__(self, text: str, formulas: list[int]) -> None:
        super().__init__(text, [], formulas)
        self._blocks: Final = read_blocks(text)
        self._ends: Final[list[int]] = [block.end for block in self._blocks]
        self._markups: Final[dict[int, Markup]] = {}

    def next_start(self, at: int, end: int) -> int:
        for index in range(bisect_right(self._ends, at), len(self._blocks)):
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
        if block.kind != PARAGRAPH and self.text[at] == "\n":
            return block.body_start < at and at < block.body_end
        if self.text[at - 1] == "\\" and self.text[at] == "|":  # even in a cell's code
            return False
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
        if block.kind == TABLE:
            row = self._line_start(block, at)
            row_end = self.text.find("\n", max(at, block.body_start), block.end)
            is_first = row <= block.body_start
            wholes.append((block.start if is_first else row, row_end if row_end > 0 else block.end))
        return wholes + [(span.start, span.end) for span in self._markup(block).spans_around(at)]

    def piece(self, start: int, end: int) -> str:
        first = self._blocks[bisect_right(self._ends, start)]
        last = self._block_around(end)
        if last is None:
            end = self._ends[bisect_right(self._ends, end) - 1]
        body, opening, closing = self.text[start:end], "", ""
        if last is not None:
            body, closing = self._close(last, end, body.rstrip())
        if start > first.start:
            opening, body = self._reopen(first, start, body)
        text = opening + body + closing
        if last is not None and last.kind == PARAGRAPH:
            line = self._line_start(last, end)
            if line > start and (newline := text.rfind("\n") + 1):
                text = _as_paragraph(text, newline + line - self.text.rfind("\n", 0, line) - 1)
        if first.kind == PARAGRAPH and (start > first.start or first is last):
            text = _as_paragraph(text, 0)
        return first.container.markers + text

    def bare_piece(self, start: int, end: int) -> tuple[int, str]:
        block = self._blocks[bisect_right(self._ends, start)]
        markup, text = self._markup(block), self.text
        characters: list[str] = []
        at, end = start, min(end, block.end)
        while at < end or (at < block.end and markup.role(at) == SYNTAX):
            formula = self._formula_from(markup, at)
            if formula is not None and formula.end <= end:
                characters.append(text[at : formula.end])
                at = formula.end
                continue
            if markup.role(at) == PROSE and text[at] == "\\" and markup.is_glued(at + 1):
                at += 1
            if markup.role(at) != SYNTAX:
                characters.append("\\" + text[at] if text[at] in _SPECIAL else text[at])
            at += 1
        return at, _as_paragraph(" ".join("".join(characters).split()), 0)

    def _formula_from(self, markup: Markup, at: int) -> Span | None:
        spans = markup.spans_around(at + 1) if self.text[at] == FORMULA else []
        return spans[-1] if spans and spans[-1].kind == FORMULA and spans[-1].start == at else None

    def _reopen(self, block: Block, at: int, body: str) -> tuple[str, str]:
        opening = self.text[block.start : block.body_start]
        row = self._line_start(block, at) if block.kind == TABLE else -1
        if block.kind == FENCE or row == at:
            return opening, body
        if block.kind == TABLE:
            opening += "| " * len(_CELL_EDGE.findall(self.text, row, at))
        markup = self._markup(block)
        run = 0
        while run < len(body) and body[run] in _HARMLESS_AT_START:
            if markup.role(at + run) != PROSE or body[run : run + 2] == "[^":
                break
            run += 1
        opening += "".join([span.opener for span in markup.spans_around(at)])
        return opening, _escaped(body[:run]) + body[run:]

    def _close(self, block: Block, at: int, body: str) -> tuple[str, str]:
        if block.kind == FENCE:
            return body, self.text[block.body_end : block.end]
        if block.kind == TABLE and self.text[at] == "\n":
            return body, ""
        markup = self._markup(block)
        spans = markup.spans_around(at)
        closing = "".join([span.closer for span in reversed(spans)])
        if spans and spans[-1].kind == FORMULA and body.endswith("\\"):
            closing = " {}" + closing  # or it would escape the `$`
        elif not (spans and spans[-1].kind == CODE):
            while self.text[at - 1].isspace():
                at -= 1
            run = 0
            while run < len(body) and body[-run - 1] in _HARMLESS_AT_END:
                if markup.role(at - run - 1) != PROSE or self._is_escaped(markup, at - run - 1):
                    break
                run += 1
            body = body[: len(body) - run] + _escaped(body[len(body) - run :])
        return body, closing + (" |" if block.kind == TABLE and not body.endswith(" |") else "")

    def _is_escaped(self, markup: Markup, at: int) -> bool:
        return self.text[at - 1] == "\\" and markup.is_glued(at)

    def _skip_space(self, block: Block, at: int) -> int:
        """Also the indent of a line, but not the indentation of code."""
        text, line = self.text, -1
        while at < block.body_end and text[at].isspace():
            if text[at] == "\n":
                line_end = text.find("\n", at + 1, block.end)
                at += 1 + len(block.container.indent)
                line = at = min(at, line_end) if line_end > 0 else at
            else:
                at += 1
        if at >= block.body_end:
            return block.end
        return line if line >= 0 and block.kind == FENCE else at

    def _block_around(self, at: int) -> Block | None:
        """The block that has characters on both sides of a position."""
        index = bisect_right(self._ends, at)
        if index < len(self._blocks) and self._blocks[index].start < at:
            return self._blocks[index]
        return None

    def _line_start(self, block: Block, at: int) -> int:
        newline = self.text.rfind("\n", block.start, at)
        return newline + 1 + len(block.container.indent) if newline >= 0 else block.start

    def _markup(self, block: Block) -> Markup:
        if block.start not in self._markups:
            self._markups[block.start] = Markup(self.text, block, self.formulas)
        return self._markups[block.start]


def _escaped(punctuation: str) -> str:
    return "".join(["\\" + character for character in punctuation])


def _as_paragraph(text: str, line: int) -> str:
    """Keep a line that a cut has changed from starting a block."""
    at = block_syntax(text[line:].encode(), 0)
    return text if at == NOWHERE else text[: line + at] + "\\" + text[line + at :]
