"""Fetches what a page's scripts ask for, as requests of the crawl."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Final

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from scrapy_htmlplain.fetching.browser.addresses import AddressGuard
from scrapy_htmlplain.fetching.browser.interception import Asked, Reply
from scrapy_htmlplain.fetching.credentials import ASKER_KEY
from scrapy_htmlplain.fetching.errors import Forbidden, describe
from scrapy_htmlplain.fetching.pacing import expected_wait
from scrapy_htmlplain.statuses import GONE_STATUSES, TRANSIENT_STATUSES
from scrapy_htmlplain.urls import origin_of

_MOST_REQUESTS: Final = 300  # for one page
_REQUESTS_AT_ONCE: Final = 3  # so that a page whose requests hang leaves its host room for others
_BYTES_OF_SCRIPTS_KEPT: Final = 64 * 1024 * 1024
# Pictures, fonts and the like add no text. Scripts do read with POST, as in GraphQL.
_KINDS: Final = ("Script", "XHR", "Fetch")
_METHODS: Final = ("GET", "HEAD", "POST", "OPTIONS")
_SET_BY_THE_CRAWL: Final = ("user-agent", "accept-encoding", "content-length", "sec-")
_EMPTY_STYLESHEET: Final = Reply(
    200, (("content-type", "text/css"), ("access-control-allow-origin", "*"))
)


class ScriptCache:
    """A site's pages share their scripts, and the browser caches nothing that it is handed."""

    def __init__(self) -> None:
        self._answers: dict[str, asyncio.Future[Reply]] = {}
        self._size = 0

    async def get(self, url: str, download: Callable[[], Awaitable[Reply]]) -> Reply:
        if url in self._answers:
            return (await self._answers[url]).without("set-cookie")
        if self._size > _BYTES_OF_SCRIPTS_KEPT:
            self._answers.clear()
            self._size = 0
        coming = self._answers[url] = asyncio.ensure_future(download())
        try:
            answer = await coming
        except Exception:
            self._answers.pop(url, None)
            raise
        if answer.status >= 400:  # another page may be given it
            self._answers.pop(url, None)
        self._size += len(url) + len(answer.body)
        return answer


class Resources:
    """The requests of one page. `meta` goes with each."""

    def __init__(
        self,
        crawler: Crawler,
        scripts: ScriptCache,
        request: Request,
        page: Response,
        meta: dict[str, Any],
    ) -> None:
        self._crawler = crawler
        self._scripts = scripts
        self._guard = AddressGuard(request, page)
        self._sends_cookies = crawler.settings.getbool("COOKIES_ENABLED")
        self._meta = {
            **meta,
            "allow_offsite": True,  # `allowed_domains` is about pages, and scripts come from CDNs
            "dont_merge_cookies": True,  # the browser keeps them
            "dont_redirect": True,  # the browser follows them, and asks again
            ASKER_KEY: origin_of(page.url),
        }
        self._proxy_headers = {}
        if "proxy" in request.meta and not request.meta.get("_scheme_proxy"):  # the spider's own
            self._meta["proxy"] = request.meta["proxy"]
            if login := request.headers.get(b"Proxy-Authorization"):
                self._proxy_headers["proxy-authorization"] = login.decode("latin-1")
        self._places = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._requests: list[Request] = []
        self._urls: set[str] = set()
        self._is_abandoned = False
        self.pending = 0
        #: How long the hosts' delays keep these requests waiting, which is not the page's fault.
        self.seconds_of_politeness = 0.0
        #: A script or some data that the page did not get, and why.
        self.failure: str | None = None
        #: The same, if it was data from the page's own origin that exists but was withheld.
        self.refusal: str | None = None

    async def answer(self, asked: Asked) -> Reply | None:
        """None refuses the request."""
        if asked.kind == "Stylesheet":  # an app may wait for one, but needs none of it
            return _EMPTY_STYLESHEET
        if not self._is_wanted(asked):
            return None
        self.pending += 1
        try:
            answer = await self._fetch(asked)
        except Exception as error:
            self._note_failure(asked, describe(error), is_withheld=True)
            return None
        finally:
            self.pending -= 1
        if answer and answer.status >= 400:
            cause = f"HTTP status {answer.status}"
            self._note_failure(asked, cause, is_withheld=answer.status not in GONE_STATUSES)
        return answer

    def abandon(self) -> None:
        self._is_abandoned = True
        for request in self._requests:
            request.meta["dont_retry"] = True

    def _is_wanted(self, asked: Asked) -> bool:
        accepted = asked.headers.get("accept")
        is_worker = asked.kind == "Other" and accepted == "*/*"
        return (
            (asked.kind in _KINDS or is_worker or asked.method == "OPTIONS")
            and accepted != "text/event-stream"  # it never ends
            and not asked.headers.keys() & {"purpose", "sec-purpose"}  # a prefetch
            and asked.method in _METHODS
            and len(self._requests) + self.pending < _MOST_REQUESTS
            and origin_of(asked.url) is not None
        )

    def _note_failure(self, asked: Asked, cause: str, is_withheld: bool) -> None:
        self.failure = f"{asked.url}: {cause}"
        is_own_data = asked.kind != "Script" and origin_of(asked.url) == self._meta[ASKER_KEY]
        if is_withheld and is_own_data:
            self.refusal = self.failure

    async def _fetch(self, asked: Asked) -> Reply | None:
        if not await self._guard.allows(asked.url):
            raise Forbidden("a public page may not ask a private address")
        if asked.url not in self._urls:  # a poll earns no more time
            self._urls.add(asked.url)
            self.seconds_of_politeness += expected_wait(self._crawler, asked.url)
        async with self._places:
            if self._is_abandoned:
                return None
            if asked.kind == "Script":
                return await self._scripts.get(asked.url, lambda: self._download(asked))
            return await self._download(asked)

    async def _download(self, asked: Asked) -> Reply:
        headers = {k: v for k, v in asked.headers.items() if not k.startswith(_SET_BY_THE_CRAWL)}
        if not self._sends_cookies:
            headers.pop("cookie", None)
        meta = {**self._meta, "dont_retry": asked.method == "POST"}
        headers |= self._proxy_headers
        request = Request(asked.url, NO_CALLBACK, asked.method, headers, asked.body, meta=meta)
        self._requests.append(request)
        response = await self._crawler.engine.download_async(request)
        if response.status in TRANSIENT_STATUSES:
            raise OSError(f"HTTP status {response.status}")
        return Reply.of(response)
