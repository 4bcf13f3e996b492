import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from odf import dc
from odf import text as odf_text
from odf.opendocument import OpenDocumentText
from support.documents import docx_of, saved

from scrapy_htmlplain.documents.converter import shared_converter
from scrapy_htmlplain.documents.limits import DocumentError, Problem
from scrapy_htmlplain.documents.media_types import PLAIN_TEXT


def test_word(convert):
    source = docx.Document()
    source.core_properties.title = "Leave - 2024"
    source.add_heading("Days off", 1)
    paragraph = source.add_paragraph("An area of 10")
    paragraph.add_run("6").font.superscript = True
    paragraph.add_run(" is <b> ")
    paragraph.add_run("lar").bold = paragraph.add_run("ge").bold = True
    source.add_paragraph("Ask", style="List Number")
    table = source.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "Year", "Days"
    table.cell(1, 0).merge(table.cell(1, 1)).text = "To be agreed"
    source.sections[0].header.paragraphs[0].text = "Running head"
    document = convert(saved(source))
    assert document.title() == "Leave - 2024"
    assert document.markdown(main=True).startswith(
        "# Days off\n\nAn area of 10⁶ is \\<b> **large**\n\n1. Ask\n\n| Year | Days |"
    )
    assert document.selector().css("td[colspan='2']::text").get() == "To be agreed"
    assert "Running head" not in document.text(main=True)


def test_slides_with_their_notes(convert):
    source = pptx.Presentation()
    source.core_properties.title = ""
    slide = source.slides.add_slide(source.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Tides", "High\nLow"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    document = convert(saved(source))
    assert document.markdown(main=True) == "## Tides\n\n- High\n- Low\n\n> Speak slowly"
    assert document.title() == "Tides"


def test_each_sheet_is_a_table_under_its_name(convert):
    source = openpyxl.Workbook()
    source.active.title = "Fees"
    for row in (["Berth", "Fee"], ["North", 2.5]):
        source.active.append(row)
    source.create_sheet("Fuel").append(["Diesel"])
    document = convert(saved(source))
    assert document.text(main=True) == "Fees\nBerth\tFee\nNorth\t2.5\nFuel\nDiesel"
    assert document.title() is None


def test_open_document_with_a_link_and_a_footnote(convert):
    source = OpenDocumentText()
    source.meta.addElement(dc.Title(text="Tide guide"))
    source.text.addElement(odf_text.H(outlinelevel=2, text="Tides"))
    paragraph = odf_text.P(text="See ")
    paragraph.addElement(odf_text.A(href="https://x.test/t", text="the table"))
    note, body = odf_text.Note(noteclass="footnote", id="n"), odf_text.NoteBody()
    body.addElement(odf_text.P(text="It is free."))
    note.addElement(body)
    paragraph.addElement(note)
    source.text.addElement(paragraph)
    document = convert(saved(source))
    assert document.title() == "Tide guide"
    assert document.markdown(main=True) == (
        "## Tides\n\nSee [the table](https://x.test/t)[^1]\n\n[^1]: It is free."
    )


def test_an_epub_in_the_order_of_its_spine(convert):
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body>{}</body></html>'
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container "
        'xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": '<package xmlns="http://www.idpf.org/2007/opf">'
        '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Tides</dc:title>'
        "<dc:language>en</dc:language></metadata><manifest>"
        + "".join(
            f'<item id="{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in "ab"
        )
        + '</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>',
        "a.xhtml": page.format("<h1>Ebb</h1><p>It falls.</p>"),
        "b.xhtml": page.format('<h1>Flood</h1><p>Then the <a href="a.xhtml">ebb</a>.</p>'),
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as package:
        for name, content in parts.items():
            package.writestr(name, content)
    document = convert(buffer.getvalue())
    assert document.text(main=True).endswith("Flood\nThen the ebb.\nEbb\nIt falls.")
    assert (document.title(), document.metadata()["language"]) == ("Tides", "en")
    assert [link["url"].partition("#")[0] for link in document.links()] == [document.url]


GUIDE = (
    "# Guide\n\n- one\n- two\n\n| a | b |\n| --- | --- |\n| 1 | é |\n\n```java\nList<int> x;\n```"
)


@pytest.mark.parametrize(
    "body",
    [GUIDE.encode(), GUIDE.replace("\n", "\r\n").encode("utf-8-sig"), GUIDE.encode("utf-16")],
    ids=["utf-8", "windows", "utf-16"],
)
def test_markdown_comes_out_as_it_went_in(convert, body):
    document = convert(body, "guide.md")
    assert (document.markdown(main=True), document.title()) == (GUIDE, "Guide")


def test_front_matter_is_metadata_and_a_rule_is_not_front_matter(convert):
    document = convert(b'---\ntitle: "Tides: a guide"\ndate: 2024-05-06\n---\nHigh', "a.md")
    assert (document.text(), document.title()) == ("High", "Tides: a guide")
    assert document.metadata()["published"].startswith("2024-05-06")
    assert convert(b"---\nHigh water\n\n---\nLow", "a.md").text() == "High water\nLow"


@settings(max_examples=50)
@given(st.lists(st.text("ab <>&;*#/\t", max_size=12), max_size=5))
def test_plain_text_keeps_its_lines(lines):
    text = "\n".join(["Tides", *(line.rstrip() for line in lines), "end"])
    assert shared_converter().parse(text.encode(), PLAIN_TEXT).text(main=True) == text


@pytest.mark.parametrize(
    ("body", "name", "problem"),
    [
        (docx_of("Tides")[:900], "a.docx", Problem.DAMAGED),
        (docx_of(" "), "a.docx", Problem.EMPTY),
        (b"\n", "a.txt", Problem.EMPTY),
    ],
    ids=["cut", "empty", "blank"],
)
def test_a_file_without_text_is_an_error(convert, body, name, problem):
    with pytest.raises(DocumentError) as caught:
        convert(body, name)
    assert caught.value.problem == problem
