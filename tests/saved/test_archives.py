"""WARC archives however they are packed, cut or damaged."""

import bz2
import gzip
import lzma
import random
import zlib
from datetime import UTC, datetime
from unittest import mock

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.archives import html_response, record, warc

from scrapy_htmlplain.byte_formats.content_codings import zstd
from scrapy_htmlplain.saved import SavedPage, Skipped, SkipReason, Unreadable, read_pages

BODY = "<p>привет ".encode("koi8-r") * 2000
HTML = {"Content-Type": "text/html; charset=koi8-r"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("archives") / "a.warc"

    def read(data):
        path.write_bytes(data)
        return list(read_pages(path))

    return read


def bodies(found):
    return [page.body for page in found if isinstance(page, SavedPage)]


def chunked(data):
    parts = (data[:7], data[7:], b"")
    return b"".join(b"%X;x=y\r\n%s\r\n" % (len(part), part) for part in parts)


def with_dictionary(records, pack=bytes):
    samples = [record(*html_response(f"https://x.test/{n}", n)) for n in range(50)]
    words = zstd.train_dict(samples, 2000)
    stored = pack(words.dict_content)
    frames = (zstd.compress(each, zstd_dict=words) for each in records)
    return b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + b"".join(frames)


PACKINGS = {
    "plain": b"".join,
    "gzip": lambda records: b"".join(map(gzip.compress, records)),
    "padded gzip": lambda records: b"".join(map(gzip.compress, records)) + bytes(512),
    "whole gzip": lambda records: gzip.compress(b"".join(records)),
    "uneven gzip": lambda records: b"".join(
        gzip.compress(part) for each in records for part in (each[:99], each[99:])
    ),
    "zstd": lambda records: b"".join(map(zstd.compress, records)),
    "zstd dictionary": with_dictionary,
    "compressed zstd dictionary": lambda records: with_dictionary(records, zstd.compress),
    "bzip2": lambda records: bz2.compress(b"".join(records)),
    "xz": lambda records: lzma.compress(b"".join(records)),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_any_packing(read, packing):
    records = [record(f"https://x.test/{n}", "203 Fine", HTML, BODY) for n in "ab"]
    first, second = read(PACKINGS[packing](records))
    document = second.parse()
    assert (first.body, document.url, document.status) == (BODY, "https://x.test/b", 203)
    assert document.fetched_at == datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
    assert document.text().startswith("привет\n")


CODINGS = [
    ({"Content-Encoding": "gzip"}, gzip.compress(BODY)),
    ({"content-encoding": "BR"}, brotli.compress(BODY)),
    ({"Content-Encoding": "zstd"}, zstd.compress(BODY)),
    ({"Content-Encoding": "deflate"}, zlib.compress(BODY)),
    ({"Content-Encoding": "br, gzip"}, gzip.compress(brotli.compress(BODY))),
    ({"Transfer-Encoding": "chunked"}, chunked(BODY)),
    ({"Transfer-Encoding": "chunked", "Content-Encoding": "gzip"}, chunked(gzip.compress(BODY))),
    ({"Content-Length": str(len(BODY))}, BODY),
]


@pytest.mark.parametrize(("headers", "stored"), CODINGS, ids=[str(each[0]) for each in CODINGS])
def test_a_body_as_it_was_sent_or_decoded_but_never_cut(read, headers, stored):
    found = read(
        b"".join(
            record("https://x.test/", "200 OK", HTML | headers, body)
            for body in (stored, BODY, stored[:-9])
        )
    )
    assert bodies(found) == [BODY, BODY]
    assert found[2].reason == "incomplete in the archive"


@pytest.mark.parametrize(
    ("status", "headers", "warc_headers", "is_whole"),
    [
        ("200 OK", {}, {"WARC-Truncated": "length"}, False),
        ("200 OK", {}, {"WARC-Segment-Number": "1"}, False),
        ("206 Partial", {"Content-Range": "bytes 0-3/90"}, {}, False),
        ("206 Partial", {"Content-Range": "bytes 0-3/4"}, {}, True),
        ("204 No Content", {}, {}, False),
    ],
)
def test_a_part_is_no_page(read, status, headers, warc_headers, is_whole):
    [found] = read(record("https://x.test/", status, HTML | headers, b"<p>a", **warc_headers))
    assert isinstance(found, SavedPage if is_whole else Skipped)


def test_a_bomb_costs_only_its_record(read, monkeypatch):
    monkeypatch.setattr("scrapy_htmlplain.saved.responses._LARGEST_DECODED", len(BODY) - 1)
    bomb = record("https://x.test/", "200 OK", HTML | CODINGS[0][0], CODINGS[0][1])
    failure, page = read(bomb + record(*html_response("https://x.test/", "fine")))
    assert ("unpacks to more" in failure.cause, page.body) == (True, b"<p>fine")


def test_records_as_other_programs_write_them(read):
    def plain(kind, content, more=b""):
        head = b"WARC/1.1\nwarc-type: %s\nWARC-Target-URI: <http://x.test/>\n%s" % (kind, more)
        return b"%scontent-length: %d\n\n%s\n\n" % (head, len(content), content)

    found = read(
        plain(b"request", b"GET / HTTP/1.1\n\n")
        + plain(b"response", b"HTTP/1.1 100 Go\n\nHTTP/2 200\ncontent-type:\n text/html\n\none")
        + plain(b"response", b"x.test. 60 IN A 127.0.0.1", b"Content-Type: text/dns\n")
        + plain(b"resource", b"two", b"Content-Type: text/html\nWARC-Date: soon\n")
        + plain(b"revisit", b"")
    )
    assert [type(each) for each in found] == [SavedPage, Skipped, SavedPage, Skipped]
    assert [(page.url, page.status, page.body) for page in found[::2]] == [
        ("http://x.test/", 200, b"one"),
        ("http://x.test/", None, b"two"),
    ]


@pytest.mark.parametrize("packing", ["plain", "gzip", "zstd"])
def test_an_archive_cut_anywhere_is_reported_after_its_whole_pages(read, packing):
    records = [record(*html_response("https://x.test/", text)) for text in ("one", "two")]
    whole, first = PACKINGS[packing](records), len(PACKINGS[packing](records[:1]))
    for size in range(first + 1, len(whole) - (4 if packing == "plain" else 0)):
        found = read(whole[:size])
        assert bodies(found) in ([b"<p>one"], [b"<p>one", b"<p>two"]), size
        assert isinstance(found[-1], Unreadable) and not found[-1].is_one_page, size


@pytest.mark.parametrize("place", [0, 2, 40, -6])
def test_a_damaged_member_costs_only_its_record(read, place):
    members = [bytearray(warc(html_response("https://x.test/", n))) for n in range(3)]
    members[1][place] ^= 0x55
    found = read(b"".join(members))
    assert [type(each) for each in found] == [SavedPage, Unreadable, SavedPage]


def test_a_wrong_length_costs_only_its_record(read):
    records = [record(*html_response("https://x.test/", n)) for n in range(3)]
    found = read(records[0] + records[1].replace(b"<p>", b"<p>more") + records[2])
    assert [type(each) for each in found] == [SavedPage, Unreadable, SavedPage]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 3000), st.booleans()), min_size=1, max_size=6),
    st.sampled_from([None, 0, 6]),
    st.integers(1, 4000),
    st.integers(8, 4000),
)
def test_slices_and_blocks_of_any_size_give_each_page_once(read, pages, level, slices, blocks):
    inner = warc(*[html_response("https://x.test/", "inner")] * 3, compress=level is not None)
    expected = [
        b"<p>" + random.Random(size).randbytes(size) + inner * has_archive
        for size, has_archive in pages
    ]
    responses = [("https://x.test/", "200 OK", HTML, body) for body in expected]
    with (
        mock.patch("scrapy_htmlplain.saved.warc._SLICE_BYTES", slices),
        mock.patch("scrapy_htmlplain.saved.blocks._BLOCK_BYTES", blocks),
    ):
        found = read(warc(*responses, compress=level is not None, level=level))
    assert [page.body for page in found] == expected


def test_an_answer_without_a_page_has_its_url_and_status(read):
    [found] = read(record("https://x.test/a", "503 Busy", HTML, b"<p>Later"))
    assert found[1:] == (SkipReason.STATUS, "https://x.test/a", 503)


def test_each_robots_header_is_kept_apart(read):
    headers = {"X-Robots-Tag": "otherbot: nofollow", "x-robots-tag": "noindex,\r\n noarchive"}
    [page] = read(record("https://x.test/", "200 OK", HTML | headers, b"<p>X-Robots-Tag: none"))
    assert page.robots_tags == ["otherbot: nofollow", "noindex, noarchive"]
