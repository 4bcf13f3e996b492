"""One page in a browser context of its own, from its first byte until its text stops changing."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import Any, Final
from uuid import uuid4

from playwright.async_api import Error, Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_htmlplain import parse
from scrapy_htmlplain.byte_formats.sniffing import media_type
from scrapy_htmlplain.fetching.browser.cookies import TabCookies
from scrapy_htmlplain.fetching.browser.interception import Asked, Reply, intercept
from scrapy_htmlplain.fetching.browser.resources import Resources, ScriptCache
from scrapy_htmlplain.fetching.errors import RenderFailed, TooLarge
from scrapy_htmlplain.fetching.gate import CrawlStopping
from scrapy_htmlplain.scrapy_support.documents import content_type
from scrapy_htmlplain.scrapy_support.scrapy_internals import is_closing
from scrapy_htmlplain.urls import page_url, route_of

_SECONDS_FOR_A_PAGE: Final = 20
_SECONDS_TO_LAUNCH: Final = 120
_SECONDS_TO_CLOSE: Final = 10
_SECONDS_BETWEEN_LOOKS: Final = 0.1
_QUIET_LOOKS: Final = 3  # without a change, before a page counts as finished
_QUIET_LOOKS_AT_SHELL: Final = 30
_LONGEST_EXCUSE: Final = 60  # "Something went wrong. Please try again later."
_NO_CONTENT: Final = 204  # to a navigation, this leaves the page as it is

# Pages fill themselves in from a timer. Only early ones count, since others are set for ever.
_WATCH_TIMERS: Final = """{
    const set = setTimeout;
    window.htmlplainDue = 0;
    window.setTimeout = (action, delay, ...rest) => {
        const now = performance.now();
        window.htmlplainFirst ??= now;
        if (delay <= 3000 && now < htmlplainFirst + 1000)
            htmlplainDue = Math.max(htmlplainDue, now + +delay);
        return set(action, delay, ...rest);
    };
}"""
_LOOK: Final = """[
    document.readyState != "complete" || performance.now() < htmlplainDue,
    document.documentElement?.textContent.length,
]"""
_READ: Final = """limit => {
    document.querySelectorAll("noscript").forEach(element => element.remove());
    const html = "<!DOCTYPE html>" + (document.documentElement?.outerHTML ?? "");
    return limit && html.length > limit ? null : html;
}"""


class Tab:
    def __init__(
        self,
        crawler: Crawler,
        max_size: int,
        scripts: ScriptCache,
        request: Request,
        response: Response,
    ) -> None:
        self._crawler = crawler
        self._max_size = max_size
        name = "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT"
        self._timeout = crawler.settings.getfloat(name) / 1000 or _SECONDS_FOR_A_PAGE
        self.url = response.url.partition("#")[0] + route_of(request.url)
        self._agent = (request.headers.get(b"User-Agent") or b"").decode("latin-1")
        self._source = Reply.of(response)
        if "html" not in media_type(content_type(response.headers)):
            self._source = self._source.without("content-type", ("content-type", "text/html"))
        limits = (max_size, crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        largest = min(filter(None, limits), default=0)
        meta = {"download_timeout": self._timeout, "download_maxsize": largest}
        self._resources = Resources(crawler, scripts, request, response, meta)
        self._cookies = TabCookies(crawler, request)
        self._page: Page | None = None
        self._is_served = False
        self._opened = monotonic() + _SECONDS_TO_LAUNCH
        #: Where a script tried to take the page.
        self.destination: str | None = None

    async def render(self, handler: Any) -> str:
        """The page's markup once its scripts have run. Raises RenderFailed and TooLarge."""
        # Watched from outside, because no call returns from a page that is in an endless loop.
        work = asyncio.create_task(self._load(handler))
        try:
            while not (await asyncio.wait([work], timeout=_SECONDS_BETWEEN_LOOKS))[0]:
                if is_closing(self._crawler):
                    raise CrawlStopping
                if self._seconds_used() > self._timeout:
                    raise RenderFailed(f"its scripts did not finish in {self._timeout:g} s")
            return work.result()
        except Error as error:
            reason = error.message.partition("\n")[0]
            raise RenderFailed(f"the browser failed: {reason}") from None
        finally:
            work.cancel()
            self._resources.abandon()
            if self._page:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(self._page.context.close(), _SECONDS_TO_CLOSE)

    def _seconds_used(self) -> float:
        return monotonic() - self._opened - self._resources.seconds_of_politeness

    async def _load(self, handler: Any) -> str:
        meta = {
            "playwright": True,
            "playwright_context": uuid4().hex,
            "playwright_context_kwargs": {
                "user_agent": self._agent,
                "service_workers": "block",
                "accept_downloads": False,
            },
            "playwright_include_page": True,
            "playwright_page_init_callback": self._prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
        }
        await handler.download_request(Request(self.url, meta=meta))
        assert self._page
        html = await self._settled(self._page)
        await self._cookies.take_back(self._page.context)
        return html

    async def _prepare(self, page: Page, _: Request) -> None:
        self._page, self._is_served, self._opened = page, False, monotonic()
        await page.add_init_script(_WATCH_TIMERS)
        await self._cookies.lend(page.context)
        await intercept(page, self._answer)

    async def _settled(self, page: Page) -> str:
        quiet, before = 0, None
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            is_loading, size = await page.evaluate(_LOOK)
            is_busy = self._resources.pending or (is_loading and not self.destination)
            quiet, before = 0 if is_busy or size != before else quiet + 1, size
            # A ticker or a poll never ends, so after half the time any text will do.
            is_late = self._seconds_used() > self._timeout / 2
            if not is_late and quiet not in (_QUIET_LOOKS, _QUIET_LOOKS_AT_SHELL):
                continue
            if (html := await page.evaluate(_READ, self._max_size)) is None:
                raise TooLarge.above(self._max_size)
            if self.destination or not self._is_empty(html):
                return str(html)
            if quiet >= (_QUIET_LOOKS if is_late else _QUIET_LOOKS_AT_SHELL):
                if lacking := self._resources.refusal or self._resources.failure:
                    raise RenderFailed(f"it stays empty without {lacking}")
                return str(html)

    def _is_empty(self, html: str) -> bool:
        document = parse(html)
        if self._resources.refusal and len(document.text(main=True)) <= _LONGEST_EXCUSE:
            return True
        return document.needs_scripts()

    async def _answer(self, asked: Asked) -> Reply | None:
        if asked.kind != "Document":
            return await self._resources.answer(asked)
        if not self._is_served:
            self._is_served = True
            return self._source
        if asked.is_from_main_frame and asked.method == "GET" and page_url(asked.url) != self.url:
            self.destination = asked.url
        return Reply(_NO_CONTENT)
