"""Which Arrow type a value is stored as. The types of our outputs are part of the file format."""

from array import array
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import accumulate
from typing import Any, Final, NamedTuple

import pyarrow as pa

from scrapy_htmlplain.datasets.formats.values import EncodedJson, decoded, json_bytes

_TEXT: Final = pa.string()
_TEXTS: Final = pa.list_(_TEXT)
_METADATA_TEXTS: Final = (
    "title",
    "author",
    "published",
    "modified",
    "description",
    "image",
    "language",
    "canonical",
    "site_name",
)
_CHUNK: Final = [("text", _TEXT), ("headings", _TEXTS), ("url", _TEXT), ("id", _TEXT)]
_POST: Final = [
    *((name, _TEXT) for name in ("author", "author_url", "published", "text", "url")),
    ("depth", pa.int64()),
]
_TABLE: Final = [("caption", _TEXT), ("columns", _TEXTS), ("rows", pa.list_(_TEXTS))]
# These have a different shape on each page, so they are stored as JSON.
_JSON_OUTPUTS: Final = ("xexp", "structured_data")
# Every other output is text.
_OUTPUT_TYPES: Final = {
    "status": pa.int64(),
    "metadata": pa.struct(
        [*((name, _TEXT) for name in _METADATA_TEXTS), ("robots", _TEXTS), ("license", _TEXT)]
    ),
    "opt_outs": _TEXTS,
    "posts": pa.list_(pa.struct(_POST)),
    "tables": pa.list_(pa.struct(_TABLE)),
    "links": pa.list_(pa.struct([("url", _TEXT), ("text", _TEXT), ("rel", _TEXTS)])),
    "chunks": pa.list_(pa.struct(_CHUNK)),
    "markdown_chunks": pa.list_(pa.struct(_CHUNK)),
    "embedded_chunks": pa.list_(pa.struct([*_CHUNK, ("vector", pa.list_(pa.float32()))])),
}
_SCALARS: Final = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    bytes: pa.binary(),
    date: pa.date32(),
}
_JSON_MARK: Final = {b"htmlplain.encoding": b"json"}
_LARGEST_EXACT_FLOAT: Final = 2**53


class ColumnType(NamedTuple):
    type: Any
    is_json: bool = False

    @classmethod
    def of_field(cls, field: Any) -> "ColumnType":
        return cls(_plain(field.type), _JSON_MARK.items() <= (field.metadata or {}).items())

    def field(self, name: str) -> Any:
        return pa.field(name, self.type, metadata=_JSON_MARK if self.is_json else None)

    def joined(self, new: "ColumnType") -> "ColumnType | None":
        """The kind that holds an old column of this kind and new values too, if there is one."""
        if self.type == pa.null() or (self == TEXT and new == JSON):  # pandas drops the mark
            return new
        if self.is_json or (self, new) == (_FLOAT, _INTEGER):
            return self
        try:
            schemas = [pa.schema([kind.field("column")]) for kind in (self, new)]
            return ColumnType(pa.unify_schemas(schemas).field(0).type) if not new.is_json else None
        except pa.ArrowException:
            return None


TEXT: Final = ColumnType(_TEXT)
JSON: Final = ColumnType(_TEXT, is_json=True)
_INTEGER: Final = ColumnType(pa.int64())
_FLOAT: Final = ColumnType(pa.float64())


class Cell(NamedTuple):
    """One value, copied so that the item itself can go: text as UTF-8, the rest as an array."""

    kind: ColumnType
    value: Any
    size: int

    def fitted(self, kind: ColumnType) -> Any:
        """The value for a column of that kind, or None if it would not survive there."""
        if self.kind == kind:
            return self.value
        if kind.is_json:
            return self.json().data
        if (self.kind, kind) == (_INTEGER, _FLOAT):
            is_safe = abs(self.value[0].as_py()) <= _LARGEST_EXACT_FLOAT
        else:
            is_safe = self.kind.type != _TEXT and kind.joined(self.kind) == kind
        return self.value.cast(kind.type) if is_safe else None

    def json(self) -> EncodedJson:
        if self.kind.is_json:
            return EncodedJson(self.value)
        value = self.value.decode() if self.kind == TEXT else self.value[0].as_py()
        return EncodedJson(json_bytes(value))


