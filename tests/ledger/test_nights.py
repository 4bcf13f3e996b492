"""One table of nights, against every source and every destination."""

import shutil
from urllib.request import Request, urlopen

import pytest
from support.datasets import read_rows
from support.harbour import article
from support.nightly import SOURCES, Nightly, status
from support.sites import Site, page, redirect

DOCS = [f"/docs/d{n}.html" for n in range(12)]
GUIDES = [f"/docs/guides/g{n}.html" for n in range(3)]  # too few for their loss to be an outage
BLOG = [f"/blog/b{n}.html" for n in range(5)]
HUB = "/docs/guides/"
LOGIN = "<title>Sign in</title><h1>Sign in</h1><form><input name=u><input type=password></form>"


def good_pages():
    pages = {path: article(path) for path in [*DOCS, *GUIDES, *BLOG]}
    hubs = {"/docs/": [*DOCS, HUB], HUB: GUIDES, "/blog/": BLOG}
    pages |= {path: article(path, *links) for path, links in hubs.items()}
    return {path: html.replace("<a href=/>Home</a>", "") for path, html in pages.items()}


FAULTS = {
    "a notice": page("We are making some improvements.", title="Back soon"),
    "403": status(403),
    "503": status(503),
    "a login wall": redirect("/docs/login"),
}
# Where the fault is, and whether that is enough to hold a site.
PLACES = {
    "every page": (lambda path: True, True),
    "half": (lambda path: path in DOCS[:9], True),
    "one hub": (lambda path: path == HUB, False),
    "one of two folders": (lambda path: path.startswith("/blog/"), True),
}


def spoil(site, fault, is_hit):
    def answer(path):
        if path == "/docs/login":
            return LOGIN
        return fault if is_hit(path) and path != "/robots.txt" else None

    site.answer = answer


@pytest.fixture(params=SOURCES)
def nightly(request, tmp_path, location):
    with Site(good_pages(), etags=True) as site:
        nightly = Nightly(request.param, site, tmp_path, location, ("/docs/", "/blog/"))
        assert nightly.run() == 0, nightly.messages
        assert sorted(nightly.rows()) == sorted(nightly.indexed()) == sorted(site.pages)
        if nightly.has_state:
            everything = [("added", path) for path in sorted(site.pages)]
            assert nightly.changes() == nightly.take_told() == everything
        yield nightly


def assert_good_night(nightly, rows, changes=()):
    assert nightly.run() == 0, nightly.messages
    assert nightly.rows() == rows
    indexed = nightly.indexed()
    assert indexed.keys() == rows.keys()
    assert all(rows[path].endswith(text[-30:]) for path, text in indexed.items())
    if nightly.has_state:
        assert nightly.changes() == nightly.take_told() == sorted(changes)


def test_bad_nights_lose_nothing(nightly):
    """They follow one another, so none may leave anything behind that harms the next."""
    site, rows, indexed = nightly.site, nightly.rows(), nightly.indexed()
    for fault, reply in FAULTS.items():
        for place, (is_hit, is_held) in PLACES.items():
            spoil(site, reply, is_hit)
            night = f"{fault} on {place}"
            ended = nightly.run()
            assert (nightly.rows(), nightly.indexed()) == (rows, indexed), night
            assert nightly.take_told() == [], night
            assert ended == is_held or not nightly.tells_its_status, (night, nightly.messages)
    site.answer = None
    assert_good_night(nightly, rows)


def test_good_nights_deliver_exactly_what_changed(nightly):
    site, rows = nightly.site, nightly.rows()
    assert_good_night(nightly, rows)

    site.pages[DOCS[0]] = site.pages[DOCS[0]].replace("</p>", " It is late.</p>")
    rows[DOCS[0]] += " It is late."
    assert_good_night(nightly, rows, [("changed", DOCS[0])])

    site.pages[DOCS[1]] = status(404)  # and still linked
    site.pages["/blog/"] = site.pages["/blog/"].replace(f'<a href="{BLOG[0]}"></a>', "")
    del site.pages[BLOG[0]], rows[BLOG[0]], rows[DOCS[1]]
    if nightly.source == "limits":  # a page that lost its link may be beyond the depth limit
        assert nightly.run() == 0
        assert (nightly.rows(), nightly.indexed().keys()) == (rows, {*rows, BLOG[0]})
        return
    assert_good_night(nightly, rows, [("removed", DOCS[1]), ("removed", BLOG[0])])
    if nightly.has_state:
        assert len(read_rows(nightly.folder / "log.jsonl")) == len(good_pages()) + 1

    for name in ("all.jsonl", "log.jsonl", "changes.jsonl", "site.db"):
        (nightly.folder / name).unlink(missing_ok=True)
    if "://" in nightly.index:
        urlopen(Request(f"{nightly.index}*", method="DELETE")).close()
    assert_good_night(nightly, rows)
    assert not nightly.has_state or nightly.rows("log.jsonl") == rows


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_a_full_disk_and_a_kill_change_nothing(nightly):
    site, rows, indexed = nightly.site, nightly.rows(), nightly.indexed()
    site.pages[DOCS[0]] = site.pages[DOCS[0]].replace("</p>", " It is late.</p>")
    assert nightly.run(file_size=4000) or not nightly.tells_its_status
    assert (nightly.rows(), nightly.indexed(), nightly.take_told()) == (rows, indexed, [])

    hits, command = len(site.hits), nightly.start()
    while len(site.hits) < hits + 10:
        pass
    command.process.kill()
    assert command.wait() < 0
    assert (nightly.rows(), nightly.indexed(), nightly.take_told()) == (rows, indexed, [])
    rows[DOCS[0]] += " It is late."
    assert_good_night(nightly, rows, [("changed", DOCS[0])])


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
@pytest.mark.parametrize("nightly", ["own spider", "refresh"], indirect=True)
def test_destinations_restored_from_a_backup_catch_up(nightly):
    site, rows, folder = nightly.site, nightly.rows(), nightly.folder
    for name in ("log.jsonl", "site.db"):
        shutil.copy(folder / name, folder / f"{name}.backup")
    site.pages[DOCS[0]] = site.pages[DOCS[0]].replace("</p>", " It is late.</p>")
    site.pages[DOCS[1]] = status(410)
    rows[DOCS[0]] += " It is late."
    del rows[DOCS[1]]
    assert_good_night(nightly, rows, [("changed", DOCS[0]), ("removed", DOCS[1])])
    log = read_rows(folder / "log.jsonl")
    for name in ("log.jsonl", "site.db"):
        shutil.copy(folder / f"{name}.backup", folder / name)
    assert_good_night(nightly, rows)
    assert read_rows(folder / "log.jsonl") == log
