"""The one walk over a layout. It feeds text to a line writer, and elements to a subclass."""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64, u16

from ..parser.scanning import NEWLINE, RETURN, byte_at, within
from ..parser.tags import BLANK, LITERAL, TEXT, flags_of, tag_id
from .constructs.fields import are_separate_fields, may_start_field
from .constructs.findings import DISPLAYED_FORMULA, WORDS
from .display import (
    BLOCK,
    CONTROL,
    FRAME,
    GAP_AFTER,
    GAP_BEFORE,
    HIDDEN,
    LABELLED,
    RECAST,
    REPLACED,
    WHITE_SPACE,
    WRAPPER,
)
from .inline_style import COLLAPSE, PRESERVE
from .layout import Layout
from .lines import AFTER_TEXT, LineWriter
from .rendering import Rendering

_PRE: Final = tag_id("pre")
# What the ends of elements leave to be done before a node. The other bits are a subclass's.
END_WORD: Final = 1
END_LINE: Final = 8  # the bit of `BLOCK`, so that `visit` can use a block's display as its duty
_END_WHITE_SPACE: Final = 128


class Walk:
    def __init__(self, layout: Layout, lines: LineWriter, roles: vec[i64], unseen: i64) -> None:
        """`roles` has a subclass's flags for each tag. It skips what has a flag of `unseen`."""
        self.layout: Final = layout
        self.tree: Final = layout.tree
        self.lines = lines
        self._roles: Final = roles
        self._unseen: Final = unseen | HIDDEN
        # By node: what the ends of elements leave to be done before it.
        self._duties: Final = vec[u16]([0] * (layout.tree.size + 1))
        # For each open element that set a white-space mode: where it ends, and the mode before.
        self._outer_modes: Final[list[tuple[i64, i64]]] = []
        self._exact_until: i64 = 0
        self._last_text: i64 = 0
        self._offsets = vec[i32]()
        self._formulas: Final[list[tuple[int, bytes]]] = []  # each with its node

    def enter(self, node: i64, display: i64, role: i64) -> None:
        """Called for a node that has a role, or a display other than a plain block's."""
        raise NotImplementedError

    def leave(self, node: i64, duties: i64) -> None:
        """Called before a node for which `at_end` left duties."""
        raise NotImplementedError

    def skip(self, element: i64, display: i64) -> None:
        """Called for an element that does not show."""

    def end_line(self, node: i64) -> None:
        """Part a label or a displayed formula from the text around it."""
        raise NotImplementedError

    def write_frame(self, frame: i64, page: Layout) -> None:
        """Write the page that an `iframe` holds."""
        raise NotImplementedError

    def write_label(self, panel: i64, label: bytes) -> None:
        self.lines.write(label, 0, len(label), False)
        self.end_line(panel)

    def write_formula(self, tex: bytes) -> bytes:
        """Returns what it wrote."""
        self.lines.formula(tex)
        return tex

    def written(self) -> i64:
        """How long the output is so far."""
        return len(self.lines.out)

    def render(self) -> bytes:
        self.visit(1, self.tree.size)
        return self.lines.out.getvalue()

    def render_with_offsets(self) -> Rendering:
        offsets = self._offsets = vec[i32]([0] * (self.tree.size + 1))
        self.take_each_node(0)
        utf8 = self.render()
        offsets[self.tree.size] = len(utf8)
        spans: list[tuple[int, int]] = []
        end = 0
        for node, tex in self._formulas:
            start, stop = _find_formula(utf8, tex, max(end, int(offsets[node])))
            if start >= 0:
                spans.append((start, stop))
                end = stop
        return Rendering(utf8, offsets, spans)

    def at_end(self, element: i64, duty: i64) -> None:
        after = self.tree.after(element)
        self._duties[after] |= u16(duty)

    def take_each_node(self, element: i64) -> None:
        """In this element, call `enter` for plain blocks too, and `leave` at once."""
        self._exact_until = max(self._exact_until, self.tree.after(element))

    def note_offset(self, node: i64) -> None:
        if len(self._offsets):
            self._offsets[node] = i32(self.written())

    def set_white_space(self, element: i64, mode: i64) -> None:
        self._outer_modes.append((self.tree.after(element), self.lines.white_space))
        self.lines.white_space = mode
        self.take_each_node(element)
        self.at_end(element, _END_WHITE_SPACE)

    def visit(self, node: i64, end: i64) -> None:
        """Most nodes only part words or lines. Such edges are gathered with no call or branch."""
        tree, displays, duties, roles = self.tree, self.layout.displays, self._duties, self._roles
        edges: i64 = 0
        while node >= 0 and node < end:  # the first test spares the vecs theirs
            kind, after, display = tree.kind(node), tree.after(node), i64(displays[node])
            role = flags_of(roles, kind)
            edges |= i64(duties[node])
            duties[node] = 0
            is_due = i64(kind == TEXT) + i64(kind == LITERAL) + i64(node <= self._exact_until)
            # A link needs no space after it unless another follows, perhaps past a hidden script.
            plain = BLOCK | WRAPPER | CONTROL * i64(i64(displays[after]) & (CONTROL | HIDDEN) == 0)
            if is_due | role | display & ~plain | edges & ~(END_LINE | END_WORD):
                if edges:
                    self._leave(node, edges)
                edges = 0
                node = self._take(node, display, role)
            else:
                duties[after] |= u16(display & END_LINE)
                edges |= display & END_LINE | END_WORD * i64(kind == BLANK)
                node += 1
        self._leave(end, edges | i64(duties[end]))
        duties[end] = 0

    def _take(self, node: i64, display: i64, role: i64) -> i64:
        """Returns the node to go on with."""
        if display & self._unseen:
            self.skip(node, display)
            return self._pass_over(node, node)
        self.note_offset(node)
        if display | role:
            self._enter(node, display, role)
        if display & REPLACED:
            self._last_text = 0
            if display & FRAME:
                self.write_frame(node, self.layout.frames[node])
            else:
                self.write_pieces(node)
            return self._pass_over(node, node + 1)
        kind = self.tree.kind(node)
        if kind == BLANK and self.lines.white_space == COLLAPSE:
            self.lines.space()
        elif kind <= LITERAL:
            self._write_text(node, kind != LITERAL)
        return node + 1

    def _write_text(self, node: i64, references: bool) -> None:
        tree = self.tree
        start = tree.start(node)
        keeps_lines = self.lines.white_space != COLLAPSE
        if keeps_lines and tree.kind(node - 1) == _PRE and tree.parent(node) == node - 1:
            # A line end straight after `<pre>` does not count.
            start += int(byte_at(tree.source, start) == RETURN)
            start += int(byte_at(tree.source, start) == NEWLINE)
        if self.lines.state == AFTER_TEXT and self._starts_field(node):
            self.lines.space()
        self._last_text = node
        self.lines.write(tree.source, start, tree.end(node), references)

    def _starts_field(self, text: i64) -> bool:
        tree, last = self.tree, self._last_text
        if not may_start_field(tree.source[tree.start(text)]) or not within(last, 1, text - 2):
            return False
        is_read = self.layout.stylesheet.read_conventions and self.lines.white_space != PRESERVE
        return is_read and are_separate_fields(self.layout, last, text)

    def _pass_over(self, element: i64, first: i64) -> i64:
        """Returns the node after an element, and gives those from `first` to there an offset."""
        after = self.tree.after(element)
        if len(self._offsets):
            for node in range(first, after):
                self.note_offset(node)
        return after

    def _enter(self, node: i64, display: i64, role: i64) -> None:
        if display & LABELLED:
            self.end_line(node)
            self.write_label(node, self.layout.labels[node].encode())
        if display & RECAST:
            role = flags_of(self._roles, self.layout.tag(node))
        if display & (GAP_BEFORE | GAP_AFTER) and self.lines.white_space != PRESERVE:
            if display & GAP_BEFORE:
                self.lines.space()
            self.at_end(node, END_WORD if display & GAP_AFTER else 0)
        self.enter(node, display, role)
        if display & WHITE_SPACE:
            self.set_white_space(node, display & WHITE_SPACE)

    def _leave(self, node: i64, duties: i64) -> None:
        self.leave(node, duties)
        if duties & _END_WHITE_SPACE:
            while self._outer_modes and self._outer_modes[-1][0] <= node:
                self.lines.white_space = self._outer_modes.pop()[1]

    def write_pieces(self, node: i64) -> None:
        for piece in self.layout.pieces[node]:
            text = piece.text.encode("utf-8", "replace")
            if piece.kind == WORDS:
                self.lines.write(text, 0, len(text), False)
                continue
            if piece.kind == DISPLAYED_FORMULA:
                self.end_line(node)
            self._formulas.append((node, self.write_formula(text)))
            if piece.kind == DISPLAYED_FORMULA:
                self.end_line(node)


def _find_formula(output: bytes, tex: bytes, at: int) -> tuple[int, int]:
    """Where it came to stand. In a Markdown table its pipes have gained backslashes."""
    if b"|" not in tex:
        start = output.find(tex, at)
        return start, start + len(tex)
    found = re.compile(rb"\\?\|".join(map(re.escape, tex.split(b"|")))).search(output, at)
    return (-1, -1) if found is None else found.span()
