"""Where converted pages go: a dataset, a text, or a file each.

`encode` runs in a worker process, and the rest in the main one.
"""

import errno
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import partial
from operator import or_
from pathlib import Path
from typing import Any, Final

from scrapy_htmlplain.byte_formats.compressed_files import split_compression
from scrapy_htmlplain.cli.convert.inputs import Inputs
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.terminal import one_line
from scrapy_htmlplain.datasets.drafts import files_beside
from scrapy_htmlplain.datasets.formats.json import on_one_line
from scrapy_htmlplain.datasets.formats.values import EncodedJson, json_bytes
from scrapy_htmlplain.datasets.targets import STANDARD_OUTPUT, Target
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.documents.media_types import DOCUMENT_SUFFIXES
from scrapy_htmlplain.saved import Unreadable
from scrapy_htmlplain.saved.files import PAGE_SUFFIXES, STANDARD_INPUT, Identity, identity

Row = dict[str, Any]
_TEXT: Final = "text"
# Any other output is JSON.
_SUFFIXES: Final = {
    **dict.fromkeys(["markdown", "main_markdown"], ".md"),
    **dict.fromkeys(["plain_text", "main_text", "title", "url", "language", "status"], ".txt"),
    **dict.fromkeys(["fetched_at", "content_type", "content_hash"], ".txt"),
    "html": ".html",
    "sexp": ".sexp",
}
_PAGE_SUFFIX: Final = re.compile(
    f"({'|'.join(map(re.escape, [*PAGE_SUFFIXES, *DOCUMENT_SUFFIXES]))})$", re.IGNORECASE
)
_UNSAFE_IN_NAME: Final = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"\\|?*]')
_MAX_NAME_BYTES: Final = 200


def _as_file(only: str | None, row: Row) -> bytes:
    """The one output as it is, or else the whole row."""
    value = row[only] if only else row
    if isinstance(value, list | dict | EncodedJson):
        return on_one_line(json_bytes(value)) + b"\n"
    text = "" if value is None else str(value)
    return (text if text.endswith("\n") else text + "\n").encode()


class OneFile:
    """A dataset, or else the `only` output as it is."""

    def __init__(self, fields: Mapping[str, str], only: str | None, target: Target) -> None:
        self.path = target.path
        self._is_text = target.format == _TEXT
        # With `url` always there, pages from files and from archives have the same columns.
        first = ("source",) if target.format == "jsonl" else ("source", "url")
        self.encode: Callable[[Row], Any] = (
            partial(_as_file, only) if self._is_text else partial(or_, dict.fromkeys(first))
        )
        writer = self.writer = DatasetWriter(target, {name: name for name in first} | dict(fields))
        self.publish, self.abandon = writer.publish, writer.abandon

    def own_files(self) -> set[Identity | None]:
        """What a walk through a folder must not take for an input."""
        files = [self.path, *files_beside(self.path)] if self.path else [sys.stdout]
        return set(map(identity, files))

    def row(self, name: str, data: Any) -> Row:
        return {"name": one_line(name), "text": data} if self._is_text else dict(data)

    def write(self, name: str, place: str, data: Any) -> None:
        self.writer.write(self.row(name, data))


class Folder:
    """A file for each page, laid out as the inputs are. No page overwrites another, or an input."""

    def __init__(self, only: str | None, suffix: str, path: Path, inputs: Inputs) -> None:
        if path.exists() and not path.is_dir():
            raise CommandError(f"{path} is not a folder")
        self.path = path
        self.encode = partial(_as_file, only)
        self._suffix = suffix
        self._inputs = inputs
        self._last_numbers: dict[str, int] = {}

    def own_files(self) -> set[Identity | None]:
        # Other outputs are never taken for pages, so the pages among them can be read.
        as_inputs = (".html", ".md", ".txt") if self._inputs.documents else (".html",)
        return {identity(self.path)} if self._suffix in as_inputs else set()

    def write(self, name: str, place: str, data: bytes) -> Unreadable | None:
        target = self.path / (self._unused(place) + self._suffix)
        draft = target.with_name(f".{os.getpid()}.draft")
        try:
            if self._inputs.include(target):
                is_done = target.read_bytes() == data  # by the last run of this command
                return None if is_done else Unreadable(name, f"{target} is an input too")
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(data)
                draft.replace(target)
            except BaseException:
                draft.unlink(missing_ok=True)
                raise
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):  # so would all the rest
                raise CommandError(f"cannot write to {target}: {error.strerror}") from error
            return Unreadable.of(str(target), error)
        return None

    def publish(self) -> None:
        pass

    def abandon(self) -> None:
        pass

    def _unused(self, place: str) -> str:
        # An archive chooses its own URLs, so none may lead out of the folder.
        bare = _PAGE_SUFFIX.sub("", split_compression(place)[0])
        parts = _UNSAFE_IN_NAME.sub("_", bare).split("/")
        cut = (p.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore") for p in parts)
        name = stem = "/".join(part for part in cut if part.strip(". ")) or "index"
        # Some file systems ignore case.
        while name.lower() in self._last_numbers:
            self._last_numbers[stem.lower()] += 1
            name = f"{stem}-{self._last_numbers[stem.lower()]}"
        self._last_numbers[name.lower()] = 1
        return name


Destination = OneFile | Folder


def choose_destination(args: Namespace, fields: Mapping[str, str], inputs: Inputs) -> Destination:
    only = next(iter(fields)) if len(fields) == 1 and not args.json else None
    if args.output_dir:
        paths = [Path(name) for name in inputs.names if identity(name)]
        folders = [identity(each if each.is_dir() else each.parent) for each in paths]
        if only == "html" and identity(args.output_dir) in folders:
            raise CommandError(f"writing HTML to {args.output_dir} would overwrite the inputs")
        return Folder(
            only, _SUFFIXES.get(fields.get(only or "", ""), ".json"), args.output_dir, inputs
        )
    text = args.append or args.replace or STANDARD_OUTPUT
    target = Target.parse(text, bool(args.append), _TEXT if only else "jsonl")
    if target.location == STANDARD_OUTPUT:
        # The shell has just made it, so in a folder it is new, whatever its name.
        named = {identity(sys.stdin if name == STANDARD_INPUT else name) for name in inputs.names}
        is_input = identity(sys.stdout) in named - {None}
    else:
        path = Path(target.location)
        rules = {identity(args.site_rules)} - {None}
        written = [path, *files_beside(path)] if target.path else [path]
        is_input = identity(path) in rules or any(map(inputs.include, written))
    if is_input:
        raise CommandError(f"{target.name} is an input too")
    return OneFile(fields, only, target)
