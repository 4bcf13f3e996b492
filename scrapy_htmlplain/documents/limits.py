"""What one document may cost, and the ways in which converting it can fail."""

from enum import StrEnum
from typing import NamedTuple


class DocumentLimits(NamedTuple):
    size: int = 100 * 1024 * 1024  # in bytes, of the file and also of its markup
    pages: int = 3000  # of a PDF
    seconds: float = 120.0  # by the clock
    memory: int = 2 * 1024**3  # in bytes; only Linux enforces it


class Problem(StrEnum):
    """Each value completes "3 documents were ..."."""

    SCANNED = "scanned"
    LOCKED = "locked"
    DAMAGED = "damaged"
    EMPTY = "empty"
    TOO_LARGE = "too large"
    TOO_SLOW = "too slow to convert"
    NOT_INSTALLED = "in need of the documents extra"


class DocumentError(ValueError):
    """A document could not be converted. Its message says why, and `problem` which kind it is."""

    def __init__(self, problem: Problem, message: str) -> None:
        super().__init__(problem, message)
        self.problem = problem

    def __str__(self) -> str:
        return str(self.args[1])


def check_document_size(size: int, limits: DocumentLimits) -> None:
    if size > limits.size:
        raise DocumentError(Problem.TOO_LARGE, f"the document has more than {limits.size:,} bytes")
