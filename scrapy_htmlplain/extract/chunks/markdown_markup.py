"""The markup inside one block of our own Markdown. It is read only for a block that gets cut."""

import re
from bisect import bisect_left, bisect_right
from typing import Final, final

from mypy_extensions import i64

from .markdown_blocks import FENCE, TABLE, MarkdownBlock

# What a character is.
PROSE: Final = 0  # escaped already
SYNTAX: Final = 1
VERBATIM: Final = 2
ESCAPE: Final = 3  # the backslash

_CODE: Final = "`"
FORMULA: Final = "$"
_LINK: Final = "["
_BRACKETS: Final = "]"
_AUTOLINK: Final = "<"
_IMAGE: Final = "!["
_STARTS_TOKEN: Final = bytes([chr(code) in "\\`[]!*~<" for code in range(128)])
_TOKEN: Final = re.compile(
    r"""
      (?P<escape>  \\[!-/:-@\[-`{-~] )
    | (?P<code>    (?P<ticks>`++) (?P<pad>\ )? .+? (?P=ticks) )
    | (?P<brackets> \[ [^\[\]\\`*~\n]*+ \] (?!\() )
    | (?P<opener>  !?\[ (?![^\[\]\\`*~\n]*+ \] (?!\()) )
    | (?P<target>  \]\( (?:\\.|[^\\()\s]|\([^()\s]*+\))*+ \) )
    | (?P<autolink> <[a-zA-Z][^\s<>]*+> )
    | (?P<lone>    (?<=\ ) (?:\*++|~++) (?=\ ) )
    | (?P<emphasis> \*++ | ~~ )
    """,
    re.X,
)


@final
class Span:
    """Inline markup. A cut inside is mended by writing `closer` before it and `opener` after."""

    def __init__(self, kind: str, start: int, opener: str) -> None:
        self.kind: Final = kind
        self.start: Final = start
        self.end = start
        self.opener: Final = opener
        self.closer = ""


