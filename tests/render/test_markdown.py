"""What each construct looks like. Every expected value is also read back and compared with text."""

import pytest
from support.markdown_reading import READER, tokens, words

from scrapy_htmlplain import parse

URL = "https://example.com/docs/page.html"


def check(html, expected, **switches):
    doc = parse(html)
    assert doc.markdown(**switches) == expected
    assert words(expected) == doc.text().split()


def targets(markdown):
    return [
        token.attrs.get("href", token.attrs.get("src"))
        for token in tokens(markdown)
        if token.type in ("link_open", "image")
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("", ""),
        ("<p> a \n b </p><div>c</div>d", "a b\n\nc\n\nd"),
        ("a<br>b<br>", "a  \nb"),
        ("a<br>&nbsp;<br>b", "a\n\nb"),
        ("<p>&nbsp;</p><p>&nbsp;&nbsp;&nbsp;&nbsp;a", "a"),
        ("<p style='white-space:pre-wrap'>a\n      b\n\nc", "a  \nb\n\nc"),
        ("a<hr><hr>b", "a\n\n---\n\nb"),
        ("<p hidden>a</p><script>b</script>c", "c"),
        ("<h1>a</h1><h6>b<br>c</h6><h2> </h2>", "# a\n\n###### b c"),
        ("<h2><div>a</div><div>b</div></h2>", "## a b"),
        ("<h1>Unclosed<p>body<p>more", "# Unclosed\n\nbody\n\nmore"),
        ("<blockquote><p>a<p>b<blockquote>c", "> a\n>\n> b\n>\n> > c"),
        ("<blockquote>a</blockquote><blockquote>b<br>c", "> a\n\n> b  \n> c"),
    ],
)
def test_blocks(html, expected):
    check(html, expected)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ul><li>a<ul><li>b</ul><li><p>c</ul>d", "- a\n  - b\n- c\n\nd"),
        ("<ul><li>a</li><ul><li>b</ul><li>c", "- a\n  - b\n- c"),
        ("<ul><li><p>a<p>b<li>c", "- a\n\n  b\n\n- c"),
        ("<ul><li> <li><hr>a", "- a"),
        ("<li>a<li>b", "- a\n- b"),
        ("<ol start=9><li>a<li>b<br>c", "9. a\n10. b  \n    c"),
        ("<ol><li>a<ol start=3><li>b", "1. a\n\n   3. b"),
        ("<ol><li>a<li value=5>b<li>c", "1. a\n5. b\n6. c"),
        ("<ol reversed><li>a<li>b", "2. a\n1. b"),
        ("<ol start=-3><li>a", "0. a"),
        ("<ol start=99999999999999999999999><li>a", "999999999. a"),
        ("<ol start=x><li>a", "1. a"),
        ("<ul><li>a</ul><ul><li>b</ul><ul><li>c", "- a\n\n* b\n\n- c"),
        ("<ol><li>a</ol><ol><li>b", "1. a\n\n1) b"),
        ("<ul><li><blockquote>a</blockquote>b", "- > a\n\n  b"),
    ],
)
def test_lists(html, expected):
    check(html, expected)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>a</b> <em>b</em> <del>c</del> <b><i>d</i></b>", "**a** *b* ~~c~~ ***d***"),
        ("a<b> b </b>c<i></i><i> </i>d", "a **b** c d"),
        ("un<i>believ</i>able", "un*believ*able"),
        ("<b>a</b><strong>b<b>c</b></strong>", "**abc**"),
        ("<b>a</b><i>b</i>", "**a***b*"),
        ("<b>Note:</b> a <b>Note:</b>b", "**Note:** a **Note**:b"),
        ("これは<b>「重要」</b>です", "これは「**重要**」です"),
        ("<s>in ~5 min</s>", "~~in \\~5 min~~"),
        ("a<b>!</b>b", "a!b"),
        ("a<b><code>b</code></b>c", "a`b`c"),
        ("<b><i>a</i>b<i>c</i></b>", "***a*bc**"),
        ("<b><i>a</i> <s><i>(b)</i></s></b>", "***a* ~~(b)~~**"),
        ("a<b><s>b</s></b>c", "a**b**c"),
        ("<b>a<br>b<p>c</p></b>", "**a**  \n**b**\n\n**c**"),
        ("<b style='font-weight:normal'>a <b>b</b></b>", "a **b**"),
    ],
)
def test_emphasis(html, expected):
    check(html, expected)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<code>a*b<i>_</i>&lt;c></code>", "`a*b_<c>`"),
        ("<code>a`b</code> <kbd>`</kbd>", "``a`b`` `` ` ``"),
        ("<code>a</code><code>b</code>", "`ab`"),
        ("<code>a&nbsp;&nbsp;b</code>", "`a  b`"),
        ("<code>f(<a href=t>T</a>)</code>", "`f(`[`T`](t)`)`"),
        ("<a href=u><code>a]:b</code></a>", "[a\\]\\:b](u)"),
        ("<pre>\r\n  a\r\n\r\n\t<b>b</b> \r\n</pre>", "```\n  a\n\n\tb \n```"),
        ("<pre><div>a</div><div> b<br>c</div></pre>", "```\na\n b\nc\n```"),
        ("<pre>```\n&lt;p></pre>", "````\n```\n<p>\n````"),
        ("<ol><li>a<pre>b\n\n  c</pre>", "1. a\n\n   ```\n   b\n\n     c\n   ```"),
        ("<blockquote><pre>a\n\n b</pre>", "> ```\n> a\n>\n>  b\n> ```"),
        ("<pre> \n </pre>a\nb", "a b"),
    ],
)
def test_code(html, expected):
    check(html, expected)


