"""`include` and `exclude` selectors for each site, since one list for all damages the others.

Every command imports this module, so what only rules need is imported on use.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

_KEYS = ("include", "exclude")
_HOST = re.compile(r"[\w*.-]+(:\d+)?|\[[\da-f:]+\](:\d+)?")


@dataclass(frozen=True)
class SiteRule:
    #: A host, which covers its subdomains; the start of a URL; or a glob over either.
    pattern: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]

    def covers(self, url: str) -> bool:
        if "/" not in self.pattern:
            return any(_covers_host(self.pattern.lower(), host) for host in _hosts(url))
        # Only `*` is special: `?` and `[` are ordinary in URLs.
        glob = re.sub(r"[?[]", r"[\g<0>]", unquote(self.pattern).lower())
        address = unquote(url).lower()
        if "*" not in glob:  # `https://example.org` is no start of `https://example.org.net`
            glob += "*" if "/" in glob.split("://")[-1] else "/*"
        if "://" not in glob:
            address = address.partition("://")[2]
        return fnmatchcase(address, glob) or fnmatchcase(address.replace("www.", "", 1), glob)


def _hosts(url: str) -> tuple[str, str]:
    """Without its port, and with it."""
    from w3lib.url import safe_url_string

    parts = urlsplit(safe_url_string(url))
    return parts.hostname or "", parts.netloc.rpartition("@")[2].lower()


def _covers_host(pattern: str, host: str) -> bool:
    pattern = pattern.encode("idna").decode()
    return host == pattern or fnmatchcase(host, pattern) or host.endswith(f".{pattern}")


@dataclass(frozen=True)
class SiteRules:
    rules: tuple[SiteRule, ...] = ()

    @classmethod
    def load(cls, given: Mapping[str, object] | str | PathLike[str] | None) -> Self:
        """From a mapping, its JSON, or the path of a JSON or TOML file. Raises ValueError."""
        if not given:
            return cls()
        sites = _read(given) if isinstance(given, str | PathLike) else given
        if not isinstance(sites, Mapping):
            raise ValueError(f"site rules map hosts or URL globs to selectors; found {sites!r:.60}")
        return cls(tuple(_rule(pattern, selectors) for pattern, selectors in sites.items()))

    def __bool__(self) -> bool:
        return bool(self.rules)

    def for_url(self, url: str | None) -> SiteRule | None:
        """Of the rules that cover a URL, the one with the longest pattern."""
        try:
            covering = [rule for rule in self.rules if url and rule.covers(url)]
        except ValueError:  # not a URL
            return None
        return max(covering, key=lambda rule: len(rule.pattern.split("://")[-1]), default=None)

    def selectors(
        self, url: str | None, include: tuple[str, ...] = (), exclude: tuple[str, ...] = ()
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """A site's `include` takes the place of the general one, and its `exclude` adds to it."""
        rule = self.for_url(url)
        return (rule.include or include, exclude + rule.exclude) if rule else (include, exclude)

    def hits(self, url: str | None, matched: Iterable[str]) -> set[tuple[str, str]]:
        """The selectors that matched on a page, each with its rule's pattern or else ""."""
        rule = self.for_url(url)
        hits = {("", selector) for selector in matched}
        return hits | {(rule.pattern, selector) for _, selector in hits} if rule else hits

    def never_matched(self, hits: set[tuple[str, str]], general: Iterable[str] = ()) -> list[str]:
        """A message for each selector that is not among the `hits` of all of a run's pages."""
        wanted = [("", selector) for selector in general]
        wanted += [(r.pattern, selector) for r in self.rules for selector in r.include + r.exclude]
        return [
            f"the selector {selector!r}{f' for {pattern}' if pattern else ''} matched on no page"
            for pattern, selector in dict.fromkeys(wanted)
            if (pattern, selector) not in hits
        ]


def _read(source: str | PathLike[str]) -> object:
    import json
    import tomllib

    from w3lib.encoding import html_to_unicode

    is_json = isinstance(source, str) and source.lstrip().startswith("{")
    try:
        if is_json:
            return json.loads(str(source))
        path = Path(source)
        text = html_to_unicode("text/plain; charset=utf-8", path.read_bytes())[1]  # obeys a BOM
        return tomllib.loads(text) if path.suffix.lower() == ".toml" else json.loads(text)
    except (OSError, ValueError) as error:
        raise ValueError(f"site rules{'' if is_json else f' in {source}'}: {error}") from None


def _rule(pattern: object, selectors: object) -> SiteRule:
    from scrapy_htmlplain.selection.css import check_selectors

    if not isinstance(pattern, str) or not ("/" in pattern or _HOST.fullmatch(pattern.lower())):
        raise ValueError(f"site rules: {pattern!r} is neither a host nor a URL glob")
    if not isinstance(selectors, Mapping) or not selectors or set(selectors) - set(_KEYS):
        raise ValueError(
            f"site rules: {pattern} needs 'include', 'exclude' or both, not {selectors!r:.80}"
        )
    lists = []
    for key in _KEYS:
        given = selectors.get(key) or ()
        lists.append(tuple(given) if isinstance(given, list | tuple) else (given,))
        try:
            check_selectors(lists[-1])
        except (TypeError, ValueError) as error:
            raise ValueError(f"site rules: {key} for {pattern}: {error}") from None
    return SiteRule(pattern, *lists)
