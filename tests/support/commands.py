"""Runs `htmlplain` and `scrapy` in processes of their own, forked so that they start at once."""

import atexit
import multiprocessing
import os
import resource
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *("pytest", "scrapy.cmdline", "scrapy.commands.runspider", "scrapy.spiders"),
        *("scrapy.core.downloader.handlers.http11", "scrapy.extensions.telnet"),
        *("scrapy_htmlplain.cli.crawl.process", "scrapy_htmlplain.cli.convert.judging"),
        *("scrapy_htmlplain.search.sqlite.engine", "scrapy_htmlplain.search.opensearch.engine"),
        *("scrapy_htmlplain.extract.metadata.reader", "scrapy_htmlplain.extract.chunks.chunking"),
        *("aiohttp.web", "pyarrow.parquet"),
    ]
)


class Command:
    """`file_size` caps each file that it writes, which stands in for a full disk."""

    def __init__(self, arguments, cwd, file_size=None, environment=()):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        job = (list(map(str, arguments)), cwd, self._log.name, file_size, environment)
        self.process = _CONTEXT.Process(target=_run, args=job)
        self.process.start()

    def wait(self):
        """The exit status. `messages` then has what it printed."""
        self.process.join(120)
        self.process.kill()
        with self._log:
            self.messages = Path(self._log.name).read_text()
        return self.process.exitcode


def _run(arguments, cwd, log, file_size, environment):
    os.environ.update(environment)
    os.chdir(cwd)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), sys.stderr.fileno())
    if file_size:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))
    try:
        if arguments[0] == "scrapy":
            from scrapy.cmdline import execute

            execute(arguments)
        from scrapy_htmlplain.cli import main

        sys.exit(main(arguments[1:]))
    finally:
        atexit._run_exitfuncs()  # a forked process would skip them
