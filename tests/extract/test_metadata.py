import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain import from_xexp, parse

PROSE = "<p>" + "The river rose through the night and the town woke to wet streets. " * 3 + "</p>"
FIELDS = "title author published modified description image language canonical site_name license"


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def article(byline, language="en", end=""):
    html = f"<html lang={language}><title>The flood</title><h1>The flood</h1>{byline}{PROSE}{end}"
    return parse(html).metadata()


def test_a_page_that_says_nothing():
    assert parse(PROSE).metadata() == {**dict.fromkeys(FIELDS.split()), "robots": []}


def test_the_head():
    html = """<HTML LANG=en-GB><TITLE>The flood | Daily Post</TITLE>
        <META NAME=Description CONTENT=" Wet &amp;\n cold\x07 "><meta name=author content="Ann Lee">
        <meta property=og:site_name content="Daily Post"><link rel=Canonical href=/flood>
        <meta property=article:published_time content=2024-03-05T10:00:00.123Z>
        <meta property=og:updated_time content=2024-03-06><meta name=og:image content=flood.jpg>
        <meta name=robots content=noarchive>"""
    document = parse(html, "https://example.com/flood?page=1")
    assert document.metadata() == {
        "title": "The flood",
        "author": "Ann Lee",
        "published": "2024-03-05T10:00:00+00:00",
        "modified": "2024-03-06",
        "description": "Wet & cold",
        "image": "https://example.com/flood.jpg",
        "language": "en-GB",
        "canonical": "https://example.com/flood",
        "site_name": "Daily Post",
        "robots": ["noarchive"],
        "license": None,
    }
    assert from_xexp(document.xexp(), document.url).metadata() == document.metadata()


def test_json_ld():
    post = {
        "@type": ["BlogPosting"],
        "headline": "Tea &amp; cake",
        "author": [{"@id": "#ann"}, "Bo Chen"],
        "datePublished": "2024-03-05",
    }
    graph = [{"@type": "WebSite", "name": "Post"}, post, {"@id": "#ann", "name": "Ann Lee"}]
    found = parse(linked({"@graph": graph})).metadata()
    assert [found[key] for key in ("title", "author", "published", "site_name")] == [
        "Tea & cake",
        "Ann Lee, Bo Chen",
        "2024-03-05",
        "Post",
    ]


@pytest.mark.parametrize(
    "block",
    ["{", "null", "[" * 5000, '{"@type": {}, "@graph": 1}', '{"@type": "Article", "author": [[]]}'],
    ids=range(5),
)
def test_broken_json_ld_does_no_harm(block):
    html = f"<script type=application/ld+json>{block}</script>{meta('author', 'Ann Lee')}"
    assert parse(html).metadata()["author"] == "Ann Lee"


