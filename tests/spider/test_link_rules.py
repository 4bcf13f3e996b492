"""Which links act or only show another view, and the pages that merely look like them."""

from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy import Request
from scrapy.http import HtmlResponse

from scrapy_htmlplain import parse
from scrapy_htmlplain.spider.addresses import Address
from scrapy_htmlplain.spider.links import LinkFilter, UrlChoice
from scrapy_htmlplain.spider.listings import is_listing
from scrapy_htmlplain.spider.page_links import PageLinks
from scrapy_htmlplain.spider.shapes import ShapeTrials, Yield, shape_of
from scrapy_htmlplain.spider.traps import TrapWatch
from scrapy_htmlplain.spider.variants import seems_a_view
from scrapy_htmlplain.spider.visits import Link
from scrapy_htmlplain.urls import Site

ORIGIN = "https://example.com"
FROM_A_FILE = {"Last-Modified": "Sat, 02 Jan 2027 10:00:00 GMT"}


def verdict(href, label="more", attributes="", on="/notes/tides", headers=None, include=()):
    """Why the link is left, or else the path that is fetched."""
    html = f'<a href="{href}" {attributes}>{label}</a><a href="/notes/tides/edit" rel=nofollow></a>'
    request = Request(ORIGIN + on)
    response = HtmlResponse(request.url, body=html.encode(), headers=headers, request=request)
    page, reasons = PageLinks(response, parse(response)), []
    links = LinkFilter(UrlChoice(include, ()), lambda name, *_: reasons.append(name), False)
    found = links.new(page.followed, Site(ORIGIN, "/"), 1, page)
    outcomes = [*(url.removeprefix(ORIGIN) for url in found.values()), *reasons]
    return outcomes[0].removeprefix("not_followed/") if outcomes else None


@pytest.mark.parametrize(
    "link",
    [
        *("/logout", "/accounts/LogOut/", "/api/auth/signout", "/app/logout.php", "/abmelden"),
        *("/ucp.php?mode=logout&sid=1", "/index.php?route=account/logout", "/?page=logout"),
        *("/wiki/Special:UserLogout", "/index.php?title=Special:UserLogout", "/?logout"),
        *("/posts/7/delete", "/posts/delete/7", "/delete.php?id=7", "/docs/a?action=delete"),
        *("/notes/tides/delete/", "/unsubscribe/ab12", "/mail?unsubscribe=1", "/posts/7/upvote"),
        *("/shop/?add-to-cart=7", "/cart/add/7", "/add_to_cart/7", "/basket?remove_item=1"),
        "/a?_wpnonce=1f",
        ("/session/end", "Sign out"),
        ("/s?x=1", "退出登录"),
        ("/buy/7", "Add to cart"),
        ("/i?d=7", "Delete"),
        ("/articles/7/remove", "Remove"),
        ("/posts/7", "Bin it", "data-method=delete"),
        ("/tidy", "Tidy up", "onclick=\"return confirm('Sure?')\""),
    ],
)
def test_links_that_act(link):
    assert verdict(*([link] if isinstance(link, str) else link)) == "action"


@pytest.mark.parametrize(
    "link",
    [
        *("/w?title=Tides&action=edit", "/w?title=Tides&action=history", "/w?title=A&oldid=7"),
        *("/w?title=Boat&redirect=no", "/print/notes/tides", "/edit/tides", "/history/notes/tides"),
        *("/w?diff=7", "/doku.php?id=a&do=revisions", "/posting.php?mode=reply&t=7"),
        *("/notes/tides/edit", "/notes/tides/print", "/notes/tides/history", "/node/7/revisions"),
    ],
)
def test_other_views(link):
    assert verdict(link) == "variant"


@pytest.mark.parametrize(
    ("link", "fetched"),
    [
        ("/list?page=2&sort=price&dir=desc", "/list?page=2"),
        ("/?p=6&replytocom=3", "/?p=6"),
        ("/w?title=A&printable=yes", "/w?title=A"),
        ("/files/?C=N;O=D", "/files/"),
    ],
)
def test_sorted_printed_and_reply_variants_lead_to_the_plain_page(link, fetched):
    assert verdict(link) == fetched


@pytest.mark.parametrize("link", ["/login?next=/a", "/users/sign_in", "/w?title=Special:UserLogin"])
def test_login_forms(link):
    assert verdict(link) == "login"


@pytest.mark.parametrize(
    "link",
    [
        ("/help/logging-out", "Logging out"),
        ("/how-to-log-out", "How to log out"),
        ("/blog/logout", "Logout"),
        ("/wiki/Logout", "Logout"),
        ("/index.php?title=Logout", "Logout"),
        ("/docs/auth/logout", "Log out"),
        ("/docs/auth/login", "Login"),
        ("/docs/16/delete", "DELETE statement"),
        ("/reference/delete", "delete"),
        ("/sql/delete.html", "DELETE"),
        ("/blog/unsubscribe", "Unsubscribe"),
        ("/products/oil", "Add to cart"),
        ("/products/7", 'Oil</a><a href="/products/7">Add to cart'),
        ("/", "Log out"),
        ("/a.md?rev=3", "Rules"),
        ("/delete-your-account", "Delete your account"),
        *[(path,) for path in ("/about/history", "/print", "/services/print", "/watch?v=7")],
        *[(path,) for path in ("/a?order=7", "/a?action=view&id=7", "/search?q=logout", "/cart")],
        *[(path,) for path in ("/a?page=delete", "/register", "/a?dir=photos", "/2020/vote")],
    ],
)
def test_pages_about_such_things_are_followed(link):
    assert verdict(*link) == link[0]


