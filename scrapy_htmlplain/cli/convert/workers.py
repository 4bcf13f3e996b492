"""Converts pages on several cores, in their order, with a bounded number under way.

Workers read their own files and slices of archives, so no page travels between processes unless it
came from a stream.
"""

import os
import signal
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Final

from scrapy_htmlplain.cli.convert.pages import Converted, PageConverter, Result
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.datasets.formats.values import json_bytes
from scrapy_htmlplain.saved import SavedPage, Unreadable
from scrapy_htmlplain.saved.files import InputFile, Part, read_parts
from scrapy_htmlplain.saved.warc import LARGEST_SLICE, ArchiveSlice

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

# A page converts faster than it is handed to a process, so they go in batches.
_BATCH_PAGES: Final = 32
_BATCH_BYTES: Final = 4 << 20
_BATCHES_PER_PROCESS: Final = 3
_LARGE_BLOCK: Final = 30 << 20
_HUGE_PAGE: Final = 16 << 20

Batch = list[Part]  # a slice of an archive is alone in its batch
_Done = tuple[list[Result], int]  # with where its slice stopped
_job: PageConverter  # in a worker
_page: SavedPage | None


def convert_all(
    parts: Iterable[Part], job: PageConverter, processes: int
) -> Generator[Result, None, None]:
    # Once glibc has freed one large block, it reuses the memory of smaller ones. Until then it
    # hands that of each page back to the system, and pays to touch it anew.
    bytes(_LARGE_BLOCK)
    batches = _batches(parts)
    first = list(islice(batches, 2))
    if processes == 1 or len(first) < 2:
        yield from _results(chain.from_iterable(chain(first, batches)), job)
        return

    # Imported late, so that a single page starts faster.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(job,))
    stopped = 0
    try:
        for batch, future in _submitted(chain(first, batches), pool, processes):
            part = batch[0]
            if isinstance(part, ArchiveSlice):
                part = part.after(stopped)
                if future is None or part != batch[0]:
                    yield from _results([part], job)
                    stopped = part.stopped
                    continue
            assert future
            results, stopped = future.result()
            yield from results
    except BrokenExecutor as error:
        raise CommandError("a worker process was killed; if for memory, lower --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _results(parts: Iterable[Part], job: PageConverter) -> Iterator[Result]:
    for found in read_parts(parts):
        if not isinstance(found, SavedPage):
            yield found
        elif len(found.body) > _HUGE_PAGE and not found.document_type:
            yield _convert_apart(found, job)
        else:
            yield job.convert(found)


def _convert_apart(page: SavedPage, job: PageConverter) -> Result:
    """In a process of its own, since running out of memory can end one without an exception."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    with ProcessPoolExecutor(1, initializer=_start_worker, initargs=(job, page)) as pool:
        try:
            return pool.submit(_convert_own_page).result()
        except (BrokenExecutor, MemoryError):
            return Unreadable(page.name, "there is not enough memory to convert it", url=page.url)


def _submitted(
    batches: Iterable[Batch], pool: "Executor", processes: int
) -> Iterator[tuple[Batch, "Future[_Done] | None"]]:
    under_way: deque[tuple[Batch, Future[_Done] | None]] = deque()
    for batch in batches:
        is_too_large = isinstance(batch[0], ArchiveSlice) and batch[0].size > LARGEST_SLICE
        under_way.append((batch, None if is_too_large else pool.submit(_work, batch)))
        if len(under_way) > _BATCHES_PER_PROCESS * processes:
            yield under_way.popleft()
    yield from under_way


def _batches(parts: Iterable[Part]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for part in parts:
        is_slice = isinstance(part, ArchiveSlice)
        if batch and (is_slice or len(batch) == _BATCH_PAGES or size >= _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        if is_slice:
            yield [part]
            continue
        batch.append(part)
        if isinstance(part, SavedPage | InputFile):
            size += part.size if isinstance(part, InputFile) else len(part.body)
            size += _BATCH_BYTES * part.is_document  # it takes as long as a batch of pages
    if batch:
        yield batch


def _start_worker(job: PageConverter, page: SavedPage | None = None) -> None:
    from threading import Thread

    global _job, _page
    _job, _page = job, page
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process stops us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived a killed command would hold the lock on its dataset for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _convert_own_page() -> Result:
    assert _page
    result = _job.convert(_page)
    if isinstance(result, Converted) and isinstance(result.data, dict):
        json_bytes(result.data)  # orjson crashes when memory runs out, so let it do that here
    return result


def _work(batch: Batch) -> _Done:
    results = list(_results(batch, _job))
    return results, batch[0].stopped if isinstance(batch[0], ArchiveSlice) else 0
