"""Follows each request until its items are through, then enters it in the journal."""

import logging
from collections.abc import Callable
from typing import Any, Final

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from scrapy_htmlplain.scrapy_support import state
from scrapy_htmlplain.scrapy_support.scrapy_internals import after_scraping
from scrapy_htmlplain.spider.job import Job
from scrapy_htmlplain.spider.sites import Sites
from scrapy_htmlplain.spider.visits import Kind, State, Visit, url_key

logger = logging.getLogger(__name__)

_CHECKPOINT_SECONDS: Final = 0.5
_NO_LONGER_A_PAGE: Final = (State.MOVED, State.NO_PAGE, State.DEAD)


class Recorder:
    def __init__(
        self, crawler: Crawler, job: Job, sites: Sites, release: Callable[[Request], None]
    ) -> None:
        self._crawler, self._job, self._sites, self._release = crawler, job, sites, release
        self._journal = job.journal
        self._is_kept = job.keeping.folder is not None
        self._needs_rows = bool(job.datasets.writers) or job.keeping.is_refresh
        # A redirected request has two visits. The last is the page's own.
        self._visits: dict[Request, list[Visit]] = {}
        self._is_checkpointing = False
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._error, signals.item_error)
        crawler.signals.connect(self._error, signals.spider_error)

    def open(self) -> None:
        after_scraping(self._crawler, self.finish)
        self._timer = create_looping_call(self._tick)  # not before there is a reactor
        if self._is_kept:
            self._timer.start(_CHECKPOINT_SECONDS, now=False)

    async def close(self) -> None:
        if self._timer.running:
            self._timer.stop()
            await self._checkpoint(is_running=False)

    def begin(self, request: Request, visit: Visit) -> Visit:
        self._visits.setdefault(request, []).append(visit)
        return visit

    def finish(self, request: Request) -> None:
        with self._job.guard():
            for visit in self._visits.pop(request, ()):
                key = url_key(visit.link.url)
                self._journal.walk.record(key, visit)
                if self._is_kept:
                    self._keep(key, visit)
        self._release(request)

    def _keep(self, key: str, visit: Visit) -> None:
        versions = self._journal.versions
        if visit.state in _NO_LONGER_A_PAGE and key in versions:
            self._sites[visit.link.site].pages -= 1
            self._crawler.signals.send_catch_log(state.page_gone, url=visit.link.url)
        versions.save(key, visit)

    def _visits_of(self, response: object) -> list[Visit]:
        request = getattr(response, "request", None)
        return self._visits.get(request, []) if request else []

    def _item_scraped(self, item: Any, response: Response | None) -> None:
        if not self._needs_rows or self._job.error:
            return
        row = item if type(item) is dict else dict(ItemAdapter(item))
        if not self._is_kept:
            with self._job.guard():
                self._job.datasets.write(row)
        elif visits := self._visits_of(response):
            visits[-1].rows.append(row)
        else:
            self._job.items_lost += 1
            logger.error("A crawl with a state folder saves only what `items(response)` yields")

    def _item_dropped(self, response: object, exception: BaseException) -> None:
        original = getattr(exception, "original", None)
        if original and (visits := self._visits_of(response)) and not visits[-1].rows:
            # If the original goes, this one must take its place.
            visit = visits[-1]
            visit.state = State.COPY if visit.link.kind == Kind.NO_COPY else State.SEEMS_A_COPY
            visit.original = url_key(original)
            found = self._journal.walk.find(visit.original)
            visit.digest = found.digest if found else None

    def _error(self, response: object, failure: Failure) -> None:
        self._job.items_lost += 1
        for visit in self._visits_of(response):
            visit.state, visit.cause = State.UNAVAILABLE, repr(failure.value)

    def _tick(self) -> None:
        if not self._is_checkpointing:
            deferred_from_coro(self._checkpoint(is_running=True))

    async def _checkpoint(self, is_running: bool) -> None:
        self._is_checkpointing = True
        step = self._journal.end_step()
        results = await self._crawler.signals.send_catch_log_async(state.checkpoint)
        self._is_checkpointing = False
        if is_running and not self._timer.running:
            return  # the last checkpoint has overtaken this one
        for _, result in results:
            if isinstance(error := getattr(result, "value", result), Exception):
                self._job.stop(error, is_running)
        if self._job.error is None:
            with self._job.guard(is_running):
                self._journal.commit(step)
