"""Formulas as each typesetter writes them, and superscripts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.markdown_reading import formulas, github_html

from scrapy_htmlplain import BROWSER, CLASSIC, from_xexp, parse
from scrapy_htmlplain.parser.urls import UrlResolver
from scrapy_htmlplain.render.layout import Layout
from scrapy_htmlplain.render.markdown.renderer import Switches, markdown_with_offsets
from scrapy_htmlplain.render.text import text_with_offsets

SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)
HALF = r"\frac{a}{2}"
FRACTION = "<mfrac><mi>a</mi><mn>2</mn></mfrac>"
ANNOTATED = (
    f"<math><semantics>{FRACTION}"
    f'<annotation encoding="application/x-tex">{HALF}</annotation></semantics></math>'
)
KATEX_BOXES = (
    '<span class="katex-html" aria-hidden="true"><span class="base"><span class="mfrac">'
    '<span class="vlist-t vlist-t2"><span class="vlist-r"><span class="vlist">'
    '<span><span class="mord">2</span></span><span><span class="frac-line"></span></span>'
    '<span><span class="mord">a</span></span></span><span class="vlist-s">\u200b</span>'
    "</span></span></span></span></span>"
)
KATEX = f'<span class="katex"><span class="katex-mathml">{ANNOTATED}</span>{KATEX_BOXES}</span>'
MATHJAX_BOXES = (
    "<mjx-math><mjx-mfrac><mjx-frac><mjx-num><mjx-mi><mjx-c class='mjx-c1D44E TEX-I'></mjx-c>"
    "</mjx-mi></mjx-num><mjx-dbox><mjx-line></mjx-line><mjx-den><mjx-mn><mjx-c class=mjx-c32>"
    "</mjx-c></mjx-mn></mjx-den></mjx-dbox></mjx-frac></mjx-mfrac></mjx-math>"
)
MATHJAX_SVG = (
    "<svg><g data-mml-node=math><g data-mml-node=mfrac><g data-mml-node=mi><use data-c=1D44E />"
    "</g><g data-mml-node=mn><use data-c=32 /></g><rect /></g></g></svg>"
)
MATHJAX_2 = '<span class="MathJax_Preview">a/2</span><span class="MathJax"><nobr>a2</nobr>{}</span>'

INLINE = [
    KATEX,
    f'<span class="math math-inline">{KATEX}</span>',
    f'<span class="katex">{KATEX_BOXES}</span>',
    f'<span class="ql-formula" data-value="{HALF}">\ufeff<span>{KATEX}</span>\ufeff</span>',
    ANNOTATED,
    f"<math>{FRACTION}</math>",
    "<mml:math><mml:mfrac><mml:mi>a</mml:mi><mml:mn>2</mml:mn></mml:mfrac></mml:math>",
    f"<math alttext='{HALF}'><mi>other</mi></math>",
    f"<math alttext='StartFraction a Over 2 EndFraction'>{FRACTION}</math>",
    f"<script type=math/tex>{HALF}</script>",
    f"<script type=math/mml><math>{FRACTION}</math></script>",
    MATHJAX_2.format("") + f"<script type=math/tex>{HALF}</script>",
    MATHJAX_2.format(f"<span class=MJX_Assistive_MathML><math>{FRACTION}</math></span>"),
    f'<span class=MathJax_SVG data-mathml="<math>{FRACTION}</math>"><svg></svg></span>',
    f"<mjx-container>{MATHJAX_BOXES}<mjx-assistive-mml><math>{FRACTION}</math>"
    "</mjx-assistive-mml></mjx-container>",
    f"<mjx-container>{MATHJAX_BOXES}</mjx-container>",
    f"<mjx-container>{MATHJAX_SVG}</mjx-container>",
    f"<mjx-container><mjx-math data-latex='{HALF}'></mjx-math></mjx-container>",
    '<span class="mwe-math-element"><span style="display: none;">'
    f'<math alttext="{{\\displaystyle {HALF}}}">{FRACTION}</math></span>'
    '<img src=f.svg class="mwe-math-fallback-image-inline" alt=x></span>',
    f'<img class="math" src="f.png" alt="{HALF}">',
    f'<img src="f.png" alt="${HALF}$" class="formulaInl">',
    f'<img src="f.png" alt="{HALF}">',
    '<img src="https://latex.codecogs.com/svg.image?\\dpi{110}%5Cfrac{a}{2}">',
    '<img src="https://s0.wp.com/latex.php?latex=%5Cfrac%7Ba%7D%7B2%7D&amp;bg=fff">',
    f'<span data-latex="{HALF}">a2</span>',
    f'<span class="ztext-math" data-tex="{HALF}"><svg></svg></span>',
    f'<span class="math inline">{HALF}</span>',
    f'<span class="arithmatex">\\({HALF}\\)</span>',
    f'<math-renderer class="js-inline-math">${HALF}$</math-renderer>',
    f"\\( {HALF}\n\\)",
    f"${HALF}$",
]
DISPLAYED = [
    f'<span class="katex-display">{KATEX}</span>',
    f"<math display=block>{FRACTION}</math>",
    f'<mjx-container display="true">{MATHJAX_BOXES}</mjx-container>',
    f'<div class=MathJax_Display>a2</div><script type="math/tex; mode=display">{HALF}</script>',
    f'<script type="math/tex; mode=display">% <![CDATA[\n{HALF} %]]></script>',
    f'<div class="math">\n<p><img src="f.png" alt="{HALF}"/></p>\n</div>',
    f'<div class="math-block" data-math="{HALF}"></div>',
    f'<span class="math display">\\[{HALF}\\]</span>',
    f"$${HALF}$$",
    f"$$<br>\n{HALF} % a half<br>\n$$",
]


@pytest.mark.parametrize("markup", INLINE)
def test_an_inline_formula_stands_once_in_its_sentence(markup):
    doc = parse(f"<p>Take {markup} of it.")
    assert doc.text() == doc.markdown() == f"Take ${HALF}$ of it."
    assert from_xexp(doc.xexp()).text() == doc.text()


@pytest.mark.parametrize("markup", DISPLAYED)
def test_a_displayed_formula_has_its_own_line(markup):
    doc = parse(f"<div>Take {markup} of it.")
    assert doc.text() == f"Take\n$${HALF}$$\nof it."
    assert doc.markdown() == f"Take\n\n$${HALF}$$\n\nof it."


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<msup><mn>12</mn><mn>2</mn></msup>", "12^{2}"),
        ("<msup><mrow><mi>a</mi><mo>−</mo><mi>b</mi></mrow><mi>n</mi></msup>", "{a-b}^{n}"),
        (
            "<mi>π</mi><mi>r</mi><mo>&le;</mo><mi>sin</mi><mo>&af;</mo><mi>x</mi>",
            r"\pi r\leq\sin x",
        ),
        ("<msqrt><mi>x</mi></msqrt><mroot><mi>y</mi><mn>3</mn></mroot>", r"\sqrt{x}\sqrt[3]{y}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover>", r"\sum_{i}^{n}"),
        ("<mover><mi>v</mi><mo>→</mo></mover>", r"\vec{v}"),
        ("<mover><mo>=</mo><mtext>by 5%</mtext></mover>", r"\overset{\text{by 5\%}}{=}"),
        ("<mfenced open={ close=}><mi>a</mi><mi>b</mi></mfenced>", r"\{a,b\}"),
        ("<mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac>", r"{n\atop k}"),
        ("<mi mathvariant=bold>F</mi><mi>rank</mi>", r"\mathbf{F}\mathrm{rank}"),
        (
            "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr>"
            "<mtr><mtd><mn>3</mn></mtd><mtd>4</mtd></mtr></mtable>",
            r"\begin{matrix}1 & 2 \\ 3 & 4\end{matrix}",
        ),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", "{}^{14}C"),
        (
            "<apply><power/><apply><plus/><ci>x</ci><cn>1</cn></apply><cn>2</cn></apply>",
            "{({x}+{1})}^{2}",
        ),
        ("<mfrac><mn>1</mn></mfrac>", r"\frac{1}{}"),
    ],
)
def test_mathml_becomes_tex(mathml, tex):
    assert parse(f"<math>{mathml}</math>").text() == f"${tex}$"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (r"\begin{align} a &amp;= b \end{align}", r"$$\begin{align} a &= b \end{align}$$"),
        (r"$$\text{if $x$ is \$5}$$", r"$$\text{if $x$ is \$5}$$"),
        (r"\(\text{if $x$ is $5}\)", r"$\text{if \(x\) is \$5}$"),
        (r"\(a\)\(b\)", "$a$ $b$"),
        (r"<script src=/mathjax.js></script>\(n!\)", "$n!$"),
        (r"<table><tr><td>\[a^2\]<td>b", "$$a^2$$\tb"),
        (r"<code>\(a_i\)</code><pre>$$x^2$$</pre>", "\\(a_i\\)\n$$x^2$$"),
        (r"Escape \(, and \) in \[2025.*\]", r"Escape \(, and \) in \[2025.*\]"),
        ("From $$ to $$$, or $$–$$$", "From $$ to $$$, or $$–$$$"),
        ("<span class=math>Algebra</span> <img class=math alt='A teacher' src=t>", "Algebra"),
        (r"<img alt='C:\Users\pi\a.png' src=a><td data-formula='=A1+B1'>3", "3"),
        ("<div class=math><h2>Sums</h2><p>Add <math><mi>x</mi></math></div>", "Sums\nAdd $x$"),
        (
            "<span class=math>85</span> <b data-math=1>a</b> <span class=formula>$5</span>",
            "85 a $5",
        ),
        (f"<p hidden>{KATEX}</p>a", "a"),
    ],
)
def test_what_is_a_formula(html, text):
    assert parse(html).text() == text


@pytest.mark.parametrize(
    ("html", "markdown", "tex"),
    [
        ("$5 a night or $30, US$4-$6", "$5 a night or $30, US$4-$6", []),
        ("$HOME/$USER or 5$", r"$HOME/\$USER or 5\$", []),
        ("$5 for ($x_i$)", r"\$5 for ($x_i$)", ["x_i"]),
        (r"<b>\(a*b_{c}\)</b> [\(x&lt;y\)]", r"**$a*b_{c}$** \[$x<y$\]", ["a*b_{c}", "x<y"]),
        (r"<table><tr><th>\(|x|^2\)<th>b", "| $\\|x\\|^2$ | b |\n| --- | --- |", ["|x|^2"]),
    ],
)
def test_a_reader_finds_the_formulas_and_no_others(html, markdown, tex):
    assert parse(html).markdown() == markdown
    assert formulas(markdown) == tex


HOSTILE_TEX = st.lists(
    st.sampled_from(
        [
            *"<>[]()!`$\\ \n%&;^a/",
            "<b>",
            "<img src=x>",
            "](u)",
            "![",
            "[^1]",
            "<!--",
            "<a:b>",
            "&lt;",
        ]
    ),
    max_size=12,
).map("".join)


@SEEDED
@given(HOSTILE_TEX, HOSTILE_TEX)
def test_tex_never_becomes_live_markup(first, second):
    pictures = [f'<span data-tex="x{tex.replace("&", "&amp;")}"></span>' for tex in (first, second)]
    markdown = parse(f"{pictures[0]} a {pictures[1]} <code>&lt;i></code>").markdown()
    html = github_html(markdown)
    assert html.endswith(" <code>&lt;i&gt;</code></p>\n")
    assert html.count("<") == 4
    assert len(formulas(markdown)) == 2


def test_spans_of_formulas():
    doc = parse(r"é <code>$a$</code><p>\(a\) and \[b|c^2\]<table><tr><th>\(|d|^2\)<th>e")
    layout = Layout(doc._tree, BROWSER.stylesheet)
    text = text_with_offsets(layout)
    markdown = markdown_with_offsets(layout, Switches(*[True] * 8), UrlResolver(doc._tree, None))
    for rendering, last in ((text, b"$|d|^2$"), (markdown, rb"$\|d\|^2$")):
        found = [rendering.utf8[start:end] for start, end in rendering.formulas]
        assert found == [b"$a$", b"$$b|c^2$$", last]
        assert rendering.formulas[0][0] == rendering.utf8.index(b"$a$ and")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("2<sup>64</sup> H<sub>2</sub>O 10<sup>&minus;3</sup> m<sup>2</sup>", "2⁶⁴ H₂O 10⁻³ m²"),
        (
            "<i>x</i><sub><i>i</i>+1</sub> SO<sub>4</sub><sup>2-</sup> Na<sup>+</sup>",
            "xᵢ₊₁ SO₄²⁻ Na⁺",
        ),
        (
            "e<sup>iπ</sup> 2<sup>1.5</sup> k<sub>B</sub>T T<sub>eff</sub>",
            "e^iπ 2^(1.5) k_(B)T T_eff",
        ),
        ("2<sup>2<sup>n</sup></sup> 2<sup>n + 1 </sup>x", "2^(2ⁿ) 2^(n + 1) x"),
        ("<sup>14</sup>C, <sup>1</sup>/<sub>2</sub>, $19<sup>99</sup>", "¹⁴C, ¹/₂, $19⁹⁹"),
        ("$698<sup>.00</sup> 12<sup>,50 €</sup> 9<sup>,–</sup>", "$698.00 12,50 € 9,–"),
        ("x<sup>.25</sup> 2<sup>.5</sup> 2<sup>0.25</sup>", "x^(.25) 2^(.5) 2^(0.25)"),
        ("in 1990<sup><a href=#n>2</a></sup>", "in 1990²"),
        ("21<sup>st</sup> n<sup>th</sup> 1<sup>er</sup> XIX<sup>e</sup>", "21st nth 1er XIXe"),
        (
            "M<sup>me</sup> A<sup>®</sup> B<sup>TM</sup> c<sup>*</sup> d<sup>[2]</sup>",
            "Mme A® BTM c* d[2]",
        ),
        ("Search<sup>beta</sup> <sub>Terms may apply</sub>", "Searchbeta Terms may apply"),
    ],
)
def test_superscripts_and_subscripts(html, text):
    assert parse(html).text() == text


def test_classic_rules_read_no_conventions():
    assert (
        parse(r"2<sup>6</sup> \(a_i\) <img class=math alt=x>").text(rules=CLASSIC) == r"26 \(a_i\)"
    )


def test_a_picture_is_a_formula_by_any_of_its_classes():
    assert parse('So <img class="wide latex" src=a.png alt="x^2">.').text() == "So $x^2$."
