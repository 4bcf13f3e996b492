"""CSV with nested values as JSON, and with no cell that a spreadsheet would run as a formula."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Final

from itemadapter import is_item
from scrapy.exporters import CsvItemExporter

from scrapy_htmlplain.datasets.base import JSON_ESCAPE, OutputExporter, json_text

# Text that already starts with an apostrophe gets one more, so that a reader can undo this.
_FORMULA: Final = re.compile(r"'*+(?:[\t\r]|[\s\ufeff\0]*+[-=+@\uff1d\uff0b\uff0d\uff20])")
_NUMBER: Final = re.compile(r"[-+][\d.,]+%?")


class CsvExporter(OutputExporter, CsvItemExporter):
    def __init__(self, *args: Any, errors: str | None = None, **kwargs: Any) -> None:
        super().__init__(*args, errors=errors or JSON_ESCAPE, **kwargs)

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        # Scrapy joins a list of strings with commas, and writes deeper values as Python's repr.
        is_list = isinstance(value, list | tuple)
        is_nested = not all(isinstance(part, str) for part in value) if is_list else is_item(value)
        if is_nested and "serializer" not in field:
            return json_text(value)
        return super().serialize_field(field, name, value)

    def serialize_output(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return json_text(value) if isinstance(value, list | dict) else value

    def export_item(self, item: Any) -> None:
        # The first item sets the columns, and it may not have come from a page.
        if not self.fields_to_export and isinstance(item, dict):
            item = {**item, **{name: "" for name in self.fields if name not in item}}
        super().export_item(item)

    def _build_row(self, values: Iterable[Any]) -> Iterable[Any]:
        for value in super()._build_row(values):
            is_risky = isinstance(value, str) and _FORMULA.match(value)
            yield f"'{value}" if is_risky and not _NUMBER.fullmatch(value) else value
