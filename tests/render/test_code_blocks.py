"""The same four lines as each highlighter writes them, and the signatures of APIs."""

import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from scrapy_htmlplain import parse

CODE = "if a:\n\n  b\n7"
NUMBERS = "1\n2\n3\n4\n"


def lines(template, between="", empty=""):
    return between.join(
        template.format(n=n, code=line or empty) for n, line in enumerate(CODE.split("\n"), 1)
    )


def row(gutter, code):
    return f"<table><tbody><tr>{gutter}{code}</tr></tbody></table>"


BLOCKS = {
    "chroma": "<pre class=chroma><code>"
    + lines("<span class=line><span class=ln>{n}</span><span class=cl>{code}\n</span></span>")
    + "</code></pre>",
    "chroma table": row(
        "<td class=lntd><pre><code>" + lines("<span class=lnt>{n}\n</span>") + "</code></pre></td>",
        f"<td class=lntd><pre><code>{CODE}</code></pre></td>",
    ),
    "chroma styles": "<pre><code>"
    + lines(
        '<span style="display:flex"><span style="white-space:pre;user-select:none">{n}</span>'
        "<span>{code}\n</span></span>"
    )
    + "</code></pre>",
    "rouge": "<pre class=highlight><code>"
    + row(
        f'<td class="rouge-gutter gl"><pre class=lineno>{NUMBERS}</pre></td>',
        f"<td class=rouge-code><pre>{CODE}\n</pre></td>",
    )
    + "</code></pre>",
    "hexo": row(
        "<td class=gutter><pre>" + lines("<span class=line>{n}</span><br>") + "</pre></td>",
        "<td class=code><pre>" + lines("<span class=line>{code}</span><br>") + "</pre></td>",
    ),
    "unnamed gutter": row(f"<td><pre>{NUMBERS}</pre></td>", f"<td><pre>{CODE}</pre></td>"),
    "prism": f"<div class=code-toolbar><pre class=line-numbers><code>{CODE}"
    "<span class=line-numbers-rows><span></span></span></code></pre>"
    "<div class=toolbar><div><span>Python</span></div><div><button>Copy</button></div></div></div>",
    "prism react": "<pre>" + lines("<div class=token-line>{code}</div>", empty="\n") + "</pre>",
    "docusaurus": "<pre><code>"
    + lines(
        '<span class="token-line codeLine_a"><span class=codeLineNumber_b></span>{code}<br></span>'
    )
    + "</code></pre>",
    "highlight.js": "<pre><code class=hljs><table class=hljs-ln>"
    + lines(
        '<tr><td class="hljs-ln-line hljs-ln-numbers"><div class=hljs-ln-n data-line-number={n}>'
        '</div></td><td class="hljs-ln-line hljs-ln-code">{code}</td></tr>'
    )
    + "</table></code></pre>",
    "numbers after": f"<pre><code>{CODE}</code>"
    f"<ul class=pre-numbering>{lines('<li>{n}')}</ul></pre>",
    "shiki": "<pre><code>" + lines("<span class=line>{code}</span>", "\n") + "</code></pre>",
    "shiki minified": "<pre><code>" + lines("<span class=line>{code}</span>") + "</code></pre>",
    "vitepress": "<div><button class=copy></button><span class=lang>py</span>"
    f"<pre><code>{CODE}</code></pre><div class=line-numbers-wrapper>"
    + lines("<span class=line-number>{n}</span><br>")
    + "</div></div>",
    "expressive code": "<pre><code>"
    + lines(
        "<div class=ec-line><div class=gutter><div class=ln>{n}</div></div>"
        "<div class=code>{code}</div></div>",
        empty="\n",
    )
    + "</code></pre>",
    "codemirror 5": "<div class=CodeMirror><div class=CodeMirror-measure><pre>xxxx</pre></div>"
    "<div class=CodeMirror-code>"
    + lines(
        "<div><div class=CodeMirror-gutter-wrapper><div>{n}</div></div>"
        '<pre class=" CodeMirror-line "><span>{code}</span></pre></div>',
        empty="<span cm-text>&#8203;</span>",
    )
    + "</div></div>",
    "codemirror 6": f"<div class=cm-scroller><div class=cm-gutters>{lines('<div>{n}</div>')}</div>"
    f"<div class=cm-content>{lines('<div class=cm-line>{code}</div>', empty='<br>')}</div></div>",
    "doxygen": "<div class=fragment>"
    + lines("<div class=line><a id=l{n}></a><span class=lineno> {n}</span>{code}</div>", "\n")
    + "<div class=ttc><div class=ttname>A tooltip</div></div></div>",
    "github": '<table class="highlight tab-size">\n'
    + lines(
        '<tr>\n <td class="blob-num" data-line-number={n}></td>\n'
        ' <td class="blob-code blob-code-inner">{code}</td>\n</tr>\n',
        empty="\n",
    )
    + "</table>",
    "syntaxhighlighter": '<div class="syntaxhighlighter py">'
    + row(
        "<td class=gutter>" + lines('<div class="line number{n}">{n}</div>') + "</td>",
        "<td class=code>"
        + lines('<div class="line number{n}">{code}</div>', "", "&nbsp;")
        + "</td>",
    )
    + "</div>",
    "a code for each line": "<pre>" + lines("<code>{code}</code>", empty="<br>") + "</pre>",
    "lines by style": "<pre>"
    + lines("<span style=display:block>{code}</span>", "", "\n")
    + "</pre>",
    "toolbar inside": "<pre><div><div>python</div><div><button>Copy code</button></div>"
    f"<div><code>{CODE}</code></div></div></pre>",
    "toolbar in the code": "<pre><code><div class=code__header><span>python</span></div>"
    f"{CODE}</code></pre>",
    "toolbar with no code": "<pre><div><div><div>Python</div><div><button>Run</button></div></div>"
    f"<div>{CODE}</div></div></pre>",
    "toolbar above": f"<div><div><span>py</span><button>Copy</button></div><pre>{CODE}</pre></div>",
    "rows of two boxes": "<pre>"
    + lines("<div><style>a</style><span>{n}</span><div>{code}</div></div>", empty="\n")
    + "</pre>",
    "button inside": f"<pre><button>Run</button>{CODE}</pre>",
    "block by style": f'<code style="display:block; white-space:pre">{CODE}</code>',
    "block by class": f'<code class="block whitespace-pre">{CODE}</code>',
    "alone in a box": f"<div><code>{CODE}</code></div>",
    "with breaks": "<p><code>if a:<br>\n<br>\n&nbsp; b<br>\n7</code></p>",
    "pasted from an editor": '<div style="font-family: Consolas, monospace; white-space: pre">'
    + lines("<div>{code}</div>", empty="<br>")
    + "</div>",
}
for numbers in ("table", "inline"):
    for styles in (False, True):
        formatter = HtmlFormatter(linenos=numbers, noclasses=styles, lineanchors="l", linenostart=9)
        BLOCKS[f"pygments {numbers} {styles}"] = highlight(CODE, PythonLexer(), formatter)


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_is_what_its_author_typed(name):
    doc = parse(f"<p>Before</p>{BLOCKS[name]}<p>After")
    assert doc.text() == f"Before\n{CODE}\nAfter"
    assert doc.markdown() == f"Before\n\n```\n{CODE}\n```\n\nAfter"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<pre><span class=mi>1</span>\n<span class=mi>2</span></pre>", "```\n1\n2\n```"),
        ("<pre class=line-numbers><code class=line-numbers>1 + 2</code></pre>", "```\n1 + 2\n```"),
        ("<pre><code class=k>let</code><code class=p>;</code></pre>", "```\nlet;\n```"),
        ("<pre><a href=a>std</a><a href=b>::io</a></pre>", "```\nstd::io\n```"),
        (
            "<div><p>Copy this file:</p><pre>a</pre><p>42</p></div>",
            "Copy this file:\n\n```\na\n```\n\n42",
        ),
        ("<div><h3>Copy</h3><pre>a</pre></div>", "### Copy\n\n```\na\n```"),
        ("<div><div>a.py<button>Copy</button></div><pre>b</pre></div>", "a.py\n\n```\nb\n```"),
        ("<p>Call <code>a\nb</code> now", "Call `a b` now"),
        ("<div style=white-space:pre-wrap>A poem\nin lines</div>", "A poem  \nin lines"),
        ("<div class=highlight><div class=line></div>On sale</div>", "On sale"),
    ],
)
def test_what_only_looks_like_a_highlighter(html, markdown):
    assert parse(html).markdown() == markdown


