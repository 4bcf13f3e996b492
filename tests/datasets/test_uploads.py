"""Remote datasets, against a real FTP server."""

import socket
import threading
from pathlib import Path

import pytest
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer
from support.crawls import htmlplain
from support.datasets import FIELDS, page_row, read_urls, write_dataset
from support.sites import Site, page

from scrapy_htmlplain.datasets.targets import DatasetError, Target
from scrapy_htmlplain.datasets.writer import DatasetWriter


@pytest.fixture
def ftp(tmp_path):
    """Its address, and its users."""

    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()
        auth_failed_timeout = 0

    Handler.authorizer.add_user("me", "secret", str(tmp_path), "elrw")
    server = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop())
    stop = threading.Event()

    def serve():
        while not stop.is_set():
            server.serve_forever(0.02, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    yield f"ftp://me:secret@127.0.0.1:{server.address[1]}/d.jsonl.gz", Handler.authorizer
    stop.set()
    thread.join()


def test_a_remote_file_is_uploaded_whole_or_kept(ftp, tmp_path):
    uri, users = ftp
    write_dataset(uri, "a", "b")
    with pytest.raises(DatasetError, match="it is remote"):
        write_dataset(uri, "c", append=True)
    writer = DatasetWriter(Target.parse(uri), FIELDS, settings={"FEED_TEMPDIR": str(tmp_path)})
    writer.write(page_row("c"))
    users.remove_user("me")
    with pytest.raises(DatasetError, match="530"):
        writer.publish()
    assert read_urls(Path(tmp_path, "d.jsonl.gz"), "d.jsonl.gz") == ["a", "b"]
    assert read_urls(writer.abandon(), "d.jsonl.gz") == ["c"]


def test_a_wrong_password_stops_the_crawl_before_it_starts_and_is_not_shown(ftp):
    with Site({"/": page("home")}) as site:
        target = ftp[0].replace("secret", "secret2")
        result = htmlplain("crawl", site.url(), "-O", target, "-s", "AWS_SECRET_ACCESS_KEY=secret3")
    assert result.returncode
    assert site.hits == []
    [line] = result.stderr.splitlines()
    assert "530" in line
    assert "secret" not in line


def test_a_server_that_is_down_is_found_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(DatasetError, match="refused"):
            DatasetWriter(Target.parse(f"ftp://127.0.0.1:{closed.getsockname()[1]}/d.csv"), FIELDS)
