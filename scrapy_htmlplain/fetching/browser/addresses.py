"""Keeps the scripts of a public page away from this machine and from private networks."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

from scrapy import Request
from scrapy.http import Response

from scrapy_htmlplain.urls import is_local


class AddressGuard:
    def __init__(self, request: Request, page: Response) -> None:
        self._host = urlsplit(page.url).hostname
        self._has_proxy = bool(request.meta.get("proxy"))
        # Behind a proxy, a response's address is the proxy's.
        address = None if self._has_proxy else page.ip_address
        self._is_local = is_local(self._host) or bool(address and address.is_private)

    async def allows(self, url: str) -> bool:
        host = urlsplit(url).hostname or ""
        if self._is_local or host == self._host:
            return True
        if is_local(host):
            return False
        if self._has_proxy and not proxy_bypass(host):  # then the proxy looks the name up
            return True
        with suppress(OSError, UnicodeError):  # the download will report it
            found = await asyncio.get_running_loop().getaddrinfo(host, None)
            return not any(is_local(str(address[0])) for *_, address in found)
        return True
