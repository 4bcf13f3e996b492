"""An index on a site's bad night, in real crawls. tests/filters has the judgement's own cases."""

import random

import pytest
from pytest_twisted import ensureDeferred
from scrapy import signals
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.utils.asyncio import call_later
from support.crawls import UrlSpider, crawl
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain import SiteSpider
from scrapy_htmlplain.crawling.run import run_of
from scrapy_htmlplain.search import Unavailable, open_index
from scrapy_htmlplain.search.sqlite.engine import SqliteEngine
from scrapy_htmlplain.urls import page_key

TOPICS = ["anchors", "buoys", "cargo", "docks", "engines", "ferries", "gulls", "hulls", "islands"]
TOPICS += ["jetties", "keels", "locks"]
NOTICE = page("We will be back soon.", title="Maintenance")


def article(topic, verb="leaves"):
    text = f"The boat {verb} at dawn. {topic}-news: {topic[::-1]} and {topic}ish. " * 3
    return page(text, title=topic.title())


def harbour(count=4, verb="leaves"):
    pages = {f"/{topic}": article(topic, verb) for topic in TOPICS[:count]}
    return {
        "/": page("Welcome to the harbour and all of its boats.", *pages, title="Home"),
        **pages,
    }


def contents(location):
    with open_index(location) as index:
        pages = index.stored([page_key(url) for url in index.urls()])
        return {page.url: " ".join(chunk["text"] for chunk in page.chunks) for page in pages}


async def fetch(site, location="site.db", settings=None, spider=UrlSpider, paths=None, **arguments):
    urls = [site.url(path) for path in paths or site.pages if not path.startswith("/login")]
    return await crawl(
        spider, {"HTMLPLAIN_INDEX": location, **(settings or {})}, urls=urls, **arguments
    )


def ending(result):
    return result.stats["finish_reason"], bool(result.stats.get("finish_reason_error"))


def login(path):
    return f"/login?next={path[1:]}"


OUTAGES = {
    "404": (lambda path: Reply(status=404), {}),
    "noindex": (lambda path: Reply(harbour()[path], headers={"X-Robots-Tag": "noindex"}), {}),
    "maintenance": (lambda path: NOTICE, {}),
    "stamped": (
        lambda path: page(f"No {path} just now. Ray {id(path):x}, 03:{len(path)}. " * 9),
        {},
    ),
    "empty": (lambda path: "", {}),
    "shell": (lambda path: f"<title>{path}</title><div id=app></div><script></script>", {}),
    "login for good": (lambda path: redirect(login(path), 301), {}),
    "login for now": (lambda path: redirect(login(path)), {}),
    "duplicates": (lambda path: NOTICE, {"HTMLPLAIN_DROP_DUPLICATES": True}),
    "too short": (lambda path: NOTICE, {"HTMLPLAIN_MIN_CHARS": 30}),
}


@pytest.mark.parametrize("name", OUTAGES)
@ensureDeferred
async def test_an_outage_changes_nothing_and_fails_the_crawl(name, caplog):
    reply, settings = OUTAGES[name]
    with Site(harbour()) as site:
        await fetch(site, settings=settings)
        before = contents("site.db")
        site.pages = {path: reply(path) for path in harbour()}
        site.pages |= {login(path): page("Log in first.") for path in harbour()}
        result = await fetch(site, settings=settings)
    assert len(before) == 5
    assert contents("site.db") == before
    assert ending(result) == ("outage", True)
    assert result.stats["htmlplain/index/held"] == 5
    assert f"{site.url()} is held, and keeps its old pages: of its 5 known" in caplog.text


