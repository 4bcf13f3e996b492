"""`crawl()`: a site's pages as rows, for a script or a notebook.

Scrapy's reactor starts only once in a process, and not inside a notebook's event loop. So each
crawl has a process of its own, and its rows come through a pipe. A slow reader slows the crawl.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, Final

import orjson

from scrapy_htmlplain.options import OPTIONS, read_values

Row = dict[str, Any]
_SECONDS_TO_STOP: Final = 3


class CrawlError(Exception):
    """The crawl failed, so the rows that it gave may not be all."""


class Crawl:
    """Each loop over it, by `for` or `async for`, is a new crawl. Leaving the loop stops that."""

    def __init__(self, job: bytes) -> None:
        self._job = job

    def __iter__(self) -> Iterator[Row]:
        with self._running() as pipe:
            while (row := _row(pipe.readline())) is not None:
                yield row

    async def __aiter__(self) -> AsyncIterator[Row]:
        with self._running() as pipe:
            while (row := _row(await asyncio.to_thread(pipe.readline))) is not None:
                yield row

    @contextmanager
    def _running(self) -> Iterator[IO[bytes]]:
        command = [sys.executable, "-P", "-m", "scrapy_htmlplain.spider.rows_process"]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=environment, **pipes) as process:
            assert process.stdin and process.stdout
            try:
                with process.stdin:
                    process.stdin.write(self._job)
                yield process.stdout
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_STOP)
            finally:
                process.kill()  # which its datasets, index and state folder are made to survive


def crawl(
    url: str | Iterable[str] = (), *, settings: Mapping[str, Any] | None = None, **options: Any
) -> Crawl:
    """Crawl sites as `htmlplain crawl` does, and give each page's row as it arrives.

    The options are the command's, such as `fields` and `max_pages`, and `settings` are Scrapy's.
    """
    if unknown := sorted(options.keys() - OPTIONS.keys()):
        raise TypeError(f"crawl() has no option {unknown[0]!r}; choose from {', '.join(OPTIONS)}")
    read_values(options, lambda option: option.name)
    urls = url if isinstance(url, str) else list(url)
    return Crawl(pickle.dumps((urls, options, dict(settings or {}))))


def _row(line: bytes) -> Row | None:
    """None at the end, which is a list of the crawl's problems."""
    if not line.endswith(b"\n"):
        raise CrawlError("the crawl's process ended before the crawl did")
    value = orjson.loads(line)
    if isinstance(value, dict):
        return value
    if value:
        raise CrawlError("; ".join(value))
    return None
