"""Runs real crawls: in the test's own reactor, or as the `htmlplain` command."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from scrapy import Request, Spider, signals
from scrapy.crawler import CrawlerRunner

import scrapy_htmlplain

SETTINGS = {
    "ADDONS": {"scrapy_htmlplain.Addon": 500},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "AUTOTHROTTLE_START_DELAY": 0,
    "FEED_MODE": "append",
    "LOG_VERSIONS": [],
}
HTMLPLAIN = [
    sys.executable,
    "-c",
    "import sys; from scrapy_htmlplain.cli import main; sys.exit(main())",
]
# Child processes load the same build as the tests.
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(scrapy_htmlplain.__file__).parent.parent)}


class UrlSpider(Spider):
    """Fetches `urls`, and yields `make_items(response)`: by default one item with the URL."""

    name = "urls"
    urls = ()
    meta = None

    async def start(self):
        for url in self.urls:
            yield Request(url, meta=self.meta)

    def parse(self, response):
        yield from self.make_items(response)

    @staticmethod
    def make_items(response):
        return [{"url": response.url}]


@dataclass
class Crawl:
    items: list
    stats: dict


async def crawl(spider=UrlSpider, settings=None, **arguments):
    """Await this in a test marked `@pytest_twisted.ensureDeferred`."""
    runner = CrawlerRunner({**SETTINGS, **(settings or {})})
    crawler = runner.create_crawler(spider)
    items = []

    def keep(item):
        items.append(item)

    crawler.signals.connect(keep, signals.item_scraped)
    await runner.crawl(crawler, **arguments)
    return Crawl(items, crawler.stats.get_stats())


def run(command, cwd=None, **options):
    """Run a program to its end, and return its CompletedProcess with text output."""
    arguments = [str(part) for part in command]
    return subprocess.run(
        arguments, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=180, **options
    )


def htmlplain(*arguments, **options):
    return run([*HTMLPLAIN, *arguments], **options)
