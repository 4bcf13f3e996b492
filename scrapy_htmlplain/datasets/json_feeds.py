"""JSON and JSON Lines. Outputs are written by orjson, and all else exactly as Scrapy writes it."""

import codecs
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final
from uuid import uuid4

from scrapy.exporters import BaseItemExporter, JsonItemExporter, JsonLinesItemExporter

from scrapy_htmlplain.datasets.base import JSON_ESCAPE, OutputExporter, plain_json

# JSON allows these raw, but str.splitlines() and some JavaScript take them for line ends.
_LINE_BREAKS: Final = tuple((c.encode(), json.dumps(c)[1:-1].encode()) for c in "\x85\u2028\u2029")


@dataclass(slots=True)
class _Encoded:
    data: bytes


def _may_contain(data: bytes, character: bytes) -> bool:
    """Hops between copies of the last byte, 30 times faster than `in` while they are few."""
    end = 0
    for _ in range(100):
        end = data.find(character[-1], end) + 1
        if not end or data.endswith(character, 0, end):
            return end > 0
    return True


class _SplicingExporter(OutputExporter):
    """Scrapy's encoder writes a mark in each output's place, which we swap for the output."""

    encoder: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._mark = uuid4().hex  # random, so that no page can contain it
        self._marked: list[bytes] = []
        self._stock_default = self.encoder.default
        self.encoder.default = self._default
        self._charset = codecs.lookup(self.encoding or "utf-8").name
        if self.encoder.ensure_ascii and self._charset == "utf-8":
            self._charset = "ascii"

    def serialize_output(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if type(value) is str and self._charset == "ascii":
            return value  # Scrapy's encoder escapes text faster than we could afterwards
        data = plain_json(value)
        if data is None:
            return BaseItemExporter.serialize_field(self, field, name, value)
        for raw, escaped in _LINE_BREAKS:
            if _may_contain(data, raw):
                data = data.replace(raw, escaped)
        return _Encoded(data)

    def encode(self, item: Any, end: str = "") -> bytes:
        self._marked.clear()
        frame = self.encoder.encode(self.serialized(item)) + end
        first, *rest = frame.encode("utf-8", JSON_ESCAPE).split(f'"{self._mark}"'.encode())
        pairs = zip(self._marked, rest, strict=True)
        data = b"".join([first, *(part for pair in pairs for part in pair)])
        if self._charset == "utf-8" or (self._charset == "ascii" and data.isascii()):
            return data
        return data.decode().encode(self._charset, JSON_ESCAPE)

    def _default(self, o: Any) -> Any:
        if isinstance(o, _Encoded):
            self._marked.append(o.data)
            return self._mark
        return self._stock_default(o)


class JsonLinesExporter(_SplicingExporter, JsonLinesItemExporter):
    def export_item(self, item: Any) -> None:
        self.file.write(self.encode(item, "\n"))


class JsonExporter(_SplicingExporter, JsonItemExporter):
    def export_item(self, item: Any) -> None:
        data = self.encode(item)
        self._add_comma_after_first()
        self.file.write(data)
