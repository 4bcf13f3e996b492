import json

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain import parse

URL = "https://example.org/shop/rope"


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


def read(html, syntax):
    return parse(html, URL).structured_data()[syntax]


def test_a_page_without_any():
    found = parse('<script type="application/json">{"a": 1}</script>').structured_data()
    assert found == {"json-ld": [], "microdata": [], "opengraph": []}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '[{"a": 1}, {}, 2, {"@graph": [{"a": "&amp;"}]}]',
            [{"a": 1}, {"@graph": [{"a": "&amp;"}]}],
        ),
        ('{"a": "one\n\ttwo"}', [{"a": "one\n\ttwo"}]),
        (
            '// made by [x]\n{"a": "http://b/*c*/", /* why */ "d": [1, 2,],}',
            [{"a": "http://b/*c*/", "d": [1, 2]}],
        ),
        ('<!-- plug-in [v2] -->\n{"a": 1};', [{"a": 1}]),
        ('<!--\n{"a": 1}\n-->', [{"a": 1}]),
        ('//<![CDATA[\n{"a": [[1]]}\n//]]>', [{"a": [[1]]}]),
        ('/*<![CDATA[*/{"a": 1}/*]]>*/', [{"a": 1}]),
        ('\ufeff{"a": 1} {"b": 2}}', [{"a": 1}, {"b": 2}]),
        (
            '{"a": NaN "b": "it\\\'s \\d \\ud83d \\ud83d\\ude00"}',
            [{"a": None, "b": "it's \\d \ufffd 😀"}],
        ),
        ("{&quot;a&quot;: 1}", [{"a": 1}]),
        ('{"a": {{ price }}}', []),
        ('{"a": "cut', []),
        ("", []),
    ],
)
def test_json_ld(text, expected):
    assert read(script(text) + script('{"next": 1}'), "json-ld") == [*expected, {"next": 1}]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text('a"\\/*,]\né😀', max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a:,", max_size=2), inner),
    max_leaves=8,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(JSON, st.booleans())
def test_mending_changes_no_value(value, is_ascii):
    text = json.dumps({"a": value}, ensure_ascii=is_ascii)
    assert read(script(f"/**/{text};"), "json-ld") == [{"a": value}]


def test_metadata_reads_mended_json_ld_too():
    html = script('{"@type": "Article", "author": {"name": "Ann Lee",},}')
    assert parse(html).metadata()["author"] == "Ann Lee"


def test_open_graph():
    html = """<html prefix="fb: http://ogp.me/ns/fb#"><meta property=og:type content=product>
        <meta property=og:image content=" "><meta property=og:image content=a.png>
        <meta property=og:image content=b.png><meta property=fb:app_id content=7>
        <meta property=x:y content=z><p><meta property=product:price:amount content=9.20>"""
    [found] = read(html, "opengraph")
    assert sorted(found.pop("@context")) == ["fb", "og", "product"]
    expected = {"og:image": "a.png", "fb:app_id": "7", "product:price:amount": "9.20"}
    assert found == {"@type": "product", **expected}


def test_microdata_has_extructs_shape():
    html = """<div itemScope itemtype="https://schema.org/Product" itemid="urn:7">
        <h1 itemprop="name title">Rope</h1><i itemprop=color>red</i><i itemprop=color>blue</i>
        <p itemprop=offers itemscope itemtype="https://schema.org/Offer"><b itemprop=price>9</b></p>
        <p itemscope><b itemprop=name>Other</b></p></div>
        <template><p itemscope><b itemprop=name>{{name}}</b></p></template>"""
    assert read(html, "microdata") == [
        {
            "@context": "https://schema.org",
            "@type": "Product",
            "id": "urn:7",
            "name": "Rope",
            "title": "Rope",
            "color": ["red", "blue"],
            "offers": {"@type": "Offer", "price": "9"},
        },
        {"properties": {"name": "Other"}},
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<meta itemprop=p content=a>", "a"),
        ("<a itemprop=p href=../b>x</a>", "https://example.org/b"),
        ("<a itemprop=p>x</a>", ""),
        ("<img itemprop=p src=' c.png'>", "https://example.org/shop/c.png"),
        ("<object itemprop=p data=/d></object>", "https://example.org/d"),
        ("<data itemprop=p value=5>five</data>", "5"),
        ("<meter itemprop=p value=0.5>half</meter>", "0.5"),
        ("<time itemprop=p datetime=2024-03-05>Tuesday</time>", "2024-03-05"),
        ("<time itemprop=p>2024-03-05</time>", "2024-03-05"),
        ("<span itemprop=p content=9.20>£9.20</span>", "9.20"),
        (
            "<div itemprop=p hidden><p>a &amp;  b</p>c<b hidden>d</b><script>e</script></div>",
            "a & b\ncd",
        ),
    ],
)
def test_microdata_values(html, expected):
    assert read(f"<div itemscope>{html}</div>", "microdata") == [{"properties": {"p": expected}}]


def test_itemref_gives_properties_in_document_order_once_each():
    html = """<p id=a><b itemprop=n>1</b></p>
        <div itemscope itemref="b a c none a"><b id=c itemprop=n>2</b></div>
        <div itemscope itemref=b></div>
        <div id=b itemprop=band itemscope><b itemprop=size>12</b></div>"""
    band = {"properties": {"size": "12"}}
    expected = [{"properties": {"n": ["1", "2"], "band": band}}, {"properties": {"band": band}}]
    assert read(html, "microdata") == expected


def test_an_item_never_holds_itself():
    html = """<div itemscope itemtype=T itemref=a></div>
        <div id=a itemprop=a itemscope itemtype=A itemref=b></div>
        <div id=b itemprop=b itemscope itemtype=B itemref="a b"><i itemprop=n>1</i></div>"""
    assert read(html, "microdata")[0]["a"] == {"@type": "A", "b": {"@type": "B", "n": "1"}}


@pytest.mark.parametrize(
    "html",
    [
        script('{"a":' * 500 + "1" + "}" * 500),
        script("[" * 5000),
        "<div itemscope itemprop=a>" * 500,
        "<div itemscope>" + '<div itemscope itemprop="a b c d">' * 20,
        f"<p id=a itemprop=a>{'x' * 20_000}</p>" + "<p itemscope itemref=a></p>" * 500,
    ],
    ids=["deep JSON", "deeper JSON", "deep items", "doubling names", "shared text"],
)
def test_deep_and_repetitive_input_is_bounded(html):
    assert len(orjson.dumps(parse(html).structured_data())) < 2_000_000
