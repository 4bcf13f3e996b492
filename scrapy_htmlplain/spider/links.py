"""Which of a page's links the spider follows."""

from collections.abc import Iterable
from typing import Final

from scrapy_htmlplain.spider.scope import objection, without_visitor_ids
from scrapy_htmlplain.spider.visits import Count
from scrapy_htmlplain.urls import Site, UrlPattern, matches_any

_REMEMBERED_LINKS: Final = 200_000


class UrlChoice:
    """`--include-url` and `--exclude-url`."""

    def __init__(self, include: Iterable[str], exclude: Iterable[str]) -> None:
        self.include, self.exclude = list(include), list(exclude)
        self._included = list(map(UrlPattern, self.include))
        self._excluded = list(map(UrlPattern, self.exclude))

    def allow(self, url: str) -> bool:
        if matches_any(self._excluded, url):
            return False
        return not self._included or matches_any(self._included, url)


class LinkFilter:
    def __init__(self, globs: UrlChoice, count: Count) -> None:
        self._globs = globs
        self._count = count
        # A Request costs 100 times a look-up here. The scheduler catches what this forgets.
        self._seen: set[int] = set()

    def wanted(self, url: str, scope: Site) -> tuple[str | None, str | None]:
        """The URL as the site spells it; or else why it is left, as a stat's name."""
        local = scope.local_part(url)
        reason = objection(scope, local)
        if reason or not local:
            return None, reason
        url = scope.origin + without_visitor_ids(local)
        return (url, None) if self._globs.allow(url) else (None, "excluded")

    def new(self, urls: Iterable[str], scope: Site, depth: int) -> dict[str, str]:
        """The wanted links that were not given before, each with the URL to fetch."""
        if len(self._seen) > _REMEMBERED_LINKS:
            self._seen.clear()
        seen, salt = self._seen, _salt(scope, depth)
        found = {}
        for link in urls:
            if (key := hash(link) ^ salt) not in seen:
                seen.add(key)
                url, reason = self.wanted(link, scope)
                if url:
                    found[link] = url
                else:
                    self._count(f"not_followed/{reason}", 1)
        return found

    def forget(self, link: str, scope: Site, depth: int) -> None:
        self._seen.discard(hash(link) ^ _salt(scope, depth))


def _salt(scope: Site, depth: int) -> int:
    # What a sitemap lists is a start, even if a link has led there already.
    return hash((scope.root, depth == 0))
