"""The dataset that a run would replace, which stands in for the pages of a ledger that has none."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Final

from scrapy_htmlplain.datasets.formats import Columns
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.values import json_text
from scrapy_htmlplain.datasets.reading import read_rows
from scrapy_htmlplain.datasets.targets import CannotAppend
from scrapy_htmlplain.ledger.records import Row
from scrapy_htmlplain.ledger.texts import Sketch
from scrapy_htmlplain.outputs import TEXT_OUTPUTS

#: A row's URL and site, or None if it does not say which page it is from.
Locator = Callable[[Row], tuple[str, str | None] | None]
_NOT_CONTENT: Final = ("url", "source", "status", "fetched_at")


@dataclass(frozen=True)
class OldDataset:
    file: OldFile
    format: str
    columns: Columns


class Baseline:
    def __init__(self, dataset: OldDataset, locate: Locator | None = None) -> None:
        self._dataset = dataset
        columns = dataset.columns
        names = {column: name for name, column in (columns.renamed or {}).items()}
        self._fields = {output: names.get(c, c) for c, output in columns.outputs.items()}
        self._locate = locate or self._url_of
        self._old_names: set[str] = set()
        with suppress(CannotAppend, OSError):
            self._old_names = set(next(self._rows(), ()))
        texts = (self._fields.get(output) for output in TEXT_OUTPUTS)
        self._text_field = next((name for name in texts if name in self._old_names), None)
        #: Whether its rows have every output that today's rows have.
        self.has_todays_fields = self._old_names >= set(self._fields.values()) - {"url"}

    @property
    def is_comparable(self) -> bool:
        """Whether an unchanged page would give the same text as its old rows have."""
        return bool(self._text_field) or self.has_todays_fields

    def pages(self) -> Iterator[tuple[str, str | None, list[Row]]]:
        """Each page's URL, site and rows, up to any damage."""
        with suppress(CannotAppend, OSError):
            for place, rows in groupby(self._rows(), self._locate):
                if place:
                    yield *place, list(rows)

    def title_of(self, rows: Sequence[Row]) -> str | None:
        name = self._fields.get("title", "")
        title = rows[0].get(name) if name in self._old_names else None
        return title if isinstance(title, str) else None

    def text_of(self, rows: Sequence[Row]) -> str:
        """What is compared of old rows and of new ones."""
        if self._text_field:
            return "\n".join(str(row.get(self._text_field) or "") for row in rows)
        if not self.is_comparable:
            return ""
        names = sorted(self._old_names - {self._fields.get(name, name) for name in _NOT_CONTENT})
        return "\n".join(json_text(row.get(name) or "") for row in rows for name in names)

    def sketch_of(self, url: str, rows: Sequence[Row]) -> Sketch:
        return Sketch.of(url, self.title_of(rows), self.text_of(rows))

    def _rows(self) -> Iterator[Row]:
        return read_rows(self._dataset.file, self._dataset.format, self._dataset.columns)

    def _url_of(self, row: Row) -> tuple[str, None] | None:
        url = row.get(self._fields.get("url", "url"))
        return (url, None) if isinstance(url, str) and url else None
