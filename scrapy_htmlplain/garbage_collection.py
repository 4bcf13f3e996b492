"""The package's one switch for Python's cycle collector. Any number of threads may hold it.

An xexp is thousands of lists, so making one starts collections that walk it and free nothing.
"""

import gc
from threading import Lock
from typing import Final


class _Pause:
    def __init__(self) -> None:
        self._lock = Lock()
        self._holders = 0
        self._was_enabled = False

    def begin(self) -> None:
        with self._lock:
            if not self._holders:
                self._was_enabled = gc.isenabled()
                gc.disable()
            self._holders += 1

    def end(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders and self._was_enabled:
                gc.enable()


COLLECTION_PAUSE: Final = _Pause()
