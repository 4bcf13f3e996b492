"""robots.txt, as RFC 9309 has it."""

import gzip
from itertools import chain, repeat

import pytest
from pytest_twisted import ensureDeferred
from support.fetching import WatchedSite, fetch, streamed
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain.fetching import robots_txt
from scrapy_htmlplain.fetching.errors import Forbidden, RobotsUnavailable
from scrapy_htmlplain.fetching.robots_txt import Rules

RULES = b"User-agent: *\nDisallow: /private\n"
PAGES = {"/": page("home"), "/private": page("private")}
GZIP = {"Content-Encoding": "gzip"}


@pytest.mark.parametrize(
    ("text", "is_allowed"),
    [
        ("User-agent: htmlplain\nDisallow: /", False),
        ("user-agent:HTMLPlain/1.0 # us\r\ndisallow:/a", False),
        ("User-agent: other\rUser-agent: htmlplain\rDisallow: /", False),
        ("User-agent: htmlplain\nDisallow: /b\n\nUser-agent: htmlplain\nDisallow: /a", False),
        ("User-agent: *\nDisallow: /\nUser-agent: htmlplain\nDisallow:", True),
        ("User-agent: *\nDisallow: /\nUser-agent: crawler\nAllow: /", False),
        ("User-agent: crawler\nUser-agent: Scrapy\nUser-agent: a\nDisallow: /", True),
        ("User-agent: html\nUser-agent: htmlplain-news\nUser-agent: us\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nAllow: /a$", True),
        ("User-agent: * Disallow: /b\nDisallow: /a", False),
        ("Disallow: /", True),
        ("User-agent: htmlplain\nCrawl-delay: 0\nUser-agent: x\nDisallow: /", False),
        ("User-agent: *\nContent-Signal: ai-train=no\n\nUser-agent: x\nDisallow: /", False),
        ("User-agent: *\nDisallow:\nUser-agent: x\nDisallow: /", True),
        ("User-agent: *\nDissalow: /b\nUser-agent: x\nDisallow: /", True),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_our_own_group_or_the_general_one_applies(text, is_allowed, encoding):
    assert Rules(text.encode(encoding), "htmlplain").allow("http://localhost/a") == is_allowed


def test_allowing_an_index_file_does_not_allow_its_folder():
    rules = Rules(b"User-agent: *\nDisallow: /\nAllow: /index.html", "htmlplain")
    assert rules.allow("http://localhost/index.html")
    assert not rules.allow("http://localhost/")


def test_delay_for_another_crawler_is_not_ours():
    text = b"User-agent: x\nCrawl-delay: 90\n\nUser-agent: *\nDisallow: /b"
    assert Rules(text, "htmlplain").crawl_delay == 0


@pytest.mark.parametrize("status", [500, 501, 503, 429])
@ensureDeferred
async def test_server_error_forbids_that_site_alone(status):
    with Site({**PAGES, "/robots.txt": Reply(status=status)}) as down, Site(PAGES) as up:
        *refused, fine = await fetch(down.url(), down.url("/a"), up.url(), RETRY_TIMES=0)
    assert [type(error) for error in refused] == [RobotsUnavailable] * 2
    assert f"HTTP status {status}" in str(refused[0])
    assert (down.hits, fine.status) == (["/robots.txt"], 200)


@pytest.mark.parametrize(
    "robots", [lambda handler: None, Reply(gzip.compress(RULES)[:-12], headers=GZIP)]
)
@ensureDeferred
async def test_no_answer_or_half_an_answer_forbids(robots):
    with WatchedSite({**PAGES, "/robots.txt": robots}) as site:
        [error] = await fetch(site.url())
    assert isinstance(error, RobotsUnavailable)
    assert {visit.path for visit in site.visits} == {"/robots.txt"}


@pytest.mark.parametrize(
    "robots",
    [
        Reply(RULES, status=401),
        Reply(RULES, status=403),
        Reply(status=404),
        redirect("/robots.txt"),
    ],
)
@ensureDeferred
async def test_missing_file_allows_everything(robots):
    with Site({**PAGES, "/robots.txt": robots}) as site:
        [response] = await fetch(site.url("/private"))
    assert response.status == 200


@pytest.mark.parametrize(
    "robots",
    [
        [Reply(status=503), Reply(RULES)],
        Reply(b"# padding\n" * 51_000 + RULES),
        Reply(RULES + b"# padding\n" * 200_000),
        Reply(gzip.compress(RULES + b"# padding\n" * 200_000), headers=GZIP),
        streamed(lambda: chain([RULES], repeat(b"# padding\n" * 1000)), "text/plain"),
        Reply(b'<meta http-equiv=refresh content="0; url=/">\n' + RULES),
    ],
    ids=["retried", "500 KiB", "larger", "compressed", "endless", "refresh"],
)
@ensureDeferred
async def test_rules_are_found(robots):
    with WatchedSite({**PAGES, "/robots.txt": robots}) as site:
        home, private = await fetch(site.url(), site.url("/private"))
    assert (home.status, type(private)) == (200, Forbidden)


@ensureDeferred
async def test_rules_behind_five_redirects_hold_for_the_first_host_alone():
    with Site({**PAGES, "/5": Reply(RULES)}) as other, Site(PAGES) as site:
        site.pages["/robots.txt"] = redirect(other.url("/1"), 301)
        other.pages |= {f"/{n}": redirect(f"/{n + 1}") for n in range(1, 5)}
        here, there = await fetch(site.url("/private"), other.url("/private"))
    assert (type(here), there.status) == (Forbidden, 200)


@ensureDeferred
async def test_redirect_to_a_forbidden_page_and_the_switch():
    with Site({**PAGES, "/robots.txt": Reply(RULES), "/": redirect("/private")}) as site:
        assert isinstance((await fetch(site.url()))[0], Forbidden)
        assert (await fetch(site.url(), ROBOTSTXT_OBEY=False))[0].status == 200


@ensureDeferred
async def test_old_rules_are_read_again_and_outlast_a_failure(monkeypatch):
    monkeypatch.setattr(robots_txt, "_SECONDS_KEPT", 0)
    robots = [Reply(""), Reply(RULES), Reply(status=500)]
    with Site({"/robots.txt": robots, "/private1": page("one")}) as site:
        urls = [site.url(f"/private{n}") for n in (1, 2, 3)]
        first, *later = await fetch(*urls, RETRY_TIMES=0)
    assert (first.status, [type(error) for error in later]) == (200, [Forbidden] * 2)
