"""Items get the outputs of their own page, in real crawls."""

import gc
import gzip
import logging
import random
from dataclasses import dataclass, field

import attrs
import pydantic
import pydantic.v1
import pytest
from itemadapter import ItemAdapter
from pytest_twisted import ensureDeferred
from scrapy import Field, Item, Request
from scrapy.crawler import CrawlerRunner
from scrapy.exceptions import DropItem
from scrapy.logformatter import LogFormatter
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from support.crawls import SETTINGS, UrlSpider, crawl
from support.datasets import read_rows
from support.sites import Reply, Site, redirect
from twisted.internet.defer import Deferred

from scrapy_htmlplain import Document, document_for, from_xexp, parse
from scrapy_htmlplain.outputs import OUTPUTS

HELLO = "<p>Hello <b>you</b></p>"
TREE = ["*TOP*", ["p", "Hello ", ["b", "you"]]]
BY_HAND = {
    "ADDONS": {},
    "DOWNLOADER_MIDDLEWARES": {"scrapy_htmlplain.HtmlPlainMiddleware": 540},
    "ITEM_PIPELINES": {"scrapy_htmlplain.HtmlPlainPipeline": 100},
}


async def crawl_page(reply=HELLO, settings=None, **arguments):
    with Site({"/": reply}) as site:
        return await crawl(settings=settings, urls=[site.url()], **arguments)


@pytest.mark.parametrize("settings", [{}, BY_HAND, {**BY_HAND, "DOWNLOADER_MIDDLEWARES": {}}])
@ensureDeferred
async def test_items_get_text_and_tree(settings):
    result = await crawl_page(settings=settings, make_items=lambda _: [{"n": 1}, {"n": 2}])
    assert result.items == [{"n": n, "plain_text": "Hello you", "xexp": TREE} for n in (1, 2)]
    assert (result.stats["htmlplain/parsed"], result.stats["htmlplain/converted"]) == (1, 2)
    assert gc.isenabled()


@ensureDeferred
async def test_callback_and_pipeline_share_one_parse():
    result = await crawl_page(make_items=lambda r: [{"mine": document_for(r).text()}])
    assert result.items[0]["mine"] == result.items[0]["plain_text"] == "Hello you"
    assert result.stats["htmlplain/parsed"] == 1


@pytest.mark.parametrize("items", [[], [{"plain_text": "", "xexp": None}]])
@ensureDeferred
async def test_page_that_nobody_needs_is_not_parsed(items):
    result = await crawl_page(make_items=lambda _: items)
    assert result.items == items
    assert "htmlplain/parsed" not in result.stats


class Shuffler:
    """An earlier pipeline that delays, replaces and drops items."""

    async def process_item(self, item):
        waited = Deferred()
        call_later(random.Random(str(item)).random() / 50, waited.callback, None)
        await maybe_deferred_to_future(waited)
        if item["n"] == 1:
            raise DropItem("odd one out", log_level="DEBUG")
        return dict(item) if item["n"] else item


@ensureDeferred
async def test_no_item_gets_another_pages_text():
    with Site({f"/{n}": f"<p>/{n}" for n in range(60)}) as site:
        result = await crawl(
            settings={"ITEM_PIPELINES": {Shuffler: 1}},
            urls=[site.url(path) for path in site.pages],
            make_items=lambda r: [{"url": r.url, "n": n} for n in range(3)],
        )
    assert len(result.items) == 120
    assert all(item["url"] == site.url(item["plain_text"]) for item in result.items)


@pytest.mark.parametrize("kind", [dict, type("Page", (Item,), {"plain_text": Field()})])
@ensureDeferred
async def test_one_object_yielded_for_several_pages(kind):
    shared = kind()
    with Site({"/a": "a", "/b": "b"}) as site:
        urls = [site.url("/a"), site.url("/b")]
        result = await crawl(urls=urls, make_items=lambda _: [shared])
    assert sorted(item["plain_text"] for item in result.items) == ["a", "b"]


@ensureDeferred
async def test_items_without_a_page_pass_untouched():
    class Spider(UrlSpider):
        async def start(self):
            yield Request(self.urls[0])

        def parse(self, response):
            yield {"from": "page"}
            yield Request(response.urljoin("/loop"), errback=lambda _: {"from": "errback"})

    with Site({"/": HELLO, "/loop": redirect("/next"), "/next": redirect("/")}) as site:
        result = await crawl(Spider, {"REDIRECT_MAX_TIMES": 1}, urls=[site.url()])
    assert [item.get("plain_text") for item in result.items] == ["Hello you", None]


class ScrapyItem(Item):
    plain_text = Field()
    xexp = Field()


