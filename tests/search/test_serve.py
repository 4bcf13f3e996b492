"""`htmlplain serve` as a real process, asked over HTTP and by real Chromium."""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.async_api import async_playwright, expect
from support.crawls import ENVIRONMENT, HTMLPLAIN, run
from support.indexes import SITE, page, write

from scrapy_htmlplain.search import Page, open_index

MARKUP = "<img src=x onerror=\"document.title='owned'\">"
HOSTILE = Page.at(
    "javascript:document.title='owned'",
    MARKUP,
    [{"text": f"😀 {MARKUP} walrus " + "w" * 150, "headings": ["</a>" + MARKUP[1:]], "url": None}],
)


@contextmanager
def serving(index, *options):
    command = [*HTMLPLAIN, "serve", str(index), "--port", "0", *options]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()  # A test run in the background passes on an ignored Ctrl-C.
            try:
                process.wait(60)
            finally:
                process.kill()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "site.db"
    seals = [page(f"seals/{n}", f"Seal number {n}.", title=f"Seal {n}") for n in range(12)]
    ferries = page(
        "ferries", "Ferries leave at nine.", title="Boats", headings=["Timetable"], language="en"
    )
    write(path, ferries, page("old/ferries", "Ferry.", title="Ferries"), HOSTILE, *seals)
    return path


@pytest.fixture(scope="module")
def server(index):
    with serving(index, "--demote", "/old/", "--allow-host", "https://Docs.example.org/") as url:
        yield url


@contextmanager
def missing(path):
    moved = path.rename(path.with_name("moved"))
    try:
        yield
    finally:
        moved.rename(path)


def test_the_endpoint(server, http):
    assert server.startswith("http://127.0.0.1:")
    status, body = http(f"{server}search?q=feries&limit=1")
    answer = json.loads(body)
    assert (status, answer["hits"][0].pop("score") > 0) == (200, True)
    hit = {"url": SITE + "ferries#s0", "title": "Boats", "headings": ["Timetable"]}
    hit |= {"snippet": "Ferries leave at nine.", "highlights": [[0, 7]], "language": "en"}
    notices = {"corrected": "ferries", "also_searched": [], "missing": []}
    assert answer == {"query": "feries", "has_more": True, "hits": [hit], **notices}
    for query, count in [("seal&offset=10", 2), ("seal&prefix=/seals/1", 3), ("%ff%00", 0)]:
        assert len(json.loads(http(f"{server}search?q={query}")[1])["hits"]) == count


@pytest.mark.parametrize(
    ("method", "path", "status", "message"),
    [
        ("GET", "search?limit=101", 400, "limit must be a whole number from 0 to 100"),
        ("GET", "search?offset=-1", 400, "offset must be"),
        ("GET", "search?lang=de", 400, "Unknown parameter lang; choose from q, prefix, language"),
        ("GET", "../site.db", 404, "There is only"),
        ("POST", "search", 405, "only reads"),
        ("DELETE", "", 405, "only reads"),
    ],
)
def test_refusals(server, http, method, path, status, message):
    answer = http(server + path, method)
    assert (answer[0], message in json.loads(answer[1])["error"]) == (status, True)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost:80", "[::1]", "docs.example.org:8443")],
        *[(host, 403) for host in ("example.org", "docs.example.org.evil.test", "[")],
    ],
)
def test_it_answers_only_to_this_machines_names_and_allowed_ones(server, host, status):
    connection = HTTPConnection(urlsplit(server).netloc)
    connection.request("GET", "/search?q=seal", headers={"Host": host})
    assert connection.getresponse().status == status
    connection.close()


def test_it_shows_what_a_crawl_is_writing_and_writes_nothing(server, index, http):
    with open_index(index, create=True) as writer:
        writer.write([page("new", "Otters")])
        assert b"Otters" in http(f"{server}search?q=otter")[1]
    before = index.read_bytes()
    assert b"Otters" in http(f"{server}search?q=otter")[1]
    assert (list(index.parent.iterdir()), index.read_bytes()) == ([index], before)


def test_a_missing_index_or_a_taken_port_is_an_error(server, index):
    for arguments, message in [
        (["typo.db"], "typo.db: no such index"),
        ([str(index), "--port", str(urlsplit(server).port)], "cannot listen on 127.0.0.1, port"),
    ]:
        result = run([*HTMLPLAIN, "serve", *arguments])
        assert (result.returncode, message in result.stderr) == (1, True)
    assert not Path("typo.db").exists()


