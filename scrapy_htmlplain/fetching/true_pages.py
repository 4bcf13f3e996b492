"""Registers the middlewares without which a crawl would take the wrong thing for a page."""

from typing import Final

from scrapy.settings import BaseSettings

from scrapy_htmlplain.fetching.meta_refresh import MetaRefreshMiddleware
from scrapy_htmlplain.fetching.whole_bodies import WholeBodyMiddleware

_BEFORE_DECOMPRESSION: Final = 595


def require_true_pages(settings: BaseSettings) -> None:
    """A cut-off body is a failed fetch, and an article with a timed refresh is no redirect."""
    name = "DOWNLOADER_MIDDLEWARES"
    settings.setdefault_in_component_priority_dict(name, WholeBodyMiddleware, _BEFORE_DECOMPRESSION)
    builtin = "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware"
    replace_builtin(settings, name, builtin, MetaRefreshMiddleware)


def replace_builtin(settings: BaseSettings, name: str, path: str, ours: type | None) -> None:
    """Put ours in the place of one of Scrapy's components: nowhere, if a project disabled that."""
    chosen = settings.getdict(name)
    place = chosen.get(path, settings[f"{name}_BASE"].get(path))
    settings.set(name, {**chosen, path: None}, settings.getpriority(name) or 0)
    if ours:
        settings.setdefault_in_component_priority_dict(name, ours, place)
