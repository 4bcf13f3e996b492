"""The add-on: one entry in ADDONS registers every component."""

from typing import Final

from scrapy.settings import BaseSettings

from scrapy_htmlplain.crawling.filtering import FilterPipeline
from scrapy_htmlplain.crawling.indexing import IndexPipeline
from scrapy_htmlplain.crawling.middleware import CutTagMiddleware, HtmlPlainMiddleware
from scrapy_htmlplain.crawling.pipeline import HtmlPlainPipeline
from scrapy_htmlplain.datasets import EXPORTERS, require_pyarrow
from scrapy_htmlplain.fetching.true_pages import require_true_pages
from scrapy_htmlplain.scrapy_support.scrapy_internals import check_scrapy
from scrapy_htmlplain.scrapy_support.settings import feed_options, read_options

_COMPONENTS: Final = (
    # Between decompression (590) and the first middleware that reads the text (580).
    ("DOWNLOADER_MIDDLEWARES", CutTagMiddleware, 585),
    # After decompression (590), redirects (580) and retries (550) have had the response.
    ("DOWNLOADER_MIDDLEWARES", HtmlPlainMiddleware, 540),
    # Before the 300 of Scrapy's project template, so that a project's pipelines see the fields.
    ("ITEM_PIPELINES", HtmlPlainPipeline, 100),
    ("ITEM_PIPELINES", FilterPipeline, 110),
    ("ITEM_PIPELINES", IndexPipeline, 950),
)


class Addon:
    """`ADDONS = {"scrapy_htmlplain.Addon": 500}`. What a project has chosen itself stays."""

    def update_settings(self, settings: BaseSettings) -> None:
        # FEED_EXPORTERS, where a project names its own exporters, overrides the base.
        exporters = settings["FEED_EXPORTERS_BASE"]
        exporters.set("parquet", EXPORTERS["parquet"], "addon")  # even when switched off
        if _needs_our_parquet(settings):
            require_pyarrow()
        read_options(settings)
        check_scrapy()
        exporters.update(EXPORTERS, "addon")
        for name, component, priority in _COMPONENTS:
            settings.setdefault_in_component_priority_dict(name, component, priority)
        if settings["HTMLPLAIN_INDEX"]:
            require_true_pages(settings)


def _needs_our_parquet(settings: BaseSettings) -> bool:
    is_ours: bool = settings.getwithbase("FEED_EXPORTERS")["parquet"] == EXPORTERS["parquet"]
    return is_ours and any(feed["format"] == "parquet" for feed in feed_options(settings))
