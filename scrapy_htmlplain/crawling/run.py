"""One run of a crawl under the ledger, from opening its store to delivering what it published."""

import atexit
import logging
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, Protocol
from weakref import WeakValueDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from scrapy_htmlplain.crawling.change_pipelines import ChangePipelines
from scrapy_htmlplain.crawling.filtering import PageDropped
from scrapy_htmlplain.crawling.harvest import Harvest
from scrapy_htmlplain.crawling.ledger_feeds import LedgerFeeds
from scrapy_htmlplain.datasets.targets import DatasetError, Target
from scrapy_htmlplain.ledger.assessment import Assessment, Outcome
from scrapy_htmlplain.ledger.baseline import OldDataset
from scrapy_htmlplain.ledger.datasets import Datasets
from scrapy_htmlplain.ledger.history import Receipt
from scrapy_htmlplain.ledger.index import IndexDelivery
from scrapy_htmlplain.ledger.ledger import Ledger
from scrapy_htmlplain.ledger.opening import open_database, open_writer
from scrapy_htmlplain.ledger.sightings import Coverage
from scrapy_htmlplain.ledger.verdict import Verdict
from scrapy_htmlplain.options import Options
from scrapy_htmlplain.scrapy_support import scrapy_internals, state
from scrapy_htmlplain.scrapy_support.threads import finished
from scrapy_htmlplain.search.engine import IndexingError

logger = logging.getLogger(__name__)

#: The reasons for which Scrapy ends a crawl at a limit that the user has set.
LIMITS: Final = (
    *("closespider_itemcount", "closespider_pagecount", "closespider_timeout"),
    *("closespider_pagecount_no_item", "closespider_timeout_no_item"),
)
#: For a log record whose content the command's summary gives too.
SUMMED_UP: Final = {"is_summed_up": True}
_CHECKPOINT_SECONDS: Final = 0.5
_runs: Final[WeakValueDictionary[Crawler, "Run"]] = WeakValueDictionary()
_unsigned: Final[dict[Path, Receipt]] = {}


class Source(Protocol):
    """Turns one kind of spider's requests into the ledger's sightings."""

    def begin(self) -> None:
        """Start a pass, or go on with the last one, and have the ledger read its destinations."""

    def finish(self, request: Request | None, result: object, harvest: Harvest) -> None:
        """The request and its items are through. An item from `start()` has no request."""

    def note_indexed(self, response: Response, harvest: Harvest) -> None:
        """An item has added to the page for the index, and is about to reach the feeds."""

    def coverage(self, reason: str) -> Coverage | None:
        """How far a crawl that ended for this reason got; None if it is not to be judged."""

    def end(self, reason: str, verdict: Verdict | None) -> None:
        """Note what the next run has to know."""


@dataclass(frozen=True)
class Destinations:
    folder: Path | None = None
    keeps_rows: bool = False  # the folder is a state folder, and not just a JOBDIR
    targets: Sequence[Target] = ()
    changes: Target | None = None


def run_of(crawler: Crawler) -> "Run | None":
    return _runs.get(crawler)