SOURCE = "<a class=reference href=s><span class=viewcode-link><span>[source]</span></span></a>"


@pytest.mark.parametrize(
    ("html", "signature"),
    [
        (
            '<dl class="py class"><dt class="sig sig-object py" id=t><em class=property>class </em>'
            f"<span class=descname>Tide</span>(<em>*args</em>, <a href=i>n</a>){SOURCE}</dt>",
            "class Tide(*args, n)",
        ),
        (
            f"<dl class=function><dt id=t><code class=descname>ebb</code>(<em>x</em>){SOURCE}</dt>",
            "ebb(x)",
        ),
        (
            "<dl class=def><dt><span class=category>Function: </span><b>ebb</b> <em>(x)</em></dt>",
            "Function: ebb (x)",
        ),
        (
            "<dl><dt class=deftypefn>int <b>ebb</b> (char *<var>s</var>)</dt>",
            "int ebb (char *s)",
        ),
        (
            "<div class=memproto><table class=memname><tr><td>void <a href=t>ebb</a> </td>\n"
            "<td>(</td><td>int&#160;</td><td><em>a</em>, </td></tr><tr><td></td><td></td>"
            "<td>int&#160;</td><td><em>b</em>&#160;</td></tr><tr><td>)</td></tr></table></div>",
            "void ebb(int a, int b)",
        ),
    ],
)
def test_a_signature_is_code(html, signature):
    doc = parse(html + "<dd>Does <em>it</em>.")
    assert doc.text() == f"{signature}\nDoes it."
    assert doc.markdown() == f"`{signature}`\n\nDoes *it*."


