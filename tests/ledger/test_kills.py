"""Nightly crawls killed at random moments lose nothing and double nothing.

HTMLPLAIN_TEST_KILLS sets how many kills each kind of spider gets.
"""

import os
import random
import time

import pytest
from support.datasets import read_rows
from support.harbour import article
from support.nightly import Nightly
from support.sites import Site, redirect

KILLS = int(os.environ.get("HTMLPLAIN_TEST_KILLS", 6))
KILLS_A_NIGHT = 5
# Each appears or changes at another step of the delivery.
LANDMARKS = ["all.jsonl", "log.jsonl", "changes.jsonl", "told.jsonl", "state/ended-well.draft"]


def pages(names):
    """A tree, with redirects on the way."""
    site = {}
    for n, name in names.items():
        site[f"/{n}"] = article(
            name, *(f"/go{to}" for to in names if to // 3 == n or n == 1 > to // 3)
        )
        site[f"/go{n}"] = redirect(f"/{n}", 301)
    return {
        path: html.replace("<a href=/>Home</a>", "") if isinstance(html, str) else html
        for path, html in site.items()
    }


def stamp(path):
    return path.exists() and path.stat().st_mtime_ns


def kill(nightly, chance):
    """While it starts, after some requests, or as it delivers. Gives its exit status."""
    moment, hits = chance.random(), len(nightly.site.hits) + chance.randrange(1, 24)
    landmark = nightly.folder / chance.choice(LANDMARKS)
    before, command = stamp(landmark), nightly.start()
    while command.process.is_alive() and moment > 0.1:
        if len(nightly.site.hits) >= hits if moment < 0.5 else stamp(landmark) != before:
            break
        time.sleep(0.0005)
    time.sleep(chance.random() * 0.2 if moment <= 0.1 else chance.random() ** 4 * 0.05)
    command.process.kill()
    return command.wait()


@pytest.mark.parametrize("source", ["own spider", "refresh"])
def test_kills(tmp_path, source):
    chance, kills = random.Random(source), 0
    names, before, logged = {n: f"p{n}" for n in range(1, 13)}, {}, 0
    with Site(etags=True) as site:
        nightly = Nightly(source, site, tmp_path, starts=("/1",))
        while kills < KILLS:
            site.pages = pages(names)
            wanted = {f"/{n}": name for n, name in names.items()}
            ended = -1
            for _ in range(min(KILLS_A_NIGHT, KILLS - kills)):
                signed = stamp(tmp_path / "state/ended-well")
                if (ended := kill(nightly, chance)) >= 0:
                    break
                kills += 1
                # No file can be renamed in the very instant in which a process exits.
                if stamp(tmp_path / "state/ended-well") not in (False, signed):
                    print("killed after its last act")
                    ended = 0
                    break
                if (tmp_path / "all.jsonl").exists():
                    assert titles(nightly.rows()) in (before, wanted)
            assert (nightly.run() if ended < 0 else ended) == 0
            assert titles(nightly.rows()) == titles(nightly.table()) == wanted
            assert nightly.indexed().keys() == wanted.keys()
            changed = {path for path in before | wanted if before.get(path) != wanted.get(path)}
            assert {path for _, path in nightly.changes()} == changed
            logged += len(changed & wanted.keys())
            assert len(read_rows(tmp_path / "log.jsonl")) == logged
            before = wanted
            names[chance.randrange(1, 12)] = f"edit{kills}-{chance.random()}"
            names = {n: names.get(n, "p12") for n in range(1, chance.choice([12, 13]))}


def titles(rows):
    return {path: text.partition("\n")[0] for path, text in rows.items()}
