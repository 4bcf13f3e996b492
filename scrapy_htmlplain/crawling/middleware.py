"""The downloader middlewares that give each HTML response a document."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK

from scrapy_htmlplain.parser.decoding import is_cut_at_meta
from scrapy_htmlplain.scrapy_support.documents import PageReader


class HtmlPlainMiddleware:
    """Makes `document_for(response)` follow the crawl's settings, and counts what is skipped."""

    def __init__(self, reader: PageReader) -> None:
        self._reader = reader

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(PageReader.from_crawler(crawler))

    def process_response(self, request: Request, response: Response) -> Response:
        if request.callback is not NO_CALLBACK:  # robots.txt and media files are not pages
            self._reader.admit(response, request)
        return response


class CutTagMiddleware:
    """Adds a space to a body that ends in `<meta`, on which w3lib panics in `response.encoding`."""

    def process_response(self, request: Request, response: Response) -> Response:
        if not (isinstance(response, TextResponse) and is_cut_at_meta(response.body)):
            return response
        # `replace` would read the encoding.
        kept = {name: getattr(response, name) for name in response.attributes if name != "encoding"}
        return type(response)(**{**kept, "body": response.body + b" "})
