"""Keeps the credentials in DEFAULT_REQUEST_HEADERS to the origins that the user named."""

import logging
from functools import cached_property
from typing import Final, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers
from scrapy.http.request import NO_CALLBACK
from w3lib.url import safe_url_string

from scrapy_htmlplain.urls import host_of, origin_of

logger = logging.getLogger(__name__)

ASKER_KEY: Final = "htmlplain_asker"  # the origin of the page whose script makes the request

# A key can have any name, so every header is a credential unless it is known not to be.
_PUBLIC: Final = (
    *(b"Accept", b"Accept-Charset", b"Accept-Encoding", b"Accept-Language", b"Cache-Control"),
    *(b"Connection", b"Dnt", b"From", b"Pragma", b"Upgrade-Insecure-Requests", b"User-Agent"),
)
_COOKIE: Final = b"Cookie"
_FOR_THE_PROXY: Final = b"Proxy-Authorization"


class CredentialsMiddleware:
    """Comes after Scrapy has added the default headers, and its cookie jar has replaced theirs."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        headers = Headers(crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"))
        self._private = {
            name.title(): headers.getlist(name) for name in headers if name.title() not in _PUBLIC
        }
        if not any(self._private.values()):
            raise NotConfigured
        self._cookies = _cookies(self._private.pop(_COOKIE, []))
        self._has_warned = False
        crawler.signals.connect(self._scheduled, signals.request_scheduled)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def _named(self) -> set[str]:
        assert self._crawler.spider
        urls = getattr(self._crawler.spider, "start_urls", ())
        return {origin for url in urls for origin in _origins_named_by(safe_url_string(url))}

    def _scheduled(self, request: Request) -> None:
        # A redirect, or a callback that passes on its response's meta, copies the mark.
        meta = request.meta
        if meta.get("is_start_request") and not (meta.get("redirect_urls") or meta.get("depth")):
            self._named.update(_origins_named_by(request.url))

    def process_request(self, request: Request) -> None:
        origin, headers = origin_of(request.url), request.headers
        is_named = {origin, request.meta.get(ASKER_KEY, origin)} <= self._named
        if self._cookies:
            self._set_cookies(headers, is_named)
        if is_named:
            return
        for name, values in self._private.items():
            is_needed = name == _FOR_THE_PROXY and request.meta.get("proxy")
            if headers.getlist(name) == values and not is_needed:
                headers.pop(name, None)
        if not self._has_warned and request.callback is not NO_CALLBACK:
            self._has_warned = True
            message = "%s gets no credentials from DEFAULT_REQUEST_HEADERS: no start URL names it"
            logger.warning(message, origin)

    def _set_cookies(self, headers: Headers, is_named: bool) -> None:
        given = self._cookies
        present = _cookies(headers.pop(_COOKIE, None) or [])
        cookies = {name: pair for name, pair in present.items() if given.get(name) != pair}
        if cookies := {**given, **cookies} if is_named else cookies:  # the site may renew one
            headers[_COOKIE] = b"; ".join(cookies.values())


class ScriptCredentialsMiddleware(CredentialsMiddleware):
    """For a crawl that is not polite: the rule holds only for what pages' scripts ask for."""

    def process_request(self, request: Request) -> None:
        if ASKER_KEY in request.meta:
            super().process_request(request)


def _origins_named_by(url: str) -> list[str]:
    if not (origin := origin_of(url)):
        return []
    # Moving from http://host/ to https://host/ shows them to no one new.
    has_port = origin.rpartition(":")[2].isdigit()
    return [origin] if has_port else [origin, f"https://{host_of(origin)}"]


def _cookies(lines: list[bytes]) -> dict[bytes, bytes]:
    pairs = (pair.strip() for pair in b";".join(lines).split(b";"))
    return {pair.partition(b"=")[0]: pair for pair in pairs if pair}
