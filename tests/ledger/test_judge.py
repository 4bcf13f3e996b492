"""What the ledger makes of a site's new texts, without a crawl."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain.ledger import assessment
from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.ledger.datasets import Datasets
from scrapy_htmlplain.ledger.ledger import Ledger
from scrapy_htmlplain.ledger.records import row_of
from scrapy_htmlplain.ledger.sightings import Answer, Coverage, Reach, Sighting
from scrapy_htmlplain.options import read_options

SITE = "https://example.com/"
LATIN = [f"{a}{b}{c} " for a in "bdfgklmnp" for b in "aeiou" for c in ("rs", "t", "vz", "nd", "x")]
LATIN += [f"un{word}" for word in LATIN] + [f"re{word}" for word in LATIN]
CHINESE = [chr(code) for code in range(0x4E00, 0x5600)]


def prose(seed, length=80, units=LATIN):
    return "".join(random.Random(seed).choices(units, k=length))


def article(n):
    return f"Story {n}", prose(n)


def timetable(n):
    """Pages that differ only by their URL."""
    return f"Page p{n}", f"The ferry p{n} leaves at dawn and takes two hours. " * 10


def framed(title, text):
    """As when the main text includes the site's menus."""
    return title, f"{prose('menu', 200)} {text}"


def passes(folder, *nights):
    """Each night maps URLs to a title and a text, or to None for a 404. Gives the last verdict."""
    db = Database(folder)
    ledger = Ledger(db, read_options({}, str), Datasets([], None), None, keeps_rows=True)
    coverage = Coverage(lambda url, _: url[: url.index("/", 8) + 1], lambda *_: Reach.UNTRIED)
    for night in nights:
        ledger.start_pass()
        ledger.read_destinations()
        for url, page in night.items():
            seen = Sighting(url, url, Answer.PAGE if page else Answer.GONE)
            if page:
                seen.title, seen.text = page
                seen.items = [{"url": url, "text": seen.text}]
            ledger.record(seen)
        verdict = ledger.conclude(coverage)
    verdict.texts = {row["url"]: row["text"] for row in map(row_of, ledger.pages.records())}
    db.close()
    return verdict


@pytest.fixture
def judged(tmp_path):
    def judged(old, new, changed, reached=None, known=None):
        reached = reached or changed
        before = {f"{SITE}p{n}": old(n) for n in range(known or reached)}
        after = {f"{SITE}p{n}": new and new(n) if n < changed else old(n) for n in range(reached)}
        return passes(tmp_path, before, after)

    return judged


NOTICES = {
    "the same": lambda n: ("Sorry", "Back soon"),
    "long": lambda n: ("Sorry", prose("terms", 2000)),
    "with URL and time": lambda n: ("Sorry", f"{SITE}p{n} at 03:{n} {prose('sorry')}"),
    "with an id of letters": lambda n: ("Sorry", f"{prose('sorry')} ref {prose(-n, 1)}"),
    "in three languages": lambda n: ("Sorry", prose(f"sorry {n % 3}")),
    "in Chinese": lambda n: ("维护", f"{prose('sorry', 300, CHINESE)}{n}"),
    "under the page's title": lambda n: (f"Page p{n}", f"Page p{n} Loading…"),
    "empty": lambda n: (None, ""),
    "gone": None,
}


@pytest.mark.parametrize("old", [article, timetable])
@pytest.mark.parametrize("notice", NOTICES)
def test_a_notice_on_every_page(judged, old, notice):
    verdict = judged(old, NOTICES[notice], 12)
    assert list(verdict.held) == [SITE]
    assert verdict.texts == {f"{SITE}p{n}": old(n)[1] for n in range(12)}


def test_a_notice_inside_more_text_that_stays(judged):
    def old(n):
        return framed(f"Story {n}", prose(n, 30))

    assert judged(old, lambda n: framed(f"Story {n}", f"Database error at 03:{n}"), 5).held


