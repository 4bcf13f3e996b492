import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selection.written_pages import NEWS, PAGES, REFERENCE, html_of

from scrapy_htmlplain import parse


def words(blocks, verdict):
    return " ".join(b["text"] for b in blocks if b["verdict"] == verdict).replace("¶", "").split()


@pytest.mark.parametrize("name", PAGES)
def test_the_kept_blocks_are_the_main_text(name):
    doc = parse(html_of(PAGES[name]))
    explanation = json.loads(json.dumps(doc.explain()))
    assert words(explanation["blocks"], "kept") == doc.text(main=True).split()
    assert set(doc.text().split("\n")) <= {
        line for block in explanation["blocks"] for line in block["text"].split("\n")
    } | {""}
    assert all(0 <= block["score"] <= 1 for block in explanation["blocks"])
    assert 0.5 < explanation["confidence"] <= 1


def test_each_selector_reverses_its_verdict():
    doc = parse(html_of(NEWS))
    for block in doc.explain()["blocks"]:
        assert doc.text(include=block["selector"]) == block["text"]
        assert block["text"] in doc.text(main=True, include=block["group"])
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
