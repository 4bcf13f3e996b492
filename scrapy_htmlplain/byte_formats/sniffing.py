"""Tells HTML from everything else, by a body's label and its first bytes. Needs no Scrapy."""

import re
from typing import Final

from w3lib.encoding import read_bom

_HEAD_SIZE: Final = 4096
_LARGEST_MISLABELLED: Final = 1024 * 1024
_HTML_TYPES: Final = ("text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml")
_UNKNOWN_TYPES: Final = ("", "unknown/unknown", "application/unknown", "*/*")
_BINARY_SIGNATURES: Final = (
    b"%PDF-",
    b"%!PS-Adobe-",
    b"{\\rtf",
    b"\x89PNG",
    b"GIF87a",
    b"GIF89a",
    b"\xff\xd8\xff",
    b"PK\x03\x04",
    b"\x1f\x8b\x08",
)
# Escape is left out: ISO-2022-JP text is full of it.
_BINARY_BYTES: Final = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
_PROLOGUE: Final = rb"(?:\s|<\?[^>]*>|<!--.*?-->)*+"
_WHOLE_PAGE: Final = re.compile(_PROLOGUE + rb"<(?:!doctype\s+html|html)[\s>]", re.I | re.S)
_ANY_HTML: Final = re.compile(
    _PROLOGUE + rb"<(?:!doctype\s+html|html|head|body|meta|link|title|script|style|iframe|h[1-6]"
    rb"|div|span|font|center|table|ul|ol|main|article|section|header|nav|a|b|br|p)[\s/>]",
    re.I | re.S,
)
_MARKUP: Final = re.compile(rb"</?[a-z][a-z\d:-]*(?:\s|/?>)|<!|&#?\w+;", re.I)


def media_type(content_type: str) -> str:
    """`Text/HTML; charset=x` and the doubled `text/html, text/html` both give `text/html`."""
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def is_html(content_type: str, body: bytes) -> bool:
    """A label of HTML holds unless the body is binary; any other yields to a whole HTML page."""
    label = media_type(content_type)
    if label in _HTML_TYPES and body.startswith(b"<"):
        return True
    if label in _HTML_TYPES:
        return not is_binary(body)
    return bool((_ANY_HTML if label in _UNKNOWN_TYPES else _WHOLE_PAGE).match(_head(body)))


def may_be_html(content_type: str, size: int) -> bool:
    """Whether a download is worth finishing, going by its headers."""
    label = media_type(content_type)
    if label.startswith(("audio/", "font/", "image/", "video/")):
        return False
    return label in _HTML_TYPES or label in _UNKNOWN_TYPES or size <= _LARGEST_MISLABELLED


def has_markup(body: bytes) -> bool:
    """Whether there is any tag or character reference near the start."""
    return bool(_MARKUP.search(_head(body)))


def is_binary(body: bytes) -> bool:
    head = _head(body).lstrip()
    if head.startswith(b"<"):
        return False
    if head.startswith(_BINARY_SIGNATURES):
        return True
    # A ninth of compressed data is control bytes. UTF-16 and stray NULs come with markup.
    controls = len(head) - len(head.translate(None, _BINARY_BYTES))
    return controls > 4 + len(head) // 20 and not _ANY_HTML.match(head.replace(b"\0", b""))


def _head(body: bytes) -> bytes:
    """The start of a body, as UTF-8 if a byte-order mark says that it is in another encoding."""
    head = body[:_HEAD_SIZE]
    encoding, mark = read_bom(head)
    return head[len(mark) :].decode(encoding, "ignore").encode() if encoding and mark else head
