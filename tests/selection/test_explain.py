import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selection.written_pages import NEWS, PAGES, REFERENCE, html_of

from scrapy_htmlplain import parse


def words(blocks, verdict):
    return " ".join(b["text"] for b in blocks if b["verdict"] == verdict).split()


@pytest.mark.parametrize("name", PAGES)
def test_the_kept_blocks_are_the_main_text(name):
    doc = parse(html_of(PAGES[name]))
    explanation = json.loads(json.dumps(doc.explain()))
    assert words(explanation["blocks"], "kept") == doc.text(main=True).split()
    shown = [block for block in explanation["blocks"] if not block["hidden"]]
    listed = words(shown, "kept") + words(shown, "dropped")
    added = [f"member{n}" for n in range(4)] if name == "FORUM" else []  # the posts' headings
    assert sorted(listed) == sorted(doc.text().replace("¶", "").split() + added)
    assert all(0 <= block["score"] <= 1 for block in explanation["blocks"])
    assert 0.5 < explanation["confidence"] <= 1


def test_each_selector_reverses_its_verdict():
    doc = parse(html_of(NEWS))
    for block in doc.explain()["blocks"]:
        assert doc.text(include=block["selector"]) == block["text"]
        assert block["text"] in doc.text(main=True, keep=block["group"])
        if block["verdict"] == "kept":
            assert block["text"] not in doc.text(main=True, exclude=block["group"])


def test_selectors_use_the_sites_own_names():
    blocks = parse(html_of(NEWS)).explain()["blocks"]
    assert {"#consent", "div.ad-slot", "div.author-bio"} <= {block["group"] for block in blocks}


TAGS = ["<div>", "<div class='a b'>", "<o:p class=a>", "<div id=x>", "<p class=1:2>", "</div>"]


@given(st.lists(st.sampled_from(TAGS), max_size=12))
def test_a_selector_matches_its_block_and_no_other(tags):
    doc = parse("".join(f"{tag}<hr><h2>Tide {n}</h2>" for n, tag in enumerate(tags)))
    for block in doc.explain()["blocks"]:
        assert doc.text(include=block["selector"]) == block["text"]


PIECES = [*TAGS, "<p>", "<b class=a>", "</b>", "<td>", "<pre>", "<i hidden>", "</i>", "<br>"]


@given(
    st.lists(st.sampled_from(PIECES), max_size=14),
    st.fixed_dictionaries(
        dict.fromkeys(["include", "keep", "exclude"], st.sampled_from([(), ".a", "b", "i", "#x"]))
    ),
)
def test_kept_is_exactly_the_main_text_under_any_correction(pieces, choice):
    doc = parse("".join(f"{piece}tide{n}" for n, piece in enumerate(pieces)))
    assert words(doc.explain(**choice)["blocks"], "kept") == doc.text(True, **choice).split()


def fixes(html, *keys, **choice):
    blocks = parse(html, is_region=True).explain(**choice)["blocks"]
    return {block["text"]: tuple(block[key] for key in keys) for block in blocks}


def test_a_block_that_is_partly_excluded_is_listed_in_parts():
    found = fixes("<p>Sail <b class=ad>Buy boats</b> today.", "verdict", exclude=".ad")
    assert found == {"Sail today.": ("kept",), "Buy boats": ("dropped",)}


def test_hidden_text_is_listed_with_the_selector_that_shows_it():
    html = "<p>Tides<div id=more hidden><p>High<p>Low <b class=x hidden>Neap</b></div><script>a"
    assert fixes(html, "verdict", "hidden", "selector") == {
        "Tides": ("kept", False, "p:nth-child(1):root"),
        "High Low": ("dropped", True, "#more"),
        "Neap": ("dropped", True, "b.x"),
    }
    assert parse(html).text(main=True, keep="#more") == "Tides\nHigh\nLow"


@pytest.mark.parametrize(
    ("html", "selector", "basis"),
    [
        ("<div class='active mt-4 css-1x2y3z byline'>It</div>", "div.byline", "name"),
        ("<div id=post-1234 class=note>It</div>", "div.note", "name"),
        ("<div class=note><p><b>It</b></div>", "div.note", "name"),
        ("<p itemprop=sku>It", "p[itemprop=sku]", "name"),
        ("<p class=x>a</p><div id=side><p class=x>It<p>b</div>", "#side p.x", "name"),
        ("<nav>It</nav>", "main > nav", "name"),
        ("<div id=s-it><h2>It</h2></div>", "#s-it", "anchor"),
        ("<p>It", "main > p:nth-child(2)", "position"),
    ],
)
def test_a_selector_says_whether_it_will_hold_on_other_pages(html, selector, basis):
    assert fixes(f"<main><h1>Tides</h1>{html}", "selector", "selector_by")["It"] == (
        selector,
        basis,
    )


def test_a_selector_says_how_much_it_takes():
    html = "<main><h1>Tides</h1><div id=a>It<p>More</div></main><p class=ad>Buy<p class=ad>Sell"
    found = fixes(html, "selector_blocks", "group", "group_blocks", exclude=".ad")
    assert (found["It"], found["Buy"]) == ((2, "#a", 2), (1, "p.ad", 2))
    assert found["Tides"] == (1, "main > h1", 1)


def test_no_selector_is_offered_that_would_change_nothing():
    found = fixes("<p><ruby>潮<rt>しお</rt></ruby>", "hidden", "selector")
    assert found["しお"] == (True, None)


def test_the_users_selectors_show_in_the_verdicts():
    doc = parse(html_of(NEWS))
    choice = {"include": "article", "exclude": ".share-tools, h2"}
    explanation = doc.explain(**choice)
    assert explanation["decided_by"] == "include"
    assert words(explanation["blocks"], "kept") == doc.text(main=True, **choice).split()


def test_it_says_who_decided():
    assert parse(html_of(NEWS)).explain()["decided_by"] == "model"
    assert parse(html_of(REFERENCE)).explain()["decided_by"] == "manual"
    assert parse("").explain()["blocks"] == []
    shell = parse("<noscript>Enable JavaScript</noscript>").explain()
    assert (shell["decided_by"], words(shell["blocks"], "kept")) == ("shell", [])
    data = '<script type=application/ld+json>{"articleBody": "High water"}</script>'
    assert words(parse(data).explain()["blocks"], "kept") == ["High", "water"]
