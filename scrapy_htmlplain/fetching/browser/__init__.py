"""Runs the scripts of pages in Chromium, through scrapy-playwright.

The browser has no network of its own. The crawl fetches whatever a page asks for, so robots.txt,
the pace, the limits and the rules for credentials hold for all of it.
"""

import shutil
from importlib.util import find_spec
from typing import Final

from scrapy.settings import BaseSettings

from scrapy_htmlplain.fetching.browser.routes import RouteFingerprinter
from scrapy_htmlplain.fetching.credentials import ScriptCredentialsMiddleware
from scrapy_htmlplain.options import OptionError

RENDERED_FLAG: Final = "rendered"  # among the flags of a response that the browser made

_PROGRAMS: Final = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_SWITCHES: Final = (
    # WebSockets, WebRTC and preloading cannot be intercepted, so they must find no way out.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--disable-gpu",
)
_AFTER_COOKIES_AND_PROXIES: Final = 810
_AFTER_DOCUMENTS: Final = 530  # so that a page that needs no browser is parsed once


def configure_browser(settings: BaseSettings) -> None:
    """Raises OptionError or ImportError, with what to install, if no page could be rendered."""
    if not find_spec("scrapy_playwright"):
        raise ImportError('the browser needs an extra: pip install "scrapy-htmlplain[browser]"')
    if not settings["TWISTED_REACTOR"] or "asyncio" not in settings["TWISTED_REACTOR"]:
        raise OptionError("HTMLPLAIN_BROWSER needs Scrapy's asyncio reactor")
    options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    names = [options["executable_path"]] if options.get("executable_path") else _PROGRAMS
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        raise OptionError(
            f"no browser found (looked for {', '.join(map(str, names))}); install Chromium, or "
            'name it in PLAYWRIGHT_LAUNCH_OPTIONS={"executable_path": "..."}'
        )
    options = {
        "handle_sigint": False,  # the crawl decides when the browser stops
        **options,
        "executable_path": program,
        "args": list(dict.fromkeys([*_SWITCHES, *options.get("args", ())])),
    }
    settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", options, "cmdline")

    from scrapy_htmlplain.fetching.browser.middleware import (
        BrowserMiddleware,
        SandboxedChromium,
    )

    settings.set("PLAYWRIGHT_BROWSER_PROVIDER", SandboxedChromium, "command")
    settings.set("REQUEST_FINGERPRINTER_CLASS", RouteFingerprinter, "command")
    for middleware, place in (
        (BrowserMiddleware, _AFTER_DOCUMENTS),
        (ScriptCredentialsMiddleware, _AFTER_COOKIES_AND_PROXIES),
    ):
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", middleware, place)
