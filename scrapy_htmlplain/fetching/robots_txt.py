"""robots.txt as RFC 9309 has it. Scrapy's middleware allows everything when the file fails."""

import re
from dataclasses import dataclass
from time import monotonic
from typing import Final, Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import DeferredLock
from w3lib.encoding import read_bom

from scrapy_htmlplain.fetching.errors import (
    FetchError,
    Forbidden,
    RobotsUnavailable,
    WaitTooLong,
    describe,
)
from scrapy_htmlplain.fetching.gate import CrawlStopping
from scrapy_htmlplain.fetching.limits import HEAD_KEY
from scrapy_htmlplain.fetching.pacing import PacingMiddleware
from scrapy_htmlplain.scrapy_support.scrapy_internals import is_closing
from scrapy_htmlplain.scrapy_support.user_agent import product_token
from scrapy_htmlplain.statuses import TRANSIENT_STATUSES
from scrapy_htmlplain.urls import origin_of

_BYTES_READ: Final = 512 * 1024  # the RFC asks for 500 KiB
_SECONDS_KEPT: Final = 24 * 60 * 60
_LONGEST_DOWNLOAD: Final = 30  # for each try. A host that never answers is found out here
_LINE_END: Final = re.compile(r"[\r\n]+")
_AGENT_LINE: Final = re.compile(r"\s*+user[- ]?agent(?:[\s:]++|$)([^#]*+)", re.I)
_RULE_LINE: Final = re.compile(
    r"\s*+(?:allow|di[as]+l+[ao]w)\b", re.I
)  # Protego knows misspellings
_ALLOWED_INDEX: Final = re.compile(r"\s*+allow\b[^#]*/index\.html\s*+(?:#|$)", re.I)
_AGENT_NAME: Final = re.compile(r"[\w-]+|\*(?!\w)")


class Rules:
    """What a robots.txt says to the crawler whose product token is `agent`."""

    def __init__(self, body: bytes, agent: str) -> None:
        encoding, mark = read_bom(body)
        text = body[len(mark or b"") :].decode(encoding or "utf-8", "replace")
        if len(body) >= _BYTES_READ:  # half of "Allow: /public" would allow more
            text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
        lines = _lines_for(agent, text)
        self._parser = _parser_of(lines)
        # Protego takes "Allow: /docs/index.html" to allow /docs/ too, which the RFC does not.
        self._folder_parser = _parser_of([line for line in lines if not _ALLOWED_INDEX.match(line)])
        self.crawl_delay = self._parser.crawl_delay("*") or 0.0

    def allow(self, url: str) -> bool:
        url = url.partition("#")[0]
        return (self._folder_parser if url.endswith("/") else self._parser).can_fetch(url, "*")


def _lines_for(agent: str, text: str) -> list[str]:
    """The records of the groups that name `agent`, or else of those for `*`.

    Protego would match parts of names, and end a list of agents at any other record.
    """
    groups: dict[str, list[str]] = {}
    addressees: set[str] = set()
    has_rules = False
    for line in _LINE_END.split(text):
        if named := _AGENT_LINE.match(line):
            if has_rules:
                addressees, has_rules = set(), False
            name = _AGENT_NAME.search(named[1].lower())
            if name and name[0] in (agent, "*"):
                addressees.add(name[0])
                groups.setdefault(name[0], [])
        else:
            has_rules = has_rules or bool(_RULE_LINE.match(line))
            for addressee in addressees:
                groups[addressee].append(line)
    return groups.get(agent, groups.get("*", []))


def _parser_of(lines: list[str]) -> Protego:
    return Protego.parse("\n".join(["User-agent: *", *lines]))


@dataclass
class _Origin:
    lock: DeferredLock
    rules: Rules | None = None  # None allows everything
    problem: str | None = None
    expires: float = 0.0


class RobotsTxtMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._crawler = crawler
        self._agent = product_token(crawler.settings)
        self._timeout = min(crawler.settings.getfloat("DOWNLOAD_TIMEOUT"), _LONGEST_DOWNLOAD)
        self._origins: dict[str, _Origin] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        origin = origin_of(request.url)
        if not origin or request.meta.get("dont_obey_robotstxt"):
            return
        if not (known := self._origins.get(origin)):
            known = self._origins[origin] = _Origin(DeferredLock())
        if known.expires <= monotonic():
            await maybe_deferred_to_future(known.lock.acquire())
            try:
                if known.expires <= monotonic():
                    await self._update(known, origin, request)
            finally:
                known.lock.release()
        if known.problem:
            raise RobotsUnavailable(known.problem)
        if known.rules and not known.rules.allow(request.url):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise Forbidden("Forbidden by robots.txt")

    async def _update(self, known: _Origin, origin: str, cause: Request) -> None:
        try:
            known.rules, known.problem = await self._fetch(origin, cause), None
        except (CrawlStopping, WaitTooLong):
            raise
        except Exception as error:
            if known.problem or not known.expires:  # otherwise yesterday's rules still hold
                why = describe(error)
                known.problem = f"robots.txt is unavailable, which forbids crawling: {why}"
        known.expires = monotonic() + _SECONDS_KEPT
        if known.rules and (pacing := self._crawler.get_downloader_middleware(PacingMiddleware)):
            pacing.host(origin).obey_crawl_delay(known.rules.crawl_delay)

    async def _fetch(self, origin: str, cause: Request) -> Rules | None:
        if is_closing(self._crawler):
            raise CrawlStopping
        meta = {
            "dont_obey_robotstxt": True,
            "allow_offsite": True,  # the file may redirect to any host
            "download_timeout": self._timeout,
            HEAD_KEY: _BYTES_READ,
        }
        if "proxy" in cause.meta:  # a spider that names one must not be seen without it
            meta["proxy"] = cause.meta["proxy"]
        self._crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await self._crawler.engine.download_async(
                Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta)
            )
        except (FetchError, CrawlStopping):
            raise
        except IgnoreRequest:  # endless redirects, which count as no file
            return None
        self._crawler.stats.inc_value(f"robotstxt/response_status_count/{response.status}")
        if response.status in TRANSIENT_STATUSES:
            raise FetchError(f"HTTP status {response.status}")
        return Rules(response.body, self._agent) if response.status < 300 else None
