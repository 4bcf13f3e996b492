"""Writes blocks inside their list items, quotes and footnotes, and keeps them apart.

A container is written along with its first block, so an empty one leaves nothing.
"""

from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import append, pop, vec
from mypy_extensions import i64, mypyc_attr

from ...parser.scanning import HASH, NEWLINE, SPACE
from .code import fence_for
from .inline import InlineWriter

# markdown-it drops what is 20 levels deep, where a quote is one level and a list item two.
_MOST_LEVELS: Final = 18
_LARGEST_NUMBER: Final = 999_999_999

# What a container ends with so far.
_TEXT: Final = 0
_RULE: Final = 1
_HEADING: Final = 2
_OTHER: Final = 3

_QUOTE: Final = b"> "


@final
@mypyc_attr(acyclic=True)
class ItemList:
    def __init__(self, end: i64, ordered: bool, number: i64, step: i64) -> None:
        self.end: Final = end
        self.ordered: Final = ordered
        self.number = number  # of the next item
        self.step: Final = step
        self.depth: i64 = 0  # how many containers are around it
        self.other_marker = False  # `*` or `1)`, which parts it from the list just before


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Container:
    """The page, a quote, a footnote, or an item of `items`."""

    def __init__(self, end: i64, levels: i64, items: ItemList | None, number: i64) -> None:
        self.end = end
        self.levels: Final = levels
        self.items: Final = items
        self.number: Final = number
        self.marker = _QUOTE  # unless it is an item
        self.opening = b""  # what follows its marker: a task's box, or the kind of an alert
        self.indent = b""  # what each of its lines starts with
        self.blank = b""  # the same for an empty line
        self.blank_lines: i64 = 0  # how many came before it
        self.ending: i64 = _OTHER
        self.last_child: _Container | None = None  # if it ends with one


