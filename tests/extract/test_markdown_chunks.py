"""Each chunk is read alone by markdown-it-py, which shares nothing with our code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.markdown_reading import READER, formulas, tokens, words

from scrapy_htmlplain import parse

URL = "http://a.test/"


def texts(markup, max_chars=None, **options):
    found = parse(markup, url=URL).chunks(max_chars, main=False, markdown=True, **options)
    return [chunk["text"] for chunk in found]


def test_headings_are_plain_and_anchors_are_those_of_plain_chunks():
    body = "Some <a id=late>words</a> here. " * 12
    page = f"<h1 id=a>A <i>b</i>*</h1><p>{body}<blockquote><h2 id=c>C</h2><p>{body}"
    plain, markdown = (parse(page, url=URL).chunks(main=False, markdown=m) for m in (False, True))
    assert [(c["headings"], c["url"]) for c in markdown] == [
        (c["headings"], c["url"]) for c in plain
    ]
    assert [chunk["text"][:10] for chunk in markdown] == ["# A *b*\\*\n", "> ## C\n>\n>"]


def test_long_code_is_fenced_again():
    page = "<pre class=language-py>if a:\n    b = '```'\n\n    c = 2\n    d = 3</pre>"
    assert texts(page, 36) == [
        "````py\nif a:\n    b = '```'\n````",
        "````py\n    c = 2\n    d = 3\n````",
    ]


def test_a_long_table_repeats_its_header():
    page = "<table><tr><th>Jar<th>ml" + "".join(f"<tr><td>No. {n}<td>{n}00" for n in range(1, 5))
    head = "| Jar | ml |\n| --- | --- |\n"
    assert texts(page, 62) == [
        head + "| No. 1 | 100 |\n| No. 2 | 200 |",
        head + "| No. 3 | 300 |\n| No. 4 | 400 |",
    ]


def test_a_long_row_keeps_its_columns():
    page = "<table><tr><th>A<th>B<tr><td>key<td>" + "word " * 20
    found = texts(page, 90)
    assert len(found) > 1
    assert all(text.startswith("| A | B |\n| --- | --- |\n| | word") for text in found[1:])


def test_a_header_that_leaves_no_room_is_not_repeated():
    page = "<table><tr>" + "<th>head" * 30 + ("<tr>" + "<td>cell" * 30) * 2
    found = texts(page, 200)
    assert max(map(len, found)) <= 200
    assert [" ".join(found).count(word) for word in ("head", "cell")] == [30, 60]


def test_lists_and_quotes_are_opened_again():
    page = "<ol start=9><li>Boil<ul><li><p>Stir it well.<pre>stir()</pre></ul><li>Let it cool</ol>"
    assert texts(f"<blockquote>{page}</blockquote>", 52) == [
        "> 9. Boil\n>    - Stir it well.",
        "> 9. - ```\n>      stir()\n>      ```",
        "> 10. Let it cool",
    ]


def test_a_span_stays_whole_if_it_fits_and_is_mended_if_not():
    assert texts("See also <a href=x>the long way</a> home", 36) == [
        "See also",
        "[the long way](http://a.test/x) home",
    ]
    assert texts("<b>one two <code>three four five six</code></b>", 22) == [
        "**one two `three`**",
        "**`four five six`**",
    ]


def test_a_url_that_can_never_fit_gives_way_to_its_text():
    assert texts(f"<a href={'x' * 200}>Go there</a> now", 60)[0].startswith("Go there")


@pytest.mark.parametrize("word", ["#", "1.", "-", "*", ">", "[a]:", "~~~", "==="])
def test_a_cut_makes_no_syntax(word):
    found = texts(f"Some words. {word} more word", 16)
    assert [token.type for text in found for token in READER.parse(text)[:1]] == [
        "paragraph_open"
    ] * len(found)
    assert [w for text in found for w in words(text)] == ["Some", "words.", word, "more", "word"]


def math(tex):
    return f'<script type="math/tex">{tex}</script>'


@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize("max_chars", range(30, 90, 7))
def test_a_formula_that_fits_is_never_cut(markdown, max_chars):
    page = f"<p>Größe {math('a * b. [c] + d_1 e * f')} is so. " * 2 + "<ul><li>"
    doc = parse(page + f"Then {math('a * b. [c] + d_1 e * f')} again. " * 5)
    found = [chunk["text"] for chunk in doc.chunks(max_chars, main=False, markdown=markdown)]
    assert [tex for text in found for tex in formulas(text)] == ["a * b. [c] + d_1 e * f"] * 7


def test_markup_gives_way_to_a_formula():
    page = f"<table><tr><th>Name<th>Law<tr><td>Sum<td>is <a href=x>{math('a + ' * 12 + 'b')}</a>"
    assert [tex for text in texts(page, 70) for tex in formulas(text)] == ["a + " * 12 + "b"]


def test_a_formula_beyond_the_budget_becomes_several():
    found = texts(math("x + " * 30 + "y"), 50)
    assert max(map(len, found)) <= 50
    assert " ".join(tex for text in found for tex in formulas(text)) == "x + " * 30 + "y"


def test_a_footnote_is_opened_again():
    page = """<p>Tides<sup><a href=#fn1 role=doc-noteref>1</a></sup><section role=doc-endnotes
        class=footnotes><ol><li id=fn1><p>The moon pulls the sea.<p>So does the sun, but less."""
    assert texts(page, 45)[-1] == "[^1]: So does the sun, but less."


def test_switches_apply():
    assert texts("<a href=x>Go</a> <b>on</b>", links=False) == ["Go **on**"]


BLOCKS = """
    <p> <h2> </h2> <ul><li> <ol><li> <li> </ul> </ol> <blockquote> </blockquote> <pre> </pre> <hr>
    <table><tr><th>HEAD<th>HEAD<tr><td> <td> <tr><td> </table> <br>
