"""XML laid out as Scrapy's, but well-formed whatever a row holds, with nested outputs as JSON."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import IO, Any, Final
from xml.etree.ElementTree import ParseError, fromstring
from xml.sax.saxutils import escape, quoteattr

from scrapy_htmlplain.datasets.formats import Columns, Format, Row
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.values import EncodedJson, json_text
from scrapy_htmlplain.datasets.targets import CannotAppend

_FORBIDDEN: Final = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Xml(Format):
    def __init__(
        self,
        layout: Columns,
        old: OldFile | None,
        item_element: str = "item",
        root_element: str = "items",
    ) -> None:
        if old:
            raise CannotAppend("it is one XML document; replace it, or use .jsonl")
        super().__init__(layout, old)
        self._item, self._root = item_element, root_element
        self._encode = codecs.getincrementalencoder(layout.encoding)("xmlcharrefreplace").encode
        self._step = " " * (layout.indent or 0)
        self._after_field = "\n" if self._step else ""
        self._after_item = "" if layout.indent is None else "\n"

    def start(self, file: IO[bytes]) -> None:
        super().start(file)
        declaration = f'<?xml version="1.0" encoding="{self.layout.encoding}"?>\n'
        file.write(self._encode(f"{declaration}<{self._root}>{self._after_item}"))

    def write(self, row: Row) -> None:
        parts = [f"{self._step}<{self._item}>{self._after_field}"]
        for name, value in row.items():
            parts += self._element(name, _flat(value) if name in self.layout.outputs else value, 2)
        parts.append(f"{self._step}</{self._item}>{self._after_item}")
        self.file.write(self._encode("".join(parts)))

    def finish(self) -> None:
        self.file.write(self._encode(f"</{self._root}>"))

    def _element(self, name: object, value: Any, depth: int) -> Iterator[str]:
        """A key that is no XML name becomes `<field name="...">`."""
        is_name = isinstance(name, str) and _is_name(name, self.layout.encoding)
        yield self._step * depth
        yield f"<{name}>" if is_name else f"<field name={quoteattr(_clean(str(name)))}>"
        if isinstance(value, Iterable) and not isinstance(value, str | bytes):
            children = (
                value.items() if isinstance(value, Mapping) else (("value", v) for v in value)
            )
            yield self._after_field
            for child_name, child in children:
                yield from self._element(child_name, child, depth + 1)
            yield self._step * depth
        else:
            yield escape(_clean(str(_flat(value) if isinstance(value, EncodedJson) else value)))
        yield f"</{name if is_name else 'field'}>{self._after_field}"


def _flat(value: Any) -> Any:
    if isinstance(value, list | dict | EncodedJson):
        return json_text(value).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
    return "" if value is None else value


def _clean(text: str) -> str:
    return _FORBIDDEN.sub("\ufffd", text)


@lru_cache(maxsize=1024)
def _is_name(name: str, encoding: str) -> bool:
    try:
        name.encode(encoding)
        return fromstring(f"<{name}/>").tag == name
    except (ParseError, UnicodeError):
        return False
