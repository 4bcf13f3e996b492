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
from support.crawls import ENVIRONMENT, HTMLPLAIN, htmlplain
from support.datasets import read_rows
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


def read_screen(screen, terminal):
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while data := os.read(screen, 4096):
            shown += data
    os.close(screen)
    return shown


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
        assert not (tmp_path / "p.parquet").exists()
        assert htmlplain("crawl", *command, cwd=tmp_path).returncode == 0
        again = htmlplain("crawl", *command, cwd=tmp_path)
    assert (again.returncode, "is complete" in again.stderr) == (0, True)
    assert site.paths(pq.read_table(tmp_path / "p.parquet").to_pylist()) == sorted(site.pages)
    with (tmp_path / "p.csv").open(newline="") as file:
        assert site.paths(csv.DictReader(file)) == sorted(site.pages)


@pytest.mark.new_scrapy  # a second Ctrl-C kills older versions
def test_downloads_cut_off_by_a_second_ctrl_c_are_resumed(tmp_path):
    slow = {f"/{n}": [Reply(delay=30), page("late")] for n in range(3)}
    with Site({"/": page("home", *slow), **slow}) as site:
        command = [site.url(), "-O", "p.parquet", "--resume", "job"]
        with start(*command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as first:
            wait_for_hits(site, 5)
            first.send_signal(signal.SIGINT)
            next(line for line in first.stderr if "Ctrl-C again" in line)
            first.send_signal(signal.SIGINT)
            first.communicate(timeout=60)
        htmlplain("crawl", *command, cwd=tmp_path)
    assert site.paths(pq.read_table(tmp_path / "p.parquet").to_pylist()) == sorted(site.pages)


def test_ctrl_c_leaves_the_old_file_and_names_the_partial_one(tmp_path):
    (tmp_path / "p.jsonl").write_text("last week's pages")
    with Site(chain(200, delay=0.05)) as site:
        options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
        with start(site.url("/0"), "-O", "p.jsonl", **options) as crawl:
            wait_for_hits(site, 5)
            second = htmlplain("crawl", site.url(), "-O", "p.jsonl", cwd=tmp_path)
            crawl.send_signal(signal.SIGINT)
            assert "p.jsonl.partial" in crawl.communicate(timeout=60)[1]
    assert (crawl.returncode, second.returncode) == (130, 1)
    assert (tmp_path / "p.jsonl").read_text() == "last week's pages"
    assert read_rows(tmp_path / "p.jsonl.partial", "p.jsonl")


def test_summary_of_many_sites():
    shell = "<div id=app></div><script src=app.js></script>"
    with Site({**PAGES, "/a": shell}) as site, Site({"/": Reply(status=403)}) as closed:
        done = htmlplain("crawl", site.url(), closed.url())
    assert done.returncode == 0
    assert f"broken links on {site.url()}\n    {site.url('/gone')}: HTTP status 404" in done.stderr
    assert f"the site {closed.url()} failed: HTTP status 403" in done.stderr
    assert "1 empty without JavaScript (see --browser)" in done.stderr


def test_pages_cannot_act_on_the_terminal():
    screen, terminal = os.openpty()
    with Site({"/": page("a\x1b]0;b\x07c\x9b2J", "/\x1b[2J", title="\x1b[31m")}) as site:
        options = ["-O", "-:csv", "-s", "LOG_LEVEL=DEBUG"]
        with start(site.url(), *options, stdout=terminal, stderr=terminal):
            shown = read_screen(screen, terminal)
    assert b"]0;b" in shown
    assert not {"\x1b", "\x07", "\x9b"} & set(shown.decode())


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
        (["-O", "pages.docx"], "the format is unknown"),
        (["-o", "old.json"], "cannot add to old.json"),
        (["--changes", "new.csv"], "need refresh"),
        (["-O", "new.csv", "-o", "new.csv"], "new.csv"),
        (["-s", "HTMLPLAIN_INDEX_PASWORD=x"], "HTMLPLAIN_INDEX_PASSWORD"),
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
    with Site(PAGES) as site, start(site.url(), "-O", tmp_path / "p.csv", stderr=terminal):
        shown = read_screen(screen, terminal)
    assert b"queued" in shown
    assert b"\r\x1b[Khtmlplain: broken links" in shown
