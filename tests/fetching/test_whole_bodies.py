"""Half a body is no page, and an article is no redirect."""

import gzip
import random
import zlib

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest_twisted import ensureDeferred
from scrapy import Spider
from support.fetching import Fetcher, WatchedSite, fetch, streamed
from support.sites import Reply, Site, page

from scrapy_htmlplain.byte_formats.content_codings import decompress, zstd
from scrapy_htmlplain.fetching import watch_bodies
from scrapy_htmlplain.fetching.errors import CutOff
from scrapy_htmlplain.fetching.whole_bodies import is_cut_off

PACKERS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstd.compress),
]
ARTICLE = "The ferry leaves at dawn and takes two hours, if the weather holds. " * 5
BODY = page("Café " + " ".join(map(str, range(2000)))).encode()


class OwnSpider(Fetcher):
    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        watch_bodies(crawler.settings)
        return Spider.from_crawler.__func__(cls, crawler, *args, **kwargs)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(PACKERS),
    st.sampled_from([0, 1, 999, 1 << 18, 600_000]),
    st.booleans(),
    st.floats(0, 0.999),
)
def test_only_a_whole_stream_within_the_limit_is_whole(packer, size, is_noise, cut):
    coding, pack = packer
    data = random.Random(size).randbytes(size) if is_noise else b"a" * size
    packed = pack(data)
    assert decompress(packed, coding, size) == (data, True)
    part, is_whole = decompress(packed[: int(len(packed) * cut)], coding, size)
    assert data.startswith(part)
    assert not is_whole
    part, is_whole = decompress(packed, coding, size - 1)
    assert not is_whole or not size
    assert len(part) >= size


@pytest.mark.parametrize(("coding", "pack"), [PACKERS[0], PACKERS[-1]])
def test_streams_in_a_row_and_junk_after_them(coding, pack):
    first = b"a" * 700_000
    packed = pack(first) + pack(b"b") * 3000
    assert decompress(packed + b"\n<!-- cached -->", coding, 10**6) == (first + b"b" * 3000, True)
    assert not decompress(packed[:-3], coding, 10**6)[1]


@ensureDeferred
async def test_cut_body_is_tried_again_and_then_fails():
    healing, broken = {}, {"/short": streamed(lambda: [BODY], Content_Length=len(BODY) + 1)}
    for n, (coding, pack) in enumerate(PACKERS):
        packed, headers = pack(BODY), {"Content-Encoding": coding}
        half = Reply(packed[: len(packed) // 2], headers=headers)
        healing[f"/healing{n}"] = [half, Reply(packed, headers=headers)]
        broken[f"/broken{n}"] = half
    with WatchedSite(healing | broken) as site:
        outcomes = await fetch(*map(site.url, site.pages))
    assert [response.text for response in outcomes[: len(healing)]] == [BODY.decode()] * len(
        healing
    )
    assert {type(error) for error in outcomes[len(healing) :]} == {CutOff}
    paths = [visit.path for visit in site.visits]
    assert {paths.count(path) for path in broken} == {3}


@ensureDeferred
async def test_a_crawl_that_is_not_polite_only_marks_a_cut_body():
    packed, headers = gzip.compress(BODY), {"Content-Encoding": "gzip"}
    pages = {"/a": Reply(packed, headers=headers), "/b": Reply(packed[:-900], headers=headers)}
    with Site(pages) as site:
        whole, cut = await fetch(*map(site.url, pages), spider=OwnSpider)
    assert (is_cut_off(whole), is_cut_off(cut), sorted(site.hits)) == (False, True, ["/a", "/b"])
    assert whole.body == BODY
    assert cut.body
    assert BODY.startswith(cut.body)


@ensureDeferred
async def test_timed_refresh():
    cases = {
        "/article": (ARTICLE, "5; url=/next", "/article"),
        "/slide": ("The harbour at dawn.", "60; url=/next", "/slide"),
        "/reloading": ("Scores", "5; url=/reloading", "/reloading"),
        "/notice": ("This page has moved. You will be taken there.", "5; url=/next", "/next"),
        "/at-once": (ARTICLE, "0; url=/next", "/next"),
    }
    pages = {
        path: page(text, head=f'<meta http-equiv="refresh" content="{content}">')
        for path, (text, content, _) in cases.items()
    }
    with Site({**pages, "/next": page("next")}) as site:
        responses = await fetch(*map(site.url, cases))
    assert [each.url for each in responses] == [site.url(end) for *_, end in cases.values()]
