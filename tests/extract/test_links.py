import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import parse
from scrapy_htmlplain.extract.links import read_canonical, read_link_urls
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.parser.urls import UrlResolver

URL = "https://example.com/docs/"


def test_links_are_absolute_and_keep_their_text_and_rel():
    html = """<base href=/v2/><A HREF='a?x=1&amp;y=2#z' REL='NoFollow  ugc'>One</A>
        <a name=anchor>no link</a><a href='java&#9;script:go()'>script</a>
        <map><area href=b></map><nav hidden><a href=c>Hidden</a></nav>"""
    assert parse(html, URL).links() == [
        {"url": "https://example.com/v2/a?x=1&y=2#z", "text": "One", "rel": ["nofollow", "ugc"]},
        {"url": "https://example.com/v2/b", "text": "", "rel": []},
        {"url": "https://example.com/v2/c", "text": "Hidden", "rel": []},
    ]


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (" caf&eacute;\n au&nbsp; <b>l</b>ait ", "café au lait"),
        ("<h2>Title</h2>teaser<br>more<div>end</div>", "Title teaser more end"),
        ("shown<span hidden>no</span><script>no</script><svg><title>no</title></svg>", "shown"),
        ("<pre>a\n  b</pre>", "a b"),
        ("<label>a</label><label>b</label>", "a b"),
        ("2<sup>64</sup> of H<sub>2</sub>O", "2⁶⁴ of H₂O"),
        ("<table><tr><td>a<td>b</table>", "a b"),
        ("<img src=x alt=picture>", ""),
    ],
)
def test_the_text_is_the_plain_text_on_one_line(inner, text):
    document = parse(f"<a href=x>{inner}</a>")
    assert document.links()[0]["text"] == text == " ".join(document.text().split())


def test_links_inside_links_share_no_words():
    links = parse("<a href=x>word<table><tr><td>" * 500).links()
    assert [link["text"] for link in links] == ["word"] * 500


def test_a_selection_keeps_the_base_of_the_whole_page():
    document = parse("<base href=/v2/><nav><a href=a>a</a></nav><p><a href=b>b</a>", URL)
    assert [link["url"] for link in document.links(include="p")] == ["https://example.com/v2/b"]


def read(reader, html):
    tree = parse_tree(html.encode())
    return reader(tree, UrlResolver(tree, URL))


def test_a_url_is_closed_only_if_every_link_to_it_is():
    html = """<a rel=nofollow href=a#1></a><a href=./a#2></a><a href=b rel="ugc,NoFollow"></a>
        <a href=#top></a><frame src=c><a href=javascript:x></a><a name=n></a>"""
    assert read(read_link_urls, html) == ([URL + "a", URL, URL + "c"], [URL + "b"])


HREFS = st.lists(st.sampled_from([*"a#/? é&", "&#35;", "&amp", "&#38;", ".."]), max_size=5)


@given(st.lists(HREFS.map("".join), max_size=4))
def test_link_urls_are_those_of_the_links(hrefs):
    html = "".join(f'<a href="{href}">x</a>' for href in hrefs)
    urls = [link["url"].partition("#")[0] for link in parse(html, URL).links()]
    assert read(read_link_urls, html) == (list(dict.fromkeys(urls)), [])


@pytest.mark.parametrize(
    ("html", "url"),
    [
        ("<link rel=next href=n><LINK HREF=' c ' REL='Canonical'>", URL + "c"),
        ("<link rel=canonical href='file:///c'>", None),
        ("<link rel=canonical href=''>", None),
        ("<a rel=canonical href=c>", None),
    ],
)
def test_the_canonical_url(html, url):
    assert read(read_canonical, html) == url


def test_frames_are_followed():
    doc = parse("<iframe src=a></iframe><frame src=b>", url="https://example.com/")
    assert doc.link_urls() == (["https://example.com/a", "https://example.com/b"], [])
