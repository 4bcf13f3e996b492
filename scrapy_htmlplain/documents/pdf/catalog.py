"""What a PDF declares, which liteparse does not give: its properties and its bookmarks."""

import re
from collections import defaultdict
from typing import Final, NamedTuple

import pypdfium2

from scrapy_htmlplain.documents.limits import DocumentError, Problem
from scrapy_htmlplain.documents.markup import Properties

_LOCKED: Final = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
# What programs write when the author gave none: a placeholder, or the name of the source file.
_NO_TITLE: Final = re.compile(
    r"\(?(?:untitled|anonymous|unspecified|unknown|powerpoint presentation)\)?[ \d-]*"
    r"|microsoft (?:word|powerpoint) - .*|.*\.(?:docx?|dvi|indd|odt|pdf|pptx?|qxd|rtf|tex|xlsx?)",
    re.IGNORECASE,
)
_DATE: Final = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")


class Bookmark(NamedTuple):
    level: int  # from 1
    title: str


class Catalog(NamedTuple):
    properties: Properties
    bookmarks: dict[int, list[Bookmark]]  # by page, from 1


def read_catalog(body: bytes, max_pages: int) -> Catalog:
    try:
        file = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise DocumentError(Problem.LOCKED, "the PDF is locked with a password") from None
        raise DocumentError(Problem.DAMAGED, "the PDF is damaged, or is no PDF") from None
    with file:
        if len(file) > max_pages:
            message = f"the PDF has {len(file):,} pages; the limit is {max_pages:,}"
            raise DocumentError(Problem.TOO_LARGE, message)
        return Catalog(_properties(file), _bookmarks(file))


def _properties(file: pypdfium2.PdfDocument) -> Properties:
    def text(key: str) -> str:
        try:
            value = " ".join(file.get_metadata_value(key).split())
        except UnicodeError:
            return ""
        return "" if _NO_TITLE.fullmatch(value) else value

    def date(key: str) -> str:
        return "-".join(found.groups()) if (found := _DATE.match(text(key))) else ""

    return Properties(
        text("Title"), text("Author"), text("Subject"), date("CreationDate"), date("ModDate")
    )


def _bookmarks(file: pypdfium2.PdfDocument) -> dict[int, list[Bookmark]]:
    bookmarks = defaultdict(list)
    for entry in file.get_toc():
        destination = entry.get_dest()
        if destination and (index := destination.get_index()) is not None:
            try:
                bookmarks[index + 1].append(Bookmark(entry.level + 1, entry.get_title()))
            except UnicodeError:
                continue
    return bookmarks
