"""A page as lines and tables, in the order of liteparse's blocks.

The blocks' own text is not used: it has Markdown's marks in it, and lacks lines that liteparse
takes for running heads. Here each piece of text ends up in exactly one line or table.
"""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Final, cast

from liteparse.types import LayoutBlock, ParsedPage, TextItem

from scrapy_htmlplain.documents.markup import text_markup
from scrapy_htmlplain.documents.pdf.columns import Box, find_gutters
from scrapy_htmlplain.documents.pdf.lines import Line, gap, make_line, rows_of
from scrapy_htmlplain.documents.pdf.tables import Table, holds, join_tables, read_table

_SCRIPT: Final = re.compile(r"([^\s*`\\>]{1,12})[*`]*<(su[pb])>([\d+\-\u2212, ]{1,12})</su[pb]>")


class Page:
    def __init__(self, source: ParsedPage, has_code: bool) -> None:
        self.source = source
        self._blocks = source.blocks or []
        self._tables: dict[int, Table] = {}
        #: Its text outside tables.
        self.items = [item for item in source.text_items if item.text.strip()]
        for number, block in enumerate(self._blocks):
            if block.kind == "table" and (table := read_table(block, self.items, has_code)):
                self._tables[number] = table
                self.leave_out(table.items)

    def leave_out(self, items: list[TextItem]) -> None:
        taken = set(map(id, items))
        self.items = [item for item in self.items if id(item) not in taken]

    def content(self) -> list[Line | Table]:
        links = [(a.rect, a.uri) for a in self.source.annotations or [] if a.rect and a.uri]
        owners = self._owners()
        boxes: dict[int, Box] = {id(item): item for item in self.items}
        for number, table in self._tables.items():
            owners[id(table)], boxes[id(table)] = number, table.box
        # Beside a gutter the column counts first, and the columns come where their first block is.
        starts, columns = dict(owners), dict.fromkeys(owners, 0)
        for gutter in find_gutters(self.items, [table.box for table in self._tables.values()]):
            beside = [key for key, box in boxes.items() if gutter.is_beside(box)]
            start = min(starts[key] for key in beside)
            for key in beside:
                starts[key] = start
                columns[key] += boxes[key].x > gutter.x

        def place(part: TextItem | Table) -> tuple[int, int, int, bool]:
            key = id(part)
            return starts[key], columns[key], owners[key], not isinstance(part, Table)

        content: list[Line | Table] = []
        parts: list[TextItem | Table] = [*self.items, *self._tables.values()]
        for (_, _, number, is_text), group in groupby(sorted(parts, key=place), place):
            if not is_text:
                content.append(self._tables[number])
                continue
            lines = [make_line(row, links) for row in rows_of(cast(Iterable[TextItem], group))]
            if number >= 0:
                _mark_scripts(self._blocks[number], lines)
            content += lines
        return join_tables(content)

    def _owners(self) -> dict[int, int]:
        """By an item's id, the number of its block."""
        all_items = self.source.text_items
        owners = {
            id(all_items[index]): number
            for number, block in enumerate(self._blocks)
            for index in block.text_item_indices
        }
        for number, block in enumerate(self._blocks):
            if block.kind == "table" and number not in self._tables:
                owners.update((id(item), number) for item in self.items if holds(block.bbox, item))
        for item in self.items:
            if id(item) not in owners:
                owners[id(item)] = self._nearest_block(item)
        # liteparse takes the page numbers in a table of contents for a column of their own.
        with_words = {owners[id(item)] for item in self.items if not item.text.strip().isdecimal()}
        for item in self.items:
            if owners[id(item)] not in with_words and (entry := self._left_neighbour(item)):
                owners[id(item)] = owners[id(entry)]
        return owners

    def _left_neighbour(self, number: TextItem) -> TextItem | None:
        """The words before a number on its line, unless words follow it too, as after a label."""
        middle = number.y + number.height / 2
        row = [
            item
            for item in self.items
            if item.y < middle < item.y + item.height and not item.text.strip().isdecimal()
        ]
        if any(0 < gap(number, item) < number.height for item in row):
            return None
        return max((item for item in row if item.x < number.x), key=lambda i: i.x, default=None)

    def _nearest_block(self, item: TextItem) -> int:
        """The block that holds a stray piece, or else the nearest one above it; -1 for none."""
        best = (False, False, 0.0, -1)
        for number, block in enumerate(self._blocks):
            box = block.bbox
            if box and box.y <= item.y + item.height and block.kind not in ("figure", "rule"):
                is_in_column = box.x < item.x + item.width and item.x < box.x + box.width
                best = max(best, (holds(box, item), is_in_column, box.y, number))
        return best[-1]


def _mark_scripts(block: LayoutBlock, lines: list[Line]) -> None:
    """Only a block's text shows raised and lowered numbers. Without them 10⁶ would read 106."""
    if not block.text or "<su" not in block.text:
        return
    for before, tag, script in _SCRIPT.findall(block.text):
        start = text_markup(before)
        for line in lines:
            if start + script in line.markup:
                marked = f"{start}<{tag}>{script}</{tag}>"
                line.markup = line.markup.replace(start + script, marked, 1)
                break
