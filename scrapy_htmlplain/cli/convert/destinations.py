"""Where converted pages go: a stream, a dataset, or a file each.

`encode` runs in a worker process and `write` in the main one. No file is touched before the
first page arrives, so a mistyped input leaves the last output alone.
"""

import marshal
import pkgutil
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import orjson

from scrapy_htmlplain.cli.convert.pages import Converted, Failure, Record
from scrapy_htmlplain.cli.convert.sources import PAGE_SUFFIXES
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.terminal import one_line, printable
from scrapy_htmlplain.datasets import EXPORTERS, MissingExtra, require_pyarrow

_JSON_LINES = ("jsonl", "jsonlines", "jl", "ndjson")
_SUFFIXES = {
    **dict.fromkeys(["markdown", "main_markdown"], ".md"),
    **dict.fromkeys(["xexp", "metadata", "links", "chunks"], ".json"),
    "html": ".html",
    "sexp": ".sexp",
}
# JSON allows these raw, but str.splitlines() takes them for line ends.
_LINE_BREAKS = {char.encode(): b"\\u%04x" % ord(char) for char in "\x85\u2028\u2029"}
_PAGE_SUFFIX = re.compile(r"(\.[sx]?html?)?(\.gz)?$", re.IGNORECASE)
_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"\\|?*]')
_MAX_NAME_BYTES = 200


def _json_line(value: object) -> bytes:
    line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    for raw, escaped in _LINE_BREAKS.items():
        if raw[-1] in line:  # Looking for one byte is many times faster.
            line = line.replace(raw, escaped)
    return line


def _bare(output: str, record: Record) -> bytes:
    value = record[output]
    if isinstance(value, list | dict):
        return _json_line(value)
    text: str = value or ""
    return (text if text.endswith("\n") else text + "\n").encode()


def _open(path: Path, mode: str) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open(mode)


class Stream:
    """JSON Lines, or one `output` as it is, under each page's name if there are several."""

    def __init__(self, output: str | None, path: Path | None = None, mode: str = "wb") -> None:
        self.path = path
        self.encode = partial(_bare, output) if output else _json_line
        self._mode = mode
        self._labelled = output is not None
        self._file: IO[bytes] | None = None
        self._first: Converted | None = None

    def write(self, page: Converted) -> None:
        if self._labelled and not self._file and not self._first:
            self._first = page  # Whether it needs its name depends on what follows.
            return
        first, self._first = self._first, None
        for each in filter(None, (first, page)):
            gap = "\n" if self._file else ""
            label = f"{gap}==> {one_line(each.name)} <==\n" if self._labelled else ""
            self._send(label.encode() + each.data)

    def close(self) -> None:
        if self._first:
            self._send(self._first.data)
        if self._file and self.path:
            self._file.close()

    def _send(self, data: bytes) -> None:
        if self._file is None:
            self._file = _open(self.path, self._mode) if self.path else sys.stdout.buffer
        self._file.write(printable(data.decode()).encode() if self._file.isatty() else data)


class Dataset:
    """Written by the exporter that a crawl would use."""

    encode = staticmethod(marshal.dumps)

    def __init__(self, outputs: Sequence[str], path: Path, mode: str, exporter: str) -> None:
        self.path = path
        self._mode = mode
        self._exporter_name = exporter
        self._fields = {name: name for name in ("url", *outputs)}
        self._exporter: Any = None

    def write(self, page: Converted) -> None:
        if self._exporter is None:
            self._file = _open(self.path, self._mode)
            exporter = pkgutil.resolve_name(self._exporter_name)
            self._exporter = exporter(self._file, fields=self._fields, encoding="utf-8")
            self._exporter.start_exporting()
        # With `url` always there, pages from files and from archives have the same columns.
        self._exporter.export_item({"source": None, "url": None} | marshal.loads(page.data))

    def close(self) -> None:
        if self._exporter:
            with self._file:
                self._exporter.finish_exporting()


class Folder:
    """A file for each page, laid out as the inputs are. No page overwrites another."""

    def __init__(self, output: str | None, path: Path) -> None:
        self.path = path
        self.encode = partial(_bare, output) if output else _json_line
        self._suffix = _SUFFIXES.get(output, ".txt") if output else ".json"
        self._last_numbers: dict[str, int] = {}

    def write(self, page: Converted) -> Failure | None:
        target = self.path / (self._unused(page.place) + self._suffix)
        try:
            with _open(target, "wb") as file:
                file.write(page.data)
        except OSError as error:
            return Failure.of(str(target), error)
        return None

    def close(self) -> None:
        pass

    def _unused(self, place: str) -> str:
        # An archive chooses its own URLs, so none may lead out of the folder.
        parts = _UNSAFE_IN_NAME.sub("_", _PAGE_SUFFIX.sub("", place, 1)).split("/")
        cut = (p.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore") for p in parts)
        name = stem = "/".join(part for part in cut if part.strip(". ")) or "index"
        # Some file systems ignore case.
        while name.lower() in self._last_numbers:
            self._last_numbers[stem.lower()] += 1
            name = f"{stem}-{self._last_numbers[stem.lower()]}"
        self._last_numbers[name.lower()] = 1
        return name


def choose_destination(args: Namespace, outputs: Sequence[str]) -> Stream | Dataset | Folder:
    only = outputs[0] if len(outputs) == 1 and not args.json else None
    inputs = [Path(name).resolve() for name in args.inputs if name != "-"]
    if args.output_dir:
        folders = [each if each.is_dir() else each.parent for each in inputs]
        if only == "html" and args.output_dir.resolve() in folders:
            raise CommandError(f"writing HTML to {args.output_dir} would overwrite the inputs")
        return Folder(only, args.output_dir)
    path, mode = (args.append, "ab") if args.append else (args.replace, "wb")
    if path is None or str(path) == "-":
        return Stream(only)
    real, kind = path.resolve(), path.suffix[1:].lower()
    is_page = path.suffix.lower() in PAGE_SUFFIXES and real.exists()
    if real in inputs or (is_page and set(inputs) & set(real.parents)):
        raise CommandError(f"{path} is an input too")
    if kind in _JSON_LINES:
        return Stream(None, path, mode)
    if kind not in EXPORTERS:
        return Stream(only, path, mode)
    if kind == "parquet":
        try:
            require_pyarrow()
        except MissingExtra as error:
            raise CommandError(error) from error
    elif args.append and path.is_file() and path.stat().st_size:
        raise CommandError(f"cannot add to {path}: replace it with -O, or use .jsonl or .parquet")
    return Dataset(outputs, path, mode, EXPORTERS[kind])