""".split()  # noqa: SIM905
SPANS = ["<b>", "</b>", "<i>", "</i>", "<s>", "</s>", "<code>", "</code>", "<a href=u>", "</a>"]
MARKS = [*"*_`|#->[]\\~!&<=+", "1.", "```", "[1]", "$", " ", " ", " ", "\n", "語。"]
WORDS = ["one ", "two words ", "A whole sentence is here. ", "and then some more of them, "]
WORDS += ["http://a.test/a_(b)* ", math("x^2 + y")]
pages = st.lists(st.sampled_from(BLOCKS + SPANS + MARKS + WORDS * 6), min_size=8, max_size=50).map(
    lambda parts: "".join("&lt;" if part == "<" else part for part in parts)
)


def letters(markdown):
    """What a reader sees, less what a chunk may repeat or a table may leave as text."""
    return "".join(words(markdown)).replace("|", "").replace("$", "")


def code_of(markdown):
    return "".join("".join(t.content.split()) for t in tokens(markdown) if t.type == "fence")


@settings(max_examples=300)
@given(pages, st.integers(2, 150))
def test_chunks_read_alone_show_the_pages_text_once(page, max_chars):
    whole, found = parse(page, url=URL).markdown(), texts(page, max_chars)
    assert all(0 < len(text) <= max_chars for text in found)
    if "| --- |" not in whole:
        assert "".join(map(letters, found)) == letters(whole)
    else:
        shown = iter("".join(map(letters, found)))
        assert all(letter in shown for letter in letters(whole))


@settings(max_examples=200)
@given(pages, st.integers(120, 200), st.sampled_from([0, 30]))
def test_code_stays_code_and_no_block_is_left_open(page, max_chars, overlap):
    found = texts(page, max_chars, overlap=overlap)
    for text in found:
        assert len(text) <= max_chars
        assert READER.render(text + "\n\nEnd").endswith("<p>End</p>\n")
    code = iter("".join(map(code_of, found)))
    assert all(letter in code for letter in code_of(parse(page, url=URL).markdown()))


@given(pages, st.integers(3, 40), st.sampled_from([0, 2]))
def test_no_chunk_has_too_many_tokens(page, size, overlap):
    def count(text):
        return len(text.split()) + sum(map(text.count, "*|`"))

    found = texts(page, max_tokens=size, tokenizer=count, overlap=overlap)
    assert all(count(text) <= size for text in found)
    shown = iter("".join(map(letters, found)))
    assert all(letter in shown for letter in letters(parse(page, url=URL).markdown()))
