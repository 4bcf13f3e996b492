"""The searches that take several bytes at a time agree with plain ones, up to an input's end."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain import html_to_text, parse
from scrapy_htmlplain.parser import scanning
from scrapy_htmlplain.render.byte_runs import find_unusual_in_url

SOURCES = st.lists(st.sampled_from(list(b'ab \n"&/.%-_~\0\x08\x7f\x80\xc3\xff')), max_size=50).map(
    bytes
)
PLACES = st.integers(0, 60)
seeded = settings(derandomize=True, max_examples=300, deadline=None)


def first(pattern, source, at):
    return at + re.search(pattern, source[at:] + b"\0").start()


@seeded
@given(SOURCES, PLACES)
def test_words_are_padded_with_zeros(source, at):
    low, high = (int.from_bytes(source[n : n + 8], "little") for n in (at, at + 8))
    assert scanning.word_at(source, at) == low
    assert scanning.words_at(source, at) == (low, high)


@seeded
@given(SOURCES, PLACES, PLACES)
def test_searches_find_what_plain_ones_find(source, at, length):
    at = min(at, len(source))
    end = min(at + length, len(source))
    assert scanning.find_byte(source, ord('"'), at) == (source + b'"').index(b'"', at)
    assert scanning.skip_blanks(source, at) == first(rb"[^\t- ]", source, at)
    assert scanning.contains(source, at, end, b"ab") == (b"ab" in source[at:end])
    assert scanning.is_printable(source, at, end) == (not re.search(rb"[\0-\x1f&]", source[at:end]))


@seeded
@given(st.binary(max_size=3), st.integers(0, 20), st.binary(max_size=3))
def test_no_unusual_byte_of_a_url_is_passed_over(before, plain, after):
    url = b"a" * plain + before + after
    assert find_unusual_in_url(url, 0) <= first(rb"[^\w#$%*+,./:;=?@-]|/[.%]", url, 0)


@pytest.mark.parametrize(
    "name",
    ["a", "data-x", "x1", "a-name-of-15-bs", "a-name-of-16-byt", "a" * 40, "é", "a?b"],
)
@pytest.mark.parametrize("gap", [" ", "\n" + " " * 30, "/"])
def test_an_attribute_is_read_whatever_its_name_and_the_gap_before_it(name, gap):
    document = parse(f'<p{gap}{name}="1 > 0"{gap}hidden>a</p>b')
    assert document.xexp()[1][1] == ["@", [name, "1 > 0"], ["hidden"]]
    assert document.text() == "b"


def test_a_reference_that_was_read_before_is_not_taken_for_one_like_it():
    page = "&lt; &lt;&lt &LT; &Lt; &ltx; &ltx; &#60; &#6; &lt<b></b>;"
    assert [html_to_text(page), html_to_text(page)] == ["< << < ≪ <x; <x; < <;"] * 2
    assert parse('<a title="&lt; &ltx;">').xexp()[1][1] == ["@", ["title", "< &ltx;"]]
