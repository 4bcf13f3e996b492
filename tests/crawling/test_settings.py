"""Each setting works, also as the string that `-s` gives, and a bad one stops the crawl."""

import re
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred
from support.crawls import crawl
from support.sites import Site

from scrapy_htmlplain import CLASSIC, parse
from scrapy_htmlplain.options import SETTINGS, OptionError
from scrapy_htmlplain.outputs import OUTPUTS

WITHOUT_A_MODEL = [name for name in OUTPUTS if name != "embedded_chunks"]

ARTICLE = (Path(__file__).parents[2] / "example_project/example/site/news/frost.html").read_text()
HTML = '<nav>menu</nav><p>a <u>b</u> <a href="/x">c</a></p><div class="ad">buy  it</div>'


async def converted(html, **settings):
    with Site({"/": html}) as site:
        named = {f"HTMLPLAIN_{name}": value for name, value in settings.items()}
        result = await crawl(settings=named, urls=[site.url()], make_items=lambda _: [{}])
    return result.items[0]


@ensureDeferred
async def test_every_output_is_what_the_document_gives():
    item = await converted(ARTICLE, FIELDS=WITHOUT_A_MODEL, CHUNK_SIZE="120")
    document = parse(ARTICLE, url=item["url"])
    assert re.fullmatch("[0-9a-f]{64}", item.pop("content_hash"))
    assert item.pop("fetched_at").endswith("Z")
    assert item == {
        "url": document.url,
        "status": 200,
        "content_type": "text/html",
        "opt_outs": [],
        "tables": document.tables(),
        "posts": document.posts(),
        "structured_data": document.structured_data(),
        "language": document.language(),
        "title": document.title(),
        "plain_text": document.text(),
        "main_text": document.text(main=True),
        "markdown": document.markdown(),
        "main_markdown": document.markdown(main=True),
        "xexp": document.xexp(),
        "sexp": document.sexp(),
        "html": document.html(),
        "metadata": document.metadata(),
        "links": document.links(),
        "chunks": document.chunks(max_chars=120),
        "markdown_chunks": document.chunks(max_chars=120, markdown=True),
    }


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ("plain_text", ["plain_text"]),
        ("url, xexp", ["url", "xexp"]),
        ({"plain_text": "body"}, ["body"]),
        ('{"xexp": "tree"}', ["tree"]),
        ([], []),
    ],
)
@ensureDeferred
async def test_fields(fields, names):
    assert list(await converted(HTML, FIELDS=fields)) == names


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"TEXT_RULES": "Classic"}, "menu\na\nb\nc\nbuy it"),
        ({"TEXT_RULES": CLASSIC, "INLINE_TAGS": "u"}, "menu\na b c\nbuy it"),
        ({"BLOCK_TAGS": {"U"}, "INVISIBLE_TAGS": "nav, div"}, "a\nb\nc"),
        ({"PREFORMATTED_TAGS": "div"}, "menu\na b c\nbuy  it"),
        ({"EXCLUDE": "nav, .ad"}, "a b c"),
        ({"INCLUDE": '["p", "nav"]', "EXCLUDE": '[href="/x,y"], u'}, "menu\na c"),
    ],
)
@ensureDeferred
async def test_text_settings(settings, text):
    assert (await converted(HTML, **settings))["plain_text"] == text


@ensureDeferred
async def test_selectors_apply_to_every_rendering():
    item = await converted(ARTICLE, FIELDS=WITHOUT_A_MODEL, EXCLUDE="h1, footer, title, script")
    for name in item.keys() - {"title", "metadata", "structured_data"}:
        assert "comes early" not in str(item[name]), name
        assert "Allotment" not in str(item[name]), name


@ensureDeferred
async def test_markdown_switches():
    html = '<p><b>bold</b> <a href="/x">link</a>'
    item = await converted(html, FIELDS="markdown", MARKDOWN='{"links": "false"}')
    assert item == {"markdown": "**bold** link"}


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("FIELDS", "text", "plain_text, main_text"),
        ("FIELDS", {"plain_text": "a", "xexp": "a"}, "both go to"),
        ("FIELDS", 3, "list"),
        ("FEILDS", "xexp", "HTMLPLAIN_FIELDS"),
        ("BROWSER", "yes", "auto, always"),
        ("INDEX_EMBED", "a/model", "needs an index"),
        ("ENABLED", "maybe", "True"),
        ("TEXT_RULES", "fancy", "browser, classic"),
        ("BLOCK_TAGS", "<nav>", "tag names"),
        ("MAX_SIZE", "5MB", "whole number"),
        ("CHUNK_SIZE", 0, "at least 1"),
        ("MIN_CHARS", -1, "whole number"),
        ("EXCLUDE", "p::text", "p::text"),
        ("INCLUDE", 5, "CSS selector"),
        ("MARKDOWN", {"link": False}, "links, images"),
        ("MARKDOWN", "links", "mapping"),
        ("SOURCE_FIELD", "xexp", "also an output"),
    ],
)
@ensureDeferred
async def test_bad_setting_stops_the_crawl(name, value, advice):
    with pytest.raises(OptionError, match=f"HTMLPLAIN_{name}.*{advice}"):
        await crawl(settings={f"HTMLPLAIN_{name}": value})


def test_reference_names_every_setting_and_output():
    reference = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert [name for name in (*SETTINGS, *OUTPUTS) if f"`{name}`" not in reference] == []
