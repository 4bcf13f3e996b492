"""Hands out the walk's waiting URLs: each host in turn, each site breadth first."""

from collections import OrderedDict, deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Final
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler

from scrapy_htmlplain.ledger.records import item_of, to_record
from scrapy_htmlplain.spider.scope import Reason
from scrapy_htmlplain.spider.shapes import Shape, Yield, shape_of
from scrapy_htmlplain.spider.sites import SiteProgress
from scrapy_htmlplain.spider.visits import LINK_KEY, Kind, Link, State, link_of
from scrapy_htmlplain.spider.walk import Waiting, Walk
from scrapy_htmlplain.urls import page_key

if TYPE_CHECKING:
    from scrapy_htmlplain.spider.site import SiteSpider

_TAKEN_KEY: Final = "htmlplain_taken"
_CONDITIONS: Final = {"etag": b"If-None-Match", "modified": b"If-Modified-Since"}


@dataclass(slots=True, eq=False)
class _Host:
    under_way: int = 0
    sites: OrderedDict[SiteProgress, None] = field(
        default_factory=OrderedDict
    )  # that may have work


class Frontier:
    def __init__(self, crawler: Crawler, spider: "SiteSpider", walk: Walk) -> None:
        self._crawler, self._spider, self._sites = crawler, spider, spider.sites
        self._walk, self._ledger = walk, spider.run.ledger
        self._has_versions = self._ledger.keeps_rows and spider.run.is_continued
        self._hosts: dict[str, _Host] = {}
        self._turns: OrderedDict[_Host, None] = OrderedDict()
        self._busy_hosts = 0
        self._returning: deque[Request] = deque()  # retries and redirects, which keep their place
        self._under_way: dict[int, Link] = {}
        self._on_trial: dict[int, Shape] = {}
        self._most = crawler.settings.getint("CONCURRENT_REQUESTS")
        self._most_for_a_host = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        # A page must be found by its shortest way, or a depth limit would cut off its links.
        self.goes_level_by_level = False

    def __bool__(self) -> bool:
        return bool(self._returning or self._turns)

    def load(self) -> None:
        """Take up what an earlier run left waiting."""
        for name, tally in self._walk.tallies().items():
            self._crawler.stats.inc_value("scheduler/enqueued", tally[State.WAITING])
            self.wake(self._sites[name])

    def add(self, request: Request, link: Link) -> bool:
        if request.meta.get(_TAKEN_KEY) in self._under_way:
            request.meta.pop("skip_dupefilter_once", None)
            self._returning.append(request)
            return True
        key = page_key(link.url)
        is_known = self._has_versions and bool(self._spider.passes.stored(key))
        is_new = self._walk.add(key, link, _record(request), is_known)
        self._crawler.stats.inc_value("scheduler/enqueued" if is_new else "dupefilter/filtered")
        if is_new:
            self.wake(self._sites[link.site])
        return is_new

    def take(self) -> Request | None:
        request = self._returning.popleft() if self._returning else self._take_in_turn()
        if request and self._has_versions:
            self._make_conditional(request)
        return request

    def release(self, request: Request, outcome: Yield) -> None:
        """The request is through, whatever came of it."""
        self._release(request.meta.get(_TAKEN_KEY, 0), outcome)

    def release_all(self) -> None:
        for number in list(self._under_way):
            self._release(number, Yield.NOTHING)

    def _release(self, number: int, outcome: Yield) -> None:
        if link := self._under_way.pop(number, None):
            site = self._sites[link.site]
            site.depths_under_way.remove(link.depth)
            for other in site.shapes.learn(link, outcome, self._on_trial.pop(number, None)):
                self._walk.mark(other, State.WAITING)
                self._crawler.stats.inc_value("scheduler/enqueued")
            host = self._host(site)
            host.under_way -= 1
            self._busy_hosts -= not host.under_way
            self.wake(site)

    def wake(self, site: SiteProgress) -> None:
        """Call this when the site may have more to give."""
        host = self._host(site)
        host.sites[site] = self._turns[host] = None

    def _take_in_turn(self) -> Request | None:
        while self._turns:
            # Or slow hosts would come to hold every place.
            share = max(1, self._most // (self._busy_hosts + len(self._turns)))
            host = self._turns.popitem(last=False)[0]
            while host.sites and host.under_way < min(share, self._most_for_a_host):
                site = host.sites.popitem(last=False)[0]
                if request := self._take_from(site):
                    self._busy_hosts += not host.under_way
                    host.under_way += 1
                    self.wake(site)
                    return request
        return None

    def _take_from(self, site: SiteProgress) -> Request | None:
        depths = site.depths_under_way
        if site.is_stopped or site.is_being_probed:
            return None
        only_known = not site.has_room(len(depths))
        while waiting := self._walk.first_waiting(site.name, only_known):
            if self.goes_level_by_level and depths and waiting.link.depth > min(depths):
                return None
            if self._is_worth_a_request(site, waiting):
                break
            self._walk.mark(waiting.number, State.PUT_ASIDE)
            self._crawler.stats.inc_value("scheduler/enqueued", -1)
        if not waiting:
            return None
        self._walk.mark(waiting.number, State.TAKEN)
        request = self._restore(waiting)
        request.meta[_TAKEN_KEY] = waiting.number
        link = link_of(request)
        assert link
        self._under_way[waiting.number] = link
        depths.append(link.depth)
        self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _is_worth_a_request(self, site: SiteProgress, waiting: Waiting) -> bool:
        """Only a new page that a link has led to has to prove its shape."""
        link = waiting.link
        if link.kind != Kind.PAGE or not (link.depth and link.referrer):
            return True
        shape = shape_of(link.url, link.referrer)
        if not shape or site.shapes.trusts(shape) or self._is_asked_for(link.url):
            return True
        if is_admitted := site.shapes.admit(shape, waiting.number):
            self._on_trial[waiting.number] = shape
        return is_admitted

    def _is_asked_for(self, url: str) -> bool:
        is_included = self._spider.navigator.globs.overrules(Reason.SHAPE, url)
        return is_included or self._spider.passes.is_delivered(url)

    def _restore(self, waiting: Waiting) -> Request:
        request = self._spider.navigator.request(waiting.link)
        request.meta["depth"] = waiting.link.depth
        if not waiting.request:
            return request
        stored = item_of(waiting.request)
        restored: Request = request.replace(**{**stored, "meta": request.meta | stored["meta"]})
        return restored

    def _make_conditional(self, request: Request) -> None:
        link = link_of(request)
        is_wanted_whole = link is None or link.kind in (Kind.NO_COPY, Kind.CHECK)
        page = None if is_wanted_whole else self._spider.passes.stored(page_key(request.url))
        # An index that has lost a page of which the ledger has no copy needs its body.
        if page and self._ledger.index and page.has_rows and not page.index_digest:
            page = None
        notes = self._ledger.pages.notes(page) if page and page.is_reusable else {}
        for name, header in _CONDITIONS.items():
            request.headers.pop(header, None)  # a redirect brings those of another URL
            if value := notes.get(name):
                request.headers[header] = value.encode("latin-1")

    def _host(self, site: SiteProgress) -> _Host:
        name = urlsplit(site.name).netloc
        return self._hosts.get(name) or self._hosts.setdefault(name, _Host())


def _record(request: Request) -> bytes:
    """What a middleware or a subclass may have changed since the request was made from its link."""
    headers = [
        [name.decode("latin-1"), [value.decode("latin-1") for value in values]]
        for name, values in request.headers.items()
    ]
    meta = {name: value for name, value in request.meta.items() if name != LINK_KEY}
    kept = {name: getattr(request, name) for name in ("url", "priority", "cookies")}
    return to_record({**kept, "headers": headers, "meta": meta})


class FrontierScheduler(Scheduler):
    """The site spider's links go through its frontier, and any other request the usual way."""

    supports_skip_dupefilter_once = True

    def open(self, spider: Any) -> Any:
        self._own_link, self._guard = spider.own_link, spider.run.guard
        self._frontier: Frontier = spider.use_frontier()
        return super().open(spider)

    def has_pending_requests(self) -> bool:
        return bool(self._frontier) or super().has_pending_requests()

    def enqueue_request(self, request: Request) -> bool:
        if not (link := self._own_link(request)):
            return super().enqueue_request(request)
        with self._guard():
            return self._frontier.add(request, link)
        return False

    def next_request(self) -> Request | None:
        with self._guard():
            return super().next_request() or self._frontier.take()
        return None
