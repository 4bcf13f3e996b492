"""The ledger's view of an ordinary spider, made from nothing but its requests and its items."""

import logging
import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import deferred_from_coro

from scrapy_htmlplain.crawling import answers
from scrapy_htmlplain.crawling.harvest import Harvest, key_of, start_item_key
from scrapy_htmlplain.crawling.run import LIMITS, Destinations, Run, run_of
from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.fetching.walls import wall_of
from scrapy_htmlplain.fetching.whole_bodies import is_cut_off
from scrapy_htmlplain.ledger.database import StateError
from scrapy_htmlplain.ledger.sightings import (
    FILTERED,
    NOINDEX,
    Answer,
    Coverage,
    Reach,
    Sighting,
    answer_of_status,
)
from scrapy_htmlplain.ledger.texts import text_hash
from scrapy_htmlplain.ledger.verdict import Verdict
from scrapy_htmlplain.options import OptionError, Options
from scrapy_htmlplain.outputs import content_hash, main_text
from scrapy_htmlplain.scrapy_support.documents import conversion_failure, document_for
from scrapy_htmlplain.scrapy_support.robots_tags import robots_directives
from scrapy_htmlplain.scrapy_support.scrapy_internals import is_from_robots_txt
from scrapy_htmlplain.scrapy_support.settings import shares_its_queue
from scrapy_htmlplain.scrapy_support.state import JOB_FILE
from scrapy_htmlplain.scrapy_support.user_agent import product_token
from scrapy_htmlplain.urls import Site, SiteFinder, origin_of, page_key, page_url

logger = logging.getLogger(__name__)

_INTERRUPTIONS: Final = ("shutdown", "closespider_errorcount", "memusage_exceeded")
_ASKED_AGAIN_KEY: Final = "htmlplain_asked_again"


def ensure_run(crawler: Crawler, options: Options) -> Run:
    """The crawl's run. The site spider has made its own."""
    if run := run_of(crawler):
        return run
    if options.changes and not options.state:
        raise OptionError(
            "HTMLPLAIN_CHANGES lists what differs from last time: set HTMLPLAIN_STATE"
        )
    name = crawler.spider.name if crawler.spider else crawler.spidercls.name
    folder, changes = (
        place and str(place).replace("%(name)s", name) for place in (options.state, options.changes)
    )
    folder = folder or crawler.settings["JOBDIR"]
    destinations = Destinations(
        Path(folder) if folder else None,
        keeps_rows=bool(options.state),
        changes=Target.parse(changes) if changes else None,
    )
    run = Run(crawler, options, destinations)
    try:
        run.source = OwnSpider(run, name)
    except BaseException:
        run.close()
        raise
    return run


