"""Every part of Scrapy that we use and its manual does not promise.

Each has a contract test. On a release that lacks one, the crawl stops at start-up and says which.
"""

import inspect
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Final
from weakref import WeakSet

import scrapy
from pydispatch import dispatcher
from scrapy import Request
from scrapy.core.scraper import Scraper
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import robotstxt
from scrapy.extensions.feedexport import FeedExporter
from scrapy.utils.defer import ensure_awaitable

# The methods of the engine's scraper that we wrap, and the arguments that we read.
_SCRAPER_METHODS: Final = {
    "call_spider_async": {"result"},
    "enqueue_scrape": {"result", "request"},
    "start_itemproc_async": {"item", "response"},
}
# The stat that makes `scrapy crawl` exit with 1, from Scrapy 2.20 on.
_FAILED_STAT: Final = "finish_reason_error"
_failed: Final[WeakSet[Crawler]] = WeakSet()

Wrapper = Callable[[Callable[[], Awaitable[Any]], object], Awaitable[Any]]


class UnsupportedScrapy(ImportError):
    def __init__(self, part: str) -> None:
        super().__init__(
            f"scrapy_htmlplain needs {part}, which Scrapy {scrapy.__version__} lacks; "
            "upgrade scrapy_htmlplain or install an earlier Scrapy"
        )


def check_scrapy() -> None:
    for name, needed in _SCRAPER_METHODS.items():
        method = getattr(Scraper, name, None)
        if method is None or not needed <= inspect.signature(method).parameters.keys():
            raise UnsupportedScrapy(f"Scraper.{name}({', '.join(sorted(needed))})")


def check_signals(crawler: Crawler) -> None:
    def probe() -> None: ...

    crawler.signals.connect(probe, probe)
    found = list(receivers(crawler, probe))
    crawler.signals.disconnect(probe, probe)
    if found != [probe]:
        raise UnsupportedScrapy("signals that go through PyDispatcher")


def wrap_pipelines(crawler: Crawler, wrapper: Wrapper) -> None:
    """Await `wrapper(run, response)` in place of each item's whole run through the pipelines."""
    scraper = _scraper(crawler)
    inner = scraper.start_itemproc_async
    scraper.start_itemproc_async = lambda item, *, response: wrapper(
        lambda: inner(item, response=response), response
    )


def wrap_callbacks(crawler: Crawler, wrapper: Wrapper) -> None:
    """Await `wrapper(run, response)` in place of each call of a spider's callback."""
    scraper = _scraper(crawler)
    inner = scraper.call_spider_async

    async def call_spider_async(result: object, request: Request) -> Any:
        return await wrapper(lambda: inner(result, request), result)

    scraper.call_spider_async = call_spider_async


def after_scraping(crawler: Crawler, handler: Callable[[Request, object], None]) -> None:
    """Call `handler(request, response_or_failure)` once a callback and its items are through."""
    scraper = _scraper(crawler)
    inner = scraper.enqueue_scrape
    scraper.enqueue_scrape = lambda result, request: inner(result, request).addCallback(
        lambda _: handler(getattr(result, "request", None) or request, result)
    )


def before_pipelines_close(crawler: Crawler, handler: Callable[[str], Awaitable[None]]) -> None:
    """Await `handler(reason)` after the last item, while the pipelines are still open."""
    engine: Any = crawler.engine
    manager = _scraper(crawler).itemproc
    close_spider, close_pipelines = engine.close_spider_async, manager.close_spider_async
    reasons: list[str] = []

    def close_spider_async(*, reason: str = "cancelled", **options: Any) -> Any:
        reasons.append(reason)
        return close_spider(reason=reason, **options)

    async def close_pipelines_async() -> None:
        try:
            await handler(reasons[0] if reasons else "shutdown")
        finally:
            await close_pipelines()

    engine.close_spider_async = close_spider_async
    manager.close_spider_async = close_pipelines_async


def pipelines(crawler: Crawler) -> Iterable[Any]:
    found: Iterable[Any] = _scraper(crawler).itemproc.middlewares
    return found


def feed_exporter(crawler: Crawler) -> Any:
    """The extension that writes FEEDS, or None. We use its `slots`, `feeds` and signal handlers."""
    return crawler.get_extension(FeedExporter)


def watch_feed_storages(exporter: Any, on_error: Callable[[Exception], None]) -> None:
    """Report each feed that could not be stored. Scrapy only logs that."""
    get_storage = exporter._get_storage

    def watched_storage(*arguments: Any, **options: Any) -> Any:
        storage = get_storage(*arguments, **options)
        store = storage.store

        async def watched_store(file: Any) -> None:
            try:
                await ensure_awaitable(store(file))
            except Exception as error:
                on_error(error)
                raise

        storage.store = watched_store
        return storage

    exporter._get_storage = watched_storage


def receivers(crawler: Crawler, signal: object) -> Iterable[object]:
    """The handlers that are connected to one of the crawl's signals."""
    found: Iterable[object] = dispatcher.liveReceivers(dispatcher.getAllReceivers(crawler, signal))
    return found


def is_stopping(crawler: Crawler) -> bool:
    """Whether the crawl has been told to stop, as by Ctrl-C."""
    return not crawler.crawling


def is_closing(crawler: Crawler) -> bool:
    """Whether the engine has stopped taking requests, for any reason."""
    return not crawler.engine.running


def is_inspecting() -> bool:
    """Whether this is a `scrapy` command that looks at a page or two, and is no crawl."""
    # Python, the program and the command. Scrapy has taken the last out of `sys.argv`.
    words = [word for word in sys.orig_argv if not word.startswith("-")]
    is_one_of_them = any(
        name in words[2:3] for name in ("check", "fetch", "parse", "shell", "view")
    )
    return is_one_of_them and "scrapy.cmdline" in sys.modules


def is_from_robots_txt(error: BaseException) -> bool:
    """Whether Scrapy's own robots.txt middleware raised this, which no class tells."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_globals.get("__name__") == robotstxt.__name__


def mark_failed(crawler: Crawler, reason: str) -> None:
    """Fail a crawl whose own reason for ending Scrapy has already fixed."""
    crawler.stats.set_value("finish_reason", reason)
    crawler.stats.set_value(_FAILED_STAT, True)
    _failed.add(crawler)


def has_failed(crawler: Crawler) -> bool:
    return crawler in _failed


def _scraper(crawler: Crawler) -> Any:
    scraper = getattr(crawler.engine, "scraper", None)
    if not isinstance(scraper, Scraper):
        raise UnsupportedScrapy("ExecutionEngine.scraper")
    return scraper
