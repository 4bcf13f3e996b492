"""Converts pages on several cores, in their order, with a bounded number under way."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from scrapy_htmlplain import parse
from scrapy_htmlplain.cli.convert.pages import Converted, Failure, Record, Source
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions

# A page converts faster than it is handed to a process, so they go in batches.
_BATCH_PAGES = 32
_BATCH_BYTES = 4 << 20


@dataclass(frozen=True)
class Job:
    outputs: tuple[str, ...]
    options: OutputOptions
    encoding: str | None
    # Runs in the worker, since bytes cross between processes much faster than a tree does.
    encode: Callable[[Record], bytes]

    def convert(self, batch: list[Source | Failure]) -> list[Converted | Failure]:
        return [self._convert(page) if isinstance(page, Source) else page for page in batch]

    def _convert(self, page: Source) -> Converted | Failure:
        try:
            document = parse(page.read(), url=page.url, encoding=self.encoding or page.encoding)
            # A file's name may hold bytes that are not UTF-8.
            record: Record = {"source": page.name.encode(errors="replace").decode()}
            if page.url:
                record["url"] = page.url
            record.update({name: OUTPUTS[name](document, self.options) for name in self.outputs})
            return Converted(page.name, page.place, self.encode(record))
        except Exception as error:
            return Failure.of(page.name, error)


def convert_all(
    pages: Iterable[Source | Failure], job: Job, processes: int
) -> Iterator[Converted | Failure]:
    batches = _batches(pages)
    first = list(islice(batches, 2))
    if processes == 1 or len(first) < 2:
        for batch in chain(first, batches):
            yield from job.convert(batch)
        return

    # Imported late, so that a single page starts faster.
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    under_way: deque[Future[list[Converted | Failure]]] = deque()
    leave_ctrl_c_to_us = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(processes, initializer=signal.signal, initargs=leave_ctrl_c_to_us)
    try:
        for batch in chain(first, batches):
            under_way.append(pool.submit(job.convert, batch))
            if len(under_way) > 2 * processes:
                yield from under_way.popleft().result()
        while under_way:
            yield from under_way.popleft().result()
    except BrokenExecutor as error:
        raise CommandError("a worker process was killed; if for memory, lower --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(pages: Iterable[Source | Failure]) -> Iterator[list[Source | Failure]]:
    batch, size = [], 0
    for page in pages:
        batch.append(page)
        size += page.size if isinstance(page, Source) else 0
        if len(batch) == _BATCH_PAGES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
