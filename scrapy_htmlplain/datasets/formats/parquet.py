"""Writes rows of any shape to one Parquet file, a row group at a time.

Parquet fixes its columns before the first row group. A value that comes later and has no column of
its type goes into that row's `_extra`, a JSON object, so nothing is lost.
"""

import logging
from contextlib import suppress
from typing import Any, Final

import pyarrow as pa
import pyarrow.parquet as pq

from scrapy_htmlplain.datasets.formats import Columns, Format, Row
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.parquet_columns import (
    JSON,
    Cell,
    ColumnType,
    common_kind,
    make_cell,
    make_column,
    output_kind,
)
from scrapy_htmlplain.datasets.formats.values import json_bytes
from scrapy_htmlplain.datasets.targets import CannotAppend

logger = logging.getLogger(__name__)

_EXTRA: Final = "_extra"
_VERSION_KEY: Final = b"htmlplain.format"
_VERSION: Final = b"2"
_KNOWN_VERSIONS: Final = (b"1", _VERSION)
_GROUP_BYTES: Final = 16 * 1024 * 1024
_COPIED_ROWS: Final = 250  # at a time, as another program may have put all rows in one group
# Items keyed by page text would otherwise make a table with a column for every key.
_MAX_COLUMNS: Final = 500
# Whole pages neither repeat nor are looked up by value, so dictionaries and statistics only cost.
_SHORT_OUTPUTS: Final = (
    "url",
    "title",
    "status",
    "fetched_at",
    "content_type",
    "language",
    "content_hash",
)


class Parquet(Format):
    rewrites_old = True

    def __init__(
        self,
        layout: Columns,
        old: OldFile | None,
        row_group_size: int = 1000,
        compression: str = "zstd",
    ) -> None:
        super().__init__(layout, old)
        self._old = old  # until its rows are copied
        self._group_rows = row_group_size
        self._compression = compression
        self._names: dict[str, None] = {}
        self._rows: list[dict[str, Cell]] = []
        self._bytes = 0
        self._writer: Any = None
        self._warned = False
        self._old_schema = _read_schema(old) if old else pa.schema([])
        self._kinds = self._choose_kinds()

    def write(self, row: Row) -> None:
        outputs = self.layout.outputs
        cells = {
            str(name): make_cell(value, outputs.get(name))
            for name, value in row.items()
            if value is not None
        }
        if self._writer is None:
            for name in row:
                if len(self._names) < _MAX_COLUMNS:
                    self._names[str(name)] = None
        self._rows.append(cells)
        self._bytes += sum(cell.size for cell in cells.values())
        if len(self._rows) >= self._group_rows or self._bytes >= _GROUP_BYTES:
            self._flush()

    def finish(self) -> None:
        self._flush()
        if self._old:
            raise CannotAppend("it was not copied to its end")
        self._writer.close()

    def discard(self) -> None:
        if self._writer is not None:
            with suppress(OSError, ValueError):
                self._writer.close()
            self._writer.is_open = False  # or it would try again when it is collected

    def _flush(self) -> None:
        if self._writer is None:
            self._start_table()
        rows, self._rows, self._bytes = self._rows, [], 0
        if not rows:
            return
        columns = [_take_column(rows, name, kind) for name, kind in self._kinds.items()]
        # What is left in the rows found no column.
        extras = [{name: cell.json() for name, cell in row.items()} for row in rows]
        columns.append(make_column([json_bytes(each) if each else None for each in extras], JSON))
        self._writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=self._writer.schema))
        if not self._warned and (names := next(filter(None, rows), None)):
            self._warned = True
            message = "No Parquet column fits some values, first of %s; they are in %s, as JSON"
            logger.warning(message, ", ".join(map(repr, names)), _EXTRA)

    def _choose_kinds(self) -> dict[str, ColumnType]:
        """The old file's columns, and then those of the outputs and the rows so far."""
        kinds = {field.name: ColumnType.of_field(field) for field in self._old_schema}
        outputs = self.layout.outputs
        for name in self.layout.columns(self._names):
            cells = [row[name] for row in self._rows if name in row]
            new = output_kind(outputs[name]) if name in outputs else common_kind(cells)
            old = kinds.setdefault(name, new)
            if name in outputs or old.type == pa.null():
                kinds[name] = _joined(name, old, new)
        kinds.pop(_EXTRA, None)
        if _EXTRA in self._old_schema.names:
            _joined(_EXTRA, ColumnType.of_field(self._old_schema.field(_EXTRA)), JSON)
        return kinds

    def _start_table(self) -> None:
        self._kinds = self._choose_kinds()
        fields = [kind.field(name) for name, kind in (*self._kinds.items(), (_EXTRA, JSON))]
        schema = pa.schema(fields, {**(self._old_schema.metadata or {}), _VERSION_KEY: _VERSION})
        outputs = self.layout.outputs
        short = [name for name in self._kinds if outputs.get(name, "url") in _SHORT_OUTPUTS]
        self._writer = pq.ParquetWriter(
            self.file,
            schema,
            compression=self._compression,
            use_dictionary=short,
            write_statistics=short,
        )
        if self._old:
            self._copy_rows(self._old, schema)
            self._old = None

    def _copy_rows(self, old: OldFile, schema: Any) -> None:
        with old.open() as file:
            batches = pq.ParquetFile(file).iter_batches(_COPIED_ROWS, use_threads=False)
            for batch in batches:
                columns = [
                    batch[field.name].cast(field.type)
                    if field.name in batch.schema.names
                    else pa.nulls(len(batch), field.type)
                    for field in schema
                ]
                self._writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


def _read_schema(old: OldFile) -> Any:
    try:
        schema = pq.read_schema(old.path)
    except pa.ArrowException as error:
        raise CannotAppend("it is not a whole Parquet file") from error
    if (schema.metadata or {}).get(_VERSION_KEY, _VERSION) not in _KNOWN_VERSIONS:
        raise CannotAppend("it was written by a newer release")
    if len(set(schema.names)) < len(schema.names):
        raise CannotAppend("it has two columns of one name")
    return schema


def _joined(name: str, old: ColumnType, new: ColumnType) -> ColumnType:
    kind = old.joined(new)
    if kind is None:
        raise CannotAppend(f"it has {old.type} in the column {name}, where we write {new.type}")
    return kind


def _take_column(rows: list[dict[str, Cell]], name: str, kind: ColumnType) -> Any:
    """Move each row's value into one array, if it fits."""
    values = [row[name].fitted(kind) if name in row else None for row in rows]
    for row, value in zip(rows, values, strict=True):
        if value is not None:
            del row[name]
    return make_column(values, kind)
