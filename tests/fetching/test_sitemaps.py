"""Sitemaps of every kind, told by their content."""

import gzip
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain.fetching import sitemaps
from scrapy_htmlplain.fetching.errors import CutOff, TooLarge
from scrapy_htmlplain.fetching.sitemaps import Sitemap, read_sitemap

BASE = "http://localhost/maps/all"
A, B = "http://localhost/a?x=1&y=2", "http://localhost/é"
XA = escape(A)
KINDS = {
    "xml": f"""<?xml version="1.0"?><?xml-stylesheet href="s.xsl"?><!-- made by hand -->
        <urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i">
        <url><loc>
          {XA} </loc><image:image><image:loc>/photo</image:loc></image:image></url>
        <!-- <url><loc>/old</loc></url> --><url><loc>{B}</loc></url><url><loc/></url></urlset>""",
    "sloppy": f"""\n <?xml version="1.0"?><s:urlset><s:url><s:loc>{A}</s:loc></s:url>
        <url><loc><![CDATA[{A}]]></loc></url><url><loc>/é</loc></url>
        <url><loc>file:///x</loc></url><url><loc>http://localhost/cut-of""",
    "text": f"\n{A}\r\n\r\n# note\r {B} \nmailto:a@localhost",
    "rss": f"""<rss xmlns:atom="a"><channel><link>/</link><image><link>/logo</link></image>
        <item><title>&nbsp;Q & A</title><link>{XA}</link><atom:link rel="self" href="/x"/></item>
        <item><link>{B}</link></item></channel></rss>""",
    "rdf": f"<rdf:RDF><item><link>{XA}</link></item><item><link>{B}</link></item></rdf:RDF>",
    "atom": f"""<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>
        <entry><link rel="edit" href="/edit"/><link href="{XA}"/></entry>
        <entry><link rel="alternate" href="../é"/></entry></feed>""",
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_pages(kind, encoding, pack):
    assert read_sitemap(pack(KINDS[kind].encode(encoding)), BASE) == Sitemap([A, B], [])


def test_declared_encoding():
    text = f'<?xml version="1.0" encoding="ISO-8859-1"?><urlset><url><loc>{B}</loc></url></urlset>'
    assert read_sitemap(text.encode("latin-1"), BASE).pages == [B]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"<sitemapindex><sitemap><loc>{XA}</loc></sitemap></sitemapindex>", [A]),
        (f"User-agent: *\r\nSITEMAP : {A} # main\r\n#Sitemap: /old\nsitemap:/é", [A, B]),
        ("User-agent: *\nDisallow:", []),
        ("<urlset/>", []),
    ],
)
def test_further_sitemaps(text, found):
    assert read_sitemap(text.encode(), BASE) == Sitemap([], found)


@pytest.mark.parametrize(
    "body",
    [b"", b"Not found", b"<html><urlset>", b"<pre>\nSitemap: /a\nhttp://localhost/", b"%PDF-\xff"],
)
def test_no_sitemap(body):
    assert read_sitemap(body, BASE) is None


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "file").write_text("secret")
    text = f"""<!DOCTYPE urlset [<!ENTITY e SYSTEM "{(tmp_path / "file").as_uri()}">]>
        <urlset><url><loc>/&e;</loc></url></urlset>"""
    assert read_sitemap(text.encode(), BASE).pages == ["http://localhost/&e"]


def test_bad_gzip_files(monkeypatch):
    packed = gzip.compress(KINDS["xml"].encode())
    with pytest.raises(CutOff):
        read_sitemap(packed[:-20], BASE)
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_SIZE", 100)
    with pytest.raises(TooLarge):
        read_sitemap(packed, BASE)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(list(KINDS.values())), st.integers(0, 400), st.binary(max_size=4))
def test_damage_never_raises(text, place, junk):
    body = text.encode()
    found = read_sitemap(b" " + body[:place] + junk + body[place + 2 :], BASE)
    assert found is None or all(url.lower().startswith("http") for url in found.pages)


def test_llms_txt_is_a_list_of_pages():
    body = b"""# Harbour\r\n> See ![a map](/map.png).\r\n## Docs
- [Mooring](https://example.com/mooring.md): where to tie up
* [Fuel](fuel_(diesel) "Title"), [mail](mailto:a@example.com)
- [API](/api/llms.txt) and [everything](/llms-full.txt)"""
    assert read_sitemap(body, "https://example.com/docs/llms.txt") == Sitemap(
        ["https://example.com/mooring.md", "https://example.com/docs/fuel_(diesel)"],
        ["https://example.com/api/llms.txt"],
    )
    assert read_sitemap(body, "https://example.com/notes.txt") is None
