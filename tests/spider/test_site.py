"""The site spider, on the kinds of site that people point it at."""

import gzip
import time

import pytest
from pytest_twisted import ensureDeferred
from support.crawls import crawl
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain import SiteSpider, urls
from scrapy_htmlplain.urls import start_url


async def reached(site, start="/", settings=None, **arguments):
    result = await crawl(SiteSpider, settings, url=site.url(start), **arguments)
    assert "spider_exceptions/count" not in result.stats
    return site.paths(result.items)


def sitemap(*listed, kind="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in listed)
    body = f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'
    return Reply(body, content_type="application/xml")


@ensureDeferred
async def test_each_page_once_and_nothing_off_the_site():
    with Site() as other, Site() as site:
        links = ["a#top", "a?utm_source=x", "/", "away", "moved", "gone", "é é", "photo.JPG"]
        odd = [other.url(), "mailto:a@localhost", "http://[bad", "file:///", "//127.0.0.1:x/"]
        site.pages = {
            "/": page("home", *odd, *links),
            "/a": page("a", "/"),
            "/%C3%A9%20%C3%A9": page("accents"),
            "/away": redirect(other.url()),
            "/moved": redirect("/a"),
        }
        assert await reached(site) == ["/", "/%C3%A9%20%C3%A9", "/a"]
    assert other.hits == []
    assert sorted(site.hits) == sorted([*site.pages, "/gone", "/robots.txt"])


@ensureDeferred
async def test_start_that_redirects_to_another_host_moves_the_site():
    with Site({"/en/": page("home", "/about"), "/about": page("about")}) as new:
        with Site({"/": redirect(new.url("/en/"))}) as old:
            result = await crawl(SiteSpider, url=old.url())
        assert new.paths(result.items) == ["/about", "/en/"]


@ensureDeferred
async def test_start_that_sets_a_cookie_and_returns():
    with Site({"/": [redirect("/cookie"), page("home")], "/cookie": redirect("/")}) as site:
        assert await reached(site) == ["/"]


@pytest.mark.parametrize(
    ("start", "arguments", "paths"),
    [
        ("/docs/", {}, ["/docs/", "/docs/a"]),
        ("/docs", {}, ["/docs/", "/docs/a"]),
        ("/docs/a", {}, ["/docs-old", "/docs/", "/docs/a"]),
        ("/docs/", {"within": "/"}, ["/docs-old", "/docs/", "/docs/a"]),
        ("/docs/a", {"within": "docs"}, ["/docs/", "/docs/a"]),
    ],
)
@ensureDeferred
async def test_start_folder(start, arguments, paths):
    linked = page("text", "/docs/", "/docs/a", "/docs-old")
    pages = {"/docs": redirect("/docs/"), "/docs/": linked, "/docs/a": linked, "/docs-old": linked}
    with Site(pages) as site:
        assert await reached(site, start, **arguments) == paths


@ensureDeferred
async def test_robots_rules_and_nofollow():
    pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", content_type="text/plain"),
        "/": page("home", "/private", "/meta", "/header") + "<a rel=nofollow href=/x>x</a>",
        "/meta": page("meta", "/x", head='<meta name=robots content="nofollow">'),
        "/header": Reply(page("header", "/x"), headers={"X-Robots-Tag": "nofollow"}),
        "/private": page("private"),
        "/x": page("x"),
    }
    with Site(pages) as site:
        assert await reached(site) == ["/", "/header", "/meta"]
        assert len(await reached(site, settings={"ROBOTSTXT_OBEY": False})) == 5


@pytest.mark.parametrize(
    "pages",
    [
        {"/robots.txt": Reply("User-agent: *\nCrawl-delay: 1", content_type="text/plain")},
        {"/": [Reply(status=429, headers={"Retry-After": 1}), page("home")]},
    ],
)
@ensureDeferred
async def test_site_can_ask_for_a_pause(pages):
    with Site({"/": page("home"), **pages}) as site:
        started = time.monotonic()
        assert await reached(site) == ["/"]
    assert time.monotonic() - started >= 1


