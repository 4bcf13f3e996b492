"""Reads a page's Open Graph tags as one object."""

import re
from typing import Any, Final, final

from mypy_extensions import i64

from ...parser.attributes import Attributes

_STANDARD_PREFIXES: Final = {
    "og": "http://ogp.me/ns#",
    **{
        name: f"http://ogp.me/ns/{name}#"
        for name in ("article", "book", "music", "product", "profile", "video")
    },
}
_DECLARED_PREFIX: Final = re.compile(r"(?<!\w)(\w++):\s*+(\S++)")


@final
class OpenGraph:
    def __init__(self, attributes: Attributes) -> None:
        self._attributes: Final = attributes
        self._prefixes: Final[dict[str, str]] = {}
        self._properties: Final[dict[str, Any]] = {}
        self._filled: Final[set[str]] = set()

    def add_prefixes(self, element: i64) -> None:
        """`<html prefix="fb: http://ogp.me/ns/fb#">` admits properties such as `fb:app_id`."""
        if self._attributes.seek(element, b"prefix"):
            self._prefixes.update(_DECLARED_PREFIX.findall(self._attributes.value()))

    def add_meta(self, meta: i64) -> None:
        """Of a repeated property, the first value that is not blank counts."""
        name = self._attributes.get(meta, b"property")
        if name is None or name in self._filled:
            return
        prefix = name.partition(":")[0]
        address = _STANDARD_PREFIXES.get(prefix) or self._prefixes.get(prefix)
        if address and self._attributes.seek(meta, b"content"):
            self._prefixes[prefix] = address
            value = self._properties[name] = self._attributes.value()
            if value.strip():
                self._filled.add(name)

    def objects(self) -> list[dict[str, Any]]:
        properties = self._properties
        if not properties:
            return []
        if kind := properties.pop("og:type", ""):
            properties["@type"] = kind
        properties["@context"] = self._prefixes
        return [properties]