class OwnSpider:
    """Without a state folder, a crawl proves nothing about the pages that it does not reach."""

    def __init__(self, run: Run, name: str) -> None:
        self._run, self._ledger, crawler = run, run.ledger, run.crawler
        self._agent = product_token(crawler.settings)
        self._sites = SiteFinder()
        self._sites_reached: set[str] = set()
        self._sites_with_items: set[str] = set()
        self._sees_everything = self._ledger.keeps_rows and not shares_its_queue(crawler.settings)
        self._job = job = crawler.settings["JOBDIR"] and Path(crawler.settings["JOBDIR"])
        # Each dropped copy's request, by its key, with its original's key and `content_hash`.
        self._copies: dict[str, tuple[Request, str, str | None]] = {}
        self._hashes: dict[str, int] = {}
        self._revisited: set[str] = set()
        self._start_items = 0
        self._has_news = self._was_idle = False
        self._is_continuing = bool(job)
        if self._ledger.keeps_rows:
            self._claim_folder(name)
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._idle, signals.spider_idle)

    def begin(self) -> None:
        if not self._is_continuing:
            self._ledger.start_pass()
        self._ledger.read_destinations(self._run.old_feeds())
        if self._job and not self._ledger.keeps_rows:
            self._take_over_old_job(self._job / JOB_FILE)

    def finish(self, request: Request | None, result: object, harvest: Harvest) -> None:
        self._has_news, self._was_idle = True, False
        if request is None:
            self._record_start_item(harvest)
        elif request.callback is not NO_CALLBACK:
            self._record(request, result, harvest)
        if self._job:  # Scrapy will not ask for this page again, even after a kill
            self._ledger.db.commit()

    def note_indexed(self, response: Response, harvest: Harvest) -> None:
        # A resumed job takes a page that is in its feed for done, so that must be in the ledger.
        if self._job and harvest.has_whole_page and not self._ledger.keeps_rows:
            with self._run.guard():
                self.finish(response.request, response, replace(harvest, items=[{}]))

    def coverage(self, reason: str) -> Coverage | None:
        if self._ledger.keeps_rows:
            if reason in _INTERRUPTIONS:
                return None
        elif self._job and reason != "finished":
            return None
        if not self._sees_everything or reason in LIMITS:
            reach = Reach.UNTRIED
        else:
            reach = Reach.UNLINKED if reason == "finished" else Reach.CUT_OFF
        return Coverage(
            site_of=lambda url, _: self._sites.name_for(url),
            reach=lambda *_: reach,
            expected=self._sites_with_items,
        )

    def end(self, reason: str, verdict: Verdict | None) -> None:
        db = self._ledger.db
        if self._ledger.keeps_rows:
            db.note("is_paused", reason != "finished" and not (verdict and verdict.held))
            if not verdict:
                self._run.problems.append(f"the crawl stopped ({reason}), so nothing was delivered")
        elif verdict:
            self._ledger.start_pass()

    def _take_over_old_job(self, path: Path) -> None:
        from scrapy_htmlplain.ledger.migration_from_1 import waiting_in_job

        if path.exists() and not self._ledger.db.fact("has_read_old_job"):
            for seen in list(waiting_in_job(path)):
                self._ledger.record(seen)
        self._ledger.db.note("has_read_old_job", True)

    def _claim_folder(self, name: str) -> None:
        db, job = self._ledger.db, self._job
        owner = db.fact("spider", "site" if db.fact("starts") else name)
        if owner != name or db.fact("starts"):
            raise StateError(
                f"{db.folder} holds the state of the spider {owner!r}; give each spider its own "
                'folder, as with HTMLPLAIN_STATE = "state/%(name)s"'
            )
        place = job and os.path.realpath(job)
        is_our_job = bool(job) and db.fact("job") == place
        self._is_continuing = is_our_job and db.fact("is_paused", False)
        if job and is_our_job and not self._is_continuing:
            # A finished or killed job would keep the new pass from the pages that it has seen.
            (job / "requests.seen").unlink(missing_ok=True)
            shutil.rmtree(job / "requests.queue", ignore_errors=True)
        for fact, value in {"spider": name, "job": place, "is_paused": False}.items():
            db.note(fact, value)
        db.commit()

    def _scheduled(self, request: Request) -> None:
        meta = request.meta
        if "redirect_urls" in meta:
            # Seen here because the dupefilter may drop the redirect before it gets a response.
            source, reason = meta["redirect_urls"][-1], meta["redirect_reasons"][-1]
            key, target = page_key(source), key_of(request)
            if key != target:
                seen = Sighting(key, source, answers.answer_of_redirect(reason), target=target)
                with self._run.guard():
                    self._ledger.record(seen, adds=True)
        elif not meta.get("depth") and origin_of(request.url):
            site = Site.starting_from(request.url, request.url)
            if not (found := self._sites.find(site.root)) or found[1] != site.root:
                self._sites.add(site.root, site.root)

    def _record(self, request: Request, result: object, harvest: Harvest) -> None:
        response = result if isinstance(result, Response) else None
        url = page_url(response.url if response else request.url)
        came_from = [*request.meta.get("redirect_urls", ()), request.headers.get(b"Referer")][0]
        referrer = came_from.decode("latin-1") if isinstance(came_from, bytes) else came_from
        seen = Sighting(key_of(request, url), url, Answer.PAGE)
        seen.referrer = page_key(referrer) if referrer else None
        self._sites_reached.add(site := self._sites.name_for(url))
        if response is None:
            self._describe_failure(seen, result.value)  # type: ignore[attr-defined]
        elif (answer := answer_of_status(response.status)) != Answer.PAGE:
            seen.answer, seen.cause = answer, f"HTTP status {response.status}"
        else:
            self._describe_page(seen, request, response, harvest)
            harvest = Harvest()
        if seen.items and self._ledger.keeps_rows:
            self._sites_with_items.add(site)
        # A spider may well try addresses that do not exist.
        seen.is_filtered |= seen.answer == Answer.GONE
        if seen.answer == Answer.GONE:
            self._run.note_gone(seen.key, url)
        # A resumed job asks for its start URLs again, and they may have changed since.
        is_start_again = self._is_continuing and seen.items and not request.meta.get("depth")
        self._ledger.record(seen, adds=not is_start_again)
        if harvest.items:  # of an errback, or about an error page
            key = page_key(url, b"failed")
            extra = Sighting(key, url, Answer.PAGE, items=harvest.items, is_judged=False)
            self._ledger.record(extra, adds=True)

    def _describe_failure(self, seen: Sighting, error: BaseException) -> None:
        seen.answer, seen.cause = answers.answer_of_error(error)
        if is_from_robots_txt(error):
            seen.answer = Answer.GONE
        seen.is_filtered = type(error) is IgnoreRequest  # a middleware of the project's chose that

    def _describe_page(
        self, seen: Sighting, request: Request, response: Response, harvest: Harvest
    ) -> None:
        document = document_for(response)
        if harvest.error or is_cut_off(response):
            seen.answer, seen.cause = Answer.FAILED, harvest.error or "its body is cut off"
        elif failure := conversion_failure(response):
            seen.answer, seen.cause = answers.answer_of_document(failure)
        elif document and (wall := wall_of(response, document)):
            seen.answer, seen.cause = answers.answer_of_wall(wall)
        if seen.answer != Answer.PAGE:
            if harvest.items:
                logger.warning("Leaving out the item(s) of %s: %s", seen.url, seen.cause)
            return
        is_noindex = "noindex" in robots_directives(response, self._agent)
        if not (harvest.items or harvest.dropped or is_noindex or self._ledger.keeps_rows):
            seen.answer = Answer.SAME  # a pipeline may have dropped it as seen before
            return
        if document:
            seen.title, seen.text = document.title(), main_text(document, self._run.options.outputs)
        seen.items = harvest.items if self._ledger.keeps_rows else []
        seen.indexed, seen.is_filtered = harvest.indexed, bool(harvest.dropped) and not is_noindex
        if is_noindex or not harvest.items:
            dropped = FILTERED if harvest.dropped else "give no item"
            seen.cause = NOINDEX if is_noindex else dropped
        if self._ledger.keeps_rows and self._run.options.filters.drop_duplicates:
            self._note_copy(seen, request, harvest)

    def _note_copy(self, seen: Sighting, request: Request, harvest: Harvest) -> None:
        drop = harvest.dropped
        if harvest.items:
            self._hashes[seen.key] = text_hash(content_hash(seen.text))
        elif drop and drop.original and not request.meta.get(_ASKED_AGAIN_KEY):
            if (original := page_key(drop.original)) not in self._hashes:
                self._copies[seen.key] = request, original, drop.original_hash
        elif not drop:
            self._run.note_gone(seen.key, seen.url)

    def _record_start_item(self, harvest: Harvest) -> None:
        link = ItemAdapter(harvest.items[0]).get("url")
        self._start_items += 1
        url = link if isinstance(link, str) and link else f"item:{self._start_items}"
        seen = Sighting(start_item_key(url), url, Answer.PAGE, indexed=harvest.indexed)
        seen.items, seen.is_judged = harvest.items if self._ledger.keeps_rows else [], False
        self._ledger.record(seen, adds=True)

    def _idle(self, spider: Any) -> None:
        run, revisits = self._run, hasattr(spider, "revisit")
        with run.guard():
            found = run.assess_unreached() if self._copies or revisits else None
            unreached = [
                page.url
                for page in (found.unreached if found and revisits else ())
                if page.is_delivered and self._sites.name_for(page.url) in self._sites_reached
            ]
            urls = [url for url in unreached if url not in self._revisited]
            self._revisited.update(urls)
            for request in [*(spider.revisit(urls) if urls else ()), *self._doubtful_copies()]:
                run.crawler.engine.crawl(request)
        # A worker that waits for more requests may never close.
        if self._was_idle and self._has_news and not self._ledger.keeps_rows:
            self._has_news = False
            deferred_from_coro(self._deliver_so_far())
        self._was_idle = True

    def _doubtful_copies(self) -> list[Request]:
        """Pages that were dropped for a text which their original turns out to have no more."""
        copies, self._copies = self._copies, {}
        return [
            request.replace(dont_filter=True, meta={**request.meta, _ASKED_AGAIN_KEY: True})
            for request, original, hashed in copies.values()
            if self._hashes.get(original) != text_hash(hashed or "")
        ]

    async def _deliver_so_far(self) -> None:
        with self._run.guard():
            if coverage := self.coverage("finished"):
                await self._run.conclude(coverage)
