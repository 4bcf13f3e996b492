"""Line numbers beside or in a block of code. They are hidden only if they count its own lines."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import tag_id
from ..display import BLOCK, CELL, CODE_BLOCK, HIDDEN
from .findings import Findings

_CODE: Final = tag_id("code")
_SPAN: Final = tag_id("span")
_TABLE: Final = tag_id("table")
_MOST_WRAPPERS: Final = 5
_MOST_NODES_BEFORE: Final = 6  # a line's number, in its row

# What highlighters call a line's number, and vaguer names that need more proof.
_NUMBER_CLASS: Final = re.compile(
    r"line-?_?n(?:o|r|um)|blob-num|hljs-ln-n|giallo-ln|(?<!\S)(?:ln|lnt|lnr)(?!\S)"
)
_GUTTER_CLASS: Final = re.compile(r"gutter|numbering|select-none|(?<!\S)(?:gl|nums)(?!\S)")
_ALIGNED_CLASS: Final = re.compile(r"text-(?:right|end)")
_SET_APART: Final = re.compile(
    r"user-select: *none|text-align: *right|(?:padding|margin-right)[-a-z]*:[^;]*[1-9]"
)
_NUMBERS: Final = re.compile(r"[\s\d]*\d[\s.:|]*")
_DIGITS: Final = re.compile(r"\d{1,9}")


def is_gutter(page: Findings, part: i64, code: i64, block: i64) -> bool:
    """Whether `part`, beside `code`, is a column with the numbers of the lines of `block`."""
    numbers = numbers_in(page, part)
    if not numbers:
        return False
    step = numbers[1] - numbers[0] if len(numbers) > 1 else 1
    if step < 1 or not counts_up(numbers, step):
        return False
    fewest, most = count_lines(page, block)
    tree = page.tree
    nodes = range(part, min(part + _MOST_WRAPPERS, tree.after(part)))
    names = " ".join([page.attribute(node, b"class") for node in nodes]).lower()
    if _NUMBER_CLASS.search(names):  # it may number only every fifth line
        return (len(numbers) - 1) * step <= most and fewest <= (len(numbers) + 1) * step
    if step != 1 or not fewest <= len(numbers) <= most:
        return False
    if _GUTTER_CLASS.search(names):
        return len(numbers) > 1 or numbers[0] == 1
    if part > code or numbers[0] != 1:
        return False
    if page.display(part) & CELL:  # in a table of several rows it is data, such as a test's input
        return _is_only_row(page, tree.parent(part))
    return len(numbers) > 1 and tree.kind(part) != tree.kind(block)


def _is_only_row(page: Findings, row: i64) -> bool:
    group = page.tree.parent(row)
    return page.is_alone(row) and (page.tree.kind(group) == _TABLE or page.is_alone(group))


def counts_up(numbers: list[int], step: int) -> bool:
    return numbers == list(range(numbers[0], numbers[0] + step * len(numbers), step))


def count_lines(page: Findings, block: i64) -> tuple[int, int]:
    """The fewest and the most lines that it can be said to have, since blank ones may not count."""
    lines = page.text_in(block).split("\n")
    return len([line for line in lines if line.strip()]), len(lines)


def is_named_line_number(page: Findings, element: i64) -> bool:
    return _NUMBER_CLASS.search(page.attribute(element, b"class").lower()) is not None


def may_be_line_number(page: Findings, element: i64) -> bool:
    """Whether it is set apart by a class, by its style, or as the first of a row's two boxes."""
    tree = page.tree
    names = page.attribute(element, b"class").lower()
    if _GUTTER_CLASS.search(names) or _ALIGNED_CLASS.search(names):
        return True
    if tree.kind(element) == _SPAN and _SET_APART.search(page.attribute(element, b"style")):
        return True
    row = tree.parent(element)
    if page.display(row) & (BLOCK | CODE_BLOCK) != BLOCK or element - row > _MOST_NODES_BEFORE:
        return False
    boxes = [box for box in page.children(row) if not page.display(box) & HIDDEN]
    return len(boxes) == 2 and boxes[0] == element and page.display(boxes[1]) & BLOCK != 0


def numbers_in(page: Findings, element: i64) -> list[int]:
    """The numbers that it holds, if it holds nothing else."""
    tree = page.tree
    numbers: list[int] = []
    if tree.kind(element) == _CODE:
        return numbers
    for node in range(element + 1, tree.after(element)):
        ancestor = node
        for _step in range(i64(_MOST_WRAPPERS)):
            ancestor = tree.parent(ancestor)
        if ancestor > element:  # no gutter is so deep, and nested ones would take quadratic time
            return []
        if page.is_words(node):
            text = page.leaf_text(node)
            if not (text.isspace() or _NUMBERS.fullmatch(text)):
                return []
            numbers.extend([int(digits) for digits in _DIGITS.findall(text)])
    return numbers