@pytest.mark.parametrize("href", ["file:///C:/page.html", "javascript:go()", "http://[", ""])
def test_a_canonical_must_be_a_web_address(href):
    html = f'<link rel=canonical href="{href}">'
    assert parse(html, "https://example.com/").metadata()["canonical"] is None


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>Floods | Post</title>", "Floods"),
        ("<title>Floods in Spain - Post</title>", "Floods in Spain"),
        ("<title>Floods - what to do next</title>", "Floods - what to do next"),
        ("<title>Post | Floods</title>" + meta("og:site_name", "Post"), "Floods"),
        ("<title>Post | Floods</title><h1><a href=/>Post</a></h1>", "Floods"),
        ("<title>Post</title>" + meta("og:site_name", "Post"), "Post"),
        ("<title>Floods | Post</title><h1>Menu</h1><h1>Floods!</h1>", "Floods!"),
        ("<title>Floods</title><h1>Join our newsletter</h1>", "Floods"),
        ("<title>Big floods | Post</title><h1><span>News</span> Big floods</h1>", "Big floods"),
        ("<title>os — Files — Docs</title><h1>os — Files<a href=#os>¶</a></h1>", "os — Files"),
        ("<h1>Floods<button>Copy link</button></h1>", "Floods"),
        ("<title>Heavy H2O</title><h1>Heavy H<sub>2</sub>O</h1>", "Heavy H₂O"),
        (
            "<title>re — Patterns — Docs</title><h1><a href=#m>re</a> — Patterns</h1>",
            "re — Patterns",
        ),
        ("<title>API — Harbour 3.2 manual</title><h1>Harbour 3.2 manual</h1><h1>API</h1>", "API"),
        (
            "<title>API — Harbour manual</title><h1><a href=../index.html>Harbour manual</a></h1>",
            "API",
        ),
        ("<title>Floods — Docs</title><h1><span>3. </span>Floods</h1>", "3. Floods"),
        ("<title>Floods¶</title>", "Floods"),
        ("<title>長江の洪水_毎日の新聞</title><h1>長江の洪水</h1>", "長江の洪水"),
        ("<svg><title>Icon</title></svg><h2>A section</h2>", None),
        (
            "<title>Post</title><h3>Menu</h3><h2>The river rose</h2>"
            + PROSE * 2
            + meta("og:site_name", "Post"),
            "The river rose",
        ),
    ],
)
def test_title(html, title):
    assert parse(html).title() == parse(html).metadata()["title"] == title


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("<p>By Ann Lee</p>", "Ann Lee"),
        ("<p>Written by <b>Ann van der Lee</b></p>", "Ann van der Lee"),
        ("<p>March 5, 2024 by Ann Lee in Weather</p>", "Ann Lee"),
        ("<p>By Ann Lee March 5, 2024</p>", "Ann Lee"),
        ("<p>By Ann Lee, Staff Writer</p>", "Ann Lee"),
        ("<p>By <a href=a>Ann Lee</a> and <a href=b>Bo Chen</a></p>", "Ann Lee, Bo Chen"),
        ("<p>By <a href=/author/a>Ann Lee</a> <a href=/author/b>Bo Chen</a>", "Ann Lee, Bo Chen"),
        ("<p>Text: Ann Lee Photos: Bo Chen</p>", "Ann Lee"),
        ("<p class=byline>March 5, 2024 10:30 am | Ann Lee</p>", "Ann Lee"),
        ("<p>Author(s): Ann Le Roux</p>", "Ann Le Roux"),
        (meta("author", "By Ann Lee and Bo Chen"), "Ann Lee, Bo Chen"),
        (meta("author", "Ann Lee"), "Ann Lee"),
        (linked({"@type": "NewsArticle", "author": {"name": "Reuters"}}), "Reuters"),
        (linked({"@type": "Article", "author": "Stone and Lime"}), "Stone and Lime"),
        (meta("author", "Acme Web Design GmbH"), None),
        ("<p class=post-author>Ann Lee</p>", "Ann Lee"),
        ("<a class=username href=/members/7>ann_42</a>", "ann_42"),
        ("<p>作者：王小明</p>", "王小明"),
        ("<p>Reviewed by <a href=/author/bo>Bo Chen</a></p>", None),
        ("<p>This post was written by Ann Martin.</p>", "Ann Martin"),
        ("<p>PEP written by Bo Chen.</p>", None),
        ("<p>Source: <a href=/lib/profile.py>Lib/profile.py</a></p>", None),
        ("<p>Photo by Bo Chen</p>", None),
        ("<p>By the end of the day</p>", None),
        ("<p>Call <code>f</code> by binding</p>", None),
        ("<h2>Author</h2><p>The <code>isn</code> module is new.</p>", None),
        ("<p>By default, it copies <code>template1</code>.</p>", None),
        ("<p>By Christmas, the river had <em>gone down</em>.</p>", None),
        ("<p>By New Year, the river had gone down again.</p>", None),
        ("<p>Set it with a statement, by editing the <code>conf</code> file, or so.</p>", None),
        ("<p><a href=#a>F.3.2. Author</a></p><p><code>auth_delay</code> waits</p>", None),
        ("<h2>2.1 Author</h2><h2>2.2 Availability</h2>", None),
        ("<p><a href=authoring.html>Emacs Setup</a></p>", None),
        ("<p>Posted by <a href=x>ann_42</a> in the weather forum, with two replies.</p>", "ann_42"),
        ("<p>Door Handles</p>", None),
        (meta("article:author", "https://example.com/ann"), None),
        (meta("author", "admin"), None),
        (meta("author", "Acme Media") + "<p class=byline>By Ann Lee</p>", "Ann Lee"),
    ],
)
def test_author(byline, author):
    assert article(byline)["author"] == author


