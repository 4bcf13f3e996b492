"""The sites of a crawl, and how each is faring in this run."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from scrapy_htmlplain.spider.scope import Scope
from scrapy_htmlplain.spider.traps import TrapWatch


@dataclass(slots=True, eq=False)
class Site:
    """The start URLs that name one scope."""

    name: str
    starts: list[str] = field(default_factory=list)
    limit: int | None = None
    pages: int = 0  # towards the limit
    depths_under_way: list[int] = field(default_factory=list)
    fault: str | None = None  # why much of it may be missing
    is_stopped: bool = False  # nothing more is fetched in this run
    last_good_url: str | None = None
    failures_since_good: int = 0
    is_being_probed: bool = False
    wrong_canonicals: int = 0
    traps: TrapWatch = field(default_factory=TrapWatch)

    def stop(self, fault: str) -> None:
        self.fault, self.is_stopped = self.fault or fault, True

    def has_room(self, under_way: int = 0) -> bool:
        return self.limit is None or self.pages + under_way < self.limit


class Sites(dict[str, Site]):
    """By name, which is the root of the scope that was asked for."""

    def __init__(self, starts: Iterable[str], within: str | None, limit: int | None) -> None:
        self._within = within
        self._limit = limit
        self.by_root: dict[str, Site] = {}  # where the start URLs have led
        for url in starts:
            self.of_start(url).starts.append(url)

    def __missing__(self, name: str) -> Site:
        site = self[name] = Site(name, limit=self._limit)
        return site

    def of_start(self, url: str) -> Site:
        return self[Scope.starting_from(url, url, self._within).root]

    def around(self, url: str) -> tuple[Site, str] | None:
        """The site and the root of the innermost scope that holds the URL."""
        folder = url.partition("?")[0]
        while folder := folder.rpartition("/")[0]:
            if site := self.by_root.get(f"{folder}/"):
                return site, f"{folder}/"
        return None
