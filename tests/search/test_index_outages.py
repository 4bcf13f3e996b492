"""An index on a site's bad night, in real crawls. tests/filters has the judgement's own cases."""

import pytest
from pytest_twisted import ensureDeferred
from scrapy import Request, Spider, signals
from scrapy.exceptions import CloseSpider
from support.crawls import UrlSpider, crawl
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain import SiteSpider
from scrapy_htmlplain.scrapy_support import state
from scrapy_htmlplain.search import Unavailable, open_index
from scrapy_htmlplain.search.engine import page_id
from scrapy_htmlplain.search.sqlite.engine import SqliteEngine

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
        pages = index.stored([page_id(url) for url in index.urls()])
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
    assert f"outage of {site.url()}: of the 5 known" in caplog.text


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


@pytest.mark.parametrize(("rest", "notices"), [(NOTICE, 0), (None, 1)])
@ensureDeferred
async def test_the_verdict_waits_for_a_resumed_crawl_to_end(rest, notices):
    job = {"JOBDIR": "job"}
    with Site(harbour()) as site:
        await fetch(site)
        before = contents("site.db")
        site.pages = {path: rest or html for path, html in harbour().items()} | {"/cargo": NOTICE}
        first = await fetch(site, settings=job, spider=StopsEarly, paths=["/cargo"])
        assert (ending(first), contents("site.db")) == (("cancelled", False), before)
        second = await fetch(site, settings=job)
    assert site.hits.count("/cargo") == 2
    assert sum("back soon" in text for text in contents("site.db").values()) == notices
    assert ending(second) == (("outage", True) if rest else ("finished", False))


class Checkpoints(Spider):
    """Fetches `urls` in turn, then sends a checkpoint and notes what the index holds."""

    name = "checkpoints"

    async def start(self):
        self.crawler.signals.connect(self.next, signals.item_scraped)
        yield Request(self.urls.pop())

    def parse(self, response):
        yield {}

    async def next(self):
        if self.urls:
            self.crawler.engine.crawl(Request(self.urls.pop()))
        else:
            replies = await self.crawler.signals.send_catch_log_async(state.checkpoint)
            self.seen.extend([contents("site.db"), [reply for _, reply in replies if reply]])


@ensureDeferred
async def test_new_pages_and_plain_edits_do_not_wait_for_the_end():
    with Site(harbour(12)) as site:
        await fetch(site, spider=Checkpoints, seen=(first := []))
        site.pages = harbour(12, "sails")
        await fetch(site, spider=Checkpoints, seen=(second := []))
    assert (len(first[0]), first[1]) == (13, [])
    assert sum("sails" in text for text in second[0].values()) == 2
    assert sum("sails" in text for text in contents("site.db").values()) == 12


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
async def test_a_checkpoint_fails_if_a_page_is_nowhere(tmp_path):
    (tmp_path / "file").touch()
    settings = {
        "HTMLPLAIN_INDEX_ENGINE": Down,
        "HTMLPLAIN_INDEX_RETRY_SECONDS": 0,
        "HTMLPLAIN_INDEX_REPLAY_FILE": "file/replay.jsonl",
    }
    with Site(harbour(1)) as site:
        result = await fetch(site, settings=settings, spider=Checkpoints, seen=(seen := []))
    assert "2 page(s) were neither indexed nor saved" in str(seen[1])
    assert ending(result) == ("index_failed", True)


@pytest.mark.parametrize(("error", "is_safe"), [(OSError, False), (ValueError, True)])
@ensureDeferred
async def test_a_page_that_cannot_be_converted_fails_the_crawl(error, is_safe, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr("scrapy_htmlplain.crawling.index_pages.page_of", fail)
    with Site(harbour(1)) as site:
        result = await fetch(site, spider=Checkpoints, seen=(seen := []))
    assert (len(result.items), not seen[1]) == (2, is_safe)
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
            state.crawl_state(self.crawler).execute("PRAGMA max_page_count = 1")
            async for request in super().start():
                yield request

    with Site(harbour()) as site:
        await fetch(site)
        site.pages["/cargo"] = page("A far longer text. " * 1000)
        result = await fetch(site, spider=FillsTheDisk)
    assert ending(result) == ("index_failed", True)
    assert "disk is full" in caplog.text


@ensureDeferred
async def test_the_site_spider_asks_for_every_known_page_before_the_verdict():
    with Site(harbour()) as site:
        await crawl(SiteSpider, {"HTMLPLAIN_INDEX": "site.db"}, url=site.url())
        site.pages["/"] = page("Closed.")
        result = await crawl(SiteSpider, {"HTMLPLAIN_INDEX": "site.db"}, url=site.url())
        assert contents("site.db")[site.url()] == "Closed."
    assert ending(result) == ("finished", False)