@pytest.mark.parametrize(
    ("byline", "published"),
    [
        ("<p>Tuesday, March 5th, 2024</p>", "2024-03-05"),
        ("<p>Posted on 5 Mar. 2024 by Ann Lee</p>", "2024-03-05"),
        ("<time datetime=2024-03-05T10:00+01:00>Yesterday</time>", "2024-03-05T10:00:00+01:00"),
        ("<p>Updated: <b>May 1, 2025</b> Published: <b>March 5, 2024</b></p>", "2024-03-05"),
        ("<p>25/03/2024</p>", "2024-03-25"),
        ("<p>03/25/2024</p>", "2024-03-25"),
        (meta("date", "Tue, 05 Mar 2024 10:00:00 GMT"), "2024-03-05"),
        (meta("date", "20240305"), "2024-03-05"),
        ("<meta itemprop=datePublished content=2024-03-05>", "2024-03-05"),
        ("<link rel=canonical href=https://example.com/2024/03/05/flood>", "2024-03-05"),
        (meta("Published-Date", "2024-03-05"), "2024-03-05"),
        ("<div class=date><b>5</b><i>Mar</i><i>2024</i></div>", "2024-03-05"),
        (PROSE.replace("<p>", "<p>Leeds, 5 March 2024 – "), "2024-03-05"),
        ("<p>This entry was posted on 5 March 2024 and is filed under weather.</p>", "2024-03-05"),
        (PROSE.replace("<p>", "<p><b>Ann Lee</b> (born July 18, 1999) is a pilot. "), None),
        (PROSE.replace("<p>", "<p>Lee (8 May 1999 – 2 May 2020) was a pilot. "), None),
        ("<p>Posted by <a href=x>ann</a> on 5 March 2024 from the weather desk.</p>", "2024-03-05"),
        ("<table><tr><th>Born<td>July 18, 1999</table>", None),
        ("<p>Her <i>Floods</i> was first published on 5 March 2004 in two volumes.</p>", None),
        ("<p>With <a href=v>version 3</a> (2024-03-05), this check can be turned off.</p>", None),
        ("<pre>SELECT '2024-03-05 02:30'::timestamptz;</pre>", None),
        ("<p>05/03/2024</p>", None),
        ("<p>05.03.2024</p>", None),
        ("<p>February 30, 2024</p>", None),
        ("<p>Last updated March 5, 2024</p>", None),
        ("<p>The war ended on 8 May 1945.</p>", None),
        ("<p>On <time>8 May 1945</time> the war in Europe came to its end.</p>", None),
        (meta("article:modified_time", "2024-03-05"), None),
        (meta("date", "0001-01-01T00:00:00Z"), None),
    ],
)
def test_published(byline, published):
    assert article(byline)["published"] == published


