"""From what a caller holds to the UTF-8 that the parser reads. w3lib knows the encodings."""

from codecs import BOM_UTF8
from typing import Final

from w3lib.encoding import html_encoding, html_to_unicode, resolve_encoding

_SLICE: Final = 3072


def text_to_utf8(text: str) -> bytes:
    try:
        if len(text) <= _SLICE or text.isascii():
            return text.encode()
        # One wide character makes Python encode a whole string slowly. Most slices of a page
        # have none, and are only copied.
        return b"".join([text[at : at + _SLICE].encode() for at in range(0, len(text), _SLICE)])
    except UnicodeEncodeError:
        # A trip through UTF-16 joins surrogate pairs and replaces lone halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def is_encoding(name: str) -> bool:
    """Whether browsers or Python know a text encoding by this name."""
    try:
        return _is_web_encoding(name) or b"a".decode(name, "replace") is not None
    except (LookupError, ValueError):
        return False


def check_encoding(name: str) -> None:
    if not is_encoding(name):
        raise ValueError(f"unknown encoding {name!r}")


def _is_web_encoding(name: str) -> bool:
    """Browsers know a few more by name, such as `hz`, only to show nothing of the page."""
    return resolve_encoding(name) not in (None, "replacement")


def is_cut_at_meta(body: bytes) -> bool:
    """w3lib 2.6 panics when it looks for the encoding of such a body. One more byte cures it."""
    return body[-5:].lower() == b"<meta"


def body_to_utf8(body: bytes, encoding: str | None, url: str | None) -> tuple[bytes, str]:
    """The markup, and the encoding that it had. The usual page, in UTF-8, is never decoded."""
    if encoding == "utf-8" and body and body[0] < 0x80:  # only a BOM could outrank the label
        return body, "utf-8"
    if encoding and not _is_web_encoding(encoding):
        return text_to_utf8(body.decode(encoding, "replace").removeprefix("\ufeff")), "utf-8"
    label = encoding and f"charset={resolve_encoding(encoding)}"
    found = html_encoding(label, body + b" " if is_cut_at_meta(body) else body, url=url)
    if found == "utf-8":
        return body.removeprefix(BOM_UTF8), found
    return html_to_unicode(f"charset={found}", body)[1].encode(), found
