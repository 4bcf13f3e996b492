"""What settings alone give an ordinary spider: its feeds under the ledger, and its changes."""

import asyncio
import gzip
import json
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import scrapy
from pytest_twisted import ensureDeferred
from scrapy.exporters import JsonLinesItemExporter
from support.commands import Command
from support.crawls import UrlSpider, crawl, run
from support.datasets import read_rows
from support.harbour import article, harbour
from support.sites import Reply, Site

from scrapy_htmlplain.ledger.database import StateError
from scrapy_htmlplain.options import OptionError

WHOLE = {"format": "jsonl", "overwrite": True}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Follower(UrlSpider):
    def parse(self, response):
        yield from self.make_items(response)
        yield from response.follow_all(css="nav a[href^='/p']")


async def night(site, settings, spider=Follower, **arguments):
    chosen = {"HTMLPLAIN_STATE": "state", "HTMLPLAIN_FIELDS": "main_text", "RETRY_ENABLED": False}
    result = await crawl(spider, chosen | settings, urls=[site.url()], **arguments)
    return result.stats["finish_reason"]


def listening(told, fails=lambda item: False):
    class Table:
        def open_spider(self):
            self.is_open = True

        def close_spider(self):
            self.is_open = False

        def process_item(self, item):
            return item

        async def process_change(self, change, item):
            await asyncio.sleep(0)
            assert self.is_open and not fails(item)
            told.append((change, item))

    return {"ITEM_PIPELINES": {Table: 300}}


@dataclass(frozen=True)
class Offer:
    url: str
    price: Decimal
    seen: datetime
    tags: set
    xexp: list | None = None


class Note(scrapy.Item):
    url = scrapy.Field(serializer=str.upper)


@ensureDeferred
async def test_items_keep_their_classes_and_values_and_feeds_their_options():
    def make_items(response):
        moment = datetime(2027, 1, 2, tzinfo=UTC)
        return [Offer(response.url + "#a", Decimal("1.50"), moment, {b"new"}), Note(url="b")]

    told = []
    packed = {"postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}
    feeds = {
        "offers.jsonl": {**WHOLE, "item_classes": [Offer], "fields": ["price", "xexp"]},
        "notes.gz": {**WHOLE, **packed, "format": "mine", "item_classes": [Note]},
    }
    settings = {"FEEDS": feeds, "FEED_EXPORTERS": {"mine": JsonLinesItemExporter}}
    settings |= {"HTMLPLAIN_FIELDS": "xexp", **listening(told)}
    with Site({"/": "<p>Tides"}) as site:
        assert await night(site, settings, make_items=make_items) == "finished"
    tree = ["*TOP*", ["p", "Tides"]]
    offer = Offer(
        site.url("/#a"), Decimal("1.50"), datetime(2027, 1, 2, tzinfo=UTC), {b"new"}, tree
    )
    assert sorted(told, key=str) == [("added", offer), ("added", Note(url="b"))]
    assert json.loads(Path("offers.jsonl").read_text()) == {"price": "1.50", "xexp": tree}
    assert json.loads(gzip.decompress(Path("notes.gz").read_bytes())) == {"url": "B"}


@ensureDeferred
async def test_rows_of_a_listing_change_one_by_one_and_may_move_between_pages():
    def listing(*offers, links=""):
        return f"<nav>{links}</nav>" + "".join(f"<li id={name}>{price}" for name, price in offers)

    def make_items(response):
        for offer in response.css("li"):
            yield {"id": offer.attrib["id"], "price": offer.css("::text").get()}

    told, more = [], "<a href=/p2>More</a>"
    settings = {"HTMLPLAIN_FIELDS": "", **listening(told)}
    with Site({"/": listing("a1", "b2", links=more), "/p2": listing("c3", "d4")}) as site:
        await night(site, settings, make_items=make_items)
        told.clear()
        site.pages = {"/": listing("e5", "a1", links=more), "/p2": listing("b2", "c9")}
        await night(site, settings, make_items=make_items)
    assert [(change, item["id"]) for change, item in told] == [
        *(("removed", "d"), ("added", "e"), ("changed", "c"))
    ]


@ensureDeferred
async def test_a_pipeline_that_raised_is_told_again_of_just_that():
    told, bad = [], ["/p1"]
    settings = listening(told, lambda item: item["url"].endswith(tuple(bad)))
    with Site(harbour(4)) as site:
        assert await night(site, settings) == "failed"
        assert len(told) == 3
        bad.clear()
        told.clear()
        assert await night(site, settings) == await night(site, settings) == "finished"
    assert [(change, item["url"]) for change, item in told] == [("added", site.url("/p1"))]


@ensureDeferred
async def test_batches_that_a_smaller_dataset_does_not_need_go():
    settings = {"FEEDS": {"p-%(batch_id)d.parquet": {"format": "parquet", "batch_item_count": 4}}}
    with Site(harbour(9)) as site:
        await night(site, settings)
        site.pages = harbour(8)
        assert await night(site, settings) == "finished"
    rows = [row for path in Path().glob("p-*") for row in read_rows(path)]
    assert site.paths(rows) == sorted(site.pages)


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "xml", "parquet"])
@ensureDeferred
async def test_a_new_state_folder_starts_from_the_old_feed(format):
    name, fields = f"p.{format}", "title,status,main_text,xexp,metadata"
    settings = {"FEEDS": {name: {**WHOLE, "format": format}}, "HTMLPLAIN_FIELDS": fields}
    with Site(harbour(8) | {"/p1": article("=p1")}) as site:
        await night(site, settings | {"HTMLPLAIN_STATE": None})
        before = sorted(read_rows(name), key=lambda row: row["url"])
        site.answer = lambda _: "<title>Sorry</title>Back soon"
        assert await night(site, settings) == "outage"
        site.answer = lambda path: Reply(status=503) if path == "/p1" else None
        assert await night(site, settings) == "finished"
    assert sorted(read_rows(name), key=lambda row: row["url"]) == before


