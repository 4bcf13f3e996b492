"""Converts documents in worker processes, so that one that hangs or crashes costs only itself.

A request is a line of JSON and the file's bytes. A reply is a line of JSON and the markup. Neither
is a pickle, since a worker reads untrusted files.
"""

import atexit
import json
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from queue import LifoQueue
from subprocess import DEVNULL, PIPE, Popen
from time import monotonic
from typing import Final

from scrapy_htmlplain import Document, parse
from scrapy_htmlplain.documents.limits import (
    DocumentError,
    DocumentLimits,
    Problem,
    check_document_size,
)
from scrapy_htmlplain.documents.media_types import PLAIN_TEXT
from scrapy_htmlplain.parser.limits import MAX_NODES

_LIBRARIES: Final = ("liteparse", "pypdfium2", "anydoc", "cmarkgfm")
_DEFAULT_LIMITS: Final = DocumentLimits()


def check_installed() -> None:
    """Raises DocumentError, a ValueError, if the `documents` extra is missing."""
    if not all(map(find_spec, _LIBRARIES)):
        message = 'reading documents needs: pip install "scrapy-htmlplain[documents]"'
        raise DocumentError(Problem.NOT_INSTALLED, message)


class DocumentConverter:
    """Any thread may use it. Workers start when they are first needed, and are used again."""

    def __init__(
        self,
        processes: int = 1,
        limits: DocumentLimits = _DEFAULT_LIMITS,
        max_nodes: int = MAX_NODES,
    ) -> None:
        self.limits = limits
        self._max_nodes = max_nodes
        self._workers = [_Worker(limits) for _ in range(processes)]
        # The last one back is taken first, so that a second starts only when both are needed.
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(processes, "htmlplain-documents")

    def parse(
        self, body: bytes, media_type: str, url: str | None = None, encoding: str | None = None
    ) -> Document:
        """Waits for the result. Raises DocumentError, or PageTooLarge for too many nodes.

        `media_type` is what `document_type` gave. `encoding` matters only for text and Markdown.
        """
        check_document_size(len(body), self.limits)
        if media_type != PLAIN_TEXT:
            check_installed()
        worker = self._idle.get()
        try:
            markup = worker.convert(body, media_type, encoding)
        finally:
            self._idle.put(worker)
        document = parse(markup, url, "utf-8", is_region=True, max_nodes=self._max_nodes)
        document.content_type = media_type
        return document

    def submit(
        self, body: bytes, media_type: str, url: str | None = None, encoding: str | None = None
    ) -> Future[Document]:
        """`parse`, without waiting."""
        return self._threads.submit(self.parse, body, media_type, url, encoding)

    def close(self) -> None:
        """Ends the workers at once. A document that is under way fails."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()


def shared_converter() -> DocumentConverter:
    """One for each process, which ends with it. A forked process must not use its parent's."""
    return _converter_of(os.getpid())


@cache
def _converter_of(process_id: int) -> DocumentConverter:
    converter = DocumentConverter()
    atexit.register(lambda: converter.close() if os.getpid() == process_id else None)
    return converter


class _Worker:
    """A worker enforces the limits on itself, and ends when its input is closed."""

    def __init__(self, limits: DocumentLimits) -> None:
        self._limits = limits
        self._process: Popen[bytes] | None = None

    def convert(self, body: bytes, media_type: str, encoding: str | None) -> bytes:
        process = self._running()
        assert process.stdin and process.stdout
        started = monotonic()
        try:
            process.stdin.write(json.dumps([len(body), media_type, encoding]).encode() + b"\n")
            process.stdin.write(body)
            process.stdin.flush()
            size, problem = json.loads(process.stdout.readline())
            if len(reply := process.stdout.read(size)) < size:
                raise EOFError
        except BaseException as error:
            self.stop()  # also on Ctrl-C, or the next document would get this one's reply
            if isinstance(error, OSError | ValueError | EOFError):
                raise self._cause_of_end(monotonic() - started) from None
            raise
        if problem:
            raise DocumentError(Problem(problem), reply.decode())
        return reply

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # leaving it closes the pipes, and waits
                pass

    def _running(self) -> Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            worker = f"{__package__}.worker"
            self._process = Popen(
                [sys.executable, "-P", "-m", worker, json.dumps(self._limits)],
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                env=_worker_environment(),
                start_new_session=True,  # Ctrl-C is for the parent, which may want to finish first
            )
        return self._process

    def _cause_of_end(self, seconds: float) -> DocumentError:
        limits = self._limits
        if seconds >= limits.seconds:
            message = f"converting the document took more than {limits.seconds:g} seconds"
            return DocumentError(Problem.TOO_SLOW, message)
        return DocumentError(
            Problem.DAMAGED,
            f"the converter crashed: the document is damaged, or needs more than "
            f"{limits.memory >> 20:,} MiB of memory",
        )


def _worker_environment() -> dict[str, str]:
    """A library's own variables could turn on its models, so they are left out."""
    inherited = {name: value for name, value in os.environ.items() if "LITEPARSE" not in name}
    # Each thread's stack would count against the memory limit.
    threads = {"RAYON_NUM_THREADS": "1", "TOKIO_WORKER_THREADS": "1"}
    return {**inherited, **threads, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
