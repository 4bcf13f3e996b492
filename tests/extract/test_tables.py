import json
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain import parse


def grid(rows):
    """The only table's column names, and then its rows, each with `|` between its cells."""
    [table] = parse(f"<table>{rows}</table>").tables()
    return ["|".join(row) for row in [table["columns"], *table["rows"]]]


def test_a_table_is_ready_for_pandas():
    html = "<table><caption>Fares</caption><tr><th>Route<th>Fare<tr><td>North <b>pier</b><td>9.20"
    [table] = parse(html).tables()
    assert table["caption"] == "Fares"
    frame = pd.DataFrame(table["rows"], columns=table["columns"])
    assert frame.to_dict("records") == [{"Route": "North pier", "Fare": "9.20"}]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td>a<td>1<tr><td>b<td>2", ["|", "a|1", "b|2"]),
        ("<tr><th>a<td>1<tr><th>b<td>2", ["|", "a|1", "b|2"]),
        ("<tr><td><b>a</b><td><p style='font-weight: 700'>b<tr><td>1<td>2", ["a|b", "1|2"]),
        ("<tr><td><b>a</b> x<td><b>b</b><tr><td>1<td>2", ["|", "a x|b", "1|2"]),
        ("<tr><th>a<th>b<tr><th>1<th>2<tr><th>3<th>4", ["a|b", "1|2", "3|4"]),
        ("<thead><tr><th>a<th>b<tr><td>1<td>2<tr><td>3<td>4", ["a|b", "1|2", "3|4"]),
        ("<tr><td><td>a<td>b<tr><td>x<td>y<td>y<tr><td>z<td>y<td>n", ["|a|b", "x|y|y", "z|y|n"]),
        ("<tr><td>a<td>b<td>c" + "<tr><td>x<td>y<td>$5" * 3, ["a|b|c", *["x|y|$5"] * 3]),
        ("<tr><td>Brand<td>Acme" + "<tr><td>x<td>5" * 3, ["|", "Brand|Acme", *["x|5"] * 3]),
        (
            "<tr><th rowspan=2>Route<th colspan=2>Summer<tr><th>Adult<th>Child<tr><td>N<td>9<td>4",
            ["Route|Summer Adult|Summer Child", "N|9|4"],
        ),
        (
            "<tr><th>a<th>b<tr><th colspan=2>Group<tr><td>1<td>2",
            ["a|b", "Group|Group", "1|2"],
        ),
    ],
)
def test_headers(rows, expected):
    assert grid(rows) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th rowspan=2>y<td>1<td>2<tr><td colspan=2>3", ["y|1|2", "y|3|3"]),
        (
            "<tr><td>1<td>2<td rowspan=9>3<tr><tr><td>4<td>5<tbody><tr><td>6",
            ["1|2|3", "4|5|3", "6||"],
        ),
        ("<tfoot><tr><td>sum<td>1<td>2<tbody><tr><td>x<td>1<td>2", ["x|1|2", "sum|1|2"]),
        ("<tr hidden><td>0<td>0<td>0<tr><td>1<br>2<td hidden>x<td>&lt;<td>", ["1 2|<|"]),
        ("<tr><td>x<td><pre>y\nz</pre><td><table><tr><td>1<td>2</table>", ["x|y z|1 2"]),
        (
            "<tr><td><img aria-label=Yes><td><svg><title>No</title></svg><td><i title=Soon></i>",
            ["Yes|No|Soon"],
        ),
        (
            "<tr><td><img alt=Flag> UK<td><input aria-label=Pick><td><i hidden title=x></i>",
            ["UK||"],
        ),
    ],
)
def test_cells(rows, expected):
    assert grid("<thead><tr><th>a<th>b<th>c</thead>" + rows)[1:] == expected


FILING = """<tr><td><td><th colspan=7>Year ended
    <tr><td><td><th colspan=3>2024<td>&nbsp;<th colspan=3>2023
    <tr><td>Fares<td><td><b>$</b><td><b>4,210</b><td><td><td>$<td>(980<td>)
    <tr><td>Dues<td><td colspan=2>410<td><td><td><td>—<td>
    <tr><td>Margin<td><td><td>9.5<td>%<td><td>(2<td><td>)%"""


def test_a_filings_signs_and_spacers_do_not_shift_its_figures():
    assert grid(FILING) == [
        "|Year ended 2024|Year ended 2023",
        "Fares|$4,210|$(980)",
        "Dues|410|—",
        "Margin|9.5%|(2)%",
    ]
    assert "| Fares | **$4,210** | " in parse(f"<table>{FILING}").markdown()


