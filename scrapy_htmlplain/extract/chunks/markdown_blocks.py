"""Finds the blocks of our own Markdown, and the list items and quotes around them.

It is no general parser. The renderer escapes whatever only looks like syntax, never continues a
line lazily, and makes a fence longer than any run of backticks inside.
"""

import re
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

PARAGRAPH: Final = 0
HEADING: Final = 1
TABLE: Final = 2
FENCE: Final = 3
RULE: Final = 4

_FOOTNOTE_INDENT: Final = "    "
_RARE_MARKER: Final = re.compile(r"\d+[.)] |\[\^[^\]\s]+\]: ")
_FENCE: Final = re.compile(r"`{3,}+(?=[^`\n]*\n)")


@final
@mypyc_attr(acyclic=True)
class Container:
    """A list item, a quote or a footnote; or the page."""

    def __init__(self, outer: "Container | None", marker: str) -> None:
        self.outer: Final = outer
        self.marker: Final = marker
        indent = marker if marker == "> " else " " * len(marker)
        if marker.startswith("["):
            indent = _FOOTNOTE_INDENT
        # With the containers around it: what opens it, and what its further lines start with.
        self.markers: Final[str] = outer.markers + marker if outer is not None else marker
        self.indent: Final[str] = outer.indent + indent if outer is not None else indent


@final
@mypyc_attr(acyclic=True)
class MarkdownBlock:
    """Each piece of a block repeats what is before and after its body: a fence, a table's head."""

    def __init__(self, container: Container, start: i64, end: i64) -> None:
        self.container: Final = container
        self.kind: i64 = PARAGRAPH
        self.start: Final = start  # after the markers
        self.body_start = start
        self.body_end = end
        self.end = end


def read_blocks(text: str) -> list[MarkdownBlock]:
    blocks: list[MarkdownBlock] = []
    container = Container(None, "")
    line: i64 = 0
    while line < len(text):
        end = _line_end(text, line)
        if not _is_blank(text, line, end):
            ended = container
            while container.outer is not None and not _stands_at(text, line, container.indent):
                ended, container = container, container.outer
            start = line + len(container.indent)
            while marker := _marker(text, start, end):
                is_sibling = ended.outer is container and ended.marker == marker
                container = ended if is_sibling else Container(container, marker)
                start += len(marker)
            block = _read_block(text, container, start, end)
            blocks.append(block)
            end = block.end
        line = end + 1
    return blocks


def _line_end(text: str, at: i64) -> i64:
    end: i64 = text.find("\n", at)
    return end if end >= 0 else i64(len(text))


def _is_blank(text: str, at: i64, end: i64) -> bool:
    while at < end and ord(text[at]) in (ord(" "), ord(">")):
        at += 1
    return at == end


def _stands_at(text: str, at: i64, start: str) -> bool:
    """Compiled, this outruns both a slice and `startswith` with an offset."""
    length: i64 = len(start)
    if at + length > len(text):
        return False
    index: i64 = 0
    while index < length and ord(text[at + index]) == ord(start[index]):
        index += 1
    return index == length


def _marker(text: str, at: i64, end: i64) -> str:
    if at + 1 >= end:
        return ""
    first, second = ord(text[at]), ord(text[at + 1])
    if second == ord(" ") and first in (ord("-"), ord("*"), ord(">")):
        return "- " if first == ord("-") else "* " if first == ord("*") else "> "
    if second == ord("^") or (first >= ord("0") and first <= ord("9")):
        found = _RARE_MARKER.match(text, at, end)
        if found is not None:
            return str(found[0])
    return ""


def _read_block(text: str, container: Container, start: i64, end: i64) -> MarkdownBlock:
    """`end` is that of its first line."""
    block = MarkdownBlock(container, start, end)
    first = ord(text[start]) if start < end else 0
    if first == ord("#") and not text[start : text.find(" ", start, end) + 1 or end].strip("# "):
        block.kind = HEADING
        block.body_start = text.find(" ", start, end) + 1 or end
    elif first == ord("-") and text[start:end] == "---":
        block.kind = RULE
    elif first == ord("|") and _stands_at(text, end + 1, container.indent + "| --- |"):
        block.kind = TABLE
        block.end = _line_end(text, end + 1)
        block.body_start = block.end + 1 + len(container.indent)
        row = container.indent + "|"
        while _stands_at(text, block.end + 1, row):
            block.end = _line_end(text, block.end + 1)
        block.body_end = block.end
        block.body_start = min(block.body_start, block.end)
    elif first == ord("`") and (fence := _FENCE.match(text, start)) is not None:
        block.kind = FENCE
        block.body_start = end + 1 + len(container.indent)
        closer = "\n" + container.indent + fence[0]
        block.body_end = text.index(closer, end)
        block.end = block.body_end + len(closer)
    else:
        while block.end < len(text) and ord(text[block.end - 1]) == ord(" "):  # a hard break
            block.end = _line_end(text, block.end + 1)
        block.body_end = block.end
    return block
