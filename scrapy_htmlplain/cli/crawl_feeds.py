"""Turns -o and -O into Scrapy's FEEDS, and refuses before the crawl what would fail after it."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any, Final

from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from scrapy_htmlplain.cli.errors import CommandError

_WHOLE_DOCUMENTS: Final = ("json", "xml")  # a second one after the first makes the file invalid


def choose_feeds(args: Namespace, settings: Settings, is_resumed: bool) -> dict[str, Any]:
    append, overwrite = args.output, args.overwrite_output
    if not (append or overwrite or settings["HTMLPLAIN_INDEX"] or settings.getdict("FEEDS")):
        append = ["-"]
    if is_resumed:  # the files hold the first part of this crawl
        append, overwrite = append + overwrite, []
    try:
        feeds = feed_process_params_from_cli(
            settings,
            [_with_format(target) for target in append],
            overwrite_output=[_with_format(target) for target in overwrite],
        )
    except UsageError as error:
        raise CommandError(str(error)) from None
    for uri in feeds.keys() - settings.getdict("FEEDS").keys():
        feed = feeds[uri]
        if uri.endswith(".gz"):
            if feed["format"] == "parquet":
                raise CommandError(f"{uri}: Parquet is compressed already; leave out .gz")
            feed["postprocessing"] = ["scrapy.extensions.postprocessing.GzipPlugin"]
        if uri != "stdout:" and "://" not in uri and "%(" not in uri:
            _prepare_file(Path(uri), feed, bool(append), bool(settings["JOBDIR"]))
    return feeds


def _with_format(target: str) -> str:
    if target == "-":
        return "-:jsonl"
    extension = Path(target.removesuffix(".gz")).suffix[1:]
    return f"{target}:{extension.lower()}" if extension.isalnum() else target


def _prepare_file(path: Path, feed: dict[str, Any], appends: bool, may_resume: bool) -> None:
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise CommandError(f"cannot write to {path}")
    has_pages = appends and path.is_file() and path.stat().st_size > 0
    if feed["format"] in _WHOLE_DOCUMENTS and (has_pages or may_resume):
        advice = "use .jsonl, .csv or .parquet" + ("" if may_resume else ", or -O to replace it")
        raise CommandError(f"pages cannot be added to {path} once it is written; {advice}")
    if feed["format"] == "csv" and has_pages:
        feed["item_export_kwargs"] = {"include_headers_line": False}
