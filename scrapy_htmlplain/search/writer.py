"""Sends pages to an engine in batches, from one thread of its own.

Every page given to it ends up in the index or in the replay file, in the order given.
"""

import logging
import random
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import orjson

from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.engine import Engine, IndexingError, Outcome, Page, Unavailable
from scrapy_htmlplain.search.replay import ReplayFile

logger = logging.getLogger(__name__)

_MAX_BATCHES_QUEUED = 2
_FIRST_DELAY = 0.25
_LONGEST_DELAY = 8.0

T = TypeVar("T")


class BatchWriter:
    """Only `close` blocks. To keep memory flat, wait on `backlog` after each `add`."""

    def __init__(
        self, config: IndexConfig, is_stopping: Callable[[], bool] = lambda: False
    ) -> None:
        """Once `is_stopping()`, pages for an engine that is down are saved without waiting."""
        self.config = config
        self.replay = ReplayFile(config.replay_path)
        # Pages by outcome. "failed" ones are in the replay file; "lost" ones could not be saved.
        self.counts = Counter(dict.fromkeys([*map(str, Outcome), "retried", "failed", "lost"], 0))
        self._engine = config.open(create=True)
        self.stores_chunks = self._engine.stores_chunks
        #: Is given the pages that have reached the index, on the writer's thread.
        self.on_written: Callable[[list[Page]], None] = lambda _: None
        self.failed_ids: set[str] = set()
        self._thread = ThreadPoolExecutor(1, "htmlplain-index")
        self._batch: dict[str, Page] = {}
        self._batch_chunks = 0
        self._queued: deque[Future[None]] = deque()
        self._is_stopping = is_stopping
        self._gave_up = False

    def add(self, page: Page) -> None:
        self._batch[page.id] = page
        self._batch_chunks += len(page.chunks) or 1
        if self._batch_chunks >= min(self.config.batch_chunks, self._engine.max_batch_chunks):
            self._send()

    def flush(self) -> None:
        """Send an unfilled batch, unless the engine is still busy with earlier ones."""
        if self._batch and all(batch.done() for batch in self._queued):
            self._queued.clear()
            self._send()

    def backlog(self) -> Future[None] | None:
        """The batch to wait for while the engine is behind."""
        while self._queued and self._queued[0].done():
            self._queued.popleft()
        return self._queued[0] if len(self._queued) > _MAX_BATCHES_QUEUED else None

    def read(self, job: Callable[[Engine], T]) -> Future[T]:
        """Run `job` after the batches already sent. An outage is waited out as for a write."""
        return self._thread.submit(self._read, job)

    def drain(self) -> Future[None]:
        """Done once every page given so far is in the index or the replay file, or is "lost"."""
        self._send()
        return self._queued[-1]

    def hurry(self) -> None:
        """Stop waiting for an engine that is down, and save its pages instead."""
        self._is_stopping = lambda: True

    def close(self) -> None:
        """Write the rest from the calling thread, which works while Python is exiting too."""
        last = self._take_batch()
        self._thread.shutdown()
        self._deliver(last)
        self._engine.close()
        self.replay.remove_if_settled()

    def _send(self) -> None:
        self._queued.append(self._thread.submit(self._deliver, self._take_batch()))

    def _take_batch(self) -> list[Page]:
        pages = list(self._batch.values())
        self._batch, self._batch_chunks = {}, 0
        return pages

    def _read(self, job: Callable[[Engine], T]) -> T:
        patience = self._patience()
        while True:
            try:
                return job(self._engine)
            except Unavailable as error:
                if not patience(error):
                    raise

    def _deliver(self, pages: list[Page]) -> None:
        patience = self._patience()
        while pages:
            results = self._attempt(pages)
            busy = [(page, error) for page, error in results if isinstance(error, Unavailable)]
            self._record([result for result in results if not isinstance(result[1], Unavailable)])
            if not busy:
                self._gave_up = False
            elif not patience(busy[0][1]):
                self._record(busy)
                return
            pages = [page for page, _ in busy]
            self.counts["retried"] += len(pages)

    def _patience(self) -> Callable[[Unavailable], bool]:
        """A function that waits before the next attempt, or returns False if there is none."""
        # After one outage has used up the time, each batch gets one attempt until one succeeds.
        deadline = time.monotonic() + (0 if self._gave_up else self.config.retry_seconds)
        delay = _FIRST_DELAY

        def wait(cause: Unavailable) -> bool:
            nonlocal delay
            remaining = deadline - time.monotonic()
            self._gave_up = remaining <= 0 or self._is_stopping()
            if self._gave_up:
                return False
            if delay == _FIRST_DELAY:
                logger.warning("%s. Retrying for up to %.0f s", cause, remaining)
            # Jitter keeps many workers from returning at once.
            self._pause(min(delay * random.uniform(0.75, 1.25), remaining))
            delay = min(delay * 2, _LONGEST_DELAY)
            return True

        return wait

    def _pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self._is_stopping():
            time.sleep(0.02)

    def _attempt(self, pages: list[Page]) -> list[tuple[Page, Outcome | Exception]]:
        try:
            return list(zip(pages, self._engine.write(pages), strict=True))
        except IndexingError as error:
            return [(page, error) for page in pages]
        except Exception as error:
            # Not a failure that the engine knows, so one odd page may be the cause.
            if len(pages) == 1:
                return [(pages[0], error)]
            return [result for page in pages for result in self._attempt([page])]

    def _record(self, results: Sequence[tuple[Page, Outcome | Exception]]) -> None:
        failures = [(page, error) for page, error in results if isinstance(error, Exception)]
        done = {page.id: str(r) for page, r in results if not isinstance(r, Exception)}
        self.counts.update(done.values())
        self.failed_ids.update(page.id for page, _ in failures)
        self.on_written([page for page, _ in results if page.id in done])
        if failures:
            page, cause = failures[0]
            logger.error("Cannot index %d page(s), such as %s: %s", len(failures), page.url, cause)
        try:
            self.replay.save(failures)
            self.counts["failed"] += len(failures)
            failures = []
            self.replay.settle(done)
        except (OSError, orjson.JSONEncodeError) as error:
            self.counts["lost"] += len(failures)
            logger.error("Cannot write to %s: %s", self.replay.path, error)