@ensureDeferred
async def test_each_site_is_judged_alone_and_a_loss_can_be_accepted(location):
    with Site(harbour(8)) as large, Site(harbour(1)) as small:
        urls = [site.url(path) for site in (large, small) for path in site.pages]
        await crawl(settings={"HTMLPLAIN_INDEX": location}, urls=urls)
        large.pages = harbour(8, "sails")
        del large.pages["/docks"]
        small.pages = {"/": NOTICE}
        result = await crawl(settings={"HTMLPLAIN_INDEX": location}, urls=urls)
        now = contents(location)
        assert ending(result) == ("outage", True)
        assert [url for url in urls if url not in now] == [large.url("/docks")]
        assert sum("sails" in text for text in now.values()) == 7
        assert "Welcome" in now[small.url()]

        settings = {"HTMLPLAIN_INDEX": location, "HTMLPLAIN_ACCEPT_LOSS": True}
        assert ending(await crawl(settings=settings, urls=urls)) == ("finished", False)
        now = contents(location)
        assert (len(now), now[small.url()]) == (9, "We will be back soon.")


@pytest.mark.parametrize("reply", [NOTICE, Reply(status=404), redirect("/login")])
@ensureDeferred
async def test_a_spider_that_gets_no_further_than_the_front_page(reply):
    class Follower(UrlSpider):
        def parse(self, response):
            yield {}
            yield from response.follow_all(css="a")

    with Site(harbour()) as site:
        await fetch(site, spider=Follower, paths=["/"])
        before = contents("site.db")
        site.pages = {"/": reply, "/login": page("Log in first.")}
        result = await fetch(site, spider=Follower, paths=["/"])
    assert len(before) == 5
    assert contents("site.db") == before
    assert ending(result) == ("outage", True)


@ensureDeferred
async def test_a_site_that_moves_is_no_loss(location):
    with Site(harbour()) as site:
        await fetch(site, location)
        site.pages = {f"/new{path}": html for path, html in harbour().items()}
        site.pages |= {path: redirect(f"/new{path}", 301) for path in harbour()}
        result = await fetch(site, location, paths=harbour())
    assert ending(result) == ("finished", False)
    assert sorted(contents(location)) == sorted(site.url(f"/new{path}") for path in harbour())


@ensureDeferred
async def test_a_stricter_filter_is_no_loss():
    with Site(harbour()) as site:
        await fetch(site)
        result = await fetch(site, settings={"HTMLPLAIN_MIN_CHARS": 10_000})
    assert (ending(result), contents("site.db")) == (("finished", False), {})


@ensureDeferred
async def test_pages_that_answer_304_count_as_reached():
    with Site(harbour(8)) as site:
        await fetch(site)
        site.pages = {path: Reply(status=304) for path in site.pages}
        site.pages |= {f"/{topic}": Reply(status=404) for topic in TOPICS[:3]}
        result = await fetch(site)
    assert (ending(result), len(contents("site.db"))) == (("finished", False), 6)


class StopsEarly(UrlSpider):
    def parse(self, response):
        yield {}
        if response.url == self.urls[-1]:
            raise CloseSpider("cancelled")


@pytest.mark.parametrize("rest", [NOTICE, None])
@ensureDeferred
async def test_the_verdict_waits_for_a_resumed_crawl_to_end(rest):
    job = {"JOBDIR": "job"}
    with Site(harbour()) as site:
        await fetch(site)
        before = contents("site.db")
        site.pages = {path: rest or html for path, html in harbour().items()} | {"/cargo": NOTICE}
        first = await fetch(site, settings=job, spider=StopsEarly, paths=["/cargo"])
        assert (ending(first), contents("site.db")) == (("cancelled", False), before)
        second = await fetch(site, settings=job)
    assert site.hits.count("/cargo") == 2
    assert contents("site.db") == before
    assert ending(second) == (("outage", True) if rest else ("finished", False))


class WaitsForMore(UrlSpider):
    """Stays open, as a worker on a queue does, until the index has what it is looking for."""

    async def start(self):
        self.crawler.signals.connect(self.wait, signals.spider_idle)
        async for request in super().start():
            yield request

    def wait(self):
        if not self.is_there():
            call_later(0.1, self.crawler.engine._spider_idle)
            raise DontCloseSpider


@ensureDeferred
async def test_a_worker_that_stays_open_indexes_new_pages_and_edits():
    def having(word):
        return lambda: sum(word in text for text in contents("site.db").values()) == 12

    settings = {"CLOSESPIDER_TIMEOUT": 60}
    with Site(harbour(12)) as site:
        first = await fetch(site, settings=settings, spider=WaitsForMore, is_there=having("leaves"))
        site.pages = harbour(12, "sails")
        second = await fetch(site, settings=settings, spider=WaitsForMore, is_there=having("sails"))
    assert ending(first) == ending(second) == ("finished", False)


