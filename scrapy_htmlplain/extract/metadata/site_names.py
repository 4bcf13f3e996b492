"""The names that a page's site goes by, which are neither its title nor its author."""

import re
from typing import Final, final

from .declarations import Declarations
from .wording import squeezed

_HOST: Final = re.compile(r"(?:https?:)?//(?:www\.)?([^/:?#]+)")
_LONGEST_SUFFIX: Final = 3  # a shorter part of a host name, such as `co`, names no site
_MOST_ADDED_LETTERS: Final = 14  # as in "The Acme Weekly Blog"


@final
class SiteNames:
    def __init__(self, declared: Declarations, url: str) -> None:
        self._keys: Final[set[str]] = set()
        self.add(declared.site_name())
        host = _HOST.match(url)
        if host is not None:
            self.add(host[1])
            for part in host[1].split(".")[-3:-1]:
                if len(part) > _LONGEST_SUFFIX:
                    self.add(part)

    def add(self, name: str) -> None:
        if key := squeezed(name):
            self._keys.add(key)

    def has(self, text: str) -> bool:
        return squeezed(text) in self._keys

    def resembles(self, text: str) -> bool:
        """Looser than `has`: "Acme Blog" and "Acme" both stand for acme.com or Acme Ltd."""
        key = squeezed(text)
        for site in self._keys:
            if site.startswith(key) or (
                site in key and len(key) <= len(site) + _MOST_ADDED_LETTERS
            ):
                return True
        return False