def output_kind(output: str) -> ColumnType:
    return JSON if output in _JSON_OUTPUTS else ColumnType(_OUTPUT_TYPES.get(output, _TEXT))


def common_kind(cells: Sequence[Cell]) -> ColumnType:
    """The first value decides a column's type, but whole numbers widen to hold fractions."""
    first = cells[0].kind if cells else TEXT
    return _FLOAT if first == _INTEGER and any(cell.kind == _FLOAT for cell in cells) else first


def make_cell(value: Any, output: str | None) -> Cell:
    try:
        if isinstance(value, str | Decimal):
            data = str(value).encode()
            return Cell(TEXT, data, len(data))
        if output in _OUTPUT_TYPES:
            value = decoded(value)
        if (arrow_type := _type_of(value, _OUTPUT_TYPES.get(output or ""))) is not None:
            cell = pa.array([value], arrow_type)
            return Cell(ColumnType(arrow_type), cell, cell.get_total_buffer_size())
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass  # a huge integer, a lone surrogate: JSON holds these
    data = json_bytes(value)
    return Cell(JSON, data, len(data))


def make_column(values: Sequence[Any], kind: ColumnType) -> Any:
    """One array from the values of fitted cells, and Nones."""
    if kind.type != _TEXT:
        null = pa.nulls(1, kind.type)
        return pa.concat_arrays([null if value is None else value for value in values])
    # Built from its buffers, since pa.array would check the UTF-8 again, and import pandas.
    present = sum(1 << row for row, value in enumerate(values) if value is not None)
    texts = [value or b"" for value in values]
    offsets = array("i", accumulate(map(len, texts), initial=0))
    buffers = (present.to_bytes(len(values) // 8 + 1, "little"), offsets, b"".join(texts))
    return pa.Array.from_buffers(_TEXT, len(values), [pa.py_buffer(each) for each in buffers])


def _type_of(value: Any, expected: Any) -> Any:
    if expected is not None and _has_shape(value, expected):
        return expected
    if isinstance(value, datetime):
        return pa.timestamp("us", "UTC" if value.tzinfo else None)
    if isinstance(value, list | tuple):
        is_tree = bool(value) and value[0] == "*TOP*"
        return _TEXTS if not is_tree and all(isinstance(part, str) for part in value) else None
    return _SCALARS.get(type(value))


def _has_shape(value: Any, nested: Any) -> bool:
    """A spider may have filled the field itself, and Arrow would drop unknown keys silently."""
    if not pa.types.is_nested(nested) or nested == _TEXTS:
        return False
    is_list = pa.types.is_list(nested)
    keys = {field.name for field in (nested.value_type if is_list else nested)}
    records = value if is_list else [value]
    return isinstance(records, list) and all(
        isinstance(record, dict) and record and record.keys() <= keys for record in records
    )


def _plain(stored: Any) -> Any:
    """Our type for the same values as another program's, such as pandas' `large_string`."""
    kinds = pa.types
    if kinds.is_dictionary(stored):
        return _plain(stored.value_type)
    if kinds.is_large_string(stored) or kinds.is_string_view(stored):
        return _TEXT
    if kinds.is_large_binary(stored) or kinds.is_binary_view(stored):
        return pa.binary()
    if kinds.is_integer(stored) and stored != pa.uint64():
        return pa.int64()
    if kinds.is_list(stored) or kinds.is_large_list(stored):
        return pa.list_(_plain(stored.value_type))
    if kinds.is_struct(stored):
        return pa.struct([(field.name, _plain(field.type)) for field in stored])
    return stored
