"""Selections keep their meaning, whichever way the page is then written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import BROWSER, CLASSIC, parse

TABLE = (
    "<table><tr><th>Port<th class=x>Cost<th>Depth<tr><td>Carrow<td class=x><b>9</b><td>4</table>"
)


def test_an_excluded_cell_leaves_its_column_in_place():
    doc = parse(TABLE)
    assert doc.text(exclude="td.x") == "Port\tCost\tDepth\nCarrow\t\t4"
    assert doc.markdown(exclude="td.x").splitlines()[-1].split("|")[3].strip() == "4"


def test_no_br_is_invented_in_markup():
    doc = parse("<div>before<p class=ad>Buy</p>after <a>one</a> and <a>two</a></div>")
    assert doc.text(exclude=".ad") == "before\nafter one and two"
    assert doc.html(exclude=".ad") == "<div>beforeafter <a>one</a> and <a>two</a></div>"
    assert doc.xexp(include="a") == ["*TOP*", ["div", ["a", "one"], ["a", "two"]]]


def test_a_selection_follows_the_callers_rules():
    doc = parse("<p>high<x-ad>Buy</x-ad>water")
    assert doc.text(exclude="x-ad") == "highwater"
    assert doc.text(rules=CLASSIC, exclude="x-ad") == "high\nwater"


def test_main_content_follows_the_callers_rules():
    story = "The ferry leaves the harbour at dawn, and the crossing takes two hours. " * 3
    doc = parse(f"<nav><a href=/>Home</a></nav><template><p>{story}</p></template>")
    assert doc.text(main=True, rules=BROWSER.with_tags(block="template")) == story.strip()


@pytest.mark.parametrize(
    "markup",
    [
        "<div id=x hidden>Tides</div>",
        "<div style='display:none'><p id=x>Tides</p><p>Other</p></div>",
        "<dialog id=x>Tides</dialog>",
        "<template id=x><p>Tides</p></template>",
        "<div id=x hidden>Tides<span hidden>Other</span><script>other()</script></div>",
    ],
)
def test_an_included_element_is_shown_even_if_hidden(markup):
    doc = parse(f"<p>Before</p>{markup}")
    assert doc.text(include="#x") == doc.markdown(main=True, include="#x") == "Tides"
    assert doc.html(include="#x").startswith(doc.html(exclude=":root:first-child")[:12])


def test_html_that_is_the_region_already_is_not_judged_again():
    chosen = "<nav><a href=/>Home</a></nav><h1>Tides<a href=#t>¶</a></h1><p class=ad>Buy<p>Share"
    doc = parse(chosen, is_region=True)
    assert doc.text(main=True, exclude=".ad") == "Home\nTides\nShare"
    assert doc.text(main=True, include=".absent") == "Home\nTides\nBuy\nShare"


def test_a_type_selector_matches_every_prefix():
    page = "".join(f"<n{n}:p>x</n{n}:p>" for n in range(3000)) + "<div>Tides</div>"
    assert parse(page).text(exclude="p") == "Tides"


FRAME = "<header><a href=/>Ferries</a></header>{}<footer>© Ferries</footer>"
APP = "<div id=app></div><script src=app.js></script>"


@pytest.mark.parametrize(
    "body",
    [
        APP,
        f"<noscript>You need to enable JavaScript to run this app.</noscript>{APP}",
        "<noscript><b>Sorry,</b> this needs JavaScript. <p>Turn it on to go on.</noscript>",
        f"<p>Loading…</p>{APP}",
        "<p>Bitte <a href=/how>aktivieren</a> Sie JavaScript.</p>",
        "<div>请启用 JavaScript</div>",
    ],
)
def test_a_shell_has_no_main_content(body):
    for page in (body, FRAME.format(body)):
        doc = parse(page)
        assert doc.needs_scripts()
        assert (doc.text(main=True), doc.chunks()) == ("", [])


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Closed today.</p><noscript>Please enable JavaScript.</noscript>{APP}",
        f"<h1>JavaScript closures</h1>{APP}",
        f"<noscript><p>{'The ferry leaves at dawn. ' * 30}</p></noscript>{APP}",
        f"<header><p>{'The ferry leaves at dawn. ' * 30}</p>{APP}",
    ],
)
def test_a_page_with_text_of_its_own_is_no_shell(body):
    doc = parse(body)
    assert not doc.needs_scripts()
    assert doc.text(main=True)


def shell_with(article):
    data = json.dumps({"@graph": [{"@type": "NewsArticle", "articleBody": article}]})
    data = data.replace("</", "<\\/")
    return parse(f"<script type=application/ld+json>{data}</script>{FRAME.format(APP)}")


@pytest.mark.parametrize(
    "article",
    [
        "Ebb & flow\n\nare < 2 m.",
        "Ebb &amp; flow\r\nare &lt; 2 m.",
        "<p>Ebb &amp; flow</p><p>are &lt; 2 m.</p>",
    ],
)
def test_a_shell_gives_the_article_in_its_linked_data(article):
    doc = shell_with(article)
    assert doc.text(main=True) == "Ebb & flow\nare < 2 m."
    assert not doc.needs_scripts()


@given(st.text(max_size=40))
def test_any_article_body_is_read(article):
    doc = shell_with(article)
    assert not (doc.needs_scripts() and doc.text(main=True))


SHOP = (
    "<nav><a href=/>Home</a></nav><main><h1>Tides</h1><p>High water is at noon."
    "<div hidden>Old <b class=sku>TX-5</b></div></main>"
    "<footer><a href=/a>About</a> <span class=sku>TX-6 <i>new</i></span></footer>"
)


def test_keep_adds_to_the_models_choice_and_exclude_has_the_last_word():
    doc = parse(SHOP)
    main = doc.text(main=True)
    assert main == "Tides\nHigh water is at noon."
    assert doc.text(main=True, keep=".sku") == f"{main}\nTX-5\nTX-6 new"
    assert doc.text(main=True, keep=".sku", exclude="i, b") == f"{main}\nTX-6"
    assert doc.text(main=True, keep=".nothing") == main
    assert doc.text(main=True, include="h1", keep="span") == "Tides\nTX-6 new"
    assert doc.text(keep="span") == doc.text()


def test_corrections_reach_the_article_in_a_shells_json():
    data = json.dumps({"articleBody": "<p>The ferry is late.</p><p class=ad>Buy</p>"})
    doc = parse(f"<footer>Port office</footer><script type=application/ld+json>{data}</script>")
    assert doc.text(main=True, keep="footer", exclude=".ad") == "The ferry is late.\nPort office"
