"""Real crawls into real indexes."""

import logging
import threading
from dataclasses import dataclass

import pytest
from pytest_twisted import ensureDeferred
from scrapy import Request
from scrapy.exceptions import DropItem
from scrapy.http import HtmlResponse
from scrapy.settings import default_settings
from support.crawls import UrlSpider, crawl
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain import SiteSpider
from scrapy_htmlplain.cli import main
from scrapy_htmlplain.options import OptionError
from scrapy_htmlplain.search import open_index
from scrapy_htmlplain.search.sqlite.engine import SqliteEngine

# Scrapy renamed the setting.
ACTIVE_SIZE = (
    "RESPONSE_MAX_ACTIVE_SIZE"
    if hasattr(default_settings, "RESPONSE_MAX_ACTIVE_SIZE")
    else "SCRAPER_SLOT_MAX_ACTIVE_SIZE"
)
NOINDEX = '<meta name="robots" content="NOINDEX">'


def found(location, site, query):
    with open_index(location) as index:
        return sorted(hit.url.removeprefix(site.url("")) for hit in index.search(query, 100))


def index_stats(result):
    prefix = "htmlplain/index/"
    return {k.removeprefix(prefix): v for k, v in result.stats.items() if k.startswith(prefix)}


async def fetch(site, location, settings=None, spider=UrlSpider, **arguments):
    settings = {"HTMLPLAIN_INDEX": location, "RETRY_ENABLED": False, **(settings or {})}
    return await crawl(spider, settings, urls=[site.url(p) for p in site.pages], **arguments)


@ensureDeferred
async def test_a_second_crawl_makes_just_the_sites_changes(location):
    withdrawn = {
        "/404": Reply(status=404),
        "/410": Reply(status=410),
        "/meta": page("common", head=NOINDEX),
        "/header": Reply(page("common"), headers={"X-Robots-Tag": "nofollow, noindex"}),
        "/moved": redirect("/same", 301),
        "/sent-to-404": redirect("/nowhere"),
        "/for-now": redirect("/same"),
    }
    kept = {
        "/500": Reply(page("sorry", head=NOINDEX), status=500),
        "/403": Reply(page("sorry"), status=403),
        "/to-the-login": redirect("/403"),
        "/not-for-us": Reply(page("common"), headers={"X-Robots-Tag": "otherbot: noindex"}),
    }
    kept |= {f"/{n}": page("common") for n in range(15)}
    pages = {path: page("common") for path in [*withdrawn, *kept, "/same", "/unreached"]}
    with Site({**pages, "/edited": page("common before")}) as site:
        assert index_stats(await fetch(site, location)) == {"written": 29}
        site.pages.update(withdrawn | kept | {"/edited": page("common after")})
        del site.pages["/unreached"]
        result = await fetch(site, location, {"HTTPERROR_ALLOWED_CODES": [403, 404]})
        assert found(location, site, "common") == sorted([*kept, "/same", "/unreached", "/edited"])
        assert found(location, site, "after") == ["/edited"]
        assert found(location, site, "before") == found(location, site, "sorry") == []
    stats = index_stats(result)
    assert (stats["written"], stats["unchanged"], stats["removed"]) == (1, 17, 7)
    assert result.stats["finish_reason"] == "finished"


@ensureDeferred
async def test_a_deleted_page_goes_even_if_its_links_went_with_it(location):
    pages = {"/": page("common", "/deleted", "/orphan"), "/deleted": page("common")}
    with Site({**pages, "/orphan": page("common")}) as site:
        await crawl(SiteSpider, {"HTMLPLAIN_INDEX": location}, url=site.url())
        site.pages = {"/": page("common"), "/orphan": page("common")}
        site.hits.clear()
        await crawl(SiteSpider, {"HTMLPLAIN_INDEX": location}, url=site.url())
        assert found(location, site, "common") == ["/", "/orphan"]
        assert sorted(site.hits) == ["/", "/deleted", "/orphan", "/robots.txt"]


def posts(response):
    for post in response.css("article"):
        link = response.urljoin("#" + post.attrib["id"])
        yield {"body": post.get(), "url": link, "title": post.attrib["title"]}


@ensureDeferred
async def test_items_of_one_page_add_up_and_none_goes_stale(location):
    def thread(*words):
        return "".join(f"<article id={w} title=re{w}><p>On {w}</p></article>" for w in words)

    settings = {"HTMLPLAIN_SOURCE_FIELD": "body", "HTMLPLAIN_INDEX_BATCH_CHUNKS": 1}
    with Site({"/": thread("ants", "bees", "cats")}) as site:
        result = await fetch(site, location, settings, make_items=posts)
        assert index_stats(result) == {"written": 1}
        for word in ("ants", "bees", "cats"):
            assert (
                found(location, site, word) == found(location, site, f"re{word}") == [f"/#{word}"]
            )
        site.pages["/"] = thread("bees")
        await fetch(site, location, settings, make_items=posts)
        assert [found(location, site, w) for w in ("ants", "bees", "cats")] == [[], ["/#bees"], []]


@dataclass(frozen=True)
class Product:
    price: int


@ensureDeferred
async def test_a_page_is_indexed_once_whatever_its_items_and_fields():
    with Site({"/": page("walrus"), "/data": Reply("{}", content_type="application/json")}) as site:
        items = [Product(1), Product(2)]
        settings = {"HTMLPLAIN_FIELDS": ["xexp"]}
        result = await fetch(site, "site.db", settings, make_items=lambda response: items)
        assert index_stats(result) == {"written": 1, "skipped": 2}
        with open_index("site.db") as index:
            [hit] = index.search("walrus")
    assert (hit.title, hit.snippet) == ("A page", "walrus")


