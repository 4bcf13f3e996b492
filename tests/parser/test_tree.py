"""How markup nests, as seen in the xexp."""

import html5lib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import html_to_xexp, parse
from scrapy_htmlplain.parser import tags


def test_the_manuals_example():
    page = (
        "<html><head><title></title><title>whatever</title></head>"
        '<body> <a href="url">link</a><p align=center>'
        '<ul compact style="aa"> <p>BLah<!-- comment <comment> -->'
        " <i> italic <b> bold <tt> ened</i> still &lt; bold </b>"
        "</body><P> But not done yet..."
    )
    assert parse(page).sexp() == (
        '(*TOP* (html (head (title) (title "whatever")) (body " " (a (@ (href "url")) "link") '
        '(p (@ (align "center")) (ul (@ (compact) (style "aa")) " ")) '
        '(p "BLah" (*COMMENT* " comment <comment> ") " " (i " italic " (b " bold " (tt " ened"))) '
        '" still < bold ")) (p " But not done yet...")))'
    )


HISTORY = [
    ("<object>fallback</object>", '(object "fallback")'),
    ("<span><area alt=n></span>", '(span (area (@ (alt "n"))))'),
    ("<ol><li><h4>One</h4><li>Two</ol>", '(ol (li (h4 "One")) (li "Two"))'),
    ("<p>intro<h2>Next</h2>", '(p "intro") (h2 "Next")'),
    ("<html><p>one<b>two<p>three", '(html (p "one" (b "two")) (p "three"))'),
    ("<details><p>more</p></details>", '(details (p "more"))'),
    ("<blockquote><p>said</p></blockquote>", '(blockquote (p "said"))'),
    ("A&B Co.", '"A&B Co."'),
    ("a&ltz&gtz&ampz&aposz", '"a<z>z&z\'z"'),
    ("brand&reg", '"brand&reg"'),
    ("&#77;&#x3b1;&#955", '"Mαλ"'),
]
REFERENCES = [
    ("caf&eacute; &amp; &madeup;", '"caf" (& eacute) " & " (& madeup)'),
    ("&ltimes;&copy 1999", '(& ltimes) "&copy 1999"'),
    ("&#151;&#0;&#xD800;&#99999999999999999999;&#x;", '"—\ufffd\ufffd\ufffd&#x;"'),
    ('<a href="?a&amp;b&copy=3" title="&eacute">', '(a (@ (href "?a&b&copy=3") (title "é")))'),
]
TOKENS = [
    ("<DIV ID=Top Hidden id=again>x</div>", '(div (@ (id "Top") (hidden)) "x")'),
    ("<img alt='' a = 'x>y' b=/c/>", '(img (@ (alt "") (a "x>y") (b "/c/")))'),
    ('<script src="a"/><div/>x', '(script (@ (src "a"))) (div) "x"'),
    ("<script>a<b&&w('<p>&lt;')</SCRIPT >x", '(script "a<b&&w(\'<p>&lt;\')") "x"'),
    ("<script><!--<script></script>--></script>x", '(script "<!--<script></script>-->") "x"'),
    ("<script><!--</script>x", '(script "<!--") "x"'),
    ("<style></styles></style>x", '(style "</styles>") "x"'),
    ("<textarea><b>&lt;</textarea>", '(textarea "<b><")'),
    ("<svg><title><b>x</b></title></svg>", '(svg (title (b "x")))'),
    ("3 < 4 <5 </", '"3 < 4 <5 </"'),
    ("<!-->a<!--b--!>c<!--d", '(*COMMENT* "") "a" (*COMMENT* "b") "c" (*COMMENT* "d")'),
    ("<![if !mso]>a</>b", '(*COMMENT* "[if !mso]") "ab"'),
    ("1<![CDATA[<2>]]>3", '"1<2>3"'),
    ("<![CDATA[ never closed <p>x", '" never closed " (p "x")'),
    ('<!doctype html PUBLIC "-//W3C">', '(*DECL* DOCTYPE html PUBLIC "-//W3C")'),
    ('<?xml version="1.1"?>', '(*PI* xml "version=\\"1.1\\"")'),
    ('<a href="x>text', '(a (@ (href "x")) "text")'),
    ('text<a href="/cut/sho', '"text"'),
    ("a\r\nb\rc\0d<p title='\0\r\n'>", '"a\nb\ncd" (p (@ (title "\ufffd\n")))'),
]
NAMES = [
    ("<p>a<o:p>b</o:p>c", '(p "a" (p "b") "c")'),
    (
        '<h:p xmlns:h="http://www.w3.org/1999/xhtml" h:id=k>a<h:p>b',
        '(p (@ (xmlns:h "http://www.w3.org/1999/xhtml") (id "k")) "a") (p "b")',
    ),
    (
        "<a href=1 xlink:href=2 x-bind:hidden>",
        '(a (@ (href "1") (xlink:href "2") (x-bind:hidden)))',
    ),
    ("<x:@ @=1 &=2 *top*>", '(x:@ (@ (_@ "1") (_& "2") (_*top*)))'),
    ("<blockquotx><p>a</blockquote>b", '(blockquotx (p "ab"))'),
    ("<p 1 a|b (x)>", "(p (@ (|1|) (|a|\\||b|) (|(x)|)))"),
]
REPAIRS = [
    ("one</em> two", '"one two"'),
    ("a</p>b</br>c", '"a" (p) "b" (br) "c"'),
    ("<p>a<ul><li>b<li>c</ul>", '(p "a") (ul (li "b") (li "c"))'),
    ("<p><ul><li>b</ul>", '(p) (ul (li "b"))'),
    ("<p><ul><p>x</p><li>item</ul>", '(p) (ul (p "x") (li "item"))'),
    ("<p><ul> <P>x<LI class=a>item", '(p) (ul " " (p "x") (li (@ (class "a")) "item"))'),
    ("<p><ul><p>indented</ul>after", '(p) (ul (p "indented")) "after"'),
    ("<p><ul><p>x<link>", '(p (ul)) (p "x" (link))'),
    ("<ul><li>a<ul><li>b</ul><li>c", '(ul (li "a" (ul (li "b"))) (li "c"))'),
    ("<dl><dt>a<dd>b<dt>c", '(dl (dt "a") (dd "b") (dt "c"))'),
    (
        "<table><tr><td>1<td>2<tfoot><tr><th>3",
        '(table (tr (td "1") (td "2")) (tfoot (tr (th "3"))))',
    ),
    ("<table><td>1</tr><td>2", '(table (td "1") (tr) (td "2"))'),
    ("<div><table><td>a</div>b", '(div (table (td "ab")))'),
    ("<select><optgroup><option>a<optgroup>b", '(select (optgroup (option "a")) (optgroup "b"))'),
    ("<h1>a</h2>b", '(h1 "a") "b"'),
    ("<a>1<a>2", '(a "1") (a "2")'),
    ("<b><p>x</b>y</p>z", '(b (p "xy")) "z"'),
    ("<a><span><div>x</a></div>y", '(a (span (div "x"))) "y"'),
    ("<span><div>x</span>y</div>z", '(span (div "xy") "z")'),
    ("<body><div>a</body>b</div>c", '(body (div "ab")) "c"'),
    ("<head><title>t</title><p>x", '(head (title "t")) (p "x")'),
    ("<svg><g><p>x", '(svg (g)) (p "x")'),
    ("<html>a</html><p>b", '(html "a") (p "b")'),
]


