import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import parse
from scrapy_htmlplain.selection.css import check_selectors

PAGE = """<nav><a href=/>Home</a></nav><main><h1>Title</h1>
<p>One<sup class=ref>1</sup>, <a href=/a>two</a> and <a href=/b>three</a>.</p>
before<div class="ad box">Buy</div>after</main>"""


def test_exclude_joins_inline_text_and_parts_lines():
    assert parse(PAGE).text(exclude=["nav", ".ref, .ad"]) == (
        "Title\nOne, two and three.\nbefore\nafter"
    )


def test_included_elements_stand_on_their_own_lines():
    assert parse(PAGE).text(include="p a") == "two\nthree"


def test_exclude_has_the_last_word_and_sees_the_whole_page():
    assert parse(PAGE).text(include="p", exclude="h1 + p > sup") == "One, two and three."


def test_every_output_takes_a_selection():
    doc = parse(PAGE, url="http://a.test/")
    assert doc.xexp(include="h1") == ["*TOP*", ["main", ["h1", "Title"]]]
    assert doc.sexp(include="h1") == '(*TOP* (main (h1 "Title")))'
    assert doc.html(include="h1") == "<main><h1>Title</h1></main>"
    assert doc.markdown(include="h1") == "# Title"
    assert [link["text"] for link in doc.links(exclude="main")] == ["Home"]
    assert [chunk["text"] for chunk in doc.chunks(include="nav")] == ["Home"]


def test_include_overrules_the_main_content_only_where_it_matches():
    doc = parse(PAGE)
    assert doc.text(main=True, include="nav") == "Home"
    assert doc.text(main=True, include=".absent") == doc.text(main=True)
    assert doc.text(include=".absent") == ""


@pytest.mark.parametrize("selector", ["p::text", "a:hover", "p:contains(x)", "p[", "svg|a", "> p"])
def test_an_unsupported_selector_is_named(selector):
    with pytest.raises(ValueError, match="unsupported CSS selector") as error:
        check_selectors(["p", selector])
    assert selector in str(error.value)


SIMPLE = """* div section .a .b div.a [title] [title=x-y] [title^=x] [title$=y]
[title*='-'] [title|=x] :first-child :last-child :only-child div:first-of-type
div:last-of-type :nth-child(2n+1)
:nth-last-child(-n+2) div:nth-of-type(2) :not(.a) :is(.a,section) :has(>.b) :has(+div) :empty
""".split()  # noqa: SIM905
SELECTORS = st.builds(
    "".join,
    st.tuples(*map(st.sampled_from, (SIMPLE, [" ", " > ", " + ", " ~ ", ", "], SIMPLE))),
)
TAGS = [
    "<div>",
    "<div class='a b'>",
    "<section class=a>",
    "<div title=x-y>",
    "</div>",
    "</section>",
]


@given(st.lists(st.sampled_from(TAGS), min_size=4, max_size=14), SELECTORS)
def test_selectors_match_as_they_do_in_parsel(tags, selector):
    numbered = (tag if "/" in tag else f"{tag[:-1]} id=n{n}>" for n, tag in enumerate(tags))
    doc = parse(f"<html id=root>{''.join(numbered)}")
    root = doc.selector()
    if "root" not in root.css(selector).xpath("@id").getall():
        matched = ["#" + name for name in root.css(selector).xpath("@id").getall()]
        assert doc.html(exclude=selector) == doc.html(exclude=matched)
