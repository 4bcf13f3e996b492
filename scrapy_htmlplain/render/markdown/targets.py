"""The URLs of links and images, absolute and escaped to stand between parentheses."""

import re
from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from ...parser.attributes import Attributes
from ...parser.references import AMP, decode, reference
from ...parser.scanning import (
    AMPERSAND,
    BACKSLASH,
    COLON,
    GREATER,
    HASH,
    LESS,
    SLASH,
    SPACE,
    begins_with,
    byte_at,
    find_byte_before,
    is_letter,
    matches,
    word_at,
)
from ...parser.urls import UrlResolver
from ..byte_runs import DOT, find_unusual_in_url, repeats
from .escaping import CLOSE_PARENTHESIS, OPEN_PARENTHESIS, starts_reference

_DELETE: Final = 0x7F
_NOT_PLAIN: Final = -1
# What needs no escape in any part of a URL, nor in HTML or Markdown.
_PLAIN: Final = vec[u8](
    [int(bytes([n]).isalnum() or n in b"!#$%*+,-./:;=?@_~") for n in range(256)]
)
_IN_HOST: Final = vec[u8]([int(n in b"abcdefghijklmnopqrstuvwxyz0123456789.-") for n in range(256)])
_HTTPS: Final[u64] = word_at(b"https://", 0)
_PAIRED_PARENTHESES: Final = re.compile(rb"[^()]*+(?:\([^()]*+\)[^()]*+)*+")


@final
class Targets:
    """Each method returns no bytes for a URL that is to be dropped."""

    def __init__(self, resolver: UrlResolver) -> None:
        self._resolver: Final = resolver
        self._stems: Final[dict[bytes, bytes]] = {}
        # The last stem, which the next URL most often shares.
        self._stem_start: i64 = 0
        self._stem_length: i64 = 0
        self._target = b""
        self._keeps_stem = False

    def plain(self, attributes: Attributes) -> bytes:
        """The target of the current value, if it is a stem and a tail that can stay as it is.

        Nearly all are, and a page has few stems, so this is several times faster than `of`.
        """
        source, start, end = attributes.source, attributes.value_start, attributes.value_end
        tail = _stem_end(source, start, end)
        if tail > end:
            return b""
        length = tail - start
        if not (length == self._stem_length and repeats(source, start, self._stem_start, length)):
            self._read_stem(source, start, tail)
        if not (self._keeps_stem or len(self._target)):
            return b""
        # From the stem's last byte on, so that a `..` segment after it shows.
        escapes = _escaped_ampersands(source, tail - 1, end)
        if escapes == _NOT_PLAIN:
            return b""
        url = source[start:end] if self._keeps_stem else self._target + source[tail:end]
        return url.replace(b"&amp;", b"&") if escapes else url

    def _read_stem(self, source: bytes, start: i64, end: i64) -> None:
        self._stem_start, self._stem_length = start, end - start
        self._keeps_stem = _is_plain_origin(source, start, end)
        if not self._keeps_stem:
            stem = source[start:end]
            target = self._stems.get(stem)
            if target is None:
                is_plain = stem.startswith(b"../") or not _escaped_ampersands(stem, 0, len(stem))
                target = self._stems[stem] = self.of(decode(stem)) if is_plain else b""
            self._target, self._keeps_stem = target, target == stem

    def of(self, href: str) -> bytes:
        url = self._resolver.resolve(href) if href else None
        if url is not None and _is_local_file(url):
            # Readers refuse `file:` and show the link's syntax. A saved page's relative links work.
            url = None if _is_local_file(href) else href.strip()
        return escaped_url(url.encode("utf-8", "replace")) if url else b""


def _stem_end(source: bytes, start: i64, end: i64) -> i64:
    """The end of `https://host/`, `/`, `../`, `#` or a name's first letter; else beyond `end`."""
    at = start
    if word_at(source, at) == _HTTPS:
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


def _is_plain_origin(source: bytes, at: i64, end: i64) -> bool:
    """Whether a stem is `https://host/` as a resolver would write it."""
    if word_at(source, at) != _HTTPS:
        return False
    at += len(b"https://")
    while at < end and _IN_HOST[source[at]]:
        at += 1
    return at == end - 1


def _escaped_ampersands(source: bytes, at: i64, end: i64) -> i64:
    """How many `&amp;` a part of a URL has, if nothing else in it changes; else `_NOT_PLAIN`."""
    count: i64 = 0
    while (at := find_unusual_in_url(source, at)) < end:
        byte: i64 = source[at]
        if byte == AMPERSAND:
            if begins_with(word_at(source, at), AMP, len(b"&amp;")):
                at, count = at + len(b"amp;"), count + 1
            elif reference(source, at, end, True)[1] > at + 1:
                return _NOT_PLAIN
            if starts_reference(source, at):
                return _NOT_PLAIN
        elif not _PLAIN[byte] or (byte == SLASH and _may_be_dot_segment(source, at + 1)):
            return _NOT_PLAIN
        at += 1
    return count


def _may_be_dot_segment(source: bytes, at: i64) -> bool:
    if byte_at(source, at) == DOT:
        return not is_letter(byte_at(source, at + 1))
    return matches(source, at, b"%2e")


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
