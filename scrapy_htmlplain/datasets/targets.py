"""What `-o` and `-O` name: a file, a stream or a remote address, with its format."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Self

from scrapy_htmlplain.byte_formats.compressed_files import Compression, split_compression
from scrapy_htmlplain.urls import without_credentials

FORMATS: Final = {
    **dict.fromkeys(["jsonl", "jsonlines", "jl", "ndjson"], "jsonl"),
    **{name: name for name in ("json", "csv", "xml", "parquet", "pickle", "marshal")},
}
STANDARD_OUTPUT: Final = "-"
_STANDARD_OUTPUT_NAMES: Final = (STANDARD_OUTPUT, "stdout:", "/dev/stdout")
# These lead to whatever the shell opened, which is not ours to replace even if it is a file.
_DESCRIPTOR: Final = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")
_URI: Final = re.compile(r"[a-z][a-z\d+.-]+://", re.IGNORECASE)
_PLACEHOLDER: Final = re.compile(r"%\(\w+\)\d*[sd]")
_ARCHIVE_SUFFIXES: Final = (".zip", ".7z", ".tar", ".tgz", ".br", ".lz4", ".lzma")


class DatasetError(Exception):
    """A dataset cannot be written. The message is one line, and holds no password."""


class CannotAppend(Exception):
    """Why rows cannot be added to a file, as a clause that starts with "it"."""


@dataclass(frozen=True)
class Target:
    location: str = field(repr=False)  # may hold a password
    format: str
    compression: Compression | None = None
    append: bool = False
    is_stream: bool = False

    @classmethod
    def parse(cls, text: str, append: bool = False, default_format: str | None = None) -> Self:
        """Read FILE, FILE:FORMAT, `-`, `-:FORMAT` or a URI.

        `default_format` is for a name that tells none. Without it, a stream gets JSON Lines.
        """
        location, _, named = text.rpartition(":")
        if not location or named.lower() not in FORMATS:
            location, named = text, ""
        if location.lower().startswith("file://"):
            from w3lib.url import file_uri_to_path

            location = file_uri_to_path(location)
        if location in _STANDARD_OUTPUT_NAMES:
            location = STANDARD_OUTPUT
        stem, compression = split_compression(location)
        suffix = Path(stem).suffix.lower()
        is_piped = is_stream(location)
        chosen = FORMATS.get(named.lower() or suffix[1:]) or default_format
        target = cls(location, chosen or "jsonl", compression, append, is_piped)
        if not location:
            problem = "the name is empty"
        elif suffix in _ARCHIVE_SUFFIXES:
            problem = "to compress a file, end its name with .gz, .zst, .bz2 or .xz"
        elif location.startswith("-:") or not (chosen or is_piped):
            problem = "the format is unknown; use .jsonl, .json, .csv, .xml or .parquet"
        elif compression and chosen == "parquet":
            problem = f"Parquet is compressed already; leave out {location[len(stem) :]}"
        elif _PLACEHOLDER.search(location):
            problem = "placeholders work only in Scrapy's FEEDS setting"
        else:
            return target
        raise DatasetError(f"cannot write to {target.name}: {problem}")

    @property
    def is_remote(self) -> bool:
        return bool(_URI.match(self.location))

    @property
    def name(self) -> str:
        """Safe to show."""
        if self.location == STANDARD_OUTPUT:
            return "standard output"
        return without_credentials(self.location) if self.is_remote else self.location

    @property
    def path(self) -> Path | None:
        """None unless this is a local file."""
        return None if self.is_stream or self.is_remote else Path(self.location)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn what goes wrong into a DatasetError. A closed pipe is the reader's choice."""
        try:
            yield
        except BrokenPipeError:
            raise
        except CannotAppend as error:
            raise DatasetError(f"cannot add to {self.name}: {error}") from error
        except (OSError, ImportError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DatasetError(f"cannot write to {self.name}: {cause}") from error


def is_stream(location: str) -> bool:
    if location == STANDARD_OUTPUT or _DESCRIPTOR.fullmatch(location):
        return True
    # Unlike Path's methods, these answer for a name that is too long or out of reach.
    is_stored = os.path.isfile(location) or os.path.isdir(location)  # noqa: PTH112, PTH113
    return not is_stored and os.path.exists(location)  # noqa: PTH110
