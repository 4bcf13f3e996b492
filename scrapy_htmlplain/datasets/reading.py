"""Reads one column of a stored dataset, a row at a time."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, Final
from xml.etree.ElementTree import iterparse

import orjson

from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.csv import read_column
from scrapy_htmlplain.datasets.targets import CannotAppend

_BLOCK_CHARS: Final = 1 << 20
_BETWEEN_ROWS: Final = re.compile(r"[\s\[,\ufeff]*")


def read_texts(old: OldFile, format: str, column: str, encoding: str) -> Iterator[str]:
    """The column's texts, up to any damage."""
    with suppress(CannotAppend, OSError):
        yield from (v for v in _values(old, format, column, encoding) if v and isinstance(v, str))


def _values(old: OldFile, format: str, column: str, encoding: str) -> Iterator[Any]:
    with old.open() as file:
        if format == "parquet":
            from pyarrow.parquet import ParquetFile

            for batch in ParquetFile(file).iter_batches(columns=[column], use_threads=False):
                yield from batch[column].to_pylist()
        elif format == "xml":
            for _, element in iterparse(file):
                if element.tag == column:
                    yield element.text
                element.clear()
        elif format == "csv":
            yield from read_column(old, column, encoding)
        elif format in ("json", "jsonl"):
            text = io.TextIOWrapper(file, old.encoding(encoding), "replace")
            rows = _array_rows(text) if format == "json" else _line_rows(text)
            yield from (row.get(column) for row in rows)


def _line_rows(text: IO[str]) -> Iterator[Any]:
    for line in text:
        with suppress(ValueError):  # a line that was cut off
            yield orjson.loads(line.removeprefix("\ufeff"))


def _array_rows(text: IO[str]) -> Iterator[Any]:
    decoder, data, position = json.JSONDecoder(), "", 0
    while block := text.read(max(_BLOCK_CHARS, len(data) - position)):
        data, position = data[position:] + block, 0
        with suppress(ValueError):  # the rest is not a whole row yet
            while gap := _BETWEEN_ROWS.match(data, position):
                row, position = decoder.raw_decode(data, gap.end())
                yield row