@pytest.mark.parametrize("name", ["delete", "logout", "login", "print", "edit"])
def test_a_manual_of_plain_files_has_no_links_that_act(name):
    link = f"/notes/tides/{name}/"
    assert verdict(link, name, headers=FROM_A_FILE) == link
    assert verdict(link, f"{name}<meta name=generator content=mkdocs-1.6>") == link
    assert verdict("/logout", headers=FROM_A_FILE) == "action"


def test_a_service_or_a_history_is_no_view_without_a_link_to_edit():
    for link, page in (("/services/print", "/services"), ("/towns/ely/history", "/towns/ely")):
        assert not seems_a_view(Address.of(ORIGIN + link), Address.of(ORIGIN + page), False)
        assert seems_a_view(Address.of(ORIGIN + link), Address.of(ORIGIN + page), True)


def test_a_record_whose_title_and_delete_link_share_an_address_is_followed():
    assert verdict("/posts/7", 'Tides</a><a href="/posts/7" data-method="delete">') == "/posts/7"


@pytest.mark.parametrize(
    ("link", "pattern", "outcome"),
    [
        ("/w?action=history", "*action=history*", "/w?action=history"),
        ("/w?sort=name", "*", "/w?sort=name"),
        ("/orm/delete/", "/orm/delete/", "/orm/delete/"),
        ("/logout", "*logout*", "/logout"),
        ("/shop/?add-to-cart=7", "/shop/*", "action"),
    ],
)
def test_include_url_overrules(link, pattern, outcome):
    assert verdict(link, include=[pattern]) == outcome


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("/?&=;#!:%.a1é []", max_size=12))
def test_no_link_raises(tail):
    verdict(f"/{tail}")
    shape_of(f"{ORIGIN}/{tail}", f"{ORIGIN}/{tail[::-1]}")


def shape(link, on="/wiki/Tides"):
    return shape_of(ORIGIN + link, ORIGIN + on)


def test_shapes():
    assert shape("/w?title=A&tab=links") == shape("/w?tab=links&title=B")
    assert shape("/w?title=A&tab=links") != shape("/w?title=A&tab=text")
    assert shape("/wiki/Tides/talk") == shape("/wiki/Ferry/talk", "/wiki/Ferry")
    assert shape("/wiki/Links/Tides") == shape("/wiki/Links/Ferry", "/wiki/Ferry")
    assert shape("/wiki/Ferry") == shape("/wiki/Pier") != shape("/wiki/Special:Log")
    assert shape("/blog/page/2/") is shape("/list?tag=a&page=2") is None


def test_a_shape_is_given_up_after_a_few_answers_and_taken_up_again_by_one_page():
    trials, variant = ShapeTrials(), shape("/w?title=A&tab=links")
    link = Link(f"{ORIGIN}/w?title=A&tab=links", ORIGIN)
    found_on_it = Link(f"{ORIGIN}/wiki/Orphan", ORIGIN, referrer=link.url)
    assert [n for n in range(40) if trials.admit(variant, n)] == [0, 1, 2, 18, 34]
    assert trials.learn(link, Yield.JUNK, variant) == []
    assert trials.learn(link, Yield.NOTHING, variant) == [3]
    assert len(trials.learn(found_on_it, Yield.PAGE, None)) == 34
    assert trials.admit(variant, 40)


def entry(href, text="The ferry leaves at dawn, and takes two hours if the wind holds. " * 4):
    return f"<article><h2><a href={href}>A post</a></h2><time>3 May</time><p>{text}</article>"


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/tag/boats/", entry("/a"), True),
        ("/2026/05/", entry("/a") + entry("/b"), True),
        ("/?paged=2", entry("/a", "<h2>Part</h2>" + "The whole post. " * 30), True),
        (
            "/tags/boats",
            "<ul><li><time>3 May</time> <a href=/a>The ferry's new timetable</a>",
            True,
        ),
        ("/news/", entry("/a") + entry("/b"), False),
        ("/tag/boats/", "<p>" + "All about our boats. " * 20 + entry("/a"), False),
        ("/thread/7?page=2", entry("/thread/7?p=31#p31") + entry("/thread/7?p=32#p32"), False),
        ("/2026/05/03/", entry("/2026/05/03/"), False),
        ("/2026/05/03/", "<time>3 May</time><p>One euro buys 1.05 dollars.", False),
        ("/page/2/", entry("https://other.example/a"), False),
        ("/category/setup", "<h2><a href=/install>Install</a></h2><p>The first step.", False),
    ],
)
def test_listings(path, body, expected):
    assert is_listing(parse(f"<main><h1>Archive</h1>{body}</main>", ORIGIN + path)) == expected


@pytest.mark.parametrize(
    ("text", "is_endless"),
    [
        (lambda n, day: f"One euro buys {1.05 + n * 0.0013:.4f} dollars.", False),
        (lambda n, day: f"High water is at {n * 50 // 60 % 24}:{n * 50 % 60:02}.", False),
        (lambda n, day: f"{n * n % 7 + 35} ships came in.", False),
        (lambda n, day: "Nothing is planned. 08:00 09:00 10:00", True),
        (lambda n, day: f"Nothing on {day:%d.%m.%Y}, week {day:%W}. Made in 0.0{n} s.", True),
        (lambda n, day: f"Nothing is planned. « {(day - timedelta(1)).day}", True),
    ],
)
def test_a_year_of_daily_figures_is_no_trap(text, is_endless):
    watch, days = TrapWatch(), [date(2026, 1, 2) + timedelta(n) for n in range(366)]
    left = [
        watch.endless_links(f"{ORIGIN}/{day}", n, f"{day}\n{text(n, day)}", [f"{ORIGIN}/{after}"])
        for n, (day, after) in enumerate(pairwise(days))
    ]
    assert any(left[:100]) == any(left) == is_endless
