"""`include`, `keep` and `exclude` for each site, since one list for all damages the others.

Every command imports this module, so what only rules need is imported on use.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

from scrapy_htmlplain.urls import UrlPattern

_KEYS = ("include", "keep", "exclude")


@dataclass(frozen=True)
class SiteRule:
    pattern: str
    include: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def covers(self, url: str) -> bool:
        return self._pattern.matches(url)

    @cached_property
    def _pattern(self) -> UrlPattern:
        return UrlPattern(self.pattern)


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
        covering = [rule for rule in self.rules if url and rule.covers(url)]
        return max(covering, key=lambda rule: len(rule.pattern.split("://")[-1]), default=None)

    def corrections(
        self,
        url: str | None,
        include: tuple[str, ...] = (),
        keep: tuple[str, ...] = (),
        exclude: tuple[str, ...] = (),
    ) -> dict[str, tuple[str, ...]]:
        """A site's `include` takes the place of the general one. Its other two add to them."""
        if rule := self.for_url(url):
            include, keep, exclude = (
                rule.include or include,
                keep + rule.keep,
                exclude + rule.exclude,
            )
        return {"include": include, "keep": keep, "exclude": exclude}

    def hits(self, url: str | None, matched: Iterable[str]) -> set[tuple[str, str]]:
        """The selectors that matched on a page, each with its rule's pattern or else ""."""
        rule = self.for_url(url)
        hits = {("", selector) for selector in matched}
        return hits | {(rule.pattern, selector) for _, selector in hits} if rule else hits

    def never_matched(self, hits: set[tuple[str, str]], general: Iterable[str] = ()) -> list[str]:
        """A message for each selector that is not among the `hits` of all of a run's pages."""
        wanted = [("", selector) for selector in general]
        for rule in self.rules:
            wanted += [(rule.pattern, one) for one in rule.include + rule.keep + rule.exclude]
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

    if not isinstance(pattern, str) or len(pattern.split()) != 1:
        raise ValueError(f"site rules: {pattern!r} is neither a host nor a URL glob")
    if not isinstance(selectors, Mapping) or not selectors or set(selectors) - set(_KEYS):
        raise ValueError(
            f"site rules: {pattern} needs 'keep', 'exclude' or 'include', not {selectors!r:.80}"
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
