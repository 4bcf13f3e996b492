"""Reads a sitemap of any kind that sitemaps.org allows, going by its content, or an llms.txt."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Final
from urllib.parse import urljoin

from lxml import etree
from w3lib.encoding import html_to_unicode

from scrapy_htmlplain.byte_formats.content_codings import GZIP_SIGNATURE, decompress
from scrapy_htmlplain.fetching.errors import CutOff, TooLarge

MAX_SITEMAP_SIZE: Final = 50 * 1024 * 1024  # the protocol's limit, uncompressed
LLMS_TXT: Final = "/llms.txt"

_XML_START: Final = re.compile(
    r"(?:\s|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\])?\s*>)*+"
    r"(?=<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s/>])",
    re.I | re.S,
)
# Generators forget to escape "?a=1&b=2", of which an XML parser would drop a part.
_BARE_AMPERSAND: Final = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S
)
_MARKUP_START: Final = re.compile(r"\s*+<")
_LIST_START: Final = re.compile(r"(?:\s|#[^\r\n]*+)*+https?://", re.I)
_LINE_START: Final = r"(?<![^\r\n])[ \t]*+"
_LISTED_URL: Final = re.compile(_LINE_START + r"(https?://[^\r\n]++)", re.I)
_ROBOTS_GROUP: Final = re.compile(_LINE_START + r"user-agent[ \t]*+:", re.I)
_ROBOTS_SITEMAP: Final = re.compile(_LINE_START + r"sitemap[ \t]*+:[ \t]*+([^\s#]++)", re.I)
_MARKDOWN_LINK: Final = re.compile(
    r"(?<!!)\[[^\[\]\n]*+\]\(\s*+<?((?:[^\s()<>]++|\([^\s()]*+\))++)"
)
# (parent, element) in a sitemap, a sitemap index, RSS and Atom.
_ADDRESSES: Final = {("url", "loc"), ("sitemap", "loc"), ("item", "link"), ("entry", "link")}
_WEB_SCHEMES: Final = ("http://", "https://")


@dataclass(frozen=True)
class Sitemap:
    pages: list[str]
    sitemaps: list[str]


def read_sitemap(body: bytes, url: str) -> Sitemap | None:
    """The URLs in an XML, text, RSS or Atom sitemap, a robots.txt or an llms.txt; else None.

    A gzipped body raises TooLarge if it holds more than the protocol allows, and CutOff if it is
    incomplete.
    """
    if body.startswith(GZIP_SIGNATURE):
        body, is_whole = decompress(body, "gzip", MAX_SITEMAP_SIZE)
        if len(body) > MAX_SITEMAP_SIZE:
            raise TooLarge.above(MAX_SITEMAP_SIZE)
        if not is_whole:
            raise CutOff("the gzip file is cut off or damaged")
    _, text = html_to_unicode(None, body)
    pages: list[str] = []
    if start := _XML_START.match(text):
        pages, sitemaps = _read_xml(text[start.end() : text.rfind(">") + 1])
    elif _MARKUP_START.match(text):
        return None
    elif url.partition("?")[0].endswith(LLMS_TXT) and (links := _MARKDOWN_LINK.findall(text)):
        # llms-full.txt is every page again, in one file.
        links = [link for link in _web_urls(links, url) if not link.endswith("/llms-full.txt")]
        pages = [link for link in links if not link.endswith(LLMS_TXT)]
        sitemaps = [link for link in links if link.endswith(LLMS_TXT)]
    elif _LIST_START.match(text):
        pages, sitemaps = _LISTED_URL.findall(text), []
    elif not (sitemaps := _ROBOTS_SITEMAP.findall(text)) and not _ROBOTS_GROUP.search(text):
        return None
    return Sitemap(_web_urls(pages, url), _web_urls(sitemaps, url))


def is_sitemap(body: bytes, url: str) -> bool:
    try:
        return read_sitemap(body, url) is not None
    except (CutOff, TooLarge):  # whoever reads it will report that
        return True


def _read_xml(text: str) -> tuple[list[str], list[str]]:
    found = _Addresses()
    markup = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text).encode()
    parser = etree.XMLParser(target=found, recover=True)  # type: ignore[arg-type]
    with suppress(etree.XMLSyntaxError):
        etree.fromstring(markup, parser)
    return found.pages, found.sitemaps


class _Addresses:
    """A target for lxml's parser, which then builds no tree."""

    def __init__(self) -> None:
        self.pages: list[str] = []
        self.sitemaps: list[str] = []
        self._open = [""]
        self._text: list[str] | None = None  # of the address being read

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2].rpartition(":")[2].lower()
        if (self._open[-1], name) in _ADDRESSES:
            if "href" not in attributes:
                self._text = []
            elif attributes.get("rel", "alternate") == "alternate":
                self.pages.append(attributes["href"])
        self._open.append(name)

    def data(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def end(self, tag: str) -> None:
        self._open.pop()
        if self._text is not None:
            found = self.sitemaps if self._open[-1] == "sitemap" else self.pages
            found.append("".join(self._text))
            self._text = None

    def close(self) -> None:
        """lxml requires this."""


def _web_urls(references: Iterable[str], base: str) -> list[str]:
    urls = []
    for reference in filter(None, map(str.strip, references)):
        with suppress(ValueError):
            url = reference if reference.startswith(_WEB_SCHEMES) else urljoin(base, reference)
            if url.lower().startswith(_WEB_SCHEMES):
                urls.append(url)
    return list(dict.fromkeys(urls))