@ensureDeferred
async def test_a_page_that_always_fails_does_not_keep_removals_out_for_good():
    with Site(harbour(9) | {"/p1": article("p1", "/p99"), "/p99": article("p99")}) as site:
        await night(site, settings := {"FEEDS": {"p.jsonl": WHOLE}})
        site.pages = harbour(8) | {"/p1": Reply(status=403)}
        await night(site, settings)
        assert len(read_rows("p.jsonl")) == 10
        assert await night(site, settings) == "finished"
    assert site.paths(read_rows("p.jsonl")) == sorted([*harbour(8), "/p99"])


@ensureDeferred
async def test_a_paused_job_goes_on_and_a_finished_one_starts_over():
    settings = {"FEEDS": {"p.jsonl": WHOLE}, "JOBDIR": "job", "CONCURRENT_REQUESTS": 1}
    with Site(harbour(12)) as site:
        await night(site, settings | {"CLOSESPIDER_PAGECOUNT": 4})
        assert await night(site, settings) == "finished"
        assert site.hits.count("/p11") == site.hits.count("/p1") == 1
        assert site.paths(read_rows("p.jsonl")) == sorted(site.pages)
        site.pages["/p1"] = article("p1", more=" News.")
        assert await night(site, settings) == "finished"
    assert sum("News" in row["main_text"] for row in read_rows("p.jsonl")) == 1


@ensureDeferred
async def test_a_page_that_scrapys_own_robots_txt_forbids_is_removed():
    settings = {"FEEDS": {"p.jsonl": WHOLE}, "ROBOTSTXT_OBEY": True}
    with Site(harbour(5)) as site:
        await night(site, settings)
        site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /p1", content_type="text/plain")
        assert await night(site, settings) == "finished"
    assert site.paths(read_rows("p.jsonl")) == ["/", "/p2", "/p3", "/p4"]


@ensureDeferred
async def test_a_page_that_is_fetched_twice_gives_its_rows_once():
    class Twice(UrlSpider):
        async def start(self):
            for _ in range(2):
                yield scrapy.Request(self.urls[0], dont_filter=True)

    with Site(harbour(1)) as site:
        await night(site, {"FEEDS": {"p.jsonl": WHOLE}}, Twice)
    assert (len(site.hits), len(read_rows("p.jsonl"))) == (2, 1)


