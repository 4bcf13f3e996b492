"""Reads the attributes that end up in Markdown: numbers, URLs and images' descriptions."""

import re
from typing import Final

from librt.strings import BytesWriter
from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.scanning import AMPERSAND, DASH, byte_at, is_digit, skip_blanks
from ...parser.urls import UrlResolver
from .escaping import BACKSLASH, CLOSE_PARENTHESIS, OPEN_PARENTHESIS, starts_reference

_LARGEST: Final = 1_000_000_000
_PERCENT_ENCODED: Final = bytes([n <= 0x20 or n in b"<>`\x7f" for n in range(256)])
_UNUSUAL: Final = bytes([_PERCENT_ENCODED[n] or n in b"&()\\" for n in range(256)])
_PAIRED_PARENTHESES: Final = re.compile(rb"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_UNPRINTABLE: Final = re.compile("[\0-\x1f\ufffe\uffff]")


def integer(attributes: Attributes, element: i64, name: bytes, default: i64) -> i64:
    return _integer_value(attributes, default) if attributes.seek(element, name) else default


def _integer_value(attributes: Attributes, default: i64) -> i64:
    if not attributes.has_value():
        return default
    source = attributes.source
    at = skip_blanks(source, attributes.value_start)
    sign: i64 = 1
    if byte_at(source, at) == DASH:
        sign, at = -1, at + 1
    if not is_digit(byte_at(source, at)):
        return default
    number: i64 = 0
    while is_digit(byte_at(source, at)):
        number = min(number * 10 + byte_at(source, at) - 0x30, i64(_LARGEST))
        at += 1
    return sign * number


def link_url(attributes: Attributes, link: i64, resolver: UrlResolver) -> bytes:
    """Escaped, or empty if the link is to be dropped."""
    return _url(attributes.value(), resolver) if attributes.seek(link, b"href") else b""


def read_image(attributes: Attributes, image: i64, resolver: UrlResolver) -> tuple[bytes, bytes]:
    """The description and the escaped URL, which is empty for a spacer or a tracking pixel."""
    description = source = lazy_source = candidates = ""
    attributes.visit(image)
    while attributes.advance():
        if attributes.is_named(b"src"):
            source = source or attributes.value()
        elif attributes.is_named(b"alt"):
            description = description or attributes.value()
        elif attributes.is_named(b"width") or attributes.is_named(b"height"):
            if _integer_value(attributes, _LARGEST) == 1:
                return b"", b""
        elif (
            attributes.is_named(b"data-src")
            or attributes.is_named(b"data-lazy-src")
            or attributes.is_named(b"data-original")
        ):
            lazy_source = attributes.value()  # `src` is a placeholder until a script runs
        elif not source and attributes.is_named(b"srcset"):
            candidates = attributes.value()
    url = _url(lazy_source, resolver) or _url(source, resolver)
    if not url and candidates.strip():
        url = _url(candidates.split(None, 1)[0].rstrip(","), resolver)
    if not description.isprintable():
        description = _UNPRINTABLE.sub(" ", description)
    return " ".join(description.split()).encode(), url


def _url(reference: str, resolver: UrlResolver) -> bytes:
    url = resolver.resolve(reference) if reference else None
    if url and _is_local_file(url):
        # Readers refuse `file:` and show the link's syntax. On a saved page, relative links work.
        url = None if _is_local_file(reference) else reference.strip()
    return _escaped(url.encode("utf-8", "replace")) if url else b""


def _is_local_file(url: str) -> bool:
    return not url.startswith("http") and url.lstrip()[:5].lower() == "file:"


def _escaped(url: bytes) -> bytes:
    unusual = _UNUSUAL
    for at in range(i64(len(url))):
        if unusual[url[at]] and (url[at] != AMPERSAND or starts_reference(url, at)):
            return _with_escapes(url)
    return url


def _with_escapes(url: bytes) -> bytes:
    out = BytesWriter()
    paired = _PAIRED_PARENTHESES.fullmatch(url) is not None
    for at in range(i64(len(url))):
        byte: i64 = url[at]
        if _PERCENT_ENCODED[byte]:
            out.write(b"%%%02X" % byte)
            continue
        if (
            byte == BACKSLASH
            or (byte == AMPERSAND and starts_reference(url, at))
            or (byte in (OPEN_PARENTHESIS, CLOSE_PARENTHESIS) and not paired)
        ):
            out.append(BACKSLASH)
        out.append(byte)
    return out.getvalue()
