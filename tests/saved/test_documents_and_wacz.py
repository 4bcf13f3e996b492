"""Documents in files, folders and archives, and archives in WACZ packages."""

import gzip
import io
import sys
import zipfile

import pytest
from support.archives import html_response, record, warc
from support.documents import docx_of, pdf_of

from scrapy_htmlplain.saved import SavedPage, Skipped, SkipReason, Unreadable, read_pages

FILES = {
    "a.PDF": pdf_of("Mooring"),
    "b": docx_of("Leave"),
    "c.md.gz": gzip.compress(b"*Fuel*"),
    "d.html": b"<p>Home",
    "e.css": b"p {}",
}


def outcomes(*inputs, **options):
    return [
        each.parse().text() if isinstance(each, SavedPage) else each[1]
        for each in read_pages(*inputs, **options)
    ]


@pytest.fixture
def folder(tmp_path):
    for name, body in FILES.items():
        (tmp_path / name).write_bytes(body)
    return tmp_path


def test_a_folders_documents_need_the_option_and_named_ones_do_not(folder):
    texts = ["Mooring", "Leave", "Fuel", "Home", SkipReason.NOT_HTML]
    assert outcomes(folder, documents=True) == texts
    assert outcomes(folder) == [
        SkipReason.DOCUMENT,
        SkipReason.NOT_HTML,
        SkipReason.DOCUMENT,
        *texts[3:],
    ]
    assert outcomes(*(folder / name for name in list(FILES)[:4])) == texts[:4]


@pytest.mark.parametrize(
    ("body", "text"), [(b"a\n  b < c", "a\n  b < c"), (b"a\n <b>b</b>", "a b")]
)
def test_a_named_file_without_markup_keeps_its_lines(tmp_path, body, text):
    (tmp_path / "LICENSE").write_bytes(body)
    assert outcomes(tmp_path / "LICENSE") == [text]


def test_an_archives_documents(tmp_path):
    long_text = "Tides\n" * 2000 + "end"
    text, zipped = {"Content-Type": "text/plain"}, {"Content-Encoding": "gzip"}
    (path := tmp_path / "a.warc.gz").write_bytes(
        warc(
            ("https://x.test/a", "200 OK", {"Content-Type": "text/html"}, FILES["a.PDF"]),
            ("https://x.test/b", "200 OK", zipped, gzip.compress(FILES["b"])),
            ("https://x.test/c", "200 OK", text | zipped, gzip.compress(long_text.encode())),
            ("https://x.test/robots.txt", "200 OK", text, b"User-agent: *"),
            ("urn:text:https://x.test/", "200 OK", text, b"A crawler's copy"),
        )
    )
    others = [SkipReason.NOT_HTML] * 2
    assert outcomes(path, documents=True) == ["Mooring", "Leave", long_text, *others]
    found = outcomes(path)
    assert (found[0], found[2], found[3:]) == (SkipReason.DOCUMENT, SkipReason.DOCUMENT, others)


def test_an_archives_headers_reserve_rights(tmp_path):
    headers = {"Content-Type": "text/html", "X-Robots-Tag": "noai", "TDM-Reservation": "1"}
    (tmp_path / "a.warc").write_bytes(record("https://x.test/", "200 OK", headers, b"<p>a"))
    [page] = read_pages(tmp_path)
    assert page.parse().opt_outs() == ["noai", "tdm-reservation"]


def wacz(*archives, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as package:
        package.writestr("datapackage.json", "{}")
        for number, archive in enumerate(archives):
            package.writestr(f"archive/{number}.warc.gz", archive)
    return buffer.getvalue()


ONE, TWO = (warc(html_response(f"https://x.test/{text}", text)) for text in ("one", "two"))


@pytest.mark.parametrize("name", ["a.wacz", "a.zip"])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_in_a_folder(tmp_path, name, method):
    (tmp_path / name).write_bytes(wacz(ONE, TWO, method=method))
    assert [page.url for page in read_pages(tmp_path)] == [
        "https://x.test/one",
        "https://x.test/two",
    ]


def test_a_wacz_from_a_pipe(monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Pipe(wacz(ONE)))))
    assert outcomes("-") == ["one"]


def test_damage_in_a_wacz_is_reported(tmp_path):
    (tmp_path / "a.wacz").write_bytes(wacz(ONE[:-20], TWO))
    (tmp_path / "b.wacz").write_bytes(wacz(ONE)[:-30])
    (tmp_path / "c.zip").write_bytes(wacz())
    found = list(read_pages(tmp_path))
    assert [type(each) for each in found] == [Unreadable, SavedPage, Unreadable, Skipped]
    assert not found[0].is_one_page and not found[2].is_one_page
