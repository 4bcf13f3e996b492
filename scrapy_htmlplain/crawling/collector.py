"""Spaces out garbage collections while items carry trees.

An xexp is thousands of lists, so each one would start a collection that walks it and frees nothing.
Reference counting frees the tree moments later, once the item is exported.
"""

import gc
from typing import Final

from scrapy.utils.asyncio import CallLaterResult, call_later

_PAUSE_SECONDS: Final = 0.1


class CollectorPause:
    def __init__(self) -> None:
        self._timer: CallLaterResult | None = None

    def begin(self) -> None:
        if gc.isenabled():
            gc.disable()
            self._timer = call_later(_PAUSE_SECONDS, self._resume)

    def end(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._resume()

    def _resume(self) -> None:
        self._timer = None
        gc.enable()
