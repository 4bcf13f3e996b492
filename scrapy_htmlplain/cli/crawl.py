"""`htmlplain crawl`: its arguments. Scrapy is imported only to run it."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from scrapy_htmlplain.cli.errors import positive


def add_arguments(parser: ArgumentParser) -> None:
    # So that argparse takes Scrapy's `-o -:csv` for a value, as it does a negative number.
    parser._negative_number_matcher = re.compile("-:")
    add = parser.add_argument
    add("url", metavar="URL", help="a page or sitemap; one that ends in / also sets --within")
    add(
        "-O",
        "--overwrite-output",
        metavar="FILE",
        action="append",
        default=[],
        help="write pages to FILE: .parquet, .jsonl, .json, .csv or .xml, or FILE:FORMAT; "
        "add .gz to compress (default without --index: JSON Lines on standard output)",
    )
    add("-o", "--output", metavar="FILE", action="append", default=[], help="append to FILE")
    add("--index", help="keep a search index up to date: a SQLite file or an OpenSearch URL")
    add(
        "--fields",
        metavar="NAMES",
        default="url,title,main_text,plain_text",
        help="outputs for each page (default: %(default)s); the others are markdown, "
        "main_markdown, metadata, links, chunks, content_hash, xexp, sexp and html",
    )
    add("--max-pages", metavar="N", type=positive, help="stop after N pages")
    add("--max-depth", metavar="N", type=_depth, help="go at most N links from the start")
    add("--within", metavar="PATH", help="stay in this folder of the site; / is all of it")
    add("--sitemap", action="store_true", help="also crawl what the site's sitemaps list")
    add(
        "--resume",
        metavar="DIR",
        help="keep the crawl's state in DIR, so that the same command goes on after Ctrl-C",
    )
    add(
        "-s",
        "--set",
        metavar="NAME=VALUE",
        type=_setting,
        action="append",
        default=[],
        help="set a Scrapy or HTMLPLAIN_ setting; LOG_LEVEL=INFO shows Scrapy's log",
    )


def run(args: Namespace) -> int:
    from scrapy_htmlplain.cli.crawl_run import crawl

    return crawl(args)


def _depth(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("expected NAME=VALUE")
    return name, value
