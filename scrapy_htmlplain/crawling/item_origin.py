"""Tells a pipeline which response its item came from, which Scrapy does not pass on.

The scraper's `start_itemproc_async(item, response=...)` is the one call that has both and that
spans the whole pipeline chain. Wrapping it puts the response in a context variable, so the answer
is right under any concurrency and whatever earlier pipelines do to the item. It also needs no
second component, so a pipeline works when it is listed by hand.
"""

import weakref
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Final

from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_htmlplain import Document


@dataclass(slots=True)
class Passage:
    """One item's way through the pipelines."""

    # Weak: a task or connection that a pipeline starts inherits the context, and Scrapy stops
    # downloading while too many responses are alive.
    response: weakref.ref[Response] | None = None
    # The item's own HTML and its document, kept for the pipelines that follow.
    source: object = None
    document: Document | None = None


_passage: Final[ContextVar[Passage]] = ContextVar("htmlplain_passage")


def relay_responses(crawler: Crawler) -> None:
    """Make `current_response` work in this crawl. Call it from a pipeline's `open_spider`."""
    scraper = crawler.engine.scraper
    process = scraper.start_itemproc_async
    if getattr(process, "__module__", None) == __name__:
        return

    async def start_itemproc_async(item: Any, *, response: Any) -> None:
        passage = Passage(weakref.ref(response) if isinstance(response, Response) else None)
        token = _passage.set(passage)
        await process(item, response=response)
        _passage.reset(token)
        passage.source = passage.document = None

    scraper.start_itemproc_async = start_itemproc_async  # type: ignore[method-assign]


def current_passage() -> Passage:
    return _passage.get(None) or Passage()


def current_response() -> Response | None:
    """The response behind the item in the pipeline; None for a start item or a failed download."""
    reference = current_passage().response
    return reference() if reference else None
