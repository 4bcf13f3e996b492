"""Values as JSON, which every format uses for what is nested."""

import codecs
from dataclasses import dataclass
from json.encoder import encode_basestring_ascii
from typing import Any, Final

import orjson

# An error handler for str.encode: what an encoding lacks is written as JSON's \uXXXX.
JSON_ESCAPE: Final = "htmlplain-json-escape"
# Types that orjson writes differently from Scrapy are refused, and go Scrapy's way.
_PLAIN_TYPES_ONLY: Final = (
    orjson.OPT_PASSTHROUGH_DATACLASS
    | orjson.OPT_PASSTHROUGH_DATETIME
    | orjson.OPT_PASSTHROUGH_SUBCLASS
    | orjson.OPT_SERIALIZE_NUMPY
)


@dataclass(frozen=True, slots=True)
class EncodedJson:
    """Stands in a row for the value that `data` encodes. A tree travels far faster this way."""

    data: bytes


def _json_escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return encode_basestring_ascii(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(JSON_ESCAPE, _json_escape)


def _fragment(value: object) -> orjson.Fragment:
    if isinstance(value, EncodedJson):
        return orjson.Fragment(value.data)
    raise TypeError


def plain_json(value: Any) -> bytes | None:
    """The value as UTF-8 JSON, or None if it holds more than JSON's own types."""
    if isinstance(value, EncodedJson):
        return value.data
    try:
        return orjson.dumps(value, _fragment, _PLAIN_TYPES_ONLY)
    except orjson.JSONEncodeError:
        return None


def json_bytes(value: Any) -> bytes:
    """Any value as UTF-8 JSON."""
    return plain_json(value) or _odd_json(value).encode("utf-8", JSON_ESCAPE)


def json_text(value: Any) -> str:
    return json_bytes(value).decode()


def decoded(value: Any) -> Any:
    return orjson.loads(value.data) if isinstance(value, EncodedJson) else value


def _odd_json(value: Any) -> str:
    import json

    try:
        return json.dumps(value, ensure_ascii=False, default=as_scrapy_writes)
    except (TypeError, ValueError):  # keys that JSON lacks, or a cycle
        return json.dumps(str(value), ensure_ascii=False)


def as_scrapy_writes(value: Any) -> Any:
    """Only a spider's own values come this far, so Scrapy is loaded already."""
    if isinstance(value, EncodedJson):
        return decoded(value)
    from scrapy.utils.serialize import ScrapyJSONEncoder

    try:
        return ScrapyJSONEncoder().default(value)
    except TypeError:
        return str(value)  # an odd value is no reason to lose the item
