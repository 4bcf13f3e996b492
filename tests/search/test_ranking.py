"""Each weight of the ranking decides between two pages that differ in one thing.

So a change that takes a signal away fails here. benchmarks/relevance.py measures their balance.
"""

import pytest
from support.indexes import SITE, write

from scrapy_htmlplain.search import Page, open_index
from scrapy_htmlplain.search.queries import matching, ranking

OPENING = "so " * 16  # A section's first words count twice, so the cases stay clear of them.
APART, OTHER = "red so so so kite", "so so so so so"


def chunk(text, *headings, anchor=""):
    return {"text": OPENING + text, "headings": list(headings), "url": anchor}


def titled(title, *chunks):
    return [title, *chunks]


# A weight, the value that switches it off, a query, the better page and the worse one.
CASES = [
    ("_SATURATION", 1e-30, "kite", [chunk("kite kite")], [chunk("kite so")]),
    ("_LENGTH_EFFECT", 0, "kite", [chunk("kite")], [chunk("kite" + " so" * 90)]),
    (
        "_IN_OUTER_HEADING",
        0,
        "kite",
        [chunk("kite", "A kite tale", "X")],
        [chunk("kite", "A tale", "X")],
    ),
    ("_PAIR", 0, "red kite", [chunk("red so kite so so")], [chunk(APART)]),
    ("_WIDEST_PAIR_GAP", 0, "red kite", [chunk("red so kite so so")], [chunk(APART)]),
    (
        "_EVERY_TERM",
        0,
        "red kite",
        [chunk("red" + " so" * 600 + " kite")],
        [chunk("red red"), chunk("kite")],
    ),
    ("_WHOLE_QUERY", 0, "kite in flight", [chunk("kite in flight")], [chunk("kite so flight")]),
    (
        "_NAMES_PAGE",
        0,
        "kite",
        titled("Kite lore", chunk("")),
        titled("Kite lore galore", chunk("")),
    ),
    ("_NAMES_SECTION", 0, "kite", [chunk("", "Kite lore")], [chunk("", "Kite lore galore")]),
    (
        "_ENDS_ANCHOR",
        0,
        "kite",
        [chunk("", "Old kite lore", anchor="lore.kite")],
        [chunk("", "Old kite lore", anchor="kite.lore")],
    ),
    (
        "_IS_ANCHOR",
        0,
        "kite",
        [chunk("", "Old kite lore", anchor="kite")],
        [chunk("", "Old kite lore", anchor="birds.kite")],
    ),
    ("_MANY_CHUNKS", 0, "kite", [chunk("kite")] * 3 + [chunk(OTHER)] * 4, [chunk("kite")]),
    ("_SHARE_OF_CHUNKS", 0, "kite", [chunk("kite")], [chunk("kite"), chunk(OTHER)]),
    ("_DOUBTED_CHUNKS", 0, "kite", [chunk("kite")] * 7 + [chunk(OTHER)] * 3, [chunk("kite")]),
    ("_OTHER_FORM", 1, "kite zzz", [chunk("kite")], [chunk("kites")]),
    ("_RESPACED", 1, "email zzz", [chunk("email so")], [chunk("e-mail")]),
    ("_ACCENTS_NOT_TYPED", 1, "resume", [chunk("resume")], [chunk("résumé")]),
    ("_ACCENTS_LOST", 1, "résumé", [chunk("résumé")], [chunk("resume")]),
    ("_FORM_WITHOUT_ACCENTS", 1, "résumés", [chunk("résumé")], [chunk("resume")]),
]


def as_page(name, parts):
    title, chunks = (parts[0], parts[1:]) if isinstance(parts[0], str) else (None, parts)
    located = [{**each, "url": f"{SITE}{name}#{each['url']}"} for each in chunks]
    return Page.at(SITE + name, title, located)


@pytest.mark.parametrize(
    ("weight", "off", "query", "better", "worse"),
    CASES,
    ids=lambda v: v if str(v)[0] == "_" else "",
)
def test_a_weight_decides(weight, off, query, better, worse, monkeypatch):
    write("site.db", as_page("worse", worse), as_page("better", better))

    def margin():
        with open_index("site.db") as index:
            scores = {hit.url.partition("#")[0]: hit.score for hit in index.search(query)}
        return scores[SITE + "better"] - scores[SITE + "worse"]

    assert margin() > 1e-3
    monkeypatch.setattr(ranking if hasattr(ranking, weight) else matching, weight, off)
    assert margin() < 1e-9


def test_each_weight_has_a_case():
    weights = {
        name
        for module in (ranking, matching)
        for name in vars(module)
        if name[0] == "_" and name.isupper()
    }
    assert weights - {case[0] for case in CASES} == {"_USUAL_WORDS"}  # It only sets a scale.
