"""A refresh downloads what changed, reports exactly that, and still writes the whole dataset."""

import pytest
from pytest_twisted import ensureDeferred
from support.datasets import read_rows
from support.harbour import article, changes, harbour, kept_crawl
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain.search import open_index


class Nightly:
    def __init__(self, folder, *sites, settings=None, **arguments):
        self.sites, self.folder, self.settings, self.arguments = sites, folder, settings, arguments

    async def run(self, **settings):
        for site in self.sites:
            site.downloads.clear()
        return await kept_crawl(
            [site.url() for site in self.sites],
            {**(self.settings or {}), **settings},
            refresh=self.folder / "state",
            overwrite_output=self.folder / "all.jsonl",
            changes=self.folder / "changes.jsonl",
            **self.arguments,
        )

    @property
    def rows(self):
        return read_rows(self.folder / "all.jsonl")

    @property
    def changes(self):
        return changes(self.sites[0], self.folder / "changes.jsonl")


@ensureDeferred
async def test_edits_additions_and_removals(tmp_path):
    with Site({**harbour(20), "/p9": article("p9", "/deep"), "/deep": article("deep")}) as site:
        site.etags, nightly = True, Nightly(tmp_path, site)
        await nightly.run()
        assert nightly.changes == [("added", path) for path in sorted(site.pages)]
        await nightly.run()
        assert (site.downloads, nightly.changes, len(nightly.rows)) == ([], [], 21)
        site.pages |= {
            "/deep": article("deep", "/new", more=" It is late today."),
            "/new": article("new"),
            "/p2": article("p2", menu="A new menu"),
            "/p3": Reply(status=410),
            "/p4": Reply(status=503),
            "/p5": redirect("/moved", 301),
            "/moved": article("p5"),
        }
        assert not (await nightly.run()).failed
        assert nightly.changes == [
            *(("added", "/moved"), ("added", "/new"), ("changed", "/deep")),
            *(("removed", "/p3"), ("removed", "/p5")),
        ]
        assert set(site.downloads) - {"/p1"} >= {"/deep", "/moved", "/new", "/p2"}
        assert len(site.downloads) <= 5  # and one to see that the site is still up
        assert site.paths(nightly.rows) == sorted(set(site.pages) - {"/p3", "/p5"})
        site.pages["/p4"] = article("p4")
        await nightly.run()
        assert (site.downloads, nightly.changes) == ([], [])


@ensureDeferred
async def test_site_without_validators_and_a_page_that_lost_its_link(tmp_path):
    with Site(harbour(10)) as site:
        nightly = Nightly(tmp_path, site)
        await nightly.run()
        site.pages = harbour(9, menu="Another menu")
        await nightly.run()
    assert (nightly.changes, len(nightly.rows)) == ([("removed", "/p9")], 9)


@pytest.mark.parametrize(
    "night",
    [
        lambda path: Reply(status=404),
        lambda path: Reply(status=503),
        lambda path: page(f"We will be back soon. Reference {len(path)}"),
        lambda path: "<div id=app></div><script src=app.js></script>",
        lambda path: page("Log in") if path == "/login" else redirect("/login"),
    ],
)
@ensureDeferred
async def test_outage_changes_nothing(tmp_path, night):
    with Site(harbour(12), etags=True) as site:
        nightly = Nightly(tmp_path, site, settings={"HTMLPLAIN_INDEX": str(tmp_path / "site.db")})
        await nightly.run()
        before, site.answer = nightly.rows, night
        assert (await nightly.run()).failed
        assert nightly.rows == before
        site.answer = None
        assert not (await nightly.run()).failed
    assert (nightly.changes, site.paths(nightly.rows)) == ([], sorted(site.pages))
    with open_index(tmp_path / "site.db") as index:
        assert len(index.search("ferry", 50)) == 12


@ensureDeferred
async def test_outage_of_one_site_holds_back_only_that_one(tmp_path):
    with Site(harbour(6)) as well, Site(harbour(6)) as ill:
        nightly = Nightly(tmp_path, well, ill)
        await nightly.run()
        well.pages["/p1"] = article("p1", more=" News.")
        ill.answer = lambda _: page("Back soon", "/status")
        assert (await nightly.run()).failed
        assert (nightly.changes, len(nightly.rows)) == ([("changed", "/p1")], 12)
        assert not (await nightly.run(HTMLPLAIN_ACCEPT_LOSS=True)).failed
    notices = [row["url"] for row in nightly.rows if row["url"].startswith(ill.url())]
    assert (notices, len(nightly.rows)) == ([ill.url()], 7)  # any address gives what /status does


@ensureDeferred
async def test_duplicate_takes_the_place_of_its_original(tmp_path):
    with Site({**harbour(9), "/p8": article("p8", "/twin"), "/twin": article("p1")}) as site:
        site.etags = True
        nightly = Nightly(tmp_path, site, settings={"HTMLPLAIN_DROP_DUPLICATES": "exact"})
        site.pages["/p8"] = Reply(site.pages["/p8"], delay=0.3)
        await nightly.run()
        await nightly.run()
        assert (site.downloads, len(nightly.rows)) == ([], 9)
        del site.pages["/p1"]
        await nightly.run()
    assert nightly.changes == [("added", "/twin"), ("removed", "/p1")]


@ensureDeferred
async def test_page_limit_keeps_the_same_pages(tmp_path):
    with Site(harbour(12), etags=True) as site:
        nightly = Nightly(tmp_path, site, max_pages=6)
        await nightly.run()
        await nightly.run()
        assert (nightly.changes, len(nightly.rows)) == ([], 6)
        del site.pages["/p1"]
        await nightly.run()
    assert nightly.changes == [("added", "/p6"), ("removed", "/p1")]


@ensureDeferred
async def test_list_of_sites_may_be_edited_between_passes(tmp_path):
    with Site(harbour(3)) as gone, Site(harbour(3)) as one, Site(harbour(3)) as two:
        await Nightly(tmp_path, gone, one, two).run()
        gone.hits.clear()
        nightly = Nightly(tmp_path, one, two)
        assert not (await nightly.run()).failed
    assert changes(gone, tmp_path / "changes.jsonl") == [("removed", p) for p in gone.pages]
    assert (len(nightly.rows), gone.hits) == (6, [])
