"""What our exporters share: they know which fields hold outputs, and don't walk those.

Scrapy 2.20 visits every nested list in Python, which takes 100 times as long as parsing the page.
"""

import codecs
from collections.abc import Mapping
from json.encoder import encode_basestring_ascii
from typing import Any, Final, Self

import orjson
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, MarshalItemExporter, PickleItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from scrapy_htmlplain.outputs import DEFAULT_OUTPUTS, OUTPUTS, is_xexp, name_fields

# An error handler for str.encode: what an encoding lacks is written as JSON's \uXXXX.
JSON_ESCAPE: Final = "htmlplain-json-escape"
# Types that orjson writes differently from Scrapy are refused, and go Scrapy's way.
_PLAIN_TYPES_ONLY: Final = (
    orjson.OPT_PASSTHROUGH_DATACLASS
    | orjson.OPT_PASSTHROUGH_DATETIME
    | orjson.OPT_PASSTHROUGH_SUBCLASS
)


def _json_escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return encode_basestring_ascii(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(JSON_ESCAPE, _json_escape)


class _Encoder(ScrapyJSONEncoder):
    def default(self, o: Any) -> Any:
        try:
            return super().default(o)
        except TypeError:
            return str(o)  # an odd value is no reason to lose the item


_ENCODER: Final = _Encoder(ensure_ascii=False)


def plain_json(value: Any) -> bytes | None:
    """The value as UTF-8 JSON, or None if it holds more than JSON's own types."""
    try:
        return orjson.dumps(value, option=_PLAIN_TYPES_ONLY)
    except orjson.JSONEncodeError:
        return None


def json_text(value: Any) -> str:
    """Any value as JSON, for a cell of a table."""
    if data := plain_json(value):
        return data.decode()
    try:
        text = _ENCODER.encode(value)
    except (TypeError, ValueError):  # keys that JSON lacks, or a cycle
        text = _ENCODER.encode(str(value))
    return text.encode("utf-8", JSON_ESCAPE).decode()


class OutputExporter(BaseItemExporter):
    """`fields` maps an item's field names to outputs; a crawl takes it from HTMLPLAIN_FIELDS."""

    def __init__(self, *args: Any, fields: Mapping[str, str] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = name_fields(OUTPUTS.keys()) if fields is None else fields
        # The same under the names in the file, which FEED_EXPORT_FIELDS may choose and change.
        chosen = self.fields_to_export or list(self.fields)
        names = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen}
        self.columns = {names[name]: self.fields[name] for name in names if name in self.fields}
        self._depth = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        choice = crawler.settings.getdictorlist("HTMLPLAIN_FIELDS", DEFAULT_OUTPUTS)
        return cls(*args, fields=name_fields(choice), **kwargs)

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        is_output = is_xexp(value) or (name in self.columns and not self._depth)
        if is_output and "serializer" not in field:
            return self.serialize_output(field, name, value)
        self._depth += 1  # Scrapy calls this again for each key of a nested dict
        try:
            return super().serialize_field(field, name, value)
        finally:
            self._depth -= 1

    def serialize_output(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return value

    def serialized(self, item: Any) -> dict[str, Any]:
        if type(item) is dict and self.fields_to_export is None:  # ItemAdapter is slow
            return {name: self.serialize_field({}, name, value) for name, value in item.items()}
        # Scrapy 2.14 has only the private name.
        method = getattr(self, "get_serialized_fields", None) or self._get_serialized_fields  # type: ignore[attr-defined]
        return dict(method(item))


class PickleExporter(OutputExporter, PickleItemExporter):
    pass


class MarshalExporter(OutputExporter, MarshalItemExporter):
    pass
