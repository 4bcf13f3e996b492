"""Tells which kind of document a file is, by its content, its label and its name."""

from codecs import BOM_UTF8
from io import BytesIO
from typing import Final

from scrapy_htmlplain.byte_formats.sniffing import is_binary, is_html, media_type

PDF: Final = "application/pdf"
DOCX: Final = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPTX: Final = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX: Final = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ODT: Final = "application/vnd.oasis.opendocument.text"
EPUB: Final = "application/epub+zip"
MARKDOWN: Final = "text/markdown"
PLAIN_TEXT: Final = "text/plain"

DOCUMENT_SUFFIXES: Final = {
    ".pdf": PDF,
    ".docx": DOCX,
    ".pptx": PPTX,
    ".xlsx": XLSX,
    ".odt": ODT,
    ".epub": EPUB,
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".txt": PLAIN_TEXT,
}
ZIP_SIGNATURE: Final = b"PK\x03\x04"
_BY_LABEL: Final = {
    **{each: each for each in DOCUMENT_SUFFIXES.values()},
    "application/x-pdf": PDF,
    "text/x-markdown": MARKDOWN,
}
# Servers send these when they don't know, so the name or the content has to tell.
_VAGUE_LABELS: Final = (
    "",
    PLAIN_TEXT,
    "application/download",
    "application/force-download",
    "application/msword",
    "application/octet-stream",
    "application/unknown",
    "application/vnd.ms-excel",
    "application/vnd.ms-powerpoint",
    "application/x-download",
    "application/x-zip-compressed",
    "application/zip",
    "binary/octet-stream",
)
_BY_MAIN_PART: Final = {"word/document": DOCX, "ppt/presentation": PPTX, "xl/workbook": XLSX}
_LONGEST_MIMETYPE: Final = 100


def document_type(content_type: str, body: bytes, name: str = "") -> str | None:
    """The media type of a document, or None for HTML and all else. The content outranks the label.

    `name` is a file's name or a URL's path. If `body` is only the file's start, the label or the
    name has to tell an Office file from other ZIP files.
    """
    if body[:1024].removeprefix(BOM_UTF8).lstrip().startswith(b"%PDF-"):
        return PDF
    if body.startswith(ZIP_SIGNATURE) and (found := _type_of_package(body)):
        return found
    claimed = claimed_type(content_type, name)
    if claimed is None or is_html(media_type(content_type) or PLAIN_TEXT, body):
        return None
    return None if claimed in (MARKDOWN, PLAIN_TEXT) and is_binary(body) else claimed


def claimed_type(content_type: str, name: str = "") -> str | None:
    """What the label and the name alone say, for a link or a download that has only begun."""
    label = media_type(content_type)
    by_name = DOCUMENT_SUFFIXES.get(name[name.rfind(".") :].lower())
    return by_name if by_name and label in _VAGUE_LABELS else _BY_LABEL.get(label)


def may_be_document(content_type: str) -> bool:
    """Whether a download with this label is worth finishing, if documents are wanted."""
    label = media_type(content_type)
    return label in _BY_LABEL or label in _VAGUE_LABELS


def _type_of_package(body: bytes) -> str | None:
    from zipfile import ZipFile  # slow to import

    try:
        with ZipFile(BytesIO(body)) as package:
            names = package.namelist()
            if "mimetype" in names:
                with package.open("mimetype") as entry:
                    declared = entry.read(_LONGEST_MIMETYPE).decode().strip()
                return declared if declared in (ODT, EPUB) else None
    except Exception:  # a damaged file raises many kinds, and converting it will say so
        return None
    parts = tuple(_BY_MAIN_PART.items())
    return next((found for name in names for part, found in parts if name.startswith(part)), None)
