"""Default headers that may be secret go only where the user sent the crawl."""

from types import SimpleNamespace

import pytest
from pytest_twisted import ensureDeferred
from scrapy import Request
from scrapy.downloadermiddlewares import cookies
from scrapy.settings import Settings
from scrapy.signalmanager import SignalManager
from support.crawls import crawl
from support.fetching import PoliteSpider, WatchedSite, fetch
from support.sites import Reply, page, redirect
from tldextract import TLDExtract

from scrapy_htmlplain.fetching.credentials import CredentialsMiddleware

SECRETS = {"authorization": "Bearer s", "X-Api-Key": "s", "cookie": "id=s", "Anything": "s"}
HEADERS = {**SECRETS, "accept-language": "de", "X-Unset": None}


@pytest.mark.parametrize("has_jar", [True, False])
@pytest.mark.parametrize("moved", ["/", "/robots.txt", "refresh"])
@ensureDeferred
async def test_redirect_carries_none_away_and_they_return_with_it(moved, has_jar):
    with WatchedSite({"/": page("home"), "/back": page("back")}) as site, WatchedSite() as other:
        other.pages["/away"] = redirect(site.url("/back"))
        if moved == "refresh":
            site.pages["/"] = f'<meta http-equiv=refresh content="0; url={other.url("/away")}">'
        else:
            site.pages[moved] = redirect(other.url("/away"), 307)
        await fetch(site.url(), DEFAULT_REQUEST_HEADERS=HEADERS, COOKIES_ENABLED=has_jar)
    assert "/back" in site.hits
    for name, value in SECRETS.items():
        assert (site.header(name), other.header(name)) == ({value}, {None})
    assert other.header("Accept-Language") == {"de"}


@ensureDeferred
async def test_cookies_of_the_user_and_of_the_site_go_together():
    first = Reply(status=302, headers={"Location": "/next", "Set-Cookie": "b=new"})
    with WatchedSite({"/": first}) as site:
        await fetch(site.url(), DEFAULT_REQUEST_HEADERS={"Cookie": "a=1; b=2"})
    assert [visit.headers["Cookie"] for visit in site.visits[1:]] == ["a=1; b=2", "a=1; b=new"]


@ensureDeferred
async def test_a_cookie_makes_no_download_of_the_public_suffix_list(monkeypatch):
    downloads = []
    monkeypatch.setattr("requests.Session.get", lambda *given, **_: downloads.append(given))
    monkeypatch.setattr(cookies, "_split_domain", TLDExtract(cache_dir=None))
    first = Reply(status=302, headers={"Location": "/next", "Set-Cookie": "a=1"})
    with WatchedSite({"/": first}) as site:
        await fetch(site.url())
    assert (site.visits[-1].headers["Cookie"], downloads) == ("a=1", [])
    assert cookies._is_public_domain("github.io")


@ensureDeferred
async def test_start_requests_name_their_origins_and_what_follows_them_does_not():
    class Own(PoliteSpider):
        def parse(self, response):
            yield from response.follow_all(css="a", meta=response.meta)

    with WatchedSite() as site, WatchedSite({"/a": page("a"), "/b": page("b")}) as other:
        site.pages |= {"/": page("home", other.url("/a")), "/moved": redirect(other.url("/b"))}
        urls = [site.url(), site.url("/moved")]
        await crawl(Own, {"DEFAULT_REQUEST_HEADERS": {"Key": "s"}}, urls=urls)
    assert {"/a", "/b"} <= set(other.hits)
    assert (site.header("Key"), other.header("Key")) == ({"s"}, {None})


@pytest.mark.parametrize(
    ("named", "url", "is_sent"),
    [
        ("https://Site.example:443/docs/", "https://site.example/other", True),
        ("http://site.example", "https://site.example/", True),
        ("https://bücher.example/", "https://xn--bcher-kva.example/", True),
        ("https://site.example/", "http://site.example/", False),
        ("https://site.example/", "https://site.example:8443/", False),
        ("https://site.example/", "https://www.site.example/", False),
        ("https://site.example/", "https://site.example@other.example/", False),
        ("https://site.example/", "https://other.example?@site.example/", False),
        ("https://site.example/", "ftp://site.example/", False),
    ],
)
def test_what_counts_as_the_same_origin(named, url, is_sent):
    settings = Settings({"DEFAULT_REQUEST_HEADERS": {"Key": "s"}})
    spider = SimpleNamespace(start_urls=[named])
    crawler = SimpleNamespace(settings=settings, spider=spider, signals=SignalManager())
    request = Request(url, headers={"Key": "s"})
    CredentialsMiddleware(crawler).process_request(request)
    assert ("Key" in request.headers) == is_sent
