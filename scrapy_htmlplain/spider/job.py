"""One run of a crawl, from opening its journal to putting its datasets in place."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Final

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from scrapy_htmlplain.datasets.targets import DatasetError, Target
from scrapy_htmlplain.filters.outages import find_outages, site_of
from scrapy_htmlplain.options import Options
from scrapy_htmlplain.scrapy_support import state
from scrapy_htmlplain.scrapy_support.scrapy_internals import mark_failed
from scrapy_htmlplain.spider.journal import Journal
from scrapy_htmlplain.spider.journal.command import check_command
from scrapy_htmlplain.spider.journal.walk import Failure
from scrapy_htmlplain.spider.publishing import Datasets
from scrapy_htmlplain.spider.sites import Sites
from scrapy_htmlplain.spider.verdict import Verdict

logger = logging.getLogger(__name__)

# The crawl ran out of links, or reached a limit that the user set.
_GOOD_ENDS: Final = (
    *("finished", "page_limit"),
    *("closespider_itemcount", "closespider_pagecount", "closespider_timeout"),
)
_FAILURES_KEPT: Final = 1000
_ACCEPT: Final = "if that is how it is now, run it with --accept-loss (HTMLPLAIN_ACCEPT_LOSS)"


@dataclass(frozen=True)
class Keeping:
    """Where a crawl keeps its state and its results."""

    folder: Path | None
    is_refresh: bool
    targets: list[Target]
    changes: Target | None


class Job:
    """`scope` has the spider's arguments that choose pages. The attributes tell how it ended."""

    def __init__(
        self,
        crawler: Crawler,
        options: Options,
        keeping: Keeping,
        sites: Sites,
        scope: Mapping[str, object],
    ) -> None:
        self._crawler, self.options, self._sites = crawler, options, sites
        self.keeping = keeping
        self._is_limited = sites.limit is not None or any(
            scope[name] not in (None, []) for name in ("max_depth", "include_url", "exclude_url")
        )
        self.error: Exception | None = None  # what stopped the run
        self.problems: list[str] = []  # why it failed, though it ran to its end
        self.verdict: Verdict | None = None
        self.failures: list[Failure] = []
        self.changes = Counter[str]()
        self.items_lost = 0
        self.journal = journal = Journal(keeping.folder)
        try:
            self._check_command(scope)
            self.is_continued = bool(journal.versions)
            fields, settings = options.fields, crawler.settings
            self.datasets = Datasets(keeping.targets, keeping.changes, fields, settings)
        except BaseException as error:
            journal.close()
            if isinstance(error, sqlite3.Error):
                raise journal.explain(error) from None
            raise
        state.lend_state(crawler, journal.connection, self.is_continued)

    @property
    def is_only_publishing(self) -> bool:
        """The last run was stopped while it put the datasets in place."""
        return self.journal.fact("publishing") is not None

    def begin(self) -> None:
        journal, signals = self.journal, self._crawler.signals
        if journal.fact("is_pass_over") and (self.keeping.is_refresh or journal.fact("was_outage")):
            journal.walk.clear()
            signals.send_catch_log(state.new_pass)
            for url in journal.versions.withdraw_sites(self._sites):
                signals.send_catch_log(state.page_gone, url=url)
        journal.note("is_pass_over", False)
        journal.versions.discard(journal.walk.retry_failures())
        for root, name in journal.walk.roots():
            self._sites.by_root[root] = self._sites[name]
        counts = journal.versions.pages_by_site(since_published=not self.keeping.is_refresh)
        for name, site in self._sites.items():
            site.pages = counts.get(name, 0)

    def end(self, reason: str, is_judged: bool) -> None:
        """`is_judged` is false for a worker that saw only a part of a shared crawl."""
        with self.guard(is_running=False):
            if self.error is None and reason in _GOOD_ENDS:
                self._conclude(is_judged)
            elif reason == "closespider_errorcount":
                self.problems.append("stopped after too many errors")
            if self.error is None:
                self.failures = list(islice(self.journal.walk.failures(), _FAILURES_KEPT))
                self.journal.commit()
        self.close()
        for problem in [*self.problems, *filter(None, [self.error])]:
            logger.error("%s", problem)
        if self.problems or self.error:
            is_outage = self._crawler.stats.get_value("finish_reason") == "outage"
            mark_failed(self._crawler, "outage" if is_outage else "failed")

    def close(self) -> None:
        self.datasets.close()
        with suppress(sqlite3.Error):
            self.journal.close()

    @contextmanager
    def guard(self, is_running: bool = True) -> Iterator[None]:
        """What fails in here ends the run. Scrapy would log it and crawl on."""
        try:
            yield
        except (sqlite3.Error, DatasetError, BrokenPipeError) as error:
            is_journals = isinstance(error, sqlite3.Error)
            self.stop(self.journal.explain(error) if is_journals else error, is_running)
        except Exception as error:
            logger.exception("Unexpected error")
            self.stop(error, is_running)

    def stop(self, error: Exception, is_running: bool = True) -> None:
        if self.error is None:
            self.error = error
            if is_running:
                deferred_from_coro(self._crawler.engine.close_spider_async(reason="output_failed"))

    def _check_command(self, scope: Mapping[str, object]) -> None:
        options, keeping = self.options, self.keeping
        choices: dict[str, object] = {
            "another scope": scope,
            "other fields": options.fields,
            "other selectors or text rules": options.outputs,
            "other filters": options.filters,
            "another use of the browser": options.browser,
            "another index": _place(self._crawler.settings["HTMLPLAIN_INDEX"] or ""),
        }
        if not keeping.is_refresh:  # each pass may well go to a file of its own
            choices["other outputs"] = [
                (_place(t.name), t.format, t.append) for t in keeping.targets
            ]
        starts = [url for site in self._sites.values() for url in site.starts]
        is_between_passes = keeping.is_refresh and self.journal.fact("is_pass_over")
        check_command(self.journal, starts, choices, may_edit_starts=is_between_passes)
        index = self._crawler.settings["HTMLPLAIN_INDEX"]
        if index and "://" not in str(index) and not Path(index).expanduser().exists():
            self.journal.versions.forget_validators()  # or a new index would get only changes

    def _conclude(self, is_judged: bool) -> None:
        journal, datasets = self.journal, self.datasets
        stamps = journal.fact("publishing")
        if stamps is not None:
            datasets.skip_published(stamps)
        elif is_judged and not self._judge():
            return
        if self.keeping.folder:
            self.changes = journal.versions.count_changes()
            datasets.fill_from(journal.versions)
        if (target := datasets.emptied()) and stamps is None and not self.options.accept_loss:
            self.problems.append(f"no page was left to write, so {target.name} is as it was")
            return
        journal.note("publishing", {**datasets.finish(), **(stamps or {})})
        journal.commit()
        datasets.publish()
        journal.mark_published()
        journal.note("publishing", None)

    def _judge(self) -> bool:
        """Whether the datasets may be put in place."""
        journal, is_forced = self.journal, self.options.accept_loss
        is_refresh = self.keeping.is_refresh
        old_urls = () if is_forced or is_refresh else self.datasets.old_urls()
        self.verdict = verdict = Verdict.of(journal.walk, self._sites, old_urls, self._is_limited)
        outages = self._take_back_outages() if is_refresh and not is_forced else 0
        index_held = self._crawler.stats.get_value("finish_reason") == "outage"
        has_failed = bool(verdict.problem) and not (
            is_forced and (verdict.pages or self.is_continued)
        )
        if has_failed and not outages:
            may_be_real = verdict.pages and not any(s.is_stopped for s in self._sites.values())
            self.problems.append(
                f"{verdict.problem}; {_ACCEPT}" if may_be_real else str(verdict.problem)
            )
        elif verdict.old_pages_lost:
            self.problems.append(
                f"the new dataset lacks {verdict.old_pages_lost:,} page(s) that the old one had "
                "from the failed sites; a crawl with --refresh keeps such pages"
            )
        if self.items_lost:
            self.problems.append(f"{self.items_lost:,} page(s) were lost to errors")
        # What was fetched during an outage is worthless, so the next run starts over.
        was_outage = index_held or bool(outages) or (has_failed and verdict.has_shrunk)
        if was_outage and not outages:
            journal.versions.forget_validators(only_unpublished=True)
        is_over = not state.will_resume(self._crawler) and (was_outage or not has_failed)
        journal.note("is_pass_over", is_over)
        journal.note("was_outage", was_outage)
        # With the old rows back, the other sites can go ahead.
        return not has_failed and (0 < outages < len(self._sites) or not was_outage)

    def _take_back_outages(self) -> int:
        versions = self.journal.versions
        outages = find_outages(versions.changes_to_known_pages(), versions.site_sizes())
        for outage in outages:
            versions.discard_sites(set(map(site_of, outage.urls)))  # its new pages are suspect too
            self.problems.append(f"{outage.message}. They are kept; {_ACCEPT}")
        return len(outages)


def _place(location: object) -> str:
    text = str(location)
    return text if "://" in text or text in ("", "standard output") else str(Path(text).resolve())
