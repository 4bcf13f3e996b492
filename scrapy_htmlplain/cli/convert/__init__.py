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
from scrapy_htmlplain.cli.convert.destinations import Destination, OneFile, choose_destination
from scrapy_htmlplain.cli.convert.inputs import Inputs
from scrapy_htmlplain.cli.convert.pages import Converted, PageConverter, Result
from scrapy_htmlplain.cli.convert.summary import Summary
from scrapy_htmlplain.cli.convert.workers import convert_all
from scrapy_htmlplain.cli.errors import CommandError, positive
from scrapy_htmlplain.cli.flags import PAGE_GROUPS, add_flags, checked_options, given_options
from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.filters import PageFilter
from scrapy_htmlplain.options import SETTINGS, Options
from scrapy_htmlplain.parser.decoding import check_encoding
from scrapy_htmlplain.saved import Skipped, Unreadable
from scrapy_htmlplain.saved.files import STANDARD_INPUT, find_parts
from scrapy_htmlplain.urls import refuse_password

if TYPE_CHECKING:
    from scrapy_htmlplain.cli.convert.judging import Judging

_DROPPED: Final = {
    "too_short": "too short",
    "language": "in other languages",
    "opt_out": "that opt out",
    "duplicate": "duplicate(s)",
}
_INDEX_SETTINGS: Final = "HTMLPLAIN_INDEX_"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="file, folder, WARC, or - for standard input")
    add("-t", "--to", action="append", metavar="NAMES", help="--fields; the default is plain_text")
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
    add_flags(parser, PAGE_GROUPS, "set an HTMLPLAIN_ setting for outputs, filters or the index")


def run(args: Namespace) -> int:
    if not args.inputs and sys.stdin.isatty():
        raise CommandError("name a file, a folder or a WARC archive, or pipe a page in")
    options = _read_options(args)
    inputs = Inputs(args.inputs or [STANDARD_INPUT], options.documents)
    job = PageConverter(options.fields, options.outputs, options.filters, args.encoding)
    if not COMPILED:
        report("running interpreted, over 100 times slower; reinstall with a C compiler")

    destination = judging = None
    problems: list[str] = []
    with _stopping_in_order(), ExitStack() as stack:
        is_asked = args.to or args.fields or args.json or args.replace or args.append
        if is_asked or args.output_dir or not options.index:
            destination = choose_destination(args, options.fields, inputs)
            stack.callback(_abandon, destination)
            job.encode = destination.encode
        path = destination and destination.path
        has_old_rows = bool(path and path.is_file() and path.stat().st_size)
        if has_old_rows or options.index:
            judging = _open_judging(stack, args, options, inputs, destination)
            job.is_judged, job.is_indexed = True, bool(options.index)
        own_files = destination.own_files() if destination else ()
        parts = find_parts(inputs.names, args.url, own_files, documents=options.documents)
        # The model's runtime uses every core itself, and does not survive a fork.
        processes = 1 if "embedded_chunks" in job.fields.values() else args.jobs or _cores()
        results = stack.enter_context(closing(convert_all(parts, job, processes)))
        page_filter = stack.enter_context(closing(PageFilter())) if job.filters else None
        summary = _deliver(results, page_filter, destination, judging)

        if not summary.pages_read and not summary.failed:
            raise CommandError(summary.line())
        is_good = True
        if judging:
            verdict = judging.conclude()
            problems, is_good = verdict.problems, verdict.is_published
            if is_good:
                judging.ledger.write_datasets()
            if verdict.kept:
                report(verdict.describe_kept())
        if destination and summary.pages_read and (is_good or not has_old_rows):
            destination.publish()
        if judging:
            judging.deliver_index()

    if summary.pages_read:
        for message in job.options.never_matched(summary.hits):
            report(message)
    is_notable = summary.converted + summary.failed > 1 and (summary.failed or path)
    if is_notable or summary.skipped or summary.dropped:
        report(summary.line())
    if judging and (index := judging.ledger.index):
        counts = index.writer.counts
        done = ", ".join(f"{counts[each]} {each}" for each in ("written", "unchanged", "removed"))
        report(f"{index.writer.config.name}: {done}")
        problems += index.problems()
    for message in problems:
        report(message)
    return 1 if summary.failed or problems else 0


def _read_options(args: Namespace) -> Options:
    given = given_options(args)
    given["fields"] = ",".join(filter(None, [*(args.to or ()), args.fields])) or "plain_text"
    for name, value in args.set:
        if name in SETTINGS and SETTINGS[name].group in PAGE_GROUPS:
            given[SETTINGS[name].name] = value
        elif not name.startswith(_INDEX_SETTINGS):
            raise CommandError(f"{name} is not a setting that convert can use")
    try:
        refuse_password(args.url or "")
        if args.encoding:
            check_encoding(args.encoding)
        if given["documents"]:
            from scrapy_htmlplain.documents.converter import check_installed

            check_installed()
    except (LookupError, ValueError) as error:
        raise CommandError(error) from error
    return checked_options(given)


def _open_judging(
    stack: ExitStack,
    args: Namespace,
    options: Options,
    inputs: Inputs,
    destination: Destination | None,
) -> "Judging":
    from scrapy_htmlplain.cli.convert.judging import Judging, open_ledger  # slow to import

    settings = {name: value for name, value in args.set if name.startswith(_INDEX_SETTINGS)}
    settings |= options.outputs.model_settings()
    dataset = destination.writer if isinstance(destination, OneFile) else None
    ledger = stack.enter_context(open_ledger(options, settings, dataset))
    stack.callback(ledger.save_partial_results)
    return Judging(ledger, inputs.names, args.url)


def _deliver(
    results: Iterable[Result],
    page_filter: PageFilter | None,
    destination: Destination | None,
    judging: "Judging | None",
) -> Summary:
    summary = Summary()
    for result in results:
        if isinstance(result, Converted):
            summary.hits |= result.hits
            drop = (
                page_filter and result.fingerprint and page_filter.judge(result.fingerprint, None)
            )
            failure = _write(result, bool(drop), destination, judging)
            if drop:
                summary.dropped[_DROPPED[drop.reason]] += 1
            summary.converted += not (drop or failure)
            result = failure or result
        if isinstance(result, Skipped):
            summary.skipped[result.reason] += 1
            if judging:
                judging.skip(result)
        elif isinstance(result, Unreadable):
            summary.fail(result)
            if judging:
                judging.fail(result)
    return summary


def _write(
    page: Converted, is_dropped: bool, destination: Destination | None, judging: "Judging | None"
) -> Unreadable | None:
    """A dataset's rows go through the ledger, if there is one."""
    wanted = None if is_dropped else destination
    if judging and isinstance(wanted, OneFile):
        judging.add(page, [wanted.row(page.name, page.data)], is_dropped)
        return None
    if judging:
        judging.add(page, [], is_dropped)
    return wanted.write(page.name, page.place, page.data) if wanted else None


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
