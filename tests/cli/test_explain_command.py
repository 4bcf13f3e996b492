import asyncio
import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from html import escape

import pytest
from parsel import Selector
from playwright.async_api import async_playwright
from selection.written_pages import BRIDGE, NEWS, html_of
from support.sites import Reply, Site, redirect

from scrapy_htmlplain.cli import main


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.html"
    path.write_text(html_of(NEWS), encoding="utf-8")
    return path


def column(report, verdict):
    return Selector(report).css(f"section.{verdict} .text::text").getall()


def test_kept_and_dropped_text_stand_side_by_side(page, capsys):
    assert main(["explain", str(page)]) == 0
    report = capsys.readouterr().out
    assert [text for text in column(report, "kept") if text in BRIDGE] == BRIDGE
    assert "Advertisement" in column(report, "dropped")
    assert "div.author-bio" in Selector(report).css(".dropped .fix code::text").getall()


def test_the_pages_markup_stays_text(tmp_path, capsys):
    text = '</title><img src=x onerror="go()"><script src=x></script>'
    page = tmp_path / "page.html"
    page.write_text(f"<title>{escape(text)}</title><p class='a\"><img'>{escape(text)}<img src=y>")
    assert main(["explain", str(page), "--url", "http://a.test/<img src=x>"]) == 0
    report = capsys.readouterr().out
    assert column(report, "kept") == [text]
    assert not Selector(report).css("script, img, link, iframe, [src], [href]")


def test_a_url_is_fetched_and_its_sites_rule_applied(tmp_path, capsys):
    body = "<nav>Home</nav><p>Marée haute".encode("latin-1")
    pages = {
        "/": redirect("/new/a"),
        "/new/a": Reply(
            gzip.compress(body), 200, "text/html; charset=latin1", {"Content-Encoding": "gzip"}
        ),
    }
    rules, report = tmp_path / "rules.json", tmp_path / "report.html"
    rules.write_text(json.dumps({"*/new/*": {"include": "nav", "exclude": ".gone"}}))
    with Site(pages) as site:
        assert main(["explain", site.url(), "--site-rules", str(rules), "-o", str(report)]) == 0
    assert column(report.read_text(encoding="utf-8"), "dropped") == ["Marée haute"]
    assert "'.gone' matches nothing" in capsys.readouterr().err


