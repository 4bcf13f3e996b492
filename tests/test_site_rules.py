import json
import pickle

import pytest

from scrapy_htmlplain.site_rules import SiteRules


@pytest.mark.parametrize(
    ("pattern", "url", "covered"),
    [
        ("example.org", "https://example.org/a", True),
        ("Example.ORG", "http://docs.EXAMPLE.org:8080/", True),
        ("example.org", "https://notexample.org/", False),
        ("example.org", "https://other.test/example.org", False),
        ("example.org", "https://example.org@other.test/", False),
        ("*.example.org", "https://docs.example.org/", True),
        ("*.example.org", "https://other.test/a.example.org", False),
        ("localhost:8000", "http://localhost:8000/", True),
        ("localhost:8000", "http://localhost:9000/", False),
        ("bücher.example", "https://xn--bcher-kva.example/", True),
        ("example.org/blog/*", "https://www.example.org/blog/a?b", True),
        ("example.org/blog/*", "https://example.org/shop/blog/a", False),
        ("https://example.org/blog", "https://example.org/blog/a", True),
        ("https://example.org", "https://example.org.test/", False),
        ("*/café/*?page=[1]", "https://a.test/caf%C3%A9/x?page=[1]", True),
        ("example.org", None, False),
        ("example.org", "http://[", False),
    ],
)
def test_which_urls_a_pattern_covers(pattern, url, covered):
    assert bool(SiteRules.load({pattern: {"include": "main"}}).for_url(url)) == covered


SITES = {
    "example.org": {"include": "main", "exclude": [".ad"]},
    "example.org/blog/*": {"exclude": ".teaser"},
}


def test_the_longest_pattern_wins_and_joins_the_general_selectors():
    rules = pickle.loads(pickle.dumps(SiteRules.load(SITES)))
    general = {"include": ("body",), "keep": (".sku",), "exclude": ("nav",)}
    assert rules.corrections("https://example.org/", **general) == {
        **general,
        "include": ("main",),
        "exclude": ("nav", ".ad"),
    }
    blog = rules.corrections("https://example.org/blog/a", **general)
    assert blog == {**general, "exclude": ("nav", ".teaser")}
    assert rules.corrections("https://other.test/", **general) == general


def test_a_sites_keep_adds_to_the_general_one():
    rules = SiteRules.load({"a.test:8000": {"keep": ".date", "exclude": []}})
    assert rules.corrections("http://a.test:8000/", keep=(".sku",))["keep"] == (".sku", ".date")
    assert rules.corrections("http://a.test/")["keep"] == ()


def test_a_selector_must_match_on_its_own_site():
    rules = SiteRules.load(SITES)
    hits = rules.hits("https://example.org/", ["main", "nav"]) | rules.hits(
        "http://b.test/", [".ad"]
    )
    assert rules.never_matched(hits, ["nav", "aside"]) == [
        "the selector 'aside' matched on no page",
        "the selector '.ad' for example.org matched on no page",
        "the selector '.teaser' for example.org/blog/* matched on no page",
    ]


TOML = """["example.org"]\ninclude = "main"\nexclude = [".ad"]
["example.org/blog/*"]\nexclude = ".teaser"\n"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [("a.json", json.dumps(SITES)), ("A.TOML", TOML)])
def test_a_file_is_read_however_it_was_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    assert SiteRules.load(tmp_path / name) == SiteRules.load(json.dumps(SITES))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"a.test": {"includes": "main"}}, "a.test needs 'keep', 'exclude' or 'include'"),
        ({"a.test": "main"}, "a.test needs"),
        ({"a.test": {"exclude": "p::text"}}, "exclude for a.test: unsupported CSS selector"),
        ({"a.test": {"include": 3}}, "include for a.test"),
        ({"a test": {"include": "p"}}, "neither a host nor a URL glob"),
        (["a.test"], "map hosts or URL globs"),
        ("missing.json", "missing.json"),
        ("{", "site rules"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(ValueError, match=message):
        SiteRules.load(given)
