"""The process that `converter` starts. It converts one document after another, within limits."""

import faulthandler
import gc
import json
import os
import sys
from typing import BinaryIO

from scrapy_htmlplain.documents.limits import (
    DocumentError,
    DocumentLimits,
    Problem,
    check_document_size,
)
from scrapy_htmlplain.documents.media_types import MARKDOWN, PDF, PLAIN_TEXT


def to_markup(body: bytes, media_type: str, encoding: str | None, limits: DocumentLimits) -> str:
    """Only the library that a document needs is imported."""
    if media_type == PDF:
        from scrapy_htmlplain.documents.pdf.reader import read_pdf

        return read_pdf(body, limits.pages)
    if media_type in (MARKDOWN, PLAIN_TEXT):
        from scrapy_htmlplain.documents.text import read_markdown, read_plain_text

        return (read_markdown if media_type == MARKDOWN else read_plain_text)(body, encoding)
    from scrapy_htmlplain.documents.office import read_office

    return read_office(body, media_type)


def serve(requests: BinaryIO, replies: BinaryIO, limits: DocumentLimits) -> None:
    while line := requests.readline():
        size, media_type, encoding = json.loads(line)
        # Its timer is a C thread, so it ends the process even while a library holds the GIL.
        faulthandler.dump_traceback_later(limits.seconds, exit=True)
        problem = None
        try:
            markup = to_markup(requests.read(size), media_type, encoding, limits)
            reply = markup.encode(errors="replace")
            check_document_size(len(reply), limits)
        except DocumentError as error:
            problem, reply = error.problem, str(error).encode()
        except ImportError as error:
            problem, reply = Problem.NOT_INSTALLED, f"a reader won't load: {error}".encode()
        except MemoryError:
            raise  # the converter reports it, and starts a new worker
        except Exception as error:  # each library has its own
            problem, reply = Problem.DAMAGED, f"the document is damaged: {error}".encode()
        faulthandler.cancel_dump_traceback_later()
        replies.write(json.dumps([len(reply), problem]).encode() + b"\n" + reply)
        replies.flush()


def main() -> None:
    limits = DocumentLimits(*json.loads(sys.argv[1]))
    if sys.platform == "linux":
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        memory = limits.memory if ceiling < 0 else min(limits.memory, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(100_000)  # a PDF is many small objects, and none is in a cycle
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as replies:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no reply
        serve(sys.stdin.buffer, replies, limits)


if __name__ == "__main__":
    main()
