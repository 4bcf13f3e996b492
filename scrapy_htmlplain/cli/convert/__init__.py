"""`htmlplain convert`: saved pages to any output. A bad page is reported and the rest go on."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from w3lib.encoding import resolve_encoding

from scrapy_htmlplain import BROWSER, CLASSIC, COMPILED
from scrapy_htmlplain.cli.convert.destinations import choose_destination
from scrapy_htmlplain.cli.convert.pages import Failure
from scrapy_htmlplain.cli.convert.sources import find_pages
from scrapy_htmlplain.cli.convert.workers import Job, convert_all
from scrapy_htmlplain.cli.errors import CommandError, positive
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions, name_fields

_RULES = {"browser": BROWSER, "classic": CLASSIC}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="file, folder, WARC, or - for standard input")
    add(
        "-t",
        "--to",
        action="append",
        metavar="OUTPUTS",
        help=f"any of {', '.join(OUTPUTS)}; separate several with commas (default: plain_text)",
    )
    where = parser.add_mutually_exclusive_group().add_argument
    where(
        "-O",
        dest="replace",
        type=Path,
        metavar="FILE",
        help="write to FILE; .jsonl, .json, .csv, .xml and .parquet make a dataset",
    )
    where(
        "-o",
        dest="append",
        type=Path,
        metavar="FILE",
        help="the same, but add to FILE if it exists",
    )
    where("-d", "--output-dir", type=Path, metavar="DIR", help="write a file for each page")
    add("--json", action="store_true", help="print a line of JSON for each page")
    add("--url", help="the address of the page or folder, to make links absolute")
    add("--encoding", help="the pages' encoding, overruling what they declare")
    add("--rules", choices=_RULES, default="browser", help="the text rules (default: browser)")
    add("--include", action="append", default=[], metavar="CSS", help="keep only these elements")
    add("--exclude", action="append", default=[], metavar="CSS", help="leave these elements out")
    add(
        "--chunk-size",
        type=positive,
        default=OutputOptions.chunk_size,
        metavar="N",
        help="the most characters in a chunk (default: %(default)s)",
    )
    add("-j", "--jobs", type=positive, metavar="N", help="processes to use (default: all cores)")


def run(args: Namespace) -> int:
    if not args.inputs and sys.stdin.isatty():
        raise CommandError("name a file, a folder or a WARC archive, or pipe a page in")
    if args.encoding and not resolve_encoding(args.encoding):
        raise CommandError(f"unknown encoding {args.encoding!r}")
    try:
        outputs = tuple(name_fields(",".join(args.to or []).split(","))) or ("plain_text",)
        options = OutputOptions(
            _RULES[args.rules], tuple(args.include), tuple(args.exclude), chunk_size=args.chunk_size
        )
    except ValueError as error:
        raise CommandError(error) from error
    if not COMPILED:
        report("running interpreted, about 100 times slower; reinstall with a C compiler")

    converted = failed = 0
    with closing(choose_destination(args, outputs)) as destination:
        job = Job(outputs, options, args.encoding, destination.encode)
        pages = find_pages(args.inputs or ["-"], args.url, skip=destination.path)
        for result in convert_all(pages, job, args.jobs or _cores()):
            failure = result if isinstance(result, Failure) else destination.write(result)
            if failure:
                report(f"{failure.name}: {failure.cause}")
                failed += 1
            else:
                converted += 1
    if not converted and not failed:
        raise CommandError("found no HTML pages")
    if converted + failed > 1 and (failed or destination.path):
        report(f"converted {converted} page(s)" + (f"; {failed} failed" if failed else ""))
    return 1 if failed else 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
