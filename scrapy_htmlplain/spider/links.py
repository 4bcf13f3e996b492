"""Which of a page's links the spider follows."""

from collections.abc import Iterable
from typing import Final

from scrapy_htmlplain.spider import actions, variants
from scrapy_htmlplain.spider.addresses import Address
from scrapy_htmlplain.spider.listings import has_archive_address
from scrapy_htmlplain.spider.page_links import PageLinks
from scrapy_htmlplain.spider.scope import Reason, objection
from scrapy_htmlplain.spider.visits import Count
from scrapy_htmlplain.urls import Site, UrlPattern, matches_any

_REMEMBERED_LINKS: Final = 200_000


class UrlChoice:
    """`--include-url` and `--exclude-url`."""

    def __init__(self, include: Iterable[str], exclude: Iterable[str]) -> None:
        self._included = list(map(UrlPattern, include))
        self._excluded = list(map(UrlPattern, exclude))

    def allow(self, url: str) -> bool:
        if matches_any(self._excluded, url):
            return False
        return not self._included or matches_any(self._included, url)

    def overrules(self, reason: Reason, url: str) -> bool:
        """`/shop/*` is no wish to empty the cart, so a link that acts needs its own pattern."""
        patterns = [pattern.text for pattern in self._included if pattern.matches(url)]
        if reason is Reason.ACTION:
            is_named = (url.rstrip("/").endswith(text.rstrip("/")) for text in patterns)
            return any(is_named) or any(map(actions.names_an_action, patterns))
        return bool(patterns)

    def asks_for_listing(self, url: str) -> bool:
        patterns = (pattern.text for pattern in self._included if pattern.matches(url))
        return any(
            text == "*" or has_archive_address("/" + text.replace("*", "1")) for text in patterns
        )


class LinkFilter:
    def __init__(self, globs: UrlChoice, count: Count, reads_documents: bool) -> None:
        self._globs = globs
        self._count = count
        self._reads_documents = reads_documents
        # A Request costs 100 times a look-up here. The scheduler catches what this forgets.
        self._seen: set[int] = set()
        #: The links among those that were left for what their page says of them.
        self.left_by_page: set[str] = set()

    def wanted(self, url: str, scope: Site) -> tuple[str | None, Reason | None]:
        """The URL as the site spells it, or else why it is left. With both, it is a plainer URL."""
        local = scope.local_part(url)
        reason = objection(scope, local, self._reads_documents)
        if reason or not local:
            return None, reason
        url = variants.without_visitor_ids(scope.origin + local)
        if not self._globs.allow(url):
            return None, Reason.EXCLUDED
        address = Address.of(url)
        if actions.surely_acts(address) and not self._globs.overrules(Reason.ACTION, url):
            return None, Reason.ACTION
        if not address.parameters or self._globs.overrules(Reason.VARIANT, url):
            return url, None
        if variants.is_surely_a_view(address):
            return None, Reason.VARIANT
        plain = variants.plain_view(url)
        if plain == url:
            return url, None
        return plain if self._globs.allow(plain) else None, Reason.VARIANT

    def new(
        self, urls: Iterable[str], scope: Site, depth: int, page: PageLinks | None = None
    ) -> dict[str, str]:
        """The wanted links that were not given before, each with the URL to fetch."""
        if len(self._seen) > _REMEMBERED_LINKS:
            self._seen.clear()
            self.left_by_page.clear()
        seen, salt = self._seen, _salt(scope, depth)
        found = {}
        for link in urls:
            if (key := hash(link) ^ salt) in seen:
                continue
            seen.add(key)
            url, reason = self.wanted(link, scope)
            said = page.objection(link) if url and page else None
            if url and said and not self._globs.overrules(said, url):
                url, reason = None, said
                self.left_by_page.add(link)
            if url:
                found[link] = url
            if reason:
                self._count(f"not_followed/{reason}", 1, link)
        return found

    def count_nofollow(self, urls: Iterable[str], scope: Site) -> None:
        """Once for each URL of the site. Another link may yet lead there."""
        for link in urls:
            if (key := hash((link, Reason.NOFOLLOW))) not in self._seen:
                self._seen.add(key)
                self._count(f"not_followed/{Reason.NOFOLLOW}", bool(scope.local_part(link)), link)

    def forget(self, link: str, scope: Site, depth: int) -> None:
        self._seen.discard(hash(link) ^ _salt(scope, depth))


def _salt(scope: Site, depth: int) -> int:
    # What a sitemap lists is a start, even if a link has led there already.
    return hash((scope.root, depth == 0))
