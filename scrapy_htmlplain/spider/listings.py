"""Tells a blog's archive pages, which only repeat the start of each post, from pages of their own.

It takes two signs: the address of an archive by tag, category, author, date or page number, and
nothing to read but entries that lead to other pages. A manual's table of contents has no such
address, and a forum's second page has no such entries.
"""

import re
from typing import Final

from scrapy_htmlplain import Document
from scrapy_htmlplain.urls import origin_of

_BY_SUBJECT: Final = re.compile(
    r"/(?:tags?|tagged|labels?|[ck]ategor(?:y|ies|ie|ia)|schlagwort|etiqueta|authors?|autor)/[^/?]"
    r"|[?&](?:cat|tag|author|category(?:_name)?)=",
    re.IGNORECASE,
)
_BY_DATE_OR_NUMBER: Final = re.compile(
    r"/(?:(?:19|20)\d\d(?:/\d\d){0,2}|(?:page|seite)/?\d+)(?:/|/index\.html)?$"
    r"|[?&](?:(?:query-\d+-)?paged?=\d|m=(?:19|20)\d\d)",
    re.IGNORECASE,
)
_HEADING: Final = re.compile(r"[\s>*+\d.-]*?(#{1,6}) (.*)")
_WHOLE_LINK: Final = re.compile(r"[*_]*\[.+\]\(<?([^\s<>]+?)>?(?: \".*\")?\)[*_]*")
_LINK: Final = re.compile(r"!?\[(?:[^\[\]]|!\[[^\[\]]*\]\([^()]*\))*\]\([^()]*\)")
_LETTER: Final = re.compile(r"[^\W\d_]")
_MAIN: Final = "main, [role=main]"
_SIGNS_OF_POSTS: Final = "time, .hentry, .h-entry, [class*=date], [itemprop=datePublished]"
_LONGEST_INTRODUCTION: Final = 160  # in letters


def has_archive_address(url: str) -> bool:
    return bool(_BY_SUBJECT.search(url) or _BY_DATE_OR_NUMBER.search(url))


def is_listing(document: Document) -> bool:
    url = document.url or ""
    if not has_archive_address(url) or not document.matching(_SIGNS_OF_POSTS):
        return False
    # Main content is chosen for articles, and may take a single entry without its heading.
    markdown = document.markdown(include=_MAIN) if document.matching(_MAIN) else ""
    own, linked, entries = _measure(markdown or document.markdown(main=True), url)
    is_list_of_titles = bool(_BY_SUBJECT.search(url)) and linked > own
    return own <= _LONGEST_INTRODUCTION and (entries > 0 or is_list_of_titles)


def _measure(markdown: str, url: str) -> tuple[int, int, int]:
    """The letters outside entries, as plain text and in links, and the number of entries."""
    own = linked = entries = 0
    entry_level = None
    for line in markdown.splitlines():
        if heading := _HEADING.match(line):
            level, link = len(heading[1]), _WHOLE_LINK.fullmatch(heading[2])
            if link and _leads_to_another_page(link[1], url):
                entries, entry_level = entries + 1, level
            elif entry_level and level < entry_level:
                entry_level = None
        if entry_level is None:
            own += len(_LETTER.findall(_LINK.sub("", line)))
            linked += sum(len(_LETTER.findall(a.partition("](")[0])) for a in _LINK.findall(line))
    return own, linked, entries


def _leads_to_another_page(target: str, url: str) -> bool:
    return "#" not in target and target != url and origin_of(target) == origin_of(url)
