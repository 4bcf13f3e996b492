"""Made the folders beside it. Run it with release 0.2.0 (commit 25fac13) installed.

Each folder is packed as `NAME.tar.xz`. The site is `harbour.test`, behind a proxy on loopback.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))
from support.old_states import HOME, JOB_SPIDER, REFRESH, RESUME, edited, original
from support.sites import Site


def run(site, folder, arguments, stop_after=None):
    program = Path(sys.executable).with_name(arguments[0])
    environment = {**os.environ, "http_proxy": site.url(""), "no_proxy": ""}
    hits = len(site.hits)
    with subprocess.Popen([program, *arguments[1:]], cwd=folder, env=environment) as process:
        if stop_after:
            while len(site.hits) < hits + stop_after:
                time.sleep(0.01)
            process.kill()


def anonymous(member):
    member.uname = member.gname = ""
    return member


def pack(folder, name):
    if (journal := folder / "state/journal.db").exists():
        # These are digests of absolute paths, and the tests unpack it elsewhere.
        with closing(sqlite3.connect(journal)) as db, db:
            [choices] = db.execute("SELECT value FROM facts WHERE name = 'choices'").fetchone()
            kept = json.loads(choices)
            kept = {k: v for k, v in kept.items() if k not in ("another index", "other outputs")}
            db.execute("UPDATE facts SET value = ? WHERE name = 'choices'", (json.dumps(kept),))
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "w:xz") as archive:
        for path in sorted(folder.glob("[!._]*")):
            archive.add(path, path.name, filter=anonymous)


def main():
    slowly = ["-s", "CONCURRENT_REQUESTS=1", "-s", "DOWNLOAD_DELAY=0.4"]
    for name in ("finished", "mid-refresh", "mid-resume", "job"):
        with Site(original(), etags=True) as site, tempfile.TemporaryDirectory() as place:
            folder = Path(place)
            if name == "mid-resume":
                run(site, folder, [*RESUME, *slowly], stop_after=7)
            elif name == "job":
                (folder / "own.py").write_text(JOB_SPIDER)
                run(site, folder, ["htmlplain", "crawl", HOME, "--index", "site.db"])
                site.pages = edited()
                pause = ["-s", "CLOSESPIDER_PAGECOUNT=4", *slowly]
                run(site, folder, ["scrapy", "runspider", "own.py", *pause])
            else:
                run(site, folder, REFRESH)
            if name == "mid-refresh":
                site.pages = edited()
                run(site, folder, [*REFRESH, *slowly], stop_after=8)
            pack(folder, name)


if __name__ == "__main__":
    main()
