"""Leaves out the pages that say noindex, unless all of a site's pages do, as on a staging site."""

from dataclasses import dataclass
from typing import Final

_PAGES_THAT_SETTLE_IT: Final = 20


@dataclass(slots=True)
class NoindexRule:
    """What one site has shown so far. Whichever of the two flags is set first stays."""

    has_indexable_page: bool = False
    is_staging: bool = False
    pages_left_out: int = 0
    example: str | None = None

    @property
    def is_in_doubt(self) -> bool:
        return not (self.has_indexable_page or self.is_staging)

    def keeps(self, url: str) -> bool:
        """Called for each page that says noindex."""
        if self.is_in_doubt and self.pages_left_out >= _PAGES_THAT_SETTLE_IT:
            self.is_staging = True
        self.pages_left_out += not self.is_staging
        self.example = self.example or url
        return self.is_staging
