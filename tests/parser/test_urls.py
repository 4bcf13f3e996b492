from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.parser.urls import UrlResolver

PAGE = "https://example.com/a/b/c.html?q=1#top"


def resolve(href, url=PAGE, html=""):
    return UrlResolver(parse_tree(html.encode()), url).resolve(href)


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("d.html", "https://example.com/a/b/d.html"),
        ("./d", "https://example.com/a/b/d"),
        ("../d", "https://example.com/a/d"),
        ("../../../../d", "https://example.com/d"),
        ("..", "https://example.com/a/"),
        ("x/%2E%2e/./d//e", "https://example.com/a/b/d//e"),
        ("/d?", "https://example.com/d?"),
        ("?r=../2", "https://example.com/a/b/c.html?r=../2"),
        ("#end", "https://example.com/a/b/c.html?q=1#end"),
        ("", "https://example.com/a/b/c.html?q=1"),
        ("//example.org", "https://example.org/"),
        ("\\\\example.org\\d", "https://example.org/d"),
        ("https:d", "https://example.com/a/b/d"),
        ("HTTP://Example.ORG:80/D", "http://example.org/D"),
        ("http://ann:pw@[::1]:8080", "http://ann:pw@[::1]:8080/"),
        (" \n/d\te ", "https://example.com/de"),
        ("/é <x>?é <#é <", "https://example.com/%C3%A9%20%3Cx%3E?é%20%3C#%C3%A9%20%3C"),
        ("MAILTO:Ann@example.com", "mailto:Ann@example.com"),
        ("javascript-guide", "https://example.com/a/b/javascript-guide"),
    ],
)
def test_references_resolve_as_in_a_browser(href, url):
    assert resolve(href) == url


@pytest.mark.parametrize("url", [PAGE, None])
@pytest.mark.parametrize(
    "href",
    [
        "javascript:go()",
        " \x01JaVa\tScr\nipt:go()",
        "\xa0javascript:go()",
        "javascript://example.com/%0Ago()",
        "vbscript:go",
        "DATA:text/html,x",
        "http://",
        "http://[oops/",
        "http://[abc]/",
        "http://a b/",
        "http://example.com:port/",
        "http://example.com:70000/",
        "http://a℀b/",
    ],
)
def test_scripts_and_malformed_urls_are_refused(href, url):
    assert resolve(href, url) is None


@pytest.mark.parametrize(
    ("html", "url", "resolved"),
    [
        ("<base target=_top><BASE HREF=/x/><base href=/y/>", PAGE, "https://example.com/x/d"),
        ("<base href=http://example.org>", None, "http://example.org/d"),
        ("<base href='javascript:go()'>", PAGE, "https://example.com/a/b/d"),
        (f"<base href=/{'x' * 5000}/>", PAGE, "https://example.com/a/b/d"),
        ("<base href=/x/>", None, "d"),
        ("", "about:blank", "d"),
        ("", "file:///saved/page.html", "file:///saved/d"),
    ],
    ids=range(7),
)
def test_the_base(html, url, resolved):
    assert resolve("d", url, html) == resolved


PIECES = [*"/.?#:\\ '{@éaB", "//", "../", "./", "%2e", "%E0", "http://", "https://", "h.org", ":80"]
REFERENCES = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(REFERENCES, st.sampled_from([PAGE, "http://h.org:81", "file:///a//b", None]))
def test_the_fast_path_agrees_with_the_general_one(href, url):
    resolved = resolve(href, url)
    assert resolved == resolve(" " + href, url)  # a leading space takes the general path
    if resolved and url:
        assert urlsplit(resolved).scheme
