"""Finds the pages in files, folders, archives and standard input, going by their content."""

import os
import stat
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from io import BufferedReader, BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any, Final, NamedTuple, cast
from urllib.parse import quote

from scrapy_htmlplain.byte_formats.compressed_files import compression_of, split_compression
from scrapy_htmlplain.byte_formats.sniffing import has_markup, is_binary, is_html
from scrapy_htmlplain.documents.limits import DocumentLimits, check_document_size
from scrapy_htmlplain.documents.media_types import (
    PLAIN_TEXT,
    ZIP_SIGNATURE,
    claimed_type,
    document_type,
)
from scrapy_htmlplain.parser.limits import check_size
from scrapy_htmlplain.saved.blocks import BlockReader, read_blocks
from scrapy_htmlplain.saved.mhtml import LONGEST_MIME_HEAD, MHTML_SUFFIXES, is_mhtml, page_in_mhtml
from scrapy_htmlplain.saved.pages import (
    HEAD_SIZE,
    Found,
    SavedPage,
    Skipped,
    SkipReason,
    Unreadable,
)
from scrapy_htmlplain.saved.wacz import WACZ_SUFFIX, archives_in, read_wacz
from scrapy_htmlplain.saved.warc import WARC_START, ArchiveSlice, read_archive, slice_archive

STANDARD_INPUT: Final = "-"
PAGE_SUFFIXES: Final = (".html", ".htm", ".xhtml", ".shtml", *MHTML_SUFFIXES)
Identity = tuple[int, int]


class InputFile(NamedTuple):
    """A file that has not been read yet. Any process can read it."""

    name: str
    place: str
    url: str | None
    is_given: bool  # by the user, and not found in a folder
    documents: bool  # whether those in folders and archives are read too
    size: int = 0

    @property
    def is_named(self) -> bool:
        """The user or its suffix calls it a page. Any other must begin as a whole page does."""
        return self.is_given or _plain_name(self.name).endswith(PAGE_SUFFIXES)

    @property
    def is_document(self) -> bool:
        """Whether its name says that it will take as long to convert as many pages do."""
        return self._takes_document and claimed_type("", _plain_name(self.name)) is not None

    @property
    def _takes_document(self) -> bool:
        return self.is_given or self.documents

    def read(self) -> Iterator[Found]:
        try:
            if self.name == STANDARD_INPUT:
                yield from self._read(cast(BufferedReader, sys.stdin.buffer))
                return
            with Path(self.name).open("rb") as file:
                yield from self._read(file)
        except OSError as error:
            yield Unreadable.of(self.name, error, _is_one_page(self.name))

    def holds_pages(self) -> bool:
        return self.is_named or not isinstance(next(self.read(), None), Skipped | None)

    def _read(self, file: BufferedReader) -> Iterator[Found]:
        is_one_page = _is_one_page(self.name)
        is_expected = self.is_named or self.is_document or not is_one_page
        try:
            if file.peek(len(ZIP_SIGNATURE)).startswith(ZIP_SIGNATURE):
                if not file.seekable():  # a ZIP file's directory is at its end
                    file = BufferedReader(BytesIO(BlockReader(read_blocks(file)).read_page()))
                if archives_in(file) or _plain_name(self.name).endswith(WACZ_SUFFIX):
                    yield from read_wacz(file, self.name, self.documents)
                    return
                file.seek(0)
            reader = BlockReader(read_blocks(file))
            if reader.peek(len(WARC_START)) == WARC_START:
                yield from read_archive(reader, self.name, self.documents)
                return
            if kind := self._document_type(reader):
                is_expected = True
                yield self._document(reader, kind)
                return
            head = reader.peek(HEAD_SIZE)
            is_message = self.is_named and is_mhtml(reader.peek(LONGEST_MIME_HEAD))
            if not (is_message or is_html("text/html" if self.is_named else "text/plain", head)):
                raise ValueError(SkipReason.NOT_HTML)
            is_expected = True
            check_size(self.size)
            page = SavedPage(self.name, self.place, reader.read_page(), self.url)
            yield page_in_mhtml(page) if is_message else page
        except Exception as error:  # each decompressor has its own
            failure = Unreadable.of(self.name, error, is_one_page)
            yield failure if is_expected else Skipped(self.name, SkipReason.NOT_HTML)

    def _document_type(self, reader: BlockReader) -> str | None:
        name, head = _plain_name(self.name), reader.peek(HEAD_SIZE)
        if head.startswith(ZIP_SIGNATURE) and self._takes_document:
            head = reader.peek(DocumentLimits().size)
        if kind := document_type("", head, name):
            return kind
        # Read as HTML, a file such as LICENSE or notes.rst would lose its lines.
        is_stream = self.name == STANDARD_INPUT or identity(self.name) is None
        may_be_text = self.is_given and not (is_stream or name.endswith(PAGE_SUFFIXES))
        if may_be_text and head.strip() and _is_one_page(name):
            return None if has_markup(head) or is_binary(head) or is_mhtml(head) else PLAIN_TEXT
        return None

    def _document(self, reader: BlockReader, kind: str) -> SavedPage | Skipped:
        if not self._takes_document:
            return Skipped(self.name, SkipReason.DOCUMENT)
        check_document_size(self.size, limits := DocumentLimits())
        check_document_size(len(body := reader.peek(limits.size + 1)), limits)
        return SavedPage(self.name, self.place, body, self.url, document_type=kind)


