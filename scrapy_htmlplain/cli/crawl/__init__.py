"""`htmlplain crawl`: its arguments. Scrapy is imported only to run it."""

from argparse import ArgumentParser, Namespace

from scrapy_htmlplain.cli.flags import add_flags
from scrapy_htmlplain.options import Group


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "url", nargs="*", metavar="URL", help="a page or sitemap; one that ends in / sets --within"
    )
    add_flags(
        parser, Group, "set a Scrapy or HTMLPLAIN_ setting; LOG_LEVEL=INFO shows Scrapy's log"
    )
    parser.epilog = "The default fields are url, title, main_text and plain_text."
    parser.set_defaults(usage_error=parser.error)


def run(args: Namespace) -> int:
    if not (args.url or args.urls):
        args.usage_error("name a URL, or a list of them with --urls")
    from scrapy_htmlplain.cli.crawl.process import crawl

    return crawl(args)
