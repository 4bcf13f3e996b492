"""What reading gives: a page, something that is not one, or a failure."""

from datetime import datetime
from typing import Final, NamedTuple, Self

from scrapy_htmlplain import Document, parse

# As much as telling HTML from other content needs.
HEAD_SIZE: Final = 4096
# Why something is skipped. Each completes "3 ...".
NOT_HTML: Final = "not HTML"
INCOMPLETE: Final = "incomplete in the archive"


class SavedPage(NamedTuple):
    name: str  # as shown to the user
    place: str  # its relative path in a folder of outputs
    body: bytes
    url: str | None = None
    encoding: str | None = None  # as declared outside the page
    status: int | None = None
    fetched_at: datetime | None = None

    def parse(self, encoding: str | None = None) -> Document:
        """`encoding` overrules what was declared."""
        document = parse(self.body, url=self.url, encoding=encoding or self.encoding)
        document.status, document.fetched_at = self.status, self.fetched_at
        return document


class Skipped(NamedTuple):
    name: str
    reason: str


class Unreadable(NamedTuple):
    name: str
    cause: str
    is_one_page: bool = True  # or else any number of pages may be missing

    @classmethod
    def of(cls, name: str, error: BaseException, is_one_page: bool = True) -> Self:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        return cls(name, cause, is_one_page)


Found = SavedPage | Skipped | Unreadable
