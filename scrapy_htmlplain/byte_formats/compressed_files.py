"""The compressions of the files that we read and write. Each library is imported on first use."""

import sys
from importlib import import_module
from io import BufferedReader
from typing import IO, Any, Final, NamedTuple

_ZSTD_FRAME: Final = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE_FRAME: Final = b"\x50\x2a\x4d\x18"  # pzstd starts with one
# https://iipc.github.io/warc-specifications/specifications/warc-zstd
_ZSTD_DICTIONARY: Final = b"\x5d\x2a\x4d\x18"
_ZSTD_MODULE: Final = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class Compression(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...]
    module: str

    def reader(self, file: BufferedReader) -> Any:
        library = import_module(self.module)
        if self != ZSTD or not file.peek(4).startswith(_ZSTD_DICTIONARY):
            return library.open(file, "rb")
        words = file.read(int.from_bytes(file.read(8)[4:], "little"))
        if words.startswith(_ZSTD_FRAME):
            words = library.decompress(words)
        return library.open(file, "rb", zstd_dict=library.ZstdDict(words))

    def writer(self, file: IO[bytes]) -> Any:
        """Closing it ends the compressed stream, and leaves `file` open."""
        library = import_module(self.module)
        if self == GZIP:
            # No name and no time, so that the same rows give the same bytes. The level is gzip's.
            return library.GzipFile("", "wb", 6, file, mtime=0)
        return library.open(file, "wb")


GZIP: Final = Compression("gzip", (".gz", ".gzip"), (b"\x1f\x8b",), "gzip")
ZSTD: Final = Compression(
    "zstd", (".zst", ".zstd"), (_ZSTD_FRAME, _ZSTD_SKIPPABLE_FRAME, _ZSTD_DICTIONARY), _ZSTD_MODULE
)
COMPRESSIONS: Final = (
    GZIP,
    ZSTD,
    Compression("bzip2", (".bz2",), tuple(b"BZh%d" % level for level in range(1, 10)), "bz2"),
    Compression("xz", (".xz",), (b"\xfd7zXZ\0",), "lzma"),
)


def split_compression(name: str) -> tuple[str, Compression | None]:
    """A file's name without the suffix of its compression, and that compression."""
    for compression in COMPRESSIONS:
        if name.lower().endswith(compression.suffixes):
            return name.rpartition(".")[0], compression
    return name, None


def compression_of(head: bytes) -> Compression | None:
    """The compression of a file that starts with these bytes."""
    return next((each for each in COMPRESSIONS if head.startswith(each.signatures)), None)
