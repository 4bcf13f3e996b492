"""On any page, Markdown reads back as the page's words, and as nothing but what we meant."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from support.markdown_reading import github_html, tokens, words

from scrapy_htmlplain import BROWSER, CLASSIC, from_xexp, parse
from scrapy_htmlplain.parser.attributes import Attributes
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.parser.urls import UrlResolver
from scrapy_htmlplain.render.markdown.targets import Targets
from scrapy_htmlplain.render.markdown.values import link_url

SEEDED = settings(max_examples=400, derandomize=True, deadline=None, database=None)
SWITCHES = ["headings", "lists", "quotes", "emphasis", "code", "tables", "links", "images"]
OTHER_RULES = [
    CLASSIC,
    replace(BROWSER, table_rows=False),
    BROWSER.with_tags(block=["b", "a", "img"], inline=["li", "pre", "h1", "td"]),
]

TEXT = [
    *'ab1 \n\t*_`~[]()!#>-+=|\\:."&;@^$',
    *["&lt;", "&amp;", "&nbsp;", "&#10;", "&shy;", "&#1;", "amp;", "#35;", "&lt;b>", "&lt;!--"],
    *["字", "「", "。", "€", "é", "\u3000", "\u2003", "\u200b", "😀", "1. ", "- ", "---", "```"],
    *["~~~", "    ", "](x)", "]: x", "http://a.b", "word", " word "],
]
INLINE = ["b", "i", "s", "code", "span", "a href=u", "a href='(|\\ &amp;lt;'", "a", "button"]
BLOCKS = """
    p div h1 h3 ul ol li li blockquote pre table tr td td th caption thead dl dd select option
""".split()  # noqa: SIM905
ATTRIBUTED = [
    *["ol start=7", "ol reversed", "li value=0", "td colspan=2", "td rowspan=2", "div hidden"],
    *["div style=white-space:pre", "pre class=language-c", "a href=javascript:x"],
]
VOID = ["<br>", "<br>", "<hr>", "<img src=i alt='[*`'>"]


def soup(tags, extras):
    starts = [f"<{tag}>" for tag in tags]
    ends = [f"</{tag.split()[0]}>" for tag in tags]
    piece = st.sampled_from(TEXT) | st.sampled_from(starts + ends + extras)
    return st.lists(piece, min_size=5, max_size=40).map("".join)


INLINE_SOUP = soup(INLINE, ["<br>", VOID[-1]])
SOUP = soup(INLINE + BLOCKS + ATTRIBUTED, VOID)


@SEEDED
@given(SOUP, st.dictionaries(st.sampled_from(SWITCHES), st.booleans()))
def test_tag_soup_keeps_its_words(html, switches):
    doc = parse(html)
    assert words(doc.markdown(**switches)) == doc.text().split()


@SEEDED
@given(
    st.sampled_from(["", "<h2>", "<ul><li>", "<blockquote><ol><li>", "<table><tr><th>x<th>"]),
    INLINE_SOUP,
)
def test_inline_soup_keeps_its_words_in_every_place(place, html):
    doc = parse(place + html)
    assert words(doc.markdown()) == doc.text().split()


@SEEDED
@given(st.sampled_from(OTHER_RULES), SOUP)
def test_words_follow_the_text_rules(rules, html):
    doc = parse(html)
    assert words(doc.markdown(rules=rules)) == doc.text(rules=rules).split()


@SEEDED
@given(soup([], ["<br>", "<p>"]))
def test_text_never_becomes_markup(html):
    kinds = {token.type for token in tokens(parse(html).markdown())}
    assert kinds <= {"paragraph_open", "paragraph_close", "text", "hardbreak"}


@SEEDED
@given(
    st.sampled_from([None, "https://example.com/a/b.html?q", "http://example.com"]),
    st.sampled_from(["", "/", "//", "../", "#", "https://", "https://Host", "HTTP://host/"]),
    st.lists(st.sampled_from([*"ab/./?#:@%;=_", "..", "%2e", "80"]), max_size=6).map("".join),
)
def test_link_targets_are_those_of_links(url, start, rest):
    doc = parse(f"<a href='{start}{rest}'>x</a>", url=url)
    expected = [f"[x]({link['url']})" for link in doc.links() if start + rest]
    assert [doc.markdown()] == (expected or ["x"])


@SEEDED
@given(
    st.lists(st.sampled_from(["<blockquote>", "<ul><li>", "<ol start=99><li>"]), max_size=4),
    st.text("x \t\n`~>-", max_size=20),
)
def test_code_is_exact_in_any_container(containers, middle):
    code = f"\t a{middle}z "
    markdown = parse(f"{''.join(containers)}<pre>{code}</pre>").markdown()
    assert [token.content for token in tokens(markdown) if token.type == "fence"] == [code + "\n"]


CONSTRUCTS = [
    *["math", "mfrac", "mi", "msup", "mjx-container", "mjx-mfrac", "sup", "sub", "pre", "code"],
    *["span class=katex", "span class=math", "span class=line", "span class=ln", "button"],
    *["div class=fragment", "div class=note", "div class=memproto", "p class=admonition-title"],
    *["b role=tab id=t", "div role=tabpanel aria-labelledby=t hidden", "div class=tabbed-set"],
    *[
        "ol class=footnotes",
        "li id=n",
        "a href=#n",
        "h2",
        "table",
        "tr",
        "th",
        "script type=math/tex",
    ],
]
CONSTRUCT_PARTS = [
    *["\\(", "\\)", "$$", "x^2", "&lt;b>", "<br>", "<input type=checkbox>", "<video src=v>"],
    "<img class=math alt='a<b>`'>",
]


@SEEDED
@given(soup(CONSTRUCTS, CONSTRUCT_PARTS))
def test_constructs_in_any_nesting_hold_no_html_and_survive_storing(html):
    doc = parse(html)
    assert "raw HTML omitted" not in github_html(doc.markdown())
    assert from_xexp(doc.xexp()).text().split() == doc.text().split()


URL_STARTS = ["https://a.b/", "https://a.c/", "http://A.b/", "//a.b/", "/", "../", "#", "a", ""]
URL_PARTS = [*"a1./?#&=;~!_%(' é", "..", "%2e", "%2E", "%41", "&amp;", "&amp", "copy", "lt", "#38"]
URL = st.tuples(st.sampled_from(URL_STARTS), st.lists(st.sampled_from(URL_PARTS), max_size=6))


@SEEDED
@given(st.lists(URL, min_size=4, max_size=8), st.sampled_from([None, "https://p.q/r/s?t"]))
def test_the_shortcut_for_plain_urls_agrees_with_the_resolver(urls, page):
    tree = parse_tree("".join(f'<br href="{a}{"".join(b)}">' for a, b in urls).encode())
    attributes, targets = Attributes(tree), Targets(UrlResolver(tree, page))
    for link in range(1, tree.size):
        assert link_url(attributes, link, targets) == targets.of(attributes.get(link, b"href"))
