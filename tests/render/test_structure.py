"""Panels, callouts, footnotes, tasks, media and front matter, read back as GitHub reads them."""

import re
from html import unescape

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.markdown_reading import github_html, github_words, words

from scrapy_htmlplain import CLASSIC, parse
from scrapy_htmlplain.render.markdown.front_matter import with_front_matter

SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)

TABS = [
    "<ul role=tablist><li role=tab>Pip<li role=tab>Gem</ul>"
    "<div><div role=tabpanel>one</div><div role=tabpanel hidden>two</div></div>",
    "<div role=tablist><button role=tab id=p>Pip</button><button role=tab id=g>Gem</button></div>"
    "<div role=tabpanel aria-labelledby=p>one</div>"
    "<div role=tabpanel aria-labelledby=g style='display: none'>two</div>",
    "<ul><li><a role=tab href=#p>Pip</a><li><a role=tab href=#g>Gem</a></ul>"
    "<div class='tab-pane active' id=p>one</div><div class=tab-pane id=g>two</div>",
    "<div class='tabbed-set tabbed-alternate'><input type=radio><input type=radio>"
    "<div class=tabbed-labels><label>Pip</label><label>Gem</label></div><div class=tabbed-content>"
    "<div class=tabbed-block>one</div><div class=tabbed-block>two</div></div></div>",
    "<div role=tabpanel data-title=Pip>one</div><div role=tabpanel data-title=Gem hidden>two</div>",
]


@pytest.mark.parametrize("html", TABS)
def test_every_tab_is_under_its_label(html):
    doc = parse(html)
    assert doc.markdown() == "**Pip**\n\none\n\n**Gem**\n\ntwo"


def test_a_label_stays_out_of_its_code():
    html = "<pre role=tabpanel aria-label=Pip hidden><button>Copy</button>one</pre>"
    assert parse(html).markdown() == "**Pip**\n\n```\none\n```"


@pytest.mark.parametrize("html", TABS)
def test_tabs_in_text(html):
    assert parse(html).text().endswith("Pip\none\nGem\ntwo")


@pytest.mark.parametrize(
    "html",
    [
        "<h3><button aria-controls=a>Why?</button></h3><div id=a hidden>So.</div>",
        "<h3 id=q>Why?</h3><div role=region aria-labelledby=q hidden>So.</div>",
        "<h3>Why?</h3><div class=faq-answer style=display:none>So.</div>",
        "<h3 role=tab id=q>Why?</h3><div role=tabpanel aria-labelledby=q hidden>So.</div>",
    ],
)
def test_an_accordion_is_unfolded(html):
    doc = parse(html)
    assert doc.markdown() == "### Why?\n\nSo."
    assert doc.text() == "Why?\nSo."


@pytest.mark.parametrize(
    "html",
    [
        "<button aria-controls=a aria-haspopup=true>Go</button><div id=a hidden>x</div>",
        "<button aria-controls=a>Go</button><div id=a role=dialog hidden>x</div>",
        "<nav><button aria-controls=a>Go</button><ul id=a hidden><li>x</ul></nav>",
        "<button aria-controls=b>Go</button><div id=a hidden>x</div>",
    ],
)
def test_menus_and_dialogs_stay_folded(html):
    assert parse(html).text() == "Go"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            '<div class="admonition tip"><p class=admonition-title>Hint<p>a</div>',
            "> **Hint**\n>\n> a",
        ),
        ('<dl class="section note"><dt>Note<dd>a</dl>', "> **Note**\n>\n> a"),
        ("<details class=warning><summary>Mind</summary>a</details>", "> **Mind**\n>\n> a"),
        ('<div class="alert alert-danger"><p>a<p>b</div>', "> [!CAUTION]\n> a\n>\n> b"),
        ("<div class=note><ol start=3><li>a</ol></div>", "> [!NOTE]\n>\n> 3. a"),
        ("<div class=callout>a</div>", "> a"),
        (
            "<div class=admonitionblock><table><tr><td><div class=title>Tip</div>"
            "<td><p>a<p>b</table></div>",
            "> **Tip**\n>\n> a\n>\n> b",
        ),
        ("<span class=note>a</span><div class=note></div>", "a"),
        ("<div class=note><h1>a</h1></div>", "# a"),
    ],
)
def test_callouts(html, markdown):
    assert parse(html + "<p>z").markdown() == markdown + "\n\nz"


FOOTNOTES = {
    "pandoc": '<p>Tide<a href="#fn1" class=footnote-ref id=r><sup>1</sup></a> turns.</p>'
    '<section class=footnotes><ol><li id=fn1><p>Twice.<a href="#r" class=footnote-back>↩︎</a></ol>',
    "python-markdown": '<p>Tide<sup id="fnref:a"><a href="#fn:a">1</a></sup> turns.</p>'
    '<div class=footnote><ol><li id="fn:a"><p>Twice.&#160;<a href="#fnref:a">&#8617;</a></ol>',
    "mediawiki": "<p>Tide<sup class=reference><a href=#n><span>&#91;</span>1<span>&#93;</span></a>"
    "</sup> turns.</p><ol class=references><li id=n><span class=mw-cite-backlink><b><a href=#r>^"
    "</a></b></span> <span class=reference-text>Twice.</span></ol>",
    "docutils": "<p>Tide<a class=footnote-reference href=#n>[1]</a> turns.</p>"
    '<aside class=footnote-list><aside class="footnote brackets" id=n role=note><span class=label>'
    "[<a href=#r>1</a>]</span><p>Twice.</aside></aside>",
    "older docutils": "<p>Tide<a class=footnote-reference href=#n>1</a> turns.</p>"
    '<dl class="footnote brackets"><dt class=label id=n><a href=#r>1</a></dt><dd><p>Twice.</dl>',
    "oldest docutils": "<p>Tide<a class=footnote-reference href=#n>[1]</a> turns.</p>"
    '<table class="docutils footnote" id=n><tr><td class=label><a href=#r>[1]</a>'
    "<td>Twice.</table>",
    "docbook": "<p>Tide<a href=#n class=footnote><sup>[1]</sup></a> turns.</p><div class=footnotes>"
    "<div id=n class=footnote><p><a href=#r><sup>[1] </sup></a>Twice.</div></div>",
    "mdbook": "<p>Tide<sup><a href=#n>1</a></sup> turns.</p><div class=footnote-definition id=n>"
    "<sup class=footnote-definition-label>1</sup><p>Twice.</div>",
}


