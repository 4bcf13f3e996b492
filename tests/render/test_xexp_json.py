"""The xexp written straight as JSON is the xexp."""

import orjson
from hypothesis import given
from hypothesis import strategies as st

from scrapy_htmlplain import parse

PIECES = [
    *(b"<p>", b"</p>", b"</x>", b"<script>", b"</script>", b"<!--", b"-->", b"<?", b"<x:Y", b">"),
    *(
        b"<a ",
        b" B=",
        b" b=",
        b" x:b",
        b" @",
        b" b_c",
        b'"',
        b"'",
        b"\\",
        b"&amp;",
        b"&nbsp;",
        b"&",
    ),
    *(b"&#0;", b"\r\n", b"\0", b"\t", b"\x7f", b"eight bytes", "é\u2028".encode(), b"\xc3"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_same_bytes_as_the_lists_give(pieces):
    document = parse(b"<p>" + b"".join(pieces), encoding="utf-8")
    assert document.xexp_json() == orjson.dumps(document.xexp())


def test_past_the_depth_cap_and_with_many_attributes():
    document = parse("<div>" * 300 + f"<a {' '.join(f'a{n % 30}={n}' for n in range(40))}>x")
    assert document.xexp_json() == orjson.dumps(document.xexp())
