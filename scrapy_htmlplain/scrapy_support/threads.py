"""Waiting for another thread from a coroutine, under any reactor."""

import asyncio
from concurrent.futures import Future
from typing import Any

from scrapy.utils.asyncio import is_asyncio_available
from twisted.internet.defer import Deferred


async def finished(future: Future[Any]) -> None:
    """Holds no thread of Scrapy's pool, and leaves the future's exception in it."""
    if is_asyncio_available():
        await asyncio.gather(asyncio.shield(asyncio.wrap_future(future)), return_exceptions=True)
    else:
        from twisted.internet import reactor  # Importing it earlier would install one.

        done: Deferred[object] = Deferred()
        future.add_done_callback(lambda _: reactor.callFromThread(done.callback, None))
        await done
