"""The parts of a chunk that are ranked apart, as words.

A section is about what it opens with and what its anchor names, which is how an API's own entry
comes before the sections that mention it.
"""

from typing import Final, NamedTuple
from urllib.parse import unquote

from scrapy_htmlplain.search.analysis.tokenizer import split_words
from scrapy_htmlplain.search.engine import Chunk

_LEAD_WORDS: Final = 16
# Every chunk repeats the title, so an endless one would grow with the square of the page.
_MAX_TITLE: Final = 500


class Fields(NamedTuple):
    title: list[str]
    headings: list[str]
    anchor: list[str]
    lead: list[str]
    text: list[str]


def title_words(title: str | None) -> list[str]:
    return split_words((title or "")[:_MAX_TITLE])


def fields_of(title: list[str], chunk: Chunk) -> Fields:
    headings, text = split_words("\n".join(chunk["headings"])), split_words(chunk["text"])
    lead = text[:_LEAD_WORDS]
    anchor = split_words(unquote((chunk["url"] or "").partition("#")[2]))
    # "#Task.cancel" names a section that opens with "cancel()"; "#main-content" names nothing.
    is_name = anchor and (anchor[-1] in lead or anchor[-1] in headings)
    return Fields(title, headings, anchor if is_name else [], lead, text)
