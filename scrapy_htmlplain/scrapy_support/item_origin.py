"""Tells a pipeline which response its item came from, which Scrapy does not pass on.

A context variable is set around each item's whole run through the pipelines, so the answer is right
under any concurrency and whatever earlier pipelines do to the item. That needs no second
component, so a pipeline works when it is listed by hand.
"""

import weakref
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_htmlplain import Document
from scrapy_htmlplain.scrapy_support.scrapy_internals import (
    check_scrapy,
    wrap_callbacks,
    wrap_pipelines,
)


@dataclass(slots=True)
class ItemOrigin:
    # Weak: a task or connection that a pipeline starts inherits the context, and Scrapy stops
    # downloading while too many responses are alive.
    response: weakref.ref[Response] | None = None
    # `scrapy parse` runs the pipelines from within the callback, and ignores what they return.
    is_in_callback: bool = False
    # The item's own HTML and its document, kept for the pipelines that follow.
    source: object = None
    document: Document | None = None


_origin: Final[ContextVar[ItemOrigin]] = ContextVar("htmlplain_item_origin")
_tracked: Final[weakref.WeakSet[Crawler]] = weakref.WeakSet()


def track_origins(crawler: Crawler) -> None:
    """Make `current_response` work in this crawl. Call it from a pipeline's `open_spider`."""
    if crawler not in _tracked:
        check_scrapy()
        _tracked.add(crawler)
        wrap_pipelines(crawler, partial(_with_origin, False))
        wrap_callbacks(crawler, partial(_with_origin, True))


def current_origin() -> ItemOrigin:
    return _origin.get(None) or ItemOrigin()


def current_response() -> Response | None:
    """The response behind the item in the pipeline; None for a start item or a failed download."""
    reference = current_origin().response
    return reference() if reference else None


async def _with_origin(
    is_in_callback: bool, run: Callable[[], Awaitable[Any]], response: object
) -> Any:
    reference = weakref.ref(response) if isinstance(response, Response) else None
    origin = ItemOrigin(reference, is_in_callback)
    token = _origin.set(origin)
    result = await run()
    _origin.reset(token)
    origin.source = origin.document = None
    return result