@pytest.mark.parametrize(
    ("start", "language"),
    [
        ("<pre><code class='hljs language-C++'>", "c++"),
        ("<pre class='prettyprint lang-js'>", "js"),
        ("<pre class='brush: css notranslate'>", "css"),
        ("<pre class='brush:java; gutter: false'>", "java"),
        ("<pre class='sourceCode haskell'>", "haskell"),
        ("<pre><span></span><code data-lang=go>", "go"),
        ("<div class='highlight-python3 notranslate'><div class=highlight><pre>", "python3"),
        ("<div class='highlight highlight-source-rust'><pre>", "rust"),
        ("<div class=highlight-c><table><tr><td class=linenos>1<td><div><pre>", "c"),
        ("<figure class='highlight ruby'><pre>", "ruby"),
        ("<div class=highlight-default><pre>", ""),
        ("<div class=lang-en><pre>", ""),
        ("<pre class='language-a`b'>", ""),
    ],
)
def test_code_language(start, language):
    check(start + "x", f"```{language}\nx\n```")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("a<a href=u> b </a>c", "a [b](u) c"),
        ("<a href=u>a</a><a href=v>b</a>", "[a](u) [b](v)"),
        ("<a name=n>a</a> <a href=u><i></i></a>", "a"),
        ("<a href=u><h2>a</h2><p>b<br>c</a>", "## [a](u)\n\n[b  \nc](u)"),
        ("<b>a <a href=u>b</a></b>", "**a [b](u)**"),
        ("Hi!<a href=u>[1]</a>", "Hi\\![[1]](u)"),
        ("<a href=u>a]</a>", "[a\\]](u)"),
        ("<a href='a_(b)'>a</a> <a href='a) <b>'>b</a>", "[a](a_(b)) [b](a\\)%20%3Cb%3E)"),
        ("<a href=u><img src=i alt='a\n [b'></a>", "[![a \\[b](i)](u)"),
        ("<img src=blank.gif data-src=i><noscript><img src=i></noscript>", "![](i)"),
        ("<img src=i data-src='{width}.png'><img data-src='j 1x, k 2x'>", "![](i)![](j)"),
        ("<img src='data:image/png,x' srcset='i 1x, j 2x'>", "![](i)"),
        ("<img src=pixel width=1 height=1><img alt=a><img src='data:image/png,x'>", ""),
    ],
)
def test_links_and_images(html, expected):
    check(html, expected)


