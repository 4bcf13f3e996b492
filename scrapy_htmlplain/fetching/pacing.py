"""How fast each host is asked: Scrapy's delay and AutoThrottle settings, Crawl-delay, Retry-After.

Requests wait here and not in Scrapy's download slots, where a Retry-After could no longer hold
them back and Ctrl-C would wait for each.
"""

import logging
import re
from datetime import UTC, datetime, timedelta
from email.utils import mktime_tz, parsedate_tz
from time import monotonic, time
from typing import Final, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK

from scrapy_htmlplain.fetching.errors import WaitTooLong
from scrapy_htmlplain.fetching.gate import CrawlStopping, Gate
from scrapy_htmlplain.fetching.saved_waits import SavedWaits
from scrapy_htmlplain.scrapy_support.state import crawl_state
from scrapy_htmlplain.urls import host_of, origin_of

logger = logging.getLogger(__name__)

_TOO_MANY_REQUESTS: Final = 429
_MOST_DOUBLINGS: Final = 6
_MOST_JITTER: Final = 1.5  # by which Scrapy lengthens a delay of its own
_DELAY_AFTER_REFUSAL: Final = 0.5
_SHORTEST_DELAY: Final = 0.01  # a shorter one reflects our own load, and its timers add to that
_QUIET_WAIT: Final = 10  # a longer one is announced, or the crawl would seem to hang


class Host(Gate):
    """The pace of one host. Its delay follows its latency by the rules of AutoThrottle."""

    def __init__(self, crawler: Crawler, name: str) -> None:
        settings = crawler.settings
        own = settings.getdict("DOWNLOAD_SLOTS").get(name, {})
        width = own.get("concurrency", settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        super().__init__(crawler, width)
        self.name = name
        self._max_wait = settings.getfloat("HTMLPLAIN_MAX_WAIT")
        self._delay = self._least_delay = own.get("delay", settings.getfloat("DOWNLOAD_DELAY"))
        self._most_delay = settings.getfloat("AUTOTHROTTLE_MAX_DELAY")
        self._target = 0.0
        if settings.getbool("AUTOTHROTTLE_ENABLED"):
            self._target = settings.getfloat("AUTOTHROTTLE_TARGET_CONCURRENCY")
            self._delay = max(self._delay, settings.getfloat("AUTOTHROTTLE_START_DELAY"))
        self._crawl_delay = 0.0
        self._held_until = 0.0
        self._waited_in_a_row = 0.0
        self.why_closed: str | None = None

    def opens_at(self) -> float:
        return max(self._held_until, self._last_entry + max(self._delay, self._crawl_delay))

    def expected_wait(self) -> float:
        """For a request that comes now, if the delays alone decide."""
        queue = (len(self._waiting) + 1) * max(self._delay, self._crawl_delay)
        return max(0.0, self._held_until - monotonic()) + queue

    async def enter(self) -> None:
        if self.why_closed:
            raise WaitTooLong(self.why_closed)
        await super().enter()

    def leave(self) -> None:
        # Counted from the answer too, since a busy crawl may have been late to send the request.
        self._hold(self._crawl_delay)
        super().leave()

    def obey_crawl_delay(self, seconds: float) -> None:
        if seconds > self._max_wait:
            self._close(f"asks for {seconds:g} s between requests")
        elif seconds > self._crawl_delay:
            logger.warning("%s asks for %g s between requests", self.name, seconds)
            self._crawl_delay = seconds
            self._hold(seconds)

    def pause(self, seconds: float) -> None:
        more = max(0.0, seconds - max(0.0, self._held_until - monotonic()))
        self._waited_in_a_row += more
        if seconds > self._max_wait:
            self._close(f"asks us to wait {_span(seconds)}")
        elif self._waited_in_a_row > self._max_wait:
            self._close(f"has asked us to wait {self._waited_in_a_row:.0f} s in a row")
        elif more > _QUIET_WAIT:
            logger.warning("%s asks us to wait %s", self.name, _span(seconds))
        self._hold(seconds)
        if self._target:  # or all that have waited would arrive at once
            self._delay = max(self._delay, _DELAY_AFTER_REFUSAL)

    def note_answer(self, status: int, latency: float | None) -> None:
        self._waited_in_a_row = 0.0
        if not self._target or latency is None:
            return
        wanted = latency / self._target
        delay = min(max(wanted, (self._delay + wanted) / 2), self._most_delay)
        delay = max(delay if delay >= _SHORTEST_DELAY else 0.0, self._least_delay)
        if status in (200, 304) or delay > self._delay:  # an error is quick for the wrong reason
            self._delay = delay

    def _hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, monotonic() + seconds)

    def _close(self, reason: str) -> None:
        limit = f"HTMLPLAIN_MAX_WAIT is {self._max_wait:g} s"
        self.why_closed = f"{self.name} {reason}, and {limit}"
        self.turn_away(WaitTooLong, self.why_closed)


