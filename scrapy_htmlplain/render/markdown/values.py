"""Reads the attributes that matter to Markdown: numbers, URLs, descriptions and tasks."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.scanning import (
    AMPERSAND,
    DASH,
    SPACE,
    byte_at,
    is_digit,
    is_printable,
    matches,
    skip_blanks,
)
from .targets import Targets

_LARGEST: Final = 1_000_000_000
_CANDIDATE: Final = re.compile(
    r"\s*+(\S++)(?:\s++[0-9.]++[wx]\s*+(?:,|$)|(?<=\S,)\s++\S++\s++[0-9.]++[wx])"
)
_SOURCES: Final = [b"data-srcset", b"srcset", b"data-src", b"src"]
_TASK: Final = re.compile(r"task|to-?do|check-?list")
_BLANKS: Final = re.compile(rb"[\0- ]+")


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


def link_url(attributes: Attributes, link: i64, targets: Targets) -> bytes:
    """Escaped, or empty if the link is to be dropped."""
    if not attributes.seek(link, b"href"):
        return b""
    url = targets.plain(attributes)
    return url if len(url) else targets.of(attributes.value())


def read_image(attributes: Attributes, image: i64, targets: Targets) -> tuple[bytes, bytes]:
    """The description and the escaped URL, which is empty for a spacer or a tracking pixel."""
    description = url = lazy_url = b""
    attributes.visit(image)
    while attributes.advance():
        if attributes.is_named(b"src"):
            if not len(url):
                url = _image_url(attributes, targets)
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
            lazy_url = _image_url(attributes, targets)  # `src` stands in until a script runs
    if len(lazy_url):
        return description, lazy_url
    return description, url if len(url) else source_url(attributes, image, targets)


def source_url(attributes: Attributes, element: i64, targets: Targets) -> bytes:
    """The URL that a `source`, a player or an `img` with no `src` has."""
    for name in _SOURCES:
        url = _image_url(attributes, targets) if attributes.seek(element, name) else b""
        if len(url):
            return url
    return b""


def is_task(attributes: Attributes, box: i64, item: i64) -> bool:
    """Whether an `input` shows a task's state. Others unfold menus or belong to forms."""
    given = attributes.all(box)
    if (given.get("type") or "").lower() != "checkbox":
        return False
    names = f"{given.get('class')} {attributes.get(item, b'class')}"
    return "disabled" in given or set(given) <= {"type", "checked"} or bool(_TASK.search(names))


def _image_url(attributes: Attributes, targets: Targets) -> bytes:
    """The current value as a URL, or the first of a list such as `a.png 1x, b.png 2x`."""
    url = targets.plain(attributes)
    if len(url) or matches(attributes.source, attributes.value_start, b"data:"):
        return url
    value = attributes.value()
    candidate = _CANDIDATE.match(value) if " " in value else None
    if candidate is not None:
        value = candidate[1].removesuffix(",")
    return b"" if "{width}" in value else targets.of(value)  # left for a script to fill in


def _description(attributes: Attributes) -> bytes:
    """On one line, and with no control byte that would be taken for a mark."""
    source, start, end = attributes.source, attributes.value_start, attributes.value_end
    text = source[start:end]
    if is_printable(source, start, end):
        return text
    if AMPERSAND in text:
        text = attributes.value().encode()
    for at in range(i64(len(text))):
        if i64(text[at]) < SPACE:
            return _BLANKS.sub(b" ", text).strip()
    return text