class Down(SqliteEngine):
    def write(self, pages):
        raise Unavailable("down")


@ensureDeferred
async def test_a_resumed_crawl_first_indexes_what_was_saved(tmp_path):
    job = {"JOBDIR": "job", "HTMLPLAIN_INDEX_RETRY_SECONDS": 0}
    with Site(harbour(1)) as site:
        for _ in range(2):
            result = await fetch(site, settings={**job, "HTMLPLAIN_INDEX_ENGINE": Down})
            assert ending(result) == ("index_failed", True)
        assert ending(await fetch(site, settings=job)) == ("finished", False)
    assert len(site.hits) == len(contents("site.db")) == 2
    assert not list(tmp_path.glob("*.jsonl"))


@ensureDeferred
async def test_a_page_that_is_nowhere_fails_the_crawl(tmp_path, caplog):
    (tmp_path / "file").touch()
    settings = {
        "HTMLPLAIN_INDEX_ENGINE": Down,
        "HTMLPLAIN_INDEX_RETRY_SECONDS": 0,
        "HTMLPLAIN_INDEX_REPLAY_FILE": "file/replay.jsonl",
    }
    with Site(harbour(1)) as site:
        result = await fetch(site, settings=settings)
    assert "2 page(s) were neither indexed nor saved" in caplog.text
    assert ending(result) == ("index_failed", True)


@pytest.mark.parametrize("error", [OSError, ValueError])
@ensureDeferred
async def test_a_page_that_cannot_be_converted_fails_the_crawl(error, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr("scrapy_htmlplain.crawling.harvest.page_of", fail)
    with Site(harbour(1)) as site:
        result = await fetch(site)
    assert len(result.items) == 2
    assert ending(result) == ("index_failed", True)


@pytest.mark.parametrize("failures", [1, 1000])
@ensureDeferred
async def test_an_index_that_cannot_be_read_is_still_guarded(failures):
    left = [failures]

    class Unreadable(SqliteEngine):
        def stored(self, ids):
            left[0] -= 1
            if left[0] >= 0:
                raise Unavailable("busy")
            return super().stored(ids)

    settings = {"HTMLPLAIN_INDEX_ENGINE": Unreadable, "HTMLPLAIN_INDEX_RETRY_SECONDS": 0}
    with Site(harbour()) as site:
        await fetch(site)
        site.pages = harbour(verb="sails")
        assert ending(await fetch(site, settings=settings)) == ("finished", False)
        edited = contents("site.db")
        left[0], site.pages = failures, dict.fromkeys(site.pages, NOTICE)
        assert ending(await fetch(site, settings=settings)) == ("outage", True)
    assert sum("sails" in text for text in edited.values()) == 4
    assert contents("site.db") == edited


@ensureDeferred
async def test_a_full_disk_under_the_held_changes_fails_the_crawl(caplog):
    class FillsTheDisk(UrlSpider):
        async def start(self):
            run_of(self.crawler).ledger.db.run("PRAGMA max_page_count = 1")
            async for request in super().start():
                yield request

    with Site(harbour()) as site:
        await fetch(site)
        site.pages["/cargo"] = page(random.Random(1).randbytes(50_000).hex(" ", 4))
        result = await fetch(site, spider=FillsTheDisk)
    assert ending(result) == ("failed", True)
    assert "disk is full" in caplog.text


@ensureDeferred
async def test_the_site_spider_asks_for_every_known_page_before_the_verdict():
    with Site(harbour()) as site:
        await crawl(SiteSpider, {"HTMLPLAIN_INDEX": "site.db"}, url=site.url())
        site.pages["/"] = page("Closed.", title="Home")
        del site.pages["/cargo"]
        result = await crawl(SiteSpider, {"HTMLPLAIN_INDEX": "site.db"}, url=site.url())
        assert contents("site.db")[site.url()] == "Closed."
        assert len(contents("site.db")) == 4
    assert ending(result) == ("finished", False)
