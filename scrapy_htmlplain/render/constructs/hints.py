"""Words that help to operate a page and are out of sight: hints for screen readers, and tooltips.

They are left out only where they would run into other words. Where they are the only text of a
link, a button, a cell or a line, they stay.
"""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.content_model import heading_level
from ...parser.conventions import OFF_SCREEN
from ...parser.references import unescaped
from ...parser.scanning import skip_blanks
from ...parser.tags import flags_of, tag_id, tag_table
from ..display import BLOCK, CELL, GAP_AFTER, GAP_BEFORE, HIDDEN, LINE_BREAK
from .findings import MOST_LABEL_NODES, Findings

_BUTTON: Final = tag_id("button")
_IMG: Final = tag_id("img")
_CONTROLS: Final = tag_table({1: "a button label summary"})
_MOST_ANCESTORS: Final = 6
_MOST_BYTES_READ: Final = 200  # of a text beside a hint
_NOT_ALPHANUMERIC: Final = re.compile(r"[\W_]+")
_PHRASE: Final = re.compile(r"[^\W\d_]{2}[^\w\n]{0,3}[ \n]\W{0,3}\w|[\u3040-\u9fff]{4}")
_ASIDE: Final = re.compile(r"(?i)\(.*\)$|.*\b(?:new (?:tab|window)|external (?:link|site))")
_CLOSING: Final = tuple(".,;:!?)")
_LETTERS: Final = re.compile(r"[^\W\d_]{2}")
_NOT_DIGITS: Final = re.compile(r"\D+")
_DIGIT: Final = re.compile(r"\d")
# With one of these, the element is the word that has a tooltip, whatever its role says.
_OF_TRIGGERS: Final = (b"title", b"tabindex", b"aria-label", b"aria-describedby", b"data-tooltip")
_ZOOM_HINT: Final = re.compile(
    r"(?i)(?:press|click|tap|zoom|enlarge|expand|view|open)\b.*\b(?:full|zoom|enlarge|image|photo)"
    r"|(?:zoom|enlarge|expand)(?: in)?$"
)


def read_off_screen(page: Findings, hint: i64) -> None:
    if page.display(hint) & HIDDEN or flags_of(_CONTROLS, page.tree.kind(hint)):
        return
    words = page.label_in(hint)
    if not words or "not-sr-only" in page.attribute(hint, b"class"):  # on a wide screen it shows
        return
    if not _hide_twin(page, hint, words) and not page.display(hint) & (BLOCK | CELL):
        _settle(page, hint, words)


def read_tooltip(page: Findings, tooltip: i64) -> None:
    if not any(page.attributes.seek(tooltip, name) for name in _OF_TRIGGERS):
        words = page.label_in(tooltip)
        if words and not page.display(tooltip) & CELL:
            _settle(page, tooltip, words)


def read_figure(page: Findings, figure: i64) -> None:
    """A button around a figure's picture may tell keyboards how to enlarge it."""
    tree = page.tree
    button = page.first_child(figure)
    if not button or not (
        tree.kind(button) == _BUTTON or page.attribute(button, b"role") == "button"
    ):
        return
    for part in page.children(button):
        nodes = range(part, min(tree.after(part), part + MOST_LABEL_NODES))
        has_picture = any(tree.kind(node) == _IMG for node in nodes)
        if not has_picture and _ZOOM_HINT.match(page.label_in(part)):
            page.flag(part, HIDDEN)


def read_edit_link(page: Findings, element: i64) -> None:
    """A wiki's `[edit]` beside a heading. Nothing but its links and buttons may have words."""
    tree = page.tree
    node, end = element, tree.after(element)
    if end - node > MOST_LABEL_NODES:
        return
    while node < end:
        if page.is_words(node) and _alphanumerics(page.leaf_text(node)):
            return
        node = tree.after(node) if flags_of(_CONTROLS, tree.kind(node)) else node + 1
    page.flag(element, HIDDEN)


def _hide_twin(page: Findings, hint: i64, words: str) -> bool:
    """`$24.99` for screen readers beside `$` `24` `99` for the eye: the first says it all."""
    spoken = _alphanumerics(words)
    has_number = _DIGIT.search(words) is not None
    for twin in (page.next_sibling(hint), page.previous_sibling(hint)):
        if not twin or page.display(twin) & (HIDDEN | CELL):
            continue
        is_muted = page.attribute(twin, b"aria-hidden") == "true"
        if _holds_control(page, twin):
            continue
        label = page.label_in(twin)
        drawn = _alphanumerics(label)
        is_twin = drawn == spoken and (is_muted or has_number)
        if is_muted and _DIGIT.search(drawn) and has_number:
            is_twin = is_twin or _has_words_of(words, label) or _is_same_price(words, label)
        if drawn and is_twin:
            page.flag(twin, HIDDEN)
            page.ties.append((twin, hint))
            page.flag(hint, _gaps(page, hint))
            return True
    return False


