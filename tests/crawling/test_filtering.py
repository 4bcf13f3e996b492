import pytest
from pytest_twisted import ensureDeferred
from scrapy import signals
from support.crawls import UrlSpider, crawl
from support.redis_server import redis_server
from support.sites import Site, page, redirect

from scrapy_htmlplain.scrapy_support.state import page_gone

TEXT = "The gate is open every day from dawn to dusk, and anyone may walk through."
PAGES = {
    "/a": page(TEXT),
    "/copy": page(TEXT.replace(" ", "\n <!-- --> "), title="Printed"),
    "/other": page(TEXT.replace("open", "shut")),
    "/short": page("Hi"),
    "/gallery": "<img src=a>",
    "/gallery2": "<img src=b>",
}


async def filtered(site, paths, settings, **arguments):
    settings = {"CONCURRENT_REQUESTS": 1, "HTMLPLAIN_FIELDS": ["content_hash"], **settings}
    return await crawl(settings=settings, urls=[site.url(path) for path in paths], **arguments)


@ensureDeferred
async def test_nothing_is_dropped_by_default_and_copies_share_a_hash():
    with Site(PAGES) as site:
        result = await filtered(site, PAGES, {})
    hashes = {item["url"].removeprefix(site.url("")): item["content_hash"] for item in result.items}
    assert len(hashes) == 6
    assert hashes["/a"] == hashes["/copy"] != hashes["/other"]


@ensureDeferred
async def test_drops_are_counted_by_reason():
    settings = {"HTMLPLAIN_DROP_DUPLICATES": True, "HTMLPLAIN_MIN_CHARS": 3}
    with Site(PAGES) as site:
        result = await filtered(site, PAGES, settings)
    assert site.paths(result.items) == ["/a", "/other"]
    assert result.stats["htmlplain/dropped/duplicate"] == 1
    assert result.stats["htmlplain/dropped/too_short"] == 3
    assert result.stats["htmlplain/parsed"] == 6


@ensureDeferred
async def test_items_of_one_page_and_pages_without_text_are_not_duplicates():
    with Site(PAGES) as site:
        result = await filtered(
            site,
            ["/a", "/gallery", "/gallery2"],
            {"HTMLPLAIN_DROP_DUPLICATES": True},
            make_items=lambda _: [{"n": 1}, {"n": 2}],
        )
    assert len(result.items) == 6


@ensureDeferred
async def test_resumed_crawl_remembers(tmp_path):
    settings = {"HTMLPLAIN_DROP_DUPLICATES": True, "JOBDIR": str(tmp_path / "job")}
    with Site(PAGES) as site:
        await filtered(site, ["/a"], settings)
        result = await filtered(site, ["/copy", "/other"], settings)
    assert site.paths(result.items) == ["/other"]


@ensureDeferred
async def test_near_copies_and_other_languages_with_the_original_named():
    originals = []

    class Curious(UrlSpider):
        async def start(self):
            self.crawler.signals.connect(self.dropped, signals.item_dropped)
            async for request in super().start():
                yield request

        def dropped(self, exception):
            originals.append(exception.original)

    german = "Das Tor ist jeden Tag von früh bis spät geöffnet, und jeder darf hindurchgehen."
    settings = {"HTMLPLAIN_DROP_DUPLICATES": "near", "HTMLPLAIN_LANGUAGES": "en"}
    with Site({"/a": page(TEXT), "/b": page(f"{TEXT} Print"), "/de": page(german)}) as site:
        result = await filtered(site, site.pages, settings, spider=Curious)
    assert site.paths(result.items) == ["/a"]
    assert originals == [site.url("/a"), None]
    assert result.stats["htmlplain/dropped/language"] == 1


@ensureDeferred
async def test_a_page_that_moved_or_went_is_no_original(tmp_path):
    class Reports(UrlSpider):
        async def start(self):
            self.crawler.signals.send_catch_log(page_gone, url=site.url("/other"))
            async for request in super().start():
                yield request.replace(dont_filter=True)

    settings = {"HTMLPLAIN_DROP_DUPLICATES": True, "JOBDIR": str(tmp_path / "job")}
    with Site(PAGES) as site:
        await filtered(site, ["/a", "/other"], settings)
        site.pages |= {"/a": redirect("/copy", 301), "/new": PAGES["/other"]}
        result = await filtered(site, ["/a", "/new"], settings, spider=Reports)
    assert site.paths(result.items) == ["/copy", "/new"]


@ensureDeferred
async def test_items_with_their_own_html_are_each_remembered():
    settings = {"HTMLPLAIN_DROP_DUPLICATES": True, "HTMLPLAIN_SOURCE_FIELD": "body"}
    with Site({"/1": "<p>ants<p>bees<p>bees", "/2": "<p>ants<p>cats"}) as site:
        result = await filtered(
            site,
            site.pages,
            settings,
            make_items=lambda response: [{"body": p} for p in response.css("p").getall()],
        )
    assert sorted(item["body"][3:7] for item in result.items) == ["ants", "bees", "bees", "cats"]


@pytest.mark.filterwarnings("ignore::scrapy.exceptions.ScrapyDeprecationWarning")
@pytest.mark.parametrize(("persist", "kept"), [(True, ["/other"]), (False, ["/copy", "/other"])])
@ensureDeferred
async def test_workers_share_the_filter_for_as_long_as_their_queue(persist, kept):
    with redis_server() as url, Site(PAGES) as site:
        settings = {
            "HTMLPLAIN_DROP_DUPLICATES": True,
            "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
            "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
            "SCHEDULER_PERSIST": persist,
            "REDIS_URL": url,
        }
        await filtered(site, ["/a"], settings)
        result = await filtered(site, ["/copy", "/other"], settings)
    assert site.paths(result.items) == kept
