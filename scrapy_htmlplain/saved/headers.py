"""The header block of a WARC record or an HTTP response. Only what is asked for is read."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Final, NamedTuple

HEADERS_END: Final = re.compile(rb"\n\r?\n")
MAX_HEADER_BYTES: Final = 1 << 20
_VALUE: Final = rb"[ \t]*:(.*(?:\n[ \t].*)*+)"  # it may be folded over several lines
_ANY_HEADER: Final = re.compile(rb"\n([\w-]+)" + _VALUE)


class Headers(NamedTuple):
    block: bytes = b""  # its first line is no header

    def get(self, name: str) -> str:
        """The last value of a header, given its lower-case name; empty if there is none."""
        found = _header(name).findall(self.block)
        return _unfolded(found[-1]) if found else ""

    def get_all(self, name: str) -> list[str]:
        return [_unfolded(value) for value in _header(name).findall(self.block)]

    def items(self) -> Iterator[tuple[str, str]]:
        for name, value in _ANY_HEADER.findall(self.block):
            yield name.decode(), _unfolded(value)


@cache
def _header(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"\n" + re.escape(name.encode()) + _VALUE, re.IGNORECASE)


def _unfolded(value: bytes) -> str:
    text = value.decode(errors="replace").strip()
    return " ".join(line.strip() for line in text.split("\n")) if "\n" in text else text
