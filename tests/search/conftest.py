import base64
import json
import os
import threading
import uuid
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from support.crawls import HTMLPLAIN, run


def ask(url, method="GET", body=None):
    """The status and body of one JSON request."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=30)
    try:
        target = url.partition(parts.netloc)[2]
        connection.request(method, target, body, {"Content-Type": "application/json"})
        reply = connection.getresponse()
        return reply.status, reply.read()
    finally:
        connection.close()


class Gateway:
    """Stands before the real server, to be stopped and to add passwords, TLS or faults."""

    def __init__(self, index_url):
        self.upstream, _, self.index = index_url.rpartition("/")
        self.port = 0
        self.tls = None
        self.credentials = None
        self.on_bulk = lambda body, forward: forward(body)
        self.on_other = lambda path, body, forward: forward(body)
        self._server = None

    @property
    def url(self):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}/{self.index}"

    def answer(self, method, path, authorization, body):
        if self.credentials:
            expected = "Basic " + base64.b64encode(self.credentials.encode()).decode()
            if authorization != expected:
                return 401, b'{"error": "Unauthorized"}'

        def forward(body):
            return ask(self.upstream + path, method, body)

        if "_bulk" in path:
            return self.on_bulk(body, forward)
        return self.on_other(path, body, forward)

    def start(self):
        gateway = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                authorization = self.headers["Authorization"]
                status, reply = gateway.answer(self.command, self.path, authorization, body)
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = relay

            def log_message(self, *args):
                pass

        self._server = HTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None


@pytest.fixture
def http():
    return ask


@pytest.fixture
def opensearch():
    """The URL of an index that does not exist yet, on a real server."""
    server = os.environ.get("HTMLPLAIN_TEST_OPENSEARCH")
    if not server:
        reason = 'needs an OpenSearch server: run eval "$(.ci/services start)" first'
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    url = f"{server.rstrip('/')}/test-{uuid.uuid4().hex}"
    yield url
    ask(f"{url}*", "DELETE")  # A migrated index has a longer name.


@pytest.fixture
def gateway(opensearch):
    gateway = Gateway(opensearch)
    yield gateway
    gateway.stop()


@pytest.fixture(params=["sqlite", "opensearch"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "site.db")
    return request.getfixturevalue("opensearch")


@pytest.fixture(autouse=True)
def replay_files_stay_out_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def as_a_reader(tmp_path):
    """Searches from a process that may write neither the file nor its folder. Gives the URLs."""
    # Root ignores permissions unless it gives up that power.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def search(name, query):
        Path(name).chmod(0o444)
        tmp_path.chmod(0o555)
        assert run([*unprivileged, "touch", "proof"]).returncode != 0
        result = run([*unprivileged, *HTMLPLAIN, "search", name, query, "--json"])
        assert result.returncode == 0, result.stderr
        return [hit["url"] for hit in json.loads(result.stdout)]

    yield search
    tmp_path.chmod(0o755)
