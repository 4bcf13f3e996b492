"""A web site on loopback, made of a dict or a folder, that a test can edit while it runs."""

import mimetypes
import threading
import time
import zlib
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    content_type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def page(text, *links, title="A page", head=""):
    """A small page with one paragraph, and links that add no text."""
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    return f"<!DOCTYPE html><title>{title}</title>{head}<p>{text}</p>{anchors}"


class Site:
    """`with Site({"/": "<p>Hello"}) as site: site.url("/")`.

    A page is HTML, a Reply, or a list of those to give in turn (the last one stays).
    Paths that `pages` lacks are looked up in `folder`. `hits` lists the paths requested.
    `answer(path)`, if set, is asked first. With `etags`, `downloads` lists the pages sent whole.
    """

    def __init__(self, pages=None, folder=None, answer=None, etags=False):
        self.answer, self.etags, self.downloads = answer, etags, []
        self.pages = dict(pages or {})
        self.folder = Path(folder) if folder else None
        self.hits = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return f"http://127.0.0.1:{self._server.server_port}{path}"

    def paths(self, items):
        """The sorted paths of these items' URLs."""
        return sorted(item["url"].removeprefix(self.url("")) for item in items)

    def reply(self, path):
        self.hits.append(path)
        found = (self.answer and self.answer(path)) or self.pages.get(path)
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        if found is None:
            return self._file(path) or Reply("<p>Not found", status=404)
        return found if isinstance(found, Reply) else Reply(found)

    def _file(self, path):
        if self.folder is None:
            return None
        file = self.folder / unquote(urlsplit(path).path).lstrip("/")
        file = file / "index.html" if file.is_dir() else file
        if not file.is_file():
            return None
        return Reply(file.read_bytes(), content_type=mimetypes.guess_type(file)[0])


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """A crawler may hang up halfway through a reply."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        reply = self.server.site.reply(self.path)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        time.sleep(reply.delay)
        if self.server.site.etags and reply.status == 200:
            tag = f'"{zlib.crc32(body)}"'
            if self.headers["If-None-Match"] == tag:
                reply, body = Reply(status=304, headers=reply.headers), b""
            else:
                reply = replace(reply, headers={**reply.headers, "ETag": tag})
                self.server.site.downloads.append(self.path)
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
