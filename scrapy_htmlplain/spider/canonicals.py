"""A page that names another URL as its canonical one, and has that page's text, is a copy.

Many sites name the wrong page, so the claim counts only once that page has been fetched.
"""

from typing import Final

from scrapy_htmlplain.outputs import content_hash
from scrapy_htmlplain.spider.addresses import Address
from scrapy_htmlplain.spider.shapes import is_paging
from scrapy_htmlplain.spider.sites import SiteProgress
from scrapy_htmlplain.spider.variants import (
    folder_of_index_file,
    index_files,
    is_named_after,
    plainer_spellings,
)
from scrapy_htmlplain.spider.visits import Kind, State, Visit
from scrapy_htmlplain.spider.walk import Found, Walk
from scrapy_htmlplain.urls import page_key

_BRACKETS: Final = ("(", "\uff08")
_SPACES_IN_A_PARAGRAPH: Final = 10
_CHARACTERS_IN_A_PARAGRAPH: Final = 50
_LINES_AT_THE_TOP: Final = 8
_LONGEST_NOTE: Final = 120
_WRONG_CANONICALS_BORNE: Final = 5  # each costs two more fetches


def check_canonical(
    visit: Visit, canonical: str, site: SiteProgress, walk: Walk, may_fetch: bool
) -> bool:
    """Mark the visit if it is a copy, or seems one. True if the canonical URL must be fetched."""
    key = page_key(canonical)
    if key == page_key(visit.link.url):
        return False
    found = walk.find(key)
    if found and found.state == State.PUT_ASIDE:
        found = None
    if found and found.state > State.TAKEN:
        if found.state == State.PAGE and _is_copy(visit, found):
            visit.state, visit.original, visit.digest = State.COPY, key, found.digest
        return False
    if visit.link.kind == Kind.NO_COPY:
        return False
    if site.wrong_canonicals > _WRONG_CANONICALS_BORNE or not (found or may_fetch):
        return False
    visit.state, visit.original = State.SEEMS_A_COPY, key
    return found is None


def prose_digest(text: str) -> str | None:
    """Of the paragraphs alone, since the short lines around them vary from a page to its twin."""
    paragraphs = list(filter(_is_paragraph, text.split("\n")))
    return content_hash("\n".join(paragraphs)) if paragraphs else None


def _is_paragraph(line: str) -> bool:
    is_wordy = line.count(" ") >= _SPACES_IN_A_PARAGRAPH
    is_wordy |= len(line) >= _CHARACTERS_IN_A_PARAGRAPH and not line.isascii()  # as in Chinese
    return is_wordy and not line.startswith(_BRACKETS) and "://" not in line


def _is_copy(visit: Visit, original: Found) -> bool:
    """A note at the top, such as "(Redirected from Boat)", does not make it another page."""
    if original.digest == visit.digest:
        return True
    lines = visit.text.split("\n")
    for place, line in enumerate(lines[:_LINES_AT_THE_TOP]):
        if line.startswith(_BRACKETS) and len(line) <= _LONGEST_NOTE:
            rest = content_hash("\n".join(lines[:place] + lines[place + 1 :]))
            return original.digest == rest or bool(visit.prose and visit.prose == original.prose)
    return False


def check_spellings(visit: Visit, walk: Walk) -> None:
    """Mark the visit if `/index.html` has the text of `/`, or `/a?b=c` or `/b/a` that of `/a`."""
    url = visit.link.url
    if visit.link.kind == Kind.NO_COPY or not visit.text or is_paging(Address.of(url)):
        return
    referrer = visit.link.referrer
    earlier = [referrer] if referrer and is_named_after(url, referrer) else []
    for others, may_wait in ((plainer_spellings(url), True), (index_files(url) + earlier, False)):
        for key in map(page_key, others):
            found = walk.find(key)
            if found and found[:2] == (State.PAGE, visit.digest):
                visit.state, visit.original = State.COPY, key
                return
            if may_wait and found and found.state <= State.TAKEN:
                visit.state, visit.original = State.SEEMS_A_COPY, key


def has_index_twin(url: str, walk: Walk) -> bool:
    """Whether the crawl has met both a folder and its index file, of which this is one."""
    others = index_files(url) or [folder_of_index_file(url)]
    return any(other != url and walk.find(page_key(other)) for other in others)
