"""Makes a cut-off body a failed fetch. Scrapy hands over what it can of half a gzip stream."""

import sys
from typing import Final, Self

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from twisted.web.client import ResponseFailed, ResponseNeverReceived

from scrapy_htmlplain.byte_formats.content_codings import CODINGS, decompress
from scrapy_htmlplain.fetching.errors import CutOff

# Scrapy 2.14 passes on Twisted's error.
_DATA_LOSS: Final = getattr(exceptions, "ResponseDataLossError", ResponseFailed)
_MOST_CODINGS: Final = 2
_CUT_OFF_FLAG: Final = "htmlplain_cut_off"


class _Decompressor:
    """A middleware that undoes content codings itself, since Scrapy's does not report a cut."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        self._decompresses = settings.getbool("COMPRESSION_ENABLED")
        self._needs_whole = settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
        self._max_download = settings.getint("DOWNLOAD_MAXSIZE")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _download_limit(self, request: Request) -> int:
        return request.meta.get("download_maxsize", self._max_download) or sys.maxsize

    def _decoded(self, request: Request, response: Response, limit: int) -> tuple[Response, bool]:
        """The response without its Content-Encoding, and whether that is all of its body."""
        labels = response.headers.getlist(b"Content-Encoding")
        if not labels or not self._decompresses or request.meta.get("body_file"):
            return response, True
        names = b",".join(labels).decode("latin-1").lower().replace(",", " ").split()
        codings = [name for name in reversed(names) if name != "identity"]
        if not 0 < len(codings) <= _MOST_CODINGS or not all(name in CODINGS for name in codings):
            return response, True  # for Scrapy to report
        body, is_whole = response.body, True
        is_empty = response.status == 204 or response.headers.get(b"Content-Length") == b"0"
        if body or not (is_empty or request.method == "HEAD"):
            for coding in codings:
                if len(body) <= limit:
                    body, is_complete = decompress(body, coding, limit)
                    is_whole &= is_complete
        return with_body(response, body), is_whole

    def _must_be_whole(self, request: Request, response: Response) -> bool:
        needs_whole = request.meta.get("download_fail_on_dataloss", self._needs_whole)
        return bool(needs_whole) and response.status < 300  # or its status says all that matters


class CutOffMarker(_Decompressor):
    """Only flags a cut-off body. The spider gets the response as it would without us."""

    def process_response(self, request: Request, response: Response) -> Response:
        _, is_whole = self._decoded(request, response, self._download_limit(request))
        if not is_whole and self._must_be_whole(request, response):
            response.flags.append(_CUT_OFF_FLAG)
        return response


def is_cut_off(response: Response) -> bool:
    """Whether its compressed body was incomplete. In a polite crawl no such response arrives."""
    return _CUT_OFF_FLAG in response.flags


class WholeBodyMiddleware(_Decompressor):
    """Retries a body that is incomplete, and then fails its request."""

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, _DATA_LOSS) and not isinstance(exception, ResponseNeverReceived):
            return self._retry(request, "the connection closed before the end of the body")
        return None

    def _cut_off(self, request: Request, response: Response) -> Request | Response:
        if not self._must_be_whole(request, response):
            return response
        return self._retry(request, "the compressed body is cut off or damaged")

    def _retry(self, request: Request, reason: str) -> Request:
        assert self._crawler.spider
        if (
            self._crawler.settings.getbool("RETRY_ENABLED")
            and not request.meta.get("dont_retry")
            and (again := get_retry_request(request, spider=self._crawler.spider, reason="cut off"))
        ):
            return again
        raise CutOff(reason)


def with_body(response: Response, body: bytes) -> Response:
    """Unlike replace(), this guesses no character encoding from the old body."""
    headers = response.headers.copy()
    headers.pop(b"Content-Encoding", None)
    kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
    kept = {name: getattr(response, name) for name in Response.attributes}
    return kind(**{**kept, "headers": headers, "body": body})