def _has_words_of(whole: str, part: str) -> bool:
    return set(_NOT_ALPHANUMERIC.split(part)) <= {"", *_NOT_ALPHANUMERIC.split(whole)}


def _is_same_price(spoken: str, drawn: str) -> bool:
    return _NOT_DIGITS.sub("", spoken) == _NOT_DIGITS.sub("", drawn) and not _LETTERS.search(drawn)


def _holds_control(page: Findings, element: i64) -> bool:
    tree = page.tree
    for node in range(element, min(tree.after(element), element + MOST_LABEL_NODES)):
        if flags_of(_CONTROLS, tree.kind(node)) or tree.kind(node) == _IMG:
            return True
    return False


def _alphanumerics(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text)


def _settle(page: Findings, hint: i64, words: str) -> None:
    if _intrudes(page, hint, words):
        page.flag(hint, HIDDEN)
    else:
        page.flag(hint, _gaps(page, hint))


def _gaps(page: Findings, hint: i64) -> i64:
    """A hint that stays is a word of its own, but punctuation stays close to the word before."""
    following = page.tree.after(hint)
    is_closed = following < page.tree.size and _start_of(page, following).startswith(_CLOSING)
    gap = i64(0) if page.label_in(hint).startswith(_CLOSING) else i64(GAP_BEFORE)
    return gap if is_closed else gap | GAP_AFTER


def _intrudes(page: Findings, hint: i64, words: str) -> bool:
    """Whether it stands in a sentence, or in a heading that has words of its own.

    In a link or a button it mostly completes the label, as in "Read more about tides".
    """
    tree = page.tree
    inner = hint
    for _step in range(i64(_MOST_ANCESTORS)):
        around = tree.parent(inner)
        is_control = flags_of(_CONTROLS, tree.kind(around)) != 0
        is_heading = heading_level(page.tag(around)) != 0
        if is_control or is_heading:
            if not _has_other_words(page, around, hint):
                return False
            if is_heading or _ASIDE.match(words):
                return True
        elif _PHRASE.search(_words_beside(page, inner)) and not _is_in_control(page, around):
            return True
        if not around or page.display(around) & (BLOCK | CELL):
            break
        inner = around
    return False


def _is_in_control(page: Findings, element: i64) -> bool:
    return flags_of(_CONTROLS, page.tree.kind(page.tree.parent(element))) != 0


def _words_beside(page: Findings, element: i64) -> str:
    """The nearby text of its parent on the same line, with a line break for each element."""
    tree = page.tree
    parent = tree.parent(element)
    texts: list[str] = []
    node, end = tree.after(element), min(tree.after(parent), tree.after(element) + MOST_LABEL_NODES)
    while node < end and not page.display(node) & (BLOCK | LINE_BREAK):
        texts.append(_start_of(page, node))
        node = tree.after(node)
    for node in range(element - 1, max(parent, element - MOST_LABEL_NODES), -1):
        if page.display(node) & (BLOCK | LINE_BREAK):
            break
        if tree.parent(node) == parent:
            texts.append(_start_of(page, node))
    return "\n".join(filter(None, texts))


def _start_of(page: Findings, node: i64) -> str:
    """The first words of a text that shows; nothing for any other node."""
    tree = page.tree
    if not page.is_words(node) or page.display(node) & HIDDEN:
        return ""
    start = skip_blanks(tree.source, tree.start(node))
    return unescaped(
        tree.source, start, min(tree.end(node), start + _MOST_BYTES_READ), False
    ).strip()


def _has_other_words(page: Findings, around: i64, hint: i64) -> bool:
    """Other hints don't count, or two in one button would hide each other."""
    tree = page.tree
    node, end = around + 1, min(tree.after(around), around + MOST_LABEL_NODES)
    while node < end:
        if _LETTERS.search(_start_of(page, node)):
            return True
        is_unseen = node == hint or page.display(node) & HIDDEN or _is_hint(page, node)
        node = tree.after(node) if is_unseen else node + 1
    return False


def _is_hint(page: Findings, node: i64) -> bool:
    return page.tree.is_element(node) and page.kinds(node) & OFF_SCREEN != 0
