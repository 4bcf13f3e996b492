"""Finds blocks of code that are no `pre`, and the lines of any block where each is an element."""

import re
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ...parser.conventions import CODE, CODE_LINES, CODE_TOOLTIP, EDITOR_PART, LINE
from ...parser.scanning import NEWLINE, RETURN, byte_at, find_byte_before, is_digit, skip_blanks
from ...parser.tags import BLANK, LITERAL, flags_of, tag_id, tag_table
from ...parser.tree import HAS_ATTRIBUTES, STYLED
from ..display import (
    BLOCK,
    CELL,
    CODE_BLOCK,
    CONTROL,
    HIDDEN,
    LINE_BREAK,
    ROW,
    WHITE_SPACE,
    WRAPPER,
)
from ..inline_style import COLLAPSE, PRESERVE
from .code_furniture import hide_toolbar, is_copy_button
from .findings import Findings
from .gutters import count_lines, counts_up, is_named_line_number, may_be_line_number, numbers_in

_CODE: Final = tag_id("code")
_WIDGET: Final = 1
_NOT_IN_CODE: Final = 2
_TAGS: Final = tag_table(
    {_WIDGET: "button input select", _NOT_IN_CODE: "h1 h2 h3 h4 h5 h6 img p pre"}
)
_EDGES: Final[i64] = BLOCK | CELL | ROW | WRAPPER | CODE_BLOCK | WHITE_SPACE
_BLOCK_STYLE: Final = re.compile(r"display: *(?:block|grid|flex)")
_BLOCK_CLASS: Final = re.compile(r"(?<!\S)(?:block|d-block|whitespace-pre\S*)(?!\S)")
_MONOSPACE: Final = re.compile(r"(?i)font(?:-family)?:[^:]*(?:mono|consolas|courier|menlo|monaco)")
_FILLERS: Final = ("\u200b", "\ufeff", "\xa0", " ")  # they keep an empty line from collapsing
_LONGEST_FILLER: Final[i64] = len("&ZeroWidthSpace;")
_DEEPEST_NUMBER: Final = 5  # in its element
_MOST_NODES_TO_TELL: Final = 200  # keeps nested candidates linear


def is_code_block(page: Findings, element: i64, kinds: i64) -> bool:
    """Whether an element other than `pre` is a block of code, by its classes or its style."""
    if page.tree.kind(element) == _CODE:
        is_code = _stands_as_block(page, element)
    elif not page.display(element) & BLOCK:
        return False
    elif kinds & CODE_LINES and _starts_with_line(page, element):
        return True
    elif page.display(element) & WHITE_SPACE > COLLAPSE:
        style = page.attribute(element, b"style")
        is_code = kinds & (CODE | CODE_LINES) != 0 or _MONOSPACE.search(style) is not None
    else:
        is_code = kinds & CODE != 0 and (_has_br(page, element) or _has_newline(page, element))
    return is_code and not _holds_other_content(page, element)


def _stands_as_block(page: Findings, code: i64) -> bool:
    tree = page.tree
    if tree.marks(code) & STYLED and _BLOCK_STYLE.search(page.attribute(code, b"style")):
        return True
    has_br = _has_br(page, code)
    if not (has_br or _has_newline(page, code) or _has_two_lines(page, code)):
        return False
    names = page.attribute(code, b"class")
    if page.display(code) & WHITE_SPACE > COLLAPSE or _BLOCK_CLASS.search(names):
        return True
    if not (page.is_alone(code) and page.display(tree.parent(code)) & BLOCK):
        return False
    # Only in a paragraph might the newline be where the page's source was wrapped.
    return (
        has_br or tree.name(tree.parent(code)) in ("div", "figure") or page.kinds(code) & CODE != 0
    )


def _has_two_lines(page: Findings, code: i64) -> bool:
    first = page.first_child(code)
    return first != 0 and page.kinds(first) & LINE != 0 and page.next_sibling(first) != 0


def _early_end(page: Findings, element: i64) -> i64:
    return min(page.tree.after(element), element + _MOST_NODES_TO_TELL)


