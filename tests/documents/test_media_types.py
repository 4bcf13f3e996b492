import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.documents import docx_of

from scrapy_htmlplain.documents.media_types import (
    DOCUMENT_SUFFIXES,
    DOCX,
    MARKDOWN,
    PDF,
    PLAIN_TEXT,
    document_type,
)

WORD = docx_of("Tides")


def plain_zip():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as package:
        package.writestr("notes/word/document.xml", "x")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("label", "body", "name", "expected"),
    [
        ("text/html", b"%PDF-1.7", "a.html", PDF),
        ("", b"\xef\xbb\xbf\n%PDF-1.4", "", PDF),
        ("Application/PDF; x=y", b"junk", "", PDF),
        ("application/pdf", b"<!doctype html><p>Sign in", "a.pdf", None),
        ("application/octet-stream", WORD, "/get", DOCX),
        ("application/pdf", WORD, "a.pdf", DOCX),
        ("", WORD[:500], "A.DOCX", DOCX),
        ("application/zip", plain_zip(), "a.zip", None),
        ("text/plain", b"# Tides", "/README.md", MARKDOWN),
        ("", b"<h1 align=center>Tides</h1>", "README.md", MARKDOWN),
        ("text/html", b"<p>Rendered", "/README.md", None),
        ("text/plain; charset=utf-16", "Tides".encode("utf-16"), "", PLAIN_TEXT),
        ("text/plain", b"<html><p>Tides", "a.txt", None),
        ("text/plain", b"\x89PNG\r\n", "a.txt", None),
        ("image/png", b"\x89PNG\r\n", "a.pdf", None),
        ("text/css", b"p { margin: 0 }", "a.css", None),
        ("", b"Tides", "/txt", None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_content_outranks_the_label_and_the_name(label, body, name, expected):
    assert document_type(label, body, name) == expected


@given(st.integers(0, len(WORD)), st.binary(max_size=30))
def test_a_damaged_package_is_told_without_an_error(place, junk):
    body = WORD[:place] + junk + WORD[place + len(junk) :]
    assert document_type("", body) in (None, *DOCUMENT_SUFFIXES.values())
