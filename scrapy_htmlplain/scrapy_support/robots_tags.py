"""What a page's robots meta tags and X-Robots-Tag headers ask of us."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Final

from scrapy.http import Response

from scrapy_htmlplain.extract.robots import header_directives
from scrapy_htmlplain.scrapy_support.documents import document_for

_EXPIRY: Final = "unavailable_after:"


def robots_directives(response: Response, agent: str) -> set[str]:
    """What the page says to every crawler and to `agent`. Once it has expired, that is noindex."""
    document = document_for(response)
    directives = set(document.robots(agent) if document else ())
    tags = [value.decode("latin-1") for value in response.headers.getlist(b"X-Robots-Tag")]
    directives.update(header_directives(tags, agent))
    if any(_has_passed(found[len(_EXPIRY) :]) for found in directives if found.startswith(_EXPIRY)):
        directives.add("noindex")
    return directives


def _has_passed(date: str) -> bool:
    # ISO 8601; RFC 822 and 850; and those without a time of day.
    for read, text in (
        (datetime.fromisoformat, date.upper()),
        (parsedate_to_datetime, date),
        (parsedate_to_datetime, f"{date} 00:00"),
    ):
        with suppress(ValueError, OverflowError):
            moment = read(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC) < datetime.now(UTC)
    return False
