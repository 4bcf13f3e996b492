"""XML that is well-formed whatever an item holds, with nested outputs as JSON."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Final
from xml.etree.ElementTree import ParseError, fromstring
from xml.sax.saxutils import XMLFilterBase
from xml.sax.xmlreader import AttributesImpl

from scrapy.exporters import XmlItemExporter

from scrapy_htmlplain.datasets.base import OutputExporter, json_text

_FORBIDDEN: Final = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class XmlExporter(OutputExporter, XmlItemExporter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        guard = _WellFormed(self.encoding or "utf-8", own=(self.root_element, self.item_element))
        guard.setContentHandler(self.xg)
        self.xg = guard  # type: ignore[assignment]

    def serialize_output(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if isinstance(value, list | dict):
            return json_text(value).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
        return "" if value is None else value


class _WellFormed(XMLFilterBase):
    """A key that is no XML name becomes `<field name="...">`, a forbidden character U+FFFD."""

    def __init__(self, encoding: str, own: tuple[str, ...]) -> None:
        super().__init__()
        self._encoding = encoding
        self._own = own

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if self._allows(name):
            super().startElement(name, attrs)
        else:
            super().startElement("field", AttributesImpl({"name": _clean(str(name))}))

    def endElement(self, name: str) -> None:
        super().endElement(name if self._allows(name) else "field")

    def characters(self, content: str) -> None:
        super().characters(_clean(content))

    def _allows(self, name: object) -> bool:
        return name in self._own or (isinstance(name, str) and _is_name(name, self._encoding))


def _clean(text: str) -> str:
    return _FORBIDDEN.sub("\ufffd", text)


@lru_cache(maxsize=1024)
def _is_name(name: str, encoding: str) -> bool:
    try:
        name.encode(encoding)
        return fromstring(f"<{name}/>").tag == name
    except (ParseError, UnicodeError):
        return False
