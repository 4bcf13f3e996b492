"""Turns whatever `parse` is given into UTF-8. It recognises Scrapy's types without importing it."""

import sys
from typing import Any

from .parser.decoding import body_to_utf8, text_to_utf8
from .parser.references import escape_text


def read_source(source: object, url: object, encoding: object) -> tuple[bytes, str | None]:
    """The markup, and the page's URL if it is given or the source knows it."""
    if not (url is None or isinstance(url, str)):
        raise TypeError(f"url must be a str, not {type(url).__name__}")
    if not (encoding is None or isinstance(encoding, str)):
        raise TypeError(f"encoding must be a str, not {type(encoding).__name__}")
    if isinstance(source, str):
        return text_to_utf8(source.removeprefix("\ufeff")), url
    if isinstance(source, bytes):
        return body_to_utf8(source, encoding, url), url
    return _read_object(source, url, encoding)


def _read_object(source: Any, url: str | None, encoding: str | None) -> tuple[bytes, str | None]:
    if isinstance(source, bytearray | memoryview):
        return read_source(bytes(source), url, encoding)
    if _is_a(source, "scrapy.http", "Response"):
        return read_source(
            source.body, url or source.url, encoding or getattr(source, "encoding", None)
        )
    if _is_a(source, "parsel", "Selector"):
        source = [source]
    elif not _is_a(source, "parsel", "SelectorList"):
        if not callable(getattr(source, "read", None)):
            raise TypeError(
                "expected a str, bytes, an open file, a Scrapy response or a Selector, "
                f"not {type(source).__name__}"
            )
        return read_source(source.read(), url, encoding)
    response = getattr(source[0], "response", None) if source else None
    markup = "\n".join(_selected_markup(selector) for selector in source)
    return text_to_utf8(markup), url or getattr(response, "url", None)


def _selected_markup(selector: Any) -> str:
    """`::text` and `::attr()` select plain strings, which must not be read as markup."""
    selected: str = selector.get()
    return escape_text(selected) if isinstance(selector.root, str) else selected


def _is_a(source: object, module: str, class_name: str) -> bool:
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], class_name))
