"""Formulas that stand in a page's text between delimiters, left for a script to typeset."""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.conventions import MATH, NO_TEX
from ...parser.tags import COMMENT, flags_of, tag_id, tag_table
from ..display import CODE_BLOCK, HIDDEN, REPLACED, SIGNATURE
from .findings import WORDS, Findings, Piece
from .tex import DELIMITED, delimited_formula, is_formula

_BR: Final = tag_id("br")
_SCRIPT: Final = tag_id("script")
_VERBATIM: Final = tag_table({1: "code kbd listing math plaintext pre samp textarea tt xmp"})
_MOST_ANCESTORS: Final = 24  # to look through for code
_SCRIPT_TAG: Final = re.compile(rb"<(?i:script)")
_TYPESETTER: Final = re.compile(rb"(?i:mathjax|katex|temml)|renderMathIn")
_MOST_SCRIPT_BYTES: Final = 400  # a tag or a configuration names its typesetter at once


@final
class DelimiterReader:
    def __init__(self, page: Findings) -> None:
        self._page: Final = page
        self._loads_typesetter: bool | None = None
        self._kinds: Final[dict[int, int]] = {}  # by element
        self._read_until: i64 = 0

    def read(self, signed: i64) -> None:
        """Read the run of text around a node. It goes on over `br`s, as it does for MathJax."""
        page, tree = self._page, self._page.tree
        if signed < self._read_until:
            return
        parent = tree.parent(signed)
        first, end = signed, signed + 1
        while tree.parent(first - 1) == parent and self._is_in_run(first - 1):
            first -= 1
        while end < tree.after(parent) and self._is_in_run(end):
            end += 1
        self._read_until = end
        is_lone_sign = end - first == 1 and tree.end(first) - tree.start(first) < len("$x$")
        if is_lone_sign or self._is_verbatim(parent):
            return
        texts = [self._text(node) for node in range(first, end)]
        text = "".join(texts)
        formulas: list[tuple[int, int, Piece]] = []
        found = DELIMITED.search(text)
        while found is not None:
            piece = None
            if is_formula(found, False) or (is_formula(found, True) and self._is_expected(first)):
                piece = delimited_formula(found, False)
            if piece is not None:
                formulas.append((found.start(), found.end(), piece))
            # In `$5 for ($x$)`, what seemed to close a formula opens one.
            is_price = piece is None and found.lastgroup == "single"
            found = DELIMITED.search(text, found.end() - int(is_price))
        if formulas and not self._is_ignored(parent):
            _replace_nodes(page, first, texts, formulas)

    def _is_in_run(self, node: i64) -> bool:
        kind = self._page.tree.kind(node)
        return kind <= COMMENT or kind == _BR

    def _text(self, node: i64) -> str:
        kind = self._page.tree.kind(node)
        return "\n" if kind == _BR else "" if kind == COMMENT else self._page.leaf_text(node)

    def _is_verbatim(self, node: i64) -> bool:
        page = self._page
        for _ in range(_MOST_ANCESTORS):
            if page.display(node) & (HIDDEN | REPLACED | CODE_BLOCK | SIGNATURE):
                return True
            if flags_of(_VERBATIM, page.tree.kind(node)):
                return True
            node = page.tree.parent(node)
        return False

    def _is_ignored(self, node: i64) -> bool:
        """MyST has MathJax ignore a whole page but for its formulas, so the nearer class counts."""
        for _ in range(_MOST_ANCESTORS):
            kinds = self._kinds_of(node)
            if kinds & (MATH | NO_TEX):
                return not kinds & MATH
            node = self._page.tree.parent(node)
        return False

    def _kinds_of(self, element: i64) -> i64:
        if element not in self._kinds:
            self._kinds[element] = self._page.kinds(element)
        return self._kinds[element]

    def _is_expected(self, text: i64) -> bool:
        tree = self._page.tree
        if self._loads_typesetter is None:
            # A selection has lost the page's scripts, but still has its source.
            starts = [found.start() for found in _SCRIPT_TAG.finditer(tree.source)]
            starts += [tree.start(node) for node in range(tree.size) if tree.kind(node) == _SCRIPT]
            self._loads_typesetter = any(
                _TYPESETTER.search(tree.source, at, at + _MOST_SCRIPT_BYTES) for at in starts
            )
        return self._loads_typesetter or self._kinds_of(tree.parent(text)) & MATH != 0


def _replace_nodes(
    page: Findings, first: i64, texts: list[str], formulas: list[tuple[int, int, Piece]]
) -> None:
    """A formula goes to the node in which it starts. The later ones keep the rest of their text."""
    formulas.reverse()
    start = covered_until = 0
    owner = node = first
    for text in texts:
        end = start + len(text)
        if start < covered_until or (formulas and formulas[-1][0] < end):
            if start < covered_until:
                page.ties.append((owner, node))
            pieces: list[Piece] = []
            while formulas and formulas[-1][0] < end:
                opening, closing, piece = formulas.pop()
                pieces += [
                    Piece(WORDS, text[max(covered_until - start, 0) : opening - start]),
                    piece,
                ]
                owner, covered_until = node, closing
            page.replace(node, [*pieces, Piece(WORDS, text[max(covered_until - start, 0) :])])
        start = end
        node += 1
