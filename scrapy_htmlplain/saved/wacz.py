"""The archives in a WACZ file, a ZIP package with WARC files in its `archive` folder."""

from collections.abc import Iterator
from io import BufferedReader
from typing import IO, Final, cast

from scrapy_htmlplain.byte_formats.compressed_files import split_compression
from scrapy_htmlplain.saved.blocks import BlockReader, read_blocks
from scrapy_htmlplain.saved.pages import Found, Unreadable
from scrapy_htmlplain.saved.warc import read_archive

WACZ_SUFFIX: Final = ".wacz"


def archives_in(file: IO[bytes]) -> list[str]:
    """Their names; none for any other file. It reads only the package's directory."""
    from zipfile import BadZipFile, ZipFile  # slow to import

    try:
        with ZipFile(file) as package:
            names = package.namelist()
    except (BadZipFile, NotImplementedError, ValueError):
        return []
    return [
        name
        for name in names
        if name.startswith("archive/") and split_compression(name)[0].lower().endswith(".warc")
    ]


def read_wacz(file: IO[bytes], name: str, documents: bool) -> Iterator[Found]:
    """Damage ends one archive of the package, and not the others."""
    from zipfile import ZipFile

    if not (members := archives_in(file)):
        yield Unreadable(name, "the WACZ file is damaged, or holds no archive", is_one_page=False)
        return
    with ZipFile(file) as package:
        for member in members:
            try:
                with package.open(member) as archive:
                    reader = BlockReader(read_blocks(cast(BufferedReader, archive)))
                    yield from read_archive(reader, name, documents)
            except Exception as error:  # zipfile raises many kinds
                yield Unreadable(name, f"{member} is damaged: {error}", is_one_page=False)
