"""Pages that need their scripts, in a real Chromium."""

import shutil
import time
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.utils.defer import deferred_from_coro
from support.crawls import UrlSpider, crawl
from support.fetching import WatchedSite, fetch, streamed
from support.sites import Reply, page, redirect

from scrapy_htmlplain import parse
from scrapy_htmlplain.fetching import configure
from scrapy_htmlplain.fetching.browser import tab
from scrapy_htmlplain.fetching.browser.addresses import AddressGuard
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
        "/worker": shell("new Worker('/worker.js').onmessage = event => root.append(event.data)"),
        "/plain": page("Written by the server") + "<script>document.write('more')</script>",
        "/same": Reply(status=304),
    }
    worker = script(
        "fetch('/api', {method: 'POST', body: 'Work'})"
        ".then(reply => reply.text()).then(postMessage)"
    )
    app = script(showing("'/api', {method: 'POST', body: 'Caf\\u00e9 ' + location.pathname}"))
    with WatchedSite({**pages, "/app.js": app, "/worker.js": worker, "/api": echo}) as site:
        *responses, same = await fetch(*map(site.url, pages), **AUTO)
    expected = ["Café /a", "Café /b", "Later on", "Work", "Written by the server"]
    assert list(map(text, responses)) == expected
    assert (same.status, "ETag" in responses[0].headers) == (304, False)
    paths = sorted(visit.path for visit in site.visits)
    assert paths == sorted([*pages, "/robots.txt", "/app.js", "/worker.js", *["/api"] * 3])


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
            "/robots.txt": "User-agent: *\nCrawl-delay: 0.2",
            "/api": "From the site",
            "/hop": redirect(other.url("/data")),
            "/library": shell(src=other.url("/lib.js")),
            "/foreign": shell(showing(f"'{other.url('/data')}'")),
            "/redirected": shell(showing("'/hop'")),
            "/around": shell(
                f"new WebSocket('{away.replace('http', 'ws')}'); open('{away}');"
                f"navigator.sendBeacon('{away}'); root.append('Still here')"
            )
            + f"<link rel=prefetch href={away}>",
        }
        paths = ["/library", "/foreign", "/redirected", "/around"]
        headers = {"Authorization": "s", "X-Key": "s"}
        responses = await fetch(*map(site.url, paths), **AUTO, DEFAULT_REQUEST_HEADERS=headers)
    assert list(map(text, responses)) == ["From the site", *["Refused here"] * 2, "Still here"]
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
async def test_page_whose_data_is_down_or_refused_fails(monkeypatch):
    monkeypatch.setattr(tab, "_QUIET_LOOKS_AT_SHELL", 4)
    pages = {
        "/down": shell("fetch('/503').then(() => root.append('Data'))"),
        "/refused": shell("fetch('/403').then(() => root.append('Something went wrong'))"),
        "/forbidden": shell(showing("'/private'")),
        "/guest": shell(f"fetch('/403').then(() => root.append('{'Open to all. ' * 6}'))"),
    }
    data = {"/503": Reply(status=503), "/403": Reply(status=403)}
    with WatchedSite({**pages, **data, "/robots.txt": "User-agent: *\nDisallow: /private"}) as site:
        *errors, guest = await fetch(*map(site.url, pages), **AUTO)
    assert {type(error) for error in errors} == {RenderFailed}
    causes = [str(error).rpartition(": ")[2] for error in errors]
    assert causes == ["HTTP status 503", "HTTP status 403", "Forbidden by robots.txt"]
    assert "/private" not in site.hits
    assert text(guest).startswith("Open to all.")


@needs_chromium
@ensureDeferred
async def test_an_ordinary_spider_gets_routes_cookies_and_redirected_modules():
    class Own(UrlSpider):
        allowed_domains = ["127.0.0.1"]

        @classmethod
        def from_crawler(cls, crawler, *args, **kwargs):
            configure(crawler.settings, polite=False)
            return super().from_crawler(crawler, *args, **kwargs)

        def parse(self, response):
            yield {"url": response.url, "text": text(response)}
            yield from response.follow_all(css="a")

    draw = """document.cookie = 'guest=1'; await fetch('/api');
        root.innerHTML = `<p>At ${location.hash} with ${document.cookie.split('; ').sort()}
        <a href=#/a></a><a href=#/b></a><a href=#top></a><a href=/plain></a>`"""
    module = {"Content-Type": "text/javascript", "Access-Control-Allow-Origin": "*"}
    with WatchedSite() as site, WatchedSite() as cdn:
        library = cdn.url("/lib").replace("127.0.0.1", "localhost")
        app = f"<div id=root></div><script type=module src={library}></script>"
        site.pages = {
            "/start": Reply(status=302, headers={"Location": "/", "Set-Cookie": "token=t"}),
            "/": app,
            "/api": Reply(headers={"Set-Cookie": "session=s; HttpOnly"}),
            "/plain": page("Plain"),
        }
        cdn.pages = {
            "/lib": Reply(status=302, headers={**module, "Location": "/lib@2/index.js"}),
            "/lib@2/index.js": Reply("import './draw.js'", headers=module),
            "/lib@2/draw.js": Reply(draw, headers=module),
        }
        settings = {**AUTO, "DEFAULT_REQUEST_HEADERS": {"X-Key": "s"}}
        result = await crawl(Own, settings, urls=[site.url("/start")])
    assert {item["url"].removeprefix(site.url("")): item["text"] for item in result.items} == {
        "/": "At with guest=1,token=t",
        "/#/a": "At #/a with guest=1,token=t",
        "/#/b": "At #/b with guest=1,token=t",
        "/plain": "Plain",
    }
    sent = {}
    for visit in site.visits:
        sent.setdefault(visit.path, sorted((visit.headers["Cookie"] or "").split("; ")))
    assert sent["/api"] == ["guest=1", "token=t"]
    assert sent["/plain"] == ["guest=1", "session=s", "token=t"]
    assert (cdn.header("X-Key"), cdn.header("Cookie"), len(cdn.hits)) == ({None}, {None}, 3)


@needs_chromium
@ensureDeferred
async def test_public_page_behind_a_proxy_reaches_no_private_address():
    with WatchedSite({"/notes": "Staff only"}) as private, WatchedSite() as proxy:
        notes = private.url("/notes")
        proxy.pages = {
            "http://shop.example/": shell(showing(f"'{notes}'") + showing("'/hop'")),
            "http://shop.example/hop": redirect(notes),
        }
        meta = {"proxy": proxy.url("")}
        [response] = await fetch("http://shop.example/", meta=meta, **AUTO)
    assert (text(response), private.hits) == ("Refused here" * 2, [])
    assert proxy.hits == ["http://shop.example/robots.txt", *proxy.pages]


@ensureDeferred
async def test_name_that_leads_to_a_private_address_is_private(monkeypatch):
    addresses = {"inside.example": "10.0.0.7", "cdn.example": "93.184.216.34"}
    monkeypatch.setattr("socket.getaddrinfo", lambda host, *_: [(0, 0, 0, "", (addresses[host],))])
    guard = AddressGuard(Request("https://shop.example/"), Response("https://shop.example/"))
    allowed = [await deferred_from_coro(guard.allows(f"https://{host}/")) for host in addresses]
    assert allowed == [False, True]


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
