"""What a PDF's page looks like, and what is read from it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.platypus import Table
from support.documents import SENTENCE, Pdf, pdf_of

from scrapy_htmlplain.documents.converter import shared_converter
from scrapy_htmlplain.documents.limits import DocumentError, Problem
from scrapy_htmlplain.documents.media_types import PDF

PLACES = ["north", "south", "east", "west"]


def test_headings_paragraphs_lists_and_code(convert):
    pdf = Pdf().lines("Harbour rules", size=20).lines("Mooring", size=14)
    pdf.lines(SENTENCE[:-1] + " and the har-", "bour closes.").lines("Fees", font="Times-Bold")
    pdf.lines("• Small boats").line("• Large boats").line("• with a mast", x=90)
    pdf.lines("1. Moor").line("2. Pay").lines("17. May is a holiday, 1 < 2 & *so*.")
    pdf.lines("if late:", font="Courier").line("pay()", x=96, font="Courier")
    assert convert(pdf.save()).markdown(main=True).split("\n\n") == [
        "# Harbour rules",
        "## Mooring",
        SENTENCE[:-1] + " and the harbour closes.",
        "### Fees",
        "- Small boats\n- Large boats\n  - with a mast",
        "1. Moor\n2. Pay",
        "17\\. May is a holiday, 1 < 2 & \\*so\\*.",
        "```\nif late:\n    pay()\n```",
    ]


def test_numbers_give_levels_and_a_tab_after_a_bullet_ends_no_line(convert):
    pdf = Pdf().lines("2 Berths", font="Times-Bold").lines("2.1 Visitors", font="Times-Bold")
    pdf.lines("•").line(SENTENCE[:-1], x=108, y=pdf.y).line("on the quay.", x=108)
    expected = f"# 2 Berths\n\n## 2.1 Visitors\n\n- {SENTENCE[:-1]} on the quay."
    assert convert(pdf.save()).markdown() == expected


def test_bookmarks_name_headings_that_no_font_shows(convert):
    pdf = Pdf().lines("1 Mooring").line(SENTENCE).lines("1.1 At night").line(SENTENCE)
    pdf.canvas.bookmarkPage("first")
    pdf.canvas.addOutlineEntry("Mooring", "first", 0)
    pdf.canvas.bookmarkPage("second")
    pdf.canvas.addOutlineEntry("1.1 At night", "second", 1)
    expected = f"# 1 Mooring\n\n{SENTENCE}\n\n## 1.1 At night\n\n{SENTENCE}"
    assert convert(pdf.save()).markdown() == expected


@pytest.mark.parametrize(
    "line", ["column {} goes on with line {}", "Column {} has a sentence on line {}."]
)
@pytest.mark.parametrize("heights", [(14, 14), (16, 9), (12, 12, 12)])
def test_columns_are_read_one_after_the_other(convert, line, heights):
    pdf = Pdf().line("A title that runs across all of the columns on this page", size=20, y=70)
    expected = []
    for column, height in enumerate(heights):
        lines = [line.format("ABC"[column], number) for number in range(height)]
        pdf.y = 100
        pdf.lines(*lines, x=60 + column * 510 / len(heights))
        expected += " ".join(lines).split()
    assert convert(pdf.save()).text().partition("\n")[2].split() == expected


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_is_read_upright(convert, angle):
    pdf = Pdf().lines("Upright").page()
    pdf.canvas.translate(306, 396)
    pdf.canvas.rotate(angle)
    pdf.canvas.translate(-306, -396)
    pdf.line("Mooring", size=18, y=250).lines(SENTENCE[:-1], "on the quay.")
    expected = f"Upright\n\n# Mooring\n\n{SENTENCE[:-1]} on the quay."
    assert convert(pdf.save()).markdown() == expected


def test_a_link_takes_its_own_words(convert):
    pdf = Pdf().line("Read the tide tables before you sail.", y=100)
    start, end = (
        72 + pdf.canvas.stringWidth(text) for text in ("Read the ", "Read the tide tables")
    )
    pdf.canvas.linkURL("https://x.test/tides?a&b", (start, 690, end, 702))
    expected = "Read the [tide tables](https://x.test/tides?a&b) before you sail."
    assert convert(pdf.save()).markdown() == expected


@pytest.mark.parametrize("rules", ["GRID", "BOX"])
def test_a_table_keeps_its_rows(convert, rules):
    rows = [["Berth", "Metres", "Fee"], ["North", "12", "1,530"], ["South", "9", "855"]]
    pdf = Pdf().lines(SENTENCE)
    style = [(rules, (0, 0), (-1, -1), 1, "black"), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")]
    table = Table(rows, 100, style=[*style, ("LINEAFTER", (0, 0), (-1, -1), 1, "black")])
    table.wrapOn(pdf.canvas, 400, 400)
    table.drawOn(pdf.canvas, 72, 500)
    found = convert(pdf.save()).selector().css("tr")
    assert [row.xpath("*/text()").getall() for row in found] == rows


def test_a_raised_number_does_not_join_the_one_before(convert):
    pdf = Pdf()
    text = pdf.canvas.beginText(72, 700)
    for words, size, rise in [
        ("The basin holds 10", 10, 0),
        ("6", 7, 4),
        (" litres at noon.", 10, 0),
    ]:
        text.setFont("Times-Roman", size)
        text.setRise(rise)
        text.textOut(words)
    pdf.canvas.drawText(text)
    assert convert(pdf.save()).text() == "The basin holds 10⁶ litres at noon."


def book(top, bottom, top_size=10):
    pdf = Pdf()
    for number, place in enumerate(PLACES, 1):
        pdf.line(top.format(place=place, n=number), y=40, size=top_size)
        pdf.line(f"{SENTENCE} The {place} quay is open.", y=200)
        pdf.line(bottom.format(n=number, later=number + 40, total=number**3 + 7), y=750).page()
    return pdf.save()


@pytest.mark.parametrize("bottom", ["{n}", "- {later} -", "Page {n} of 4", "Draft, sheet {later}"])
def test_running_heads_and_page_numbers_are_text_but_not_main_content(convert, bottom):
    document = convert(book("Harbour rules", bottom))
    assert document.text(main=True) == "\n".join(
        f"{SENTENCE} The {p} quay is open." for p in PLACES
    )
    assert document.text().count("Harbour rules") == 4
    assert document.text().endswith(bottom.format(n=4, later=44))


@pytest.mark.parametrize(
    ("top", "bottom", "size"),
    [("The {place} quay", "Total: {total}", 10), ("Step {n}", "{total}", 24)],
)
def test_what_differs_from_page_to_page_is_no_running_head(convert, top, bottom, size):
    document = convert(book(top, bottom, size))
    assert document.text(main=True) == document.text()


def test_a_chunk_links_to_its_page(convert):
    pdf = Pdf()
    for place in PLACES:
        pdf.lines(place.title(), size=18).lines(*[SENTENCE] * 6).page()
    chunks = convert(pdf.save()).chunks()
    assert [(chunk["headings"], chunk["url"]) for chunk in chunks] == [
        ([place.title()], f"https://x.test/file#page={n}") for n, place in enumerate(PLACES, 1)
    ]


@pytest.mark.parametrize(
    ("declared", "title"),
    [
        ("Règles - 2024 <b>", "Règles - 2024 <b>"),
        ("Microsoft Word - a.doc", "Mooring"),
        ("", "Mooring"),
    ],
)
def test_the_title_is_the_files_own_or_else_its_largest_heading(convert, declared, title):
    pdf = Pdf().lines("Mooring", size=20).lines(SENTENCE)
    pdf.canvas.setTitle(declared)
    pdf.canvas.setAuthor("Harbour Office")
    document = convert(pdf.save())
    assert (document.title(), document.metadata()["author"]) == (title, "Harbour Office")
    assert document.content_type == "application/pdf"


def scan():
    pdf = Pdf()
    pdf.canvas.rect(72, 72, 400, 600, fill=1)
    return pdf.page().save()


@pytest.mark.parametrize(
    ("body", "problem", "message"),
    [
        (scan(), Problem.SCANNED, "needs OCR"),
        (pdf_of(SENTENCE, encrypt="secret"), Problem.LOCKED, "password"),
        (pdf_of(SENTENCE)[:300], Problem.DAMAGED, "damaged"),
    ],
    ids=["scanned", "locked", "cut"],
)
def test_a_pdf_without_readable_text_is_an_error(convert, body, problem, message):
    with pytest.raises(DocumentError, match=message) as caught:
        convert(body)
    assert caught.value.problem == problem


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.integers(60, 400),
            st.sampled_from([8, 10, 16]),
            st.sampled_from(["Times-Roman", "Times-Bold", "Courier"]),
            st.sampled_from(["", "• ", "1. ", "(a) "]),
            st.integers(0, 30),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_every_line_is_read_once_wherever_it_stands(lines):
    pdf = Pdf()
    for number, (x, size, font, marker, space) in enumerate(lines):
        pdf.y += space + 4
        pdf.line(f"{marker}berth{number}x <i>", x, size, font)
    text = shared_converter().parse(pdf.save(), PDF).text(main=True)
    assert [text.count(f"berth{n}x") for n in range(len(lines))] == [1] * len(lines)
    assert text.count("<i>") == len(lines)
