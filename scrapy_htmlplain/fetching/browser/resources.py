"""Fetches what a page's scripts ask for, as requests of the crawl."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Final, Self
from urllib.parse import urlsplit

from playwright import async_api as playwright
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from scrapy_htmlplain.fetching.credentials import ASKER_KEY
from scrapy_htmlplain.fetching.errors import TRANSIENT_STATUSES, Forbidden, describe
from scrapy_htmlplain.fetching.pacing import expected_wait
from scrapy_htmlplain.urls import is_local, origin_of

_MOST_REQUESTS: Final = 300  # for one page
_REQUESTS_AT_ONCE: Final = 3  # so that a page whose requests hang leaves its host room for others
_BYTES_OF_SCRIPTS_KEPT: Final = 64 * 1024 * 1024
# Pictures, fonts and the like add no text. Scripts do read with POST, as in GraphQL.
_KINDS: Final = ("script", "xhr", "fetch")
_METHODS: Final = ("GET", "HEAD", "POST")
_SET_BY_THE_CRAWL: Final = ("user-agent", "cookie", "accept-encoding", "content-length", "sec-")
_NOT_FOR_THE_BROWSER: Final = ("content-length", "transfer-encoding", "content-disposition")
_READERS: Final = "access-control-allow-origin"


@dataclass(frozen=True)
class Answer:
    """A response for the browser. Scrapy stops downloading while too many of its own are kept."""

    status: int
    headers: dict[str, str]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> Self:
        headers = {}
        for key, lines in response.headers.items():
            if (name := key.decode("latin-1").lower()) not in _NOT_FOR_THE_BROWSER:
                separator = b"\n" if name == "set-cookie" else b", "
                headers[name] = separator.join(lines).decode("latin-1")
        # Where this is missing, Playwright adds one that lets any page read the response.
        headers.setdefault(_READERS, "none")
        return cls(response.status, headers, response.body)


class ScriptCache:
    """A site's pages share their scripts, and the browser caches nothing that it is handed."""

    def __init__(self) -> None:
        self._answers: dict[str, asyncio.Future[Answer]] = {}
        self._size = 0

    async def get(self, url: str, download: Callable[[], Awaitable[Answer]]) -> Answer:
        if url in self._answers:
            return await self._answers[url]
        if self._size > _BYTES_OF_SCRIPTS_KEPT:
            self._answers.clear()
            self._size = 0
        coming = self._answers[url] = asyncio.ensure_future(download())
        try:
            answer = await coming
        except Exception:
            self._answers.pop(url, None)
            raise
        self._size += len(url) + len(answer.body)
        return answer


class Resources:
    """The requests of one page."""

    def __init__(
        self, crawler: Crawler, scripts: ScriptCache, page: Response, timeout: float, max_size: int
    ) -> None:
        self._crawler = crawler
        self._scripts = scripts
        self._timeout = timeout
        limits = (max_size, crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        self._max_size = min(filter(None, limits), default=0)
        self._origin = origin_of(page.url)
        self._is_local = is_local(urlsplit(page.url).hostname) or bool(
            page.ip_address and page.ip_address.is_private
        )
        self._places = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._requests: list[Request] = []
        self._urls: set[str] = set()
        self._is_abandoned = False
        self.pending = 0
        #: How long the hosts' delays keep these requests waiting, which is not the page's fault.
        self.seconds_of_politeness = 0.0
        #: A request that failed but may work another time, and why.
        self.failure: str | None = None

    async def answer(self, asked: playwright.Request) -> Answer | None:
        """None refuses the request."""
        if asked.resource_type == "stylesheet":  # an app may wait for one, but needs none of it
            return Answer(200, {"content-type": "text/css"}, b"")
        if not self._is_wanted(asked):
            return None
        self.pending += 1
        try:
            self._allow_for_delay(asked.url)
            async with self._places:
                if self._is_abandoned:
                    return None
                if asked.resource_type == "script":
                    return await self._scripts.get(asked.url, lambda: self._download(asked))
                return await self._download(asked)
        except Forbidden:
            return None
        except Exception as error:
            self.failure = f"{asked.url}: {describe(error)}"
            return None
        finally:
            self.pending -= 1

    def abandon(self) -> None:
        self._is_abandoned = True
        for request in self._requests:
            request.meta["dont_retry"] = True

    def _is_wanted(self, asked: playwright.Request) -> bool:
        return (
            asked.resource_type in _KINDS
            and asked.method in _METHODS
            and len(self._requests) + self.pending < _MOST_REQUESTS
            and origin_of(asked.url) is not None
            and (self._is_local or not is_local(urlsplit(asked.url).hostname))
        )

    def _allow_for_delay(self, url: str) -> None:
        if url not in self._urls:  # a poll earns no more time
            self._urls.add(url)
            self.seconds_of_politeness += expected_wait(self._crawler, url)

    async def _download(self, asked: playwright.Request) -> Answer:
        headers = {k: v for k, v in asked.headers.items() if not k.startswith(_SET_BY_THE_CRAWL)}
        meta = {
            "download_timeout": self._timeout,
            "download_maxsize": self._max_size,
            "allow_offsite": True,  # `allowed_domains` is about pages, and scripts come from CDNs
            ASKER_KEY: self._origin,
        }
        if asked.method == "POST":
            meta |= {"dont_redirect": True, "dont_retry": True}
        body = asked.post_data_buffer
        request = Request(asked.url, NO_CALLBACK, asked.method, headers, body, meta=meta)
        self._requests.append(request)
        response = await self._crawler.engine.download_async(request)
        status, answer = response.status, Answer.of(response)
        if status in TRANSIENT_STATUSES:
            raise OSError(f"HTTP status {status}")
        if 300 <= status < 400:  # the browser would follow it by itself
            return replace(answer, status=400)
        # The browser has not seen the redirect, so it takes the answer for the first origin's.
        has_moved = origin_of(response.url) != origin_of(request.url)
        if has_moved and asked.resource_type != "script" and answer.headers[_READERS] != "*":
            raise Forbidden
        return answer
