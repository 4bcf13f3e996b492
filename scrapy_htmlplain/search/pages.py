"""What an index holds of a document. A crawl and `convert` make the same page of the same HTML."""

from urllib.parse import urldefrag

from scrapy_htmlplain import Document
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions
from scrapy_htmlplain.search.engine import Chunk, Page


def page_of(document: Document, options: OutputOptions) -> Page:
    """The page at the document's URL. One that has no text is still found by its title."""
    title = document.title()
    chunks: list[Chunk] = list(OUTPUTS["chunks"](document, options))
    if title and not chunks:
        chunks = [{"text": title, "headings": [], "url": None}]
    language = document.language(trust_declared=True, **options.selectors(document))
    return Page.at(urldefrag(document.url or "").url, title, chunks, language)
