"""Reads the file that is about to be added to, so that new rows are written as its old ones are."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Final, NamedTuple

from scrapy_htmlplain.byte_formats.compressed_files import Compression, compression_of
from scrapy_htmlplain.datasets.targets import CannotAppend

_BLOCK_BYTES: Final = 1 << 20
# UTF-32's first mark starts as UTF-16's does.
_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


class OldText(NamedTuple):
    encoding: str  # one that writes no byte-order mark
    start: str
    newline: str | None
    ends_mid_line: bool


@dataclass(frozen=True)
class OldFile:
    path: Path
    compression: Compression | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content. Any error in reading it means that new rows could not be read either."""
        with self.path.open("rb") as file:
            found = compression_of(file.peek(8))
            if found != self.compression:
                kind = f"compressed with {found.name}" if found else "not compressed"
                raise CannotAppend(f"it is {kind}, which is not what its name says")
            try:
                yield found.reader(file) if found else file
            except CannotAppend:
                raise
            except UnicodeDecodeError as error:
                raise CannotAppend(f"it is not in {error.encoding}; save it as that") from error
            except Exception as error:  # each library has its own
                if getattr(error, "errno", None):  # the system's fault, such as a full disk
                    raise
                raise CannotAppend(f"it is damaged: {error}") from error

    def encoding(self, expected: str) -> str:
        """One that writes no byte-order mark. The file's mark overrules what was expected."""
        with self.open() as file:
            head = file.read(len(codecs.BOM_UTF32))
        if codecs.lookup(expected).name in ("utf-8-sig", "utf-16", "utf-32"):
            expected = "utf-8"  # the file would have had their mark
        return next((name for mark, name in _MARKS if head.startswith(mark)), expected)

    def read_text(self, expected_encoding: str) -> OldText:
        """Reads all of a compressed file, as rows after damage in it could never be read."""
        encoding = self.encoding(expected_encoding)
        with self.open() as file:
            head = tail = file.read(_BLOCK_BYTES)
            if not self.compression:
                file.seek(max(len(head), self.path.stat().st_size - _BLOCK_BYTES))
            while block := file.read(_BLOCK_BYTES):
                tail = tail[-8:] + block
        if len(tail) % len("\n".encode(encoding)):
            raise CannotAppend("it ends inside a character")
        start = head.decode(encoding, "replace").removeprefix("\ufeff")
        line = io.StringIO(start, newline="").readline()
        newline = line[len(line.rstrip("\r\n")) :] or None
        ends = ("\n".encode(encoding), (newline or "\n").encode(encoding))
        return OldText(encoding, start, newline, bool(start) and not tail.endswith(ends))
