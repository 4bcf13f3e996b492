"""Runs the site spider for `htmlplain crawl`, and turns its end into an exit status."""

import signal
from argparse import Namespace
from pathlib import Path
from typing import Final

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from scrapy_htmlplain.cli.crawl_feeds import choose_feeds
from scrapy_htmlplain.cli.crawl_report import Report
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.crawling.addon import Addon
from scrapy_htmlplain.datasets import EXPORTERS
from scrapy_htmlplain.spider.site import SiteSpider

_SETTINGS: Final = {
    "BOT_NAME": "htmlplain",
    "USER_AGENT": "htmlplain (a Scrapy crawler)",
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_MODE": "append",
    "FEED_STORE_EMPTY": False,  # a crawl that fetches nothing leaves the last dataset alone
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_VERSIONS": [],
}


def crawl(args: Namespace) -> int:
    settings = _settings(args)
    job = _Job(settings["JOBDIR"])
    settings.set("FEEDS", choose_feeds(args, settings, job.is_resumed), "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(SiteSpider)
    outcome = Report(crawler)
    job.begin()
    names = ("url", "within", "sitemap", "max_pages", "max_depth")
    task = process.crawl(crawler, **{name: getattr(args, name) for name in names})
    process.start()
    if not task.done() or task.cancelled():
        raise CommandError("stopped by force; the output may be incomplete")
    job.end(has_pages=outcome.pages > 0)
    if error := task.exception():
        raise CommandError(str(error)) if isinstance(error, ValueError | ImportError) else error
    if outcome.feed_error:
        raise outcome.feed_error
    reason = crawler.stats.get_value("finish_reason", "shutdown")
    if not outcome.pages and reason != "shutdown":
        if not job.is_resumed or outcome.failure:
            raise CommandError(f"no page could be fetched: {outcome.why_nothing()}")
        report(f"the crawl in {job.folder} is complete; remove that folder to crawl again")
        return 1 if crawler.stats.get_value("finish_reason_error") else 0
    outcome.summarise()
    if job.folder and reason != "finished":
        report("run the same command again to go on")
    if reason == "shutdown":
        return 128 + signal.SIGINT
    failed = crawler.stats.get_value("finish_reason_error") or reason == "closespider_errorcount"
    return 1 if failed or outcome.items_lost else 0


def _settings(args: Namespace) -> Settings:
    settings = Settings(_SETTINGS)
    settings.update({"HTMLPLAIN_FIELDS": args.fields, "JOBDIR": args.resume})
    if args.index:
        settings["HTMLPLAIN_INDEX"] = args.index
    settings.update(dict(args.set), "cmdline")
    if not {"LOG_LEVEL", "LOG_FILE", "LOG_ENABLED"} & dict(args.set).keys():
        settings.update({"LOG_ENABLED": False, "LOG_LEVEL": "WARNING"})
    settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)
    # Scrapy checks a feed's format before it loads add-ons.
    settings["FEED_EXPORTERS_BASE"]["parquet"] = EXPORTERS["parquet"]
    return settings


class _Job:
    """Scrapy's JOBDIR, whose queue holds only after an orderly stop."""

    def __init__(self, folder: str | None) -> None:
        self.folder = Path(folder) if folder else None
        self.is_resumed = bool(self.folder and (self.folder / "spider.state").exists())
        self._mark = self.folder / "htmlplain-running" if self.folder else None
        if self._mark and self._mark.exists():
            raise CommandError(
                f"the crawl in {folder} is still running, or was killed and cannot go on; "
                "remove that folder to start again"
            )

    def begin(self) -> None:
        if self._mark:
            self._mark.parent.mkdir(parents=True, exist_ok=True)
            self._mark.touch()

    def end(self, has_pages: bool) -> None:
        if not self._mark:
            return
        self._mark.unlink()
        if not has_pages and not self.is_resumed:  # so that the next run tries the start again
            for name in ("spider.state", "requests.seen"):
                self._mark.with_name(name).unlink(missing_ok=True)
