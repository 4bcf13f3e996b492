"""What reading gives: a page, something that is not one, or a failure."""

from datetime import datetime
from enum import StrEnum
from typing import Final, NamedTuple, Self

from scrapy_htmlplain import Document, parse
from scrapy_htmlplain.extract.opt_outs import header_opt_outs
from scrapy_htmlplain.saved.headers import Headers

# As much as telling HTML from other content needs.
HEAD_SIZE: Final = 4096


class SkipReason(StrEnum):
    """Why something is not read as a page. Each value completes "skipped 3 ..."."""

    NOT_HTML = "not HTML"
    DOCUMENT = "document(s), which --documents converts"
    HIDDEN = "hidden"
    LINKED_FOLDER = "linked folder(s)"
    OUTPUT_FOLDER = "output folder"
    STATUS = "with an error or a redirect"
    INCOMPLETE = "incomplete in the archive"
    REVISIT = "unchanged since an earlier archive"


class SavedPage(NamedTuple):
    name: str  # as shown to the user
    place: str  # its relative path in a folder of outputs
    body: bytes
    url: str | None = None
    encoding: str | None = None  # as declared outside the page
    status: int | None = None
    fetched_at: datetime | None = None
    headers: Headers = Headers()  # of the HTTP response, in an archive
    document_type: str | None = None  # the media type of a PDF or the like; None for HTML

    @property
    def is_document(self) -> bool:
        return self.document_type is not None

    @property
    def robots_tags(self) -> list[str]:
        """The value of each `X-Robots-Tag` header."""
        return self.headers.get_all("x-robots-tag")

    def parse(self, encoding: str | None = None) -> Document:
        """`encoding` overrules what was declared. A PDF or the like may raise DocumentError."""
        encoding = encoding or self.encoding
        if self.document_type:
            from scrapy_htmlplain.documents.converter import shared_converter  # slow to import

            document = shared_converter().parse(self.body, self.document_type, self.url, encoding)
        else:
            document = parse(self.body, url=self.url, encoding=encoding)
        if self.headers.block:
            document.outside_opt_outs = header_opt_outs(self.headers.items())
        document.status, document.fetched_at = self.status, self.fetched_at
        return document


class Skipped(NamedTuple):
    name: str
    reason: SkipReason
    url: str | None = None  # this and the status are known for an archive's records
    status: int | None = None


class Unreadable(NamedTuple):
    name: str
    cause: str
    is_one_page: bool = True  # or else any number of pages may be missing
    url: str | None = None

    @classmethod
    def of(
        cls, name: str, error: BaseException, is_one_page: bool = True, url: str | None = None
    ) -> Self:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        return cls(name, cause, is_one_page, url)


Found = SavedPage | Skipped | Unreadable
