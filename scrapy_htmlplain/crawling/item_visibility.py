"""Tells whether any code but ours will see an item, so that an xexp can go straight to JSON.

Its lists cost more to make, write and free than the rest of a crawl.
"""

from typing import Final

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from scrapy_htmlplain.scrapy_support.scrapy_internals import check_signals, receivers
from scrapy_htmlplain.scrapy_support.settings import feed_options

_OURS: Final = "scrapy_htmlplain."
# These count items, or hand them to an exporter.
_BLIND: Final = (
    *(_OURS, "scrapy.logformatter", "scrapy.pipelines"),
    *(
        "scrapy.extensions.closespider",
        "scrapy.extensions.corestats",
        "scrapy.extensions.feedexport",
    ),
)
_ITEM_SIGNALS: Final = (signals.item_scraped, signals.item_dropped, signals.item_error)


class ItemVisibility:
    def __init__(self, crawler: Crawler) -> None:
        check_signals(crawler)
        self._crawler = crawler
        settings = crawler.settings
        pipelines = settings.getwithbase("ITEM_PIPELINES")
        exporters, feeds = settings.getwithbase("FEED_EXPORTERS"), list(feed_options(settings))
        formats = [feed["format"] for feed in feeds]
        self._are_in_settings = not (
            all(_is_from(_OURS, name) for name in pipelines if pipelines[name] is not None)
            and all(exporters[name] and _is_from(_OURS, exporters[name]) for name in formats)
            and all(
                _is_from(_BLIND, settings[name]) for name in ("ITEM_PROCESSOR", "LOG_FORMATTER")
            )
            and not any(feed.keys() & {"item_filter", "item_processor"} for feed in feeds)
        )

    def reaches_user_code(self) -> bool:
        """Asked for each item, since a spider may connect to a signal at any time."""
        return self._are_in_settings or not all(
            type(getattr(receiver, "__self__", None)).__module__.startswith(_BLIND)
            for signal in _ITEM_SIGNALS
            for receiver in receivers(self._crawler, signal)
        )


def _is_from(modules: str | tuple[str, ...], component: str) -> bool:
    return str(load_object(component).__module__).startswith(modules)
