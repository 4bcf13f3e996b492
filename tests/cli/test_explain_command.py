import json
from html import escape

import pytest
from parsel import Selector
from selection.written_pages import BRIDGE, NEWS, html_of
from support.sites import Reply, Site, redirect

from scrapy_htmlplain.cli import explain, main


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.html"
    path.write_text(html_of(NEWS), encoding="utf-8")
    return path


def column(report, verdict):
    return Selector(report).css(f"td.{verdict} .text::text").getall()


def test_kept_and_dropped_text_stand_side_by_side(page, capsys):
    assert main(["explain", str(page)]) == 0
    report = capsys.readouterr().out
    assert [text for text in column(report, "kept") if text in BRIDGE] == BRIDGE
    assert "Advertisement" in column(report, "dropped")
    assert "div.author-bio" in Selector(report).css("td:nth-child(2) .fix code::text").getall()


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
        "/new/a": Reply(body, content_type="text/html; charset=latin1"),
    }
    rules, report = tmp_path / "rules.json", tmp_path / "report.html"
    rules.write_text(json.dumps({"*/new/*": {"include": "nav", "exclude": ".gone"}}))
    with Site(pages) as site:
        assert main(["explain", site.url(), "--site-rules", str(rules), "-o", str(report)]) == 0
    assert column(report.read_text(encoding="utf-8"), "dropped") == ["Marée haute"]
    assert "'.gone' matches nothing" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "message"), [("/gone", "404"), ("/pdf", "not HTML"), ("/big", "more than 100 bytes")]
)
def test_a_url_without_a_page_fails(path, message, capsys, monkeypatch):
    monkeypatch.setattr(explain, "MAX_PAGE_BYTES", 100)
    with Site({"/pdf": Reply("%PDF", content_type="application/pdf"), "/big": "<p>" * 99}) as site:
        assert main(["explain", site.url(path)]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert message in err


def test_the_report_never_replaces_the_page(page, capsys):
    assert main(["explain", str(page), "-o", str(page)]) == 1
    assert "would replace the page" in capsys.readouterr().err
    assert page.read_text(encoding="utf-8") == html_of(NEWS)


def test_a_missing_file_is_named(tmp_path, capsys):
    assert main(["explain", str(tmp_path / "none.html")]) == 1
    assert "none.html" in capsys.readouterr().err
