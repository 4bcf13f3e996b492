"""Pauses each request of a page in Chromium, and answers it from outside.

This speaks the DevTools protocol because Playwright's routes never see where a redirect leads.
With each hop answered, the browser itself applies its rules for cookies, origins and modules.
"""

from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final, Self

from playwright.async_api import Error, Page
from scrapy.http import Response

_NOT_FOR_THE_BROWSER: Final = ("content-length", "transfer-encoding", "content-disposition")


@dataclass(frozen=True)
class Asked:
    """A request of the browser's. `kind` is Document, Script, XHR, Fetch, Image and so on."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes
    kind: str
    is_from_main_frame: bool


@dataclass(frozen=True)
class Reply:
    """A response for the browser. Scrapy stops downloading while too many of its own are kept."""

    status: int
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""

    @classmethod
    def of(cls, response: Response) -> Self:
        headers = tuple(
            (name, line.decode("latin-1"))
            for key, lines in response.headers.items()
            if (name := key.decode("latin-1").lower()) not in _NOT_FOR_THE_BROWSER
            for line in lines
        )
        return cls(response.status, headers, response.body)

    def without(self, name: str, *added: tuple[str, str]) -> Self:
        kept = (header for header in self.headers if header[0] != name)
        return type(self)(self.status, (*kept, *added), self.body)


async def intercept(page: Page, answer: Callable[[Asked], Awaitable[Reply | None]]) -> None:
    """From now on `answer` serves the page. Where it gives None, the request fails."""
    await page.unroute_all()
    session = await page.context.new_cdp_session(page)
    main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def paused(event: dict[str, Any]) -> None:
        given = await answer(_asked(event, main_frame))
        reply = {"requestId": event["requestId"]}
        with suppress(Error):  # the tab has closed meanwhile
            if given:
                with suppress(Error):  # a status or a header that Chromium will not take
                    await session.send("Fetch.fulfillRequest", reply | _fulfilment(given))
                    return
            await session.send("Fetch.failRequest", reply | {"errorReason": "Failed"})

    session.on("Fetch.requestPaused", paused)
    await session.send("Fetch.enable")


def _asked(event: dict[str, Any], main_frame: str) -> Asked:
    request = event["request"]
    return Asked(
        request["url"] + request.get("urlFragment", ""),
        request["method"],
        {name.lower(): value for name, value in request["headers"].items()},
        b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ())),
        event["resourceType"],
        event["frameId"] == main_frame,
    )


def _fulfilment(answer: Reply) -> dict[str, Any]:
    return {
        "responseCode": answer.status,
        "responsePhrase": "-",  # Chromium knows none for an unusual status
        "responseHeaders": [{"name": name, "value": value} for name, value in answer.headers],
        "body": b64encode(answer.body).decode(),
    }
