import json
import sys

import pytest

from scrapy_htmlplain.cli import main
from scrapy_htmlplain.search import Page, open_index


@pytest.fixture
def index(tmp_path):
    def chunk(text, anchor):
        return {"text": text, "headings": ["Birds", anchor], "url": f"https://x.test/#{anchor}"}

    chunks = [chunk("Not a kite or a hawk, but a crow.", "Crows"), chunk("The red kite.", "Kite")]
    rude = {"text": "rude \x1b]0;owned\x07 \x9b2J\u202e", "headings": [], "url": None}
    with open_index(tmp_path / "site.db", create=True) as engine:
        engine.write([Page.at("https://x.test/", "Birds", chunks)])
        engine.write([Page.at("https://x.test/\x1b[2J", "Two\nlines\x1b[2J", [rude])])
    return str(tmp_path / "site.db")


def test_a_page_is_shown_once_with_title_link_and_snippet(index, capsys):
    assert main(["search", index, "KITE"]) == 0
    assert capsys.readouterr().out == "Birds › Kite\nhttps://x.test/#Kite\n  The red **kite**.\n"


def test_json(index, capsys):
    assert main(["search", index, "red", "--json", "kite"]) == 0
    [hit] = json.loads(capsys.readouterr().out)
    assert hit.pop("score") > 0
    assert hit == {
        "language": None,
        "url": "https://x.test/#Kite",
        "title": "Birds",
        "headings": ["Birds", "Kite"],
        "snippet": "The red kite.",
        "highlights": [[4, 7], [8, 12]],
    }


def test_a_terminal_gets_our_colours_and_none_of_a_pages_controls(index, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    main(["search", index, "rude"])
    assert capsys.readouterr().out.splitlines() == [
        "\x1b[1mTwo lines[2J\x1b[0m",
        "\x1b[36mhttps://x.test/[2J\x1b[0m",
        "  \x1b[1;33mrude\x1b[0m ]0;owned 2J",
    ]


def test_no_match_is_not_an_error(index, capsys):
    assert main(["search", index, '"']) == 0
    assert capsys.readouterr() == ("", "htmlplain: no page matches\n")
    assert main(["search", index, "--json", "owl"]) == 0
    assert capsys.readouterr().out == "[]\n"


@pytest.mark.parametrize("query", [["--hawk"], ["crow", "-(hawk"], ["--", "-hawk"]])
def test_a_query_may_start_with_a_dash(index, capsys, query):
    assert main(["search", index, *query]) == 0
    assert "**hawk**" in capsys.readouterr().out


def test_a_missing_index_is_an_error(tmp_path, capsys):
    assert main(["search", str(tmp_path / "typo.db"), "kite"]) == 1
    assert "typo.db: no such index" in capsys.readouterr().err


def test_a_missing_client_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "opensearchpy", None)
    for name in [name for name in sys.modules if ".search.opensearch" in name]:
        monkeypatch.delitem(sys.modules, name)
    # With no index's name, nothing would be asked of the address even if the client did load.
    assert main(["search", "http://127.0.0.1/", "kite"]) == 1
    assert "pip install" in capsys.readouterr().err


def test_without_a_command_it_lists_them(capsys):
    assert main([]) == 2
    assert {"crawl", "search", "convert", "replay"} <= set(capsys.readouterr().err.split())
