"""Items as plain records: JSON, with a tag on each value that JSON cannot hold.

Reading a record runs no code of its choosing. An item's class is used only if the program has it
loaded, and otherwise the item is a dict.
"""

import sys
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import reduce
from typing import Any, Final

import orjson

from scrapy_htmlplain.datasets.formats.values import EncodedJson, plain_json
from scrapy_htmlplain.outputs import is_xexp

Row = dict[str, Any]
# Each type's tag, how it is written and how it is read. A datetime is a date too, so it is first.
_SCALARS: Final[dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, lambda data: b64encode(data).decode(), b64decode),
    "int": (int, str, int),  # beyond 64 bits
    "str": (  # with a lone surrogate
        str,
        lambda text: b64encode(text.encode(errors="surrogatepass")).decode(),
        lambda stored: b64decode(stored).decode(errors="surrogatepass"),
    ),
}
_COLLECTIONS: Final[dict[str, type]] = {"list": list, "tuple": tuple, "set": set}


def as_row(item: Any) -> Row:
    if type(item) is dict:
        return item
    from itemadapter import ItemAdapter

    return dict(ItemAdapter(item))


def to_record(item: Any) -> bytes:
    return orjson.dumps(_tagged_fields(item))


def is_of_a_dict(record: bytes) -> bool:
    return record.startswith(b"[null,")


def row_of(record: bytes) -> Row:
    """The item's fields, for our own writers: a tree stays the JSON that it was stored as."""
    return {name: _value(tag, stored, False) for name, tag, stored in orjson.loads(record)[1]}


def item_of(record: bytes) -> Any:
    """The item, as a user's code may see it."""
    return _value("item", orjson.loads(record), True)


def _tagged_fields(item: Any) -> list[Any]:
    kind = type(item)
    name = None if kind is dict else f"{kind.__module__}:{kind.__qualname__}"
    return [name, [[str(field), *_tagged(value)] for field, value in as_row(item).items()]]


def _tagged(value: Any) -> list[Any]:
    if (data := plain_json(value)) is not None:
        is_tree = isinstance(value, EncodedJson) or is_xexp(value)
        return ["tree", data.decode()] if is_tree else ["", orjson.Fragment(data)]
    for tag, (kind, write, _) in _SCALARS.items():
        if isinstance(value, kind):
            return [tag, write(value)]
    for tag, kind in _COLLECTIONS.items():
        if isinstance(value, kind):
            return [tag, list(map(_tagged, value))]  # type: ignore[call-overload]
    from itemadapter import is_item

    if is_item(value) and not isinstance(value, dict):
        return ["item", _tagged_fields(value)]
    if isinstance(value, Mapping):
        return ["dict", [[_tagged(key), _tagged(each)] for key, each in value.items()]]
    return _tagged(float(value) if isinstance(value, float) else str(value))


def _value(tag: str, stored: Any, is_for_user: bool) -> Any:
    if not tag:
        return stored
    if tag == "tree":
        return orjson.loads(stored) if is_for_user else EncodedJson(stored.encode())
    if tag in _SCALARS:
        return _SCALARS[tag][2](stored)
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](_value(kind, each, is_for_user) for kind, each in stored)
    if tag == "dict":
        return {
            _hashable(_value(key_tag, key, True)): _value(value_tag, value, is_for_user)
            for (key_tag, key), (value_tag, value) in stored
        }
    name, fields = stored
    row = {field: _value(kind, each, is_for_user) for field, kind, each in fields}
    return _instance(name, row) if name and is_for_user else row


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def _instance(class_name: str, row: Row) -> Any:
    from itemadapter import ItemAdapter

    module, _, path = class_name.partition(":")
    with suppress(AttributeError, KeyError, TypeError, ValueError):  # the class has changed
        kind: Any = reduce(getattr, path.split("."), sys.modules[module])
        if isinstance(kind, type) and ItemAdapter.is_item_class(kind):
            # Its values were checked when it was made, so they must not be converted again.
            if hasattr(kind, "model_construct"):
                return kind.model_construct(**row)
            if issubclass(kind, Mapping):
                return kind(**row)
            item = object.__new__(kind)
            for field, value in row.items():
                object.__setattr__(item, field, value)
            ItemAdapter(item).asdict()  # raises if the class has gained a field
            return item
    return row