@pytest.mark.parametrize(
    ("language", "byline", "author"),
    [
        ("de", "Von Jörg Weiß | 5. März 2024", "Jörg Weiß"),
        ("de", "Von Jörg Weiß, 05.03.2024", "Jörg Weiß"),
        ("de", "Eingestellt von Jörg Weiß um 10:30 Uhr | 05.03.24", "Jörg Weiß"),
        ("de", "5.\u20093.\u20092024 Autor/in: Jörg Weiß", "Jörg Weiß"),
        ("en-GB", "By Ann Lee, 05/03/2024", "Ann Lee"),
        ("fr", "05/03/2024 Auteur : Zoé Roux", "Zoé Roux"),
        ("fr", "Publié le 5 mars 2024 par Zoé Roux", "Zoé Roux"),
        ("es", "Por Ana Ruiz · 5 de marzo de 2024", "Ana Ruiz"),
        ("ru", "Автор: Анна Ли, 5 марта 2024 г.", "Анна Ли"),
        ("ja", "2024年3月5日 著者：山田太郎", "山田太郎"),
        ("ko", "2024년 3월 5일", None),
        ("ar", "٥ مارس، ٢٠٢٤", None),
        ("ar", "٥\u200f/٣\u200f/٢٠٢٤", None),
        ("hi", "५ मार्च २०२४", None),
        ("bn", "৫ মার্চ ২০২৪", None),
        ("ja", "２０２４／０３／０５", None),
        ("th", "๕ มีนาคม ๒๕๖๗", None),
        ("fa", "۱۴۰۲/۱۲/۱۵", None),
        ("", "۱۵ اسفند ۱۴۰۲", None),
        ("fr", "05/03/24", None),
        ("hu", "2024. március 5.", None),
        ("vi", "ngày 5 tháng 3 năm 2024", None),
    ],
)
def test_other_languages(language, byline, author):
    found = article(f"<p>{byline}</p>", language)
    assert (found["author"], found["published"]) == (author, "2024-03-05")


@pytest.mark.parametrize(
    "end",
    [
        "<div class=comments><b class=author>Bo Chen</b> <time>May 1, 2025</time></div>",
        "<div class=card><h2><a href=x>Another story about the weather</a></h2>"
        "<p>Bo Chen</p><p>May 1, 2025</p></div>",
        "<footer>© 2025 Acme. Powered by <a href=x>Press Kit</a></footer>",
        "<div itemprop=review><meta itemprop=author content=Bo>"
        "<meta itemprop=datePublished content=2025-05-01></div>",
        linked([{"@type": "Article", "headline": name, "author": "Bo Chen"} for name in "abc"]),
    ],
    ids=["comment", "teaser", "footer", "review", "listing"],
)
def test_other_peoples_names_and_dates_are_not_the_pages(end):
    found = article("", end=PROSE + end)
    assert (found["author"], found["published"]) == (None, None)


@pytest.mark.parametrize(
    ("markup", "published", "modified"),
    [
        (linked({"@type": "Article", "dateModified": "2025-05-01"}), None, "2025-05-01"),
        (linked({"@type": "WebPage", "dateModified": "2025-05-01"}), None, "2025-05-01"),
        (meta("article:modified_time", "2025-05-01T08:00Z"), None, "2025-05-01T08:00:00+00:00"),
        ("<p>Last updated: <b>May 1, 2025</b></p>", None, "2025-05-01"),
        ("<p>March 5, 2024</p><p>Updated May 1, 2025</p>", "2024-03-05", "2025-05-01"),
        ("<p>Published March 5, 2024, updated May 1, 2025</p>", "2024-03-05", "2025-05-01"),
        ("<p>March 5, 2024</p>", "2024-03-05", None),
        ("<div class=comment>Edited May 1, 2025</div>", None, None),
    ],
)
def test_modified(markup, published, modified):
    found = article(markup)
    assert (found["published"], found["modified"]) == (published, modified)


PICTURE = {"@id": "#main", "@type": "ImageObject", "url": "/a.jpg"}


