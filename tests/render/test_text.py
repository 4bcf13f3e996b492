import dataclasses
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import BROWSER, CLASSIC, from_xexp, html_to_text, html_to_xexp

WORDS = [
    ("<span>L</span>anterns are water<b>proof</b>", "Lanterns are waterproof"),
    ("<u>a</u><font>b</font><time>c</time><x-y>d</x-y>", "abcd"),
    ("Bring <em>rope</em>, (<i>maybe</i>)", "Bring rope, (maybe)"),
    ("<button>Borrow</button><style></style><a>Renew</a>", "Borrow Renew"),
    ("(<a id=x></a><a href=y>term</a>)", "(term)"),
    ("<b><a>un</a></b><a>broken</a>", "unbroken"),
    ("Fahr&shy;rad\xadweg am Bahn<wbr>hof", "Fahrradweg am Bahnhof"),
    ("Room&nbsp;12,  \n\t 40\u202fchairs", "Room 12, 40 chairs"),
    ("駅\u3000前", "駅\u3000前"),
    ("Light\0house\x1b\uffff a\x0cb\u2028c", "Lighthouse a b c"),
    ("4&#150;9 &copy 1999 &notit; &madeup; &#x1F33F;", "4–9 © 1999 ¬it; &madeup; 🌿"),
    ("<p>Agenda<o:p></o:p> one</p>", "Agenda one"),
    ("<ruby>図<rp>(<rt>と<rp>)</ruby>書", "図書"),
    ("is <math><mn>42</mn><annotation>42</annotation></math>.", "is 42."),
]
LINES = [
    ("", ""),
    ("<h3>a</h3><a>b</a><section>c</section>d", "a\nb\nc\nd"),
    ("<br>a <br><br>b</br>c<br>", "a\n\nb\nc"),
    ("<select>x<option>a<option>b</select>", "a\nb"),
    ("<p>a</p></body></html><p>b", "a\nb"),
    ("a<pre>\nfor x:\r\n  <b>y</b>\n\n\tz\n</pre>b", "a\nfor x:\n  y\n\n\tz\nb"),
    ('<p style="WHITE-SPACE: pre-line">a  b\n c</p>d\ne', "a b\nc\nd e"),
    ('<pre>a\n<b style="white-space:normal">b\nc</b>\nd</pre>', "a\nb c\nd"),
]
TABLES = [
    (
        "<table><caption>c<tr><td><th>a<th>b<tr><td>1<td><td>3<tr><td>4<td><td>",
        "c\n\ta\tb\n1\t\t3\n4\t\t",
    ),
    ("<table><tr><td> <p>a</p> <td><div><p>b</p><p>&nbsp;</p></div>", "a\tb "),
    ("<table><tr><td>a<td><p>b<p>c<td>d", "a\nb\nc\nd"),
    ("<table><tr><td>a<td hidden>b<td>c", "a\tc"),
    ("<td>a<table><tr><td>b<td>c</table><td>d", "a\nb\tc\nd"),
    ("<td><div><p><b></b></p>a</div>b", "a\nb"),
]
VISIBILITY = [
    ("<title>t</title><template>x</template><iframe>y</iframe><video>z</video>a", "a"),
    ('a<div style="color:red; DISPLAY : none !important; display:block">x</div>b', "ab"),
    ('<p style="display:none;display:block">a<p style="/* display:none; */">b', "a\nb"),
    ("<p hidden>x<p popover>y</p><dialog>z</dialog><dialog open>a</dialog>", "a"),
    ('<body hidden><p hidden=until-found>a</p><div hidden id="S:1f">b</div>', "a\nb"),
    ('<noscript>a</noscript><p style="visibility:hidden">b<details>c</details>', "a\nb\nc"),
    ("<x-y><template shadowrootmode=open><p>a</template>b</x-y>", "a\nb"),
    ("<select><option hidden>a<option>b</select><text>c</text>d", "a\nb\ncd"),
    ("<svg><a><text>a</text></a><a><text>b</text></a></svg>", "a\nb"),
    ("a <svg>x<title>y</title><desc>z</desc><text>b</text></svg>", "a\nb"),
]


@pytest.mark.parametrize(("markup", "text"), WORDS + LINES + TABLES + VISIBILITY)
def test_browser_rules(markup, text):
    assert html_to_text(markup) == text


@pytest.mark.parametrize(("markup", "text"), LINES + TABLES + VISIBILITY)
def test_a_stored_tree_gives_the_same_text(markup, text):
    assert from_xexp(html_to_xexp(markup)).text() == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<div> 1 </div> 2 <div> 3 </div>", "1\n2\n3"),
        ("<div>1 <br/><br/>\xa0 <b> 2 </b> <div> </div><div> </div> \xa03</div>", "1\n\n  2\n 3"),
        ("<span>1<style> text </style><i>2</i></span>3", "123"),
        ("a<u>b</u><pre>c\n d</pre><title>e</title><p hidden>f", "a\nb\nc d\ne\nf"),
        ("<tr><td>a<td>b\xadc</tr><a>d</a><a>e</a>", "a\nb\xadc\nde"),
    ],
)
def test_classic_rules(markup, text):
    assert html_to_text(markup, rules=CLASSIC) == text


def algebra(symbols):
    """The algebra's rules, a symbol at a time."""
    out, state = "", "line"
    for symbol in symbols:
        if symbol in ("<br>", "<hr>"):
            out += "\n" if symbol == "<br>" or state != "line" else ""
            state = "line"
        elif symbol in "\xa0\u2007\u202f" or not symbol.isspace():
            out += (" " if state == "space" else "") + (" " if symbol.isspace() else symbol)
            state = "text"
        elif state == "text":
            state = "space"
    return out.strip("\n")


@given(st.lists(st.sampled_from([*"aaaé語– \n\t\xa0\u2003\u2007\u3000\u1680", "<br>", "<hr>"])))
def test_classic_rules_are_the_algebra(symbols):
    assert html_to_text("".join(symbols), rules=CLASSIC) == algebra(symbols)


def test_derived_rules():
    rules = BROWSER.with_tags(
        block=["X-Card", "title"], inline=["div"], invisible=["nav"], preformatted=["code"]
    )
    page = "<title>t</title>a<x-card>b</x-card><div>c</div><nav>x</nav><code>  d</code>"
    assert html_to_text(page, rules=rules) == "t\na\nb\nc  d"
    assert html_to_text(page, rules=pickle.loads(pickle.dumps(rules))) == "t\na\nb\nc  d"
    assert (
        html_to_text("<p hidden>a", rules=dataclasses.replace(rules, read_attributes=False)) == "a"
    )
