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

from scrapy_htmlplain.cli.convert.job import Job, Result
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.saved import SavedPage
from scrapy_htmlplain.saved.files import InputFile, Part
from scrapy_htmlplain.saved.warc import LARGEST_SLICE, ArchiveSlice

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

# A page converts faster than it is handed to a process, so they go in batches.
_BATCH_PAGES: Final = 32
_BATCH_BYTES: Final = 4 << 20
_BATCHES_PER_PROCESS: Final = 3
_LARGE_BLOCK: Final = 30 << 20

Batch = list[Part]  # a slice of an archive is alone in its batch
_Done = tuple[list[Result], int]  # with where its slice stopped
_job: Job  # in a worker


def convert_all(parts: Iterable[Part], job: Job, processes: int) -> Generator[Result, None, None]:
    # Once glibc has freed one large block, it reuses the memory of smaller ones. Until then it
    # hands that of each page back to the system, and pays to touch it anew.
    bytes(_LARGE_BLOCK)
    batches = _batches(parts)
    first = list(islice(batches, 2))
    if processes == 1 or len(first) < 2:
        yield from job.run(chain.from_iterable(chain(first, batches)))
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
                    yield from job.run([part])
                    stopped = part.stopped
                    continue
            assert future
            results, stopped = future.result()
            yield from results
    except BrokenExecutor as error:
        raise CommandError("a worker process was killed; if for memory, lower --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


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
    if batch:
        yield batch


def _start_worker(job: Job) -> None:
    from threading import Thread

    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process stops us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived a killed command would hold the lock on its dataset for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(batch: Batch) -> _Done:
    results = list(_job.run(batch))
    return results, batch[0].stopped if isinstance(batch[0], ArchiveSlice) else 0
