"""The LangChain loader, over a real crawl and saved pages."""

import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.sites import Site, page

from scrapy_htmlplain.langchain import HtmlPlainLoader

GUIDE = "<title>Guide</title><h1 id=top>Guide</h1><p>Come <b>early</b>.<p class=ad>Buy now."


@pytest.fixture
def folder(tmp_path):
    for name, html in {"a.html": GUIDE, "b.html": GUIDE, "empty.html": "<p>"}.items():
        (tmp_path / name).write_text(html)
    return tmp_path


def test_saved_pages_become_pages_or_chunks(folder):
    options = {"exclude": ".ad", "drop_duplicates": "exact", "url": "https://example.com/"}
    [whole] = HtmlPlainLoader(folder, "markdown", fields=["status"], **options).load()
    about = {"source": "https://example.com/a.html", "title": "Guide"}
    assert whole.page_content == "# Guide\n\nCome **early**."
    assert (whole.metadata, str(uuid.UUID(whole.id))) == ({**about, "status": None}, whole.id)

    [chunk] = HtmlPlainLoader([folder], "chunks", **options).load()
    assert chunk.page_content == "Guide\nCome early."
    spot = {"url": "https://example.com/a.html#top", "headings": "Guide", "chunk_id": chunk.id}
    assert chunk.metadata == about | spot


def test_files_without_a_url_are_told_apart_by_their_paths(folder):
    chunks = HtmlPlainLoader(folder, "chunks").load()
    assert [each.metadata["url"] for each in chunks] == [f"{folder}/{n}.html#top" for n in "ab"]
    assert chunks[0].id != chunks[1].id


def test_what_cannot_be_read_raises_after_the_rest(folder):
    documents = HtmlPlainLoader([folder / "typo.html", folder / "a.html"]).lazy_load()
    assert next(documents).metadata["title"] == "Guide"
    with pytest.raises(OSError, match=r"cannot read 1 input.*typo\.html"):
        next(documents)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "links"}, "unknown output 'links'"),
        ({"max_page": 1}, "no option 'max_page'"),
        ({"max_pages": 1}, "max_pages is an option of a crawl"),
    ],
)
def test_a_wrong_option_is_refused_at_once(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        HtmlPlainLoader("a.html", **options)


def test_a_site_and_a_file_load_alike_in_a_loop_and_in_an_async_one(folder):
    pages = {"/": page("Welcome aboard.", "/b", "/c"), "/b": page("Mind the gap.")}
    with Site(pages) as site, ThreadPoolExecutor(1) as thread:
        loader = HtmlPlainLoader([folder / "a.html", site.url()], exclude_url="/c", exclude=".ad")
        assert site.hits == []
        documents = loader.load()
        # The reactor of the other tests owns this thread's event loop.
        assert thread.submit(asyncio.run, loader.aload()).result() == documents
    texts = [each.page_content for each in documents]
    assert texts == ["Welcome aboard.", "Mind the gap.", "Guide\nCome early."]
    assert documents[1].metadata["source"] == site.url("/b")
    assert "/c" not in site.hits