class Run:
    """Set `source` before the spider opens. The other attributes tell how the run ended."""

    source: Source

    def __init__(self, crawler: Crawler, options: Options, destinations: Destinations) -> None:
        self.crawler, self.options, self.destinations = crawler, options, destinations
        self.error: Exception | None = None  # what stopped the run
        self.problems: list[str] = []  # why it failed, though it ran to its end
        self.verdict: Verdict | None = None
        self.reason = "shutdown"
        self.changes: dict[str, int] = {}
        #: If set, the run has ended well once this is signed.
        self.receipt: Receipt | None = None
        self.signs_its_receipt = True
        self._harvests: dict[object, Harvest] = {}
        self._feeds: LedgerFeeds | None = None
        self._has_begun = self._has_index_failed = self.has_ended = False
        self.ledger = self._open_ledger()
        self.is_continued = self.ledger.pages.has_any()
        if destinations.keeps_rows:
            state.lend_state(crawler, self.ledger.db.connection, self.is_continued)
        _runs[crawler] = self
        crawler.signals.connect(self._opened, signals.spider_opened)

    def harvest_of(self, result: object) -> Harvest:
        """`result` is the response or the failure that an item came from, or else the item."""
        owner = result.request if isinstance(result, Response | Failure) else id(result)  # type: ignore[union-attr]
        return self._harvests.setdefault(owner, Harvest())

    def old_feeds(self) -> list[OldDataset]:
        return self._feeds.old_datasets() if self._feeds else []

    def note_index_failure(self, harvest: Harvest, error: Exception) -> None:
        harvest.error = repr(error)
        if not self._has_index_failed:
            self._has_index_failed = True
            self.problems.append("a page could not be converted for the index")

    def assess_unreached(self) -> Assessment | None:
        """When the links have run out: what would become of the known pages that were not met."""
        coverage = self.source.coverage("finished")
        if not (coverage and self.ledger.has_unreached_pages()):
            return None
        found = self.ledger.assess(coverage)
        for page in found.unreached:
            if found.outcomes[page.key] in (Outcome.GONE, Outcome.OUTSIDE):
                self.note_gone(page.key, page.url)
        return found

    def note_gone(self, key: str, url: str) -> None:
        """Let another page take this one's text, and have it fetched whole if it comes back."""
        self.crawler.signals.send_catch_log(state.page_gone, url=url)
        self.ledger.pages.update(key, False, is_reusable=False)

    @contextmanager
    def guard(self) -> Iterator[None]:
        """What fails in here ends the run. Scrapy would log it and crawl on."""
        try:
            yield
        except sqlite3.Error as error:
            self._stop(self.ledger.db.explain(error))
        except (DatasetError, IndexingError, OSError) as error:
            self._stop(error)
        except Exception as error:
            logger.exception("Unexpected error")
            self._stop(error)

    def close(self) -> None:
        """Let go of every file. After a failure, each destination is as it was."""
        if self.has_ended:
            return
        self.has_ended = True
        with suppress(sqlite3.Error, DatasetError, OSError):
            self.ledger.save_partial_results()
        self.ledger.datasets.close(keeps_partial_results=not self.ledger.keeps_rows)
        if self._feeds:
            self._feeds.close()
        with suppress(sqlite3.Error):
            self.ledger.db.close()

    async def conclude(self, coverage: Coverage) -> None:
        """Judge the pass so far, and deliver what is published."""
        ledger, feeds = self.ledger, self._feeds
        verdict = self.verdict = ledger.conclude(coverage, bool(feeds and feeds.replaces_a_dataset))
        self.problems += verdict.problems
        self.source.end(self.reason, verdict)
        ledger.db.commit()
        if verdict.is_published:
            self.changes = ledger.history.counts()
            ledger.write_datasets()
            if feeds:
                await feeds.write(ledger)
                feeds.publish(ledger)
            ledger.datasets.publish()
        if verdict.kept:
            logger.warning("%s", verdict.describe_kept(), extra=SUMMED_UP)
        for batch in ledger.index.deliver() if ledger.index else ():
            await finished(batch)
        if verdict.is_published and ledger.keeps_rows:
            self.problems += await self._pipelines.tell(ledger.history)

    def _open_ledger(self) -> Ledger:
        settings, destinations = self.crawler.settings, self.destinations
        if destinations.folder and (receipt := _unsigned.pop(destinations.folder, None)):
            receipt.sign()
        with ExitStack() as on_error:
            writer = None
            if self.options.index and self.options.enabled:
                writer = open_writer(
                    self.options.index, settings, lambda: scrapy_internals.is_stopping(self.crawler)
                )
                on_error.callback(writer.close)
            db = open_database(destinations.folder, writer)
            on_error.callback(db.close)
            datasets = Datasets.open(
                destinations.targets,
                destinations.changes,
                self.options.fields,
                settings.getdictorlist("FEED_EXPORT_FIELDS") or None,
                encoding=settings["FEED_EXPORT_ENCODING"],
                indent=settings.getint("FEED_EXPORT_INDENT")
                if settings["FEED_EXPORT_INDENT"]
                else 0,
                settings=settings,
            )
            on_error.pop_all()
        index = IndexDelivery(db, writer) if writer else None
        return Ledger(db, self.options, datasets, index, destinations.keeps_rows)

    def _opened(self) -> None:
        crawler = self.crawler
        self._pipelines = ChangePipelines(crawler)
        exporter = scrapy_internals.feed_exporter(crawler)
        if exporter and self.options.state:
            self._feeds = LedgerFeeds(crawler, exporter, self.options)
        elif exporter:
            scrapy_internals.watch_feed_storages(exporter, self._feed_failed)
        scrapy_internals.after_scraping(crawler, self._finish)
        scrapy_internals.before_pipelines_close(crawler, self._end)
        crawler.signals.connect(self._begin, signals.engine_started)
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)
        crawler.signals.connect(self._item_failed, signals.spider_error)
        crawler.signals.connect(self._report, signals.spider_closed)
        crawler.signals.connect(self._stopped, signals.engine_stopped)
        self._timer = create_looping_call(self._checkpoint)
        self._timer.start(_CHECKPOINT_SECONDS, now=False)
        if self.ledger.index:  # repeated Ctrl-C stops the reactor without closing the spider
            atexit.register(self.ledger.index.writer.close)

    def _begin(self) -> None:
        """Not until the engine starts, when the feeds know their names."""
        with self.guard():
            self.source.begin()
            self._has_begun = True

    def _item_scraped(self, item: Any, response: Response | Failure | None) -> None:
        if response is None:
            own = self._harvests.pop(id(item), Harvest())
            self._hand_over(None, None, Harvest([item], own.indexed))
        else:
            self.harvest_of(response).items.append(item)

    def _item_dropped(self, response: object, exception: BaseException) -> None:
        if isinstance(exception, PageDropped) and response is not None:
            self.harvest_of(response).dropped = exception

    def _item_failed(self, response: object, failure: Failure) -> None:
        if response is not None:
            self.harvest_of(response).error = repr(failure.value)

    def _finish(self, request: Request, result: object) -> None:
        self._hand_over(request, result, self._harvests.pop(request, Harvest()))

    def _hand_over(self, request: Request | None, result: object, harvest: Harvest) -> None:
        if self.error is None:
            with self.guard():
                self.source.finish(request, result, harvest)
                if (index := self.ledger.index) and not index.writer.stores_chunks:
                    index.flush()

    def _checkpoint(self) -> None:
        if self.error is None:
            with self.guard():
                self.ledger.db.commit()
                if index := self.ledger.index:
                    index.flush()
                    index.writer.flush()
                    self._publish_stats()

    def _stop(self, error: Exception) -> None:
        if self.error is None:
            self.error = error
            if self._timer.running:
                deferred_from_coro(self.crawler.engine.close_spider_async(reason="output_failed"))

    async def _end(self, reason: str) -> None:
        self.reason = reason
        self._timer.stop()
        with self.guard():
            if (
                self.error is None
                and self._has_begun
                and (coverage := self.source.coverage(reason))
            ):
                await self.conclude(coverage)
            elif self.error is None:
                self.source.end(reason, None)
            if self.error is None:
                self.ledger.db.commit()
        if index := self.ledger.index:
            with self.guard(), ThreadPoolExecutor(1) as thread:
                if self.error is None:
                    index.flush()
                await finished(closing := thread.submit(index.writer.close))
                atexit.unregister(index.writer.close)
                closing.result()
            self._publish_stats()
            self._report_index_failures(index)
        with self.guard():
            if self.verdict and self.verdict.is_published and not (self.problems or self.error):
                self.receipt = self.ledger.history.prepare_receipt(self._pipelines.names)
        self.close()

    def _publish_stats(self) -> None:
        assert self.ledger.index
        held = self.verdict.pages_held if self.verdict else 0
        for name, count in {**self.ledger.index.writer.counts, "held": held}.items():
            if count and name != "absent":
                self.crawler.stats.set_value(f"htmlplain/index/{name}", count)

    def _report_index_failures(self, index: IndexDelivery) -> None:
        problems = index.problems()
        self.problems += problems
        self._has_index_failed |= bool(problems)
        if index.writer.replay:
            path = str(index.writer.replay.path)
            self.crawler.stats.set_value("htmlplain/index/replay_file", path)
            if not problems:
                logger.warning("%s", index.describe_replay())

    def _feed_failed(self, error: Exception) -> None:
        scrapy_internals.mark_failed(self.crawler, "failed")

    def _report(self) -> None:
        for problem in [*self.problems, *filter(None, [self.error])]:
            logger.error("%s", problem, extra=SUMMED_UP)
        if self.verdict and self.verdict.held:
            scrapy_internals.mark_failed(self.crawler, "outage")
        elif self.problems or self.error:
            reason = "index_failed" if self._has_index_failed else "failed"
            scrapy_internals.mark_failed(self.crawler, reason)

    def _stopped(self) -> None:
        if self.receipt and self.signs_its_receipt and self.destinations.folder:
            # The `scrapy` command is judged by its exit status, and may yet be killed.
            if "scrapy.cmdline" in sys.modules:
                _unsigned[self.destinations.folder] = self.receipt
            else:
                self.receipt.sign()


@atexit.register
def _sign_receipts() -> None:
    for receipt in _unsigned.values():
        receipt.sign()
