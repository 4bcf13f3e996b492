"""A page on its way through the command: found, then converted or failed."""

from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any, Self

# As much as telling HTML from other content needs.
HEAD_SIZE = 4096
# The parser's own limit, applied before a compressed page can fill the memory.
_MAX_BYTES = 1 << 30

Record = dict[str, Any]


@dataclass(slots=True)
class Source:
    name: str  # as shown to the user
    place: str  # its relative path in an output folder
    url: str | None
    content: Path | bytes  # A worker reads a plain file itself.
    encoding: str | None = None
    size: int = 0

    def load(self, head: bytes, rest: BufferedIOBase) -> None:
        blocks, self.size = [head], len(head)
        while block := rest.read(1 << 20):
            blocks.append(block)
            self.size += len(block)
            self._check_size()
        self.content = b"".join(blocks)

    def read(self) -> bytes:
        self._check_size()
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()

    def _check_size(self) -> None:
        if self.size > _MAX_BYTES:
            raise ValueError("the page is larger than 1 GB")


@dataclass(slots=True)
class Converted:
    name: str
    place: str
    data: bytes


@dataclass(slots=True)
class Failure:
    name: str
    cause: str

    @classmethod
    def of(cls, name: str, error: Exception) -> Self:
        return cls(name, getattr(error, "strerror", None) or str(error) or type(error).__name__)
