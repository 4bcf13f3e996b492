"""Chooses the pages to render, and turns what the browser made of one into a response."""

import logging
import os
from typing import Final, Self

from playwright.async_api import Browser, Error
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from scrapy_htmlplain.fetching.browser import RENDERED_FLAG
from scrapy_htmlplain.fetching.browser.resources import ScriptCache
from scrapy_htmlplain.fetching.browser.tab import Tab
from scrapy_htmlplain.fetching.errors import RenderFailed
from scrapy_htmlplain.fetching.gate import CrawlStopping, Gate
from scrapy_htmlplain.fetching.limits import SITEMAP_KEY
from scrapy_htmlplain.fetching.meta_refresh import is_notice
from scrapy_htmlplain.fetching.sitemaps import is_sitemap
from scrapy_htmlplain.scrapy_support.documents import PageReader
from scrapy_htmlplain.urls import route_of

logger = logging.getLogger(__name__)

_TABS: Final = 4
# A shell stays the same while what it shows changes, so a later 304 would prove nothing.
_OF_THE_SHELL: Final = (b"Etag", b"Last-Modified", b"Content-Length")


class SandboxedChromium(PlaywrightBrowserProvider):  # type: ignore[misc]
    """Playwright turns the sandbox off by default, but these are strangers' scripts."""

    async def launch_browser(self) -> Browser:
        options = self.config.launch_options
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium has none
        if "chromium_sandbox" not in options and not is_root:
            try:
                return await self.browser_type.launch(**options, chromium_sandbox=True)  # type: ignore[no-any-return]
            except Error:
                logger.warning("Chromium does not start with its sandbox here; going on without")
        return await super().launch_browser()  # type: ignore[no-any-return]


class BrowserMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._reader = PageReader.from_crawler(crawler)
        self._renders_all = self._reader.options.browser == "always"
        # Not in DOWNLOAD_HANDLERS: a tab must not hold one of the host's places while it waits.
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        self._tabs = Gate(crawler, crawler.settings.getint("PLAYWRIGHT_MAX_CONTEXTS") or _TABS)
        self._scripts = ScriptCache()
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status != 200 or request.callback is NO_CALLBACK:
            return response
        document = self._reader.response_document(response)
        if document is None or "html" not in document.content_type:
            return response
        is_shell = bool(route_of(request.url)) or document.needs_scripts()
        if not (is_shell or self._renders_all):
            return response
        if request.meta.get(SITEMAP_KEY) and is_sitemap(response.body, response.url):
            return response
        try:
            result = await self._render(request, response)
        except CrawlStopping:
            return request.replace(dont_filter=True)
        except RenderFailed as error:
            self._reader.count("browser/failed")
            if is_shell:
                raise
            logger.warning("Keeping %s as the server sent it: %s", response.url, error)
            return response
        if document.outside_opt_outs:  # the rendered page is counted in its place
            self._crawler.stats.inc_value("htmlplain/opt_outs", -1)
        return result

    async def _render(self, request: Request, response: Response) -> Request | Response:
        await self._tabs.enter()
        try:
            tab = Tab(
                self._crawler, self._reader.options.max_size, self._scripts, request, response
            )
            html = await tab.render(self._handler)
        finally:
            self._tabs.leave()
        self._reader.count("browser/rendered")
        headers = response.headers.copy()
        headers[b"Content-Type"] = b"text/html; charset=utf-8"
        for name in _OF_THE_SHELL:
            headers.pop(name, None)
        rendered = response.replace(
            cls=HtmlResponse,
            url=tab.url,
            body=html.encode("utf-8", "replace"),
            encoding="utf-8",
            headers=headers,
            flags=[*response.flags, RENDERED_FLAG],
        )
        self._reader.admit(rendered, request)
        redirects = self._crawler.get_downloader_middleware(RedirectMiddleware)
        if tab.destination and redirects and is_notice(rendered):
            moved = Response(response.url, status=302, headers={"Location": tab.destination})
            if isinstance(onward := redirects.process_response(request, moved), Request):
                return onward
        return rendered

    async def _close(self) -> None:
        await self._handler.close()