def _starts_with_line(page: Findings, element: i64) -> bool:
    """Whether its first text, not counting a gutter, is in a line's element."""
    tree = page.tree
    line_end: i64 = 0
    node, end = element + 1, _early_end(page, element)
    while node < end:
        kinds = page.kinds(node)
        if kinds & LINE:
            line_end = max(line_end, tree.after(node))
        elif tree.name(node) == "pre" and node >= line_end:
            return False
        elif page.is_words(node) and (node < line_end or not _starts_with_digit(page, node)):
            return node < line_end
        node = tree.after(node) if kinds & EDITOR_PART or page.display(node) & HIDDEN else node + 1
    return False


def _holds_other_content(page: Findings, element: i64) -> bool:
    for node in range(element + 1, _early_end(page, element)):
        if flags_of(_TAGS, page.tree.kind(node)) & _NOT_IN_CODE:
            return True
    return False


def _has_br(page: Findings, element: i64) -> bool:
    for node in range(element + 2, _early_end(page, element) - 1):
        if page.display(node) & LINE_BREAK:
            return True
    return False


def _has_newline(page: Findings, element: i64) -> bool:
    tree = page.tree
    for node in range(element + 1, _early_end(page, element)):
        if tree.kind(node) <= LITERAL:
            end = tree.end(node)
            if find_byte_before(tree.source, NEWLINE, tree.start(node), end) < end:
                is_large = _early_end(page, element) < tree.after(element)
                return is_large or "\n" in page.text_in(element).strip()
    return False


def _starts_with_digit(page: Findings, text: i64) -> bool:
    source = page.tree.source
    return is_digit(byte_at(source, skip_blanks(source, page.tree.start(text))))


def read_code_block(page: Findings, block: i64) -> None:
    is_pre = page.display(block) & CODE_BLOCK != 0
    only_lines = not is_pre and _starts_with_line(page, block)
    end = page.tree.after(block)
    before: vec[i32] = page.displays[block:end]
    reader = _LineReader(page, block, only_lines, True)
    has_lines = reader.read()
    if has_lines:
        _drop_edges(page, block)
    if reader.guessed_numbers and not _count_its_lines(page, block, reader.guessed_numbers):
        for node in range(block, end):
            page.displays[node] = before[node - block]
        has_lines = _LineReader(page, block, only_lines, False).read()
        if has_lines:
            _drop_edges(page, block)
    if not is_pre:
        mode = page.display(block) & WHITE_SPACE
        if has_lines or not mode:
            mode = PRESERVE if has_lines or not _has_br(page, block) else i64(COLLAPSE)
        page.set_display(block, page.display(block) & ~_EDGES | BLOCK | CODE_BLOCK | mode)


def _drop_edges(page: Findings, block: i64) -> None:
    """Where each line is an element, their breaks are all that the block needs."""
    for node in range(block + 1, page.tree.after(block)):
        page.set_display(node, page.display(node) & ~_EDGES)


def _count_its_lines(page: Findings, block: i64, numbers: list[int]) -> bool:
    fewest = count_lines(page, block)[0]
    is_count = counts_up(numbers, 1) and (len(numbers) > 1 or numbers[0] == 1)
    return is_count and 0 < fewest <= len(numbers)


