"""`htmlplain search`: each matching page once, with its best section."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from scrapy_htmlplain.cli.errors import CommandError, positive
from scrapy_htmlplain.cli.terminal import one_line, printable, report
from scrapy_htmlplain.search import Engine, Hit, IndexingError, Results, open_index

_BOLD, _LINK, _MATCH, _RESET = "\x1b[1m", "\x1b[36m", "\x1b[1;33m", "\x1b[0m"


def add_arguments(parser: ArgumentParser) -> None:
    add_index_arguments(parser)
    parser.add_argument("query", nargs="*", help='words, a question, or "an exact phrase"')
    parser.add_argument("-n", "--limit", type=positive, default=10, help="pages to show (10)")
    parser.add_argument("--page", type=positive, default=1, help="which page of results (1)")
    parser.add_argument("--prefix", default="", help="only URLs, or /paths, that start like this")
    parser.add_argument("--language", default="", metavar="CODE", help="only pages in this one")
    parser.add_argument("--json", action="store_true", help="print a JSON array")


def add_index_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "index", help="a SQLite file, https://host:9200/index-name or langchain:module.function"
    )
    parser.add_argument(
        "--demote",
        action="append",
        default=[],
        metavar="PREFIX",
        help="rank URLs, or /paths, that start like this lower; may be repeated",
    )


@contextmanager
def served_index(args: Namespace) -> Iterator[Engine]:
    """For a server: the index, which has answered one query, and so has loaded its model."""
    try:
        with open_index(args.index) as index:
            index.find("start", demote=args.demote)
            yield index
    except IndexingError as error:
        raise CommandError(error) from error


def run(args: Namespace) -> int:
    if not args.query:
        raise CommandError("say what to search for after the index")
    try:
        with open_index(args.index) as index:
            results = index.find(
                " ".join(args.query),
                args.limit,
                offset=(args.page - 1) * args.limit,
                prefix=args.prefix,
                language=args.language,
                demote=args.demote,
            )
    except IndexingError as error:
        raise CommandError(error) from error
    hits = results.hits
    for notice in _notices(results, args):
        report(notice)
    if args.json:
        print(json.dumps([asdict(hit) for hit in hits]))
    elif hits:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        text = "\n".join(_describe(hit, colour) for hit in hits)
        sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
    else:
        report("no page matches")
    return 0


def _notices(results: Results, args: Namespace) -> Iterator[str]:
    if results.corrected:
        yield f"searched for: {results.corrected}"
    if results.also_searched:
        yield f"also searched for: {', '.join(results.also_searched)}"
    if results.missing and results.hits:
        yield f"no page has: {', '.join(results.missing)}"
    if args.prefix:
        yield f"only pages under: {args.prefix}"
    if args.language:
        yield f"only pages in the language: {args.language}"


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
