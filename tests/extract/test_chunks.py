import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import parse

URL = "http://a.test/guide"
SENTENCE = "Rinse the jar well, and let it dry upside down on a clean cloth for an hour or two."
BODY = " ".join([SENTENCE] * 3)
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def chunks(markup, max_chars=None, url=URL, **options):
    return parse(markup, url=url).chunks(max_chars, main=False, **options)


def texts(markup, max_chars=None, **options):
    return [chunk["text"] for chunk in chunks(markup, max_chars, **options)]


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


def test_a_short_topic_keeps_its_heading_and_anchor():
    page = "".join(f"<h2 id={name}>{name}</h2><p>{SENTENCE} {SENTENCE}" for name in "AB")
    assert [(c["headings"], c["url"]) for c in chunks(page, url=None)] == [
        (["A"], "#A"),
        (["B"], "#B"),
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


@pytest.mark.parametrize("markdown", [False, True])
def test_a_continued_entry_keeps_its_name(markdown):
    page = f"""<h1>API</h1><p>{BODY}<dl><dt id=Jar>class Jar(size)<dt id=Pot>class Pot()<dd>
        <p>{BODY}<p>{BODY}<dl><dt id=Jar.seal class="sig sig-object">seal(lid)</dt>
        <dd><p>{BODY}<h4>Notes</h4><p>{BODY}</dl>
        <p>{BODY}</dl><p>{BODY}"""
    assert [chunk["headings"][1:] for chunk in chunks(page, 320, markdown=markdown)] == [
        [],
        ["class Jar"],
        ["class Jar"],
        ["class Jar", "seal"],
        ["class Jar", "seal", "Notes"],
        ["class Jar"],
        [],
    ]


@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize("odd", ["é語😀".encode(), b"\xe2\x82 \x80\xff"])
def test_sections_start_in_their_place_after_wide_or_bad_bytes(odd, markdown):
    page = b"<p>" + odd * 20 + f"{BODY}<h2>Jars</h2><p>{BODY}".encode()
    found = parse(page, encoding="utf-8").chunks(main=False, markdown=markdown)
    assert found[1]["text"].lstrip("# ").startswith("Jars\n")


def test_a_heading_in_a_markdown_table_and_a_citation_name_no_chunk():
    page = f"""<p>{BODY}<table><tr><th><h3>Jar</h3><th>ml<tr><td>Small<td>{BODY}</table>
        <dl><dt class=label id=r1>R1<dd>{BODY}</dl>"""
    assert [chunk["headings"] for chunk in chunks(page, markdown=True)] == [[]]


def entries(bodies):
    return "".join(f"<dl><dt id=f{n}>f{n}()<dd>{body}</dl>" for n, body in enumerate(bodies))


def test_small_neighbours_are_merged_but_not_into_one():
    sizes = [len(text) for text in texts(entries([SENTENCE] * 100))]
    assert min(sizes) >= 200
    assert max(sizes) < 1000


def test_an_id_depends_on_the_page_and_the_text_alone():
    section = f"<h2>Jars</h2><p>{BODY}"
    (alone,) = chunks(section)
    moved = chunks(f"<h1>Jam</h1><p>{BODY}<div id=new>{section}", 400, url=URL + "#top")[1]
    assert alone["id"] == moved["id"] == "6d47d4d8e4496fdf1eb8ccd33b9d16cb"
    assert chunks(section, url=URL + "2")[0]["id"] != alone["id"]
    assert chunks(section + "!")[0]["id"] != alone["id"]
    assert len({chunk["id"] for chunk in chunks(section * 3)}) == 3


@pytest.mark.parametrize("markdown", [False, True])
def test_an_edit_leaves_other_sections_alone(markdown):
    bodies = [f"<p>{BODY}" * 9] * 5
    before = chunks(entries(bodies), markdown=markdown, overlap=100)
    bodies[2] = f"<p>{SENTENCE}{bodies[2]}"
    after = chunks(entries(bodies), markdown=markdown, overlap=100)
    assert {chunk["url"] for chunk in after if chunk not in before} == {URL + "#f2"}


def test_an_edit_in_a_run_of_small_sections_changes_only_chunks_close_by():
    bodies = [SENTENCE] * 60
    before = {chunk["id"] for chunk in chunks(entries(bodies))}
    changed = []
    for edited in range(0, 60, 6):
        page = entries([*bodies[:edited], BODY, *bodies[edited + 1 :]])
        changed.append(len({chunk["id"] for chunk in chunks(page)} - before))
    assert sum(changed) / len(changed) < 3


def test_overlap_repeats_whole_sentences_or_else_words_within_a_section():
    assert texts("One two. Three four. Five six. Seven eight.", 32, overlap=12) == [
        "One two. Three four. Five six.",
        "Five six. Seven eight.",
    ]
    assert texts("aa bb cc dd ee ff gg hh ii", 17, overlap=5) == [
        "aa bb cc dd ee ff",
        "ee ff gg hh ii",
    ]
    assert texts(f"<h2>A</h2>{BODY}<h2>B</h2>{BODY}", overlap=100)[1].startswith("B")


@pytest.mark.parametrize(
    "tokenizer",
    [str.split, lambda text: len(text.split()), lambda text: {"input_ids": text.split(), "x": []}],
)
def test_any_callable_counts_tokens(tokenizer):
    page = "a b c d e f g. h i j k l m n."
    assert texts(page, max_tokens=8, tokenizer=tokenizer) == ["a b c d e f g.", "h i j k l m n."]


def test_a_budget_in_tokens_has_no_limit_in_characters_unless_given():
    page = "abcdefgh " * 400
    assert len(texts(page, max_tokens=400, tokenizer=str.split)) == 1
    assert max(map(len, texts(page, 900, max_tokens=400, tokenizer=str.split))) <= 900


def test_a_models_own_truncation_and_padding_do_not_fool_the_count(tmp_path):
    tokenizers = pytest.importorskip("tokenizers", "1.0")
    given = tokenizers.Tokenizer.from_pretrained(MODEL)
    given.save(str(tmp_path / "tokenizer.json"))
    compiled = given.compile()

    def count(text):
        return len(compiled.encode(text, truncation=None, padding=None))

    page = f"<p>{SENTENCE}" * 60
    for size in (60, 256):
        found = texts(page, max_tokens=size, tokenizer=MODEL)
        assert size * 0.7 < max(map(count, found)) <= size
        for same in (given, compiled, compiled.encode, tmp_path, str(tmp_path / "tokenizer.json")):
            assert texts(page, max_tokens=size, tokenizer=same) == found
    assert given.truncation.max_length == 128


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_chars": 0}, "max_chars must be at least 1"),
        ({"max_tokens": 9}, "max_tokens needs a tokenizer"),
        ({"tokenizer": len}, "a tokenizer needs max_tokens"),
        ({"max_tokens": 2, "tokenizer": lambda text: len(text) + 2}, "leaves no room"),
        ({"max_tokens": 9, "tokenizer": "missing.json"}, "tokenizer"),
        ({"overlap": 1500}, "overlap must be less than"),
        ({"overlap": 0.1}, "overlap must be a whole number"),
    ],
)
def test_a_bad_budget_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        chunks("x", **options)


PARTS = ["<h1>", "</h1>", "<h2 id=a>", "<p>", "<pre>", "<td>", "<br>", " ", "\n", "é語", "a.", BODY]
PARTS += ["<dt id=b>", "<dt id=c>", "<dd>", "</dl>", "<dl>", SENTENCE]


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.integers(1, 200))
def test_chunks_hold_the_text_exactly_once_within_the_limit(page, max_chars):
    found = texts(page, max_chars)
    assert all(text.strip() and len(text) <= max_chars for text in found)
    assert "".join("".join(found).split()) == "".join(parse(page).text().split())


@pytest.mark.parametrize("sign", ["¶", " #", "&#9670;&nbsp;"])
@pytest.mark.parametrize("main", [False, True])
def test_the_sign_of_a_permalink_is_in_no_heading(sign, main):
    [chunk] = parse(f"<h2><a href=#j>{sign}</a>Jars</h2><p>{BODY}").chunks(main=main)
    assert chunk["headings"] == ["Jars"]
    assert chunk["text"].startswith("Jars\n")
