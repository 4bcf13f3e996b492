"""The file of pages that could not be indexed: JSON Lines, only ever appended to.

The last line for an id counts. When a page reaches the index after all, a line says so, and
replaying an old file therefore never undoes a later crawl.
"""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from scrapy_htmlplain.search.engine import IndexingError, Page

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_VERSION_KEY = "htmlplain_replay"
_PAGE_KEYS = ("id", "url", "title", "language", "chunks")
_LINE_START = f'{{"{_VERSION_KEY}"'.encode()


class ReplayFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._waiting = set(self._waiting_lines())

    def __len__(self) -> int:
        return len(self._waiting)

    def pages(self) -> Iterator[Page]:
        """The newest version of each page that still waits."""
        lines = set(self._waiting_lines().values())
        for number, record in self._records():
            if number in lines:
                page = Page(**{key: record[key] for key in _PAGE_KEYS if key in record})
                page.stale_ids = frozenset(record.get("stale_ids", ()))
                yield page

    def save(self, failures: Iterable[tuple[Page, Exception]]) -> None:
        records = [
            {**{key: getattr(page, key) for key in _PAGE_KEYS}, "error": str(error)}
            | ({"stale_ids": sorted(page.stale_ids)} if page.stale_ids else {})
            for page, error in failures
        ]
        self._append(records)
        self._waiting.update(str(record["id"]) for record in records)

    def settle(self, ids: Iterable[str]) -> None:
        """Record that these pages are in the index now."""
        settled = self._waiting.intersection(ids)
        self._append([{"id": id, "indexed": True} for id in settled])
        self._waiting -= settled

    def remove_if_settled(self) -> None:
        # Read again, since another worker may share the file.
        if not self._waiting and self.path.is_file() and not self._waiting_lines():
            self.path.unlink(missing_ok=True)

    def _append(self, records: list[dict[str, Any]]) -> None:
        if not records:
            return
        lines = b"".join(orjson.dumps({_VERSION_KEY: FORMAT_VERSION, **r}) + b"\n" for r in records)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            cut_short = file.read(1) not in (b"", b"\n")
            file.write(b"\n" + lines if cut_short else lines)
            file.flush()
            os.fsync(file.fileno())

    def _waiting_lines(self) -> dict[str, int]:
        lines = {}
        for number, record in self._records():
            lines[record["id"]] = number
            if record.get("indexed"):
                del lines[record["id"]]
        return lines

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        if not self.path.is_file():
            return
        with self.path.open("rb") as file:
            for number, raw in enumerate(file, 1):
                line = raw.removeprefix(b"\xef\xbb\xbf").strip()
                if not _LINE_START.startswith(line[: len(_LINE_START)]):
                    raise IndexingError(f"{self.path} is not a replay file (line {number})")
                try:
                    record = orjson.loads(line)
                except orjson.JSONDecodeError:
                    if line:
                        logger.warning(
                            "%s: skipping line %d, which is cut short", self.path, number
                        )
                    continue
                if record[_VERSION_KEY] > FORMAT_VERSION:
                    raise IndexingError(f"{self.path} needs a newer scrapy-htmlplain")
                yield number, record
