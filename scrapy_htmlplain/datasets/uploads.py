"""Remote datasets: written to a temporary file, and then handed to Scrapy's storage for the URI.

A storage needs a running reactor, which a process can start only once, and a Crawler, which takes
over the log. So the first check and the upload each run in a process of their own.
"""

import inspect
import pickle
import pkgutil
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any, Final
from urllib.parse import urlsplit

from scrapy import Spider
from scrapy.crawler import Crawler, CrawlerProcess
from scrapy.settings import BaseSettings
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import build_from_crawler
from twisted.internet.defer import Deferred

from scrapy_htmlplain.datasets.drafts import FileDraft
from scrapy_htmlplain.datasets.storage_checks import check_storage
from scrapy_htmlplain.datasets.targets import CannotAppend, Target

_STORAGE_SETTINGS: Final = ("FEED_STORAGE", "FEED_TEMPDIR", "AWS_", "GCS_", "UPLOAD_")
_QUIET: Final = {
    "LOG_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
# Scrapy 2.14 reads the first, and later versions the second.
_OVERWRITE: Final = {"overwrite": True, "mode": "overwrite"}


class RemoteDraft(FileDraft):
    def __init__(self, target: Target, settings: Mapping[str, Any]) -> None:
        if target.append:
            raise CannotAppend("it is remote; replace it with -O, or name a new file")
        self._settings = {
            name: dict(value) if isinstance(value, BaseSettings) else value
            for name, value in settings.items()
            if name.startswith(_STORAGE_SETTINGS)
        }
        _run_storage(None, target, self._settings)
        self._folder = tempfile.mkdtemp(prefix="htmlplain-", dir=settings.get("FEED_TEMPDIR"))
        super().__init__(target, Path(self._folder, target.name.rpartition("/")[2] or "dataset"))

    def publish(self) -> None:
        self._release_on_windows()
        _run_storage(self.path, self.target, self._settings)
        self.abandon(keep=False)

    def abandon(self, keep: bool) -> Path | None:
        partial = super().abandon(keep)
        if not partial:
            shutil.rmtree(self._folder, ignore_errors=True)
        return partial


def _run_storage(draft: Path | None, target: Target, settings: dict[str, Any]) -> None:
    """Upload the draft, or without one only check the target. Raises OSError."""
    # The search path comes first, since the settings may name a project's own storage class.
    job = pickle.dumps(sys.path) + pickle.dumps((draft, target.location, settings))
    result = subprocess.run([sys.executable, "-P", "-m", __name__], input=job, capture_output=True)
    if result.returncode:
        lines = result.stderr.decode(errors="replace").strip().splitlines()
        raise OSError(_without_secrets(lines[-1] if lines else "the upload stopped", target))


def _without_secrets(message: str, target: Target) -> str:
    # The second is how a URL parser quotes the start of a password that holds a slash.
    message = message.replace(target.location, target.name)
    return "the address is malformed" if message.startswith("Port could not") else message


def _storage(crawler: Crawler, uri: str) -> Any:
    scheme = urlsplit(uri).scheme
    storage = crawler.settings.getwithbase("FEED_STORAGES").get(scheme)
    if not storage:
        raise ValueError(f"Scrapy has no storage for {scheme}://")
    kind = pkgutil.resolve_name(storage) if isinstance(storage, str) else storage
    return build_from_crawler(kind, crawler, uri, feed_options=_OVERWRITE)


async def _settled(result: Any) -> Any:
    if isinstance(result, Deferred):
        return await maybe_deferred_to_future(result)
    return await result if inspect.isawaitable(result) else result


def _upload(draft: Path | None, uri: str, settings: dict[str, Any]) -> str | None:
    """Returns what went wrong."""
    problem: str | None = "the upload did not start"

    class Upload(Spider):
        name = "htmlplain"

        async def start(self) -> AsyncIterator[Any]:
            nonlocal problem
            try:
                storage = _storage(self.crawler, uri)
                if draft is None:
                    check_storage(storage)
                else:
                    file = await _settled(storage.open(self))
                    with draft.open("rb") as rows:
                        shutil.copyfileobj(rows, file)
                    await _settled(storage.store(file))
                problem = None
            except Exception as error:
                problem = str(error) or type(error).__name__
            return
            yield

    process = CrawlerProcess(settings | _QUIET)
    process.crawl(Upload)
    process.start()
    return problem


if __name__ == "__main__":
    sys.path[:] = pickle.load(sys.stdin.buffer)
    sys.exit(_upload(*pickle.load(sys.stdin.buffer)))
