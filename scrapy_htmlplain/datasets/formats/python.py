"""Python's own formats, a record after another."""

import marshal
import pickle

from scrapy_htmlplain.datasets.formats import Columns, Format, Row
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.values import decoded


def _record(row: Row) -> dict[str, object]:
    return {name: decoded(value) for name, value in row.items()}


class Pickle(Format):
    def __init__(self, layout: Columns, old: OldFile | None, protocol: int = 4) -> None:
        super().__init__(layout, old)
        self._protocol = protocol

    def write(self, row: Row) -> None:
        self.file.write(pickle.dumps(_record(row), self._protocol))


class Marshal(Format):
    def write(self, row: Row) -> None:
        self.file.write(marshal.dumps(_record(row)))