@pytest.mark.parametrize(
    ("markup", "is_found"),
    [
        (meta("og:image", "/a.jpg") + "<img src=b.jpg>", True),
        (meta("og:image", "javascript:go()") + meta("twitter:image", "//example.com/a.jpg"), True),
        (linked({"@type": "Article", "image": ["/a.jpg", "/b.jpg"]}), True),
        (linked([{"@type": "Article", "image": {"@id": "#main"}}, PICTURE]), True),
        (linked({"@type": "Product", "image": PICTURE}), True),
        ("<img src=b.png width=32><img src=star.png><img src=logo.jpg><img src=a.jpg>", True),
        ("<img src='data:image/gif;base64,R0' data-src=a.jpg>", True),
        ("<p class=author><img src=a.jpg></p><aside><img src=a.jpg></aside>", False),
        (PROSE * 10 + "<img src=a.jpg>", False),
    ],
    ids=range(9),
)
def test_image(markup, is_found):
    found = parse(f"<h1>The flood</h1>{markup}{PROSE}", "https://example.com/").metadata()
    assert found["image"] == ("https://example.com/a.jpg" if is_found else None)


def test_an_image_is_absolute_or_none():
    assert article(meta("og:image", "/a.jpg"))["image"] is None
    canonical = "<link rel=canonical href=https://example.com/flood>"
    assert article(meta("og:image", "/a.jpg") + canonical)["image"] == "https://example.com/a.jpg"


@pytest.mark.parametrize(
    ("language", "declared", "published"),
    [
        ("fa-IR", "1403-12-30T10:30:00+03:30", "2025-03-20"),
        ("fa-IR", "1403-01-01", "2024-03-20"),
        ("fa-IR", "1402-12-30", None),
        ("fa-IR", "2024-03-05", "2024-03-05"),
        ("ar", "1445-08-24", None),
    ],
)
def test_other_calendars(language, declared, published):
    assert article(meta("article:published_time", declared), language)["published"] == published


def test_a_signature_after_a_long_text():
    end = "<p>Short line.</p>" * 60 + "<p class=author>Written by Ann Lee</p>"
    assert article("", end=end)["author"] == "Ann Lee"


@pytest.mark.parametrize(
    ("html", "directives"),
    [
        ("<META NAME=Robots CONTENT='NoIndex,FOLLOW'>", ["noindex", "follow"]),
        (meta("robots", "none") + meta("robots", "noindex noai"), ["noindex", "nofollow", "noai"]),
        (meta("robots", "max-image-preview: none"), ["max-image-preview:none"]),
        (meta("googlebot", "noindex") + "<!--<meta name=robots content=none>-->", []),
    ],
)
def test_robots(html, directives):
    assert parse(html).robots() == parse(html).metadata()["robots"] == directives


PIECES = [
    *["<h1>", "</h1>", "<h2>", "<title>", "</title>", "<a href=/>", "</a>", "<p class=author>"],
    *["<time datetime=", "<meta name=author content=", "<meta name=date content=", ">", "<button>"],
    *["By ", "Ann", " and ", ",", " | ", " - ", "：", "5 May ", "2024", "-03-05T", "İ", "²", "\0"],
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_every_value_is_one_clean_line_or_none(html):
    found = parse(html).metadata()
    for field in FIELDS.split():
        value = found[field]
        assert value is None or (value and value == value.strip() and value.isprintable())


def test_a_converted_file_has_only_the_properties_that_it_declares():
    body = "<h1>Minutes</h1><p>By Ann Lee, 5 March 2024" + PROSE
    bare = parse(body)
    dated = meta("dcterms.created", "2023-01-02") + meta("dcterms.modified", "2023-02-03")
    declared = parse("<title>Plan - Draft 2</title>" + meta("author", "bchen") + dated + body)
    bare.content_type = declared.content_type = "application/pdf"
    keys = ("title", "author", "published", "modified")
    assert [bare.metadata()[key] for key in keys] == [None] * 4
    expected = ["Plan - Draft 2", "bchen", "2023-01-02", "2023-02-03"]
    assert [declared.metadata()[key] for key in keys] == expected
    assert (bare.title(), declared.title()) == (None, "Plan - Draft 2")
