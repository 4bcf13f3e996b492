"""Keeps a page that has something to read, though its meta refresh leads on after a while."""

from typing import Final

from scrapy import Request
from scrapy.downloadermiddlewares import redirect
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from w3lib.html import get_meta_refresh

from scrapy_htmlplain.scrapy_support.documents import document_for

# "This page has moved. You will be taken there in 5 seconds. If nothing happens, click here."
_LONGEST_NOTICE: Final = 200
_LONGEST_NOTICE_SECONDS: Final = 15


class MetaRefreshMiddleware(redirect.MetaRefreshMiddleware):
    """A refresh is a redirect if it is immediate, or if it soon ends a short notice."""

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if request.callback is NO_CALLBACK:  # robots.txt and files are not shown, so never refresh
            return response
        result = super().process_response(request, response)
        if result is response or result.url == response.url or _is_for_reading(response):
            return response
        return result


def _is_for_reading(response: Response) -> bool:
    seconds, _ = get_meta_refresh(response.text, response.url)
    return bool(seconds and (seconds > _LONGEST_NOTICE_SECONDS or not is_notice(response)))


def is_notice(response: Response) -> bool:
    """Whether the page says no more than it takes to send the reader elsewhere."""
    document = document_for(response)
    # In bytes, since a character of Chinese says as much as three of English.
    return document is None or len(document.text(main=True).encode()) <= _LONGEST_NOTICE
