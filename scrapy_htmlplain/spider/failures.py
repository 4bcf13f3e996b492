"""What a failed fetch says about its URL."""

from typing import Final

from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError

from scrapy_htmlplain.fetching.errors import (
    GONE_STATUSES,
    CutOff,
    Forbidden,
    HostClosed,
    RenderFailed,
    describe,
)
from scrapy_htmlplain.spider.visits import State

_BUSY: Final = (408, 425, 429)


def classify(error: BaseException) -> tuple[State, str]:
    """The URL's state, and the cause in words."""
    if isinstance(error, HttpError):
        status = error.response.status
        cause = f"HTTP status {status}"
        if status in GONE_STATUSES:
            return State.DEAD, cause
        return State.UNAVAILABLE if status >= 500 or status in _BUSY else State.REFUSED, cause
    if isinstance(error, Forbidden):
        return State.NO_PAGE, str(error)
    may_pass = isinstance(error, CutOff | HostClosed | RenderFailed)
    is_final = isinstance(error, IgnoreRequest) and not may_pass
    return State.REFUSED if is_final else State.UNAVAILABLE, describe(error)
