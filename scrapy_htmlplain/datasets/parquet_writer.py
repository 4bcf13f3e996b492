"""Writes rows of any shape to one Parquet file, a row group at a time.

Parquet fixes its columns before the first row group. A value that comes later and has no column of
its type goes into that row's `_extra`, a JSON object, so nothing is lost.
"""

import logging
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any, Final
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from scrapy_htmlplain.datasets.parquet_columns import (
    JSON,
    Cell,
    Kind,
    common_kind,
    json_object,
    make_cell,
    output_kind,
)

logger = logging.getLogger(__name__)

_EXTRA: Final = "_extra"
_FORMAT: Final = {"htmlplain.format": "1"}
_GROUP_BYTES: Final = 16 * 1024 * 1024
# Items keyed by page text would otherwise make a table with a column for every key.
_MAX_COLUMNS: Final = 500


class RowWriter:
    """`names` are columns to have in any case; `outputs` says which hold which output."""

    def __init__(
        self,
        file: IO[bytes],
        names: Iterable[str],
        outputs: Mapping[str, str],
        group_rows: int,
        compression: str,
    ) -> None:
        self._file = file
        self._names = dict.fromkeys(names)
        self._outputs = outputs
        self._group_rows = group_rows
        self._compression = compression
        self._rows: list[dict[str, Cell]] = []
        self._bytes = 0
        self._kinds: dict[str, Kind] = {}
        self._writer: Any = None
        self._warned = False
        # Parquet can't be appended to. A new file takes the old rows, then the old file's place.
        is_appending = getattr(file, "mode", None) == "ab" and file.tell() > 0
        self._old = Path(file.name).resolve() if is_appending else None

    def add(self, values: Mapping[str, Any]) -> None:
        row = {
            str(name): make_cell(value, self._outputs.get(name))
            for name, value in values.items()
            if value is not None
        }
        if self._writer is None:
            for name in values:
                if name not in self._outputs and len(self._names) < _MAX_COLUMNS:
                    self._names[str(name)] = None
        self._rows.append(row)
        self._bytes += sum(cell.array.get_total_buffer_size() for cell in row.values())
        if len(self._rows) >= self._group_rows or self._bytes >= _GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        if self._old and self._writer is None and not self._rows:
            return
        self._flush()
        self._writer.close()
        if self._old:
            self._file.close()  # Windows won't replace an open file
            shutil.copymode(self._old, self._draft)
            self._draft.replace(self._old)

    def _flush(self) -> None:
        if self._writer is None:
            self._start()
        rows, self._rows, self._bytes = self._rows, [], 0
        if not rows:
            return
        columns = [_take_column(rows, name, kind) for name, kind in self._kinds.items()]
        # What is left in the rows found no column.
        columns.append(pa.array([json_object(row) if row else None for row in rows], JSON.type))
        self._writer.write_table(pa.table(columns, schema=self._writer.schema))
        if not self._warned and (names := next(filter(None, rows), None)):
            self._warned = True
            message = "No Parquet column fits some values, first of %s; they are in %s, as JSON"
            logger.warning(message, ", ".join(map(repr, names)), _EXTRA)

    def _start(self) -> None:
        old = self._open_old()
        self._kinds = (
            {field.name: Kind.of_field(field) for field in old.schema_arrow} if old else {}
        )
        for name in [*self._names, *self._outputs]:
            if name in self._outputs:
                self._kinds.setdefault(name, output_kind(self._outputs[name]))
            else:
                cells = [row[name] for row in self._rows if name in row]
                self._kinds.setdefault(name, common_kind(cells))
        self._kinds.pop(_EXTRA, None)
        fields = [kind.field(name) for name, kind in (*self._kinds.items(), (_EXTRA, JSON))]
        schema = pa.schema(fields, metadata=_FORMAT)
        target = self._draft if self._old else self._file
        self._writer = pq.ParquetWriter(target, schema, compression=self._compression)
        if old:
            with old:
                for group in range(old.num_row_groups):
                    tables = [schema.empty_table(), old.read_row_group(group)]
                    self._writer.write_table(pa.concat_tables(tables, promote_options="default"))

    def _open_old(self) -> Any:
        if self._old is None:
            return None
        try:
            return pq.ParquetFile(self._old)
        except pa.ArrowInvalid:
            kept = shutil.copy(self._old, f"{self._old}.{uuid4().hex[:8]}.damaged")
            logger.warning("%s was not a whole Parquet file; it is kept as %s", self._old, kept)
            return None

    @property
    def _draft(self) -> Path:
        return Path(f"{self._old}.part")


def _take_column(rows: list[dict[str, Cell]], name: str, kind: Kind) -> Any:
    """Move each row's value into one array, if it fits."""
    null = pa.nulls(1, kind.type)
    arrays = []
    for row in rows:
        array = row[name].fitted(kind) if name in row else None
        if array is not None:
            del row[name]
        arrays.append(null if array is None else array)
    return pa.concat_arrays(arrays)
