"""Tells each pipeline that has `process_change` of the added, changed and removed rows."""

import logging
from typing import Any

from scrapy.crawler import Crawler
from scrapy.utils.defer import ensure_awaitable

from scrapy_htmlplain.ledger.history import History
from scrapy_htmlplain.ledger.records import item_of
from scrapy_htmlplain.scrapy_support.scrapy_internals import pipelines

logger = logging.getLogger(__name__)


class ChangePipelines:
    def __init__(self, crawler: Crawler) -> None:
        self._pipelines: dict[str, Any] = {
            f"{type(pipeline).__module__}.{type(pipeline).__qualname__}": pipeline
            for pipeline in pipelines(crawler)
            if hasattr(pipeline, "process_change")
        }
        self.names = list(self._pipelines)

    def warn_of_no_state(self) -> None:
        for name in self.names:
            logger.warning("%s is told of no change without HTMLPLAIN_STATE", name)

    async def tell(self, history: History) -> list[str]:
        """Gives a message for each pipeline that raised. One bad row holds up no other."""
        problems = []
        for name, pipeline in self._pipelines.items():
            failures = 0
            for change in history.owed_to(name):
                try:
                    await ensure_awaitable(
                        pipeline.process_change(change.kind, item_of(change.record))
                    )
                except Exception:
                    failures += 1
                    level = logging.ERROR if failures == 1 else logging.DEBUG
                    logger.log(level, "%s could not process a change", name, exc_info=True)
                    history.note_told(name, change, has_failed=True)
                else:
                    history.note_told(name, change, has_failed=False)
            if failures:
                problems.append(f"{name} failed on {failures:,} change(s), and gets them next time")
        return problems