@final
class ContainerWriter:
    def __init__(self, end: i64) -> None:
        self.out: Final = BytesWriter()
        self._inline: Final = InlineWriter(self.out)
        self._containers = vec[_Container]([_Container(end + 1, 0, None, 0)])
        self._written: i64 = 1  # how many of the containers have a block
        self._lists: Final[list[ItemList]] = []
        self._stray_items: Final = ItemList(0, False, 1, 1)
        self._blank_lines: i64 = 0

    def start_quote(self, end: i64, alert: str) -> None:
        if self._push(end, 1, None, 0) and alert:
            self._containers[-1].opening = f"[!{alert}]".encode()

    def start_footnote(self, end: i64, label: str) -> None:
        if self._push(end, 1, None, 0):
            self._containers[-1].marker = f"[^{label}]: ".encode()

    def start_task(self, done: bool) -> None:
        """Give a box to the current item, if it is one and has no text yet."""
        item = self._containers[-1]
        if item.items is not None and self._written < len(self._containers):
            item.opening = b"[x] " if done else b"[ ] "

    def start_list(self, items: ItemList) -> None:
        previous = self._containers[-1].last_child
        if previous is not None and previous.items is self._current_list() and self._lists:
            # `<ul><li>a</li><ul>`: the inner list is meant for the item before it.
            previous.end = items.end
            self._containers = append(self._containers, previous)
            self._written = len(self._containers)
        items.depth = len(self._containers)
        self._lists.append(items)

    def start_item(self, end: i64, number: int | None) -> None:
        items = self._current_list()
        if number is not None:
            items.number = number
        self._push(end, 2, items, min(max(items.number, i64(0)), i64(_LARGEST_NUMBER)))
        items.number += items.step

    def in_ordered_list(self) -> bool:
        return self._current_list().ordered

    def end_containers(self, node: i64) -> None:
        while self._containers[-1].end <= node:
            self._containers, _ended = pop(self._containers)
        self._written = min(self._written, i64(len(self._containers)))
        while self._lists and self._lists[-1].end <= node:
            self._lists.pop()

    def paragraph(self, text: bytes) -> None:
        self._inline.paragraph(text, self._start_block(_TEXT))

    def heading(self, level: i64, text: bytes) -> None:
        self._start_block(_HEADING)
        for _ in range(level):
            self.out.append(HASH)
        self.out.append(SPACE)
        self._inline.heading(text)

    def rule(self) -> None:
        """One is enough, and none starts an item, where `- ---` would be a rule and no item."""
        if not len(self.out):  # there it would open front matter
            return
        if self._written == len(self._containers) and self._containers[-1].ending != _RULE:
            self._start_block(_RULE)
            self.out.write(b"---")

    def code(self, code: bytes, language: bytes) -> None:
        fence = fence_for(code)
        self.lines([fence + language, *code.split(b"\n"), fence])

    def lines(self, lines: list[bytes]) -> None:
        """A block whose lines are Markdown already."""
        indent = self._start_block(_OTHER)
        blank = self._containers[-1].blank
        self.out.write(lines[0])
        for index in range(1, i64(len(lines))):
            self.out.append(NEWLINE)
            self.out.write(indent if len(lines[index]) else blank)
            self.out.write(lines[index])

    def _current_list(self) -> ItemList:
        if self._lists and self._lists[-1].depth == len(self._containers):
            return self._lists[-1]
        return self._stray_items

    def _push(self, end: i64, levels: i64, items: ItemList | None, number: i64) -> bool:
        levels += self._containers[-1].levels
        if levels <= _MOST_LEVELS:
            self._containers = append(self._containers, _Container(end, levels, items, number))
        return levels <= _MOST_LEVELS

    def _start_block(self, ending: i64) -> bytes:
        """Write all that comes before a block, and return the indent for its further lines."""
        out = self.out
        containers = self._containers
        outer = containers[self._written - 1]
        if len(out):
            out.append(NEWLINE)
            if self._written == len(containers) or not self._is_tight(outer):
                if len(outer.blank):
                    out.write(outer.blank)
                out.append(NEWLINE)
                self._blank_lines += 1
        if len(outer.indent):
            out.write(outer.indent)
        while self._written < len(containers):
            inner = containers[self._written]
            self._write_marker(outer, inner)
            self._written += 1
            if len(inner.opening):
                self._write_opening(inner, self._written == len(containers) and ending == _TEXT)
            outer = inner
        outer.ending = ending
        outer.last_child = None
        return outer.indent

    def _write_opening(self, container: _Container, before_text: bool) -> None:
        if container.items is None:
            gap = b"\n" if before_text else b"\n" + container.blank + b"\n"
            self.out.write(container.opening + gap + container.indent)
        elif before_text:
            self.out.write(container.opening)

    def _is_tight(self, outer: _Container) -> bool:
        """Whether the first unwritten container is an item that needs no blank line before it."""
        inner = self._containers[self._written]
        items, previous = inner.items, outer.last_child
        if items is None:
            return False
        if previous is not None:
            return previous.items is items and previous.blank_lines == self._blank_lines
        may_interrupt_text = not items.ordered or inner.number == 1
        return outer.items is not None and outer.ending in (_TEXT, _HEADING) and may_interrupt_text

    def _write_marker(self, outer: _Container, inner: _Container) -> None:
        items, previous = inner.items, outer.last_child
        if items is None:
            self.out.write(inner.marker)
            if inner.marker == _QUOTE:
                inner.indent, inner.blank = outer.indent + _QUOTE, outer.indent + b">"
            else:
                inner.indent, inner.blank = outer.indent + b"    ", outer.blank
        else:
            before = previous.items if previous is not None else None
            if before is not items:
                items.other_marker = (
                    before is not None
                    and before.ordered == items.ordered
                    and not before.other_marker
                )
            if items.ordered:
                marker = f"{inner.number}{')' if items.other_marker else '.'} ".encode()
                inner.indent = outer.indent + b" " * len(marker)
            else:
                marker = b"* " if items.other_marker else b"- "
                inner.indent = outer.indent + b"  " if len(outer.indent) else b"  "
            self.out.write(marker)
            inner.blank = outer.blank
        inner.blank_lines = self._blank_lines
        outer.ending = _OTHER
        outer.last_child = inner
