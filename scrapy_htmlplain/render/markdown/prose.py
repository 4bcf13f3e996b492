"""Gathers the marked text of one paragraph, heading or table cell.

Spaces, line breaks and spans wait for the next printed character. So no span is empty or has a
space at its edge, and one that goes around blocks starts again inside each.
"""

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64, mypyc_attr, u8

from ...parser.scanning import DOLLAR, NEWLINE, SPACE, TAB
from ..byte_runs import CLOSE_BRACKET
from ..lines import AFTER_SPACE, AFTER_TEXT, START_OF_LINE, LineWriter
from ..stylesheet import Stylesheet
from .containers import ContainerWriter
from .emphasis import Delimiter, emphasise
from .marks import CODE, IMAGE, LINK, TARGET, TARGET_END, VERBATIM

# A link around blocks repeats its URL in each, which without a limit would be quadratic.
_MOST_LINKED_BLOCKS: Final = 12
_VERBATIM: Final = bytes([VERBATIM])
_BULLET: Final = "• ".encode()


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Span:
    def __init__(self, mark: i64, end: i64, url: bytes) -> None:
        self.mark: Final = mark
        self.end: Final = end  # the node after its element
        self.url: Final = url
        self.times_opened: i64 = 0
        self.opener: Delimiter | None = None


