"""Character references (`&eacute;`, `&#233;`), read as browsers read them."""

from html.entities import html5
from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, u64

from .scanning import (
    AMPERSAND,
    EQUALS,
    HASH,
    RETURN,
    SEMICOLON,
    byte_at,
    find_byte_before,
    first_bytes,
    first_hit,
    is_digit,
    is_letter,
    is_printable,
    near_equal,
    slot_of,
    stops_in,
    within,
    word_at,
)

REPLACEMENT: Final = "\ufffd".encode()
_NAMED: Final = {name.encode(): text.encode() for name, text in html5.items()}
AMP: Final[u64] = word_at(b"&amp;", 0)
_LONGEST_WITHOUT_SEMICOLON: Final = 6
_BEYOND_UNICODE: Final = 0x110000
# Numbers in the C1 range mean what those bytes mean in windows-1252.
_C1: Final = [bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(0x80, 0xA0)]


@final
class _Reference:
    def __init__(self, spelling: u64, text: bytes) -> None:
        self.spelling: Final = spelling
        self.text: Final = text


# Pages use the same few short references, and reading one anew takes several times as long.
_SLOT_BITS: Final = 9
_RECENT: Final = vec[_Reference]([_Reference(0, b"")] * (1 << _SLOT_BITS))


def name_end(source: bytes, at: i64, end: i64) -> i64:
    while at < end and (is_letter(source[at]) or is_digit(source[at])):
        at += 1
    return at


def numeric_reference(source: bytes, at: i64, end: i64) -> tuple[bytes, i64]:
    """The character that `&#` at `at` starts, and where the reference ends."""
    base: i64 = 16 if byte_at(source, at + 2) | 0x20 == 0x78 else 10
    first = at + 3 if base == 16 else at + 2
    stop = first
    number: i64 = 0
    while stop < end:
        digit = _digit_value(source[stop])
        if digit >= base:
            break
        number = min(number * base + digit, i64(_BEYOND_UNICODE))
        stop += 1
    if stop == first:
        return b"&", at + 1
    if stop < end and source[stop] == SEMICOLON:
        stop += 1
    if number == 0 or number == _BEYOND_UNICODE or within(number, 0xD800, 0xDFFF):
        return REPLACEMENT, stop
    return (_C1[number - 0x80] if within(number, 0x80, 0x9F) else chr(number)).encode(), stop


def _digit_value(byte: i64) -> i64:
    if is_digit(byte):
        return byte - 0x30
    return (byte | 0x20) - 0x61 + 10 if is_letter(byte) else i64(99)


def reference(source: bytes, at: i64, end: i64, in_attribute: bool) -> tuple[bytes, i64]:
    """The text of the reference at `at` and where it ends. A plain `&` stands for itself."""
    word = word_at(source, at)
    semicolons = stops_in(word, near_equal(word, SEMICOLON))
    if not semicolons:
        return _read_reference(source, at, end, in_attribute)
    length = first_hit(semicolons) + 1
    spelling, stop = first_bytes(word, length), at + length
    slot = slot_of(spelling, _SLOT_BITS)
    recent = _RECENT[slot]
    if recent.spelling == spelling and stop <= end:
        return recent.text, stop
    text, read_until = _read_reference(source, at, end, in_attribute)
    if read_until == stop:
        _RECENT[slot] = _Reference(spelling, text)
    return text, read_until


def _read_reference(source: bytes, at: i64, end: i64, in_attribute: bool) -> tuple[bytes, i64]:
    if byte_at(source, at + 1) == HASH:
        return numeric_reference(source, at, end)
    stop = name_end(source, at + 1, end)
    if stop < end and source[stop] == SEMICOLON:
        text = _NAMED.get(source[at + 1 : stop + 1])
        if text is not None:
            return text, stop + 1
    # `&copy 1999`: old names need no semicolon, except in `href="?a&copy=1"`.
    if in_attribute:
        text = _NAMED.get(source[at + 1 : stop]) if byte_at(source, stop) != EQUALS else None
        return (b"&", at + 1) if text is None else (text, stop)
    stop = min(stop, at + 1 + _LONGEST_WITHOUT_SEMICOLON)
    while stop > at + 2:
        text = _NAMED.get(source[at + 1 : stop])
        if text is not None:
            return text, stop
        stop -= 1
    return b"&", at + 1


def normalised(raw: bytes, nul: bytes) -> bytes:
    """Source bytes with every line end as `\\n`, and `nul` for each NUL."""
    if RETURN in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw.replace(b"\0", nul) if 0 in raw else raw


def verbatim(source: bytes, start: i64, end: i64) -> str:
    """A span in which `&` means nothing."""
    return decode(normalised(source[start:end], REPLACEMENT))


def unescaped(source: bytes, start: i64, end: i64, in_attribute: bool) -> str:
    """A span with its references replaced."""
    if is_printable(source, start, end):
        return decode(source[start:end])
    raw = normalised(source[start:end], REPLACEMENT if in_attribute else b"")
    if AMPERSAND not in raw:
        return decode(raw)
    out = BytesWriter()
    size: i64 = len(raw)
    at: i64 = 0
    while at < size:
        stop = find_byte_before(raw, AMPERSAND, at, size)
        out.write(raw[at:stop])
        if stop == size:
            break
        text, at = reference(raw, stop, size, in_attribute)
        out.write(text)
    return decode(out.getvalue())


def decode(utf8: bytes) -> str:
    """Sources are not validated up front, so bad bytes become U+FFFD here."""
    try:
        return utf8.decode()  # compiles to a direct call
    except UnicodeDecodeError:
        return utf8.decode("utf-8", "replace")


def escape_text(text: str) -> str:
    return _escape_common(text).replace("<", "&lt;").replace(">", "&gt;")


def escape_attribute(value: str) -> str:
    return _escape_common(value).replace('"', "&quot;")


def _escape_common(text: str) -> str:
    return text.replace("&", "&amp;").replace("\r", "&#13;")