@ensureDeferred
async def test_items_without_a_response_are_indexed_under_their_url():
    class Stored(UrlSpider):
        async def start(self):
            yield {"body": "<p>walrus", "url": "https://example.com/a", "title": "Mine"}
            yield {"body": "<p>walrus"}

    result = await crawl(Stored, {"HTMLPLAIN_INDEX": "site.db", "HTMLPLAIN_SOURCE_FIELD": "body"})
    assert index_stats(result) == {"written": 1, "skipped": 1}
    with open_index("site.db") as index:
        assert [(h.url, h.title) for h in index.search("walrus")] == [
            ("https://example.com/a", "Mine")
        ]


@ensureDeferred
async def test_posts_to_one_url_are_separate_pages():
    class Answers:
        def process_request(self, request):
            return HtmlResponse(request.url, body=b"<p>result " + request.body)

    class Poster(UrlSpider):
        async def start(self):
            for body in ("one", "two"):
                yield Request("http://127.0.0.1/form", method="POST", body=body)

    await crawl(Poster, {"HTMLPLAIN_INDEX": "site.db", "DOWNLOADER_MIDDLEWARES": {Answers: 1}})
    with open_index("site.db") as index:
        assert sorted(hit.snippet for hit in index.search("result")) == ["result one", "result two"]


@ensureDeferred
async def test_our_filter_removes_a_page_and_other_drops_do_not():
    class SeenBefore:
        def process_item(self, item):
            raise DropItem("seen before")

    with Site({"/": page("a text of some length")}) as site:
        await fetch(site, "site.db")
        await fetch(site, "site.db", {"ITEM_PIPELINES": {SeenBefore: 300}})
        assert found("site.db", site, "text") == ["/"]
        site.pages["/"] = page("short")
        await fetch(site, "site.db", {"HTMLPLAIN_MIN_CHARS": 10})
        assert found("site.db", site, "text") == found("site.db", site, "short") == []


@ensureDeferred
async def test_a_slow_engine_holds_the_crawl_back():
    fetched_while_stuck = []

    class Stuck(SqliteEngine):
        def write(self, pages):
            if not fetched_while_stuck:
                seen = -1
                while seen != (seen := len(site.hits)):
                    threading.Event().wait(0.5)
                fetched_while_stuck.append(seen)
            return super().write(pages)

    settings = {
        "HTMLPLAIN_INDEX_ENGINE": Stuck,
        "HTMLPLAIN_INDEX_BATCH_CHUNKS": 1,
        ACTIVE_SIZE: 10_000,
        "CLOSESPIDER_TIMEOUT": 60,
    }
    with Site({f"/{n}": page("text") + " " * 2000 for n in range(100)}) as site:
        result = await fetch(site, "site.db", settings)
    assert fetched_while_stuck[0] < 60
    assert index_stats(result) == {"written": 100}


def stop_after_first_batch(gateway, then=lambda: None):
    def on_bulk(body, forward):
        gateway.on_bulk = lambda body, forward: forward(body)
        threading.Thread(target=lambda: (gateway.stop(), then())).start()
        threading.Event().wait(0.1)
        return forward(body)

    gateway.on_bulk = on_bulk
    return gateway.start().url


@ensureDeferred
async def test_nothing_is_lost_when_the_server_stops_and_comes_back(gateway, opensearch):
    url = stop_after_first_batch(gateway, then=threading.Timer(1, gateway.start).start)
    with Site({f"/{n}": page("common") for n in range(30)}) as site:
        result = await fetch(site, url, {"HTMLPLAIN_INDEX_BATCH_CHUNKS": 5})
        assert found(opensearch, site, "common") == sorted(site.pages)
    assert index_stats(result)["retried"] >= 1
    assert result.stats["finish_reason"] == "finished"


@ensureDeferred
async def test_nothing_is_lost_when_the_server_stays_down(gateway, opensearch, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    gateway.credentials = "me:s3cret"
    url = stop_after_first_batch(gateway).replace("//", "//me:s3cret@")
    settings = {"HTMLPLAIN_INDEX_BATCH_CHUNKS": 5, "HTMLPLAIN_INDEX_RETRY_SECONDS": 0.3}
    with Site({f"/{n}": page("common") for n in range(30)}) as site:
        result = await fetch(site, url, settings)
    stats = index_stats(result)
    assert stats["written"] + stats["failed"] == 30
    assert (result.stats["finish_reason"], result.stats["finish_reason_error"]) == (
        "index_failed",
        True,
    )
    assert f"run: htmlplain replay {gateway.url} {stats['replay_file']}" in caplog.text
    assert "s3cret" not in caplog.text

    assert main(["replay", url]) == 1
    gateway.start()
    assert main(["replay", url]) == 0
    assert found(opensearch, site, "common") == sorted(site.pages)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"HTMLPLAIN_INDEX": "."}, "unable to open database file"),
        ({"HTMLPLAIN_INDEX": True}, "expected a path or a URL"),
        ({"HTMLPLAIN_INDEX": "a.db", "HTMLPLAIN_INDEX_PASWORD": "x"}, "choose from .*_PASSWORD"),
    ],
)
@ensureDeferred
async def test_a_bad_setting_stops_the_crawl_at_the_start(settings, message):
    with pytest.raises(OptionError, match=message):
        await crawl(settings=settings)
