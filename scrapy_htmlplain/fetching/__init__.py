"""How the site spider fetches: downloader middlewares that work with any scheduler."""

from typing import Final

from scrapy.settings import BaseSettings

from scrapy_htmlplain.fetching.browser import configure_browser
from scrapy_htmlplain.fetching.credentials import CredentialsMiddleware
from scrapy_htmlplain.fetching.limits import LimitsMiddleware
from scrapy_htmlplain.fetching.pacing import PacingMiddleware
from scrapy_htmlplain.fetching.robots_txt import RobotsTxtMiddleware
from scrapy_htmlplain.fetching.true_pages import replace_builtin, require_true_pages
from scrapy_htmlplain.fetching.whole_bodies import WholeBodyMiddleware
from scrapy_htmlplain.options import SETTINGS

_SETTINGS: Final = {
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0.25,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 4,
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_DELAY_JITTER": 0,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
}
_MIDDLEWARES: Final = {
    CredentialsMiddleware: 800,  # after cookies (700) and proxies (750)
    WholeBodyMiddleware: None,  # LimitsMiddleware does its work
    LimitsMiddleware: 950,  # so that the cache (900) gets only whole bodies
    PacingMiddleware: 1000,
}


def configure(settings: BaseSettings) -> None:
    """Register the middlewares and their defaults, which a project's own settings override."""
    settings.setdict(_SETTINGS, "command")
    settings.set("RANDOMIZE_DOWNLOAD_DELAY", False, "default")  # Scrapy 2.14's jitter
    for name in ("HTMLPLAIN_MAX_SIZE", "HTMLPLAIN_MAX_WAIT"):
        if settings[name] is None:
            settings.set(name, SETTINGS[name].default, settings.getpriority(name) or "default")
    name = "DOWNLOADER_MIDDLEWARES"
    for middleware, place in _MIDDLEWARES.items():
        settings.setdefault_in_component_priority_dict(name, middleware, place)
    require_true_pages(settings)
    robots = "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware"
    replace_builtin(settings, name, robots, RobotsTxtMiddleware)
    replace_builtin(settings, "EXTENSIONS", "scrapy.extensions.throttle.AutoThrottle", None)
    if settings["HTMLPLAIN_BROWSER"]:
        configure_browser(settings)
