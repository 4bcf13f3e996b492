"""What itemadapter leaves out: which fields a spider has set, and filling a frozen item."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter
from itemadapter.adapter import AttrsAdapter, DataclassAdapter, PydanticAdapter
from scrapy import Item


def is_item(item: Any) -> bool:
    return isinstance(item, dict) or ItemAdapter.is_item(item)  # the common case first, for speed


def declared_fields(item: Any) -> list[str] | None:
    """None if the item takes any field."""
    return None if isinstance(item, dict) else ItemAdapter.get_field_names_from_class(type(item))


def is_set(item: Any, name: str) -> bool:
    """A key that is present is set. An attribute is, unless it holds None or its default."""
    if isinstance(item, dict | Item):
        return name in item
    adapter = ItemAdapter(item)
    value = adapter.get(name) if name in list(adapter) else None
    if value is None:
        return False
    if isinstance(adapter.adapter, PydanticAdapter):
        is_v2 = hasattr(item, "model_fields_set")
        return name in (item.model_fields_set if is_v2 else item.__fields_set__)
    return bool(value != _default(item, name))


def with_fields(item: Any, values: Mapping[str, Any]) -> Any:
    """A copy of the item with these values.

    A copy, since a spider may yield one object for several pages, and would then find the first
    page's text on it.
    """
    if type(item) is dict:
        return {**item, **values}
    if isinstance(ItemAdapter(item).adapter, PydanticAdapter):
        return (item.model_copy if hasattr(item, "model_copy") else item.copy)(update=values)
    return fill(item.copy() if isinstance(item, Item) else copy.copy(item), values)


def fill(item: Any, values: Mapping[str, Any]) -> Any:
    """The item itself, with these values."""
    if isinstance(ItemAdapter(item).adapter, DataclassAdapter | AttrsAdapter | PydanticAdapter):
        for name, value in values.items():
            object.__setattr__(item, name, value)  # as a frozen class's own __init__ does
    else:
        ItemAdapter(item).update(values)
    return item


def declaration(item: Any, name: str) -> str:
    """The line that would give the item's class this field."""
    return f"{name} = scrapy.Field()" if isinstance(item, Item) else f"{name}: Any = None"


def _default(item: Any, name: str) -> Any:
    if dataclasses.is_dataclass(item):
        field = item.__dataclass_fields__[name]
        return field.default_factory() if callable(field.default_factory) else field.default
    for attribute in getattr(item, "__attrs_attrs__", ()):
        if attribute.name == name:
            default = attribute.default
            if not hasattr(default, "factory"):
                return default
            return default.factory(item) if default.takes_self else default.factory()
    return None
