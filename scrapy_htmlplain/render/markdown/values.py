"""Reads the attributes that matter to Markdown: numbers, URLs and images' descriptions."""

import re
from typing import Final

from librt.strings import BytesWriter
from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.scanning import (
    AMPERSAND,
    DASH,
    GREATER,
    LESS,
    LOW_BITS,
    SEMICOLON,
    SPACE,
    WORD,
    byte_at,
    first_hit,
    is_digit,
    matches,
    near_below,
    near_equal,
    skip_blanks,
    stops_in,
    word_at,
)
from ...parser.urls import UrlResolver
from .escaping import BACKSLASH, CLOSE_PARENTHESIS, OPEN_PARENTHESIS, starts_reference

_LARGEST: Final = 1_000_000_000
_DELETE: Final = 0x7F
_PAIRED_PARENTHESES: Final = re.compile(rb"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_NORMAL_WEIGHT: Final = re.compile(r"font-weight: *(?:normal|400)")
_BLANKS: Final = re.compile("[\0- ]+")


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


def is_normal_weight(attributes: Attributes, element: i64) -> bool:
    """Text pasted from Google Docs is wrapped whole in a `b` that its style makes plain."""
    style = attributes.get(element, b"style")
    return style is not None and _NORMAL_WEIGHT.search(style) is not None


def link_url(attributes: Attributes, link: i64, resolver: UrlResolver) -> bytes:
    """Escaped, or empty if the link is to be dropped."""
    return _url(attributes.value(), resolver) if attributes.seek(link, b"href") else b""


def read_image(attributes: Attributes, image: i64, resolver: UrlResolver) -> tuple[bytes, bytes]:
    """The description and the escaped URL, which is empty for a spacer or a tracking pixel."""
    description = url = lazy_url = b""
    attributes.visit(image)
    while attributes.advance():
        if attributes.is_named(b"src"):
            if not len(url) and not matches(attributes.source, attributes.value_start, b"data:"):
                url = _url(attributes.value(), resolver)
        elif attributes.is_named(b"alt"):
            description = _description(attributes)
        elif attributes.is_named(b"width") or attributes.is_named(b"height"):
            if _integer_value(attributes, _LARGEST) == 1:
                return b"", b""
        elif (
            attributes.is_named(b"data-src")
            or attributes.is_named(b"data-lazy-src")
            or attributes.is_named(b"data-original")
        ):
            lazy_url = _url(_lazy_source(attributes.value()), resolver)
    if len(lazy_url):
        return description, lazy_url
    if not len(url) and attributes.seek(image, b"srcset"):
        url = _url(_first_candidate(attributes.value()), resolver)
    return description, url


def _lazy_source(value: str) -> str:
    """What a script would put in `src`. It is given as a URL, a `srcset` or a template."""
    if ", " in value:
        value = _first_candidate(value)
    return "" if "{" in value else value


def _first_candidate(srcset: str) -> str:
    return "".join(srcset.split(None, 1)[:1]).rstrip(",")


def _description(attributes: Attributes) -> bytes:
    source, start, end = attributes.source, attributes.value_start, attributes.value_end
    for at in range(start, end):
        byte: i64 = source[at]
        if byte < SPACE or byte == AMPERSAND:
            return _BLANKS.sub(" ", attributes.value()).strip().encode()
    return source[start:end]


def _url(reference: str, resolver: UrlResolver) -> bytes:
    url = resolver.resolve(reference) if reference else None
    if url is not None and _is_local_file(url):
        # Readers refuse `file:` and show the link's syntax. On a saved page, relative links work.
        url = None if _is_local_file(reference) else reference.strip()
    return _escaped(url.encode("utf-8", "replace")) if url else b""


def _is_local_file(url: str) -> bool:
    return not url.startswith(("http", "/", "#")) and url.lstrip()[:5].lower() == "file:"


def _escaped(url: bytes) -> bytes:
    size: i64 = len(url)
    at: i64 = 0
    while at < size:
        word = word_at(url, at)
        near = near_below(word, SPACE + 1) | near_equal(word | LOW_BITS, CLOSE_PARENTHESIS)
        near |= near_equal(word, LESS) | near_equal(word, GREATER) | near_equal(word, _DELETE)
        near |= near_equal(word, BACKSLASH) | near_equal(word, SEMICOLON)  # which ends a reference
        stops = stops_in(word, near)
        if stops:
            return _with_escapes(url) if at + first_hit(stops) < size else url
        at += WORD
    return url


def _with_escapes(url: bytes) -> bytes:
    out = BytesWriter()
    paired = _PAIRED_PARENTHESES.fullmatch(url) is not None
    for at in range(i64(len(url))):
        byte: i64 = url[at]
        if byte <= SPACE or byte in (LESS, GREATER, _DELETE):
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
