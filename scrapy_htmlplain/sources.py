"""Parses whatever `parse` is given. It recognises Scrapy's types without importing Scrapy."""

import sys
from typing import Any

from w3lib.encoding import http_content_type_encoding, resolve_encoding

from .parser.decoding import body_to_utf8, check_encoding, is_cut_at_meta, is_encoding, text_to_utf8
from .parser.limits import MAX_NODES
from .parser.references import escape_text
from .parser.tokenizer import parse_tree
from .parser.tree import Tree

_Page = tuple[bytes, str | None, str]  # the markup as UTF-8, its URL, the encoding that it had


def parse_source(
    source: object, url: object, encoding: object, max_nodes: int = MAX_NODES
) -> tuple[Tree, str | None]:
    """The tree, and the page's URL if it is given or the source knows it."""
    if not (url is None or isinstance(url, str)):
        raise TypeError(f"url must be a str, not {type(url).__name__}")
    if not (encoding is None or isinstance(encoding, str)):
        raise TypeError(f"encoding must be a str, not {type(encoding).__name__}")
    if encoding and encoding != "utf-8":
        check_encoding(encoding)
    utf8, page_url, page_encoding = _read(source, url, encoding)
    tree = parse_tree(utf8, max_nodes)
    tree.encoding = page_encoding
    return tree, page_url


def _read(source: Any, url: str | None, encoding: str | None) -> _Page:
    if isinstance(source, bytes):
        utf8, found = body_to_utf8(source, encoding, url)
        return utf8, url, found
    if isinstance(source, str):
        found = (encoding and resolve_encoding(encoding)) or "utf-8"
        return text_to_utf8(source.removeprefix("\ufeff")), url, found
    if isinstance(source, bytearray | memoryview):
        return _read(bytes(source), url, encoding)
    if _is_a(source, "scrapy.http", "Response"):
        return _read(source.body, url or source.url, encoding or _response_encoding(source))
    if _is_a(source, "parsel", "Selector"):
        return _read_selected([source], url)
    if _is_a(source, "parsel", "SelectorList"):
        return _read_selected(source, url)
    if callable(getattr(source, "read", None)):
        return _read(source.read(), url, encoding)
    raise TypeError(
        "expected a str, bytes, an open file, a Scrapy response or a Selector, "
        f"not {type(source).__name__}"
    )


def _response_encoding(response: Any) -> str | None:
    """A wrong label is not the caller's mistake, so it is ignored, as browsers ignore it."""
    if is_cut_at_meta(response.body):
        header: bytes = response.headers.get(b"Content-Type") or b""
        return http_content_type_encoding(header.decode("latin-1"))
    encoding: str | None = getattr(response, "encoding", None)
    return encoding if encoding and is_encoding(encoding) else None


def _read_selected(selectors: Any, url: str | None) -> _Page:
    markup = "\n".join(_selected_markup(selector) for selector in selectors)
    response = getattr(selectors[0], "response", None) if selectors else None
    return text_to_utf8(markup), url or getattr(response, "url", None), "utf-8"


def _selected_markup(selector: Any) -> str:
    """`::text` and `::attr()` select plain strings, which must not be read as markup."""
    selected: str = selector.get()
    return escape_text(selected) if isinstance(selector.root, str) else selected


def _is_a(source: object, module: str, class_name: str) -> bool:
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], class_name))
