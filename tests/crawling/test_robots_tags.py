"""Robots meta tags and X-Robots-Tag headers."""

import pytest
from scrapy.http import HtmlResponse
from scrapy.settings import Settings

from scrapy_htmlplain.scrapy_support.robots_tags import robots_directives
from scrapy_htmlplain.scrapy_support.user_agent import product_token

BOTH = {"noindex", "nofollow"}
FOR_ALL = [
    ("NoIndex, nofollow", BOTH),
    ("none", BOTH),
    ("max-snippet: 5, noindex", {"noindex"}),
    ("max-image-preview: none", set()),
    ("unavailable_after: Friday, 25-Jun-99 15:00:00 GMT, nofollow", BOTH),
    ("unavailable_after: Fri, 25 Jun 2999 15:00:00 PST, nofollow", {"nofollow"}),
    ("unavailable_after: 25 Jun 2010 15:00:00 PST", {"noindex"}),
    ("unavailable_after: 25 Jun 2010", {"noindex"}),
    ("unavailable_after: 2020-09-21", {"noindex"}),
    ("unavailable_after: 2020-09-21T10:00:00Z", {"noindex"}),
    ("unavailable_after: 2999-09-21T10:00:00+02:00", set()),
    ("unavailable_after: never", set()),
    ("unavailable_after:", set()),
]
NAMED = [
    ("googlebot: noindex, nofollow", set()),
    ("HtmlPlain: none", BOTH),
    ("nofollow, googlebot: noindex", {"nofollow"}),
    ("googlebot: nofollow, htmlplain: noindex", {"noindex"}),
    ("htmlplain: unavailable_after: 2020-09-21", {"noindex"}),
    ("googlebot: unavailable_after: Fri, 25 Jun 2010 15:00:00 GMT, nofollow", set()),
]


def obeyed(**parts):
    return robots_directives(HtmlResponse("http://localhost/", **parts), "htmlplain") & BOTH


@pytest.mark.parametrize(("header", "found"), FOR_ALL + NAMED)
def test_header(header, found):
    assert obeyed(headers={"X-Robots-Tag": ["otherbot: none", header]}) == found


@pytest.mark.parametrize(("content", "found"), FOR_ALL)
def test_tag(content, found):
    for name, expected in [("robots", found), ("HTMLplain", found), ("crawler", set())]:
        assert obeyed(body=f'<meta name={name} content="{content}">'.encode()) == expected


@pytest.mark.parametrize(
    ("settings", "token"),
    [
        ({"USER_AGENT": "htmlplain (a Scrapy crawler)"}, "htmlplain"),
        ({"USER_AGENT": "My-Bot/1.0 (+https://site.example/) Scrapy/2"}, "my-bot"),
        ({"USER_AGENT": "Mozilla/5.0 (compatible; MyBot/1.0; +https://site.example/)"}, "mybot"),
        ({"USER_AGENT": "Mozilla/5.0 (X11; Linux) Gecko/20100101 MyBot/1.0"}, "mybot"),
        ({"DEFAULT_REQUEST_HEADERS": {"user-agent": "MyBot"}}, "mybot"),
        ({"USER_AGENT": "a", "ROBOTSTXT_USER_AGENT": "MyBot"}, "mybot"),
        ({"USER_AGENT": None}, "*"),
        ({}, "scrapy"),
    ],
)
def test_product_token(settings, token):
    assert product_token(Settings(settings)) == token
