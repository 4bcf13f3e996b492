import random

import pytest

from scrapy_htmlplain.byte_formats.sniffing import is_html


@pytest.mark.parametrize(
    ("label", "body"),
    [
        ("text/html", b""),
        ("TEXT/HTML; charset=x", b"only words"),
        ("text/html", b"\0" * 99 + b"<p>after NULs"),
        ("text/html", "<p>no mark".encode("utf-16-be")),
        ("text/html", "日本語 と 日本語".encode("iso2022_jp") * 9),
        ("text/html, text/html", b"<p>x"),
        ("", b'<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01//EN">'),
        ("", b"\xef\xbb\xbf\n<!-- a > b --><div>x"),
        ("", "<html>".encode("utf-16")),
        ("application/xml", b'<?xml version="1.0"?>\n<html xmlns="http://www.w3.org/1999/xhtml">'),
    ],
)
def test_html(label, body):
    assert is_html(label, body)


@pytest.mark.parametrize(
    ("label", "body"),
    [
        ("text/html", b"\n%PDF-1.4\n1 0 obj"),
        ("text/html", b"\x89PNG\r\n"),
        ("text/html", random.Random(1).randbytes(2000)),
        ("text/plain", b"<b> makes text bold"),
        ("application/json", b'{"a": "<html>"}'),
        ("image/svg+xml", b"<svg><title>x</title></svg>"),
        ("", b'<?xml version="1.0"?><rss>'),
        ("", b"<!--" * 1000),
        ("", b"plain words"),
    ],
)
def test_not_html(label, body):
    assert not is_html(label, body)
