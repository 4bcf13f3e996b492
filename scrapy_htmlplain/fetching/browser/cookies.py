"""Lends a tab the crawl's cookies for its site, and takes back those that changed in the tab."""

from email.utils import formatdate
from http.cookiejar import Cookie
from typing import Any, Final
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

_SAME_SITE_VALUES: Final = ("Strict", "Lax", "None")
_LONG_AGO: Final = 1

Identity = tuple[str, str, str]  # a cookie's domain, path and name


class TabCookies:
    def __init__(self, crawler: Crawler, page: Request) -> None:
        middleware = crawler.get_downloader_middleware(CookiesMiddleware)
        self._middleware = None if page.meta.get("dont_merge_cookies") else middleware
        self._page = page
        self._lent: dict[Identity, Any] = {}

    async def lend(self, context: BrowserContext) -> None:
        cookies = self._of_the_site()
        # What the user gave as a header is in no jar, but the page's scripts may want to read it.
        names = {cookie["name"] for cookie in cookies}
        header = b";".join(self._page.headers.getlist(b"Cookie")).decode("latin-1")
        host = urlsplit(self._page.url).hostname
        for name, _, value in (pair.strip().partition("=") for pair in header.split(";")):
            if name and name not in names:
                cookies.append({"name": name, "value": value, "domain": host, "path": "/"})
        if cookies and not await _add(context, cookies):
            for cookie in cookies:  # one that Chromium refuses must not cost the others
                await _add(context, [cookie])
        self._lent = await _held_by(context) if cookies else {}

    async def take_back(self, context: BrowserContext) -> None:
        if self._middleware is None:
            return
        now = await _held_by(context)
        deleted = [
            {**old, "expires": _LONG_AGO} for key, old in self._lent.items() if key not in now
        ]
        changed = [cookie for key, cookie in now.items() if self._lent.get(key) != cookie]
        for cookie in deleted + changed:
            url = f"https://{cookie['domain'].lstrip('.')}/"
            request = Request(url, meta={"cookiejar": self._page.meta.get("cookiejar")})
            response = Response(url, headers={"Set-Cookie": _set_cookie_line(cookie)})
            self._middleware.process_response(request, response)

    def _of_the_site(self) -> list[dict[str, Any]]:
        """A crawl of many sites has thousands. The browser decides which of these it sends."""
        if self._middleware is None:
            return []
        host = urlsplit(self._page.url).hostname or ""
        ending = ".".join(host.split(".")[-2:])
        jar = self._middleware.jars[self._page.meta.get("cookiejar")]
        cookies = (_for_the_browser(cookie, host) for cookie in jar)
        return [cookie for cookie in cookies if cookie["domain"].endswith(ending)]


async def _add(context: BrowserContext, cookies: list[Any]) -> bool:
    try:
        await context.add_cookies(cookies)
    except Error:
        return False
    return True


async def _held_by(context: BrowserContext) -> dict[Identity, Any]:
    return {(c["domain"], c["path"], c["name"]): c for c in await context.cookies()}


def _for_the_browser(cookie: Cookie, host: str) -> dict[str, Any]:
    spellings = ("SameSite", "samesite", "Samesite")  # Python keeps the server's letter case
    same_site = "".join(cookie.get_nonstandard_attr(name) or "" for name in spellings).title()
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        # Python adds ".local" to a name without a dot.
        "domain": host if cookie.domain == f"{host}.local" else cookie.domain,
        "path": cookie.path,
        "expires": cookie.expires or -1,
        "secure": cookie.secure,
        "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly"))),
        **({"sameSite": same_site} if same_site in _SAME_SITE_VALUES else {}),
    }


def _set_cookie_line(cookie: Any) -> str:
    parts = [
        f"{cookie['name']}={cookie['value']}",
        f"Path={cookie['path']}",
        cookie["domain"].startswith(".") and f"Domain={cookie['domain']}",
        cookie["expires"] > 0 and f"Expires={formatdate(cookie['expires'], usegmt=True)}",
        cookie["secure"] and "Secure",
        cookie["httpOnly"] and "HttpOnly",
        f"SameSite={cookie['sameSite']}",
    ]
    return "; ".join(filter(None, parts))
