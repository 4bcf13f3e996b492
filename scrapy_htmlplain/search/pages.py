"""What an index holds of a document. A crawl and `convert` make the same page of the same HTML."""

import re
from typing import Final

from scrapy_htmlplain import Document
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions
from scrapy_htmlplain.search.engine import Chunk, Page
from scrapy_htmlplain.urls import page_url

# A letter that English lacks, or a common word of a language that hardly has any.
_FOREIGN: Final = re.compile(
    r"[^\W\d_A-Za-z]|\b(?:und|der|die|das|het|een|van|yang|dan|che|di|la|que|de|el|les|est)\b"
)
_SAMPLE_CHARS: Final = 600
_MOST_FOREIGN_SHARE: Final = 0.005  # Of the characters, so that a name or two may pass.


def page_of(document: Document, options: OutputOptions) -> Page:
    """The page at the document's URL. One that has no text is still found by its title."""
    title = document.title()
    chunks: list[Chunk] = list(OUTPUTS["chunks"](document, options))
    if title and not chunks:
        chunks = [{"text": title, "headings": [], "url": None}]
    if _is_plainly_english(document, chunks):
        language: str | None = "en"
    else:
        language = document.language(trust_declared=True, **options.selectors(document))
    return Page.at(page_url(document.url or ""), title, chunks, language)


def _is_plainly_english(document: Document, chunks: list[Chunk]) -> bool:
    """Spares pages of code or links the identifier, which takes 0.6 s to load in each process."""
    sample = chunks[len(chunks) // 2]["text"][:_SAMPLE_CHARS] if chunks else ""
    is_foreign = len(_FOREIGN.findall(sample)) > len(sample) * _MOST_FOREIGN_SHARE
    return not is_foreign and bool(document.matching("html[lang|=en]"))
