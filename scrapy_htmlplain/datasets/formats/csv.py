"""CSV with nested values as JSON, and with no cell that a spreadsheet would run as a formula."""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Final

from scrapy_htmlplain.datasets.formats import Columns, Format, Row
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.values import JSON_ESCAPE, EncodedJson, json_text
from scrapy_htmlplain.datasets.targets import CannotAppend

# Text that already starts with an apostrophe gets one more, so that a reader can undo this.
_FORMULA: Final = re.compile(r"'*+(?:[\t\r]|[\s\ufeff\0]*+[-=+@\uff1d\uff0b\uff0d\uff20])")
_NUMBER: Final = re.compile(r"[-+][\d.,]+%?")
# What spreadsheets save, by the user's region.
_DELIMITERS: Final = ",;\t"
_LARGEST_CELL: Final = 2**31 - 1
_ADDED_LINE: Final = "end"
_CUT_END: Final = "htmlplain-cut-end"  # an error handler


class Csv(Format):
    """The options are those of Scrapy's CSV exporter and of csv.writer, and `escape_formulas`."""

    def __init__(
        self,
        layout: Columns,
        old: OldFile | None,
        include_headers_line: bool = True,
        join_multivalued: str = ",",
        errors: str | None = None,
        escape_formulas: bool = True,
        **dialect: Any,
    ) -> None:
        super().__init__(layout, old)
        self._has_header = include_headers_line
        self._escapes_formulas = escape_formulas
        self._joiner = join_multivalued
        self._encoding = layout.encoding
        self._newline = dialect.pop("lineterminator", "\r\n")
        self._dialect = dialect
        self._columns: list[str] | None = None
        self._line = io.StringIO(newline="")
        if old:
            self._follow(old)
        self._encode = codecs.getincrementalencoder(self._encoding)(errors or JSON_ESCAPE).encode
        # With both in its line ending, the writer quotes a cell that has either.
        self._writer = csv.writer(self._line, lineterminator="\r\n", **self._dialect)

    def lacking(self, row: Row) -> list[str]:
        """The row's fields that hold something, but have no column."""
        columns = self._columns
        return [name for name in row if columns and name not in columns and row[name] is not None]

    def check(self, row: Row) -> None:
        if lacking := self.lacking(row):
            raise CannotAppend(f"it has no column for {', '.join(map(str, lacking))}")

    def write(self, row: Row) -> None:
        self.check(row)
        self._write_cells(self._cell(name, row.get(name)) for name in self._start_table(row))

    def finish(self) -> None:
        self._start_table({})

    def _start_table(self, row: Row) -> list[str]:
        if self._columns is None:
            self._columns = self.layout.columns(row)
            if self._has_header and self._columns:
                self._write_cells(map(self._guarded, self._columns))
        return self._columns

    def _write_cells(self, cells: Iterable[Any]) -> None:
        self._writer.writerow(cells)
        line = self._line.getvalue()[:-2] + self._newline
        self._line.seek(0)
        self._line.truncate()
        self.file.write(self._encode(line))

    def _cell(self, name: str, value: Any) -> Any:
        if isinstance(value, list | tuple) and name not in self.layout.outputs:
            is_flat = all(isinstance(part, str) for part in value)
            value = self._joiner.join(value) if is_flat else json_text(value)
        elif isinstance(value, list | tuple | dict | EncodedJson):
            value = json_text(value)
        elif isinstance(value, bytes):
            value = value.decode(self.layout.encoding, "backslashreplace")
        return self._guarded(value)

    def _guarded(self, value: Any) -> Any:
        return _harmless(value) if self._escapes_formulas else value

    def _follow(self, old: OldFile) -> None:
        """Take the old file's encoding, line ending, delimiter and columns."""
        text = old.read_text(self._encoding)
        self._encoding, self._newline = text.encoding, text.newline or self._newline
        if not text.start:
            return
        # An added line is a row of its own, unless the file stops inside a quoted cell.
        rows = _read_rows(old, self._encoding, self._dialect, [_ADDED_LINE])
        header = next(rows)
        last = deque(rows, maxlen=1)
        is_in_quotes = (last[0] if last else header) != [_ADDED_LINE]
        if is_in_quotes:
            self._line.write(self._dialect.get("quotechar", '"'))
        if is_in_quotes or text.ends_mid_line:
            self._line.write(self._newline)
        if self._has_header and last:
            # People tidy a header: " URL" is still our "url".
            ours = {name.lower(): name for name in self.layout.columns() if name not in header}
            self._columns = [ours.get(name.strip().lower(), _as_it_was(name)) for name in header]
            self.check(dict.fromkeys(self.layout.columns(), ""))


def read_table(old: OldFile, encoding: str) -> Iterator[dict[str, str]]:
    """Each row by its header, without the apostrophes that made its cells harmless."""
    rows = _read_rows(old, old.encoding(encoding), {}, [])
    header = list(map(_as_it_was, next(rows, [])))
    return (dict(zip(header, map(_as_it_was, row), strict=False)) for row in rows)


def _read_rows(
    old: OldFile, encoding: str, dialect: dict[str, Any], added_lines: list[str]
) -> Iterator[list[str]]:
    """The rows that are not blank. It gives `dialect` the file's delimiter, if it has none."""
    limit = csv.field_size_limit(_LARGEST_CELL)
    try:
        with old.open() as file:
            lines = io.TextIOWrapper(file, encoding, _CUT_END, newline="")
            first = next((line for line in lines if line.strip("\ufeff\r\n")), "").lstrip("\ufeff")
            if not dialect.keys() & {"delimiter", "dialect"}:
                dialect["delimiter"] = max(_DELIMITERS, key=first.count)
            yield from filter(None, csv.reader(chain([first], lines, added_lines), **dialect))
    finally:
        csv.field_size_limit(limit)


def _skip_cut_end(error: UnicodeError) -> tuple[str, int]:
    """A file that was cut inside its last character is still in its encoding."""
    if isinstance(error, UnicodeDecodeError) and error.reason == "unexpected end of data":
        return "\ufffd", error.end
    raise error


codecs.register_error(_CUT_END, _skip_cut_end)


def _harmless(value: Any) -> Any:
    is_risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_risky else value


def _as_it_was(cell: str) -> str:
    return cell[1:] if _harmless(cell[1:]) == cell else cell
