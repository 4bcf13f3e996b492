"""Tells touching elements that are separate fields from those that are parts of one word.

A style sheet sets `<span class=year>2026</span><span class=day>14 May</span>` apart. Without one,
it takes both the markup and the characters on either side to show that two values meet.
"""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.scanning import AMPERSAND, DOLLAR, SEMICOLON, contains, is_digit, is_letter, within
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
_LONGEST_FIELD: Final = 2000  # in bytes
_CURRENCY: Final = "[$£¥\u20a0-\u20bf]"
# The two texts are joined by a line break.
_TWO_PRICES: Final = re.compile(rf"\d\n[A-Z]{{0,2}}{_CURRENCY} ?\d|\d ?{_CURRENCY}\n\d")
_SHORTEST_NAME: Final = 3  # in letters


def may_start_field(first: i64) -> bool:
    """Whether a byte can start a capital, a digit or the sign of a currency."""
    is_wide = within(first, 0xC2, 0xE2) or first == AMPERSAND
    return is_wide or within(first, 0x41, 0x5A) or is_digit(first) or first == DOLLAR


def _may_end_field(last: i64) -> bool:
    """Whether a byte can end a small letter, a digit or the sign of a currency."""
    return last >= 0x61 or is_digit(last) or last in (DOLLAR, SEMICOLON)


def read_insertion(page: Findings, insertion: i64) -> None:
    """`<del>Monday</del><ins>Friday</ins>` is two words."""
    deletion = page.previous_sibling(insertion)
    if deletion and flags_of(_TAGS, page.tree.kind(deletion)) & _STRUCK:
        page.flag(insertion, GAP_BEFORE)


def are_separate_fields(page: Findings, before: i64, text: i64) -> bool:
    """Whether a space belongs between two text nodes that touch."""
    tree = page.tree
    last: i64 = tree.source[tree.end(before) - 1]
    if not _may_end_field(last):
        return False
    left, right = before, text
    for _step in range(i64(_MOST_ANCESTORS)):
        if tree.after(tree.parent(left)) <= text:
            left = tree.parent(left)
        if tree.parent(right) > before:
            right = tree.parent(right)
    if left == before or right == text or tree.parent(left) != tree.parent(right):
        return False
    are_fields = _is_field(page, left) and _is_field(page, right)
    if (is_letter(last) and not are_fields) or _is_in_code(page, before) or _is_in_code(page, text):
        return False
    first, second = _near_text(page, before, left), _near_text(page, text, right)
    if not (first and second):
        return False
    may_end_price = first[-1].isdecimal() or (len(first) > 1 and not first[-1].isalpha())
    if may_end_price and _TWO_PRICES.search(f"{first[-3:]}\n{second[:5]}"):
        return True
    if not (are_fields and _starts_anew(first, second)):
        return False
    # An animation gives each letter or digit an element, and all of them one class.
    is_single = len(first) == 1 or len(second) == 1
    return not is_single or set(page.classes(left)) != set(page.classes(right))


def _near_text(page: Findings, leaf: i64, field: i64) -> str:
    """The text at a field's edge. A currency's sign or a digit may be only a part of it."""
    tree = page.tree
    if tree.end(leaf) - tree.start(leaf) > _LONGEST_FIELD:
        return ""
    text = page.leaf_text(leaf)
    return text if len(text) > 1 or tree.after(field) == field + 2 else page.label_in(field)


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
    attributes, source = page.attributes, page.tree.source
    if not attributes.seek(element, b"class"):
        return False
    start, end = attributes.value_start, attributes.value_end
    letters: i64 = 0
    for at in range(start, end):
        letters = letters + 1 if is_letter(source[at]) else i64(0)
        if letters == _SHORTEST_NAME:
            return not contains(source, start, end, b"TextRun")
    return False


def _is_in_code(page: Findings, node: i64) -> bool:
    for _step in range(i64(_MOST_ANCESTORS)):
        node = page.tree.parent(node)
        if flags_of(_TAGS, page.tree.kind(node)) & (_CODE | _SCRIPT):
            return True
        if page.display(node) & (CODE_BLOCK | SIGNATURE):
            return True
    return False