def test_a_signature_ends_its_paragraph():
    assert parse("<div class=memproto>ebb()</div>Ebbs.").markdown() == "`ebb()`\n\nEbbs."


def test_a_permalink_is_no_part_of_a_signature():
    html = '<dt class="sig sig-object">ebb()<a class="headerlink" href="#ebb">¶</a></dt>'
    assert parse(html).markdown() == "`ebb()`"


RESET = "<span style='margin:0px;padding:0px'>"
PADDED = "<span style='padding-right:8px'>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<table><tr><td class=text-end>1<td><pre>a</pre><tr><td class=text-end>37<td><pre>b",
            "1\na\n37\nb",
        ),
        ("<table><tr><th>In<th>Out<tr><td><pre>1\n2</pre><td><pre>a\nb", "In\tOut\n1\n2\na\nb"),
        ("<table><tr><td>404<td><pre>Not Found", "404\nNot Found"),
        ("<div><div class=gutter>404</div><pre>Not Found", "404\nNot Found"),
        ("<div><div class=line-numbers>1 2 3 4 5 6</div><pre>a", "1 2 3 4 5 6\na"),
        (f"<pre>{RESET}&gt;&gt;&gt; 6*7</span>\n{RESET}42</span>", ">>> 6*7\n42"),
        (f"<pre>{PADDED}1</span>\n{PADDED}2</span>", "1\n2"),
        (f"<pre>{PADDED}12</span> eggs\n{PADDED}30</span> figs", "12 eggs\n30 figs"),
        (f"<pre>a\nb\nc\n{PADDED}1</span> row", "a\nb\nc\n1 row"),
        ("<div><div class=body-copy>Back up first.</div><pre>rm", "Back up first.\nrm"),
        ("<div><div class=code-header>Output</div><pre>a", "Output\na"),
        ("<div><div>Danger<button>Copy</button></div><pre>rm", "Danger\nrm"),
        ("<div><b>Copy</b><pre>cp a b", "Copy\ncp a b"),
        ("<pre><div>Run as root</div><div><code>rm", "Run as root\nrm"),
        ("<pre><code>let a = <button>parse</button>()", "let a = parse()"),
        ("<div><a class=body-copy>Back up</a><pre>rm", "Back up\nrm"),
        ("<pre><code><button>parse</button>()", "parse()"),
        ("<div class=ttname>Night boat</div>", "Night boat"),
    ],
)
def test_content_is_no_gutter_and_no_toolbar(html, text):
    doc = parse(html)
    assert doc.text() == text
    assert all(word in doc.markdown() for word in text.split())


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<pre><code class='python hljs'>a", "python"),
        ("<pre class='haskell numberLines sourceCode'>a", "haskell"),
        ("<pre class=mermaid>a", "mermaid"),
        ("<pre data-syntaxhighlighter-params='gutter: false; brush: bash; theme: x'>a", "bash"),
        ("<pre class='highlight wide'>a", ""),
    ],
)
def test_a_language_in_any_class(html, language):
    assert parse(html).markdown() == f"```{language}\na\n```"
