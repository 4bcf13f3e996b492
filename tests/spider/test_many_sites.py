"""Several sites in one crawl, globs, canonical URLs and traps."""

import calendar
import re
from datetime import date

import pytest
from pytest_twisted import ensureDeferred
from support.datasets import read_rows
from support.harbour import article, dead_url, harbour, kept_crawl
from support.sites import Reply, Site, redirect

from scrapy_htmlplain.spider.links import UrlChoice


def pages_of(site, result):
    return site.paths(item for item in result.items if item["url"].startswith(site.url()))


@ensureDeferred
async def test_each_site_has_its_own_scope_and_limit(tmp_path):
    with Site(harbour(9)) as large, Site(harbour(2)) as small, Site(harbour(2)) as other:
        small.pages["/p1"] = article("p1", other.url())
        urls = [large.url(), dead_url(), small.url()]
        result = await kept_crawl(urls, max_pages=4, overwrite_output=tmp_path / "p.jsonl")
    assert (len(pages_of(large, result)), pages_of(small, result)) == (4, ["/", "/p1"])
    assert (result.failed, len(read_rows(tmp_path / "p.jsonl")), other.hits) == (False, 6, [])
    assert len(large.hits) == 5  # with robots.txt


@ensureDeferred
async def test_failed_site_that_had_pages_is_an_error_and_keeps_them(tmp_path):
    out = tmp_path / "p.jsonl"
    with Site(harbour(2)) as well, Site(harbour(3)) as ill:
        await kept_crawl([well.url(), ill.url()], overwrite_output=out)
        ill.answer = lambda _: Reply(status=503)
        assert (await kept_crawl([well.url(), ill.url()], overwrite_output=out)).failed
    assert well.paths(read_rows(out)) == ["/", "/p1", *map(ill.url, ill.pages)]


@ensureDeferred
async def test_slow_site_does_not_hold_up_a_quick_one():
    slow_pages = {path: Reply(html, delay=0.5) for path, html in harbour(5).items()}
    with Site(slow_pages | {"/": harbour(5)["/"]}) as slow, Site(harbour(12)) as quick:
        result = await kept_crawl([slow.url(), quick.url()], {"CONCURRENT_REQUESTS": 2})
    assert len(result.items) == 17
    assert result.items[-1]["url"].startswith(slow.url())


@ensureDeferred
async def test_depth_zero_fetches_just_the_list(tmp_path):
    with Site(harbour(5)) as site:
        (listing := tmp_path / "urls.txt").write_text(f"{site.url('/p1')}\n{site.url('/')}\n")
        result = await kept_crawl("", urls=listing, max_depth=0)
    assert sorted(site.hits) == ["/", "/p1", "/robots.txt"]
    assert len(result.items) == 2


@ensureDeferred
async def test_depth_counts_the_shortest_way():
    pages = {
        "/": article("home", "/slow", "/quick"),
        "/slow": Reply(article("slow", "/near"), delay=0.5),
        "/quick": article("quick", "/detour"),
        "/detour": article("detour", "/near"),
        "/near": article("near", "/last"),
        "/last": article("last"),
    }
    with Site(pages) as site:
        assert pages_of(site, await kept_crawl(site.url(), max_depth=3)) == sorted(pages)


@ensureDeferred
async def test_globs_apply_to_links_and_redirects():
    paths = ["/blog/a", "/blog/_drafts/b", "/shop"]
    pages = {"/": article("home", *paths, "/blog/r"), "/blog/r": redirect("/shop")}
    with Site(pages | {path: article(path) for path in paths}) as site:
        result = await kept_crawl(site.url(), include_url="/blog/*", exclude_url=["_drafts/"])
    assert pages_of(site, result) == ["/blog/a"]
    assert sorted(site.hits) == ["/", "/blog/a", "/blog/r", "/robots.txt"]


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        *((glob, True) for glob in ("*/_modules/*", "_modules/", "_modules", "/3/_modules/*")),
        *((glob, True) for glob in ("https://a.example/3/*", "a.example/*", "*?page=*", "*é*")),
        *((glob, False) for glob in ("modules/", "_mod", "*.pdf", "b.example/*", "/2/*")),
    ],
)
def test_glob(glob, matches):
    url = "https://a.example/3/_modules/caf%C3%A9.html?page=2"
    assert UrlChoice([glob], []).allow(url) == matches != UrlChoice([], [glob]).allow(url)


def naming(canonical, name):
    return article(name, head=f'<link rel=canonical href="{canonical}">')


@pytest.mark.parametrize(
    ("pages", "kept"),
    [
        ({"/a?x": naming("/a", "a"), "/a?y": naming("/a", "a"), "/a": naming("/a", "a")}, ["/a"]),
        ({"/a?x": naming("/a", "second page"), "/a": article("a")}, ["/a", "/a?x"]),
        ({"/a?x": naming("/gone", "a")}, ["/a?x"]),
        ({"/a?x": naming("/a", "a"), "/a": redirect("/a?x")}, ["/a?x"]),
        ({"/a?x": naming("/a", "a"), "/a": naming("/a?x", "a")}, ["/a"]),
        ({"/a?x": naming("http://elsewhere.invalid/a", "a")}, ["/a?x"]),
    ],
)
@ensureDeferred
async def test_variants_with_their_canonical_pages_text_are_one_page(pages, kept):
    with Site({"/": article("home", *(path for path in pages if "?" in path)), **pages}) as site:
        result = await kept_crawl(site.url())
    assert (pages_of(site, result), result.failed) == (["/", *kept], False)


def month(path):
    if not (found := re.fullmatch(r"/events\?month=(\d+)-(\d+)", path)):
        return None
    count = int(found[1]) * 12 + int(found[2]) - 1
    links = [f"?month={n // 12}-{n % 12 + 1:02}" for n in (count - 1, count + 1, count + 12)]
    first = date(count // 12, count % 12 + 1, 1)
    grid = calendar.month(first.year, first.month)
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<main><h1>{first:%B %Y}</h1><pre>{grid}</pre>{anchors}</main>"


@ensureDeferred
async def test_endless_calendar_ends():
    with Site({"/": article("home", "/events?month=2027-01")}, answer=month) as site:
        result = await kept_crawl(site.url(), max_pages=500)
    assert 12 < len(result.items) < 120
    assert result.stats["htmlplain/site/not_followed/trap"] > 0


@ensureDeferred
async def test_long_archive_by_month_is_followed_to_its_end():
    paths = [f"/{year}/{number:02}/" for year in range(2015, 2021) for number in range(1, 13)]
    pages = {path: article(path, *paths[n + 1 : n + 2]) for n, path in enumerate(paths)}
    with Site(pages) as site:
        assert pages_of(site, await kept_crawl(site.url(paths[0]), within="/")) == paths


@ensureDeferred
async def test_provenance():
    with Site({"/": Reply(article("home"), status=203)}) as site:
        [item] = (await kept_crawl(site.url(), {"HTMLPLAIN_FIELDS": "status,fetched_at"})).items
    assert item["status"] == 203
    assert re.fullmatch(r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\dZ", item["fetched_at"])
