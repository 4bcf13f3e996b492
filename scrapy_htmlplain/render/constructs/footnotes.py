"""Pairs footnotes with the marks that refer to them. Only Markdown has a use for this.

A note that nothing refers to stays ordinary text, since GitHub would not show it as a footnote.
"""

import re
from typing import Final
from unicodedata import normalize

from mypy_extensions import i64

from ...parser.tags import tag_id
from ...parser.tree import HAS_ATTRIBUTES
from ..display import (
    BLOCK,
    CODE_BLOCK,
    FURNITURE,
    HIDDEN,
    LAYOUT_TABLE,
    NOTE,
    NOTE_MARK,
    REPLACED,
    SIGNATURE,
)
from .findings import MOST_LABEL_NODES, Findings

_A: Final = tag_id("a")
_DD: Final = tag_id("dd")
_DT: Final = tag_id("dt")
_LI: Final = tag_id("li")
_SUP: Final = tag_id("sup")
_TABLE: Final = tag_id("table")
_DEEPEST_LIST: Final = 3  # in the element that is named for it
_MARK: Final = re.compile(r"[\[(^]* ?((?:[^\W\d]+ ?)?\d{1,4}|\w{1,4}|[*†‡§]{1,3}) ?[\])]*")
_LABEL: Final = re.compile(r"[a-z0-9-]+")
_WAY_BACK: Final = re.compile(r"(?i)back-?(?:ref|link)|footnote-(?:back|return|number)|reversefoot")
_LONG_WORD: Final = re.compile(r"\w{4}")
_BACK_SIGNS: Final = "↩↑⤴^\ufe0e\ufe0f"
_NOT_WRITTEN: Final[i64] = HIDDEN | FURNITURE | REPLACED | CODE_BLOCK | SIGNATURE


def read_footnotes(page: Findings) -> None:
    notes: dict[str, int] = {}
    terms: dict[int, int] = {}  # by a note that is a `dd`: the `dt` with its number
    for holder in page.note_lists:
        _find_notes(page, holder, notes, terms)
    notes.pop("", 0)
    tree = page.tree
    taken: set[str] = set()
    node: i64 = 1
    while notes and node < tree.size:
        if tree.kind(node) == _A and not page.display(node) & _NOT_WRITTEN:
            note: i64 = notes.get(_fragment(page, node), 0)
            mark = _mark(page, node) if note and not (note < node < tree.after(note)) else ""
            if mark and not page.display(note) & NOTE:
                page.labels[note] = _new_label(mark, taken)
                _strip_note(page, note, terms.get(note, 0), mark, notes)
            if mark:
                _replace_mark(page, node, mark, page.labels[note])
        node = tree.after(node) if page.display(node) & _NOT_WRITTEN else node + 1


def _find_notes(page: Findings, holder: i64, notes: dict[str, int], terms: dict[int, int]) -> None:
    tree = page.tree
    level = [holder]
    for _ in range(_DEEPEST_LIST):
        level = [child for parent in level for child in page.children(parent)]
        found = False
        for item in level:
            name = page.attribute(item, b"id") if tree.kind(item) in (_LI, _DT) else ""
            note = page.next_sibling(item) if tree.kind(item) == _DT else item
            if name and tree.kind(note) in (_LI, _DD) and not page.display(note) & HIDDEN:
                notes[name], found = note, True
                terms[note] = item if item != note else i64(0)
        if found:
            return
    is_single = any(name in ("footnote", "footnote-definition") for name in page.classes(holder))
    if page.display(holder) & BLOCK and (
        is_single or page.attribute(holder, b"role") == "doc-footnote"
    ):
        first = page.first_child(holder)
        notes[page.attribute(holder, b"id") or page.attribute(first, b"id")] = holder


def _fragment(page: Findings, link: i64) -> str:
    return page.attribute(link, b"href").partition("#")[2]


def _mark(page: Findings, element: i64) -> str:
    """The `1` of `[1]` or `¹`; nothing if the text is no mark."""
    found = _MARK.fullmatch(normalize("NFKC", page.label_in(element)))
    return found[1] if found is not None else ""


def _new_label(mark: str, taken: set[str]) -> str:
    label = mark.lower().replace(" ", "-")
    if label in taken or not _LABEL.fullmatch(label):
        label = f"note_{len(taken) + 1}"
    taken.add(label)
    return label


def _replace_mark(page: Findings, link: i64, mark: str, label: str) -> None:
    around = page.tree.parent(link)
    if page.tree.kind(around) == _SUP and page.label_in(around) == f"[{mark}]":
        link = around  # the brackets stand outside the link
    page.flag(link, FURNITURE | NOTE_MARK)
    page.labels[link] = label


def _strip_note(page: Findings, note: i64, term: i64, mark: str, notes: dict[str, int]) -> None:
    """Leave out its own number and its links back to the text."""
    tree = page.tree
    page.flag(note, NOTE | LAYOUT_TABLE if tree.kind(note) == _TABLE else NOTE)
    if term:
        page.flag(term, FURNITURE)
    start, end = note + 1, tree.after(note)
    for node in range(start, min(start + MOST_LABEL_NODES, end)):
        _strip_way_back(page, node, mark, notes)
    for node in range(max(start + MOST_LABEL_NODES, end - MOST_LABEL_NODES), end):
        _strip_way_back(page, node, mark, notes)


def _holds_only_links(page: Findings, element: i64) -> bool:
    tree = page.tree
    node, end = element, tree.after(element)
    while node < end:
        if page.is_words(node) and _LONG_WORD.search(page.leaf_text(node)):
            return False
        is_link = tree.kind(node) == _A and _fragment(page, node) != ""
        node = tree.after(node) if is_link or page.display(node) & HIDDEN else node + 1
    return True


def _strip_way_back(page: Findings, node: i64, mark: str, notes: dict[str, int]) -> None:
    tree = page.tree
    if not tree.marks(node) & HAS_ATTRIBUTES:
        return
    names = page.attribute(node, b"class")
    is_way_back = False
    if _WAY_BACK.search(names):  # it may have words only in links, such as "Jump up to"
        is_way_back = _holds_only_links(page, node)
    elif any(name.endswith("label") for name in names.split()):
        is_way_back = _mark(page, node) == mark
    elif tree.kind(node) == _A:
        target = _fragment(page, node)
        if target and target not in notes:
            sign = page.label_in(node)[:1]
            is_way_back = (sign != "" and sign in _BACK_SIGNS) or _mark(page, node) == mark
    if is_way_back:
        page.flag(node, FURNITURE)