@dataclass(frozen=True, slots=True)
class FrozenData:
    plain_text: str = ""
    xexp: list = field(default_factory=list)


@dataclass
class Data:
    plain_text: str | None = None
    xexp: list = field(init=False)


@attrs.frozen
class FrozenAttrs:
    plain_text: str = "unknown"
    xexp: list = attrs.Factory(list)


class FrozenModel(pydantic.BaseModel, frozen=True):
    plain_text: str = ""
    xexp: list | None = None


class OldModel(pydantic.v1.BaseModel, frozen=True):
    plain_text: str = ""
    xexp: list = []


@ensureDeferred
async def test_every_item_type_is_filled_and_keeps_what_the_spider_set():
    kinds = [dict, ScrapyItem, FrozenData, Data, FrozenAttrs, FrozenModel, OldModel]
    made = [item for kind in kinds for item in (kind(), kind(plain_text="mine"))]
    made += [Data(plain_text=""), FrozenModel(plain_text=""), {"plain_text": ""}]
    result = await crawl_page(settings={"CONCURRENT_ITEMS": 1}, make_items=lambda _: made)
    assert [type(item) for item in result.items] == [type(item) for item in made]
    texts = [ItemAdapter(item)["plain_text"] for item in result.items]
    assert texts == ["Hello you", "mine"] * len(kinds) + [""] * 3
    assert all(ItemAdapter(item)["xexp"] == TREE for item in result.items)


@ensureDeferred
async def test_class_without_the_field_warns_once(caplog):
    class Product(Item):
        name = Field()

    @dataclass
    class Half:
        plain_text: str | None = None

    made = [Product(name="a"), Product(name="b"), Half()]
    result = await crawl_page(make_items=lambda _: made)
    assert result.items == [Product(name="a"), Product(name="b"), Half("Hello you")]
    assert caplog.text.count("`plain_text = scrapy.Field()`") == 1
    assert caplog.text.count("`xexp: Any = None`") == 1


@ensureDeferred
async def test_source_field_comes_before_the_response():
    def make_items(response):
        for body in ("<i>own</i>", b"caf\xc3\xa9", ["<b>a</b>", "b"], response.css("b"), "", None):
            yield {"body": body}
        yield {}
        yield {"body": 7}

    settings = {"HTMLPLAIN_SOURCE_FIELD": "body", "CONCURRENT_ITEMS": 1}
    result = await crawl_page(settings=settings, make_items=make_items)
    texts = [item.get("plain_text") for item in result.items]
    assert texts == ["own", "café", "a b", "you", "", "Hello you", "Hello you", None]
    assert result.stats["htmlplain/failed"] == 1


@ensureDeferred
async def test_skipped_pages_are_counted_and_their_items_go_out(caplog):
    pages = {
        "/pdf": Reply(b"%PDF-1.7 ..."),
        "/json": Reply("{}", content_type="application/json"),
        "/big": "x" * 101,
        "/robots.txt": Reply("", content_type="text/plain"),
    }
    with Site(pages) as site:
        urls = [site.url(path) for path in ("/pdf", "/json", "/big")]
        result = await crawl(settings={"HTMLPLAIN_MAX_SIZE": 100, "ROBOTSTXT_OBEY": 1}, urls=urls)
    assert [list(item) for item in result.items] == [["url"]] * 3
    assert result.stats["htmlplain/skipped/non_html"] == 2
    assert result.stats["htmlplain/skipped/oversized"] == 1
    assert f"Not converting {site.url('/big')}" in caplog.text


@ensureDeferred
async def test_meta_skips_a_request():
    result = await crawl_page(
        settings={"HTMLPLAIN_SOURCE_FIELD": "body"},
        meta={"htmlplain_skip": True},
        make_items=lambda r: [{"body": "x", "document": document_for(r)}],
    )
    assert result.items == [{"body": "x", "document": None}]
    assert result.stats["htmlplain/skipped/by_request"] == 1


@ensureDeferred
async def test_switched_off():
    result = await crawl_page(settings={"HTMLPLAIN_ENABLED": "0"}, make_items=lambda _: [{"a": 1}])
    assert result.items == [{"a": 1}]


@ensureDeferred
async def test_failed_output_is_logged_and_the_item_goes_out(monkeypatch, caplog):
    monkeypatch.setitem(OUTPUTS, "plain_text", lambda *_: 1 / 0)
    result = await crawl_page()
    [item] = result.items
    assert item == {"url": item["url"], "xexp": TREE}
    assert f"Could not make the plain_text of {item['url']}" in caplog.text
    assert result.stats["htmlplain/failed"] == 1


