"""The value of a Microdata property: https://html.spec.whatwg.org/multipage/microdata.html#values"""

from typing import Final, final

from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.references import decode
from ...parser.tags import BLANK, LITERAL, TEXT, flags_of, tag_table
from ...parser.tree import Tree
from ...parser.urls import UrlResolver
from ...render.display import BLOCK, CELL, LINE_BREAK
from ...render.lines import START_OF_LINE, LineWriter
from ...render.rules import BROWSER

# The attribute that holds each element's value, as an index into `_ATTRIBUTES`.
_LAST_URL: Final = 3
_TIME: Final = 5
_ATTRIBUTES: Final = [b"", b"href", b"src", b"data", b"value", b"datetime", b"content"]
_SOURCES: Final = tag_table(
    {
        1: "a area link",
        2: "audio embed iframe img source track video",
        3: "object",
        4: "data meter",
        _TIME: "time",
        6: "meta",
    }
)
_CODE: Final = tag_table({1: "script style template"})


@final
class PropertyValues:
    def __init__(self, tree: Tree, resolver: UrlResolver) -> None:
        self._tree: Final = tree
        self._attributes: Final = Attributes(tree)
        self._resolver: Final = resolver
        self._displays: Final = BROWSER.stylesheet.by_tag(tree.names)
        self._lines: Final = LineWriter(BROWSER.stylesheet)

    def of(self, element: i64) -> str:
        """Beyond the standard, `content` counts on any element, as in schema.org's examples."""
        attributes = self._attributes
        source = flags_of(_SOURCES, self._tree.kind(element))
        if source and attributes.seek(element, _ATTRIBUTES[source]):
            value = attributes.value()
            return value if source > _LAST_URL else self._resolver.resolve(value) or value.strip()
        content = attributes.get(element, b"content") or ""
        return content if content or source not in (0, _TIME) else self._text(element)

    def _text(self, element: i64) -> str:
        """All of its text, with a line for each block. Pages often hide what is for machines."""
        tree, lines = self._tree, self._lines
        lines.out.truncate(0)
        lines.state = START_OF_LINE
        block_ends: list[i64] = []
        node = element + 1
        while node < tree.after(element):
            while block_ends and block_ends[-1] <= node:
                block_ends.pop()
                lines.block_edge()
            kind = tree.kind(node)
            display = self._displays[kind]
            if kind in (TEXT, LITERAL):
                lines.write(tree.source, tree.start(node), tree.end(node), kind == TEXT)
            elif display & (BLOCK | LINE_BREAK):
                lines.block_edge()
                block_ends.append(tree.after(node))
            elif kind == BLANK or display & CELL:
                lines.space()
            node = tree.after(node) if flags_of(_CODE, kind) else node + 1
        return decode(lines.out.getvalue()).strip()
