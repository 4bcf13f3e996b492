"""A page that names another URL as its canonical one, and has that page's text, is a copy.

Many sites name the wrong page, so the claim counts only once that page has been fetched.
"""

from typing import Final

from scrapy_htmlplain.spider.sites import SiteProgress
from scrapy_htmlplain.spider.visits import Kind, State, Visit
from scrapy_htmlplain.spider.walk import Walk
from scrapy_htmlplain.urls import page_key

_WRONG_CANONICALS_BORNE: Final = 5  # each costs two more fetches


def check_canonical(
    visit: Visit, canonical: str, site: SiteProgress, walk: Walk, may_fetch: bool
) -> bool:
    """Mark the visit if it is a copy, or seems one. True if the canonical URL must be fetched."""
    key = page_key(canonical)
    if key == page_key(visit.link.url) or visit.link.kind == Kind.NO_COPY:
        return False
    found = walk.find(key)
    if found and found.state > State.TAKEN:
        if found == (State.PAGE, visit.digest):
            visit.state, visit.original = State.COPY, key
        return False
    if site.wrong_canonicals > _WRONG_CANONICALS_BORNE or not (found or may_fetch):
        return False
    visit.state, visit.original = State.SEEMS_A_COPY, key
    return found is None
