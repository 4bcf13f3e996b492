"""From what a caller holds to the UTF-8 that the parser reads. w3lib knows the encodings."""

from codecs import BOM_UTF8

from w3lib.encoding import html_encoding, html_to_unicode


def text_to_utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        # A trip through UTF-16 joins surrogate pairs and replaces lone halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def body_to_utf8(body: bytes, encoding: str | None, url: str | None) -> bytes:
    """UTF-8 is passed through, so the usual page is never decoded as a whole."""
    if encoding == "utf-8" and body and body[0] < 0x80:  # only a BOM could outrank the label
        return body
    found = html_encoding(encoding and f"charset={encoding}", body, url=url)
    if found == "utf-8":
        return body.removeprefix(BOM_UTF8)
    return html_to_unicode(f"charset={found}", body)[1].encode()
