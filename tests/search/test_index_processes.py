"""Crawls in processes of their own: interrupted, killed, and working side by side."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support.crawls import ENVIRONMENT, HTMLPLAIN, htmlplain
from support.redis_server import redis_server
from support.sites import Reply, Site, page

from scrapy_htmlplain.search import open_index

ROOT = Path(__file__).parents[2]
EXAMPLE_PROJECT = ROOT / "example_project"
SECTIONS = 4


def site_of(count, version="first", delay=0.0):
    section = f"<h2>Part</h2><p>{f'The {version} edition has a sentence of its own. ' * 12}</p>"
    pages = {
        f"/{n}": Reply(f"<main>{section * SECTIONS}</main>", delay=delay) for n in range(count)
    }
    return {"/": page("Contents", *pages), **pages}


@contextmanager
def running(command, env=ENVIRONMENT, **options):
    with subprocess.Popen(command, env=env, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "reactor",
    [
        "twisted.internet.asyncioreactor.AsyncioSelectorReactor",
        "twisted.internet.selectreactor.SelectReactor",
    ],
)
def test_ctrl_c_flushes_every_scraped_page(reactor):
    settings = ["-s", f"TWISTED_REACTOR={reactor}", "-s", "ROBOTSTXT_OBEY=0"]
    with Site(site_of(300, delay=0.05)) as site:
        command = [sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"url={site.url()}"]
        command += ["-s", f"HTMLPLAIN_INDEX={Path.cwd()}/site.db", "-O", f"{Path.cwd()}/items.jl"]
        with running([*command, *settings], cwd=EXAMPLE_PROJECT) as process:
            wait_until(lambda: len(site.hits) > 10)
            process.send_signal(signal.SIGINT)
            process.wait(60)
    scraped = [json.loads(line)["url"] for line in Path("items.jl").read_text().splitlines()]
    assert 0 < len(scraped) < 300
    with open_index("site.db") as index:
        assert sorted(index.urls()) == sorted(scraped)


# Dies inside the transaction, with the old chunks deleted, the new ones in, and pages on disk.
DYING_ENGINE = """
import os, signal
from scrapy_htmlplain.search.sqlite.engine import SqliteEngine as Dying
from scrapy_htmlplain.search.sqlite.writer import Writer

index, batches = Writer._index, []

def dying(self, pages):
    self._db.execute("PRAGMA cache_size = 1")
    batches.extend([pages] if pages else [])
    index(self, dict(list(pages.items())[:1]) if len(batches) == 3 else pages)
    if len(batches) == 3:
        os.kill(os.getpid(), signal.SIGKILL)

Writer._index = dying
"""


def test_kill_9_leaves_every_page_whole():
    Path("dying.py").write_text(DYING_ENGINE)
    arguments = ["--index", "site.db", "-s", "HTMLPLAIN_INDEX_BATCH_CHUNKS=10"]
    arguments += ["-s", "HTMLPLAIN_INCLUDE=main,p"]  # Every sentence is counted below.
    with Site(site_of(20)) as site:
        assert htmlplain("crawl", site.url(), *arguments).returncode == 0
        site.pages = site_of(20, "second")
        killed = htmlplain(
            "crawl", site.url(), *arguments, "-s", "HTMLPLAIN_INDEX_ENGINE=dying.Dying"
        )
        assert killed.returncode == -signal.SIGKILL

    with open_index("site.db") as index:
        old, new = ({h.url for h in index.search(word, 99)} for word in ("first", "second"))
    assert old and new and not old & new and len(old | new) == 20
    with closing(sqlite3.connect("site.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        db.execute("INSERT INTO stems (stems) VALUES ('integrity-check')")
        texts = db.execute("SELECT group_concat(text) FROM chunks GROUP BY page").fetchall()
    assert sorted(text.count("edition") for [text] in texts) == [0] + [12 * SECTIONS] * 20


def test_edits_that_wait_for_the_verdict_survive_kill_9():
    def editions(word):
        with open_index("site.db") as index:
            return len(index.search(f'"{word} edition"', 99))

    with Site(site_of(12)) as site:
        command = ["crawl", site.url(), "--index", "site.db", "-s", "HTMLPLAIN_INCLUDE=main,p"]
        assert htmlplain(*command).returncode == 0
        command += ["--resume", "state", "-s", "CONCURRENT_REQUESTS=1"]
        site.pages = site_of(12, "second", delay=0.3)
        site.hits.clear()
        with running([*HTMLPLAIN, *command]):
            wait_until(lambda: len(site.hits) > 8)
        assert editions("first") == 12
        site.pages = site_of(12, "second")
        assert htmlplain(*command).returncode == 0
    assert (editions("first"), editions("second")) == (0, 12)


@pytest.fixture
def redis_url():
    with redis_server() as url:
        yield url


def test_two_workers_share_a_crawl_into_one_index(opensearch, redis_url, http):
    pages = site_of(60, delay=0.02)
    with Site(pages) as site:
        command = ["env", "SCRAPY_PROJECT=distributed", sys.executable, "-m", "scrapy", "crawl"]
        command += ["site", "-a", f"url={site.url()}", "-s", f"REDIS_URL={redis_url}"]
        command += ["-s", f"HTMLPLAIN_INDEX={opensearch}", "-s", "MAX_IDLE_TIME_BEFORE_CLOSE=3"]
        first, second = ([*command, "-O", f"{Path.cwd()}/{n}.jl"] for n in "12")
        # The first is too slow to finish alone, and the second joins once there is a queue.
        slowly = ["-s", "CONCURRENT_REQUESTS=1", "-s", "DOWNLOAD_DELAY=1"]
        with running([*first, *slowly], cwd=EXAMPLE_PROJECT) as one:
            wait_until(lambda: len(site.hits) > 2)
            with running(second, cwd=EXAMPLE_PROJECT) as two:
                assert (one.wait(120), two.wait(120)) == (0, 0)

    shares = [len(Path(f"{n}.jl").read_text().splitlines()) for n in "12"]
    assert min(shares) > 0
    assert sum(shares) == len(pages)
    assert sorted(path for path in site.hits if path != "/robots.txt") == sorted(pages)
    assert json.loads(http(f"{opensearch}/_count")[1])["count"] == len(pages)
    with open_index(opensearch) as index:
        assert sorted(index.urls()) == sorted(map(site.url, pages))
