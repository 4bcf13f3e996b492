"""What a status, a wall or a failed download means to the ledger, whichever spider met it."""

from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError

from scrapy_htmlplain.documents.limits import DocumentError, Problem
from scrapy_htmlplain.fetching.errors import CutOff, Forbidden, HostClosed, RenderFailed, describe
from scrapy_htmlplain.fetching.gate import CrawlStopping
from scrapy_htmlplain.fetching.walls import Wall
from scrapy_htmlplain.ledger.sightings import Answer, answer_of_status


def answer_of_error(error: BaseException) -> tuple[Answer, str]:
    """The answer, and its cause in words."""
    if isinstance(error, HttpError):
        return answer_of_status(error.response.status), f"HTTP status {error.response.status}"
    if isinstance(error, Forbidden):
        return Answer.GONE, str(error)
    may_pass = isinstance(error, CutOff | HostClosed | RenderFailed | CrawlStopping)
    is_final = isinstance(error, IgnoreRequest) and not may_pass
    return Answer.REFUSED if is_final else Answer.FAILED, describe(error)


def answer_of_wall(wall: Wall) -> tuple[Answer, str]:
    answer = Answer.GONE if wall is Wall.NOT_FOUND else Answer.REFUSED
    return answer, f"the server sent {wall.value}"


def answer_of_document(failure: DocumentError) -> tuple[Answer, str]:
    has_no_text = failure.problem in (Problem.SCANNED, Problem.LOCKED, Problem.EMPTY)
    return Answer.GONE if has_no_text else Answer.REFUSED, str(failure)


def answer_of_redirect(reason: object) -> Answer:
    """`reason` is one of a request's `redirect_reasons`: a status, or "meta refresh"."""
    return Answer.DIVERTED if reason in (302, 303, 307) else Answer.MOVED
