"""What we rely on in each undocumented part of Scrapy."""

import asyncio
import sys

import pytest
from pytest_twisted import ensureDeferred
from scrapy.core.scraper import Scraper
from support.crawls import UrlSpider, crawl, run
from support.sites import Reply, Site, page

from scrapy_htmlplain.scrapy_support import scrapy_internals as internals

SPIDER = """
import scrapy
from scrapy_htmlplain.scrapy_support.scrapy_internals import mark_failed

class One(scrapy.Spider):
    name = "one"

    def parse(self, response):
        yield {"url": response.url}

    async def start(self):
        self.crawler.signals.connect(self.stopped, scrapy.signals.engine_stopped)
        yield {}

    def stopped(self):
        mark_failed(self.crawler, "ours")
"""


@ensureDeferred
async def test_hooks_run_in_order_around_a_slow_pipeline():
    events = []

    def wrapper(name):
        async def wrap(run, response):
            events.append(f"{name} of {response.status}")
            result = await run()
            events.append(f"{name} done")
            return result

        return wrap

    class Pipeline:
        @classmethod
        def from_crawler(cls, crawler):
            cls.crawler = crawler
            return cls()

        def open_spider(self):
            internals.wrap_callbacks(self.crawler, wrapper("callback"))
            internals.wrap_pipelines(self.crawler, wrapper("pipelines"))
            internals.after_scraping(self.crawler, self.scraped)
            internals.before_pipelines_close(self.crawler, self.closing)

        async def process_item(self, item):
            await asyncio.sleep(0.05)
            events.append(internals.is_stopping(self.crawler) or internals.is_closing(self.crawler))
            return item

        def scraped(self, request, result):
            events.append(result.request is request)

        async def closing(self, reason):
            events.append((reason, self in internals.pipelines(self.crawler)))

        def close_spider(self):
            events.append("closed")

    class Spider(UrlSpider):
        make_items = staticmethod(lambda response: [{"request": response.request}])

    with Site({"/": page("home")}) as site:
        await crawl(Spider, {"ADDONS": {}, "ITEM_PIPELINES": {Pipeline: 1}}, urls=[site.url()])
    assert events == [
        *("callback of 200", "callback done", "pipelines of 200"),
        *(False, "pipelines done", True, ("finished", True), "closed"),
    ]


@ensureDeferred
async def test_after_scraping_hears_of_failures():
    heard = []

    class Spider(UrlSpider):
        async def start(self):
            internals.after_scraping(self.crawler, self.scraped)
            async for request in super().start():
                yield request

        def scraped(self, request, failure):
            heard.append(request.url)

    with Site({"/": Reply(headers={"Content-Length": "x"})}) as site:
        await crawl(Spider, {"RETRY_TIMES": 0}, urls=[site.url()])
    assert heard == [site.url()]


@ensureDeferred
async def test_a_stop_shows():
    seen = []

    class Spider(UrlSpider):
        def parse(self, response):
            self.stopping = asyncio.ensure_future(self.crawler.stop_async())

        def closed(self, reason):
            seen.extend([internals.is_stopping(self.crawler), internals.is_closing(self.crawler)])

    with Site({"/": page("home"), "/slow": Reply(delay=0.5)}) as site:
        await crawl(Spider, urls=[site.url(), site.url("/slow")])
    assert seen == [True, True]


@pytest.mark.new_scrapy  # older versions always exit with 0
def test_marked_crawl_exits_with_1(tmp_path):
    (tmp_path / "one.py").write_text(SPIDER)
    ports = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
    assert run([sys.executable, "-m", "scrapy", "runspider", "one.py", *ports], tmp_path).returncode


def test_scrapy_parse_shows_the_fields(tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = conf\n")
    (tmp_path / "one.py").write_text(SPIDER.partition("    async def start")[0])
    (tmp_path / "conf.py").write_text(
        'SPIDER_MODULES = ["one"]\nADDONS = {"scrapy_htmlplain.Addon": 500}\n'
        "TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\n"
    )
    with Site({"/": page("High tide")}) as site:
        options = ["--spider", "one", "--pipelines", "--nocolour", site.url()]
        done = run([sys.executable, "-m", "scrapy", "parse", *options], tmp_path)
    assert "'plain_text': 'High tide'" in done.stdout


@pytest.mark.parametrize("name", ["call_spider_async", "enqueue_scrape", "start_itemproc_async"])
@ensureDeferred
async def test_scrapy_without_a_hook_is_refused_at_start_up(monkeypatch, name):
    monkeypatch.setattr(Scraper, name, lambda self, renamed: None)
    with pytest.raises(internals.UnsupportedScrapy, match=name):
        await crawl()
