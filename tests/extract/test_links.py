import pytest

from scrapy_htmlplain import parse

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
