import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain.filters.outages import Change, SiteSize, Sketch, find_outages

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


def outages(old, new, changed, reached=None, known=None, site=SITE):
    def change(n):
        url = f"{site}p{n}"
        before = Sketch.from_bytes(Sketch.of(url, *old(n)).to_bytes())
        return Change(url, before, new and Sketch.of(url, *new(n)), "" if new else "answer 404")

    reached = reached or changed
    return find_outages(map(change, range(changed)), {site: SiteSize(known or reached, reached)})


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
def test_a_notice_on_every_page(old, notice):
    [outage] = outages(old, NOTICES[notice], 12)
    assert (outage.site, outage.urls) == (SITE, {f"{SITE}p{n}" for n in range(12)})


def test_a_notice_inside_more_text_that_stays():
    def old(n):
        return framed(f"Story {n}", prose(n, 30))

    assert outages(old, lambda n: framed(f"Story {n}", f"Database error at 03:{n}"), 5)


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
def test_a_real_edit_of_every_page(edit, pages):
    assert outages(*EDITS[edit], pages) == []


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
        ("the same", 7, 20, 20, False),
        ("the same", 10, 100, 100, False),
        ("the same", 11, 100, 100, True),
    ],
)
def test_what_a_large_share_is(notice, changed, reached, known, is_outage):
    assert bool(outages(article, NOTICES[notice], changed, reached, known)) == is_outage


@pytest.mark.parametrize(("changed", "is_outage"), [(1, False), (9, True)])
def test_sites_of_one_page_are_judged_together(changed, is_outage):
    sizes = {f"https://{n}.example/": SiteSize(1, 1) for n in range(10)}
    portal = Sketch.of("", "Hotel", prose("portal"))
    changes = [Change(url, Sketch.of(url, *article(url)), portal) for url in sizes][:changed]
    assert bool(find_outages(changes, sizes)) == is_outage


@settings(max_examples=20)
@given(st.randoms(use_true_random=True))
def test_in_any_order_an_outage_keeps_its_pages_and_no_edit(shuffler):
    def change(n, after):
        url = f"{SITE}p{n}"
        return Change(url, Sketch.of(url, *article(n)), Sketch.of(url, *after))

    lost = [change(n, NOTICES["with URL and time"](n)) for n in range(20)]
    edited = [change(n, ("Story", prose(n) + "updated")) for n in range(20, 60)]
    [outage] = find_outages(shuffler.sample(lost + edited, 60), {SITE: SiteSize(60, 60)})
    assert outage.urls == {change.url for change in lost}
