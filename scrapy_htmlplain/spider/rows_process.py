"""The process behind `crawl()`. It prints a line of JSON for each row, then a list of problems."""

import pickle
import sys

import orjson
from scrapy import signals
from scrapy.crawler import Crawler

from scrapy_htmlplain.datasets.targets import STANDARD_OUTPUT, DatasetError
from scrapy_htmlplain.options import OPTIONS
from scrapy_htmlplain.scrapy_support.scrapy_internals import has_failed
from scrapy_htmlplain.spider.launch import crawl_settings, run_spider


def _keep_prints_out_of_the_rows() -> None:
    sys.stdout = sys.stderr


def _prepare(crawler: Crawler) -> None:
    crawler.signals.connect(_keep_prints_out_of_the_rows, signals.spider_opened)


def _crawl() -> list[str]:
    url, given, others = pickle.load(sys.stdin.buffer)
    given["output"] = [*OPTIONS["output"].read(given.get("output") or ()), STANDARD_OUTPUT]
    settings = crawl_settings(given, {"LOG_LEVEL": "WARNING", **others})
    try:
        run = run_spider(url, given, settings, _prepare).run
    except (DatasetError, ImportError, ValueError) as error:
        return [str(error)]
    problems = [*run.problems, *map(str, filter(None, [run.error]))]
    if not problems and (has_failed(run.crawler) or not run.verdict):
        return [f"the crawl stopped ({run.reason})"]
    return problems


if __name__ == "__main__":
    pipe = sys.stdout.buffer
    pipe.write(orjson.dumps(_crawl()) + b"\n")
    pipe.flush()
