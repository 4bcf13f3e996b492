"""The site and the commands of the state folders that an earlier release wrote."""

import random

HOME = "http://harbour.test/"
_PAGES = [f"p{n}" for n in range(1, 12)]
_CRAWL = ["htmlplain", "crawl", HOME, "--fields", "title,main_text,xexp", "--index", "site.db"]
_CRAWL += ["--drop-duplicates", "exact", "-O", "all.jsonl", "-o", "log.jsonl"]
REFRESH = [*_CRAWL, "--refresh", "state", "--changes", "changes.jsonl"]
RESUME = [*_CRAWL, "--resume", "state"]
JOB_SPIDER = f"""
import scrapy

class Own(scrapy.Spider):
    name, start_urls = "own", [{HOME!r}]
    custom_settings = {{
        "ADDONS": {{"scrapy_htmlplain.Addon": 500}},
        "HTMLPLAIN_INDEX": "site.db",
        "JOBDIR": "job",
        "SCHEDULER_DISK_QUEUE": "scrapy.squeues.MarshalFifoDiskQueue",
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }}

    def parse(self, response):
        yield {{"url": response.url}}
        yield from response.follow_all(css="a")
"""


def _article(name, more=""):
    text = " ".join(random.Random(name).choices(["dunton", "fela", "holwick", "marney"], k=30))
    return f"<html lang=en><title>{name}</title><main><h1>{name}</h1><p>It calls at {text}.{more}"


def original():
    links = "".join(f"<a href=/{name}></a>" for name in _PAGES)
    return {HOME: _article("Home") + links, **{HOME + name: _article(name) for name in _PAGES}}


def edited():
    """Two pages are edited and one is deleted, early in the crawl, and one is edited late."""
    pages = original() | {HOME + n: _article(n, " It is late.") for n in ("p1", "p3", "p11")}
    del pages[HOME + "p2"]
    return pages
