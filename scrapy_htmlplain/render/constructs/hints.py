"""Words that help to operate a page and are out of sight: hints for screen readers, and tooltips.

They are left out only where they would run into other words. Where they are the only text of a
link, a button, a cell or a line, they stay.
"""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.content_model import heading_level
from ...parser.conventions import OFF_SCREEN
from ...parser.references import name_end
from ...parser.scanning import AMPERSAND, contains, is_digit, is_letter, skip_blanks, within
from ...parser.tags import flags_of, tag_id, tag_table
from ..display import BLOCK, CELL, GAP_AFTER, GAP_BEFORE, HIDDEN, LINE_BREAK
from .findings import MOST_LABEL_NODES, Findings

_BUTTON: Final = tag_id("button")
_IMG: Final = tag_id("img")
_CONTROLS: Final = tag_table({1: "a button label summary"})
_MOST_ANCESTORS: Final = 6
_MOST_BYTES_READ: Final = 200  # of a text beside a hint
_WORD: Final = re.compile(r"[^\W_]+")
_WORDS_OF_A_SENTENCE: Final = 2
_ASIDE: Final = re.compile(r"(?i)\(.*\)$|.*\b(?:new (?:tab|window)|external (?:link|site))")
_CLOSING: Final = b".,;:!?)"
_LETTERS: Final = re.compile(r"[^\W\d_]{2}")
_NOT_DIGITS: Final = re.compile(r"\D+")
# With one of these, the element is the word that has a tooltip, whatever its role says.
_OF_TRIGGERS: Final = (b"title", b"tabindex", b"aria-label", b"aria-describedby", b"data-tooltip")
_ZOOM_HINT: Final = re.compile(
    r"(?i)(?:press|click|tap|zoom|enlarge|expand|view|open)\b.*\b(?:full|zoom|enlarge|image|photo)"
    r"|(?:zoom|enlarge|expand)(?: in)?$"
)


def read_off_screen(page: Findings, hint: i64) -> None:
    if page.display(hint) & HIDDEN or flags_of(_CONTROLS, page.tree.kind(hint)):
        return
    if not _first_text(page, hint):
        return
    attributes = page.attributes
    if attributes.seek(hint, b"class") and contains(
        attributes.source, attributes.value_start, attributes.value_end, b"not-sr"
    ):
        return  # with `not-sr-only`, it shows on a wide screen
    if not _hide_twin(page, hint) and not page.display(hint) & (BLOCK | CELL):
        _settle(page, hint)


def read_tooltip(page: Findings, tooltip: i64) -> None:
    if not _first_text(page, tooltip) or page.display(tooltip) & CELL:
        return
    if not any(page.attributes.seek(tooltip, name) for name in _OF_TRIGGERS):
        _settle(page, tooltip)


def _first_text(page: Findings, element: i64) -> i64:
    """The first text that shows in a small element, or 0."""
    tree = page.tree
    node, end = element, tree.after(element)
    while node < end and end - element <= MOST_LABEL_NODES:
        if page.display(node) & HIDDEN:
            node = tree.after(node)
        elif page.is_words(node):
            return node
        else:
            node += 1
    return 0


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
        if page.is_words(node) and _WORD.search(page.leaf_text(node)):
            return
        node = tree.after(node) if flags_of(_CONTROLS, tree.kind(node)) else node + 1
    page.flag(element, HIDDEN)


def _hide_twin(page: Findings, hint: i64) -> bool:
    """`$24.99` for screen readers beside `$` `24` `99` for the eye: the first says it all."""
    twin = page.next_sibling(hint)
    if not _is_twin(page, twin, hint):
        twin = page.previous_sibling(hint)
        if not _is_twin(page, twin, hint):
            return False
    page.flag(twin, HIDDEN)
    page.ties.append((twin, hint))
    page.flag(hint, _gaps(page, hint))
    return True


def _is_twin(page: Findings, twin: i64, hint: i64) -> bool:
    if not twin or page.display(twin) & CELL or not _first_text(page, twin):
        return False
    is_muted = page.attribute(twin, b"aria-hidden") == "true"
    has_numbers = _has_digit(page, hint) and _has_digit(page, twin)
    if not (is_muted or has_numbers) or _holds_control(page, twin):
        return False
    spoken, drawn = page.label_in(hint), page.label_in(twin)
    spoken_words, drawn_words = _WORD.findall(spoken), _WORD.findall(drawn)
    if "".join(spoken_words) == "".join(drawn_words):
        return len(drawn_words) > 0
    if not (is_muted and has_numbers and drawn):
        return False
    return set(drawn_words) <= set(spoken_words) or _is_same_price(spoken, drawn)


