"""The add-on: one entry in ADDONS registers every component."""

import logging
from typing import Final

from scrapy.settings import BaseSettings

from scrapy_htmlplain import fetching
from scrapy_htmlplain.crawling.feed_storage import use_drafts
from scrapy_htmlplain.crawling.filtering import FilterPipeline
from scrapy_htmlplain.crawling.indexing import IndexPipeline, LedgerExtension
from scrapy_htmlplain.crawling.middleware import CutTagMiddleware, HtmlPlainMiddleware
from scrapy_htmlplain.crawling.pipeline import HtmlPlainPipeline
from scrapy_htmlplain.datasets import EXPORTERS, require_pyarrow
from scrapy_htmlplain.fetching.pacing import PacingMiddleware
from scrapy_htmlplain.scrapy_support.scrapy_internals import check_scrapy
from scrapy_htmlplain.scrapy_support.settings import feed_options, read_options

logger = logging.getLogger(__name__)

_COMPONENTS: Final = (
    # Between decompression (590) and the first middleware that reads the text (580).
    ("DOWNLOADER_MIDDLEWARES", CutTagMiddleware, 585),
    # After decompression (590), redirects (580) and retries (550) have had the response.
    ("DOWNLOADER_MIDDLEWARES", HtmlPlainMiddleware, 540),
    # Before the 300 of Scrapy's project template, so that a project's pipelines see the fields.
    ("ITEM_PIPELINES", HtmlPlainPipeline, 100),
    ("ITEM_PIPELINES", FilterPipeline, 110),
    ("ITEM_PIPELINES", IndexPipeline, 950),
    # Before the feed exporter (0), so that it hears first that the spider has opened.
    ("EXTENSIONS", LedgerExtension, -10),
)


class Addon:
    """`ADDONS = {"scrapy_htmlplain.Addon": 500}`. What a project has chosen itself stays."""

    def update_settings(self, settings: BaseSettings) -> None:
        # FEED_EXPORTERS, where a project names its own exporters, overrides the base.
        exporters = settings["FEED_EXPORTERS_BASE"]
        exporters.set("parquet", EXPORTERS["parquet"], "addon")  # even when switched off
        if _needs_our_parquet(settings):
            require_pyarrow()
        options = read_options(settings)
        check_scrapy()
        exporters.update(EXPORTERS, "addon")
        use_drafts(settings)
        for name, component, priority in _COMPONENTS:
            settings.setdefault_in_component_priority_dict(name, component, priority)
        fetching.configure(settings, polite=bool(options.polite))
        if not options.polite and (options.index or options.state):
            fetching.watch_bodies(settings)
        is_paced = PacingMiddleware in settings["DOWNLOADER_MIDDLEWARES"]
        if not is_paced and settings["HTMLPLAIN_MAX_WAIT"] is not None:
            logger.warning("HTMLPLAIN_MAX_WAIT has no effect without HTMLPLAIN_POLITE")


def _needs_our_parquet(settings: BaseSettings) -> bool:
    is_ours: bool = settings.getwithbase("FEED_EXPORTERS")["parquet"] == EXPORTERS["parquet"]
    return is_ours and any(feed["format"] == "parquet" for feed in feed_options(settings))
