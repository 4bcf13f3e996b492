import pickle

import pytest

from scrapy_htmlplain import parse
from scrapy_htmlplain.extract.opt_outs import ContentSignals, header_opt_outs

BY = "https://creativecommons.org/licenses/by/4.0/"


def linked(thing):
    return f'<script type="application/ld+json">{thing}</script>'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f'<link rel="license" href="{BY}">', BY),
        ('<a REL="nofollow License" href="/terms">Terms</a>', "https://example.org/terms"),
        ('<meta name="DCTERMS.license" content="CC-BY-4.0">', "CC-BY-4.0"),
        (f'<meta name="DC.rights" content="Free under {BY}">', BY),
        (linked(f'{{"@type": "Article", "license": "{BY}"}}'), BY),
        (linked(f'{{"@type": "WebPage", "license": {{"url": "{BY}"}}}}'), BY),
        (f'<footer>Text and photos are under <a href="{BY}">CC BY</a></footer>', BY),
        (f'<a rel="license" href="{BY}">CC BY</a> <a rel="license" href="/why">Why</a>', BY),
        ('<meta name="DC.rights" content="All rights reserved">', None),
        (linked(f'{{"@type": "ImageObject", "license": "{BY}"}}'), None),
        (f'<figure><figcaption>Ann Lee, <a rel="license" href="{BY}">CC BY</a></figure>', None),
        (f'<footer><p>Photo by Ann Lee, <a rel="license" href="{BY}">CC BY</a></footer>', None),
        (f'<p>Many choose <a href="{BY}">CC BY</a> for their work.', None),
        ('<footer><a href="/driving-licenses">Driving licenses</a></footer>', None),
    ],
)
def test_license(html, expected):
    assert parse(html, "https://example.org/a").metadata()["license"] == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<meta name="Robots" content="index, NoImageAI, noai">', ["noai", "noimageai"]),
        ('<meta name="otherbot" content="noai">', []),
        ('<meta name="mybot" content="noai">', ["noai"]),
        ('<meta name="tdm-reservation" content="1">', ["tdm-reservation"]),
        ('<meta name="tdm-reservation" content="0">', []),
        ('<meta name="content-signal" content="search=yes, ai-train=no">', ["ai-train=no"]),
        ('<meta name="robots" content="noindex"><p>noai', []),
    ],
)
def test_opt_outs_in_a_page(html, expected):
    assert parse(html).opt_outs("MyBot") == expected


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ([("X-Robots-Tag", "noindex"), ("x-robots-tag", "NOAI")], ["noai"]),
        ([("X-Robots-Tag", "otherbot: noai, mybot: noimageai")], ["noimageai"]),
        ([("TDM-Reservation", " 1")], ["tdm-reservation"]),
        ([("TDM-Reservation", "0"), ("Age", "1")], []),
        ([("Content-Signal", "search=no, ai-input = no")], ["ai-input=no", "search=no"]),
    ],
)
def test_opt_outs_in_headers(headers, expected):
    assert header_opt_outs(headers, "mybot") == expected


NO, YES = "Content-Signal: ai-train=no", "Content-Signal: ai-train=yes"


@pytest.mark.parametrize(
    ("robots_txt", "is_reserved"),
    [
        (f"User-agent: *\n{NO}\nAllow: /", True),
        (f"\ufeffUSER-AGENT: MyBot/1.0\r\nUser-agent: x\r\n{NO.upper()} # why\r\n", True),
        (f"{NO}\nUser-agent: *\nAllow: /", True),
        (f"{NO}\nUser-agent: mybot\nAllow: /", True),
        (f"User-agent: mybot\nCrawl-delay: 1\nUser-agent: x\n{NO}", True),
        (f"User-agent: *\n# {NO}", False),
        (f"User-agent: x\n{NO}\nUser-agent: *\nAllow: /", False),
        (f"User-agent: *\nDisallow:\nUser-agent: x\n{NO}", False),
        (f"User-agent: *\n{NO}\nUser-agent: mybot\n{YES}", False),
        (f"User-agent: *\n{NO}\nContent-Signal: /blog/ ai-train=yes", False),
        (f"User-agent: *\n{NO}\nContent-Signal: /blog/ search=yes", True),
        (f"User-agent: *\nContent-Signal: /*/café$ ai-train=no\n{YES}", True),
        ("User-agent: *\nContent-Signal: /shop ai-train=no", False),
    ],
)
def test_content_signals_in_robots_txt(robots_txt, is_reserved):
    found = ContentSignals(robots_txt, "mybot").opt_outs("/blog/caf%C3%A9")
    assert found == ["ai-train=no"] * is_reserved


def test_outside_opt_outs_join_the_pages_and_survive_a_pickle():
    doc = parse('<meta name="robots" content="noai"><meta name="tdm-reservation" content="0">')
    doc.outside_opt_outs = ["ai-train=no", "noai", "tdm-reservation"]
    doc.content_type = "application/pdf"
    copy = pickle.loads(pickle.dumps(doc))
    assert copy.opt_outs() == ["noai", "ai-train=no"]
    assert copy.content_type == "application/pdf"
