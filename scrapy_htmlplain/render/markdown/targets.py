"""The URLs of links and images, absolute and escaped to stand between parentheses."""

import re
from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, u8

from ...parser.attributes import Attributes
from ...parser.references import decode
from ...parser.scanning import (
    AMPERSAND,
    COLON,
    GREATER,
    HASH,
    LESS,
    SEMICOLON,
    SLASH,
    SPACE,
    byte_at,
    find_byte_before,
    is_letter,
    matches,
)
from ...parser.urls import UrlResolver
from ..byte_runs import BACKSLASH, is_plain_url, stands_at
from .escaping import CLOSE_PARENTHESIS, OPEN_PARENTHESIS, starts_reference

_DELETE: Final = 0x7F
# What needs no escape in any part of a URL, nor in HTML or Markdown.
_PLAIN: Final = vec[u8](
    [int(bytes([n]).isalnum() or n in b"!#$%*+,-./:;=?@_~") for n in range(256)]
)
_IN_HOST: Final = vec[u8]([int(n in b"abcdefghijklmnopqrstuvwxyz0123456789.-") for n in range(256)])
_PAIRED_PARENTHESES: Final = re.compile(rb"[^()]*+(?:\([^()]*+\)[^()]*+)*+")


@final
class Targets:
    """Each method returns no bytes for a URL that is to be dropped."""

    def __init__(self, resolver: UrlResolver) -> None:
        self._resolver: Final = resolver
        self._stems: Final[dict[bytes, bytes]] = {}
        # The last stem, which the next URL most often shares.
        self._stem = self._target = b""
        self._keeps_stem = False

    def plain(self, attributes: Attributes) -> bytes:
        """The target of the current value, if it is a stem and a tail that can stay as it is.

        Nearly all are, and a page has few stems, so this is several times faster than `of`.
        """
        source, start, end = attributes.source, attributes.value_start, attributes.value_end
        tail = _stem_end(source, start, end)
        if tail > end:
            return b""
        if not (tail - start == len(self._stem) and stands_at(source, start, self._stem)):
            self._read_stem(source[start:tail])
        if not len(self._target):
            return b""
        # From the stem's last byte on, so that a `..` segment after it shows.
        if not is_plain_url(source, tail - 1, end):
            return self._with_query(source[start:end], tail - start)
        if self._keeps_stem:
            return source[start:end]
        return self._target + source[tail:end]

    def _read_stem(self, stem: bytes) -> None:
        target = stem if _is_plain_origin(stem) else self._stems.get(stem)
        if target is None:
            is_plain = stem.startswith(b"../") or is_plain_url(stem, 0, len(stem))
            target = self._stems[stem] = self.of(decode(stem)) if is_plain else b""
        self._stem, self._target, self._keeps_stem = stem, target, target == stem

    def _with_query(self, url: bytes, tail: i64) -> bytes:
        """The same for one that is plain but for the `&amp;` between its fields."""
        if AMPERSAND not in url:
            return b""
        fields = url[tail - 1 :].split(b"&amp;")
        for field in fields:
            if SEMICOLON in field or not is_plain_url(field, 0, len(field)):
                return b""
        return self._target + b"&".join(fields)[1:]

    def of(self, reference: str) -> bytes:
        url = self._resolver.resolve(reference) if reference else None
        if url is not None and _is_local_file(url):
            # Readers refuse `file:` and show the link's syntax. A saved page's relative links work.
            url = None if _is_local_file(reference) else reference.strip()
        return escaped_url(url.encode("utf-8", "replace")) if url else b""


def _stem_end(source: bytes, start: i64, end: i64) -> i64:
    """The end of `https://host/`, `/`, `../`, `#` or a name's first letter; else beyond `end`."""
    at = start
    if matches(source, at, b"https://"):
        at += 6
    elif matches(source, at, b"http://"):
        at += 5
    first = byte_at(source, at)
    if first == SLASH:
        if byte_at(source, at + 1) != SLASH:
            return at + 1
        slash = find_byte_before(source, SLASH, at + 2, end)
        return slash + 1 if slash > at + 2 else end + 1
    while matches(source, at, b"../"):
        at += 3
    if at > start:
        return at
    if first == HASH or (is_letter(first) and find_byte_before(source, COLON, at, end) == end):
        return at + 1
    return end + 1


def _is_plain_origin(stem: bytes) -> bool:
    """Whether it is `https://host/` as a resolver would write it."""
    at: i64 = len(b"https://")
    while at < len(stem) and _IN_HOST[stem[at]]:
        at += 1
    return at == len(stem) - 1 and stem.startswith(b"https://")


def _is_local_file(url: str) -> bool:
    return not url.startswith("http") and url.lstrip()[:5].lower() == "file:"


def escaped_url(url: bytes) -> bytes:
    plain = _PLAIN
    for at in range(i64(len(url))):
        byte: i64 = url[at]
        if not plain[byte] and (byte != AMPERSAND or starts_reference(url, at)):
            return _with_escapes(url)
    return url


def _with_escapes(url: bytes) -> bytes:
    out = BytesWriter()
    unpaired = _PAIRED_PARENTHESES.fullmatch(url) is None
    for at in range(i64(len(url))):
        byte: i64 = url[at]
        if byte <= SPACE or byte in (LESS, GREATER, _DELETE):
            out.write(b"%%%02X" % byte)
            continue
        if (
            byte == BACKSLASH
            or (byte == AMPERSAND and starts_reference(url, at))
            or (unpaired and byte in (OPEN_PARENTHESIS, CLOSE_PARENTHESIS))
        ):
            out.append(BACKSLASH)
        out.append(u8(byte))
    return out.getvalue()