@pytest.mark.parametrize("name", FOOTNOTES)
def test_footnotes(name):
    markdown = parse(FOOTNOTES[name]).markdown()
    assert markdown == "Tide[^1] turns.\n\n[^1]: Twice."
    assert "data-footnote-ref" in github_html(markdown)


def test_no_footnote_is_lost_or_misread():
    markdown = parse(
        "<p><a href=#a>1</a>: x!<a href=#a>1</a>(y) <a href=#b>1</a><pre><a href=#c>3</a></pre>"
        "<ol class=footnotes><li id=a><p>one<p>more<li id=b>two<li id=c value=3>three</ol>"
    ).markdown()
    assert markdown == (
        "[^1]\\: x\\![^1]\\(y) [^note_2]\n\n```\n3\n```\n\n"
        "[^1]: one\n\n    more\n\n[^note_2]: two\n\n3. three"
    )
    assert {"one", "more", "two", "three"} <= set(github_words(markdown))


def test_footnotes_can_be_switched_off():
    markdown = parse(FOOTNOTES["mdbook"]).markdown(footnotes=False)
    assert markdown == "Tide[¹](#n) turns.\n\n¹\n\nTwice."


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "<li><input type=checkbox checked disabled> a<li><input type=checkbox>b",
            "- [x] a\n- [ ] b",
        ),
        ("<li class=task-list-item><p><label><input type=checkbox id=c></label>a", "- [ ] a"),
        ("<li><input type=checkbox class=nav-toggle id=c>a<li>b <input type=checkbox>", "- a\n- b"),
        ("<picture><source srcset='a.webp, b.webp 2x'><img alt=c></picture>", "![c](a.webp)"),
        ("<picture><source srcset=a.webp><img src=b.jpg></picture>", "![](b.jpg)"),
        ("a<video controls><source src=v.mp4>No video</video>b", "a [Video](v.mp4) b"),
        (
            "<iframe title='A [b' src=https://www.youtube.com/embed/x></iframe>",
            "[A \\[b](https://www.youtube.com/embed/x)",
        ),
        ("<iframe src=https://ads.example/youtube.com/embed/x></iframe>", ""),
        ("<video autoplay src=v></video><video hidden src=v></video><video src=javascript:x>", ""),
        (
            "<table><tr><th>a<th>b<tr><td><ul><li>c<li><li><b>d</b></ul><td>e",
            "| a | b |\n| --- | --- |\n| • c • **d** | e |",
        ),
        ("<hr>a: b<hr>", "a: b\n\n---"),
    ],
)
def test_lists_and_media(html, markdown):
    assert parse(html).markdown() == markdown


def test_icons_are_not_text():
    doc = parse("<p><i>&#xf095;</i> Call\ue001 \U000f0001us<pre>\ue0a0 main</pre><div>\uf0c9</div>")
    assert doc.markdown() == "Call us\n\n```\n\ue0a0 main\n```"
    assert doc.text() == "Call us\n\ue0a0 main"
    assert "\ue001" in doc.text(rules=CLASSIC)


def linked(markdown):
    return [unescape(url) for url in re.findall('<a href="([^"]*)"', github_html(markdown))]


@pytest.mark.parametrize(
    ("url", "written"),
    [
        ("https://example.org/wiki/Mercury_(planet)", "{}"),
        ("https://example.org/~ann/a_b?c=1&d=2", "{}"),
        ("https://example.org/_static/a*b", "<{}>"),
        ("https://example.org/__init__.py", "<{}>"),
    ],
)
def test_bare_urls_survive_githubs_autolinker(url, written):
    markdown = parse(f"See ({url.replace('&', '&amp;')}).").markdown()
    assert markdown == f"See ({written.format(url)})."
    assert linked(markdown) == [url]


@SEEDED
@given(
    st.sampled_from(["", "a ", "(", "!", "_", "\\", "<b>"]),
    st.sampled_from(["https://example.org/", "www.example.org/"]),
    st.lists(
        st.sampled_from([*"a_*~`[]()!.$\\ ", "&amp;lt;", "<code>c</code>", ">", "&lt;b>", "<i>"]),
        max_size=8,
    ),
)
def test_a_bare_url_keeps_its_characters(before, start, rest):
    doc = parse(before + start + "".join(rest))
    assert github_words(doc.markdown()) == words(doc.markdown()) == doc.text().split()


@SEEDED
@given(st.text(min_size=1) | st.sampled_from(["no", "2024-01-02", "a\n---\nb: c", "\x85\u2028"]))
def test_front_matter_reads_back_as_given(text):
    fields = {"title": text, "tags": [text], "words": 3}
    markdown = with_front_matter("body", {**fields, "author": None})
    _, header, body = re.split("(?m)^---$", markdown)
    assert (yaml.safe_load(header), body) == (fields, "\n\nbody")


def test_no_front_matter_without_fields():
    assert with_front_matter("body", {"title": None}) == "body"
