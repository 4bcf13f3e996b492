"""A page as lines and tables, in reading order.

The text of liteparse's blocks is not used: it has Markdown's marks in it, and lacks lines that
liteparse takes for running heads. Here each piece of text ends up in exactly one line or table.
"""

import re
from collections import defaultdict
from typing import Final

from scrapy_htmlplain.documents.markup import text_markup
from scrapy_htmlplain.documents.pdf.columns import find_gutters
from scrapy_htmlplain.documents.pdf.lines import Line, gap, make_line, rows_of
from scrapy_htmlplain.documents.pdf.source import Box, Piece, SourcePage
from scrapy_htmlplain.documents.pdf.tables import Table, inside, join_tables, read_table

_SCRIPT: Final = re.compile(r"([^\s*`\\>]{1,12})[*`]*<(su[pb])>([\d+\-\u2212, ]{1,12})</su[pb]>")


class PdfPage:
    def __init__(self, source: SourcePage, has_code: bool) -> None:
        self.source = source
        self.pieces = source.pieces  # those outside tables and margins
        self._tables: dict[int, Table] = {}  # by the number of their group
        for number, group in enumerate(source.groups):
            if group.rows and (table := read_table(group, self.pieces, has_code)):
                self._tables[number] = table
                self.leave_out(table.pieces)

    def leave_out(self, pieces: list[Piece]) -> None:
        taken = set(pieces)
        self.pieces = [piece for piece in self.pieces if piece not in taken]

    def content(self) -> list[Line | Table]:
        runs: dict[tuple[int, int, int], list[Box]] = defaultdict(list)
        for box, place in self._places().items():
            runs[place].append(box)
        content: list[Line | Table] = []
        for (_, _, number), boxes in sorted(runs.items()):
            pieces = [box for box in boxes if isinstance(box, Piece)]
            if len(pieces) < len(boxes):
                content.append(self._tables[number])
            lines = [make_line(row, self.source.links) for row in rows_of(pieces)]
            if number >= 0:
                _mark_scripts(self.source.groups[number].marked_text, lines)
            content += lines
        return join_tables(content)

    def _places(self) -> dict[Box, tuple[int, int, int]]:
        """For each piece and table: where its set of columns starts, its column, its group."""
        owners = self._owners()
        places: dict[Box, tuple[int, int, int]] = {
            piece: (owners[piece], 0, owners[piece]) for piece in self.pieces
        }
        places.update((table.box, (number, 0, number)) for number, table in self._tables.items())
        for gutter in find_gutters(self.pieces, [table.box for table in self._tables.values()]):
            beside = [box for box in places if gutter.is_beside(box)]
            start = min(places[box][0] for box in beside)
            for box in beside:
                _, column, number = places[box]
                places[box] = start, column + (box.x > gutter.x), number
        return places

    def _owners(self) -> dict[Piece, int]:
        """The number of each piece's group."""
        groups = self.source.groups
        owners = {piece: number for number, group in enumerate(groups) for piece in group.pieces}
        for number, group in enumerate(groups):
            if group.rows and number not in self._tables:
                owners.update((piece, number) for piece in inside(group.box, self.pieces))
        for piece in self.pieces:
            if piece not in owners:
                owners[piece] = self._nearest_group(piece)
        # liteparse takes the page numbers in a table of contents for a column of their own.
        with_words = {owners[piece] for piece in self.pieces if not piece.text.isdecimal()}
        for piece in self.pieces:
            if owners[piece] not in with_words and (entry := self._left_neighbour(piece)):
                owners[piece] = owners[entry]
        return owners

    def _left_neighbour(self, number: Piece) -> Piece | None:
        """The words before a number on its line, unless words follow it too, as after a label."""
        row = [
            piece
            for piece in self.pieces
            if piece.y < number.middle < piece.y + piece.height and not piece.text.isdecimal()
        ]
        if any(0 < gap(number, piece) < number.height for piece in row):
            return None
        before = [piece for piece in row if piece.x < number.x]
        return max(before, key=lambda piece: piece.x, default=None)

    def _nearest_group(self, piece: Piece) -> int:
        """The group that holds a stray piece, or else the nearest one above it; -1 for none."""
        best = (False, False, 0.0, -1)
        for number, group in enumerate(self.source.groups):
            if (box := group.box) and box.y <= piece.y + piece.height:
                is_in_column = box.x < piece.x + piece.width and piece.x < box.x + box.width
                best = max(best, (bool(inside(box, [piece])), is_in_column, box.y, number))
        return best[-1]


def _mark_scripts(marked_text: str, lines: list[Line]) -> None:
    """Only a group's text shows raised and lowered numbers. Without them 10⁶ would read 106."""
    if "<su" not in marked_text:
        return
    for before, tag, script in _SCRIPT.findall(marked_text):
        start = text_markup(before)
        for line in lines:
            if start + script in line.markup:
                marked = f"{start}<{tag}>{script}</{tag}>"
                line.markup = line.markup.replace(start + script, marked, 1)
                break
