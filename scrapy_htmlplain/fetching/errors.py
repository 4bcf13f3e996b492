"""Why a request gave no page. Each reaches the request's errback, with a message for the user."""

from scrapy.exceptions import IgnoreRequest
from twisted.python.failure import Failure


class FetchError(IgnoreRequest):
    """Scrapy neither retries these nor logs a traceback for them."""


class Forbidden(FetchError):
    """robots.txt forbids the URL. This is no failure."""


class HostClosed(FetchError):
    """Nothing more is fetched from the request's host in this run. A later run may succeed."""


class RobotsUnavailable(HostClosed):
    """The host's robots.txt gave a server error or no answer, which forbids everything."""


class WaitTooLong(HostClosed):
    """The host asks for a longer wait than HTMLPLAIN_MAX_WAIT."""


class TooLarge(FetchError):
    """The body is above a limit. Trying again will not help."""

    @classmethod
    def above(cls, limit: int) -> "TooLarge":
        return cls(f"the body is above the limit of {limit:,} bytes")


class CutOff(FetchError):
    """The body was incomplete or damaged, each time that it was tried."""


class RenderFailed(FetchError):
    """The browser could not finish the page."""


def describe(error: BaseException) -> str:
    """Any error of a download, in words."""
    # Twisted wraps the real cause in a list of failures.
    for wrapper in (error.__cause__, error):
        reasons = getattr(wrapper, "reasons", None)
        if reasons and isinstance(reasons[0], Failure):
            return reasons[0].getErrorMessage() or type(reasons[0].value).__name__
    return str(error) or type(error).__name__
