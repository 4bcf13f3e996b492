"""The sites of a crawl, and how each is faring in this run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from scrapy_htmlplain.spider.traps import TrapWatch
from scrapy_htmlplain.urls import Site


@dataclass(slots=True, eq=False)
class SiteProgress:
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


class Sites(dict[str, SiteProgress]):
    """By name, which is the root of the scope that was asked for."""

    def __init__(self, starts: Iterable[str], within: str | None, limit: int | None) -> None:
        self._within = within
        self.limit = limit
        self.by_root: dict[str, SiteProgress] = {}  # where the start URLs have led
        for url in starts:
            self.of_start(url).starts.append(url)

    def __missing__(self, name: str) -> SiteProgress:
        site = self[name] = SiteProgress(name, limit=self.limit)
        return site

    def of_start(self, url: str) -> SiteProgress:
        return self[Site.starting_from(url, url, self._within).root]

    def around(self, url: str) -> tuple[SiteProgress, str] | None:
        """The site and the root of the innermost scope that holds the URL."""
        root = next((root for root in _folders(url) if root in self.by_root), None)
        return (self.by_root[root], root) if root else None

    def count_urls(self, urls: Iterable[str]) -> Counter[str]:
        """How many of the URLs each site has, under any of its names."""
        names = {_bare(root): site.name for root, site in (*self.items(), *self.by_root.items())}
        found = (next(filter(None, map(names.get, _folders(_bare(url)))), None) for url in urls)
        return Counter(filter(None, found))


def _folders(url: str) -> Iterator[str]:
    folder = url.partition("?")[0]
    while folder := folder.rpartition("/")[0]:
        yield f"{folder}/"


def _bare(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.")