class PacingMiddleware:
    """The last to see a request, and the first to see its response."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._hosts: dict[str, Host] = {}
        self._sent: dict[Request, Host] = {}
        self._saved_waits = SavedWaits(crawl_state(crawler))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def host(self, origin: str) -> Host:
        name = host_of(origin)
        if name not in self._hosts:
            self._hosts[name] = Host(self._crawler, name)
            if seconds := self._saved_waits.remaining(name):
                self._hosts[name].pause(seconds)
        return self._hosts[name]

    async def process_request(self, request: Request) -> None:
        if origin := origin_of(request.url):
            host = self.host(origin)
            await host.enter()
            self._sent[request] = host
            request.meta["download_slot"] = host.name

    def process_response(self, request: Request, response: Response) -> Response:
        if host := self._sent.pop(request, None):  # not if the response is from a cache
            if (seconds := _wait_asked(request, response)) is not None:
                host.pause(seconds)
                self._saved_waits.add(host.name, seconds)
            else:
                host.note_answer(response.status, request.meta.get("download_latency"))
            host.leave()
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if host := self._sent.pop(request, None):
            host.leave()
        if isinstance(exception, CrawlStopping) and request.callback is not NO_CALLBACK:
            return request.replace(dont_filter=True)
        return None


def expected_wait(crawler: Crawler, url: str) -> float:
    """How long the crawl's delays may keep a request for this URL waiting, if it comes now."""
    if pacing := crawler.get_downloader_middleware(PacingMiddleware):
        return pacing.host(origin_of(url) or "").expected_wait()
    downloader = crawler.engine.downloader
    slot = downloader.slots.get(downloader.get_slot_key(Request(url)))
    return (len(slot.active) + 1) * slot.delay * _MOST_JITTER if slot else 0.0


def retry_after(headers: Headers) -> float | None:
    """The seconds that a Retry-After header asks for. A date is read by the server's own clock."""
    value = (headers.get(b"Retry-After") or b"").strip()
    if number := re.fullmatch(rb"(\d+(?:\.\d+)?)(?:\s*,.*)?", value):
        return float(number[1])
    if (moment := _timestamp(value)) is None:
        return None
    return max(0.0, moment - (_timestamp(headers.get(b"Date") or b"") or time()))


def _wait_asked(request: Request, response: Response) -> float | None:
    if response.status < 300:
        return None
    seconds = retry_after(response.headers)
    if not seconds and response.status == _TOO_MANY_REQUESTS:
        return float(2 ** min(request.meta.get("retry_times", 0), _MOST_DOUBLINGS))
    return seconds or None


def _timestamp(date: bytes) -> float | None:
    try:
        parts = parsedate_tz(date.decode("latin-1"))
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def _span(seconds: float) -> str:
    try:
        return f"until {datetime.now(UTC) + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S} UTC"
    except OverflowError:
        return "for ever"