def _has_digit(page: Findings, element: i64) -> bool:
    tree = page.tree
    for node in range(element, tree.after(element)):
        if page.is_words(node):
            start = skip_blanks(tree.source, tree.start(node))
            for at in range(start, min(tree.end(node), start + _MOST_BYTES_READ)):
                if is_digit(tree.source[at]):
                    return True
    return False


def _is_same_price(spoken: str, drawn: str) -> bool:
    return _NOT_DIGITS.sub("", spoken) == _NOT_DIGITS.sub("", drawn) and not _LETTERS.search(drawn)


def _holds_control(page: Findings, element: i64) -> bool:
    tree = page.tree
    for node in range(element, min(tree.after(element), element + MOST_LABEL_NODES)):
        if flags_of(_CONTROLS, tree.kind(node)) or tree.kind(node) == _IMG:
            return True
    return False


def _settle(page: Findings, hint: i64) -> None:
    page.flag(hint, i64(HIDDEN) if _intrudes(page, hint) else _gaps(page, hint))


def _gaps(page: Findings, hint: i64) -> i64:
    """A hint that stays is a word of its own, but punctuation stays close to the word before."""
    gaps = i64(0) if _closes(page, _first_text(page, hint)) else i64(GAP_BEFORE)
    return gaps if _closes(page, page.tree.after(hint)) else gaps | GAP_AFTER


def _closes(page: Findings, node: i64) -> bool:
    tree = page.tree
    return node < tree.size and page.is_words(node) and tree.source[tree.start(node)] in _CLOSING


def _intrudes(page: Findings, hint: i64) -> bool:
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
            if is_heading or _ASIDE.match(page.label_in(hint)):
                return True
        elif _words_beside(page, inner) >= _WORDS_OF_A_SENTENCE and not _is_in_control(
            page, around
        ):
            return True
        if not around or page.display(around) & (BLOCK | CELL):
            break
        inner = around
    return False


def _is_in_control(page: Findings, element: i64) -> bool:
    return flags_of(_CONTROLS, page.tree.kind(page.tree.parent(element))) != 0


def _words_beside(page: Findings, element: i64) -> i64:
    """About how many words its parent has of its own, nearby and on the same line."""
    tree = page.tree
    parent = tree.parent(element)
    words: i64 = 0
    node, end = tree.after(element), min(tree.after(parent), tree.after(element) + MOST_LABEL_NODES)
    while node < end and not page.display(node) & (BLOCK | LINE_BREAK):
        words += _count_words(page, node)
        node = tree.after(node)
    for node in range(element - 1, max(parent, element - MOST_LABEL_NODES), -1):
        if page.display(node) & (BLOCK | LINE_BREAK):
            break
        if tree.parent(node) == parent:
            words += _count_words(page, node)
    return words


def _count_words(page: Findings, node: i64) -> i64:
    """Those of a text that shows, up to a sentence's. Two Chinese characters make one."""
    tree = page.tree
    if not page.is_words(node) or page.display(node) & HIDDEN:
        return 0
    source = tree.source
    at = skip_blanks(source, tree.start(node))
    end = min(tree.end(node), at + _MOST_BYTES_READ)
    words = letters = i64(0)
    while at < end and words < _WORDS_OF_A_SENTENCE:
        byte: i64 = source[at]
        is_unspaced = within(byte, 0xE3, 0xE9)
        if is_letter(byte) or (within(byte, 0xC3, 0xED) and byte != 0xE2):  # which leads signs
            letters += 1
            if letters == 2:
                words, letters = words + 1, i64(0) if is_unspaced else letters
        elif byte < 0x80:
            letters = 0
        at = name_end(source, at + 1, end) if byte == AMPERSAND else at + 1
    return words


def _has_other_words(page: Findings, around: i64, hint: i64) -> bool:
    """Other hints don't count, or two in one button would hide each other."""
    tree = page.tree
    node, end = around + 1, min(tree.after(around), around + MOST_LABEL_NODES)
    while node < end:
        if _count_words(page, node):
            return True
        is_unseen = node == hint or page.display(node) & HIDDEN or _is_hint(page, node)
        node = tree.after(node) if is_unseen else node + 1
    return False


def _is_hint(page: Findings, node: i64) -> bool:
    return page.tree.is_element(node) and page.kinds(node) & OFF_SCREEN != 0
