"""Finds what a page's headers and its site's robots.txt reserve, for `Document.opt_outs`."""

from typing import Final
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from scrapy_htmlplain import Document
from scrapy_htmlplain.extract.opt_outs import ContentSignals, header_opt_outs
from scrapy_htmlplain.scrapy_support.user_agent import product_token
from scrapy_htmlplain.urls import origin_of

_HEADERS: Final = ("X-Robots-Tag", "Content-Signal", "Tdm-Reservation")


class OptOutReader:
    """Reads every robots.txt that the crawl fetches, whichever middleware asked for it."""

    def __init__(self, agent: str | None = None) -> None:
        self._agent = agent
        self._signals: dict[str | None, ContentSignals] = {}

    @classmethod
    def of(cls, crawler: Crawler) -> "OptOutReader":
        """One for each crawl."""
        if crawler not in _readers:
            reader = _readers[crawler] = cls(product_token(crawler.settings))
            crawler.signals.connect(reader._received, signals.response_received)
        return _readers[crawler]

    def mark(self, document: Document, response: Response) -> None:
        """Give the document all that is reserved for us."""
        headers = response.headers
        pairs = [(n, value.decode("latin-1")) for n in _HEADERS for value in headers.getlist(n)]
        found = header_opt_outs(pairs, self._agent) if pairs else []
        document.outside_opt_outs = found + self.in_robots_txt(response.url)
        # An output names no agent, so it would miss a `meta` tag that is addressed to this one.
        document.outside_opt_outs = document.opt_outs(self._agent)

    def in_robots_txt(self, url: str) -> list[str]:
        of_site = self._signals.get(origin_of(url)) if self._signals else None
        return of_site.opt_outs("/" + "".join(url.split("/", 3)[3:])) if of_site else []

    def _received(self, response: Response, request: Request) -> None:
        asked = (request.meta.get("redirect_urls") or [request.url])[0]
        if not asked.endswith("/robots.txt") or asked.count("/") != 3 or response.status != 200:
            return
        _, text = html_to_unicode(None, response.body)
        if "content-signal" in text.lower():
            self._signals[origin_of(asked)] = ContentSignals(text, self._agent)
        else:
            self._signals.pop(origin_of(asked), None)


_readers: Final[WeakKeyDictionary[Crawler, OptOutReader]] = WeakKeyDictionary()
