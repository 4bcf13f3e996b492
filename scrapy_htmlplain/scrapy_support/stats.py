"""Counts an event in Scrapy's stats, with the first URL that it happened to."""

from scrapy.statscollectors import StatsCollector


def add_to_stat(stats: StatsCollector, name: str, count: int, example: str | None) -> None:
    stats.inc_value(name, count)
    if example and stats.get_value(example_stat(name)) is None:
        stats.set_value(example_stat(name), example)


def example_stat(name: str) -> str:
    return name.replace("htmlplain/", "htmlplain/example/", 1)