@final
class Markup:
    """Positions are offsets in the whole Markdown. No chunk is longer than `max_chars`."""

    def __init__(
        self, text: str, block: MarkdownBlock, formulas: list[int], max_chars: int
    ) -> None:
        self._text: Final = text
        self._block: Final = block
        self._max_chars: Final = max_chars
        self._line_ends: Final[list[int]] = []
        self._cell_edges: Final[list[int]] = []
        self._start: Final = int(block.start)
        size = block.end - block.start + 1
        self._roles: Final = bytearray([VERBATIM if block.kind == FENCE else PROSE]) * size
        self._glued: Final = bytearray(size)  # whether there can be no cut before a character
        # By kind, as spans of one kind never overlap.
        self._spans: Final[dict[str, list[Span]]] = {}
        self._open: Final[dict[str, Span]] = {}
        self._read_frame(block)
        if block.kind != FENCE:
            self._read_inline(block, formulas)
        if block.kind == TABLE:
            self._read_pipes(block)

    def role(self, at: int) -> int:
        return self._roles[at - self._start]

    def is_glued(self, at: int) -> bool:
        return self._glued[at - self._start] != 0

    def line_around(self, at: int) -> tuple[int, int]:
        """Without its indent."""
        index = bisect_left(self._line_ends, at)
        indent = len(self._block.container.indent)
        start = self._line_ends[index - 1] + 1 + indent if index else self._start
        return start, self._line_ends[index]

    def cell_edges_between(self, start: int, end: int) -> int:
        return bisect_left(self._cell_edges, end) - bisect_left(self._cell_edges, start)

    def spans_around(self, at: int) -> list[Span]:
        """Outermost first."""
        around = []
        for spans in self._spans.values():
            index = bisect_left(spans, at, key=_start_of)
            if index and at < spans[index - 1].end:
                around.append(spans[index - 1])
        return sorted(around, key=_outer_first)

    def _read_frame(self, block: MarkdownBlock) -> None:
        """What is around the body, and the indent of each line."""
        text, indent = self._text, len(block.container.indent)
        head = text.index("\n", block.start) + 1 if block.kind == TABLE else block.start
        self._mark(head, block.body_start, SYNTAX)
        self._mark(block.body_end, block.end, SYNTAX)
        if block.body_start > block.start:
            self._glue(block.start, min(block.body_start + 1, block.end))
        if block.body_end < block.end:
            self._glue(block.body_end - 1, block.end)
        line = text.find("\n", block.start, block.end) + 1
        while line:
            following = text.find("\n", line, block.end) + 1
            content = min(line + indent, following - 1 if following else block.end)
            self._mark(line, content, SYNTAX)
            self._glue(line - 1, content)
            self._line_ends.append(line - 1)
            line = following
        self._line_ends.append(block.end)

    def _read_inline(self, block: MarkdownBlock, formulas: list[int]) -> None:
        at = int(block.start)
        index = bisect_right(formulas, at) // 2 * 2
        while True:
            stop = min(formulas[index], block.end) if index < len(formulas) else int(block.end)
            self._read_tokens(at, stop)
            if stop == block.end:
                return
            at = formulas[index + 1]
            dollars = "$$" if self._text[stop + 1] == "$" else "$"
            self._add_verbatim(FORMULA, stop, at, dollars, len(dollars))
            index += 2

    def _read_tokens(self, at: i64, stop: i64) -> None:
        text = self._text
        while at < stop:
            character = ord(text[at])
            token = None
            if character < len(_STARTS_TOKEN) and _STARTS_TOKEN[character]:
                token = _TOKEN.match(text, at, stop)
            if token is None:
                at += 1
            else:
                self._read_token(token)
                at = token.end()

    def _read_pipes(self, table: MarkdownBlock) -> None:
        """In a table they are escaped even in code."""
        at = self._text.find("|", table.start, table.end)
        while at >= 0:
            if at > table.start and self._text[at - 1] == "\\":
                self._add_escape(at - 1)
            else:
                self._cell_edges.append(at)
            at = self._text.find("|", at + 1, table.end)

    def _add_escape(self, at: int) -> None:
        self._mark(at, at + 1, ESCAPE)
        self._glue(at, at + 2)

    def _read_token(self, token: re.Match[str]) -> None:
        start, end, kind = token.start(), token.end(), token.lastgroup
        if kind == "escape":
            self._add_escape(start)
        elif kind == "code":
            ticks = token["ticks"]
            pad = " " * (len(ticks) > 1)  # a piece may start or end with a backtick
            self._add_verbatim(_CODE, start, end, ticks + pad, len(ticks) + len(token["pad"] or ""))
        elif kind == "autolink":
            self._add_verbatim(_AUTOLINK, start, end, "", 1)
            self._glue(start, end)
        elif kind == "brackets":
            self._spans.setdefault(_BRACKETS, []).append(Span(_BRACKETS, start, ""))
            self._spans[_BRACKETS][-1].end = end
            if _LINK in self._open or _IMAGE in self._open:  # there they must stay paired
                self._glue(start, end)
        elif kind == "opener":
            self._open_span(token[0], start, end, token[0])
        elif kind == "target":
            self._close_span(_IMAGE if _IMAGE in self._open else _LINK, start, end, token[0])
        elif kind == "emphasis":
            for mark in ["*", "**"] if token[0] == "***" else [token[0]]:
                if mark in self._open:
                    self._close_span(mark, start, end, mark)
                else:
                    self._open_span(mark, start, end, mark)

    def _add_verbatim(self, kind: str, start: int, end: int, opener: str, width: int) -> None:
        self._mark(start, end, VERBATIM)
        self._open_span(kind, start, start + width, opener)
        self._close_span(kind, end - width, end, opener[::-1])

    def _open_span(self, kind: str, start: int, end: int, opener: str) -> None:
        self._open[kind] = Span(kind, start, opener)
        self._mark(start, end, SYNTAX)
        self._glue(start, end + 1)

    def _close_span(self, kind: str, start: int, end: int, closer: str) -> None:
        span = self._open.pop(kind, None)
        if span is not None:
            span.end, span.closer = end, closer
            self._spans.setdefault(kind, []).append(span)
            self._mark(start, end, SYNTAX)
            self._glue(span.start if len(closer) > self._max_chars else start - 1, end)

    def _mark(self, start: int, end: int, role: int) -> None:
        self._roles[start - self._start : end - self._start] = bytes([role]) * (end - start)

    def _glue(self, start: int, end: int) -> None:
        """Allow no cut strictly between two positions."""
        if end > start + 1:
            self._glued[start + 1 - self._start : end - self._start] = b"\1" * (end - start - 1)


def _start_of(span: Span) -> int:
    return span.start


def _outer_first(span: Span) -> tuple[int, int]:
    return span.start, -span.end
