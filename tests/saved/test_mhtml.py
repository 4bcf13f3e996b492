import base64
import gzip
import quopri
from datetime import UTC, datetime

import pytest

from scrapy_htmlplain.saved import read_pages

TEXT = "Le café crème coûte 3 € à l’été."
PAGE = f"<p>{TEXT}"
HEAD = b"""From: <Saved by Blink>
Subject: =?utf-8?Q?Caf=C3=A9?=
Date: Mon, 6 May 2024 09:08:09 +0200
MIME-Version: 1.0
Content-Type: multipart/related;
\ttype="text/html"; start="<root>";
\tboundary="B"

--B
Content-Type: text/html

<p>a frame
--B
Content-ID: <root>
Content-Location: https://x.test/menu
"""
QUOTED = b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
BASE64 = b'Content-Type: text/html; charset="cp1252"\nContent-Transfer-Encoding: base64\n\n'
END = b"\n--B--\n"
SAVED = HEAD + QUOTED + quopri.encodestring(PAGE.encode()) + END


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mhtml", SAVED),
        ("a.MHT", SAVED.replace(b"\n", b"\r\n")),
        ("a.html", b"\xef\xbb\xbf" + SAVED),
        ("a.mhtml.gz", gzip.compress(SAVED, mtime=0)),
        ("b.mht", HEAD + BASE64 + base64.encodebytes(PAGE.encode("cp1252")) + END),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_root_page_with_its_address_and_time(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    [page] = read_pages(tmp_path)
    assert (page.parse().text(), page.url) == (TEXT, "https://x.test/menu")
    assert page.fetched_at == datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(SAVED[:-20], "cut short"), (SAVED.replace(b"text/html", b"image/png"), "holds no HTML")],
    ids=["cut", "picture"],
)
def test_no_whole_page(tmp_path, content, cause):
    (tmp_path / "a.mhtml").write_bytes(content)
    [failure] = read_pages(tmp_path)
    assert cause in failure.cause


def test_a_long_title_does_not_hide_the_content_type(tmp_path):
    subject = "\r\n ".join(["=?utf-8?Q?" + "=E6=97=A5" * 7 + "?="] * 600)
    path = tmp_path / "a.mhtml"
    path.write_text(
        f'Subject: {subject}\r\nContent-Type: multipart/related; boundary="B"\r\n\r\n'
        "--B\r\nContent-Type: text/html\r\n\r\n<p>Tides\r\n--B--\r\n"
    )
    [page] = read_pages(path)
    assert page.parse().text() == "Tides"