def program(name):
    if not (path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no {name} on PATH")
    return path


@pytest.fixture
def nginx(server, tmp_path):
    """The port of a real nginx, with the docs' own configuration and two other common ones."""
    docs = (Path(__file__).parents[2] / "docs/search.md").read_text()
    [documented] = re.findall(r"^location /find .*?}", docs, re.M | re.S)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    scratch = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in scratch)}
            server {{
                listen 127.0.0.1:{port}; proxy_set_header Host $http_host;
                {documented.replace("http://127.0.0.1:8001/", server)}
                location /search {{ proxy_pass {server.rstrip("/")}; }}
                location /v1.2/help/ {{ proxy_pass {server}; }}
            }}
        }}""")
    command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            while not (tmp_path / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield port
        finally:
            process.terminate()


def test_the_page_in_chromium(server, index, nginx):
    chromium = program("chromium")

    async def visit():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(
                executable_path=chromium,
                args=["--no-proxy-server", "--host-resolver-rules=MAP docs.example.org 127.0.0.1"],
            )
            tab = await browser.new_page(viewport={"width": 360, "height": 640})
            await use_page(tab, server, index)
            await tab.unroute("**/search?*")
            await keep_place(tab, server, index)
            for path in ("find", "find/", "search", "search/", "v1.2/help"):
                await tab.goto(f"http://docs.example.org:{nginx}/{path}?q=seal")
                await expect(tab.locator("li")).to_have_count(10)
                await expect(tab.locator("form")).to_have_css("position", "sticky")

    # The reactor of the other tests owns this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, visit()).result()


async def use_page(tab, server, index):
    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))
    await tab.route(f"{SITE}**", lambda route: route.fulfill(body="The site."))
    expect.set_options(timeout=60_000)
    box, status, links = tab.locator("input"), tab.locator("#status"), tab.locator("li a")

    await tab.goto(server)
    await expect(status).to_contain_text("Type a few words")
    await tab.keyboard.type("feries")
    await expect(status).to_have_text("Searched for “ferries”. 2 pages.")
    await expect(links).to_have_text(["BoatsTimetable", "Ferries"])
    await expect(tab.locator("mark")).to_have_text(["Ferries", "Ferry"])

    for key, focused in [("ArrowDown", links.first), ("ArrowDown", links.last), ("Escape", box)]:
        await tab.keyboard.press(key)
        await expect(focused).to_be_focused()
    assert all(url.startswith(server) for url in requests)
    await tab.keyboard.press("Enter")
    await tab.keyboard.press("Enter")
    await expect(tab).to_have_url(SITE + "ferries#s0")
    await tab.go_back()
    await expect(links).to_have_count(2)

    await box.fill("seal")
    await expect(status).to_have_text("The first 10 pages.")
    await tab.get_by_text("More results").click()
    await expect(links).to_have_count(12)
    await expect(tab.get_by_text("More results")).to_be_hidden()

    await box.fill("walrus")
    await expect(tab.locator(".title")).to_have_text([MARKUP])
    await expect(tab.locator("mark")).to_have_text(["walrus"])
    await expect(tab.locator("img, a[href]")).to_have_count(0)
    assert await tab.evaluate("document.documentElement.scrollWidth") == 360

    await box.fill("<u>zzzqqq")
    await expect(status).to_contain_text("No page matches “<u>zzzqqq”")

    with missing(index):
        await box.fill("ferry")
        await expect(status).to_have_text("The index cannot be read just now.")
    await tab.get_by_text("Try again").click()
    await expect(links).to_have_count(2)

    await tab.route("**/search?*", lambda route: route.abort())
    await box.fill("seal")
    await expect(status).to_have_text("The search server does not answer.")
    assert errors == []


async def keep_place(tab, server, index):
    box, status, links = tab.locator("input"), tab.locator("#status"), tab.locator("li a")
    await tab.goto(f"{server}?q=seal")
    await expect(links).to_have_count(10)
    with missing(index):
        await tab.get_by_text("More results").click()
        await expect(status).to_have_text("The index cannot be read just now.")
    await expect(links).to_have_count(10)
    await tab.get_by_text("Try again").click()
    await expect(tab).to_have_url(f"{server}?q=seal&shown=12")
    await links.last.click()
    await expect(tab.locator("body")).to_have_text("The site.")
    await tab.go_back()
    await expect(links.nth(11)).to_be_focused()
    await expect(links.last).to_be_in_viewport()

    await tab.keyboard.press("Escape")
    await tab.keyboard.insert_text("seal number")
    await expect(tab).to_have_url(f"{server}?q=seal+number")
    await expect(links).to_have_count(10)
    await expect(links.first).to_be_in_viewport()

    held = asyncio.Queue()
    await tab.route("**/search?*", held.put)
    await box.fill("seal zzzqqq")
    route = await held.get()
    for _ in range(2):
        await tab.keyboard.press("ArrowDown")
    chosen = await links.nth(1).get_attribute("href")
    await route.continue_()
    await expect(status).to_have_text("No page has “zzzqqq”. The first 10 pages.")
    await expect(tab.locator(":focus")).to_have_attribute("href", chosen)
    await tab.unroute("**/search?*")

    await tab.goto(f"{server}?q=ferries&language=en&prefix=/fer")
    await expect(tab.locator("#filter")).to_contain_text("under “/fer” and in the language “en”")
    await expect(tab.locator("li")).to_have_attribute("lang", "en")
    await tab.get_by_text("Search all pages").click()
    await expect(links).to_have_count(2)
    await expect(tab.locator("#filter")).to_be_hidden()
