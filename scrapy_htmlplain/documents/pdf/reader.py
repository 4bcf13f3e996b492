"""From a PDF to markup. Each page is an element whose id, `page=N`, a browser's viewer goes to."""

from collections import defaultdict
from typing import Final

from scrapy_htmlplain.documents.limits import DocumentError, Problem
from scrapy_htmlplain.documents.markup import write_page
from scrapy_htmlplain.documents.pdf.catalog import read_catalog
from scrapy_htmlplain.documents.pdf.headings import mark_bookmarked, set_heading_levels
from scrapy_htmlplain.documents.pdf.margins import find_margins
from scrapy_htmlplain.documents.pdf.pages import PdfPage
from scrapy_htmlplain.documents.pdf.paragraphs import Paragraph, find_paragraphs
from scrapy_htmlplain.documents.pdf.source import read_source
from scrapy_htmlplain.documents.pdf.tables import Table
from scrapy_htmlplain.documents.pdf.typography import Typography
from scrapy_htmlplain.documents.pdf.writing import PageWriter

_MARGIN_ROLES: Final = {True: "doc-pageheader", False: "doc-pagefooter"}


def read_pdf(body: bytes, max_pages: int) -> str:
    properties, bookmarks = read_catalog(body, max_pages)
    sources = read_source(body, max_pages)
    typography = Typography(sources)
    pages = {source.number: PdfPage(source, typography.has_code) for source in sources}
    margins = _take_margins(pages, typography)
    parts = {}
    for number, page in pages.items():
        content = page.content()
        mark_bookmarked(content, bookmarks.get(number, []))
        parts[number] = find_paragraphs(content, typography)
    filled = [each for each in parts.values() if each]
    if not filled:
        raise DocumentError(Problem.SCANNED, "the PDF has no text; if it is scanned, it needs OCR")
    set_heading_levels(filled, typography)
    writer = PageWriter(typography)
    markup = "\n".join(
        f'<div id="page={number}">{margins[number, True]}{writer.write(parts[number])}'
        f"{margins[number, False]}</div>"
        for number in pages
    )
    title = properties.title or _title(filled[0], typography)
    return write_page(properties._replace(title=title), markup)


def _take_margins(pages: dict[int, PdfPage], typography: Typography) -> dict[tuple[int, bool], str]:
    """Takes running heads out of the pages. Gives their markup, by page and by whether on top."""
    markup: dict[tuple[int, bool], str] = defaultdict(str)
    rows = find_margins([(page.source, page.pieces) for page in pages.values()], typography.size)
    for source, is_header, line, _ in sorted(rows, key=lambda row: row.line.top):
        pages[source.number].leave_out(line.pieces)
        role = _MARGIN_ROLES[is_header]
        markup[source.number, is_header] += f'<div role="{role}">{line.markup}</div>'
    return markup


def _title(first_page: list[Paragraph | Table], typography: Typography) -> str:
    """For a file that declares no title: the largest heading, if it stands out or comes first."""
    headings = [part for part in first_page if isinstance(part, Paragraph) and part.heading_level]
    if not headings:
        return ""
    largest = max(headings, key=lambda part: part.lines[-1].size)
    is_title = typography.is_large(largest.lines[-1].size) or largest is first_page[0]
    return largest.text if is_title else ""
