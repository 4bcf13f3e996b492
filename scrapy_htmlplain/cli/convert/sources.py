"""Finds the pages in files, folders, archives and standard input, going by their content."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import cast
from urllib.parse import quote

from scrapy_htmlplain.cli.convert.archives import WARC_START, pages_in_archive
from scrapy_htmlplain.cli.convert.pages import HEAD_SIZE, Failure, Source
from scrapy_htmlplain.sniffing import is_html

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")


def find_pages(
    inputs: Sequence[str], url: str | None, skip: Path | None
) -> Iterator[Source | Failure]:
    """`skip` is the command's own output, which may lie in an input folder."""
    for name in inputs:
        if name == "-":
            stdin = cast(BufferedReader, sys.stdin.buffer)
            yield from _in_stream(stdin, Source("-", "stdin", url, b""), named=True)
        elif name.lower().startswith(("http://", "https://")):
            yield Failure(name, "convert reads saved pages; use `htmlplain crawl` to fetch them")
        elif os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            yield from _in_folder(Path(name), url, skip)
        else:
            path = Path(name)
            address = _below(url, path.name) if len(inputs) > 1 else url
            yield from _in_file(Source(name, path.name, address, path), named=True)


def _below(url: str | None, place: str) -> str | None:
    return url and f"{url.rstrip('/')}/{quote(os.fsencode(place))}"


def _in_folder(root: Path, url: str | None, skip: Path | None) -> Iterator[Source | Failure]:
    own_output = skip and skip.resolve()
    errors: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=errors.append):
        real = Path(folder).resolve()
        for names in (folders, files):
            names[:] = sorted(n for n in names if n[0] != "." and real / n != own_output)
        for name in files:
            path = Path(folder, name)
            named = name.lower().removesuffix(".gz").endswith(PAGE_SUFFIXES)
            if named or path.is_file():
                place = path.relative_to(root).as_posix()
                yield from _in_file(Source(str(path), place, _below(url, place), path), named)
    yield from (Failure.of(error.filename, error) for error in errors)


def _in_file(source: Source, named: bool) -> Iterator[Source | Failure]:
    try:
        with Path(source.name).open("rb") as file:
            yield from _in_stream(file, source, named)
    except OSError as error:
        yield Failure.of(source.name, error)


def _in_stream(file: BufferedReader, source: Source, named: bool) -> Iterator[Source | Failure]:
    """Unless the user or its suffix `named` it a page, a file must begin as a whole page does."""
    try:
        compressed = file.peek(2).startswith(b"\x1f\x8b")
        stream = gzip.GzipFile(fileobj=file) if compressed else file
        head = stream.read(len(WARC_START))
        if head == WARC_START:
            yield from pages_in_archive(stream, source.name)
            return
        head += stream.read(HEAD_SIZE)
        if is_html("text/html" if named else "text/plain", head):
            if compressed or source.name == "-" or not file.seekable():
                source.load(head, stream)
            else:
                source.size = file.seek(0, os.SEEK_END)
            yield source
        elif named:
            yield Failure(source.name, "not HTML")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        yield Failure.of(source.name, error)
