import pytest

from scrapy_htmlplain import language, parse
from scrapy_htmlplain.outputs import OutputOptions
from scrapy_htmlplain.search.pages import page_of

GERMAN = "Die alten Häuser am Hafen haben rote Dächer, und in den Gärten wachsen viele Äpfel."
CODE = "def total(rows): return sum(row.price * row.count for row in rows)"


def page(declared, text):
    html = f"<html lang={declared}><title>Title</title><main><p>{text}"
    return page_of(parse(html, url="https://example.com/a#top"), OutputOptions())


def test_a_templates_english_does_not_outweigh_the_text():
    assert page("en", GERMAN).language == "de"


def test_code_keeps_the_declared_language_without_the_identifier(monkeypatch):
    monkeypatch.setattr(language, "identify_language", pytest.fail)
    assert [page(declared, CODE).language for declared in ("en-GB", "de")] == ["en", "de"]


def test_a_page_without_text_is_found_by_its_title():
    made = page("en", "")
    assert (made.url, made.chunks[0]["text"]) == ("https://example.com/a", "Title")
