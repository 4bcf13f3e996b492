"""`htmlplain crawl`: its arguments. Scrapy is imported only to run it."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from scrapy_htmlplain.cli.errors import positive
from scrapy_htmlplain.cli.page_options import add_page_options
from scrapy_htmlplain.outputs import OUTPUTS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "url", nargs="*", metavar="URL", help="a page or sitemap; one that ends in / sets --within"
    )
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add = parser.add_argument_group("what is fetched").add_argument
    add("--urls", metavar="FILE", help="more start URLs: one on each line, or a CSV column")
    add("--max-pages", metavar="N", type=positive, help="stop each site after N pages")
    add("--max-depth", metavar="N", type=_depth, help="go at most N links from the start")
    add("--within", metavar="PATH", help="stay in this folder of the site; / is all of it")
    add("--include-url", metavar="GLOB", help="follow only such links, as '/blog/*'", **repeated)
    add("--exclude-url", metavar="GLOB", help="leave such links, as '_modules/'", **repeated)
    add("--sitemap", action="store_true", help="also crawl what the site's sitemaps list")
    add("--browser", choices=("auto", "always"), help="run scripts in Chromium; auto: empty pages")
    add = parser.add_argument_group("what is written").add_argument
    add(
        "-O",
        "--overwrite-output",
        metavar="FILE",
        help="write pages to FILE: .parquet, .jsonl, .json, .csv or .xml, or FILE:FORMAT; "
        "add .gz to compress (default without --index: JSON Lines on standard output)",
        **repeated,
    )
    add("-o", "--output", metavar="FILE", help="add pages to FILE", **repeated)
    add(
        "--fields",
        metavar="NAMES",
        default="url,title,main_text,plain_text",
        help=f"outputs for each page (default: %(default)s), from: {', '.join(OUTPUTS)}",
    )
    add(
        "--resume", metavar="DIR", help="keep state in DIR: the same command goes on after any stop"
    )
    add("--refresh", metavar="DIR", help="the same, and once finished, fetch only what has changed")
    add("--changes", metavar="FILE", help="with --refresh: the added, changed and removed pages")
    add_page_options(parser)
    parser.add_argument(
        "-s",
        "--set",
        metavar="NAME=VALUE",
        type=_setting,
        help="set a Scrapy or HTMLPLAIN_ setting; LOG_LEVEL=INFO shows Scrapy's log",
        **repeated,
    )
    parser.set_defaults(usage_error=parser.error)


def run(args: Namespace) -> int:
    if not (args.url or args.urls):
        args.usage_error("name a URL, or a list of them with --urls")
    from scrapy_htmlplain.cli.crawl.process import crawl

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
