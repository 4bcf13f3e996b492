"""`htmlplain explain`: a report of what a page's main content keeps and drops."""

import sys
from argparse import ArgumentParser, Namespace
from http.client import HTTPException
from itertools import islice
from pathlib import Path
from typing import Final
from urllib.request import Request, urlopen

from w3lib.url import safe_url_string

from scrapy_htmlplain.byte_formats.sniffing import is_html
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.explain_report import write_report
from scrapy_htmlplain.cli.explain_rule import starting_rule
from scrapy_htmlplain.cli.flags import add_selection_options, selection_options
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.parser.limits import MAX_PAGE_BYTES
from scrapy_htmlplain.saved import SavedPage, Skipped, read_pages
from scrapy_htmlplain.saved.files import identity

_DEFAULT_FILE: Final = "explain.html"
_TIMEOUT: Final = 30  # seconds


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
    add_selection_options(parser.add_argument)


def run(args: Namespace) -> int:
    options = selection_options(args)
    output = args.output or (_DEFAULT_FILE if sys.stdout.isatty() else "-")
    if identity(output) and identity(output) == identity(args.page):
        raise CommandError(f"{output}: the report would replace the page; name another with -o")
    is_url = args.page.lower().startswith(("http://", "https://"))
    page = _fetch(args.page) if is_url else _read(args.page, args.url)
    try:
        document = page.parse(args.encoding)
    except (LookupError, ValueError) as error:
        raise CommandError(f"{page.name}: {error}") from error
    selectors = options.selectors(document)
    explanation = document.explain(rules=options.rules, **selectors)
    given = [selector for each in selectors.values() for selector in each]
    for selector in sorted(set(given) - set(document.matching(given))):
        report(f"the selector {selector!r} matches nothing on this page")
    rule = starting_rule(document.url, selectors, options.sites, args.site_rules)
    html = write_report(explanation, document.title() or page.name, document.url, rule)
    if output == "-":
        sys.stdout.buffer.write(html.encode())
    else:
        Path(output).write_text(html, encoding="utf-8")
        report(f"wrote {output}")
    return 0


def _read(name: str, url: str | None) -> SavedPage:
    found = list(islice(read_pages(name, url=url), 2))
    if len(found) != 1:
        raise CommandError(f"{name}: explain takes exactly one page")
    if not isinstance(page := found[0], SavedPage):
        raise CommandError(f"{name}: {page.reason if isinstance(page, Skipped) else page.cause}")
    return page


def _fetch(url: str) -> SavedPage:
    try:
        request = Request(safe_url_string(url), headers={"User-Agent": "htmlplain"})
        with urlopen(request, timeout=_TIMEOUT) as response:
            body = response.read(MAX_PAGE_BYTES + 1)
            is_cut_off = bool(getattr(response, "length", 0))
    except (OSError, HTTPException, ValueError) as error:
        raise CommandError(f"{url}: {error}") from error
    if len(body) > MAX_PAGE_BYTES:
        raise CommandError(f"{url}: the page has more than {MAX_PAGE_BYTES:,} bytes")
    if is_cut_off or not is_html(response.headers.get("Content-Type", ""), body):
        raise CommandError(f"{url}: {'the page was cut off' if is_cut_off else 'not HTML'}")
    return SavedPage(url, "", body, response.url, response.headers.get_content_charset())
