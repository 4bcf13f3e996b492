"""`htmlplain mcp`: serves an index to an agent, over standard input and output."""

from argparse import ArgumentParser, Namespace
from typing import Final

from scrapy_htmlplain.cli.errors import CommandError, positive
from scrapy_htmlplain.cli.search import add_index_arguments, served_index

_MOST_CHARS: Final = 20_000


def add_arguments(parser: ArgumentParser) -> None:
    add_index_arguments(parser)
    parser.add_argument(
        "--max-chars",
        type=positive,
        default=_MOST_CHARS,
        metavar="N",
        help=f"the most text that one call reads ({_MOST_CHARS})",
    )


def run(args: Namespace) -> int:
    try:
        from scrapy_htmlplain.search.server.agents import build_server
    except ImportError as error:
        raise CommandError('this needs an extra: pip install "scrapy-htmlplain[mcp]"') from error
    with served_index(args) as index:
        build_server(index, args.demote, args.max_chars).run("stdio")
    return 0