@ensureDeferred
async def test_files_give_no_item_and_are_not_downloaded():
    film = Reply(b"\0" * 20_000_000, content_type="application/octet-stream")
    pages = {"/": page("home", "/film", "/notes", "/Node.js"), "/Node.js": page("a page")}
    with Site({**pages, "/film": film, "/notes": Reply("x", content_type="text/plain")}) as site:
        result = await crawl(SiteSpider, url=site.url())
    assert site.paths(result.items) == ["/", "/Node.js"]
    assert result.stats["downloader/response_bytes"] < 1_000_000


@ensureDeferred
async def test_endless_relative_links_end():
    with Site({"/" + "a/" * n: page("same", "a/") for n in range(50)}) as site:
        assert len(await reached(site)) == 5


@ensureDeferred
async def test_frames_are_followed():
    with Site({"/": "<FRAMESET><FRAME SRC=menu></FRAMESET>", "/menu": page("menu")}) as site:
        assert await reached(site) == ["/", "/menu"]


@ensureDeferred
async def test_failures_are_counted_and_forbidden_pages_are_not_failures():
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/": page("home", "/loop", "/error", "/private"),
        "/loop": redirect("/loop"),
        "/error": Reply(status=500),
    }
    with Site(pages) as site:
        result = await crawl(SiteSpider, url=site.url())
    assert (result.stats["htmlplain/site/failed"], result.stats["robotstxt/forbidden"]) == (2, 1)


def tree(size):
    return {f"/{n}": page(f"page {n}", f"/{2 * n}", f"/{2 * n + 1}") for n in range(1, size + 1)}


@pytest.mark.parametrize(("depth", "count"), [(0, 1), ("2", 7)])
@ensureDeferred
async def test_depth_limit(depth, count):
    with Site(tree(31)) as site:
        assert len(await reached(site, "/1", max_depth=depth)) == count


@ensureDeferred
async def test_page_limit_is_exact_and_resuming_loses_nothing(tmp_path):
    settings = {"JOBDIR": str(tmp_path)}
    with Site(tree(31)) as site:
        runs = [await reached(site, "/1", settings, max_pages=12) for _ in range(3)]
    assert [len(paths) for paths in runs] == [12, 12, 7]
    assert sorted(path for paths in runs for path in paths) == sorted(site.pages)


@pytest.mark.parametrize(
    ("start", "arguments", "paths"),
    [
        ("/maps.xml", {}, ["/linked", "/listed"]),
        ("/maps.xml", {"max_depth": 0}, ["/listed"]),
        ("/map?of=all", {}, ["/linked", "/listed"]),
        ("/", {"sitemap": "true"}, ["/", "/linked", "/listed"]),
        ("/", {}, ["/"]),
    ],
)
@ensureDeferred
async def test_sitemaps(start, arguments, paths):
    with Site() as other, Site() as site:
        listing = sitemap(site.url("/listed"), other.url("/page"))
        maps = [site.url("/pages.xml.gz"), other.url("/map.xml")]
        site.pages = {
            "/robots.txt": Reply(f"Sitemap: {site.url('/maps.xml')}", content_type="text/plain"),
            "/maps.xml": sitemap(*maps, kind="sitemapindex", entry="sitemap"),
            "/pages.xml.gz": Reply(gzip.compress(listing.body.encode()), 200, "application/gzip"),
            "/map?of=all": listing,
            "/": page("home"),
            "/listed": page("listed", "/linked"),
            "/linked": page("linked"),
        }
        assert await reached(site, start, **arguments) == paths
    assert other.hits == []


@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("http://www.Site.example:80/a?b", "/a?b"),
        ("https://site.example", "/"),
        ("https://site.example:8443/a", None),
        ("https://blog.site.example/a", None),
        ("https://site.example.other.example/a", None),
        ("https://site.example@other.example/a", None),
        ("ftp://site.example/a", None),
    ],
)
def test_one_site_under_several_names(url, local):
    assert urls.Site.at("https://site.example/").local_part(url) == local


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Site.example ", "https://site.example/"),
        ("localhost:8000/docs#top", "http://localhost:8000/docs"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("HTTP://bücher.example/é", "http://xn--bcher-kva.example/%C3%A9"),
    ],
)
def test_start_url(typed, url):
    assert start_url(typed) == url


@pytest.mark.parametrize("typed", ["", "./pages", "file:///x", "a b", "http://a:x", "http://u:p@a"])
def test_bad_start_url(typed):
    with pytest.raises(ValueError, match=r"web address|password"):
        start_url(typed)
