"""`htmlplain explain`: a report of what a page's main content keeps and drops."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, Final

from scrapy_htmlplain import Document, parse
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.explain_report import write_report
from scrapy_htmlplain.cli.explain_rule import starting_rule
from scrapy_htmlplain.cli.flags import add_flags, selection_options
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.documents.limits import DocumentError
from scrapy_htmlplain.options import OPTIONS, Group
from scrapy_htmlplain.saved import SavedPage, Skipped, read_pages
from scrapy_htmlplain.saved.files import identity

_DEFAULT_FILE: Final = "explain.html"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("page", metavar="PAGE_OR_URL", help="a saved page, a URL, or - for stdin")
    parser.add_argument(
        "-o",
        "-O",
        "--output",
        metavar="FILE",
        help=f"the report (default: standard output, or {_DEFAULT_FILE} if that is a terminal)",
    )
    parser.add_argument("--url", help="a saved page's address, by which site rules are chosen")
    parser.add_argument("--encoding", help="the page's encoding, if it declares a wrong one")
    browser = OPTIONS["browser"]
    parser.add_argument(browser.flag, choices=browser.choices, help=browser.help)
    add_flags(parser, [Group.SELECTING], "set a Scrapy setting for fetching a URL, as in crawl")


def run(args: Namespace) -> int:
    options = selection_options(args)
    output = args.output or (_DEFAULT_FILE if sys.stdout.isatty() else "-")
    if identity(output) and identity(output) == identity(args.page):
        raise CommandError(f"{output}: the report would replace the page; name another with -o")
    is_url = args.page.lower().startswith(("http://", "https://"))
    document = _fetch(args) if is_url else _read(args)
    selectors = options.selectors(document)
    explanation = document.explain(rules=options.rules, **selectors)
    given = [selector for each in selectors.values() for selector in each]
    for selector in sorted(set(given) - set(document.matching(given))):
        report(f"the selector {selector!r} matches nothing on this page")
    rule = starting_rule(document.url, selectors, options.sites, args.site_rules)
    html = write_report(explanation, document.title() or args.page, document.url, rule)
    if output == "-":
        sys.stdout.buffer.write(html.encode())
    else:
        Path(output).write_text(html, encoding="utf-8")
        report(f"wrote {output}")
    return 0


def _read(args: Namespace) -> Document:
    found = list(islice(read_pages(args.page, url=args.url), 2))
    if len(found) != 1:
        raise CommandError(f"{args.page}: explain takes exactly one page")
    if not isinstance(page := found[0], SavedPage):
        cause = page.reason if isinstance(page, Skipped) else page.cause
        raise CommandError(f"{args.page}: {cause}")
    try:
        return page.parse(args.encoding)
    except (LookupError, ValueError) as error:
        raise CommandError(f"{page.name}: {error}") from error


def _fetch(args: Namespace) -> Document:
    """By a crawl of that one page, so that the report is about what a crawl would get."""
    # These are slow to import.
    from scrapy_htmlplain.documents.converter import check_installed
    from scrapy_htmlplain.spider.rows import CrawlError, crawl

    if args.url or args.encoding:
        raise CommandError("--url and --encoding are for a saved page")
    options: dict[str, Any] = {"max_depth": 0, "keep_noindex": True, "browser": args.browser}
    with suppress(DocumentError):  # a document that is named needs no option, only the extra
        check_installed()
        options["documents"] = True
    settings = {"LOG_ENABLED": False, **dict(args.set)}
    fields = ["url", "content_type", "html"]
    try:
        rows = list(crawl(args.page, settings=settings, fields=fields, **options))
    except (CrawlError, ValueError) as error:
        raise CommandError(error) from error
    if not rows:
        raise CommandError(f"{args.page}: a crawl gets no page from it")
    row = rows[0]
    document = parse(row["html"], row["url"], is_region=row["content_type"] != "text/html")
    document.content_type = row["content_type"]
    return document
