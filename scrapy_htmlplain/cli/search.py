"""`htmlplain search`: each matching page once, with its best section."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from scrapy_htmlplain.cli.errors import CommandError, positive
from scrapy_htmlplain.cli.terminal import one_line, printable, report
from scrapy_htmlplain.search import Hit, IndexingError, open_index

_BOLD, _LINK, _MATCH, _RESET = "\x1b[1m", "\x1b[36m", "\x1b[1;33m", "\x1b[0m"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("index", help="a SQLite file, or https://host:9200/index-name")
    parser.add_argument("query", nargs="*", help='words that a page must have, or "a phrase"')
    parser.add_argument("-n", "--limit", type=positive, default=10, help="pages to show (10)")
    parser.add_argument("--json", action="store_true", help="print a JSON array")


def run(args: Namespace) -> int:
    if not args.query:
        raise CommandError("say what to search for after the index")
    try:
        with open_index(args.index) as index:
            hits = index.search(" ".join(args.query), args.limit)
    except IndexingError as error:
        raise CommandError(error) from error
    if args.json:
        print(json.dumps([asdict(hit) for hit in hits]))
    elif hits:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        text = "\n".join(_describe(hit, colour) for hit in hits)
        sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
    else:
        report("no page matches")
    return 0


def _describe(hit: Hit, colour: bool) -> str:
    def styled(text: str, style: str, plain_mark: str = "") -> str:
        return f"{style}{text}{_RESET}" if colour else f"{plain_mark}{text}{plain_mark}"

    title = hit.title or hit.url
    if hit.headings and hit.headings[-1] not in title:
        title += f" › {hit.headings[-1]}"
    snippet, shown = "", 0
    for start, end in hit.highlights:
        snippet += printable(hit.snippet[shown:start])
        snippet += styled(printable(hit.snippet[start:end]), _MATCH, "**")
        shown = end
    snippet += printable(hit.snippet[shown:])
    return f"{styled(one_line(title), _BOLD)}\n{styled(one_line(hit.url), _LINK)}\n  {snippet}\n"
