"""State folders that release 0.2.0 wrote go on. `version1/make.py` says how they were made."""

import json
import tarfile
from pathlib import Path

import pytest
from support.commands import Command
from support.datasets import read_rows
from support.old_states import HOME, REFRESH, RESUME, edited, original
from support.sites import Site

from scrapy_htmlplain import from_xexp
from scrapy_htmlplain.search import open_index

EDITED = [HOME + name for name in ("p1", "p11", "p3")]


@pytest.fixture
def go_on(tmp_path):
    def go_on(name, arguments, pages):
        """Gives the pages that were downloaded."""
        if name:
            with tarfile.open(Path(__file__).with_name("version1") / f"{name}.tar.xz") as archive:
                archive.extractall(tmp_path, filter="data")
        with Site(pages, etags=True) as site:
            proxy = {"http_proxy": site.url(""), "no_proxy": ""}
            command = Command(arguments, tmp_path, environment=proxy)
            assert command.wait() == 0, command.messages
        return sorted(site.downloads)

    return go_on


def urls(path):
    return sorted(row["url"] for row in read_rows(path))


def assert_site_is_delivered(folder, pages):
    late = sorted(url for url in pages if "late" in pages[url])
    rows = [json.loads(line) for line in (folder / "all.jsonl").read_text().splitlines()]
    assert urls(folder / "all.jsonl") == sorted(pages)
    assert sorted(row["url"] for row in rows if "late" in from_xexp(row["xexp"]).text()) == late
    with open_index(folder / "site.db") as index:
        assert sorted(index.urls()) == sorted(pages)
        assert sorted(hit.url for hit in index.search('"late"')) == late


def test_a_finished_refresh_downloads_nothing_that_is_unchanged(go_on, tmp_path):
    assert go_on("finished", REFRESH, original()) == []
    assert_site_is_delivered(tmp_path, original())
    assert (urls(tmp_path / "changes.jsonl"), len(urls(tmp_path / "log.jsonl"))) == ([], 12)
    (tmp_path / "site.db").unlink()  # of which the old folder has no copy
    go_on(None, REFRESH, original())
    assert_site_is_delivered(tmp_path, original())


@pytest.mark.parametrize("name", ["finished", "mid-refresh"])
def test_a_refresh_lists_every_change(go_on, tmp_path, name):
    downloads = go_on(name, REFRESH, edited())
    assert downloads == (EDITED if name == "finished" else [HOME + "p11"])
    assert_site_is_delivered(tmp_path, edited())
    changes = sorted((row["change"], row["url"]) for row in read_rows(tmp_path / "changes.jsonl"))
    assert changes == [*(("changed", url) for url in EDITED), ("removed", HOME + "p2")]
    assert urls(tmp_path / "log.jsonl") == sorted([*original(), *EDITED])


def test_a_killed_first_crawl_fetches_only_the_rest(go_on, tmp_path):
    assert 0 < len(go_on("mid-resume", RESUME, original())) < 10
    assert_site_is_delivered(tmp_path, original())
    assert urls(tmp_path / "log.jsonl") == sorted(original())


@pytest.mark.new_scrapy  # which wrote the job's queue
def test_an_ordinary_spiders_job_keeps_its_waiting_changes(go_on, tmp_path):
    assert HOME + "p1" not in go_on("job", ["scrapy", "runspider", "own.py"], edited())
    with open_index(tmp_path / "site.db") as index:
        assert sorted(index.urls()) == sorted(edited())
        assert sorted(hit.url for hit in index.search('"late"')) == EDITED
