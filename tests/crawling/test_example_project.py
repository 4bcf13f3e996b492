import json
import sys
from pathlib import Path

import pyarrow.parquet as pq
import scrapy
from support.crawls import run
from support.sites import Site, page

from scrapy_htmlplain import from_xexp

PROJECT = Path(__file__).parents[2] / "example_project"


def scrapy_crawl(*arguments):
    return run([sys.executable, "-B", "-m", "scrapy", "crawl", "site", *arguments], cwd=PROJECT)


def test_bundled_site(tmp_path):
    done = scrapy_crawl("-O", tmp_path / "pages.jsonl", "-O", tmp_path / "pages.parquet")
    assert done.returncode == 0
    assert "ERROR" not in done.stderr
    assert "Could not fetch" not in done.stderr
    items = [json.loads(line) for line in (tmp_path / "pages.jsonl").read_bytes().splitlines()]
    assert len(items) == len(list(PROJECT.rglob("*.html")))
    assert pq.read_metadata(tmp_path / "pages.parquet").num_rows == len(items)
    assert all(from_xexp(item["xexp"]).xexp() == item["xexp"] for item in items)
    texts = {item["url"].rpartition("/")[2]: item["plain_text"] for item in items}
    assert "Plots\t40\nWaiting list\t17" in texts["history.html"]
    assert texts["history.html"].endswith("browsers still show it.")
    assert "Coût : environ 4 € pour six." in texts["soupe.html"]
    assert "Hens were discussed again." in texts["minutes.html"]
    assert texts["seeds.html"].startswith("Seed list\nThe upload")
    assert "\n        return 0\n" in texts["watering.html"]
    assert "subscribing" not in texts[""]


def test_any_site():
    with Site({"/": page("home", "/a"), "/a": page("other")}) as site:
        done = scrapy_crawl(
            "-a", f"url={site.url()}", "-o", "-:jsonl", "-s", "HTMLPLAIN_FIELDS=plain_text"
        )
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"url": site.url(), "plain_text": "home"},
        {"url": site.url("/a"), "plain_text": "other"},
    ]


def test_bad_setting_stops_the_command():
    done = scrapy_crawl("-s", "HTMLPLAIN_FIELDS=text")
    assert "Spider opened" not in done.stderr
    # Scrapy 2.14 exits with 0 whichever component fails to start.
    assert done.returncode == 1 or scrapy.version_info < (2, 20)
    assert "HTMLPLAIN_FIELDS: unknown output 'text'; choose from" in done.stderr
