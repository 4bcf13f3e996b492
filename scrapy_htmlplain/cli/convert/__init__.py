"""`htmlplain convert`: saved pages to any output. A bad page is reported and the rest go on."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final

from scrapy_htmlplain import COMPILED
from scrapy_htmlplain.cli.convert.destinations import Destination, choose_destination
from scrapy_htmlplain.cli.convert.inputs import Inputs
from scrapy_htmlplain.cli.convert.job import Job, Result
from scrapy_htmlplain.cli.convert.tally import Tally
from scrapy_htmlplain.cli.convert.workers import convert_all
from scrapy_htmlplain.cli.errors import CommandError, positive
from scrapy_htmlplain.cli.page_options import add_page_options, filter_options, output_options
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.filters import PageFilter
from scrapy_htmlplain.outputs import OUTPUTS, name_fields
from scrapy_htmlplain.parser.decoding import check_encoding
from scrapy_htmlplain.saved import Skipped, Unreadable
from scrapy_htmlplain.saved.files import STANDARD_INPUT, find_parts

if TYPE_CHECKING:
    from scrapy_htmlplain.cli.convert.indexing import Index

_DROPPED: Final = {"too_short": "too short", "language": "in other languages"}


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
        metavar="FILE",
        help="write to FILE; .jsonl, .json, .csv, .xml and .parquet make a dataset, and "
        ".gz, .zst, .bz2 and .xz compress it",
    )
    where("-o", dest="append", metavar="FILE", help="the same, but add to FILE if it exists")
    where("-d", "--output-dir", type=Path, metavar="DIR", help="write a file for each page")
    add("--json", action="store_true", help="print a line of JSON for each page")
    add("--url", help="the address of the page or folder, to make links absolute")
    add("--encoding", help="the pages' encoding, overruling what they declare")
    add("-j", "--jobs", type=positive, metavar="N", help="processes to use (default: all cores)")
    add_page_options(parser)


def run(args: Namespace) -> int:
    if not args.inputs and sys.stdin.isatty():
        raise CommandError("name a file, a folder or a WARC archive, or pipe a page in")
    inputs = Inputs(args.inputs or [STANDARD_INPUT])
    job = _read_job(args)
    if not COMPILED:
        report("running interpreted, over 100 times slower; reinstall with a C compiler")

    destination = index = None
    with _stopping_in_order(), ExitStack() as unless_published, ExitStack() as always:
        if not args.index or args.to or args.json or args.replace or args.append or args.output_dir:
            destination = choose_destination(args, job.outputs, inputs)
            unless_published.callback(_abandon, destination)
            job.encode = destination.encode
        if args.index:
            from scrapy_htmlplain.cli.convert.indexing import Index, index_page

            index = always.enter_context(Index(args))
            job.index = index_page
        path = destination and destination.path
        has_old_rows = bool(path and path.is_file() and path.stat().st_size)
        parts = find_parts(inputs.names, args.url, destination.own_files() if destination else ())
        # The model's runtime uses every core itself, and does not survive a fork.
        processes = 1 if "embedded_chunks" in job.outputs else args.jobs or _cores()
        results = always.enter_context(closing(convert_all(parts, job, processes)))
        page_filter = always.enter_context(closing(PageFilter())) if job.filters else None
        tally = _deliver(results, page_filter, destination, index)

        if not tally.pages_read and not tally.failed:
            raise CommandError(tally.summary())
        if destination and tally.pages_read:
            if has_old_rows and not (tally.is_mostly_whole or args.accept_loss):
                report(f"too much failed to change {path}; --accept-loss changes it all the same")
            else:
                destination.publish()
                unless_published.pop_all()
        if index and not tally.failed:
            index.remove_gone(inputs.names)

    if tally.pages_read:
        for message in job.options.never_matched(tally.hits):
            report(message)
    is_notable = tally.converted + tally.failed > 1 and (tally.failed or path)
    if is_notable or tally.skipped or tally.dropped:
        report(tally.summary())
    for message in [index.summary(), *index.problems] if index else []:
        report(message)
    return 1 if tally.failed or (index and index.problems) else 0


def _read_job(args: Namespace) -> Job:
    options = output_options(args)
    try:
        if args.encoding:
            check_encoding(args.encoding)
        outputs = tuple(name_fields(",".join(args.to or []).split(","))) or ("plain_text",)
        options.check_embedding(outputs, has_index=bool(args.index))
    except Exception as error:  # not only ValueError: a model that won't load is an IndexingError
        raise CommandError(error) from error
    return Job(outputs, options, filter_options(args), args.encoding)


def _deliver(
    results: Iterable[Result],
    page_filter: PageFilter | None,
    destination: Destination | None,
    index: "Index | None",
) -> Tally:
    tally = Tally()
    for result in results:
        if isinstance(result, Skipped):
            tally.skipped[result.reason] += 1
            continue
        if isinstance(result, Unreadable):
            tally.fail(result)
            continue
        tally.hits |= result.hits
        drop = page_filter and result.fingerprint and page_filter.judge(result.fingerprint, None)
        if index and result.indexed:
            index.add(result.indexed, is_dropped=bool(drop))
        if drop:
            tally.dropped[_DROPPED.get(drop.reason, "duplicate(s)")] += 1
        elif destination and (failure := destination.write(result.name, result.place, result.data)):
            tally.fail(failure)
        else:
            tally.converted += 1
    return tally


def _abandon(destination: Destination) -> None:
    if partial := destination.abandon():
        report(f"the pages converted so far are in {partial}")


@contextmanager
def _stopping_in_order() -> Iterator[None]:
    """End on a request to stop as on Ctrl-C, unless it is to be ignored, as under nohup."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    with ExitStack() as restore:
        with suppress(ValueError):  # only the main thread may
            for number in numbers:
                if signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, lambda received, _: sys.exit(128 + received))
                    restore.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