@ensureDeferred
async def test_pages_whose_addresses_change_every_night_are_no_loss():
    def pages(token):
        links = "".join(f"<a href=/p{n}?{token}></a>" for n in range(9))
        return {"/": f"<nav>{links}</nav>", **{f"/p{n}?{token}": f"<li>{n}" for n in range(9)}}

    def make_items(response):
        return [{"id": text} for text in response.css("li::text").getall()]

    settings = {"HTMLPLAIN_FIELDS": "", **listening(told := [])}
    with Site(pages("monday")) as site:
        await night(site, settings, make_items=make_items)
        site.pages = pages("tuesday")
        assert await night(site, settings, make_items=make_items) == "finished"
    assert len(told) == 9


def test_looking_at_one_page_leaves_the_state_alone(tmp_path):
    settings = ['ADDONS={"scrapy_htmlplain.Addon": 500}', "HTMLPLAIN_STATE=state"]
    settings += ["TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]
    with Site(harbour(1)) as site:
        options = [f"--set={each}" for each in settings]
        done = run([sys.executable, "-m", "scrapy", "fetch", *options, site.url()], tmp_path)
    assert "ferry" in done.stdout
    assert not Path("state").exists()


@ensureDeferred
async def test_what_cannot_work_is_refused(caplog):
    class Other(Follower):
        name = "other"

    with Site(harbour(2)) as site:
        with pytest.raises(OptionError, match="HTMLPLAIN_STATE"):
            await night(site, {"HTMLPLAIN_STATE": None, "HTMLPLAIN_CHANGES": "c.jsonl"})
        assert await night(site, {"FEEDS": {"p.json": {"format": "json"}}}) == "failed"
        assert "cannot add to p.json" in caplog.text
        with pytest.raises(StateError, match="state of the spider 'urls'"):
            await night(site, {}, Other)
        assert await night(site, {"HTMLPLAIN_STATE": "state/%(name)s"}, Other) == "finished"
        await night(site, {"HTMLPLAIN_STATE": None, **listening([])})
    assert "told of no change without HTMLPLAIN_STATE" in caplog.text


@ensureDeferred
async def test_an_exporter_named_by_feed_uri_gets_plain_lists():
    settings = {"FEED_URI": "p.jl", "FEED_FORMAT": "mine", "HTMLPLAIN_FIELDS": "xexp"}
    settings |= {"FEED_EXPORTERS": {"mine": JsonLinesItemExporter}, "HTMLPLAIN_STATE": None}
    with Site({"/": "<p>Tides"}) as site, pytest.warns(Warning, match="FEED_URI"):
        await night(site, settings)
    assert json.loads(Path("p.jl").read_text())["xexp"] == ["*TOP*", ["p", "Tides"]]


SPIDER = """
import scrapy
class Own(scrapy.Spider):
    name = "own"
    custom_settings = {"ADDONS": {"scrapy_htmlplain.Addon": 500}, "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    async def start(self):
        yield scrapy.Request(self.url)
    def parse(self, response):
        yield {"url": response.url}
        yield from response.follow_all(css="a")
"""


@pytest.mark.parametrize("night", ["killed", "stopped", "full disk", "no items", "good"])
def test_without_state_a_feed_replaces_its_file_only_with_a_whole_one(tmp_path, night):
    Path("own.py").write_text(SPIDER)
    Path("p.jsonl").write_text("last night's\n")
    with Site(harbour(40)) as site:
        url = site.url("/nothing" if night == "no items" else "/")
        arguments = ["scrapy", "runspider", "own.py", "-a", f"url={url}", "-O", "p.jsonl"]
        end = {"killed": "kill", "stopped": "terminate"}.get(night)
        site.answer = lambda path: end and path == "/p30" and getattr(command.process, end)()
        command = Command(arguments, tmp_path, file_size=10_000 if night == "full disk" else None)
        status = command.wait()
    if night == "good":
        assert (status, len(read_rows("p.jsonl"))) == (0, 40)
    else:
        assert Path("p.jsonl").read_text() == "last night's\n"
    assert night != "full disk" or status == 1 or scrapy.version_info < (2, 20)
    assert night != "stopped" or read_rows("p.jsonl.partial", "p.jsonl")
    assert night == "killed" or not list(Path().glob(".*draft"))
