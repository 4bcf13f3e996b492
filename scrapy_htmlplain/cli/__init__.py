"""The `htmlplain` command. Only the chosen sub-command's module is imported."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.datasets.targets import DatasetError
from scrapy_htmlplain.garbage_collection import COLLECTION_PAUSE

_COMMANDS = {
    "crawl": "crawl sites into a dataset or a search index",
    "search": "search an index",
    "convert": "convert HTML files, folders, standard input or WARC archives",
    "serve": "serve a search page and a JSON endpoint for an index",
    "mcp": "serve an index to an agent, over standard input and output",
    "explain": "show which parts of a page are its main content, and why",
    "replay": "index the pages that a crawl had to save instead",
}
# What a shell reports for a program that these signals ended.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser("htmlplain", description="From web pages to text.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if arguments[:1] == [name]:
            return _run(name, command, arguments[1:])
    if not parser.parse_args(arguments).version:
        parser.print_help(sys.stderr)
        return 2
    from importlib.metadata import version

    from scrapy_htmlplain import COMPILED

    print(f"htmlplain {version('scrapy-htmlplain')} ({'compiled' if COMPILED else 'interpreted'})")
    return 0


def _import_command(name: str) -> ModuleType:
    """Modules stay until the process ends, so the cycle collector need never look at them."""
    COLLECTION_PAUSE.begin()
    try:
        return import_module(f"{__name__}.{name}")
    finally:
        gc.freeze()
        COLLECTION_PAUSE.end()


def _run(name: str, parser: argparse.ArgumentParser, arguments: Sequence[str]) -> int:
    try:
        module = _import_command(name)
        module.add_arguments(parser)
        args, unknown = parser.parse_known_intermixed_args(arguments)
        if "query" in args:
            args.query += unknown  # People search for "--verbose" too.
        elif unknown:
            parser.error(f"unrecognized arguments: {' '.join(unknown)}")
        status: int = module.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # As in `| head`. Python would otherwise complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except (CommandError, DatasetError, OSError) as error:
        report(str(error))
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status