@ensureDeferred
async def test_html_that_scrapy_mislabels_is_converted():
    html = "<html lang=fr><meta charset=windows-1252><p>café".encode("cp1252")
    labels = [None, "text/html, text/html", "application/octet-stream", "application/xml"]
    with Site({f"/{n}": Reply(html, content_type=label) for n, label in enumerate(labels)}) as site:
        result = await crawl(urls=[site.url(path) for path in site.pages])
    assert [item["plain_text"] for item in result.items] == ["café"] * 4


@ensureDeferred
async def test_redirects_retries_compression_and_cache(tmp_path):
    zipped = Reply(
        gzip.compress("<meta charset=utf-8><p>Привет".encode("koi8-r")),
        content_type="text/html; charset=koi8-r",
        headers={"Content-Encoding": "gzip"},
    )
    settings = {
        "HTTPCACHE_ENABLED": True,
        "HTTPCACHE_DIR": str(tmp_path),
        "HTTPCACHE_IGNORE_HTTP_CODES": [503],
    }
    with Site({"/": redirect("/new"), "/new": [Reply("busy", 503), zipped]}) as site:
        results = [await crawl(settings=settings, urls=[site.url()]) for _ in range(2)]
    assert site.hits == ["/", "/new", "/new"]
    for result in results:
        assert [item["plain_text"] for item in result.items] == ["Привет"]
        assert result.stats["htmlplain/parsed"] == 1


@ensureDeferred
async def test_response_replaced_by_a_later_middleware():
    class Rewriter:
        def process_response(self, request, response):
            document_for(response)
            return response.replace(body=b"<p>new")

    result = await crawl_page(settings={"DOWNLOADER_MIDDLEWARES": {Rewriter: 100}})
    assert result.items[0]["plain_text"] == "new"


@ensureDeferred
async def test_documents_do_not_keep_responses_alive():
    """Scrapy stops downloading while its live responses are larger than this limit."""
    documents = []

    def make_items(response):
        documents.append(document_for(response))
        yield {}

    settings = {"RESPONSE_MAX_ACTIVE_SIZE": 20_000, "CLOSESPIDER_TIMEOUT": 30}
    with Site({f"/{n}": f"<!--{'x' * 5000}-->" for n in range(60)}) as site:
        urls = [site.url(path) for path in site.pages]
        result = await crawl(settings=settings, urls=urls, make_items=make_items)
    assert (len(result.items), result.stats["finish_reason"]) == (60, "finished")


class OwnFormatter(LogFormatter):
    def scraped(self, item, response, spider):
        return {"level": logging.INFO, "msg": "Got %(item)s", "args": {"item": item}}


@pytest.mark.parametrize("formatter", [LogFormatter, OwnFormatter])
@ensureDeferred
async def test_log_shows_items_briefly(formatter, caplog):
    caplog.set_level(logging.DEBUG)
    made = [{"mine": "m" * 300}, ScrapyItem(), FrozenData(), FrozenModel()]
    html = "<p>word " * 500
    result = await crawl_page(html, {"LOG_FORMATTER": formatter}, make_items=lambda _: made)
    lines = [r.getMessage() for r in caplog.records if r.name == "scrapy.core.scraper"]
    assert len(lines) == 4
    assert all("*TOP*" in line and len(line) < 900 for line in lines)
    assert "m" * 300 in lines[0]
    assert all(len(ItemAdapter(item)["xexp"]) == 501 for item in result.items)


class TreeReader:
    trees = []

    def process_item(self, item):
        self.trees.append(item["xexp"])
        return item


@pytest.mark.parametrize("name", ["p.jsonl", "p.csv", "p.parquet", "p.xml"])
@ensureDeferred
async def test_xexp_that_nobody_looks_at_is_exported_the_same(tmp_path, name, monkeypatch):
    html = '<p class="a&amp;b">Cr\u00e8me "\\ &nbsp;<!--c--><BR Hidden>'
    with Site({"/": html}) as site:
        for folder, pipelines in (("seen", {TreeReader: 300}), ("unseen", {})):
            feeds = {tmp_path / folder / name: {"format": name[2:]}}
            runner = CrawlerRunner({**SETTINGS, "FEEDS": feeds, "ITEM_PIPELINES": pipelines})
            await runner.crawl(UrlSpider, urls=[site.url()])
            monkeypatch.delattr(Document, "xexp", raising=False)  # the second needs no lists
    [seen], [unseen] = (read_rows(tmp_path / folder / name) for folder in ("seen", "unseen"))
    assert TreeReader.trees.pop()[1][0] == "p"
    assert (seen, from_xexp(unseen["xexp"]).text()) == (unseen, parse(html).text())
