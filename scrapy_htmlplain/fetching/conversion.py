"""Gives a PDF, an Office file and the like a Document, which another process converts."""

import logging
from typing import Final, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from w3lib.encoding import http_content_type_encoding

from scrapy_htmlplain.documents.converter import DocumentConverter
from scrapy_htmlplain.documents.limits import DocumentError, Problem
from scrapy_htmlplain.fetching.limits import SITEMAP_KEY
from scrapy_htmlplain.fetching.sitemaps import is_sitemap
from scrapy_htmlplain.parser.limits import PageTooLarge
from scrapy_htmlplain.scrapy_support.documents import (
    PageReader,
    content_type,
    document_type_of,
    is_skipped,
)
from scrapy_htmlplain.scrapy_support.threads import finished

logger = logging.getLogger(__name__)

_PROCESSES: Final = 2  # so that one slow file does not hold up the others


class ConversionMiddleware:
    """The spider gets the response as it came. Only `document_for` and the outputs change."""

    def __init__(self, crawler: Crawler) -> None:
        self._reader = PageReader.from_crawler(crawler)
        self._converter = DocumentConverter(_PROCESSES, max_nodes=self._reader.max_nodes)
        crawler.signals.connect(self._converter.close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        if request.callback is NO_CALLBACK or is_skipped(request) or response.status != 200:
            return response
        kind = document_type_of(response)
        if not kind or (request.meta.get(SITEMAP_KEY) and is_sitemap(response.body, response.url)):
            return response
        encoding = http_content_type_encoding(content_type(response.headers))
        converting = self._converter.submit(response.body, kind, response.url, encoding)
        await finished(converting)
        try:
            self._reader.admit_converted(response, converting.result())
        except (DocumentError, PageTooLarge) as error:
            problem = error.problem if isinstance(error, DocumentError) else Problem.TOO_LARGE
            logger.warning("Could not convert %s: %s", response.url, error)
            # A new one, since the raised one's traceback would keep the response alive.
            self._reader.admit_converted(response, DocumentError(problem, str(error)))
        return response
