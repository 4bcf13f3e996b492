"""A site changes at random between passes, and each pass must give what a fresh crawl gives.

HTMLPLAIN_TEST_SEEDS sets how many sites are tried.
"""

import os
import random

import pytest
from support.harbour import article
from support.nightly import Nightly, status
from support.sites import Reply, Site, redirect

SEEDS = int(os.environ.get("HTMLPLAIN_TEST_SEEDS", 2))
NIGHTS = 5


class ChangingSite:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.texts = {f"/p{n}": f"p{n}" for n in range(24)}
        self.links = {"/": list(self.texts)[:18], "/p0": list(self.texts)[18:21]}
        self.links["/p1"] = list(self.texts)[21:]
        self.heads, self.headers, self.replies, self.forbidden = {}, {}, {}, set()

    def pages(self):
        rules = "User-agent: *\n" + "".join(f"Disallow: {path}$\n" for path in self.forbidden)
        pages = {"/robots.txt": Reply(rules, content_type="text/plain")}
        for path, name in {"/": "Home", **self.texts}.items():
            html = article(name, *self.links.get(path, ()), head=self.heads.get(path, ""))
            pages[path] = self.replies.get(path) or Reply(html, headers=self.headers.get(path, {}))
        return pages

    def mutate(self):
        path, other = self.chance.sample(sorted(self.texts), 2)
        new = f"/n{self.chance.randrange(10**6)}"
        kind = self.chance.choice(
            ["edit", "add", "delete", "unlink", "move", "copy", "swap", "canonical", "forbid"]
            + ["header", "meta", "mend"] * 2
        )
        if kind == "edit":
            self.texts[path] = new
        elif kind == "add":
            self.texts[new] = new
            self.links.setdefault(self.chance.choice(["/", path]), []).append(new)
        elif kind == "delete":
            self.replies[path] = status(404)
        elif kind == "unlink":
            self.links = {
                hub: [to for to in links if to != path] for hub, links in self.links.items()
            }
        elif kind == "move":
            self.texts[new], self.replies[path] = self.texts[path], redirect(new, 301)
        elif kind in ("copy", "canonical"):
            self.texts[path] = self.texts[other]
            self.heads[path] = f'<link rel=canonical href="{other}">' * (kind == "canonical")
        elif kind == "swap":
            self.texts[path], self.texts[other] = self.texts[other], new
        elif kind == "forbid":
            self.forbidden.add(path)
        elif kind == "header":
            self.headers[path] = {"X-Robots-Tag": self.chance.choice(["noindex", "nofollow"])}
        elif kind == "meta":
            self.heads[path] = "<meta name=robots content=noindex>"
        else:
            self.heads, self.headers, self.replies, self.forbidden = {}, {}, {}, set()
        return kind, path, other


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("source", ["own spider", "refresh"])
def test_each_pass_gives_what_a_fresh_crawl_gives(tmp_path, source, seed):
    model, drops_copies = ChangingSite(seed), seed % 2
    settings = [("HTMLPLAIN_DROP_DUPLICATES", drops_copies), ("HTMLPLAIN_POLITE", 1)]
    with Site(etags=True) as site:
        nightly, before = Nightly(source, site, tmp_path / "nightly", settings=settings), {}
        for night in range(NIGHTS):
            steps = [model.mutate() for _ in range(3 if night else 0)]
            site.pages = model.pages()
            fresh = Nightly(source, site, tmp_path / str(night), settings=settings)
            commands = nightly.start(), fresh.start()
            assert [command.wait() for command in commands] == [0, 0], (steps, commands[0].messages)
            rows = nightly.rows()
            if drops_copies:  # which of two copies comes first is a matter of chance
                assert sorted(rows.values()) == sorted(fresh.rows().values()), steps
                assert nightly.indexed().keys() <= rows.keys(), steps
            else:
                assert (rows, nightly.indexed()) == (fresh.rows(), fresh.indexed()), steps
            assert nightly.table() == rows, steps
            assert nightly.changes() == differences(before, rows), steps
            before = rows


def differences(before, after):
    kinds = {(False, True): "added", (True, False): "removed", (True, True): "changed"}
    paths = (path for path in before | after if before.get(path) != after.get(path))
    return sorted((kinds[path in before, path in after], path) for path in paths)
