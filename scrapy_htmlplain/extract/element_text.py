"""The text of one element on one line, for links, headings and bylines."""

from typing import Final, final

from mypy_extensions import i64

from ..parser.references import decode
from ..parser.tree import Tree
from ..render.display import HIDDEN
from ..render.layout import Layout
from ..render.lines import START_OF_LINE, LineWriter
from ..render.rules import BROWSER
from ..render.text import TextWalk
from ..selection.permalinks import is_permalink


@final
class ElementText:
    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.layout: Final = Layout(tree, BROWSER.stylesheet)
        self._walk: Final = TextWalk(self.layout)

    def of(self, element: i64) -> str:
        return self.between(element + 1, self.tree.after(element))

    def between(self, start: i64, end: i64) -> str:
        """The words that a span of nodes shows, even if an element around it is hidden."""
        for node in range(start, end):
            if is_permalink(self.layout, node):
                self.layout.flag(node, HIDDEN)
        lines = self._walk.lines
        lines.out.truncate(0)
        lines.state = START_OF_LINE
        self._walk.visit(start, end)
        text = decode(lines.out.getvalue()).strip()
        return " ".join(text.split()) if "\n" in text or "\t" in text or "  " in text else text


def tidy(text: str) -> str:
    """A declared value as it would be shown: on one line, without control characters."""
    if not text.isprintable():
        lines = LineWriter(BROWSER.stylesheet)
        utf8 = text.encode("utf-8", "replace")
        lines.write(utf8, 0, len(utf8), False)
        text = decode(lines.out.getvalue())
    return " ".join(text.split())
