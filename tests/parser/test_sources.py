"""Encodings, limits and pickling: what surrounds the parse itself."""

import pickle

import pytest
from hypothesis import given
from scrapy.http import HtmlResponse
from support.soup import soups

from scrapy_htmlplain import html_to_text, html_to_xexp, parse
from scrapy_htmlplain.extract.links import read_links
from scrapy_htmlplain.parser.limits import PageTooLarge
from scrapy_htmlplain.parser.urls import UrlResolver
from scrapy_htmlplain.parser.xexp_reader import read_xexp
from scrapy_htmlplain.render.html import render_html
from scrapy_htmlplain.render.xexp import render_xexp
from scrapy_htmlplain.sources import parse_source

URL = "http://example.test/"
HEAD = """<?xml version="1.0"?><html><head><!-- c --><p>Tide</p><META name=a content='b'>
<meta http-equiv="Content-Type" content="text/html; charset={}"><meta charset=x><p>Приливы"""


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "shift_jis", "iso-2022-jp"])
def test_undecoded_bytes_can_be_cut_anywhere(encoding):
    page = HEAD.format(encoding).encode(encoding)
    for end in range(len(page)):
        cut = page[:end]
        for source in (cut, HtmlResponse(URL, body=cut)):
            assert ("Tide" in html_to_text(source)) == (b"Tide" in cut)


def test_a_response_that_is_cut_keeps_its_headers_encoding():
    headers = {"Content-Type": "text/html; charset=koi8-r"}
    response = HtmlResponse(URL, headers=headers, body="<p>да<meta".encode("koi8-r"))
    assert html_to_text(response) == "да"


@pytest.mark.parametrize("source", [b"<p>a", "<p>a"])
@pytest.mark.parametrize("name", ["utf-9", "base64", "text/html; charset=utf-8"])
def test_an_unknown_encoding_is_an_error(source, name):
    with pytest.raises(ValueError, match="unknown encoding"):
        parse(source, encoding=name)


def test_a_servers_or_a_pages_wrong_label_is_ignored():
    headers = {"Content-Type": "text/html; charset=utf-9"}
    body = "<meta charset=none><p>café".encode()
    assert html_to_text(HtmlResponse(URL, headers=headers, body=body)) == "café"


@pytest.mark.parametrize("name", ["cp437", "utf-32", "utf-8-sig", "UTF8", "Latin 1", "mac_roman"])
def test_encodings_go_by_pythons_names_too(name):
    assert html_to_text("<p>café ñ".encode(name), encoding=name) == "café ñ"


def link(source, encoding=None):
    tree, url = parse_source(source, URL, encoding)
    return read_links(tree, UrlResolver(tree, url))[0]["url"]


@pytest.mark.parametrize(
    ("encoding", "href", "url"),
    [
        ("utf-8", "é?q=é#é", URL + "%C3%A9?q=é#%C3%A9"),
        ("utf-16", "?q=é", URL + "?q=é"),
        ("latin1", "é?q=é&amp;r=%E9#é", URL + "%C3%A9?q=%E9&r=%E9#%C3%A9"),
        ("latin1", "http://é.test/?q=&euro;&#26085;", "http://é.test/?q=%80%26%2326085%3B"),
        ("windows-1251", "?q=да нет", URL + "?q=%E4%E0%20%ED%E5%F2"),
        ("shift_jis", "?q=表示", URL + "?q=%95\\%8E%A6"),
        ("latin1", "mailto:a@b.test?subject=é", "mailto:a@b.test?subject=é"),
        ("latin1", "ws://b.test/?é", "ws://b.test/?é"),
    ],
)
def test_a_query_is_escaped_in_its_pages_encoding(encoding, href, url):
    page = f'<meta charset={encoding}><a href="{href}">'.encode(encoding)
    assert link(page) == link(HtmlResponse(URL, body=page)) == url


def test_decoded_markup_can_be_told_its_encoding():
    assert link("<a href='?q=é'>", "latin1") == URL + "?q=%E9"


@pytest.mark.parametrize(
    ("unit", "nodes"), [("<p>ab", 2), ("<br a b c>", 4), ("<p>&a;&b;", 4), ("<!---->", 1)]
)
def test_a_page_with_too_many_nodes_is_refused(unit, nodes):
    assert parse_source(unit * 500, None, None, max_nodes=500 * nodes)[0].size > 500
    for limit in (500 * nodes - 1, 100):
        with pytest.raises(PageTooLarge, match=f"more than {limit:,} nodes"):
            parse_source(unit * 500, None, None, max_nodes=limit)


def test_links_cannot_multiply_a_long_url_without_limit():
    url = URL + "a" * 100_000 + "/"
    assert len(parse("<a href=x><br><br>" * 600, url).links()) == 600
    with pytest.raises(ValueError, match="700 links and pictures under a URL of 100,021"):
        parse("<a href=x>" * 700, url).links()


@given(soups)
def test_a_pickled_tree_is_the_same_tree(page):
    for tree in (parse_source(page, None, "koi8-r")[0], read_xexp(html_to_xexp(page))):
        copy = pickle.loads(pickle.dumps(tree))
        assert (render_xexp(copy), render_html(copy)) == (render_xexp(tree), render_html(tree))
        assert copy.encoding == tree.encoding


@pytest.mark.parametrize("wide", ["é", "語", "🌿", "\ud83c\udf3f"])
def test_a_long_string_is_encoded_whole(wide):
    text = "a" * 3071 + wide + "b" * 5000
    assert parse(text).text() == text.replace("\ud83c\udf3f", "🌿")
