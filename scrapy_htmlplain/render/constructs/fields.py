"""Tells touching elements that are separate fields from those that are parts of one word.

A style sheet sets `<span class=year>2026</span><span class=day>14 May</span>` apart. Without one,
it takes both the markup and the characters on either side to show that two values meet.
"""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.scanning import AMPERSAND, DOLLAR, is_digit, within
from ...parser.tags import flags_of, tag_table
from ..display import CODE_BLOCK, GAP_BEFORE, SIGNATURE, STRUCK_STYLE
from .findings import Findings

_STRUCK: Final = 1
_VALUE: Final = 2
_CODE: Final = 4
_SCRIPT: Final = 8
_TAGS: Final = tag_table(
    {
        _STRUCK: "del s strike",
        _VALUE: "data del ins s strike time",
        _CODE: "code kbd math pre samp tt var",
        _SCRIPT: "sub sup",
    }
)
_MOST_ANCESTORS: Final = 8
_CURRENCY: Final = "[$£¥\u20a0-\u20bf]"
# The two texts are joined by a line break.
_TWO_PRICES: Final = re.compile(rf"\d\n[A-Z]{{0,2}}{_CURRENCY} ?\d|\d ?{_CURRENCY}\n\d")
_EDITORS_CLASS: Final = re.compile(r"(?:\s*+[A-Za-z]{1,2}\d*+(?!\S))*+\s*")


def may_start_field(first: i64) -> bool:
    """Whether a byte can start a capital, a digit or the sign of a currency."""
    is_wide = within(first, 0xC2, 0xE2) or first == AMPERSAND
    return is_wide or within(first, 0x41, 0x5A) or is_digit(first) or first == DOLLAR


def read_insertion(page: Findings, insertion: i64) -> None:
    """`<del>Monday</del><ins>Friday</ins>` is two words."""
    deletion = page.previous_sibling(insertion)
    if deletion and flags_of(_TAGS, page.tree.kind(deletion)) & _STRUCK:
        page.flag(insertion, GAP_BEFORE)


def are_separate_fields(page: Findings, before: i64, text: i64) -> bool:
    """Whether a space belongs between two text nodes that touch."""
    tree = page.tree
    left, right = before, text
    for _step in range(i64(_MOST_ANCESTORS)):
        if tree.after(tree.parent(left)) <= text:
            left = tree.parent(left)
        if tree.parent(right) > before:
            right = tree.parent(right)
    if left == before or right == text or tree.parent(left) != tree.parent(right):
        return False
    if _is_in_code(page, before) or _is_in_code(page, text):
        return False
    first, second = page.label_in(left), page.label_in(right)
    if not (first and second):
        return False
    if _TWO_PRICES.search(f"{first[-3:]}\n{second[:5]}"):
        return True
    if not (_starts_anew(first, second) and _is_field(page, left) and _is_field(page, right)):
        return False
    # An animation gives each letter or digit an element, and all of them one class.
    is_letter = len(first) == 1 or len(second) == 1
    return not is_letter or set(page.classes(left)) != set(page.classes(right))


def _starts_anew(first: str, second: str) -> bool:
    """Whether no word or number goes on like this."""
    last, following = first[-1], second[0]
    if following.isdecimal():
        return last.isdecimal() or (len(first) > 2 and first[-2:].isalpha() and last.islower())
    if following.isupper():
        return last.islower() or (last.isdecimal() and second[1:2].islower())
    return last.isalpha() and _TWO_PRICES.match(f"0\n{second}") is not None and last.islower()


def _is_field(page: Findings, element: i64) -> bool:
    """Word processors cut words into runs, whose classes are such as `c3` or `TextRun`."""
    if flags_of(_TAGS, page.tree.kind(element)) & _VALUE or page.display(element) & STRUCK_STYLE:
        return True
    names = page.attribute(element, b"class")
    return "TextRun" not in names and _EDITORS_CLASS.fullmatch(names) is None


def _is_in_code(page: Findings, node: i64) -> bool:
    for _step in range(i64(_MOST_ANCESTORS)):
        node = page.tree.parent(node)
        if flags_of(_TAGS, page.tree.kind(node)) & (_CODE | _SCRIPT):
            return True
        if page.display(node) & (CODE_BLOCK | SIGNATURE):
            return True
    return False
