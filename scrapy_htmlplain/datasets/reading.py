"""Reads a stored dataset back, a row at a time, with the values that its rows were written from."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any, Final
from xml.etree.ElementTree import Element, iterparse

import orjson

from scrapy_htmlplain.datasets.formats import Columns
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.csv import read_table
from scrapy_htmlplain.datasets.formats.values import EncodedJson
from scrapy_htmlplain.datasets.targets import CannotAppend
from scrapy_htmlplain.outputs import OUTPUTS, TEXT_OUTPUTS

_BLOCK_CHARS: Final = 1 << 20
_BETWEEN_ROWS: Final = re.compile(r"[\s\[,\ufeff]*")
_PARQUET_ROWS: Final = 250
# In CSV and XML, every other output is JSON.
_TEXTS: Final = (*TEXT_OUTPUTS, "sexp", "html")
_TEXTS_OR_NULL: Final = ("url", "title", "fetched_at", "language", "content_type", "content_hash")
Row = dict[str, Any]


def read_rows(old: OldFile, format: str, columns: Columns) -> Iterator[Row]:
    """Raises CannotAppend at any damage, and for a format that is not safe to read."""
    fields = {column: name for name, column in (columns.renamed or {}).items()}
    for row in _stored_rows(old, format, columns):
        yield (
            {fields.get(column, column): value for column, value in row.items()} if fields else row
        )


def _stored_rows(old: OldFile, format: str, columns: Columns) -> Iterator[Row]:
    with old.open() as file:
        if format == "parquet":
            yield from _parquet_rows(file)
        elif format == "xml":
            yield from (_from_texts(row, columns) for row in _xml_rows(file))
        elif format == "csv":
            yield from (_from_texts(row, columns) for row in read_table(old, columns.encoding))
        elif format in ("json", "jsonl"):
            text = io.TextIOWrapper(file, old.encoding(columns.encoding), "replace")
            rows = _array_rows(text) if format == "json" else _line_rows(text)
            yield from (row for row in rows if isinstance(row, dict))
        else:
            raise CannotAppend(f"{format} cannot be read back")


def _from_texts(row: Row, columns: Columns) -> Row:
    for name, output in columns.outputs.items():
        if output not in OUTPUTS or not isinstance(text := row.get(name), str):
            continue
        if not text and output not in _TEXTS:
            row[name] = None
        elif output not in (*_TEXTS, *_TEXTS_OR_NULL):
            row[name] = orjson.loads(text)
    return row


def _parquet_rows(file: IO[bytes]) -> Iterator[Row]:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(file)
    as_json = [f.name for f in table.schema_arrow if b"htmlplain.encoding" in (f.metadata or {})]
    for batch in table.iter_batches(_PARQUET_ROWS, use_threads=False):
        for row in batch.to_pylist():
            extra = orjson.loads(row.pop("_extra", None) or "{}")
            trees = {n: EncodedJson(row[n].encode()) for n in as_json if row.get(n) is not None}
            yield row | trees | extra


def _xml_rows(file: IO[bytes]) -> Iterator[Row]:
    depth = 0
    for event, element in iterparse(file, ("start", "end")):
        depth += 1 if event == "start" else -1
        if event == "end" and depth == 1:
            yield {child.get("name", child.tag): _xml_value(child) for child in element}
            element.clear()


def _xml_value(element: Element) -> Any:
    if not len(element):
        return element.text or ""
    if all(child.tag == "value" for child in element):
        return list(map(_xml_value, element))
    return {child.get("name", child.tag): _xml_value(child) for child in element}


def _line_rows(text: IO[str]) -> Iterator[Any]:
    for line in text:
        if line := line.removeprefix("\ufeff").strip():
            yield orjson.loads(line)


def _array_rows(text: IO[str]) -> Iterator[Any]:
    decoder, data, position = json.JSONDecoder(), "", 0
    while block := text.read(max(_BLOCK_CHARS, len(data) - position)):
        data, position = data[position:] + block, 0
        while gap := _BETWEEN_ROWS.match(data, position):
            try:
                row, position = decoder.raw_decode(data, gap.end())
            except ValueError:  # the rest is not a whole row yet
                break
            yield row
