"""The sites of a crawl, and how each is faring in this run."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from scrapy_htmlplain.spider.catch_all import CatchAll
from scrapy_htmlplain.spider.noindex import NoindexRule
from scrapy_htmlplain.spider.shapes import ShapeTrials
from scrapy_htmlplain.spider.traps import TrapWatch
from scrapy_htmlplain.urls import Site, SiteFinder


@dataclass(slots=True, eq=False)
class SiteProgress:
    name: str
    starts: list[str] = field(default_factory=list)
    root: str | None = None  # where its start URLs have led
    limit: int | None = None
    pages: int = 0  # towards the limit
    depths_under_way: list[int] = field(default_factory=list)
    fault: str | None = None  # why much of it may be missing
    is_stopped: bool = False  # nothing more is fetched in this run
    last_good_url: str | None = None
    failures_since_good: int = 0
    is_being_probed: bool = False
    has_asked_for_login: bool = False  # since it was last probed
    wrong_canonicals: int = 0
    traps: TrapWatch = field(default_factory=TrapWatch)
    shapes: ShapeTrials = field(default_factory=ShapeTrials)
    noindex: NoindexRule = field(default_factory=NoindexRule)
    catch_all: CatchAll = field(default_factory=CatchAll)

    def stop(self, fault: str) -> None:
        self.fault, self.is_stopped = self.fault or fault, True

    def has_room(self, under_way: int = 0) -> bool:
        return self.limit is None or self.pages + under_way < self.limit


class Sites(dict[str, SiteProgress]):
    """By name, which is the root of the site that was asked for."""

    def __init__(self, starts: Iterable[str], within: str | None, limit: int | None) -> None:
        self.limit = limit
        self._finder = SiteFinder()
        for url in starts:
            self[Site.starting_from(url, url, within).root].starts.append(url)

    def __missing__(self, name: str) -> SiteProgress:
        site = self[name] = SiteProgress(name, limit=self.limit)
        self._finder.add(name, name)
        return site

    def reach(self, root: str, name: str) -> None:
        """Note where one of the site's start URLs has led."""
        if self[name].root != root:
            self[name].root = root
            self._finder.add(root, name)

    def around(self, url: str) -> tuple[SiteProgress, str] | None:
        """The innermost site that holds the URL, and its root."""
        found = self._finder.find(url)
        return (self[found[0]], found[1]) if found else None

    def name_for(self, url: str, recorded: str | None) -> str | None:
        """The site of a known page. One from an old dataset or index has none recorded."""
        if recorded:
            return recorded
        if found := self._finder.find(url):
            return found[0]
        # The only site has not answered, so no one knows to which host it would have led.
        first = next(iter(self.values()))
        return first.name if len(self) == 1 and first.root is None else None
