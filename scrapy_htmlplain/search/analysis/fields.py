"""The parts of a chunk that are ranked apart.

A section is about what it opens with and what its anchor names, which is how an API's own entry
comes before the sections that mention it.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from scrapy_htmlplain.search.analysis.tokenizer import split_words
from scrapy_htmlplain.search.engine import Chunk

_LEAD = re.compile(r".{0,100}(?!\S)", re.DOTALL)
# Every chunk repeats the title, so an endless one would grow with the square of the page.
_MAX_TITLE = 500


class Fields(NamedTuple):
    title: str
    headings: str
    anchor: str
    lead: str
    text: str


def fields_of(title: str | None, chunk: Chunk) -> Fields:
    text = chunk["text"]
    lead = match[0] if (match := _LEAD.match(text)) else ""
    anchor = unquote((chunk["url"] or "").partition("#")[2])
    # "#Task.cancel" names a section that opens with "cancel()"; "#main-content" names nothing.
    name = split_words(anchor)
    is_name = name and name[-1] in split_words(" ".join([*chunk["headings"][-1:], lead]))
    title = (title or "")[:_MAX_TITLE]
    return Fields(title, "\n".join(chunk["headings"]), anchor if is_name else "", lead, text)