Part = Found | InputFile | ArchiveSlice


def read_pages(
    *inputs: str | PathLike[str], url: str | None = None, documents: bool = False
) -> Iterator[Found]:
    """The pages of files, folders and archives in their order, with what was skipped or failed.

    `url` is the address of the one page, or of the folder that holds several. With `documents`,
    the PDF, Office and text files in folders and archives are pages too.
    """
    return read_parts(find_parts([os.fspath(name) for name in inputs], url, documents=documents))


def read_parts(parts: Iterable[Part]) -> Iterator[Found]:
    last = None
    for part in parts:
        if isinstance(part, ArchiveSlice):
            last = part.after(last.stopped) if last else part
            yield from last.read()
        else:
            yield from part.read() if isinstance(part, InputFile) else [part]


def find_parts(
    inputs: Sequence[str],
    url: str | None,
    left_out: Collection[Identity | None] = (),
    documents: bool = False,
) -> Iterator[Part]:
    """Shares the reading out into parts, doing as little of it as it can."""
    for file in find_files(inputs, url, left_out, documents):
        try:
            yield from _parts_of(file) if isinstance(file, InputFile) else [file]
        except OSError as error:
            # What the user named, and we can't even open, may have been a folder.
            is_one_page = file.name not in inputs and _is_one_page(file.name)
            yield Unreadable.of(file.name, error, is_one_page)


def find_files(
    inputs: Sequence[str],
    url: str | None,
    left_out: Collection[Identity | None] = (),
    documents: bool = False,
) -> Iterator[InputFile | Skipped | Unreadable]:
    for name in inputs:
        if name == STANDARD_INPUT:
            yield InputFile(name, "stdin", url, True, documents)
        elif name.lower().startswith(("http://", "https://")):
            cause = "convert reads saved pages; use `htmlplain crawl` to fetch them"
            yield Unreadable(name, cause, is_one_page=False)
        elif os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            yield from _in_folder(Path(name), url, left_out, documents)
        else:
            place = Path(name).name
            address = below(url, place) if len(inputs) > 1 else url
            yield InputFile(name, place, address, True, documents)


def identity(file: str | Path | IO[Any] | None) -> Identity | None:
    """The same under any name. None unless it is a stored file or folder."""
    if file is None:
        return None
    try:
        found = os.stat(file if isinstance(file, str | Path) else file.fileno())  # noqa: PTH116
    except (OSError, ValueError):
        return None
    is_stored = stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)
    return (found.st_dev, found.st_ino) if is_stored else None


def below(url: str | None, place: str) -> str | None:
    return url and f"{url.rstrip('/')}/{quote(os.fsencode(place))}"


def _plain_name(name: str) -> str:
    return split_compression(name)[0].lower()


def _is_one_page(name: str) -> bool:
    return not _plain_name(name).endswith((".warc", WACZ_SUFFIX))


def _in_folder(
    root: Path, url: str | None, left_out: Collection[Identity | None], documents: bool
) -> Iterator[InputFile | Skipped | Unreadable]:
    errors: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=errors.append):
        entered = []
        for number, name in enumerate(sorted(files) + sorted(folders)):
            path, is_folder = Path(folder, name), number >= len(files)
            is_named = _plain_name(name).endswith(PAGE_SUFFIXES)
            if (key := identity(path)) and key in left_out:
                if is_folder:
                    yield Skipped(str(path), SkipReason.OUTPUT_FOLDER)
            elif name.startswith("."):
                yield Skipped(str(path), SkipReason.HIDDEN)
            elif is_folder and path.is_symlink():
                yield Skipped(str(path), SkipReason.LINKED_FOLDER)
            elif is_folder:
                entered.append(name)
            elif key or (is_named and not os.path.exists(path)):  # noqa: PTH110
                place = path.relative_to(root).as_posix()
                yield InputFile(str(path), place, below(url, place), False, documents)
            else:  # opening a pipe would wait for ever
                yield Skipped(str(path), SkipReason.NOT_HTML)
        folders[:] = entered
    yield from (Unreadable.of(error.filename, error, is_one_page=False) for error in errors)


def _parts_of(file: InputFile) -> Iterator[Part]:
    if file.name != STANDARD_INPUT and stat.S_ISREG((found := Path(file.name).stat()).st_mode):
        if not _is_archive(file.name):
            yield file._replace(size=found.st_size)
            return
        if slices := slice_archive(file.name, file.documents):
            yield from slices
            return
    yield from file.read()


def _is_archive(name: str) -> bool:
    with Path(name).open("rb") as file:
        head = file.peek(HEAD_SIZE)
        if head.startswith(ZIP_SIGNATURE):
            return bool(archives_in(file))
        if compression := compression_of(head):
            try:
                head = compression.reader(file).read(len(WARC_START))
            except Exception:  # reading it will say what is wrong
                return False
    return head.startswith(WARC_START)
