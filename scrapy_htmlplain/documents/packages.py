"""Reads from a document's ZIP package what anydoc leaves out: its properties and superscripts."""

import re
from io import BytesIO
from typing import Final
from xml.etree import ElementTree
from zipfile import ZipFile

from scrapy_htmlplain.documents.markup import Properties

_PROPERTY_PARTS: Final = ("docProps/core.xml", "meta.xml")  # of Office, and of OpenDocument
_WORD_TEXT: Final = "word/document.xml"
# A run of text that is raised or lowered, as in `10<sup>6</sup>`, which must not be read as 106.
_SCRIPT_RUN: Final = re.compile(
    r'(<w:vertAlign w:val="(super|sub)script" ?/>(?:<w:\w+[^<>]*/>)*</w:rPr><w:t(?: [^<>]*)?>)'
    r"([^<]+)"
)
# Such a run passes through anydoc between two of Unicode's noncharacters, which no text has.
_SCRIPT_MARKS: Final = {"super": "\ufdd0{}\ufdd1", "sub": "\ufdd2{}\ufdd3"}
SCRIPT_TAGS: Final = {0xFDD0: "<sup>", 0xFDD1: "</sup>", 0xFDD2: "<sub>", 0xFDD3: "</sub>"}


def read_properties(body: bytes) -> Properties:
    """All five formats use Dublin Core's names. A file is read without them if they are broken."""
    with ZipFile(BytesIO(body)) as package:
        names = package.namelist()
        parts = [name for name in names if name in _PROPERTY_PARTS or name.endswith(".opf")]
        try:
            elements = list(ElementTree.fromstring(package.read(parts[0])).iter())
        except (IndexError, ElementTree.ParseError):
            return Properties()
    found = {
        element.tag.rpartition("}")[2]: " ".join((element.text or "").split())
        for element in reversed(elements)  # the first of several titles is the main one
    }

    def first(*names: str) -> str:
        return next((found[name] for name in names if found.get(name)), "")

    # OpenDocument's `date` is that of the last change, and EPUB's that of publication.
    return Properties(
        title=first("title"),
        author=first("initial-creator", "creator"),
        description=first("description"),
        created=first("created", "creation-date", "date"),
        modified=first("date") if parts[0] == "meta.xml" else first("modified"),
        language=first("language"),
    )


def with_scripts_marked(body: bytes) -> bytes | None:
    """A DOCX file with marks around its superscripts and subscripts; None if it has none."""
    with ZipFile(BytesIO(body)) as package:
        names = package.namelist()
        if _WORD_TEXT not in names or b"<w:vertAlign" not in (text := package.read(_WORD_TEXT)):
            return None
        marked = _SCRIPT_RUN.sub(
            lambda run: run[1] + _SCRIPT_MARKS[run[2]].format(run[3]), text.decode()
        )
        with ZipFile(buffer := BytesIO(), "w") as copy:
            for name in names:
                copy.writestr(name, marked if name == _WORD_TEXT else package.read(name))
    return buffer.getvalue()
