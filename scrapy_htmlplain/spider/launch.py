"""Runs the site spider without a Scrapy project, for `htmlplain crawl` and for `crawl()`."""

from collections.abc import Callable, Mapping
from typing import Any, Final

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from scrapy_htmlplain.crawling.addon import Addon
from scrapy_htmlplain.options import SETTINGS, SPIDER_ARGUMENTS
from scrapy_htmlplain.spider.site import SiteSpider

_SETTINGS: Final = {
    "BOT_NAME": "htmlplain",
    "USER_AGENT": "htmlplain (a Scrapy crawler)",
    "HTMLPLAIN_FIELDS": "url,title,main_text,plain_text",
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_MODE": "append",
    "FEED_STORE_EMPTY": False,  # for `-s FEEDS`: a crawl that fetches nothing leaves the file alone
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_VERSIONS": [],
}


def crawl_settings(given: Mapping[str, Any], others: Mapping[str, Any]) -> Settings:
    """`given` has options by their names in the table, and `others` are any Scrapy settings."""
    settings = Settings(_SETTINGS)
    for name, option in SETTINGS.items():
        if given.get(option.name) is not None:
            settings.set(name, given[option.name])
    settings.update(dict(others), "cmdline")
    settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)
    return settings


def run_spider(
    url: Any, given: Mapping[str, Any], settings: Settings, prepare: Callable[[Crawler], object]
) -> SiteSpider:
    """Returns when the crawl has ended. Raises what kept it from starting."""
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(SiteSpider)
    prepare(crawler)
    task = process.crawl(crawler, url=url, **{name: given.get(name) for name in SPIDER_ARGUMENTS})
    process.start()
    spider = crawler.spider
    if isinstance(spider, SiteSpider):
        spider.run.close()
    if task.done() and not task.cancelled() and (error := task.exception()):
        raise error
    if not isinstance(spider, SiteSpider):
        raise KeyboardInterrupt
    return spider
