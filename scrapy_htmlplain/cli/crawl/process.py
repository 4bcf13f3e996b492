"""Runs the site spider for `htmlplain crawl`, and turns its end into an exit status."""

import atexit
import os
import signal
import sys
from argparse import Namespace
from contextlib import suppress

from scrapy import signals
from scrapy.crawler import Crawler

from scrapy_htmlplain.cli.crawl.progress import Progress
from scrapy_htmlplain.cli.crawl.summary import summarise
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.flags import given_options
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.datasets.targets import STANDARD_OUTPUT
from scrapy_htmlplain.ledger.history import Receipt
from scrapy_htmlplain.scrapy_support.scrapy_internals import has_failed
from scrapy_htmlplain.spider.launch import crawl_settings, run_spider
from scrapy_htmlplain.spider.site import SiteSpider


def crawl(args: Namespace) -> int:
    given, others = given_options(args), dict(args.set)
    if not {"LOG_LEVEL", "LOG_FILE", "LOG_ENABLED"} & others.keys():
        others |= {"LOG_ENABLED": False, "LOG_LEVEL": "WARNING"}
    settings = crawl_settings(given, others)
    is_kept = args.output or args.overwrite_output or settings.getdict("FEEDS")
    if not (is_kept or settings["HTMLPLAIN_CHANGES"] or settings["HTMLPLAIN_INDEX"]):
        given["output"] = [STANDARD_OUTPUT]
    progress = Progress()

    def prepare(crawler: Crawler) -> None:
        progress.watch(crawler)
        crawler.signals.connect(_keep_the_receipt, signals.spider_opened)

    try:
        spider = run_spider(args.url, given, settings, prepare)
    except (ValueError, ImportError) as error:
        raise CommandError(str(error)) from None
    finally:
        progress.clear()
    run = spider.run
    if isinstance(run.error, BrokenPipeError):
        raise run.error
    summarise(spider, progress.seconds)
    for problem in [*run.problems, *filter(None, [run.error])]:
        report(str(problem))
    if run.reason == "shutdown" and not run.error:
        return 128 + signal.SIGINT
    if has_failed(run.crawler):
        return 1
    if run.receipt and run.destinations.changes:
        atexit.register(_end_well, run.receipt)
    elif run.receipt:
        run.receipt.sign()
    return 0


def _keep_the_receipt(spider: SiteSpider) -> None:
    spider.run.signs_its_receipt = False


def _end_well(receipt: Receipt) -> None:
    """Python takes a while to exit, and a kill in that time would lose the changes to a rerun."""
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    receipt.sign()
    os._exit(0)