def test_urls_are_absolute():
    html = "<a href=../a?b=1&amp;c>a</a> <a href=#top>b</a> <img src=//cdn.example/i.png>"
    assert targets(parse(html, url=URL).markdown()) == [
        "https://example.com/a?b=1&c",
        URL + "#top",
        "https://cdn.example/i.png",
    ]


def test_base_holds_for_a_selection():
    doc = parse("<base href=/other/><p><a href=a>a</a>", url=URL)
    assert doc.markdown(include="p") == "[a](https://example.com/other/a)"


def test_saved_page_keeps_relative_links():
    assert parse("<a href=b.html>a</a>", url="file:///site/a.html").markdown() == "[a](b.html)"


@pytest.mark.parametrize("url", [None, URL])
@pytest.mark.parametrize(
    "href",
    ["javascript:x", " JaVa\nScript:x", "&#106;avascript:x", "vbscript:x", "data:,x", "FILE:///x"],
)
def test_unsafe_urls_are_dropped(href, url):
    assert parse(f"<a href='{href}'>a</a><img src='{href}'>", url=url).markdown() == "a"


@pytest.mark.parametrize(
    "href", ["javascript&amp;#58;x", "javascript&amp;colon;x", "javascript\\:x"]
)
def test_unescaping_makes_no_script_url(href):
    [target] = targets(parse(f"<a href='{href}'>a</a>").markdown())
    assert ":" not in target.partition("%5C")[0]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th>a<th>b<tr><td><p>1<td>2<br>3", "| a | b |\n| --- | --- |\n| 1 | 2 3 |"),
        ("<tr><th>a<td>b", "| | |\n| --- | --- |\n| a | b |"),
        ("<tr><td><td><b>a</b><tr><td>1<td>2", "| | **a** |\n| --- | --- |\n| 1 | 2 |"),
        ("<caption>c</caption><thead><tr><td>a<td>b", "c\n\n| a | b |\n| --- | --- |"),
        ("<tr><th>a|b<th><code>c|d</code>", "| a\\|b | `c\\|d` |\n| --- | --- |"),
        ("<tr><th>a<tr><td>- 1", "| a |\n| --- |\n| - 1 |"),
        (
            "<tr><th colspan=2>a<th>b<tr><td rowspan=2>1<td>2<td>3<tr><td>4<td>5",
            "| a | | b |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n| | 4 | 5 |",
        ),
        (
            "<thead><tr><th rowspan=0>a<th>b<tbody><tr><td>1<td>2",
            "| a | b |\n| --- | --- |\n| 1 | 2 |",
        ),
        (
            "<tr><th>a<th>&nbsp;<th>b<tr><td colspan=99999><tr><td>1<td><td>2",
            "| a | b |\n| --- | --- |\n| 1 | 2 |",
        ),
        (
            "<tr><th>a<th>b<tr><td>run<td><div><pre><code>ls  *|wc\n</code></pre></div>",
            "| a | b |\n| --- | --- |\n| run | `ls  *\\|wc` |",
        ),
        ("<tr><th>a<th>b<tr><td>c<td><pre>d\ne</pre>", "a\tb\n\nc\n\n```\nd\ne\n```"),
        # Tables that lay out a page.
        ("<tr><td>a<tr><td># b", "a\n\n\\# b"),
        ("<tr><td><h1>a</h1><td>b<p>c", "# a\n\nb\n\nc"),
        ("<tr><td>a<td><ul><li>b</ul><td><pre> c</pre>", "a\n\n- b\n\n```\n c\n```"),
        ("<tr><td>a<td><table><tr><th>b<th>c</table>", "a\n\n| b | c |\n| --- | --- |"),
    ],
)
def test_tables(rows, expected):
    check(f"<table>{rows}</table>", expected)