def test_a_column_of_signs_with_its_own_header_stays():
    rows = "<tr><th>Sign<th>Rate<th>Unit<tr><td>$<td>1.08<td>%"
    assert grid(rows) == ["Sign|Rate|Unit", "$|1.08|%"]


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><th colspan=2>Fares<tr><th>a<th>b<tr><td>1<td>2</table>",
        "<figure><table><tr><th>a<th>b<tr><td>1<td>2</table><figcaption>Fares</figure>",
        "<table summary=Fares><tr><th>a<th>b<tr><td>1<td>2</table>",
        "<table aria-label=Fares><tr><th>a<th>b<tr><td>1<td>2</table>",
    ],
)
def test_captions(html):
    assert parse(html).tables() == [
        {"caption": "Fares", "columns": ["a", "b"], "rows": [["1", "2"]]}
    ]


@pytest.mark.parametrize(
    "html",
    [
        "<table role=presentation><tr><th>a<th>b<tr><td>1<td>2",
        "<table><tr><td>Logo<td>Menu",
        "<table><tr><td>one<tr><td>column",
        "<table><tr><td><a href=a>Prev</a><td><a href=b>Next</a><tr><td>Tides<td><a href=c>Up</a>",
        "<table><tr><td>Top<td>Top<tr><td>Menu<td><h1>Tides</h1><p>a<p>b",
        "<div hidden><table><tr><th>a<th>b<tr><td>1<td>2",
    ],
)
def test_layout_tables_give_nothing(html):
    assert parse(html).tables() == []


def test_a_table_of_divs_with_roles():
    html = """<div role=grid><div role=rowgroup><div role=row><div role=columnheader>Route</div>
        <div role=columnheader aria-colspan=2>Fare</div></div></div><div role=row>
        <div role=rowheader><p>North</div><span role=gridcell>9</span><span role=cell>4</span>"""
    [table] = parse(html).tables()
    assert (table["columns"], table["rows"]) == (["Route", "Fare", "Fare"], [["North", "9", "4"]])


def test_a_data_table_inside_a_layout_table():
    inner = "<table><tr><th>a<th>b<tr><td>1<td>2</table>"
    html = f"<table><tr><td>x<td>y<tr><td>z<td>{inner}</table>"
    assert [table["rows"] for table in parse(html).tables()] == [[["1", "2"]]]


def test_a_regular_grid_may_have_a_few_long_cells():
    assert len(grid("<tr><td>a<td>b" * 9 + "<tr><td>c<td>1<br>2<br>3<br>4")) == 11


def test_selectors_choose_tables():
    table = "<table class={0}><tr><th>a<th>b<tr><td>{0}<td>2</table>".format
    assert parse(table("x") + table("y")).tables(exclude=".x")[0]["rows"] == [["y", "2"]]


@pytest.mark.parametrize(
    "shape",
    [
        lambda n: f"<table><tr><td rowspan=0>{'x' * 50 * n}<td>y" + "<tr><td>y" * n,
        lambda n: f"<table><tr><th>a<th colspan=1000>{'x' * 50 * n}<tr>" + "<td>y" * n,
        lambda n: "<table><tr><th>a<th>b<tr><td>x<td>" * n,
    ],
)
def test_output_stays_linear(shape):
    assert len(json.dumps(parse(shape(400)).tables())) < 50 * len(shape(400))


CELLS = st.builds(
    "<{} colspan={} rowspan={}>{}".format,
    st.sampled_from(["td", "th"]),
    st.integers(1, 3),
    st.integers(0, 3),
    st.sampled_from(["", "$", ")", "5", "word"]),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=5))
def test_markdown_has_the_same_grid_and_no_word_is_lost(rows):
    html = "<table>" + "".join("<tr>" + "".join(row) for row in rows)
    html = re.sub("word", lambda match: f"w{match.start()}x", html)
    doc = parse(html)
    lines = [line for line in doc.markdown().replace("\\", "").split("\n") if line.startswith("|")]
    shown = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    assert len(doc.tables()) == bool(shown)
    for table in doc.tables():
        for row, cells in zip(
            [table["columns"], *table["rows"]], [shown[0], *shown[2:]], strict=True
        ):
            assert all(cell in ("", value) for value, cell in zip(row, cells, strict=True))
        assert set(re.findall(r"w\d+x", html)) == set(re.findall(r"w\d+x", str(table)))
