"""`htmlplain crawl`, run as a user runs it."""

import csv
import gzip
import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import scrapy
from support.crawls import ENVIRONMENT, HTMLPLAIN, htmlplain
from support.sites import Reply, Site, page

PAGES = {"/": page("Welcome home", "/a", "/gone", title="Home"), "/a": page("Another page")}


def chain(size, delay=0):
    return {
        f"/{n}": Reply(page(f"Page {n}", f"/{(n + 1) % size}", f"/{(n + 2) % size}"), delay=delay)
        for n in range(size)
    }


def start(*arguments, **streams):
    return subprocess.Popen([*HTMLPLAIN, "crawl", *map(str, arguments)], env=ENVIRONMENT, **streams)


def wait_for_hits(site, count):
    deadline = time.monotonic() + 60
    while len(site.hits) < count and time.monotonic() < deadline:
        time.sleep(0.01)


def test_pages_go_to_standard_output_and_a_summary_to_standard_error():
    with Site(PAGES) as site:
        done = htmlplain("crawl", site.url().removeprefix("http://"))
    assert done.returncode == 0
    items = [json.loads(line) for line in done.stdout.splitlines()]
    assert items[0] == {
        "url": site.url(),
        "title": "Home",
        "main_text": "Welcome home",
        "plain_text": "Welcome home",
    }
    assert len(items) == 2
    assert f"{site.url('/gone')}: HTTP status 404" in done.stderr
    assert f"2 pages from {site.url()}" in done.stderr
    assert "\x1b" not in done.stderr
    assert "Warning" not in done.stderr


def test_files_and_an_index(tmp_path):
    (tmp_path / "pages.parquet").write_text("old")
    outputs = ["-O", "pages.parquet", "-O", "new/pages.jsonl.gz", "--index", "site.db"]
    options = ["--fields", "markdown", "--max-depth", "0", "-s", "HTMLPLAIN_EXCLUDE=a"]
    with Site(PAGES) as site:
        done = htmlplain("crawl", site.url(), *outputs, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    item = {"url": site.url(), "markdown": "Welcome home"}
    assert pq.read_table(tmp_path / "pages.parquet").to_pylist() == [{**item, "_extra": None}]
    assert json.loads(gzip.decompress((tmp_path / "new/pages.jsonl.gz").read_bytes())) == item
    assert "1 indexed" in done.stderr
    assert "1 written to pages.parquet" in done.stderr


def test_ctrl_c_and_resume_give_every_page_once(tmp_path):
    with Site(chain(20, delay=0.05)) as site:
        command = [site.url("/0"), "-O", "p.parquet", "-O", "p.csv", "--resume", "job"]
        with start(*command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as first:
            wait_for_hits(site, 4)
            first.send_signal(signal.SIGINT)
            assert "run the same command again" in first.communicate(timeout=60)[1]
        assert first.returncode == 130
        assert 0 < pq.read_metadata(tmp_path / "p.parquet").num_rows < 20
        assert htmlplain("crawl", *command, cwd=tmp_path).returncode == 0
        again = htmlplain("crawl", *command, cwd=tmp_path)
    assert (again.returncode, "is complete" in again.stderr) == (0, True)
    assert site.paths(pq.read_table(tmp_path / "p.parquet").to_pylist()) == sorted(site.pages)
    with (tmp_path / "p.csv").open(newline="") as file:
        assert site.paths(csv.DictReader(file)) == sorted(site.pages)


@pytest.mark.skipif(scrapy.version_info < (2, 20), reason="a second Ctrl-C kills older versions")
def test_downloads_cut_off_by_a_second_ctrl_c_are_resumed(tmp_path):
    slow = {f"/{n}": [Reply(delay=30), page("late")] for n in range(3)}
    with Site({"/": page("home", *slow), **slow}) as site:
        command = [site.url(), "-O", "p.parquet", "--resume", "job"]
        with start(*command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as first:
            wait_for_hits(site, 5)
            first.send_signal(signal.SIGINT)
            next(line for line in first.stderr if "SIGINT" in line)
            first.send_signal(signal.SIGINT)
            first.communicate(timeout=60)
        htmlplain("crawl", *command, cwd=tmp_path)
    assert site.paths(pq.read_table(tmp_path / "p.parquet").to_pylist()) == sorted(site.pages)


def test_killed_crawl_is_not_passed_off_as_complete(tmp_path):
    with Site(chain(20, delay=0.1)) as site:
        command = [site.url("/0"), "-O", "p.jsonl", "--resume", "job"]
        with start(*command, cwd=tmp_path) as first:
            wait_for_hits(site, 3)
            first.kill()
        done = htmlplain("crawl", *command, cwd=tmp_path)
    assert (done.returncode, "was killed" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({"/": Reply(status=403)}, "HTTP status 403"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "Forbidden by robots.txt"),
        ({"/": Reply("{}", content_type="application/json")}, "no HTML page"),
        ({"/": Reply(headers={"Content-Length": "x"})}, "/: "),
    ],
)
def test_nothing_fetched(tmp_path, pages, cause):
    (tmp_path / "p.jsonl").write_text("last week's pages")
    with Site(pages) as site:
        done = htmlplain("crawl", site.url(), "-O", tmp_path / "p.jsonl")
    assert done.returncode == 1
    assert "no page could be fetched" in done.stderr.splitlines()[-1]
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert (tmp_path / "p.jsonl").read_text() == "last week's pages"


def test_resume_tries_again_after_a_failed_start(tmp_path):
    with Site({"/": [Reply(status=403), page("home")]}) as site:
        runs = [htmlplain("crawl", site.url(), "--resume", tmp_path) for _ in range(2)]
    assert [done.returncode for done in runs] == [1, 0]
    assert json.loads(runs[1].stdout)["plain_text"] == "home"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fields", "text"], "choose from url"),
        (["-O", "pages.docx"], "Unrecognized output format"),
        (["-o", "old.json"], "cannot be added to old.json"),
        (["-o", "-:csv", "-O", "new.csv"], "only one of -o"),
        (["-O", "old.json/pages.csv"], "cannot write to"),
    ],
)
def test_refusals_come_before_the_crawl(tmp_path, arguments, message):
    (tmp_path / "old.json").write_text("[]")
    with Site(PAGES) as site:
        done = htmlplain("crawl", site.url(), *arguments, cwd=tmp_path)
    assert (done.returncode, site.hits) == (1, [])
    [line] = done.stderr.splitlines()
    assert message in line


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_disk_stops_the_crawl_and_fails():
    pages = {f"/{n}": page("word " * 2000, f"/{n + 1}") for n in range(50)}
    with Site(pages) as site:
        done = htmlplain("crawl", site.url("/0"), "-O", "/dev/full:jsonl")
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert len(site.hits) < 10


def test_progress_on_a_terminal(tmp_path):
    screen, terminal = os.openpty()
    shown = b""
    with Site(PAGES) as site, start(site.url(), "-O", tmp_path / "p.csv", stderr=terminal):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while data := os.read(screen, 4096):
                shown += data
    os.close(screen)
    assert b"queued" in shown
    assert b"\r\x1b[Khtmlplain: 2 pages" in shown
