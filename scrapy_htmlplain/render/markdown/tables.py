"""Writes a table's grid with pipes."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from ..layout import Layout
from ..tables.cells import Cell
from ..tables.grid import Grid
from ..tables.purpose import DATA, purpose_of
from .containers import ContainerWriter
from .inline import InlineWriter


def holds_data(layout: Layout, table: i64) -> bool:
    """Whether it is a table of data, each of whose cells can be put on one line."""
    return purpose_of(layout, table) == DATA


@final
class Table:
    """Takes the marked text of each cell. A spanning cell's text stands in its first place."""

    def __init__(self, layout: Layout, end: i64) -> None:
        self.end: Final = end
        self._layout: Final = layout
        self._grid = Grid(layout)

    def add(self, element: i64, text: bytes) -> None:
        self._grid.add(element, text)

    def write(self, containers: ContainerWriter) -> None:
        """Write the rows so far."""
        grid, self._grid = self._grid, Grid(self._layout)
        if not grid.arrange():
            for row in grid.rows:
                containers.paragraph(b"\t".join([cell.text for cell in row]))
            return
        if len(grid.title):
            containers.paragraph(grid.title)
        inline = InlineWriter(BytesWriter())
        # GitHub's tables have exactly one header row, even if it is empty.
        names = _texts(grid.header[0], grid.width) if len(grid.header) == 1 else grid.column_names()
        lines = [_line(inline, names), b"|" + b" --- |" * grid.width]
        containers.lines(lines + [_line(inline, _texts(row, grid.width)) for row in grid.rows])


def _texts(row: list[Cell], width: i64) -> list[bytes]:
    texts = [b""] * width
    for cell in row:
        texts[cell.left] = cell.text
    return texts


def _line(inline: InlineWriter, texts: list[bytes]) -> bytes:
    out = inline.out
    out.truncate(0)
    out.write(b"|")
    for text in texts:
        if len(text):
            out.write(b" ")
            inline.cell(text)
        out.write(b" |")
    return out.getvalue()
