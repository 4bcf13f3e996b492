"""A small site of distinct articles, and crawls of it that keep datasets."""

import random
import socket

from support.crawls import crawl
from support.datasets import read_rows

from scrapy_htmlplain import SiteSpider

STARTS = ["bar", "cor", "dun", "fel", "gal", "hol", "mar", "tor"]
ENDS = ["a", "en", "ick", "low", "mund", "ney", "ra", "set", "ton", "wick", "y"]
WORDS = [start + end for start in STARTS for end in ENDS]


def article(name, *links, menu="Home", head="", more=""):
    text = " ".join(random.Random(name).choices(WORDS, k=40))
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    return (
        f"<!DOCTYPE html><html lang=en><title>{name}</title>{head}"
        f"<nav><a href=/>{menu}</a>{anchors}</nav>"
        f"<main><h1>{name}</h1><p>The ferry calls at {text}.{more}</p></main>"
    )


def harbour(size, **style):
    """A home page that links to /p1, /p2 and so on."""
    paths = [f"/p{n}" for n in range(1, size)]
    return {"/": article("Home", *paths, **style), **{p: article(p[1:], **style) for p in paths}}


def dead_url():
    """A port of ours on which nothing listens any more."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"


async def kept_crawl(url, settings=None, **arguments):
    """The crawl's result, with `failed` as its exit status would have it."""
    chosen = {"HTMLPLAIN_FIELDS": "title,main_text", "RETRY_TIMES": 0, **(settings or {})}
    result = await crawl(SiteSpider, chosen, url=url, **arguments)
    assert "spider_exceptions/count" not in result.stats
    result.failed = bool(result.stats.get("finish_reason_error"))
    return result


def changes(site, path):
    return sorted((row["change"], row["url"].removeprefix(site.url(""))) for row in read_rows(path))
