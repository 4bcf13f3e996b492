"""Pages that need their scripts, in a real Chromium."""

import shutil
import time
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred
from scrapy.settings import Settings
from support.fetching import WatchedSite, fetch, streamed
from support.sites import Reply, page, redirect

from scrapy_htmlplain import parse
from scrapy_htmlplain.fetching import configure
from scrapy_htmlplain.fetching.errors import RenderFailed
from scrapy_htmlplain.urls import is_local

pytest.importorskip("scrapy_playwright")
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
AUTO = {"HTMLPLAIN_BROWSER": "auto", "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": 120_000}


def shell(script="", src=None):
    tag = f'<script src="{src}"></script>' if src else f"<script>{script}</script>"
    notice = "<noscript>You need to enable JavaScript to run this app.</noscript>"
    return f"<!DOCTYPE html><title>App</title>{notice}<div id=root></div>{tag}"


def showing(request):
    show = "text => root.append(text)"
    return f"fetch({request}).then(reply => reply.text(), () => 'Refused here').then({show});"


def script(code):
    return Reply(code, content_type="text/javascript")


def text(response):
    return parse(response).text()


@needs_chromium
@ensureDeferred
async def test_only_shells_are_rendered_and_nothing_is_fetched_twice():
    def echo(handler):
        streamed(lambda: [handler.body])(handler)

    extras = "<img src=/picture><link rel=stylesheet href=/style><iframe src=/frame></iframe>"
    pages = {
        "/a": Reply(shell(src="/app.js") + extras, headers={"ETag": '"shell"'}),
        "/b": shell(src="/app.js"),
        "/late": shell("setTimeout(() => root.append('Later on'), 700)"),
        "/plain": page("Written by the server") + "<script>document.write('more')</script>",
        "/same": Reply(status=304),
    }
    app = script(showing("'/api', {method: 'POST', body: 'Caf\\u00e9 ' + location.pathname}"))
    with WatchedSite({**pages, "/app.js": app, "/api": echo}) as site:
        *responses, same = await fetch(*map(site.url, pages), **AUTO)
    assert list(map(text, responses)) == ["Café /a", "Café /b", "Later on", "Written by the server"]
    assert (same.status, "ETag" in responses[0].headers) == (304, False)
    paths = sorted(visit.path for visit in site.visits)
    assert paths == sorted([*pages, "/robots.txt", "/app.js", "/api", "/api"])


@needs_chromium
@ensureDeferred
async def test_always_renders_every_page(monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 1000)  # so that the sandbox is tried, even by root
    with WatchedSite({"/": "<p>Server<script>document.write(' and script')</script>"}) as site:
        [response] = await fetch(site.url(), **{**AUTO, "HTMLPLAIN_BROWSER": "always"})
    assert text(response) == "Server and script"


@needs_chromium
@ensureDeferred
async def test_scripts_keep_to_the_rules_of_the_crawl():
    with WatchedSite() as site, WatchedSite() as other:
        away = other.url("/around")
        other.pages = {"/lib.js": script(showing("'/api'")), "/data": "Not for other origins"}
        site.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.2",
            "/api": "From the site",
            "/hop": redirect(other.url("/data")),
            "/library": shell(src=other.url("/lib.js")),
            "/forbidden": shell(showing("'/private'")),
            "/foreign": shell(showing(f"'{other.url('/data')}'")),
            "/redirected": shell(showing("'/hop'")),
            "/around": shell(
                f"new WebSocket('{away.replace('http', 'ws')}'); open('{away}');"
                f"navigator.sendBeacon('{away}'); root.append('Still here')"
            )
            + f"<link rel=prefetch href={away}>",
        }
        paths = ["/library", "/forbidden", "/foreign", "/redirected", "/around"]
        headers = {"Authorization": "s", "X-Key": "s"}
        responses = await fetch(*map(site.url, paths), **AUTO, DEFAULT_REQUEST_HEADERS=headers)
    assert list(map(text, responses)) == ["From the site", *["Refused here"] * 3, "Still here"]
    assert "/private" not in site.hits
    assert set(other.hits) == {"/robots.txt", "/lib.js", "/data"}
    for name in headers:
        assert (site.header(name), other.header(name)) == ({"s"}, {None})
    assert min(later.time - earlier.time for earlier, later in pairwise(site.visits)) >= 0.2


@needs_chromium
@ensureDeferred
async def test_page_of_another_origin_cannot_use_the_credentials():
    with WatchedSite() as site, WatchedSite() as other:
        site.pages["/"] = redirect(other.url())
        other.pages["/"] = shell(showing(f"'{site.url('/api')}'"))
        await fetch(site.url(), **AUTO, DEFAULT_REQUEST_HEADERS={"X-Key": "s"})
    assert (site.visits[-1].path, site.visits[-1].headers["X-Key"]) == ("/api", None)


@needs_chromium
@ensureDeferred
async def test_navigation_by_a_script_is_a_redirect():
    with WatchedSite({"/": shell("location.replace('/new')"), "/new": page("New")}) as site:
        [response] = await fetch(site.url(), **AUTO)
    assert (response.url, response.meta["redirect_urls"]) == (site.url("/new"), [site.url()])


@needs_chromium
@ensureDeferred
async def test_page_whose_data_is_down_fails():
    pages = {"/": shell("fetch('/api').then(() => root.append('Data'))"), "/api": Reply(status=503)}
    with WatchedSite(pages) as site:
        [error] = await fetch(site.url(), **AUTO)
    assert isinstance(error, RenderFailed)
    assert "/api: HTTP status 503" in str(error)


@needs_chromium
@ensureDeferred
async def test_page_that_hangs_costs_only_itself():
    pages = {
        "/loop": shell("while (true);"),
        "/waiting": shell(src="/never"),
        "/written": page("Written by the server") + "<script>while (true);</script>",
    }
    settings = {"HTMLPLAIN_BROWSER": "always", "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": 1000}
    with WatchedSite({**pages, "/never": lambda _: time.sleep(3)}) as site:
        loop, waiting, written = await fetch(*map(site.url, pages), **settings)
    assert [type(loop), text(written)] == [RenderFailed, "Written by the server"]
    assert isinstance(waiting, RenderFailed)


def test_missing_browser_is_an_error_at_the_start(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ValueError, match=r"no browser found.*install Chromium"):
        configure(Settings(AUTO))


@pytest.mark.parametrize("host", ["localhost", "a.localhost.", "127.0.0.2", "10.0.0.1", "::1"])
def test_hosts_that_public_pages_may_not_ask(host):
    assert is_local(host)
    assert not is_local(f"{host}.example")
