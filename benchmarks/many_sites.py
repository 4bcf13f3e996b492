"""A corpus from 200 sites: killed halfway and resumed, then refreshed; and its cost at scale.

    python benchmarks/many_sites.py [job] [scale]

The sites are generated and served on loopback, each on a port of its own. Of every 40, one is
dead, one slow and one scripted. Every tenth page nearly copies another. `job` needs Chromium.
"""

import argparse
import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

SITES = 200
DEAD, SLOW, SCRIPTED = 1, 2, 3  # a site's number, modulo 40
SCRIPTED_PAGES = 2
WORDS = """the of and to in that is was for with on by from this which were have their harbour
ferry tide water morning village market river bridge winter summer garden people road station
island weather boat captain evening council school history north south between through after
before during often usually never carries leaves returns builds opens closes changes follows
small large old new quiet busy early late long short several many every other""".split()  # noqa: SIM905
MENU = "".join(f'<li class="menu-item"><a href="/{n}">Section {n}</a></li>' for n in range(1, 13))
HTMLPLAIN = [sys.executable, "-c", "from scrapy_htmlplain.cli import main; exit(main())"]


class Web:
    """Page n of a site links to 4n+1 to 4n+4."""

    def __init__(self, pages_a_site, is_awkward):
        self.size, self.is_awkward = pages_a_site, is_awkward
        self.edited, self.downloads = set(), []
        self.listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(SITES)]
        self.urls = [f"http://127.0.0.1:{each.getsockname()[1]}/" for each in self.listeners]
        threading.Thread(target=asyncio.run, args=(self.serve(),), daemon=True).start()

    def kind(self, site):
        return site % 40 if self.is_awkward else 0

    def pages(self, site):
        return {DEAD: 0, SCRIPTED: SCRIPTED_PAGES}.get(self.kind(site), self.size)

    def url(self, site, number):
        return f"{self.urls[site]}{number or ''}"

    def html(self, site, number):
        is_copy = number % 10 == 9
        chance = random.Random(site * 100_000 + number - is_copy)
        sentences = [" ".join(chance.choices(WORDS, k=60)).capitalize() for _ in range(10)]
        sentences += ["Printed edition"] * is_copy + ["Updated"] * ((site, number) in self.edited)
        children = range(4 * number + 1, min(4 * number + 5, self.pages(site)))
        links = "".join(f'<a href="/{child}">More</a> ' for child in children)
        article = "".join(f"<p>{sentence}.</p>" for sentence in sentences)
        body = f"<main><h1>Harbour notes</h1>{article}</main><footer>{links}</footer>"
        if self.kind(site) == SCRIPTED:
            return f"<div id=app></div><script>app.innerHTML = {json.dumps(body)}</script>"
        return f"<!DOCTYPE html><title>Harbour notes</title><nav><ul>{MENU}</ul></nav>{body}"

    async def serve(self):
        for site, listener in enumerate(self.listeners):
            if self.kind(site) == DEAD:
                listener.close()
            else:
                await asyncio.start_server(lambda *ends, s=site: self.talk(s, *ends), sock=listener)
        await asyncio.Future()

    async def talk(self, site, reader, writer):
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).decode():
                await asyncio.sleep(1 if self.kind(site) == SLOW else 0)
                writer.write(self.answer(site, head))
        except (asyncio.IncompleteReadError, OSError):
            writer.close()

    def answer(self, site, head):
        name, status, body, tag = head.split()[1][1:] or "0", 404, b"", 0
        if name.isdecimal() and int(name) < self.pages(site):
            body = self.html(site, int(name)).encode()
            tag = zlib.crc32(body)
            status, body = (304, b"") if f'"{tag}"' in head else (200, body)
            self.downloads += [(site, int(name))] * (status == 200)
        lines = f'HTTP/1.1 {status} X\r\nContent-Type: text/html; charset=utf-8\r\nETag: "{tag}"'
        return f"{lines}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def start(web, folder, *options):
    (folder / "sites.txt").write_text("\n".join(web.urls))
    common = "crawl --urls sites.txt -O corpus.parquet --refresh state --changes changes.jsonl"
    filters = "--fields url,title,main_text,language,fetched_at --drop-duplicates near"
    with (folder / "log").open("w") as log:
        command = [*HTMLPLAIN, *common.split(), *filters.split(), *options]
        return subprocess.Popen(command, cwd=folder, stderr=log)


def finish(crawl, folder):
    """Its CPU seconds and peak MB."""
    status, peak = Path(f"/proc/{crawl.pid}/status"), 0
    # getrusage would count the memory of this process, from before the exec.
    while not (ended := os.wait4(crawl.pid, os.WNOHANG))[0]:
        lines = [line for line in status.read_text().splitlines() if line.startswith("VmHWM")]
        peak = int(lines[0].split()[1]) // 1024 if lines else peak
        time.sleep(0.05)
    if ended[1]:
        sys.exit((folder / "log").read_text())
    return ended[2].ru_utime + ended[2].ru_stime, peak


def job(folder):
    """One command, killed halfway and run again; then again after 1% of the pages changed."""
    web = Web(25, is_awkward=True)
    everything = [(site, n) for site in range(SITES) for n in range(web.pages(site))]
    crawl = start(web, folder, "--browser", "auto")
    while len(web.downloads) < len(everything) / 2 and crawl.poll() is None:
        time.sleep(0.01)
    crawl.kill()
    crawl.wait()
    finish(start(web, folder, "--browser", "auto"), folder)
    rows = pq.read_table(folder / "corpus.parquet").to_pylist()
    urls = {row["url"] for row in rows}
    copies = sum(number % 10 == 9 for _, number in everything)
    print(f"{len(everything)} pages, {copies} of them near copies; {len(web.downloads)} downloads")
    print(f"{len(rows)} rows, {len(urls)} URLs, languages {Counter(r['language'] for r in rows)}")

    unique = [(site, n) for site, n in everything if n % 10 < 8 and web.kind(site) != SCRIPTED]
    web.edited, web.downloads = set(random.Random(1).sample(unique, len(everything) // 100)), []
    finish(start(web, folder, "--browser", "auto"), folder)
    shells = [page for page in web.downloads if web.kind(page[0]) == SCRIPTED]
    lines = (folder / "changes.jsonl").read_text().splitlines()
    changes = sorted((row["change"], row["url"]) for row in map(json.loads, lines))
    is_exact = changes == sorted(("changed", web.url(*page)) for page in web.edited)
    print(f"{len(web.edited)} edited; {len(web.downloads)} downloads, {len(shells)} of them shells")
    print(f"{len(changes)} changes, exactly those edited: {is_exact}")
    print(f"{pq.read_metadata(folder / 'corpus.parquet').num_rows} rows")


def scale(folder):
    """Pages per CPU second and peak memory of that command, start-up included, without Chromium."""
    for pages in (5_000, 50_000):
        web, place = Web(pages // SITES, is_awkward=False), folder / str(pages)
        place.mkdir()
        seconds, peak = finish(start(web, place), place)
        assert len(web.downloads) == pages
        print(f"{pages:6} pages: {pages / seconds:4.0f} a CPU second, {peak} MB")


def main():
    jobs = {each.__name__: each for each in (job, scale)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(jobs)} (default: both)")
    for name in parser.parse_args().jobs or jobs:
        print(jobs[name].__doc__)
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](Path(folder))


if __name__ == "__main__":
    main()
