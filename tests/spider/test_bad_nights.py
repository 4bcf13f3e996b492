"""A dataset is replaced only by a crawl that got its site, and a resumed crawl gets the rest."""

import sqlite3

import pytest
from pytest_twisted import ensureDeferred
from support.datasets import read_rows
from support.harbour import article, dead_url, harbour, kept_crawl
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain.datasets.targets import DatasetError
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.ledger.database import Database, StateError


def down_after(site, count):
    return lambda _: Reply(status=503) if len(site.hits) > count else None


NIGHTS = {
    "start page fails": lambda path: Reply(status=500) if path == "/" else None,
    "every link is dead": lambda path: Reply(status=404) if path[:2] == "/p" else None,
    "a third is unavailable": lambda p: Reply(status=502) if p[-1] in "147" else None,
    "maintenance page": lambda path: page("Back soon"),
    "login": lambda path: page("Log in") if path == "/login" else redirect("/login"),
}


@pytest.mark.parametrize("night", NIGHTS)
@ensureDeferred
async def test_bad_night_leaves_the_old_dataset(tmp_path, night):
    out = tmp_path / "p.jsonl"
    with Site(harbour(24)) as site:
        assert not (await kept_crawl(site.url(), overwrite_output=out)).failed
        before, site.answer = out.read_bytes(), NIGHTS[night]
        assert (await kept_crawl(site.url(), overwrite_output=out)).failed
    assert out.read_bytes() == before


@ensureDeferred
async def test_server_that_goes_down_near_the_end_fails_the_crawl(tmp_path):
    out = tmp_path / "p.jsonl"
    with Site({f"/{n}": article(f"p{n}", f"/{n + 1}") for n in range(20)}) as site:
        site.answer = down_after(site, 16)
        assert (await kept_crawl(site.url("/0"), overwrite_output=out)).failed
    assert not out.exists()
    assert len(read_rows(f"{out}.partial", "p.jsonl")) > 10


@ensureDeferred
async def test_site_that_is_down_is_left_alone():
    with Site(harbour(200)) as site:
        site.answer = down_after(site, 5)
        assert (await kept_crawl(site.url())).failed
    assert len(site.hits) < 40


@ensureDeferred
async def test_a_few_failing_pages_are_no_failure(tmp_path):
    broken = {"/p1": Reply(status=500), "/p2": Reply(status=403), "/p3": Reply(status=404)}
    with Site({**harbour(8), **broken}) as site:
        assert not (await kept_crawl(site.url(), overwrite_output=tmp_path / "p.csv")).failed
    assert len(read_rows(tmp_path / "p.csv")) == 5


@ensureDeferred
async def test_real_loss_can_be_accepted(tmp_path):
    out = tmp_path / "p.jsonl"
    with Site(harbour(12)) as site:
        await kept_crawl(site.url(), overwrite_output=out)
        site.answer = NIGHTS["every link is dead"]
        result = await kept_crawl(site.url(), {"HTMLPLAIN_ACCEPT_LOSS": True}, overwrite_output=out)
    assert (result.failed, len(read_rows(out))) == (False, 1)


@ensureDeferred
async def test_dataset_is_not_replaced_by_nothing(tmp_path):
    (out := tmp_path / "p.jsonl").write_text("old")
    with Site(harbour(2)) as site:
        result = await kept_crawl(site.url(), {"HTMLPLAIN_MIN_CHARS": 9999}, overwrite_output=out)
    assert (result.failed, out.read_text()) == (True, "old")


@pytest.mark.parametrize("night", NIGHTS)
@ensureDeferred
async def test_resume_after_a_bad_night_gives_every_page_once(tmp_path, night):
    options = {"overwrite_output": tmp_path / "p.parquet", "resume": tmp_path / "state"}
    with Site(harbour(24)) as site:
        await kept_crawl(site.url(), overwrite_output=tmp_path / "p.parquet")
        site.answer = NIGHTS[night]
        assert (await kept_crawl(site.url(), **options)).failed
        site.answer = None
        assert not (await kept_crawl(site.url(), **options)).failed
    rows = read_rows(tmp_path / "p.parquet")
    assert site.paths(rows) == sorted(site.pages)
    assert all("ferry" in row["main_text"] for row in rows)


@ensureDeferred
async def test_each_leg_adds_its_pages_once(tmp_path):
    (added := tmp_path / "a.jsonl").write_text('{"url": "old"}\n')
    options = {"output": added, "overwrite_output": tmp_path / "p.json", "resume": tmp_path / "s"}
    sizes = []
    with Site({**harbour(12), "/p5": [Reply(status=503), article("p5")]}) as site:
        for _ in range(4):
            await kept_crawl(site.url(), max_pages=5, **options)
            sizes.append((len(read_rows(added)), len(read_rows(tmp_path / "p.json"))))
    assert sizes == [(6, 5), (11, 10), (13, 12), (13, 12)]
    assert site.paths(read_rows(added)) == [*sorted(site.pages), "old"]


@ensureDeferred
async def test_stop_between_two_renames_adds_nothing_twice(tmp_path, monkeypatch):
    options = {"output": [tmp_path / "a.jsonl", tmp_path / "b.csv"], "resume": tmp_path / "state"}
    publish = DatasetWriter.publish

    def fail_on_the_second(writer):
        if writer.target.format == "csv":
            raise DatasetError("no space")
        publish(writer)

    with Site(harbour(4)) as site:
        with monkeypatch.context() as patch:
            patch.setattr(DatasetWriter, "publish", fail_on_the_second)
            assert (await kept_crawl(site.url(), **options)).failed
        assert not (await kept_crawl(site.url(), **options)).failed
    assert [site.paths(read_rows(path)) for path in options["output"]] == [sorted(site.pages)] * 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"start": "/p1"}, "other start URLs"),
        ({"settings": {"HTMLPLAIN_FIELDS": "markdown"}}, "other fields"),
        ({"settings": {"HTMLPLAIN_EXCLUDE": "h1"}}, "other selectors"),
        ({"max_depth": 3}, "another scope"),
        ({"output": "-"}, "other outputs"),
    ],
)
@ensureDeferred
async def test_folder_of_another_command_is_refused(tmp_path, change, reason):
    change = dict(change)
    with Site(harbour(3)) as site:
        await kept_crawl(site.url(), resume=tmp_path)
        with pytest.raises(StateError, match=reason):
            await kept_crawl(site.url(change.pop("start", "/")), resume=tmp_path, **change)


@ensureDeferred
async def test_folders_that_cannot_be_used(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/requests.seen").touch()
    with pytest.raises(StateError, match="earlier release"):
        await kept_crawl(dead_url(), resume=tmp_path / "old")
    running = Database(tmp_path / "new")
    with pytest.raises(StateError, match="still running"):
        Database(tmp_path / "new")
    running.close()
    with sqlite3.connect(tmp_path / "new/journal.db") as later:
        later.execute("PRAGMA user_version = 99")
    later.close()
    with pytest.raises(StateError, match="newer release"):
        Database(tmp_path / "new")


def test_transaction_that_sqlite_undid_is_never_continued(tmp_path):
    journal = Database(tmp_path)
    journal.connection.rollback()
    journal.note("half", "of a page")
    with pytest.raises(sqlite3.OperationalError, match="earlier write failed"):
        journal.commit()
    journal.close()
