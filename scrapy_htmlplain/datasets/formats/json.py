"""JSON and JSON Lines. orjson writes them, unless the user's own fields must look as Scrapy's."""

import codecs
import json
import os
from typing import IO, Any, Final

from scrapy_htmlplain.datasets.formats import Columns, Format, Row
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.values import (
    JSON_ESCAPE,
    EncodedJson,
    as_scrapy_writes,
    json_bytes,
    plain_json,
)
from scrapy_htmlplain.datasets.targets import CannotAppend

# JSON allows these raw, but str.splitlines() and some JavaScript take them for line ends.
_LINE_BREAKS: Final = tuple((c.encode(), json.dumps(c)[1:-1].encode()) for c in "\x85\u2028\u2029")
_MOST_HOPS: Final = 100


def on_one_line(data: bytes) -> bytes:
    for raw, escaped in _LINE_BREAKS:
        if _may_contain(data, raw):
            data = data.replace(raw, escaped)
    return data


def _may_contain(data: bytes, character: bytes) -> bool:
    """Hops between copies of the last byte, 30 times faster than `in` while they are few."""
    end = 0
    for _ in range(_MOST_HOPS):
        end = data.find(character[-1], end) + 1
        if not end or data.endswith(character, 0, end):
            return end > 0
    return True


class _SplicingEncoder(json.JSONEncoder):
    """Writes a mark in the place of each EncodedJson, and then swaps the two."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._mark = os.urandom(16).hex()  # random, so that no page can contain it
        self._marked: list[bytes] = []
        self._other = options.get("default") or as_scrapy_writes
        self.default = self._marking  # type: ignore[method-assign]

    def to_bytes(self, row: Row) -> bytes:
        self._marked.clear()
        frame = self.encode(row).encode("utf-8", JSON_ESCAPE)
        first, *rest = frame.split(f'"{self._mark}"'.encode())
        pairs = zip(self._marked, rest, strict=True)
        return b"".join([first, *(part for pair in pairs for part in pair)])

    def _marking(self, o: Any) -> Any:
        if isinstance(o, EncodedJson):
            self._marked.append(o.data)
            return self._mark
        return self._other(o)


class _Json(Format):
    """`options` are those of json.JSONEncoder, which with any of them writes all but outputs."""

    def __init__(self, layout: Columns, encoding: str, options: dict[str, Any]) -> None:
        super().__init__(layout, None)
        self._encoder = _SplicingEncoder(**{"ensure_ascii": False, **options}) if options else None
        charset = codecs.lookup(encoding).name
        self._charset = "ascii" if charset == "utf-8" and options.get("ensure_ascii") else charset
        self._recode = codecs.getincrementalencoder(self._charset)(JSON_ESCAPE).encode

    def _encode(self, row: Row) -> bytes:
        if self._encoder is None:
            return on_one_line(json_bytes(row))
        marked = {name: self._marked(name, value) for name, value in row.items()}
        return on_one_line(self._encoder.to_bytes(marked))

    def _marked(self, name: str, value: Any) -> Any:
        # The encoder escapes text faster than we could afterwards.
        if name not in self.layout.outputs or (type(value) is str and self._charset == "ascii"):
            return value
        data = plain_json(value)
        return value if data is None else EncodedJson(data)

    def _send(self, data: bytes) -> None:
        is_ready = self._charset == "utf-8" or (self._charset == "ascii" and data.isascii())
        self.file.write(data if is_ready else self._recode(data.decode()))


class JsonLines(_Json):
    def __init__(self, layout: Columns, old: OldFile | None, **options: Any) -> None:
        text = old.read_text(layout.encoding) if old else None
        if text and text.start.lstrip()[:1] not in ("{", ""):
            raise CannotAppend("it is not JSON Lines")
        super().__init__(layout, text.encoding if text else layout.encoding, options)
        self._newline = ((text and text.newline) or "\n").encode()
        self._before = self._newline if text and text.ends_mid_line else b""

    def write(self, row: Row) -> None:
        self._send(b"".join((self._before, self._encode(row), self._newline)))
        self._before = b""


class JsonArray(_Json):
    def __init__(self, layout: Columns, old: OldFile | None, **options: Any) -> None:
        if old:
            raise CannotAppend("it is one JSON document; replace it, or use .jsonl")
        if layout.indent and layout.indent > 0:
            options.setdefault("indent", layout.indent)
        super().__init__(layout, layout.encoding, options)
        self._newline = b"" if layout.indent is None else b"\n"
        self._before = b""

    def start(self, file: IO[bytes]) -> None:
        super().start(file)
        self._send(b"[" + self._newline)

    def write(self, row: Row) -> None:
        self._send(self._before + self._encode(row))
        self._before = b"," + self._newline

    def finish(self) -> None:
        self._send(self._newline + b"]")