def test_presentational_table():
    check("<table role=presentation><tr><td>a<td><p>b<tr><td>c", "a\tb\n\nc")


@pytest.mark.parametrize(
    "text",
    [
        "snake_case, 2 * 3, a < b > c, <5, AT&T, C:\\Users, ~5 min, a|b, wow! [1] (sic) #1",
        "#hashtag",
        "-5 and +3",
        "3.14 is close",
        "[Edit] this",
        "| a |",
    ],
)
def test_ordinary_prose_has_no_escapes(text):
    check(text.replace("&", "&amp;").replace("<", "&lt;"), text)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("# a<br>> b<br>- c<br>+ d<br>1. e", "\\# a  \n\\> b  \n\\- c  \n\\+ d  \n1\\. e"),
        ("a<br>===", "a  \n\\==="),
        ("a | b<br>:-|-", "a | b  \n\\:-|-"),
        ("*a* _b_ `c` ~~d~~", "\\*a\\* \\_b\\_ \\`c\\` \\~\\~d\\~\\~"),
        ("[a](b)<br>[c]: d", "\\[a\\](b)  \n\\[c\\]: d"),
        ("<li>[x] a[^1]", "- \\[x\\] a\\[^1\\]"),
        ("&lt;script> &lt;1@a.b> &amp;copy;", "\\<script> \\<1@a.b> \\&copy;"),
        ("&lt;<span>b></span> &amp;<span>lt;</span>", "\\<b> \\&lt;"),
        ("a\\<br>\\*", "a\\\\  \n\\\\\\*"),
        ("<h1>C# and #</h1>", "# C# and \\#"),
        ("a\x06b\x0ec\x0f", "abc"),
    ],
)
def test_text_that_looks_like_markup(html, expected):
    check(html, expected)


@pytest.mark.parametrize(
    ("switch", "html", "expected"),
    [
        ("headings", "<h1>a</h1>b", "a\n\nb"),
        ("lists", "<ol><li>a<li>b", "a\n\nb"),
        ("quotes", "<blockquote>a", "a"),
        ("emphasis", "<b>a</b><i>b</i><s>c</s>", "abc"),
        ("code", "<code>*</code><pre>a\n    # b</pre>", "\\*\n\na  \n\\# b"),
        ("tables", "<table><tr><th>a<th>b<tr><td>1<td>2", "a\tb\n\n1\t2"),
        ("links", "<a href=u>a<img src=i></a>", "a![](i)"),
        ("images", "<a href=u>a<img src=i alt=b></a>", "[a](u)"),
    ],
)
def test_switches(switch, html, expected):
    check(html, expected, **{switch: False})


def test_deep_lists_stay_within_the_readers_limit():
    markdown = parse("<ul><li>a" * 30).markdown()
    assert READER.render(markdown).count("<ul>") == 9
    assert words(markdown) == ["a"] * 30


@pytest.mark.parametrize(
    "page",
    [
        lambda n: "<blockquote>x " * n,
        lambda n: "<ol start=999999999><li>x " * n,
        lambda n: "<table><tr><td>x " * n,
        lambda n: "<b><i><s><code>x " * n,
        lambda n: "<table><tr>" + "<th>x" * n + "<tr><td>x" * n,
        lambda n: "<table>" + "<tr><th rowspan=0 colspan=1000>x" * n,
        lambda n: f"<a href={'u' * n}>" + "<p>x" * n,
        lambda n: f"<pre>{'`' * n}" + "\nx" * n,
        lambda n: "<div class=callout>x " * n,
        lambda n: "<math>" + "<msup><mi>x</mi>" * n,
        lambda n: "<sup>1 " * n,
    ],
)
def test_output_grows_linearly(page):
    small, large = (parse(page(n)) for n in (100, 1000))
    assert len(large.markdown()) < 12 * len(small.markdown())
    assert words(large.markdown()) == large.text().split()
