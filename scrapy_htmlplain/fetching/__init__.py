"""How a crawl fetches: downloader middlewares that work with any spider and any scheduler."""

from typing import Final

from scrapy.settings import BaseSettings

from scrapy_htmlplain.documents.converter import check_installed
from scrapy_htmlplain.fetching.browser import configure_browser
from scrapy_htmlplain.fetching.conversion import ConversionMiddleware
from scrapy_htmlplain.fetching.credentials import CredentialsMiddleware
from scrapy_htmlplain.fetching.limits import LimitsMiddleware
from scrapy_htmlplain.fetching.meta_refresh import MetaRefreshMiddleware
from scrapy_htmlplain.fetching.pacing import PacingMiddleware
from scrapy_htmlplain.fetching.public_suffixes import use_bundled_suffix_list
from scrapy_htmlplain.fetching.robots_txt import RobotsTxtMiddleware
from scrapy_htmlplain.fetching.shared_queue import SharedQueueMiddleware
from scrapy_htmlplain.fetching.whole_bodies import CutOffMarker
from scrapy_htmlplain.options import SETTINGS, OptionError, switch

_MIDDLEWARES: Final = "DOWNLOADER_MIDDLEWARES"
_BEFORE_DECOMPRESSION: Final = 595
_AFTER_RETRIES: Final = 545  # and before the add-on (540) decides which responses are pages
_POLITE_SETTINGS: Final = {
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0.25,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 4,
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_DELAY_JITTER": 0,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
}
_POLITE_MIDDLEWARES: Final = {
    CredentialsMiddleware: 800,  # after cookies (700) and proxies (750)
    LimitsMiddleware: 950,  # so that the cache (900) gets only whole bodies
    SharedQueueMiddleware: 940,
    PacingMiddleware: 1000,
}
_REPLACED_MIDDLEWARES: Final = {
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": MetaRefreshMiddleware,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": RobotsTxtMiddleware,
}


def configure(settings: BaseSettings, polite: bool = True) -> None:
    """Register what the settings ask for. A project's own settings win, and a repeat is harmless.

    `polite` adds robots.txt, the pace, the limits and the rules for credentials and whole bodies.
    """
    if polite:
        _make_polite(settings)
    if settings["HTMLPLAIN_BROWSER"]:
        use_bundled_suffix_list()
        configure_browser(settings)
    if switch(settings["HTMLPLAIN_DOCUMENTS"]):
        _read_documents(settings)


def watch_bodies(settings: BaseSettings) -> None:
    """Let `whole_bodies.is_cut_off` tell a cut-off body in a crawl that is not polite."""
    settings.setdefault_in_component_priority_dict(
        _MIDDLEWARES, CutOffMarker, _BEFORE_DECOMPRESSION
    )


def _make_polite(settings: BaseSettings) -> None:
    use_bundled_suffix_list()
    settings.setdict(_POLITE_SETTINGS, "command")
    settings.set("RANDOMIZE_DOWNLOAD_DELAY", False, "default")  # Scrapy 2.14's jitter
    for name in ("HTMLPLAIN_MAX_SIZE", "HTMLPLAIN_MAX_WAIT"):
        if settings[name] is None:
            settings.set(name, SETTINGS[name].default, settings.getpriority(name) or "default")
    for middleware, place in _POLITE_MIDDLEWARES.items():
        settings.setdefault_in_component_priority_dict(_MIDDLEWARES, middleware, place)
    for builtin, ours in _REPLACED_MIDDLEWARES.items():
        _replace_builtin(settings, _MIDDLEWARES, builtin, ours)
    _replace_builtin(settings, "EXTENSIONS", "scrapy.extensions.throttle.AutoThrottle", None)


def _read_documents(settings: BaseSettings) -> None:
    try:
        check_installed()
    except ValueError as error:
        raise OptionError(str(error)) from None
    settings.setdefault_in_component_priority_dict(
        _MIDDLEWARES, ConversionMiddleware, _AFTER_RETRIES
    )


def _replace_builtin(settings: BaseSettings, name: str, path: str, ours: type | None) -> None:
    """Put ours in the place of one of Scrapy's components: nowhere, if a project disabled that."""
    chosen = settings.getdict(name)
    place = chosen.get(path, settings[f"{name}_BASE"].get(path))
    settings.set(name, {**chosen, path: None}, settings.getpriority(name) or 0)
    if ours:
        settings.setdefault_in_component_priority_dict(name, ours, place)