@pytest.mark.parametrize(("markup", "tree"), HISTORY + REFERENCES + TOKENS + NAMES + REPAIRS)
def test_markup_gives_tree(markup, tree):
    doc = parse(markup)
    assert doc.sexp() == f"(*TOP* {tree})"
    assert parse(doc.html()).xexp() == doc.xexp()


def test_elements_past_the_depth_cap_follow_as_siblings():
    node = html_to_xexp("<div>" * 197 + "a<b id=x>b<i>c</i>d</b>e")
    for _ in range(196):
        node = node[1]
    assert node == ["div", ["div", "a"], ["b", ["@", ["id", "x"]], "b"], ["i", "c"], "de"]


def elements(names, content, end_optional=False):
    def write(name, inside, close):
        return f"<{name}>{inside}" + (f"</{name}>" if close or not end_optional else "")

    return st.builds(write, st.sampled_from(names.split()), content, st.booleans())


def some(strategy, fewest=0):
    return st.lists(strategy, min_size=fewest, max_size=3).map("".join)


WORDS = st.sampled_from(["one", " two ", "<br>", "<img>"])
OPTIONS = elements("select", some(elements("option", st.just("x"), True)))
PHRASING = some(st.recursive(WORDS | OPTIONS, lambda s: elements("span em x-y q", some(s))))


def flow_around(inner):
    flow = some(inner)
    rows = some(elements("tr", some(elements("td th", flow, True), 1), True))
    return st.one_of(
        elements("div article section blockquote figure details", flow),
        elements("ul ol", some(elements("li", flow, True), 1)),
        elements("dl", some(elements("dt dd", flow, True), 1)),
        elements("table", some(elements("thead tbody tfoot", rows, True))),
    )


FLOW = st.recursive(elements("p", PHRASING, True) | elements("h2", PHRASING), flow_around)


def as_lists(element):
    node = [element.tag, element.text]
    for child in element:
        node += [as_lists(child), child.tail]
    return [part for part in node if part]


@given(some(FLOW))
def test_valid_html_nests_as_an_html5_parser_nests_it(content):
    page = f"<!doctype html><html><head><title>t</title><body>{content}</body></html>"
    assert html_to_xexp(page)[2] == as_lists(html5lib.parse(page, namespaceHTMLElements=False))


def test_each_short_tag_has_a_slot_of_its_own():
    names = [name for name in tags.NAMES[tags.FIRST_TAG :] if len(name) <= 8]
    found = [tags.short_tag(name.upper().encode(), 0, len(name)) for name in names]
    assert found == [tags.tag_id(name) for name in names]
