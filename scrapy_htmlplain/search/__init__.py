"""Search indexes: the engine interface, two engines, and a writer that loses no page."""

from scrapy_htmlplain.search.config import IndexConfig, open_index
from scrapy_htmlplain.search.engine import (
    Chunk,
    Engine,
    Hit,
    IndexingError,
    Outcome,
    Page,
    Results,
    Unavailable,
)

__all__ = [
    "Chunk",
    "Engine",
    "Hit",
    "IndexConfig",
    "IndexingError",
    "Outcome",
    "Page",
    "Results",
    "Unavailable",
    "open_index",
]
