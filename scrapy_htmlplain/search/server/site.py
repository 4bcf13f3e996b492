"""What the server answers: the page, and `/search`."""

import logging
from base64 import b64encode
from collections.abc import Collection, Sequence
from dataclasses import asdict
from hashlib import sha256
from importlib.resources import files
from ipaddress import ip_address
from string import Template
from typing import Any, Final
from urllib.parse import urlsplit

import orjson
from twisted.internet.threads import deferToThread
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET, Request

from scrapy_htmlplain.search.engine import Engine, IndexingError

logger = logging.getLogger(__name__)

_HEADERS: Final = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
    "Server": "htmlplain",
    "Vary": "Accept",
}
# Only a browser that opens a page accepts this. It gets the page even if that is at /search.
_BROWSER_VISIT: Final = "application/xhtml+xml"
# The default and the largest value of each number.
_NUMBERS: Final = {"limit": (10, 100), "offset": (0, 1000)}
_TEXTS: Final = ("q", "prefix", "language")

Answer = tuple[int, dict[str, Any]]


class SearchSite(Resource):
    isLeaf = True

    def __init__(self, index: Engine, demote: Sequence[str], hosts: Collection[str] | None) -> None:
        """It answers to `hosts` and this machine's own names, or without them to any name."""
        Resource.__init__(self)
        self._index, self._demote, self._hosts = index, demote, hosts
        self._page, policy = _page_and_policy()
        self._headers = {**_HEADERS, "Content-Security-Policy": policy}

    def render(self, request: Request) -> bytes | int:
        for name, value in self._headers.items():
            request.setHeader(name, value)
        # A site can point its own name at 127.0.0.1, and so read what listens there.
        host = host_name(request.getHeader("Host") or "localhost")
        if not (self._hosts is None or host in self._hosts or is_loopback(host)):
            advice = "Open this server as localhost, or start it with --allow-host and this name."
            return _json(request, (403, {"error": advice}))
        if request.method not in (b"GET", b"HEAD"):
            request.setHeader("Allow", "GET, HEAD")
            return _json(request, (405, {"error": "This server only reads."}))
        # A proxy may leave its own path in front, so only the last segment counts.
        name = request.path.rpartition(b"/")[2].decode(errors="replace")
        is_visit = _BROWSER_VISIT in (request.getHeader("Accept") or "")
        if name == "search" and not is_visit:
            return self._answer_later(request)
        if "." in name and name != "index.html" and not is_visit:
            return _json(request, (404, {"error": "There is only / and /search?q=."}))
        request.setHeader("Content-Type", "text/html; charset=utf-8")
        return self._page

    def _answer_later(self, request: Request) -> int:
        given = {
            name.decode(errors="replace"): values[-1].decode(errors="replace")
            for name, values in (request.args or {}).items()
        }
        ended = request.notifyFinish().addErrback(lambda _: None)

        def search() -> Answer | None:
            # Each key pressed abandons the request before it, which may still wait for a thread.
            return None if ended.called else self._search(given)

        def reply(answer: Answer | None) -> None:
            if answer and not ended.called:
                request.write(_json(request, answer))
                request.finish()

        deferToThread(search).addCallback(reply)
        return NOT_DONE_YET

    def _search(self, given: dict[str, str]) -> Answer:
        if unknown := given.keys() - {*_TEXTS, *_NUMBERS}:
            known = ", ".join([*_TEXTS, *_NUMBERS])
            return 400, {"error": f"Unknown parameter {min(unknown)}; choose from {known}."}
        numbers = {}
        for name, (default, most) in _NUMBERS.items():
            value = given.get(name, str(default))
            if not value.isdecimal() or len(value) > len(str(most)) or int(value) > most:
                return 400, {"error": f"{name} must be a whole number from 0 to {most}."}
            numbers[name] = int(value)
        query, prefix, language = (given.get(name, "") for name in _TEXTS)
        try:
            results = self._index.find(
                query, **numbers, prefix=prefix, language=language, demote=self._demote
            )
        except IndexingError as error:
            # The cause names files and hosts, so it is for the log alone.
            logger.error("%s", error)
            return 503, {"error": "The index cannot be read just now."}
        except Exception:
            logger.exception("Cannot search for %r", query)
            return 500, {"error": "The search failed."}
        return 200, {"query": query, **asdict(results)}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def host_name(address: str) -> str:
    """The bare name in a Host header or a URL, as browsers send it. Empty if there is none."""
    try:
        name = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        return name.encode("idna").decode().rstrip(".")
    except ValueError:
        return ""


def _page_and_policy() -> tuple[bytes, str]:
    """The page holds its style and script, so that it works under any path. Nothing else runs."""
    folder = files(__package__) / "page"
    page, style, script = (
        (folder / name).read_text("utf-8") for name in ("index.html", "search.css", "search.js")
    )
    style_hash, script_hash = (
        b64encode(sha256(text.encode()).digest()).decode() for text in (style, script)
    )
    policy = (
        f"default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'; "
        "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'"
    )
    return Template(page).substitute(style=style, script=script).encode(), policy


def _json(request: Request, answer: Answer) -> bytes:
    status, value = answer
    body = orjson.dumps(value)
    request.setResponseCode(status)
    request.setHeader("Content-Type", "application/json")
    request.setHeader("Content-Length", str(len(body)))
    return body
