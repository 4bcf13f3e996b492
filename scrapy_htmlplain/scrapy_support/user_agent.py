"""The name that a crawl goes by in robots.txt, robots meta tags and headers."""

import re
from typing import Final

from scrapy.http import Headers
from scrapy.settings import BaseSettings

_TOKEN: Final = r"[\w-]+"


def product_token(settings: BaseSettings) -> str:
    """The crawler's name in lower case: `mybot` for `Mozilla/5.0 (compatible; MyBot/1.0)`."""
    sent = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS")).get("User-Agent") or b""
    agent = settings["ROBOTSTXT_USER_AGENT"] or sent.decode() or settings["USER_AGENT"] or ""
    agent = agent.lower()
    if named := re.search(rf"compatible;\s*({_TOKEN})", agent):
        return named[1]
    products = re.findall(rf"(?:^|\s)({_TOKEN})", re.sub(r"\(.*?\)", " ", agent)) or ["*"]
    # One that poses as a browser adds its own name at the end.
    return str(products[-1] if products[0] == "mozilla" else products[0])