@pytest.mark.parametrize(("path", "message"), [("/gone", "404"), ("/private", "robots.txt")])
def test_a_url_without_a_page_fails(path, message, capsys):
    robots = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
    with Site({"/robots.txt": robots, "/private": "<p>Tides"}) as site:
        assert main(["explain", site.url(path)]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert message in err


def test_a_page_is_explained_though_it_is_an_empty_shell_and_says_noindex(capsys):
    shell = (
        "<meta name=robots content=noindex><nav><a href=/a>Home</a></nav><script src=a.js></script>"
    )
    with Site({"/": shell}) as site:
        assert main(["explain", site.url()]) == 0
    assert "/a" not in site.hits
    assert "an empty shell" in capsys.readouterr().out


def test_the_report_never_replaces_the_page(page, capsys):
    assert main(["explain", str(page), "-o", str(page)]) == 1
    assert "would replace the page" in capsys.readouterr().err
    assert page.read_text(encoding="utf-8") == html_of(NEWS)


def test_a_missing_file_is_named(tmp_path, capsys):
    assert main(["explain", str(tmp_path / "none.html")]) == 1
    assert "none.html" in capsys.readouterr().err


def printed_rule(capsys, *arguments):
    assert main(["explain", *map(str, arguments)]) == 0
    report = Selector(capsys.readouterr().out)
    return report.css("#rule::text").get(), report.css("p code::text").get()


def test_the_rule_carries_the_corrections_so_far(page, tmp_path, capsys):
    url = ["--url", "http://user@a.test:8000/news/bridge"]
    rule, file = printed_rule(capsys, page, *url, "--exclude", "h2")
    assert (json.loads(rule), file) == (
        {"a.test:8000": {"keep": [], "exclude": ["h2"]}},
        "sites.json",
    )

    (toml := tmp_path / "my.toml").write_text('["a.test"]\nkeep = "nav"\n["b.test"]\nkeep = "p"')
    rule, file = printed_rule(capsys, page, *url, "--site-rules", toml, "--exclude", "h2")
    assert (rule, file) == ('["a.test"]\nkeep = ["nav"]\nexclude = ["h2"]', str(toml))

    others = {"b.test": {"include": ["main"], "keep": [], "exclude": []}}
    (stored := tmp_path / "my.json").write_text(json.dumps(others))
    rule, _ = printed_rule(capsys, page, *url, "--site-rules", stored)
    assert json.loads(rule) == {**others, "a.test:8000": {"keep": [], "exclude": []}}


def test_a_page_without_an_address_gets_options_and_no_rule(page, capsys):
    assert printed_rule(capsys, page, "--exclude", "p > b")[0] == "--exclude 'p > b'"


def manual_page(number):
    """Each page has its own ids and its own number of paragraphs, as in a generated manual."""
    return f"""<title>Bridge {number}</title>
        <div id=top><a href=/>Home</a> <a href=/a>Index</a></div>
        <main><div class=section id=s-bridge-{"abc"[number]}><h1>Bridge {number}</h1>
        <p>{"<p>".join(BRIDGE[: 2 + number])}<p class=legal>The council's words are its own.
        <p>{BRIDGE[-1]}</div></main>
        <footer><a href=/about>About</a> <a href=/c>Contact</a>
        <p class=sku>Sheet TX-{number}</footer>"""


def test_a_correction_made_in_the_browser_holds_on_the_sites_other_pages(tmp_path, capsys):
    for number in range(3):
        (tmp_path / f"{number}.html").write_text(manual_page(number), encoding="utf-8")
    url, report = "http://a.test:8000/", tmp_path / "report"
    assert main(["explain", str(tmp_path / "0.html"), "--url", f"{url}0", "-o", str(report)]) == 0

    async def read_report():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tab = await browser.new_page(viewport={"width": 1200, "height": 800})
            await tab.set_content(report.read_text(encoding="utf-8"))
            kept, dropped = (tab.locator(side).first for side in (".kept", ".dropped"))
            wide = [(await side.bounding_box())["x"] for side in (kept, dropped)]
            await tab.set_viewport_size({"width": 360, "height": 640})
            narrow = [(await side.bounding_box())["x"] for side in (kept, dropped)]
            assert wide[0] + 500 < wide[1] and narrow[0] == narrow[1]
            assert await tab.evaluate("document.documentElement.scrollWidth") <= 360
            copied = []
            for words in ("Sheet TX-0", "words are its own"):
                await tab.locator(".block", has_text=words).locator("code").click()
                copied.append(await tab.evaluate("getSelection().toString()"))
            return await tab.inner_text("#rule"), copied

    # The reactor of the other tests owns this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        rule, (wanted, unwanted) = thread.submit(asyncio.run, read_report()).result()

    def main_texts(*options):
        capsys.readouterr()
        assert (
            main(["convert", str(tmp_path), "--url", url, "-t", "main_text", "--json", *options])
            == 0
        )
        return [json.loads(line)["main_text"] for line in capsys.readouterr().out.splitlines()]

    report.unlink()
    before = main_texts()
    assert main_texts("--site-rules", rule) == before
    rule = rule.replace('"keep": []', f'"keep": ["{wanted}"]')
    rule = rule.replace('"exclude": []', f'"exclude": ["{unwanted}"]')
    assert main_texts("--site-rules", rule) == [
        text.replace("The council's words are its own.\n", "") + f"\nSheet TX-{number}"
        for number, text in enumerate(before)
    ]
