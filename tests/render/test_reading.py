"""What a reader sees, where tags alone would mislead, and what each rule must leave alone."""

import re
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain import CLASSIC, from_xexp, parse

CLIP = "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)"

HINTS = [
    ("<p>Ask <a href=x>Ann<span class='a sr-only'> (new tab)</span></a> today", "Ask Ann today"),
    (f"<p>Ask the office<span style='{CLIP}'>now</span> today", "Ask the office today"),
    ("<p>Ask us<i style='position:absolute;left:-9999px'>x</i> today", "Ask us today"),
    ("<h1><span class=visually-hidden>About</span>Smocks</h1>", "Smocks"),
    ("<p>Its <b>draught<span role=tooltip>depth</span></b> is small", "Its draught is small"),
    ("<b class=sr-only>$24.99</b><b aria-hidden=true>$<i>24</i><sup>99</sup></b>", "$24.99"),
    ("<b aria-hidden=true>$30</b> <b class=screen-reader-text>Was: $30.</b>", "Was: $30."),
    ("<h2>Port<span class=mw-editsection>[<a href=?e>edit</a>]</span></h2>", "Port"),
    ("<figure><div role=button><span>Click to enlarge</span><img></div><figcaption>Pier", "Pier"),
    ("<b aria-hidden=true>$<i>79</i>.99</b><b class=cost__sr-text>Only $79.99</b>", "Only $79.99"),
    ('<p>Ask the office<b class="a siteVisuallyHidden">now</b>', "Ask the office"),
    # These stay.
    ("<p>Call the <span class=header-text>harbour</span> office", None),
    ("<p>Call the <span class=small-visually-hidden>harbour</span> office", None),
    ("<p>Call the <span class=lg:visually-hidden>harbour</span> office", None),
    ("<p>Call the <span class=not-sr-only>harbour</span> office", None),
    ("<p>Follow us on <a href=x><svg></svg><span class=sr-only>Mastodon</span></a>.", None),
    ("<a href=x>Read more<span class=sr-only>about tides</span></a>", "Read more about tides"),
    ("<td>Power<td><svg></svg><span class=sr-only>Included</span>", "Power\tIncluded"),
    ("<h2 class=sr-only>Fares</h2>Adults pay more", "Fares\nAdults pay more"),
    ("<div><span class=sr-only>Sale price</span><b>£48</b></div>", "Sale price £48"),
    ("<b class=sr-only>4 of 5</b><b aria-hidden=true>120 reviews</b>", "4 of 5 120 reviews"),
    ("<p>Call the <span class='sr-only md:not-sr-only'>harbour</span> office", None),
    ("<p>Its own <span role=tooltip title=Depth>draught</span> is small", None),
    ("<p>Its own <span style='width:1px;left:-9999px'>draught</span> is small", None),
    ("<div style='max-height:0;overflow:hidden'>An answer</div>", None),
    ("<div class=editsection>Ask <a href=x>Ann</a></div>", None),
    ("<figure><button><img><span>View of the pier</span></button></figure>", None),
]
FIELDS = [
    (
        "<span class=name>Show 2026</span><span class=day>14 May</span><span class=place>Pier",
        "Show 2026 14 May Pier",
    ),
    ("<del>£65</del><ins>£48</ins>", "£65 £48"),
    ("<s><bdi><b>$</b>65</bdi></s><span><bdi><b>$</b>48</bdi></span>", "$65 $48"),
    ("<del>Monday</del><ins>today</ins>", "Monday today"),
    ("<span style=display:block>one</span><span style=display:block>two</span>", "one two"),
    # These stay whole.
    ("<span class=cap>L</span><span class=rest>anterns</span>", None),
    ("<span class=c1>20</span><span class=c2>26</span>", None),
    ("<span lang=en>Java</span><span lang=de>Script</span>", None),
    ("<span class=digit>4</span><span class=digit>2</span>", None),
    ("<span class=size>5</span><span class=unit>GB</span>", None),
    ("<span class=sum>5</span><span class=sign>€</span>", None),
    ("<code><span class=name>get</span><span class=type>Name</span></code>", None),
]
CHARACTERS = [
    ("Vote <img alt=👍 src=a.svg> or <img class='x emoji' alt=:no: src=b>", "Vote 👍 or :no:"),
    ("a<img alt='👍 by Ann' src=a.png><img class=emoji alt='A face' src=a.png>b", "ab"),
    ("April&#847;&zwnj;&#xfeff;&#8203;<p>&zwj;</p>May", "April\nMay"),
    ("می\u200cخواهم 👩\u200d🚀", None),
    ("渡\n  轮 每天\nferry\n時\n刻 배는\n아침", "渡轮 每天 ferry 時刻 배는 아침"),
    (r"In grep, \(a+b\), \(a\)\1 and \[0-9\] match", None),
]
SHOWN = [
    ("<p hidden style=display:block>a", "a"),
    ("We <g class=gr>sail</g> <desc>at</desc> <metadata>dawn</metadata>", None),
    ("<div class='post katex'><p>Let it be.</p><p>$x^2$</div>", "Let it be.\n$x^2$"),
    ("<a data-tex=paper.tex>Download</a>", None),
    (f'a<iframe srcdoc="{escape("<h2>Times</h2><p>At nine")}">x</iframe>b', "a\nTimes\nAt nine\nb"),
    ('a<iframe srcdoc="<script>x</script>▶"></iframe><iframe hidden srcdoc=b></iframe>', "a"),
]


@pytest.mark.parametrize(("html", "text"), HINTS + FIELDS + CHARACTERS + SHOWN)
def test_every_output_reads_alike(html, text):
    text = text or re.sub("<[^>]*>", "", html)
    doc = parse(html, is_region=True)
    assert doc.text() == doc.text(main=True) == from_xexp(doc.xexp()).text() == text
    plain = doc.markdown(headings=False, emphasis=False, code=False, links=False, images=False)
    assert plain.replace("\\", "").split() == text.replace("\\", "").split()


