"""Any input converts, loses no text, and gives the same result compiled and interpreted."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.hostile import SHAPES
from support.invariants import check, every_output
from support.soup import PIECES, soups

from scrapy_htmlplain import COMPILED, from_xexp, html_to_text

TESTS = Path(__file__).parent
FINDINGS = [
    "&#13;",
    "</a>\ufeff",
    "&am</b>p;",
    "<plaintext>",
    "<dt><p><tr><dd>",
    "<head><![CDATA[<td>]]>",
    "<h1><html><h1></html><h1>",
    "<a><option><form></a></form><a>",
    "<i><a><i><tr><a><tr>",
    '¶<br><br>;</br><a href="#x">¶<foreignObject>;',
]
PAGE = """<!DOCTYPE html><html lang="ja"><head><title>Caf&eacute; 語</title><script>a<b</script>
<body><!-- c --><h1 id='t'>Tide<a href="#t">¶</a></h1>
<table><tr><td>🌿<td>&#233;</table>""".encode()


@pytest.mark.parametrize("page", FINDINGS)
def test_fuzzing_findings(page):
    check(page)


@settings(max_examples=300)
@given(soups)
def test_tag_soup(page):
    check(page)


@given(st.binary(max_size=60))
def test_arbitrary_bytes(page):
    check(page)


def test_a_page_cut_at_any_byte():
    for end in range(len(PAGE)):
        check(PAGE[:end], encoding="utf-8")
        assert ("Tide" in html_to_text(PAGE[:end], encoding="utf-8")) == (b"Tide" in PAGE[:end])


def words(text):
    return len(re.findall(r"(?<![a-z])w(?![a-z])", text))


@pytest.mark.parametrize("shape", SHAPES)
def test_hostile_pages_lose_no_text_and_their_outputs_grow_linearly(shape):
    """`benchmarks/hostile.py` measures their time and memory."""
    sizes = []
    for count in (1000, 10_000) if COMPILED else (60, 600):
        page = SHAPES[shape](count)
        outputs = every_output(page)
        for name in ("text", "classic", "sexp", "html", "markdown"):
            assert words(outputs[name]) == words(page), name
        assert words(from_xexp(outputs["xexp"]).text()) >= words(page)
        assert outputs["selected"].count("w") == words(page)
        assert words(outputs["main"]) > 0
        sizes.append(len(json.dumps(outputs)))
    assert sizes[1] < 15 * sizes[0]


@pytest.mark.compiled
def test_a_hundred_thousand_levels():
    assert words(every_output(SHAPES["nested elements"](100_000))["text"]) == 100_000


@pytest.mark.compiled
def test_the_compiled_and_interpreted_builds_agree():
    seeded = random.Random(1)
    pages = ["".join(seeded.choices(PIECES, k=seeded.randrange(80))) for _ in range(300)]
    for path in sorted(TESTS.parent.glob("example_project/**/*.html")):
        pages.append(path.read_bytes().decode(errors="replace"))
    program = """
import json, sys, scrapy_htmlplain, support.invariants as invariants
assert not scrapy_htmlplain.COMPILED
json.dump([invariants.every_output(page) for page in json.load(sys.stdin)], sys.stdout)
"""
    interpreted = subprocess.check_output(
        [sys.executable, "-c", program],
        input=json.dumps(pages).encode(),
        env={**os.environ, "PYTHONPATH": os.pathsep.join([str(TESTS.parent), str(TESTS)])},
    )
    assert json.loads(interpreted) == [every_output(page) for page in pages]
