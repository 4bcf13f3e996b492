"""The text of one element on one line, for links, headings and bylines."""

from typing import Final, final

from mypy_extensions import i64

from ..parser.references import decode
from ..parser.tags import BLANK, FIRST_TAG, LITERAL
from ..parser.tree import Tree
from ..render.layout import BLOCK, CELL, CONTROL, HIDDEN, LINE_BREAK, Layout
from ..render.lines import START_OF_LINE, LineWriter
from ..render.rules import BROWSER
from ..selection.permalinks import is_permalink

_BREAKS: Final = BLOCK | CELL | LINE_BREAK


@final
class ElementText:
    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.layout: Final = Layout(tree, BROWSER.stylesheet)
        self._lines: Final = LineWriter(BROWSER.stylesheet)

    def of(self, element: i64) -> str:
        return self.between(element + 1, self.tree.after(element))

    def between(self, node: i64, end: i64) -> str:
        """The words that a span of nodes shows, even if an element around it is hidden."""
        tree, layout, lines = self.tree, self.layout, self._lines
        lines.out.truncate(0)
        lines.state = START_OF_LINE
        current = tree.parent(node) if node < end else 0
        while node < end:
            while tree.after(current) <= node:
                display = layout.display(current)
                if display & _BREAKS or (display & CONTROL and layout.touches_control(current)):
                    lines.space()
                current = tree.parent(current)
            kind = tree.kind(node)
            if kind >= FIRST_TAG:
                display = layout.display(node)
                if display & HIDDEN or (display & CONTROL and is_permalink(layout, node)):
                    node = tree.after(node)
                    continue
                if display & _BREAKS:
                    lines.space()
                current = node
            elif kind == BLANK:
                lines.space()
            elif kind <= LITERAL and layout.shows_text(node):
                lines.write(tree.source, tree.start(node), tree.end(node), kind != LITERAL)
            node += 1
        text = decode(lines.out.getvalue()).strip()
        return " ".join(text.split()) if "  " in text else text


def tidy(text: str) -> str:
    """A declared value as it would be shown: on one line, without control characters."""
    if not text.isprintable():
        lines = LineWriter(BROWSER.stylesheet)
        utf8 = text.encode("utf-8", "replace")
        lines.write(utf8, 0, len(utf8), False)
        text = decode(lines.out.getvalue())
    return " ".join(text.split())
