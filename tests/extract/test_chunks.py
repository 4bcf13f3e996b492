import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import parse

URL = "http://a.test/guide"
BODY = "Rinse the jar well, and let it dry upside down on a clean cloth for an hour or two."


def chunks(markup, max_chars=1500, url=URL):
    return parse(markup, url=url).chunks(max_chars=max_chars, main=False)


def texts(markup, max_chars):
    return [chunk["text"] for chunk in chunks(markup, max_chars)]


def test_sections_have_their_heading_path_and_anchor():
    page = f"""<h1>Jam</h1><p>{BODY}
        <section id=jars><span id=index-1></span><h2>Jars<a href=#jars>¶</a></h2><p>{BODY}
        <h3>Lids <a name="lids é"></a></h3><p>{BODY}</section><h2 id=fruit>Fruit</h2><p>{BODY}"""
    assert [(c["headings"], c["url"], c["text"]) for c in chunks(page, url=URL + "#old")] == [
        (["Jam"], URL, f"Jam\n{BODY}"),
        (["Jam", "Jars"], URL + "#jars", f"Jars\n{BODY}"),
        (["Jam", "Jars", "Lids"], URL + "#lids%20%C3%A9", f"Lids\n{BODY}"),
        (["Jam", "Fruit"], URL + "#fruit", f"Fruit\n{BODY}"),
    ]


def test_an_entry_of_a_manual_starts_a_chunk():
    page = f"<h1>API</h1><p>{BODY}<dl><dt id=boil>boil()<dd>{BODY}<dt id=set>set()<dd>{BODY}</dl>"
    assert [chunk["url"] for chunk in chunks(page, url=None)] == [None, "#boil", "#set"]


def test_hidden_and_repeated_ids_are_no_anchors():
    page = f"<h2 id=a>A</h2><p>{BODY}</p><i hidden id=b></i><h2 id=a>B</h2><p>{BODY}"
    assert [chunk["url"] for chunk in chunks(page)] == [URL + "#a"] * 2


def test_tiny_sections_are_merged():
    page = f"<h1 id=j>Jam</h1><h2>Jars</h2><p>{BODY}<h2>Notes</h2><p>None."
    assert [(c["text"], c["headings"], c["url"]) for c in chunks(page)] == [
        (f"Jam\nJars\n{BODY}\nNotes\nNone.", ["Jam", "Jars"], URL + "#j")
    ]


def test_cuts_prefer_paragraphs_then_sentences_then_words():
    assert texts("<p>One two. Three<p>four. Five six.", 24) == ["One two. Three", "four. Five six."]
    assert texts("One two three. Four five six.", 24) == ["One two three.", "Four five six."]
    assert texts("one two three four five six", 20) == ["one two three four", "five six"]
    assert texts("雨が降ります。傘を貸します。", 10) == ["雨が降ります。", "傘を貸します。"]
    assert texts("abcdefgh", 3) == ["abc", "def", "gh"]


def test_code_stays_whole_if_it_fits_and_keeps_its_indentation():
    code = "  if x:\n    boil()\n    stir()"
    assert texts(f"<p>Do it like this:<pre>{code}</pre>", 36) == ["Do it like this:", code]
    assert texts(f"<pre>{code}</pre>", 20) == ["  if x:\n    boil()", "    stir()"]


def test_max_chars_must_be_positive():
    with pytest.raises(ValueError, match="max_chars must be at least 1"):
        chunks("x", 0)


PARTS = ["<h1>", "</h1>", "<h2 id=a>", "<p>", "<pre>", "<td>", "<br>", " ", "\n", "é語", "a.", BODY]


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.integers(1, 200))
def test_chunks_hold_the_text_exactly_once_within_the_limit(page, max_chars):
    found = texts(page, max_chars)
    assert all(text.strip() and len(text) <= max_chars for text in found)
    assert "".join("".join(found).split()) == "".join(parse(page).text().split())
