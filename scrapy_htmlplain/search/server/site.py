"""What the server answers: the page's three files, and `/search`."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from ipaddress import ip_address
from typing import Any, Final
from urllib.parse import urlsplit

import orjson
from twisted.internet.threads import deferToThread
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET, Request

from scrapy_htmlplain.search.engine import Engine, IndexingError

logger = logging.getLogger(__name__)

_FILES: Final = {
    b"/": ("index.html", "text/html"),
    b"/search.css": ("search.css", "text/css"),
    b"/search.js": ("search.js", "text/javascript"),
}
_HEADERS: Final = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
    "Server": "htmlplain",
}
# The default and the largest value of each number.
_NUMBERS: Final = {"limit": (10, 100), "offset": (0, 1000)}
_TEXTS: Final = ("q", "prefix", "language")

Answer = tuple[int, dict[str, Any]]


class SearchSite(Resource):
    isLeaf = True

    def __init__(self, index: Engine, demote: Sequence[str], is_private: bool) -> None:
        """A private server answers only to the names of this machine."""
        Resource.__init__(self)
        self._index, self._demote, self._is_private = index, demote, is_private
        folder = files(__package__) / "page"
        self._files = {
            path: ((folder / name).read_bytes(), kind) for path, (name, kind) in _FILES.items()
        }

    def render(self, request: Request) -> bytes | int:
        for name, value in _HEADERS.items():
            request.setHeader(name, value)
        # A site can point its own name at 127.0.0.1, and so read what listens there.
        if self._is_private and not _names_this_machine(request.getHeader("Host")):
            return _json(request, (403, {"error": "Open this server as localhost or 127.0.0.1."}))
        if request.method not in (b"GET", b"HEAD"):
            request.setHeader("Allow", "GET, HEAD")
            return _json(request, (405, {"error": "This server only reads."}))
        if request.path in self._files:
            body, kind = self._files[request.path]
            request.setHeader("Content-Type", f"{kind}; charset=utf-8")
            return body
        if request.path != b"/search":
            return _json(request, (404, {"error": "There is only / and /search?q=."}))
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


def _names_this_machine(header: str | None) -> bool:
    try:
        return is_loopback(urlsplit(f"//{header or 'localhost'}").hostname or "")
    except ValueError:
        return False


def _json(request: Request, answer: Answer) -> bytes:
    status, value = answer
    body = orjson.dumps(value)
    request.setResponseCode(status)
    request.setHeader("Content-Type", "application/json")
    request.setHeader("Content-Length", str(len(body)))
    return body
