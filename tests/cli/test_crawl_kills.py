"""Crawls killed at random moments end with every page once. HTMLPLAIN_TEST_KILLS sets how many."""

import os
import random
import resource
import signal
import subprocess
import time

from support.crawls import ENVIRONMENT, HTMLPLAIN, htmlplain
from support.datasets import read_rows
from support.harbour import article
from support.sites import Reply, Site, redirect

from scrapy_htmlplain.search import open_index

KILLS = int(os.environ.get("HTMLPLAIN_TEST_KILLS", 4))
KILLS_A_CRAWL = 4
SIZE = 60
REPLACED = ["p.parquet", "p.jsonl.gz", "p.json", "p.xml"]
ADDED_TO = ["a.csv", "a.parquet"]


def pages():
    """A tree, with redirects, canonical variants and duplicates on the way."""
    site = {}
    for n in range(1, SIZE + 1):
        links = [f"/go{2 * n}", f"/{2 * n + 1}?v"][: max(0, SIZE + 1 - 2 * n)]
        html = article(f"p{n}", *links, head=f"<link rel=canonical href=/{n}>")
        site[f"/{n}"] = site[f"/{n}?v"] = Reply(html, delay=0.05)
        site[f"/go{n}"] = redirect(f"/{n}", 301)
    return site


def command(site):
    outputs = [*(f"-O{name}" for name in REPLACED), *(f"-o{name}" for name in ADDED_TO)]
    options = ["--index", "site.db", "--drop-duplicates", "exact", "--resume", "state"]
    return ["crawl", site.url("/1"), *outputs, *options]


def assert_every_page_once(site, folder):
    wanted = sorted(f"/{n}" for n in range(1, SIZE + 1))
    for name in REPLACED + ADDED_TO:
        assert site.paths(read_rows(folder / name)) == wanted, name
    with open_index(folder / "site.db") as index:
        assert site.paths({"url": url} for url in index.urls()) == wanted


def kill(site, folder, chance):
    """While it starts, after some requests, or as the datasets are put in place."""
    moment, hits = chance.random(), len(site.hits) + chance.randrange(1, 70)
    with subprocess.Popen(
        [*HTMLPLAIN, *command(site)], cwd=folder, env=ENVIRONMENT, stderr=subprocess.DEVNULL
    ) as crawl:
        watched = folder / ("state" if moment < 0.1 else chance.choice(REPLACED + ADDED_TO))
        while crawl.poll() is None and not (
            len(site.hits) >= hits if 0.1 <= moment < 0.85 else watched.exists()
        ):
            time.sleep(0.001)
        time.sleep(chance.random() ** 4 * 0.1 if moment < 0.85 else 0)
        crawl.send_signal(chance.choice([signal.SIGKILL] * 3 + [signal.SIGHUP]))
    return crawl.returncode < 0


def test_kills(tmp_path):
    kills = seed = 0
    while kills < KILLS:
        chance, seed = random.Random(seed), seed + 1
        (folder := tmp_path / str(seed)).mkdir()
        with Site(pages()) as site:
            for _ in range(min(KILLS_A_CRAWL, KILLS - kills)):
                kills += kill(site, folder, chance)
                for name in REPLACED + ADDED_TO:
                    assert not (folder / name).exists() or len(read_rows(folder / name)) == SIZE
            done = htmlplain(*command(site), cwd=folder)
        assert done.returncode == 0, done.stderr
        assert_every_page_once(site, folder)


def test_full_disk(tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))

    with Site(pages()) as site:
        full = htmlplain(*command(site), cwd=tmp_path, preexec_fn=small_files)
        assert (full.returncode, "Traceback" in full.stderr) == (1, False), full.stderr
        assert htmlplain(*command(site), cwd=tmp_path).returncode == 0
    assert_every_page_once(site, tmp_path)
