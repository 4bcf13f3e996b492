"""Hands out the journal's waiting URLs: each host in turn, each site breadth first."""

import pickle
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from typing import Any, Final
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler
from scrapy.utils.request import request_from_dict

from scrapy_htmlplain.spider.journal import Journal
from scrapy_htmlplain.spider.sites import SiteProgress, Sites
from scrapy_htmlplain.spider.visits import Kind, Link, State, link_of, url_key

_TAKEN_KEY: Final = "htmlplain_taken"
_CONDITIONS: Final = (b"If-None-Match", b"If-Modified-Since")


@dataclass(slots=True, eq=False)
class _Host:
    under_way: int = 0
    sites: OrderedDict[SiteProgress, None] = field(
        default_factory=OrderedDict
    )  # that may have work


class Frontier:
    def __init__(self, crawler: Crawler, spider: Spider, journal: Journal, sites: Sites) -> None:
        self._crawler, self._spider, self._sites = crawler, spider, sites
        self._walk, self._versions = journal.walk, journal.versions
        self._has_versions = bool(journal.versions)
        self._hosts: dict[str, _Host] = {}
        self._turns: OrderedDict[_Host, None] = OrderedDict()
        self._busy_hosts = 0
        self._returning: deque[Request] = deque()  # retries and redirects, which keep their place
        self._under_way: dict[int, Link] = {}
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
        key = url_key(link.url)
        stored = pickle.dumps(request.to_dict(spider=self._spider))
        is_new = self._walk.add(key, link, stored, self._has_versions and key in self._versions)
        self._crawler.stats.inc_value("scheduler/enqueued" if is_new else "dupefilter/filtered")
        if is_new:
            self.wake(self._sites[link.site])
        return is_new

    def take(self) -> Request | None:
        request = self._returning.popleft() if self._returning else self._take_in_turn()
        if request and self._has_versions:
            self._make_conditional(request)
        return request

    def release(self, request: Request) -> None:
        """The request is through, whatever came of it."""
        self._release(request.meta.get(_TAKEN_KEY, 0))

    def release_all(self) -> None:
        for number in list(self._under_way):
            self._release(number)

    def _release(self, number: int) -> None:
        if link := self._under_way.pop(number, None):
            site = self._sites[link.site]
            site.depths_under_way.remove(link.depth)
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
        waiting = self._walk.first_waiting(site.name, only_known=not site.has_room(len(depths)))
        if not waiting or (self.goes_level_by_level and depths and waiting.depth > min(depths)):
            return None
        self._walk.take(waiting)
        request = request_from_dict(pickle.loads(waiting.request), spider=self._spider)
        request.meta[_TAKEN_KEY] = waiting.number
        link = link_of(request)
        assert link
        self._under_way[waiting.number] = link
        depths.append(link.depth)
        self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _make_conditional(self, request: Request) -> None:
        link = link_of(request)
        is_wanted_whole = link is None or link.kind == Kind.NO_COPY
        stored = (
            (None, None) if is_wanted_whole else self._versions.validators(url_key(request.url))
        )
        for name, value in zip(_CONDITIONS, stored, strict=True):
            request.headers.pop(name, None)  # a redirect brings those of another URL
            if value:
                request.headers[name] = value

    def _host(self, site: SiteProgress) -> _Host:
        name = urlsplit(site.name).netloc
        return self._hosts.get(name) or self._hosts.setdefault(name, _Host())


class JournalScheduler(Scheduler):
    """The site spider's links go through its frontier, and any other request the usual way."""

    supports_skip_dupefilter_once = True

    def open(self, spider: Any) -> Any:
        self._own_link, self._guard = spider.own_link, spider.job.guard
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
