"""Other views of a page: its edit form, history, differences, and print, sort or reply variants.

Only what most applications spell alike is listed. `shapes.py` learns the rest from the answers.
"""

import re
from collections.abc import Iterator
from typing import Final

from scrapy_htmlplain.documents.media_types import claimed_type
from scrapy_htmlplain.spider.addresses import Address
from scrapy_htmlplain.urls import page_url

_VIEW: Final = re.compile(
    r"_?(?:v?e?edit(?:source)?|history|revisions?|diff|raw|blame|backlinks?"
    r"|print(?:able|view|page)?|reply|quote|export\w*)"
)
_VIEW_SEGMENT: Final = re.compile(r"_?(?:edit|diff|revisions?|print|reply)|_history")
_VIEW_PARAMETER: Final = re.compile(r"diff=.+|(?:oldid|rev|revision)=\d+|redirect=(?:no|false)")
# The page is the same without these, so the link is followed without them.
_NEEDLESS_PARAMETER: Final = re.compile(
    r"(?:sort|order)[-_]?(?:by|order|dir|direction|key|field)=.*|(?:sort|order)=-?[a-z_].*"
    r"|dir(?:ection)?=(?:asc|desc)|c=[nmsd];o=[ad]|replytocom=.*|reply[-_]?to=\d+"
    r"|print(?:able)?(?:=(?:1|y|yes|true|print))?|(?:view|format|output|layout)=print\w*",
    re.IGNORECASE,
)
# These give one page any number of URLs, and are no variants that a user would ask for.
_VISITOR_PARAMETER: Final = re.compile(
    r"(?:utm_\w+|fbclid|gclid|msclkid|srsltid|mc_[ce]id|phpsessid|jsessionid)=.*|sid=[\da-f]{32}",
    re.IGNORECASE,
)
_SESSION_IN_PATH: Final = re.compile(r";jsessionid=[^/?]*", re.IGNORECASE)
_INDEX_FILE: Final = re.compile(r"/(?:index\.(?:s?html?|php)|default\.(?:html?|aspx?))$", re.I)
_SCRIPT: Final = re.compile(r"/[^/]+\.(?:php|aspx?|cgi)$", re.IGNORECASE)
_USUAL_INDEX_FILES: Final = ("index.html", "index.htm", "index.php")
_MOST_PARAMETERS_TRIED: Final = 4


def is_surely_a_view(address: Address) -> bool:
    if any(map(_VIEW.fullmatch, address.verbs)):
        return True
    if claimed_type("", address.name):  # `rules.pdf?rev=3` is the file as it is now
        return False
    return any(map(_VIEW_PARAMETER.fullmatch, map("=".join, address.parameters)))


def seems_a_view(address: Address, page: Address, has_edit_link: bool) -> bool:
    """For a link on `page`, which a program made."""
    if address.is_in_a_manual:
        return False
    if address.has_on_a_record(_VIEW_SEGMENT) and _VIEW_SEGMENT.fullmatch(address.name):
        return True
    added = set(address.segments) - set(page.segments)
    is_below = address.segments[:-1] == page.segments
    if len(added) != 1 or not page.segments or not (is_below or address.name == page.name):
        return False
    [word] = added
    # A town has a history too, and a shop a print service, but no link to edit them beside that.
    if word == "history" or (is_below and len(page.segments) == 1):
        return has_edit_link and (word == "history" or bool(_VIEW_SEGMENT.fullmatch(word)))
    return bool(_VIEW_SEGMENT.fullmatch(word))


def is_named_after(url: str, referrer: str) -> bool:
    """As `/plain/tides` and `/show?page=tides` are after `/wiki/tides`."""
    if referrer.endswith("/") and url.startswith(referrer):  # it only lies in that folder
        return False
    address, page = Address.of(url), Address.of(referrer)
    words = {*address.segments, *(value for _, value in address.parameters)}
    names = {value for _, value in page.parameters} or {page.name}
    return bool(names & words - {""}) and not words <= {*page.segments, *names}


def without_visitor_ids(url: str) -> str:
    return _without(_VISITOR_PARAMETER, _SESSION_IN_PATH.sub("", url))


def plain_view(url: str) -> str:
    """The URL without what only sorts the page, prints it or opens a reply on it."""
    return _without(_NEEDLESS_PARAMETER, url)


def plainer_spellings(url: str) -> Iterator[str]:
    """URLs that may give the same page, and would then be the better name for it."""
    before, mark, route = url.partition("#")
    if "?" in route:  # where an application names a heading of the route's page
        yield page_url(url.rpartition("?")[0])
    path, _, query = before.partition("?")
    if (folder := folder_of_index_file(path)) != path:
        yield folder + before[len(path) :] + mark + route
    if query:
        yield path + mark + route
        if (home := _SCRIPT.sub("/", path)) != path:  # `/wiki.php?id=start` may be `/`
            yield home + mark + route
    parts = query.split("&")
    for place in range(len(parts)) if 1 < len(parts) <= _MOST_PARAMETERS_TRIED else ():
        yield f"{path}?{'&'.join(parts[:place] + parts[place + 1 :])}{mark}{route}"


def folder_of_index_file(url: str) -> str:
    """Any other URL stays as it is."""
    return _INDEX_FILE.sub("/", url)


def index_files(url: str) -> list[str]:
    """The other names of a folder's page."""
    return [url + name for name in _USUAL_INDEX_FILES] if url.endswith("/") else []


def _without(parameter: re.Pattern[str], url: str) -> str:
    before, mark, route = url.partition("#")
    if "?" not in before:
        return url
    path, _, query = before.partition("?")
    query = "&".join(part for part in query.split("&") if not parameter.fullmatch(part))
    return (f"{path}?{query}" if query else path) + mark + route
