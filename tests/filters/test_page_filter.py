import pickle
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import redis
from hypothesis import given, settings
from hypothesis import strategies as st
from support.redis_server import redis_server

from scrapy_htmlplain import parse
from scrapy_htmlplain.filters import FilterOptions, PageFilter, fingerprint
from scrapy_htmlplain.filters.stores import RedisStore, SqliteStore
from scrapy_htmlplain.outputs import OutputOptions

LATIN = [f"{a}{b}{c} " for a in "bdfgklmnp" for b in "aeiou" for c in "rstvz"]
CHINESE = [chr(code) for code in range(0x4E00, 0x5000)]
JAPANESE = [chr(code) for code in (*range(0x3041, 0x3094), *range(0x30A1, 0x30F4))]
NO_PAGE = parse("")


def prose(seed, units=LATIN, length=300):
    return "".join(random.Random(seed).choices(units, k=length))


def mark(text, mode="near"):
    return fingerprint(NO_PAGE, FilterOptions(mode), OutputOptions(), text)


def original(page_filter, url, text, mode="near"):
    drop = page_filter.judge(mark(text, mode), url, url)
    return drop and drop.original


@pytest.fixture(scope="module")
def client():
    with redis_server() as url, redis.Redis.from_url(url) as client:
        yield client


@pytest.fixture(params=["file", "redis"])
def page_filter(request):
    store = None
    if request.param == "redis":
        store = RedisStore(request.getfixturevalue("client"), request.node.name)
    with closing(PageFilter(store)) as page_filter:
        yield page_filter


@pytest.mark.parametrize(
    ("given", "mode"),
    [(True, "exact"), ("1", "exact"), ("NEAR", "near"), (None, ""), ("False", ""), (0, "")],
)
def test_kinds_of_duplicate_as_people_type_them(given, mode):
    options = FilterOptions(given)
    assert (options.drop_duplicates, bool(options)) == (mode, bool(mode))


@pytest.mark.parametrize("given", ["EN, pt-BR nb", ["en", "pt_br,NB", "en"]])
def test_languages_as_people_type_them(given):
    assert FilterOptions(languages=given).languages == ("en", "pt", "no")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop_duplicates": "fuzzy"}, "choose from exact, near"),
        ({"min_chars": -1}, "0 or more"),
        ({"languages": "en,english"}, "unknown language 'english'"),
        ({"languages": "jp"}, "choose from .* ja,"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        FilterOptions(**options)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Die Fähre legt im Morgengrauen ab und braucht zwei Stunden bis zur Insel.", None),
        ("The ferry leaves at dawn and takes two hours to reach the island.", "language"),
        ("12 34 56 78 90 12 34 56", "language"),
        ("Fähre", "too_short"),
    ],
)
def test_length_and_language(text, reason):
    options = FilterOptions(min_chars=10, languages="de,fr")
    page = pickle.loads(pickle.dumps(fingerprint(parse(f"<p>{text}"), options, OutputOptions())))
    with closing(PageFilter()) as page_filter:
        drop = page_filter.judge(page, "/a")
    assert (drop and drop.reason) == reason


@pytest.mark.parametrize("units", [LATIN, CHINESE, JAPANESE], ids=["latin", "zh", "ja"])
def test_an_edited_copy_is_near_and_a_half_shared_page_is_not(page_filter, units):
    text = prose(1, units)
    half = len(text) // 2
    edited = f"3 May: {text[:half]}{prose(2, units, 3)}{text[half:]}".upper()
    assert original(page_filter, "/a", text) is None
    assert original(page_filter, "/b", edited) == "/a"
    assert original(page_filter, "/c", text[:half] + prose(3, units, 150)) is None
    assert original(page_filter, "/d", edited, "exact") is None


def test_a_copy_is_found_among_many_pages_of_one_template(page_filter):
    def product(number):
        return prose("template", length=170) + prose(number, length=130)

    assert not any(original(page_filter, f"/{n}", product(n)) for n in range(200))
    assert original(page_filter, "/copy", product(0) + "sold out") == "/0"


@pytest.mark.parametrize("mode", ["exact", "near"])
def test_a_page_that_comes_again_replaces_its_old_self(page_filter, mode):
    steps = [
        ("/a", 1, None),
        ("/b", 1, "/a"),
        ("/a", 1, None),
        ("/b", 1, "/a"),
        ("/a", 2, None),
        ("/b", 1, None),
        ("/a", 1, "/b"),
        ("/c", 2, None),
    ]
    assert [(u, n, original(page_filter, u, prose(n), mode)) for u, n, _ in steps] == steps
    page_filter.forget("/b")
    assert original(page_filter, "/a", prose(1), mode) is None


def test_pages_without_a_name_are_copies_even_at_one_url(page_filter):
    drops = [page_filter.judge(mark("Hi"), url) for url in ("/\udc80", "/\udc80", None)]
    assert [drop and drop.original for drop in drops] == [None, "/\udc80", "/\udc80"]


@settings(max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 3))))
def test_any_order_of_visits_keeps_each_text_once_and_leaves_nothing_behind(visits):
    with closing(sqlite3.connect("")) as db:
        page_filter, kept = PageFilter(SqliteStore(db)), {}
        for url, seed in visits:
            kept.pop(url, None)
            expected = next((other for other in kept if kept[other] == seed), None)
            assert original(page_filter, url, prose(seed, length=20)) == expected
            if not expected:
                kept[url] = seed
        for url in kept:
            page_filter.forget(url)
        assert db.execute("SELECT * FROM duplicates").fetchall() == []


def test_a_worker_that_is_overtaken_between_reading_and_writing_sees_the_other(client):
    class Overtaken(RedisStore):
        def write(self, changes, expected):
            original(PageFilter(RedisStore(client, "race")), "/quick", prose(1))
            return super().write(changes, expected)

    assert original(PageFilter(Overtaken(client, "race")), "/slow", prose(1) + "more") == "/quick"


def test_workers_keep_one_of_each(client):
    def work(worker):
        page_filter = PageFilter(RedisStore(client, "crowd"))
        pages = [(n, mark(f"{prose(n)} {worker}")) for n in range(25)]
        return [n for n, page in pages if not page_filter.judge(page, f"/{worker}/{n}")]

    with ThreadPoolExecutor(4) as workers:
        assert sorted(n for kept in workers.map(work, range(4)) for n in kept) == [*range(25)]
