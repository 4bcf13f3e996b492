"""Which Arrow type a value is stored as. The types of our outputs are part of the file format."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Final, NamedTuple

import orjson
import pyarrow as pa

from scrapy_htmlplain.datasets.base import json_text

_TEXT: Final = pa.string()
_TEXTS: Final = pa.list_(_TEXT)
_METADATA_TEXTS: Final = (
    "title",
    "author",
    "published",
    "description",
    "language",
    "canonical",
    "site_name",
)
_NESTED_OUTPUTS: Final = {
    "metadata": pa.struct([*((name, _TEXT) for name in _METADATA_TEXTS), ("robots", _TEXTS)]),
    "links": pa.list_(pa.struct([("url", _TEXT), ("text", _TEXT), ("rel", _TEXTS)])),
    "chunks": pa.list_(pa.struct([("text", _TEXT), ("headings", _TEXTS), ("url", _TEXT)])),
}
_SCALARS: Final = {
    str: _TEXT,
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    bytes: pa.binary(),
    date: pa.date32(),
}
_JSON_MARK: Final = {b"htmlplain.encoding": b"json"}


class Kind(NamedTuple):
    type: Any
    is_json: bool = False

    @classmethod
    def of_field(cls, field: Any) -> "Kind":
        return cls(field.type, _JSON_MARK.items() <= (field.metadata or {}).items())

    def field(self, name: str) -> Any:
        return pa.field(name, self.type, metadata=_JSON_MARK if self.is_json else None)


TEXT: Final = Kind(_TEXT)
JSON: Final = Kind(_TEXT, is_json=True)
_INTEGER: Final = Kind(pa.int64())
_FLOAT: Final = Kind(pa.float64())


class Cell(NamedTuple):
    """One value, held in Arrow's memory so that the item itself can go."""

    kind: Kind
    array: Any

    def fitted(self, kind: Kind) -> Any:
        """The array for a column of that kind, or None if the value would not survive there."""
        if self.kind == kind:
            return self.array
        if kind == JSON:
            return pa.array([self.json()], _TEXT)
        if (self.kind, kind) == (_INTEGER, _FLOAT) and abs(self.array[0].as_py()) <= 2**53:
            return self.array.cast(kind.type)
        return None

    def json(self) -> str:
        value = self.array[0].as_py()
        return str(value) if self.kind.is_json else json_text(value)


def output_kind(output: str) -> Kind:
    return JSON if output == "xexp" else Kind(_NESTED_OUTPUTS.get(output, _TEXT))


def common_kind(cells: Sequence[Cell]) -> Kind:
    """The first value decides a column's type, but whole numbers widen to hold fractions."""
    first = cells[0].kind if cells else TEXT
    return _FLOAT if first == _INTEGER and any(cell.kind == _FLOAT for cell in cells) else first


def make_cell(value: Any, output: str | None = None) -> Cell:
    value = str(value) if isinstance(value, Decimal) else value
    nested = _NESTED_OUTPUTS.get(output or "")
    arrow_type = nested if nested is not None and _has_shape(value, nested) else _type_of(value)
    if arrow_type is not None:
        try:
            return Cell(Kind(arrow_type), pa.array([value], arrow_type))
        except (pa.ArrowException, OverflowError, TypeError, ValueError):
            pass  # a huge integer, a lone surrogate: JSON holds these
    return Cell(JSON, pa.array([json_text(value)], _TEXT))


def json_object(cells: dict[str, Cell]) -> str:
    return json_text({name: orjson.Fragment(cell.json()) for name, cell in cells.items()})


def _type_of(value: Any) -> Any:
    if isinstance(value, datetime):
        return pa.timestamp("us", "UTC" if value.tzinfo else None)
    if isinstance(value, list | tuple):
        is_tree = bool(value) and value[0] == "*TOP*"
        return _TEXTS if not is_tree and all(isinstance(part, str) for part in value) else None
    return _TEXT if isinstance(value, str) else _SCALARS.get(type(value))


def _has_shape(value: Any, nested: Any) -> bool:
    """A spider may have filled the field itself, and Arrow would drop unknown keys silently."""
    is_list = pa.types.is_list(nested)
    keys = {field.name for field in (nested.value_type if is_list else nested)}
    records = value if is_list else [value]
    return isinstance(records, list) and all(
        isinstance(record, dict) and record.keys() == keys for record in records
    )