@final
class _LineReader:
    """Sees to it that one break follows each line's element, whether or not the page has it."""

    def __init__(self, page: Findings, block: i64, only_lines: bool, may_guess: bool) -> None:
        self.page: Final = page
        self.block: Final = block
        self.only_lines: Final = only_lines
        self.may_guess: Final = may_guess
        self.guessed_numbers: Final[list[int]] = []  # hidden, though no class names them as such
        self.line: i64 = 0  # the last line's element
        self.line_end: i64 = 0
        self.needs_break = False
        self.at_line_start = True
        self.code_end: i64 = 0  # of the last `code`

    def read(self) -> bool:
        """Returns whether there are such lines."""
        page, tree = self.page, self.page.tree
        node = self.block + 1
        while node < tree.after(self.block):
            if not page.display(node) & HIDDEN:
                if tree.kind(node) <= LITERAL:
                    self.text(node)
                else:
                    self.element(node)
            node = tree.after(node) if page.display(node) & HIDDEN else node + 1
        return self.line_end != 0

    def element(self, node: i64) -> None:
        page, tree = self.page, self.page.tree
        kinds = page.kinds(node)
        if kinds & (EDITOR_PART | CODE_TOOLTIP):
            page.set_display(node, HIDDEN)
        elif flags_of(_TAGS, tree.kind(node)) & _WIDGET and not self.is_token(node):
            hide_toolbar(page, node, self.block if node >= self.line_end else node)
        elif page.display(node) & CELL and self.hide_numbers(node):
            return
        elif page.display(node) & LINE_BREAK:
            if node < self.line_end and not self.needs_break and self.at_line_start:
                page.set_display(node, HIDDEN)
            self.needs_break, self.at_line_start = False, True
        elif node >= self.line_end and (kinds & LINE or self.is_line(node)):
            self.end_line(node)
            self.line, self.line_end = node, tree.after(node)
            self.needs_break = self.at_line_start = True
        elif page.display(node) & (BLOCK | CONTROL):
            self.at_line_start = self.at_line_start or page.display(node) & BLOCK != 0
            page.set_display(node, page.display(node) & ~CONTROL)
        if tree.kind(node) == _CODE:
            self.code_end = tree.after(node)

    def is_token(self, button: i64) -> bool:
        """Whether a button is a word of the code, such as one that opens its documentation."""
        in_code = button < max(self.code_end, self.line_end)
        in_line = not (self.code_end or self.at_line_start)
        return (in_code or in_line) and not is_copy_button(self.page, button)

    def hide_line_number(self, text: i64, around: i64) -> bool:
        """Hide the number that the line or block `around` starts with, if it is set apart."""
        element = self.page.tree.parent(text)
        while element > around and text - element <= _DEEPEST_NUMBER:
            if self.hide_numbers(element):
                return True
            element = self.page.tree.parent(element)
        return False

    def hide_numbers(self, element: i64) -> bool:
        page = self.page
        is_named = is_named_line_number(page, element)
        if not (is_named or (self.may_guess and may_be_line_number(page, element))):
            return False
        numbers = numbers_in(page, element)
        if not numbers or (len(numbers) > 1 and numbers != sorted(set(numbers))):
            return False
        if not is_named:
            self.guessed_numbers.extend(numbers)
        for node in range(element, page.tree.after(element)):
            page.set_display(node, HIDDEN)
        return True

    def is_line(self, element: i64) -> bool:
        """The signs of a line that are too slow to look for on every token."""
        page, tree = self.page, self.page.tree
        if tree.kind(element) == _CODE:
            names = page.attribute(element, b"class") if element == self.code_end else "token"
            is_next_line = not names or "language-" in names
            self.needs_break = self.needs_break or (is_next_line and not self.at_line_start)
            return is_next_line
        if not (self.at_line_start or self.line_end) or not tree.marks(element) & HAS_ATTRIBUTES:
            return False
        if page.display(element) & (ROW | CELL) or tree.after(element) == element + 1:
            return False
        if tree.marks(element) & STYLED and not page.display(element) & BLOCK:
            return _BLOCK_STYLE.search(page.attribute(element, b"style")) is not None
        return page.attributes.seek(element, b"data-line")

    def end_line(self, before: i64) -> None:
        if self.needs_break:
            self.page.flag(before, LINE_BREAK)
        self.needs_break = False

    def text(self, node: i64) -> None:
        page, tree = self.page, self.page.tree
        source, start, end = tree.source, tree.start(node), tree.end(node)
        between_lines = node >= self.line_end
        starts_line = self.at_line_start or (between_lines and self.line_end != 0)
        may_be_number = starts_line and _starts_with_digit(page, node)
        if may_be_number and self.hide_line_number(
            node, self.block if between_lines else self.line
        ):
            return
        if self.is_filler(node) or (between_lines and self.is_indentation(node)):
            page.set_display(node, HIDDEN)
            return
        if between_lines and self.needs_break:
            words = min(skip_blanks(source, start), end)
            self.needs_break = find_byte_before(source, NEWLINE, start, words) == words
            self.end_line(node)
        self.at_line_start = source[end - 1] == NEWLINE or source[end - 1] == RETURN
        self.needs_break = not (between_lines or self.at_line_start)

    def is_filler(self, text: i64) -> bool:
        tree = self.page.tree
        is_whole_line = self.at_line_start and text + 1 == self.line_end
        is_short = tree.end(text) - tree.start(text) <= _LONGEST_FILLER
        return is_whole_line and is_short and self.page.leaf_text(text) in _FILLERS

    def is_indentation(self, text: i64) -> bool:
        """White space that lays out the page's source, between the elements of lines or rows."""
        page, tree = self.page, self.page.tree
        if tree.kind(text) != BLANK:
            return False
        return self.only_lines or page.display(tree.parent(text)) & ROW != 0
