"""What `parse` and `from_xexp` accept, and the Document's small outputs."""

import gc
import io
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from parsel import Selector
from scrapy.http import HtmlResponse, Response

from scrapy_htmlplain import from_xexp, html_to_text, parse
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions
from scrapy_htmlplain.parser.limits import check_size

PAGE = "<p>Smørrebrød <b>“9 €”</b></p>"
TEXT = "Smørrebrød “9 €”"


@pytest.mark.parametrize(
    "source",
    [
        lambda: PAGE,
        lambda: "\ufeff" + PAGE,
        lambda: PAGE.encode(),
        lambda: PAGE.encode("utf-8-sig"),
        lambda: PAGE.encode("utf-16"),
        lambda: bytearray(PAGE.encode()),
        lambda: ("<meta charset=latin1>" + PAGE).encode("cp1252"),
        lambda: io.BytesIO(PAGE.encode()),
        lambda: io.StringIO(PAGE),
        lambda: Selector(PAGE),
        lambda: Selector(PAGE).css("p"),
        lambda: Response("http://a.test", body=PAGE.encode()),
    ],
)
def test_every_kind_of_source_gives_the_same_text(source):
    assert html_to_text(source()) == TEXT


def test_encoding_outranks_meta_but_not_a_byte_order_mark():
    assert html_to_text(f"<meta charset=utf-8>{PAGE}".encode("cp1252"), encoding="latin1") == TEXT
    assert html_to_text(PAGE.encode("utf-8-sig"), encoding="latin1") == TEXT
    assert html_to_text(PAGE.encode("utf-16"), encoding="utf-8") == TEXT


def test_an_undeclared_encoding_is_guessed():
    text = "駅前の本屋は朝九時から開いています。雨の日は傘を貸してくれます。"
    assert html_to_text(f"<p>{text}".encode("shift_jis")) == text


def test_a_response_brings_its_encoding_and_url():
    body = f"<meta charset=utf-8>{PAGE}".encode("cp1252")
    headers = {"Content-Type": "text/html; charset=windows-1252"}
    response = HtmlResponse("http://a.test/x", body=body, headers=headers)
    assert (parse(response).text(), parse(response).url) == (TEXT, "http://a.test/x")


def test_selected_strings_are_not_read_as_markup():
    assert html_to_text(Selector("<p>use &lt;b&gt;</p>").css("p::text")) == "use <b>"


def test_bad_bytes_and_lone_surrogates_are_replaced():
    assert html_to_text(b"a\xff<b>\xe2\x80</b>c", encoding="utf-8") == "a\ufffd\ufffdc"
    assert html_to_text("a\ud800b\ud83c\udf3f") == "a\ufffdb🌿"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: parse(None), "not NoneType"),
        (lambda: parse(["<p>"] * 9999), "not list"),
        (lambda: parse("", url=1), "url must be a str"),
        (lambda: parse(b"", encoding=1), "encoding must be a str"),
        (lambda: parse("").text(rules="classic"), "must be a TextRules"),
        (lambda: parse("").text(include=[1]), "selector is a str"),
        (lambda: from_xexp(None), "an xexp is a list"),
    ],
)
def test_a_wrong_type_gets_a_short_error(call, message):
    with pytest.raises(TypeError, match=message) as error:
        call()
    assert len(str(error.value)) < 120


def test_the_size_limit_is_named():
    with pytest.raises(ValueError, match="the limit is 1,000,000,000"):
        check_size(1_000_000_001)


def circular():
    node = ["p"]
    node.append(node)
    return node


@pytest.mark.parametrize(
    "xexp",
    [
        [],
        [1],
        ["p", None],
        ["p", "x", ["@", ["id", "x"]]],
        ["p", ["@", ["id", 1]]],
        ["p", ["@", ["a b", "c"]]],
        ["p onclick=x"],
        ["p", ["&", "a;b"]],
        ["p", ["*TOP*"]],
        ["p", list(range(9999))],
        "<p>not JSON",
        circular(),
    ],
)
def test_a_malformed_xexp_gets_a_short_error(xexp):
    with pytest.raises(ValueError, match="malformed xexp") as error:
        from_xexp(xexp)
    assert len(str(error.value)) < 160


def test_a_stored_xexp_renders_as_its_page_did():
    page = "<h1>Caf&eacute;</h1><p hidden>no</p><pre>a\n &amp;lt;</pre><a href=b>c</a>"
    doc = parse(page, url="http://a.test/")
    stored = from_xexp(json.dumps(doc.xexp()), url=doc.url)
    assert stored.text() == doc.text() == "Café\na\n &lt;\nc"
    assert (stored.markdown(), stored.links()) == (doc.markdown(), doc.links())


def test_an_xexp_keeps_nesting_that_the_parser_would_repair():
    tree = ["*TOP*", ["p", ["p", "a"], ["div", "b"]]]
    assert from_xexp(tree).xexp() == from_xexp(tree[1]).xexp() == tree


def test_strings_of_an_xexp_never_become_markup():
    attack = "</script>--><img src=x>"
    tree = ["div", ["@", ["id", '">' + attack]], attack, ["script", attack], ["*COMMENT*", attack]]
    assert not Selector(from_xexp(tree).html()).css("img")


def test_html_is_repaired():
    assert parse("<P CLASS=a hidden>1 < 2<br>&copy<p>x").html() == (
        '<p class="a" hidden>1 &lt; 2<br>&copy</p><p>x</p>'
    )


def test_the_selector_sees_our_tree():
    page = "<html lang=fi><table><tr @x=1><td>caf&eacute;\x01<td>b<!--c--d--></table></html><p>z"
    selector = parse(page).selector()
    assert selector.xpath("/html[@lang='fi']/table/tr/td/text()").getall() == ["café", "b"]
    assert selector.css("p::text").get() == "z"
    assert selector.xpath("//comment()").get() == "<!--c--d-->"
    assert html_to_text(selector.css("tr")) == "café\tb"


def test_making_an_xexp_leaves_the_collector_on():
    document = parse("<p>a" * 500)
    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(lambda _: document.xexp(), range(40)))
    assert gc.isenabled()


def test_pickled_document_is_the_same_page():
    document = parse("<p>a <a href=b>b</a>", url="https://example.com/")
    document.status = 200
    copy = pickle.loads(pickle.dumps(document))
    assert (copy.markdown(), copy.status) == ("a [b](https://example.com/b)", 200)


def test_converting_a_string_never_imports_scrapy():
    program = (
        "import sys, scrapy_htmlplain as h; d = h.parse('<p>x');"
        "d.text(main=True), d.markdown(), d.metadata(), d.chunks(), d.xexp();"
        "print(sorted({'scrapy', 'twisted', 'lxml'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", program], text=True) == "[]\n"


@pytest.mark.parametrize(
    "output", ["plain_text", "main_markdown", "html", "sexp", "links", "chunks"]
)
def test_keep_reaches_each_output(output):
    doc = parse("<main><p>Tides</main><p id=note><a href=/a>Neaps</a><p>Springs")
    found = str(OUTPUTS[output](doc, OutputOptions(include="main", keep="#note")))
    assert "Neaps" in found
    assert "Springs" not in found