def test_classic_rules_read_no_conventions():
    html = "<p>Ask us<b class=sr-only>now</b> <s>1</s>渡\n轮&zwnj;"
    assert parse(html).text(rules=CLASSIC) == "Ask usnow\n1\n渡 轮\u200c"


def word_item(level, marker, text):
    return (
        f"<p class=MsoListParagraphCxSpMiddle style='mso-list:l0 level{level} lfo1'>"
        f"<![if !supportLists]><span style='mso-list:Ignore'>{marker}<span>&nbsp;&nbsp; </span>"
        f"</span><![endif]>{text}<o:p></o:p></p>\n"
    )


def docs_list(level, text):
    return f"<ul class='c2 lst-kix_ab1-{level}'><li class='c0 li-bullet-0'><span>{text}</ul>"


NESTED = "- a\n  - b\n- c"
MARKDOWN = [
    (
        "a <span style='FONT-WEIGHT: 700'>b</span> <i style=font-weight:bold>c</i>",
        "a **b** ***c***",
    ),
    ("<span style='font:italic 9pt serif'>a</span>", "*a*"),
    ("£48 <span style='text-decoration: red line-through'>£65</span>", "£48 ~~£65~~"),
    ("<b style=font-weight:normal><p>a</p></b>", "a"),
    ("<li style=font-weight:700><p><span style=font-weight:400>a</span>", "- a"),
    ("<h2><span style=font-weight:700>a</span></h2>", "## a"),
    ("<pre><span style=font-weight:700>a</span></pre>", "```\na\n```"),
    ("<div role=heading aria-level=3>a</div><span role='heading'>b</span>c", "### a\n\n## b\n\nc"),
    ("<div role=list><div role=listitem>a</div><div role=listitem>b</div></div>", "- a\n- b"),
    ("<div role=row><div role=cell>a</div><div role=cell>b</div></div>", "a\n\nb"),
    (word_item(1, "·", "a") + word_item(2, "o", "b") + word_item(1, "§", "c"), NESTED),
    (word_item(1, "4.", "a") + word_item(2, "a)", "b") + word_item(1, "5.", "c"), None),
    (word_item(1, "·", "a") + "<p>b</p>" + word_item(2, "o", "c"), "- a\n\nb\n\n- c"),
    ("<p class=MsoListParagraph>o sole mio", "o sole mio"),
    (docs_list(0, "a") + docs_list(1, "b") + docs_list(0, "c"), NESTED),
    ("<ul><li>a<li class=ql-indent-1>b<li>c</ul>", NESTED),
    ("<ul class=bulleted-list><li>a</ul><ul class=bulleted-list><li>b</ul>", "- a\n- b"),
    ("<ul class=inline-task-list><li class=checked>a<li>b</ul>", "- [x] a\n- [ ] b"),
    ('<li>a<iframe srcdoc="<h2>b</h2><p><b>c</b>"></iframe>', "- a\n\n  ## b\n\n  **c**"),
]


@pytest.mark.parametrize(("html", "markdown"), MARKDOWN)
def test_styles_roles_and_editors_lists(html, markdown):
    assert parse(html).markdown() == (markdown or "4. a\n   - a) b\n5. c")


def test_word_lists_keep_their_numbers_in_text():
    assert parse(word_item(1, "o", "a") + word_item(1, "2.", "b")).text().split() == [
        "a",
        "2.",
        "b",
    ]


def test_a_table_by_roles_keeps_its_rows():
    cells = "<div role=cell><p>a</p></div><div><span role=cell>b</span></div>"
    assert parse(f"<div role=table><div><div role=row>{cells}</div></div></div>").text() == "a\tb"


@pytest.mark.parametrize("markdown", [False, True])
def test_sections_follow_roles_and_pages_but_not_callouts(markdown):
    text = "<p>" + "The tide turns. " * 20
    html = f"<div role=heading>A</div>{text}<div class=tip><h3>Tip</h3>{text}</div>{text}"
    chunks = parse(html).chunks(400, main=False, markdown=markdown)
    assert [chunk["headings"] for chunk in chunks] == [["A"]] * 3
    html = '<div id="page=1"><h1>A</h1><p>One.</div><div id="page=2"><p>Two.</div>'
    chunks = parse(html).chunks(main=False, markdown=markdown)
    assert [(c["url"], c["headings"]) for c in chunks] == [("#page=1", ["A"]), ("#page=2", ["A"])]


WITH_CLASSES = [
    "Let <span class={}><math><mi>x</mi></math><span>x</span></span> be|katex",
    "<div class={}><p>a</div>|admonition warning",
    "<dt class={}><em>f</em>()</dt>|sig sig-object",
    "<p>Ask the office<b class={}>now</b>|sr-only",
    "<p>Ask the office<b class={}>now</b>|site-sr-only",
    "<pre><code class={}>a</code></pre>|hljs python",
    "<div class={}><div class=line>a</div><div class=line>b</div></div>|fragment",
]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(WITH_CLASSES), st.sampled_from("\"'"), st.sampled_from(" \n\t"), st.data())
def test_the_order_of_classes_never_matters(case, quote, gap, data):
    html, names = case.split("|")
    others = data.draw(st.lists(st.text("xyz-!:[]é", min_size=1, max_size=40), max_size=3))
    shuffled = gap.join(data.draw(st.permutations([*names.split(), *others])))
    expected = parse(html.format(f'"{names}"')).markdown()
    assert expected != parse(html.format("x")).markdown()
    assert parse(html.format(quote + shuffled + quote)).markdown() == expected