EDITS = {
    "a word": (timetable, lambda n: (f"Page p{n}", timetable(n)[1].replace("dawn", "noon"))),
    "the template": (timetable, lambda n: (f"Page p{n}", f"Tram p{n} runs every evening. " * 10)),
    "a long disclaimer": (article, lambda n: (f"Story {n}", prose(n) + prose("terms", 2000))),
    "every story": (article, lambda n: (f"Tale {n}", prose(f"new {n}"))),
    "every story, under one title": (article, lambda n: ("News", prose(f"new {n}"))),
    "every story in its frame": (
        lambda n: framed(*article(n)),
        lambda n: framed("News", prose(f"new {n}")),
    ),
    "a translation": (article, lambda n: (f"故事{n}", prose(n, 150, CHINESE))),
    "half of each cut": (article, lambda n: (f"Story {n}", prose(n, 40))),
    "copies stay copies": (lambda n: article(0), lambda n: article(1)),
    "only figures": (lambda n: ("Rates", f"{n}.1 {n}.2"), lambda n: ("Rates", f"{n}.3 {n}.4")),
}


@pytest.mark.parametrize("pages", [1, 2, 30])
@pytest.mark.parametrize("edit", EDITS)
def test_a_real_edit_of_every_page(judged, edit, pages):
    old, new = EDITS[edit]
    verdict = judged(old, new, pages)
    assert verdict.problems == []
    assert verdict.texts == {f"{SITE}p{n}": new(n)[1] for n in range(pages)}


@pytest.mark.parametrize(
    ("notice", "changed", "reached", "known", "is_outage"),
    [
        ("gone", 1, 1, 1, True),
        ("gone", 1, 2, 2, False),
        ("gone", 2, 2, 2, True),
        ("gone", 2, 3, 3, True),
        ("gone", 2, 2, 20, False),
        ("gone", 3, 3, 2000, True),
        ("gone", 7, 20, 20, False),
        ("gone", 8, 20, 20, True),
        ("gone", 30, 100, 100, False),
        ("gone", 31, 100, 100, True),
        ("the same", 1, 1, 1, True),
        ("the same", 5, 20, 20, False),
        ("the same", 6, 20, 20, True),
        ("the same", 20, 100, 100, False),
        ("the same", 21, 100, 100, True),
    ],
)
def test_what_a_large_share_is(judged, notice, changed, reached, known, is_outage):
    verdict = judged(article, NOTICES[notice], changed, reached, known)
    assert bool(verdict.held) == is_outage
    assert "Back soon" not in verdict.texts.values()


@pytest.mark.parametrize(("changed", "is_outage"), [(1, False), (9, True)])
def test_sites_of_one_page_are_judged_together(tmp_path, changed, is_outage):
    before = {f"https://{n}.example/": article(n) for n in range(10)}
    portal = dict.fromkeys(list(before)[:changed], ("Hotel", prose("portal")))
    assert bool(passes(tmp_path, before, before | portal).held) == is_outage


@settings(max_examples=10)
@given(st.randoms(use_true_random=True))
def test_in_any_order_notices_keep_their_old_rows_and_edits_go_in(tmp_path_factory, shuffler):
    before = {f"{SITE}p{n}": article(n) for n in range(60)}
    edits = {f"{SITE}p{n}": ("Story", prose(n) + "updated") for n in range(10, 60)}
    notices = {f"{SITE}p{n}": NOTICES["with URL and time"](n) for n in range(10)}
    after = dict(shuffler.sample(list((edits | notices).items()), 60))
    verdict = passes(tmp_path_factory.mktemp("state"), before, after)
    assert sorted(verdict.kept) == sorted(notices)
    assert verdict.texts == {url: text for url, (_, text) in (before | edits).items()}


@pytest.mark.parametrize(
    "page",
    [
        ("Story 0", "This story has been withdrawn."),  # under its own title
        ("In short", prose(0, 12)),  # an excerpt
        ("Story 1", "A brief note."),  # a copy of another page
    ],
)
def test_one_page_may_well_become_short(tmp_path, page):
    before = {f"{SITE}p{n}": article(n) for n in range(9)} | {SITE: ("Story 1", "A brief note.")}
    assert passes(tmp_path, before, before | {f"{SITE}p0": page}).texts[f"{SITE}p0"] == page[1]


def test_a_notice_that_stays_for_a_week_is_believed(tmp_path, monkeypatch):
    before = {f"{SITE}p{n}": article(n) for n in range(9)}
    after = before | {f"{SITE}p0": ("Sold", "No longer for sale.")}
    assert passes(tmp_path, before, after, after).texts[f"{SITE}p0"] == prose(0)
    later = assessment.time.time() + 8 * 24 * 60 * 60
    monkeypatch.setattr(assessment.time, "time", lambda: later)
    assert passes(tmp_path, after).texts[f"{SITE}p0"] == "No longer for sale."
