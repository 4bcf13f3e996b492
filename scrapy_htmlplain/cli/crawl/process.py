"""Runs the site spider for `htmlplain crawl`, and turns its end into an exit status."""

import signal
from argparse import Namespace
from typing import Final

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from scrapy_htmlplain.cli.crawl.progress import Progress
from scrapy_htmlplain.cli.crawl.summary import summarise
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.page_options import as_settings
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.crawling.addon import Addon
from scrapy_htmlplain.datasets.targets import STANDARD_OUTPUT
from scrapy_htmlplain.scrapy_support.scrapy_internals import FAILED_STAT
from scrapy_htmlplain.spider.site import SiteSpider

_SETTINGS: Final = {
    "BOT_NAME": "htmlplain",
    "USER_AGENT": "htmlplain (a Scrapy crawler)",
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_MODE": "append",
    "FEED_STORE_EMPTY": False,  # for `-s FEEDS`: a crawl that fetches nothing leaves the file alone
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_VERSIONS": [],
}
_SPIDER_ARGUMENTS: Final = (
    *("url", "urls", "within", "sitemap", "max_pages", "max_depth", "include_url", "exclude_url"),
    *("resume", "refresh", "output", "overwrite_output", "changes"),
)


def crawl(args: Namespace) -> int:
    settings = _settings(args)
    is_kept = args.output or args.overwrite_output or args.changes or settings.getdict("FEEDS")
    if not (is_kept or settings["HTMLPLAIN_INDEX"]):
        args.output = [STANDARD_OUTPUT]
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(SiteSpider)
    progress = Progress(crawler)
    task = process.crawl(crawler, **{name: getattr(args, name) for name in _SPIDER_ARGUMENTS})
    process.start()
    progress.clear()
    spider = crawler.spider
    if isinstance(spider, SiteSpider):
        spider.job.close()
    is_forced = not task.done() or task.cancelled()
    if not is_forced and (error := task.exception()):
        raise CommandError(str(error)) if isinstance(error, ValueError | ImportError) else error
    if not isinstance(spider, SiteSpider):
        raise KeyboardInterrupt
    job = spider.job
    if isinstance(job.error, BrokenPipeError):
        raise job.error
    reason = "shutdown" if is_forced else crawler.stats.get_value("finish_reason", "shutdown")
    summarise(spider, reason, progress.seconds)
    for problem in [*job.problems, *filter(None, [job.error])]:
        report(str(problem))
    if reason == "shutdown":
        return 128 + signal.SIGINT
    return 1 if crawler.stats.get_value(FAILED_STAT) or progress.has_seen_a_fault else 0


def _settings(args: Namespace) -> Settings:
    settings = Settings(_SETTINGS)
    settings.update({"HTMLPLAIN_FIELDS": args.fields, "HTMLPLAIN_BROWSER": args.browser})
    settings.update(as_settings(args))
    settings.update(dict(args.set), "cmdline")
    if not {"LOG_LEVEL", "LOG_FILE", "LOG_ENABLED"} & dict(args.set).keys():
        settings.update({"LOG_ENABLED": False, "LOG_LEVEL": "WARNING"})
    settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)
    return settings
