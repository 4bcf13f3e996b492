"""The waits that hosts have asked for, kept so that a resumed crawl does not come back early."""

from contextlib import suppress
from pathlib import Path
from time import time


class Promises:
    """A file in the crawl's state folder, if it has one, with a host and a time on each line."""

    def __init__(self, folder: str | Path | None) -> None:
        self._file = Path(folder, "retry-after.txt") if folder else None
        self._until: dict[str, float] = {}
        if self._file and self._file.exists():
            for line in self._file.read_text("utf-8", "replace").splitlines():
                with suppress(ValueError):  # a kill may have cut the line
                    host, moment = line.split()
                    self._until[host] = max(float(moment), self._until.get(host, 0))

    def remaining(self, host: str) -> float:
        return max(0.0, self._until.get(host, 0) - time())

    def add(self, host: str, seconds: float) -> None:
        if self._file:
            # A full disk is reported by whatever writes the pages.
            with suppress(OSError), self._file.open("a", encoding="utf-8") as file:
                file.write(f"\n{host} {time() + seconds}")