@final
class ProseWriter(LineWriter):
    def __init__(self, stylesheet: Stylesheet, containers: ContainerWriter) -> None:
        super().__init__(stylesheet)
        self.one_line = False  # headings and cells have spaces for line breaks
        self._containers: Final = containers
        # Outermost first, with at most one of each mark. Code holds no markup, so it is last.
        self._wanted = vec[_Span]()
        self._open = vec[_Span]()
        self._delimiters: Final[list[Delimiter]] = []
        self._spans_changed = False
        self._spaces: i64 = 0
        self._breaks: i64 = 0
        self._new_cell = False
        self._new_item = False
        self._verbatim_end: i64 = -1

    def start_span(self, mark: i64, end: i64) -> None:
        for span in self._wanted:
            if span.mark == mark or span.mark == CODE:
                return
        self._wanted = append(self._wanted, _Span(mark, end, b""))
        self._spans_changed = True

    def start_link(self, url: bytes, end: i64) -> None:
        """Links can't nest, so this ends any other."""
        self._forget_link()
        code = self._pop_code()
        self._wanted = append(self._wanted, _Span(LINK, end, url))
        self._restore(code)

    def end_spans(self, node: i64) -> None:
        index: i64 = len(self._wanted)
        while index:
            index -= 1
            if self._wanted[index].end <= node:
                self._unwant(index)
                self._spans_changed = True

    def image(self, description: bytes, url: bytes) -> None:
        code = self._pop_code()
        self.begin_text()
        self.out.append(IMAGE)
        self.out.write(description)
        self._write_target(url)
        self._restore(code)

    def verbatim(self, markdown: bytes) -> None:
        code = self._pop_code()
        if CLOSE_BRACKET in markdown:  # it might end a link's text
            self._forget_link()
        if len(self.out) == self._verbatim_end and markdown[0] == DOLLAR:
            self.space()  # or `$a$$b$` would read as one formula
        self.begin_text()
        self.out.write(_VERBATIM + markdown + _VERBATIM)
        self._verbatim_end = len(self.out) if markdown[0] == DOLLAR else i64(-1)
        self._restore(code)

    def next_item(self) -> None:
        """Start an item of a list that has to stay on one line."""
        self.space()
        self._new_item = self._spans_changed = True

    def take(self) -> bytes:
        """End the block, and return its marked text."""
        self.state = START_OF_LINE
        self._new_item = False
        if not len(self.out):
            return b""
        self._verbatim_end = -1
        self._close_spans(0)
        self._spans_changed = len(self._wanted) > 0
        text = self.out.getvalue()
        self.out.truncate(0)
        if self._delimiters:
            text = emphasise(text, self._delimiters)
            self._delimiters.clear()
        return text

    def line_break(self) -> None:
        if self.one_line:
            self._spaces += 1
        else:
            self._breaks += 1
        self.state = START_OF_LINE

    def next_cell(self) -> None:
        self._new_cell = True
        self._spaces += 1

    def begin_text(self) -> None:
        self._spaces += i64(self.state == AFTER_SPACE)
        self.state = AFTER_TEXT
        if self._spans_changed or self._spaces or self._breaks:
            self._catch_up()

    def follows_wide_character(self) -> bool:
        return not self._spaces and super().follows_wide_character()

    def keep_blank(self, byte: i64) -> None:
        self._spaces += 1 + i64(self.state == AFTER_SPACE)
        self.state = AFTER_TEXT

    def _catch_up(self) -> None:
        """Write what has been waiting for a character."""
        if self._breaks > 1 and len(self.out):  # `<br><br>` parts paragraphs
            self._containers.paragraph(self.take())
            self.state = AFTER_TEXT
        if len(self.out):
            if len(self._open):
                self._close_spans(self._lasting_spans())
            self._write_gap()
        if self._new_item:
            self.out.write(_BULLET)
        self._spaces = self._breaks = 0
        self._new_cell = self._new_item = self._spans_changed = False
        while len(self._open) < len(self._wanted):
            self._open_span(self._wanted[len(self._open)])

    def _write_gap(self) -> None:
        if self._breaks:
            self.out.append(NEWLINE)
        elif self._new_cell:
            self.out.append(TAB)
        elif self._spaces > 1 and len(self._open) and self._open[-1].mark == CODE:
            self.out.write(b" " * self._spaces)
        elif self._spaces:
            self.out.append(SPACE)

    def _lasting_spans(self) -> i64:
        """How many open spans go on. Like ones that touch merge; only a link crosses a break."""
        lasting: i64 = 0
        for index in range(min(i64(len(self._open)), i64(len(self._wanted)))):
            old, new = self._open[index], self._wanted[index]
            if old is not new:
                if old.mark != new.mark or old.mark == LINK or self._spaces or self._breaks:
                    break
                new.opener = old.opener
                self._open[index] = new
            if not self._breaks or old.mark == LINK:
                lasting = index + 1
        return lasting

    def _open_span(self, span: _Span) -> None:
        span.times_opened += 1
        if span.mark == LINK and span.times_opened > _MOST_LINKED_BLOCKS:
            self._forget_link()
            return
        self._open = append(self._open, span)
        if span.mark >= CODE:
            self.out.append(u8(span.mark))
        else:
            span.opener = opener = Delimiter(span.mark, len(self.out), None)
            self._delimiters.append(opener)

    def _close_spans(self, lasting: i64) -> None:
        while len(self._open) > lasting:
            self._open, span = pop(self._open)
            if span.mark == LINK:
                self._write_target(span.url)
            elif span.mark == CODE:
                self.out.append(CODE)
            else:
                self._delimiters.append(Delimiter(span.mark, len(self.out), span.opener))

    def _write_target(self, url: bytes) -> None:
        self.out.append(TARGET)
        self.out.write(url)
        self.out.append(TARGET_END)

    def _forget_link(self) -> None:
        for index in range(i64(len(self._wanted))):
            if self._wanted[index].mark == LINK:
                self._unwant(index)
                return

    def _pop_code(self) -> _Span | None:
        self._spans_changed = True
        return self._unwant(-1) if len(self._wanted) and self._wanted[-1].mark == CODE else None

    def _unwant(self, index: i64) -> _Span:
        self._wanted, span = pop(self._wanted, index)
        return span

    def _restore(self, code: _Span | None) -> None:
        self._spans_changed = True
        if code is not None:
            self._wanted = append(self._wanted, code)
