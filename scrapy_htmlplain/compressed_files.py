"""The compressions of the files that we read and write. Each library is imported on first use."""

import sys
from importlib import import_module
from typing import IO, Any, Final, NamedTuple

ZSTD_MODULE: Final = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class Compression(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    signature: bytes
    module: str

    def reader(self, file: IO[bytes]) -> Any:
        return import_module(self.module).open(file, "rb")

    def writer(self, file: IO[bytes]) -> Any:
        """Closing it ends the compressed stream, and leaves `file` open."""
        library = import_module(self.module)
        if self is GZIP:
            # No name and no time, so that the same rows give the same bytes. The level is gzip's.
            return library.GzipFile("", "wb", 6, file, mtime=0)
        return library.open(file, "wb")


GZIP: Final = Compression("gzip", (".gz", ".gzip"), b"\x1f\x8b", "gzip")
ZSTD: Final = Compression("zstd", (".zst", ".zstd"), b"\x28\xb5\x2f\xfd", ZSTD_MODULE)
COMPRESSIONS: Final = (
    GZIP,
    ZSTD,
    Compression("bzip2", (".bz2",), b"BZh", "bz2"),
    Compression("xz", (".xz",), b"\xfd7zXZ\0", "lzma"),
)


def split_compression(name: str) -> tuple[str, Compression | None]:
    """A file's name without the suffix of its compression, and that compression."""
    for compression in COMPRESSIONS:
        if name.lower().endswith(compression.suffixes):
            return name.rpartition(".")[0], compression
    return name, None


def compression_of(head: bytes) -> Compression | None:
    """The compression of a file that starts with these bytes."""
    return next((each for each in COMPRESSIONS if head.startswith(each.signature)), None)
