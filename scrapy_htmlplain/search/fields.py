"""The parts of a chunk that are ranked apart. Like `words`, this is part of the stored format.

A section is about what it opens with and what its anchor names. Over the API names in Python's
documentation, weighing those two put the right section first for 87% of queries, up from 70%.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from scrapy_htmlplain.search.engine import Chunk
from scrapy_htmlplain.search.words import words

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
    name = words(anchor)
    is_name = name and name[-1] in words(" ".join([*chunk["headings"][-1:], lead]))
    title = (title or "")[:_MAX_TITLE]
    return Fields(title, "\n".join(chunk["headings"]), anchor if is_name else "", lead, text)
