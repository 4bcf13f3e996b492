"""The page in an MHTML file, which browsers save as a MIME message (RFC 2557)."""

import re
from contextlib import suppress
from datetime import UTC
from typing import Final

from w3lib.encoding import http_content_type_encoding

from scrapy_htmlplain.byte_formats.sniffing import is_html
from scrapy_htmlplain.saved.pages import SavedPage

MHTML_SUFFIXES: Final = (".mhtml", ".mht")
# The page's title and address come before the Content-Type, and browsers shorten neither.
LONGEST_MIME_HEAD: Final = 4 << 20
_HEADERS: Final = re.compile(
    rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?content-type:\s*(?:multipart/|text/html)", re.IGNORECASE
)
_MARK: Final = b"\xef\xbb\xbf"


def is_mhtml(head: bytes) -> bool:
    return bool(_HEADERS.match(head.removeprefix(_MARK).lstrip()))


def page_in_mhtml(file: SavedPage) -> SavedPage:
    """Raises ValueError if there is no whole page."""
    from email import errors, message_from_bytes, utils

    message = message_from_bytes(file.body.removeprefix(_MARK).lstrip())
    parts = [part for part in message.walk() if not part.is_multipart()]
    pages = [part for part in parts if is_html(part.get_content_type(), b"")]
    if not pages:
        raise ValueError("the MHTML file holds no HTML")
    # The others are its frames.
    start = message.get_param("start")
    root = next((part for part in pages if start and part["Content-ID"] == start), pages[0])
    is_cut = any(isinstance(each, errors.CloseBoundaryNotFoundDefect) for each in message.defects)
    if is_cut and root is parts[-1]:
        raise ValueError("the MHTML file is cut short")
    body = root.get_payload(decode=True)
    assert isinstance(body, bytes)
    stored_url = root["Content-Location"] or message["Snapshot-Content-Location"]
    url = re.sub(r"\s*\n\s*", "", stored_url) if isinstance(stored_url, str) else ""
    saved_at = None
    with suppress(ValueError):
        saved_at = utils.parsedate_to_datetime(str(message["Date"]))
    return file._replace(
        body=body,
        url=url if url.lower().startswith(("http://", "https://")) else file.url,
        encoding=http_content_type_encoding(str(root["Content-Type"])),
        fetched_at=saved_at and saved_at.replace(tzinfo=saved_at.tzinfo or UTC),
    )
